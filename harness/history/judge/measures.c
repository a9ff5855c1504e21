// Takes each group of peers through the runs, and sets the limits that they share.
#include <math.h>
#include <string.h>

#include "history/judge/watch.h"
#include "history/statistics.h"

// The chance that one look at one run finds a step in any series when there is none, were the noise
// normal. A run takes several looks, at steps of each length, and a false step lasts a few runs:
// the simulation measures what these come to. Latency is what most gates are for, so it gets the
// most.
static double false_alarm_chance(irg_kind kind) { return kind == IRG_KIND_LATENCY ? 1.3e-3 : 2e-5; }

typedef struct {
  irg_judge *judge;
  int (*counts)[IRG_KIND_COUNT];  // For each run, how many values of each kind it has.
  irg_watch *watches;
  int watch_count;
  bool has_acceptances;
  irg_limits limits;
  IRG_VECTOR(irg_watch *) present;  // Those with a value in this run.
} peer_group;

static void set_limits(peer_group *group, int run) {
  irg_limits *limits = &group->limits;
  irg_kind kind = group->watches[0].track->kind;
  double chance = false_alarm_chance(kind) / group->counts[run][kind];
  irg_peer_noise_finish(&limits->peers);
  limits->reach = irg_tail_reach(&limits->tail);
  for (int i = 0; i < group->present.count; i++) {
    if (group->present.items[i]->is_new)
      irg_watch_begin(group->present.items[i], group->judge, limits);
  }
  irg_tail_advance(&limits->tail);
  limits->z = irg_normal_limit(chance);
  for (int i = 0; i < IRG_SHORT_STEP; i++) {
    limits->spike_z[i] = irg_tail_limit(&limits->tail, pow(chance, 1.0 / (i + 1)));
  }
}

// Programs feel a slow machine differently from the probe and from each other, so the probe's shift
// is only the middle of what is allowed. Peers that moved further, together, widen that a little.
static irg_disturbance measure_disturbance(const peer_group *group,
                                           const irg_machine_shift *machine) {
  double *distances = IRG_NEW(double, group->present.count);
  int count = 0;
  for (int i = 0; i < group->present.count; i++) {
    const irg_watch *watch = group->present.items[i];
    double distance = watch->shard == machine->shard ? irg_watch_distance(watch) : NAN;
    if (!isnan(distance)) distances[count++] = distance;
  }
  double probe = log(machine->ratio);
  double typical = count ? irg_median(distances, count) : probe;
  double spread = count ? irg_robust_deviation(distances, count, typical) : 0;
  free(distances);
  double allowance =
      IRG_CLAMP(typical, probe, 1.5 * probe) + IRG_CLAMP(3 * spread, probe / 4, probe);
  return (irg_disturbance){machine, typical, probe > 0 ? allowance : 0};
}

static void judge_shard(peer_group *group, int shard) {
  irg_kind kind = group->watches[0].track->kind;
  bool is_timed = kind == IRG_KIND_LATENCY || kind == IRG_KIND_COMPILE_TIME;
  const irg_machine_shift *machine = is_timed ? group->judge->shifts[shard] : NULL;
  irg_disturbance disturbance =
      machine ? measure_disturbance(group, machine) : (irg_disturbance){0};
  for (int i = 0; i < group->present.count; i++) {
    irg_watch *watch = group->present.items[i];
    if (watch->shard != shard) continue;
    irg_watch_judge(watch, group->judge, &group->limits, machine ? &disturbance : NULL);
  }
}

static void judge_run(peer_group *group, int run) {
  group->present.count = 0;
  group->limits.peers = (irg_peer_noise){0};
  for (irg_watch *watch = group->watches; watch < group->watches + group->watch_count; watch++) {
    if (!irg_watch_take_up(watch, group->judge, &group->limits, run)) continue;
    IRG_PUSH(group->present, watch);
    irg_peer_noise_add(&group->limits.peers, &watch->own);
  }
  if (group->present.count) {
    set_limits(group, run);
    const irg_past_run *shards = &group->judge->past->runs.items[run];
    for (int shard = shards->first_shard; shard < shards->end_shard; shard++)
      judge_shard(group, shard);
  }
  for (int i = 0; group->has_acceptances && i < group->watch_count; i++) {
    irg_watch_accept(&group->watches[i], group->judge, &group->limits, run);
  }
}

static void judge_group(peer_group *group) {
  for (int i = 0; i < group->watch_count; i++) {
    group->has_acceptances |= group->watches[i].series->acceptances.count > 0;
  }
  for (int run = 0; run <= group->judge->last_run; run++) judge_run(group, run);
  for (int i = 0; i < group->watch_count; i++) {
    irg_watch_finish(&group->watches[i], group->judge, &group->limits);
  }
  free(group->present.items);
}

static int compare_groups(const irg_watch *a, const irg_watch *b) {
  if (a->track->kind != b->track->kind) return (int)a->track->kind - (int)b->track->kind;
  int order = a->track->metric ? strcmp(a->track->metric, b->track->metric) : 0;
  if (!order) order = strcmp(a->series->backend, b->series->backend);
  return order ? order : strcmp(a->series->machine, b->series->machine);
}

static int by_group(const void *left, const void *right) {
  const irg_watch *a = left;
  const irg_watch *b = right;
  int order = compare_groups(a, b);
  return order ? order : (a->series > b->series) - (a->series < b->series);
}

void irg_judge_measures(irg_judge *judge) {
  const irg_past *past = judge->past;
  IRG_VECTOR(irg_watch) watches = {0};
  int(*counts)[IRG_KIND_COUNT] = irg_allocate(past->runs.count, sizeof *counts);
  for (int i = 0; i < past->series.count; i++) {
    const irg_series *series = &past->series.items[i];
    for (int j = 0; j < series->tracks.count; j++) {
      const irg_track *track = &series->tracks.items[j];
      irg_band *bands = judge->gate->bands ? judge->gate->bands[i][j] : NULL;
      IRG_PUSH(watches,
               (irg_watch){series, track, bands, .point = -1, .measured = NAN, .change = -1});
      for (int k = 0; k < series->points.count; k++) {
        counts[series->points.items[k].run][track->kind] += !isnan(track->values[k]);
      }
    }
  }
  if (watches.count) qsort(watches.items, watches.count, sizeof(irg_watch), by_group);
  for (int begin = 0, end = 0; begin < watches.count; begin = end) {
    while (end < watches.count && compare_groups(&watches.items[begin], &watches.items[end]) == 0)
      end++;
    judge_group(&(peer_group){judge, counts, watches.items + begin, .watch_count = end - begin});
  }
  free(watches.items);
  free(counts);
}
