// Finds the shards whose calibration probe was out of the ordinary for their machine.
#include <math.h>
#include <string.h>

#include "base/map.h"
#include "base/statistics.h"
#include "gate/judge/judge.h"

enum { FEWEST_PROBES = 3, PROBES_REMEMBERED = 30 };
static const double least_shift = 0.05, unusual_z = 2.5;

// Probes are logarithms of times.
typedef struct {
  IRG_VECTOR(double) usual;
  IRG_VECTOR(double) streak;  // The latest ones, while they are all off to one side.
  bool streak_is_slow;
  int streak_runs, latest_run;
} machine;

// How far off the probe is; 0 if no further than usual.
static double shift_of(const machine *self, double probe) {
  int count = IRG_MIN(self->usual.count, PROBES_REMEMBERED);
  if (count < FEWEST_PROBES) return 0;
  double recent[PROBES_REMEMBERED];
  memcpy(recent, self->usual.items + self->usual.count - count, count * sizeof *recent);
  double centre = irg_median(recent, count);
  double deviations = irg_t_of_z(unusual_z, (count + 2) / 2.0);
  double limit = fmax(least_shift, deviations * irg_robust_deviation(recent, count, centre));
  return fabs(probe - centre) > limit ? probe - centre : 0;
}

static void observe(machine *self, irg_gate *gate, int shard_index) {
  const irg_past_shard *shard = &gate->past->shards.items[shard_index];
  double probe = log((double)shard->calibration_ns);
  double shift = shift_of(self, probe);
  if (shift == 0 || (shift > 0) != self->streak_is_slow) self->streak.count = self->streak_runs = 0;
  if (shift == 0) {
    IRG_PUSH(self->usual, probe);
    return;
  }
  self->streak_runs += self->streak.count == 0 || shard->run != self->latest_run;
  self->streak_is_slow = shift > 0;
  self->latest_run = shard->run;
  IRG_PUSH(self->streak, probe);
  bool lasting = self->streak_runs >= IRG_LASTING_RUNS;
  IRG_PUSH(gate->machine_shifts, (irg_machine_shift){shard_index, exp(shift), lasting});
}

// Waits for the end of a run, so that all its shards are held against the same usual speed.
static void settle(machine *self) {
  if (self->streak_runs < IRG_LASTING_RUNS) return;
  self->usual.count = 0;
  for (int i = 0; i < self->streak.count; i++) IRG_PUSH(self->usual, self->streak.items[i]);
  self->streak.count = self->streak_runs = 0;
}

void irg_judge_machines(irg_judge *judge) {
  const irg_past *past = judge->past;
  machine *machines = IRG_NEW(machine, past->shards.count);  // Each at its first shard's index.
  irg_map indices = {0};
  for (int i = 0; i < past->shards.count; i++) {
    const irg_past_shard *shard = &past->shards.items[i];
    if (shard->calibration_ns <= 0) continue;
    irg_view name = irg_view_of(shard->machine);
    if (irg_map_get(&indices, name) == IRG_ABSENT) irg_map_put(&indices, name, i);
    machine *self = &machines[irg_map_get(&indices, name)];
    if (shard->run != self->latest_run) settle(self);
    observe(self, judge->gate, i);
  }
  for (int i = 0; i < judge->gate->machine_shifts.count; i++) {
    const irg_machine_shift *shift = &judge->gate->machine_shifts.items[i];
    judge->shifts[shift->shard] = shift;
  }
  for (int i = 0; i < past->shards.count; i++) {
    free(machines[i].usual.items);
    free(machines[i].streak.items);
  }
  free(machines);
  irg_map_free(&indices);
}
