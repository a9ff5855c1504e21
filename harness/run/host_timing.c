// The requests that time a compiled program. attempt.c decides how often.
#include "base/system.h"
#include "run/host_state.h"
#include "run/placement.h"

// Warming up ends after the fewest executions that take the shortest time, or at the longest time.
enum { WARM_UP_EXECUTIONS = 2, SHORTEST_WARM_UP_NS = 50000, LONGEST_WARM_UP_NS = 500000000 };

// Gives the total time of `batch` executions, `count` times over, by the backend's own clock if it
// has one.
static bool time_batches(irg_host *self, int64_t batch, int64_t count, int64_t *out_ns,
                         irg_message *reply, irg_error *error) {
  irg_backend_error report = {.size = sizeof report};
  const irg_backend_table *table = &self->table;
  if (self->times_in_series && count > 1) {
    irg_backend_code code = table->measure_series(self->executable, batch, count, out_ns, &report);
    if (code != IRG_BACKEND_UNSUPPORTED) return irg_host_tool_ok(code, &report, reply, error);
    self->times_in_series = false;
  }
  for (int64_t i = 0; i < count; i++) {
    IRG_TRY(table->measure
                ? irg_host_tool_ok(table->measure(self->executable, batch, &out_ns[i], &report),
                                   &report, reply, error)
                : irg_host_execute_timed(self, batch, &out_ns[i], reply, error));
  }
  return true;
}

// Of one execution.
typedef struct {
  int64_t sample_ns, quickest_ns;
} turn_times;

// The sample is the last batch. A series stands in for a `measure` that takes the mean of many, so
// its sample is the mean of its later half.
static bool time_turn(irg_host *self, int64_t batch, int64_t count, turn_times *out_times,
                      irg_message *reply, irg_error *error) {
  int64_t *totals_ns = IRG_NEW(int64_t, count);
  bool ok = time_batches(self, batch, count, totals_ns, reply, error);
  int64_t counted = self->times_in_series ? IRG_MAX(count / 2, 1) : 1;
  int64_t sum_ns = 0;
  int64_t least_ns = INT64_MAX;
  for (int64_t i = 0; i < count; i++) {
    least_ns = IRG_MIN(least_ns, totals_ns[i]);
    if (i >= count - counted) sum_ns += totals_ns[i];
  }
  free(totals_ns);
  IRG_TRY(ok);
  if (self->table.measure && least_ns <= 0)
    return irg_fail(error, "`measure` gave a time of %lld ns", (long long)least_ns);
  *out_times = (turn_times){IRG_MAX((sum_ns / counted + batch / 2) / batch, 1),
                            IRG_MAX((least_ns + batch / 2) / batch, 1)};
  return true;
}

bool irg_host_warm_up(void *state, const irg_message *request, irg_message *reply,
                      irg_error *error) {
  irg_host *self = state;
  self->times_in_series = self->table.measure && self->table.measure_series &&
                          irg_json_get_bool(request->body, "allows_series");
  IRG_TRY(irg_host_bind_inputs(self, error));
  // `measure` need not leave outputs to fetch.
  if (self->table.measure) IRG_TRY(irg_host_execute_timed(self, 1, &(int64_t){0}, reply, error));
  int64_t best_ns = INT64_MAX;
  int64_t best_call_ns = INT64_MAX;
  int64_t start_ns = irg_now_ns();
  for (int executions = 1;; executions++) {
    turn_times times;
    int64_t called_ns = irg_now_ns();
    IRG_TRY(time_turn(self, 1, self->times_in_series ? 2 : 1, &times, reply, error));
    best_call_ns = IRG_MIN(best_call_ns, irg_now_ns() - called_ns);
    best_ns = IRG_MIN(best_ns, times.quickest_ns);
    int64_t spent_ns = irg_now_ns() - start_ns;
    if (spent_ns >= (executions < WARM_UP_EXECUTIONS ? LONGEST_WARM_UP_NS : SHORTEST_WARM_UP_NS)) {
      break;
    }
  }
  json_object_set_new(reply->body, "ns", json_integer(best_ns));
  json_object_set_new(reply->body, "call_ns", json_integer(best_call_ns));
  json_object_set_new(reply->body, "has_series", json_boolean(self->times_in_series));
  return true;
}

bool irg_host_sample(void *state, const irg_message *request, irg_message *reply,
                     irg_error *error) {
  int core = (int)irg_json_get_integer(request->body, "core");
  irg_move_to_core(core);
  int64_t batch = irg_json_get_integer(request->body, "batch");
  turn_times times;
  if (irg_json_get_bool(request->body, "deals_threads")) {
    irg_held_threads held = irg_hold_children(core);
    bool ok = held.count == 0 || time_turn(state, 1, 1, &times, reply, error);
    irg_let_children_go(&held);
    IRG_TRY(ok);
  }
  int64_t count = irg_json_get_integer(request->body, "discarded") + 1;
  IRG_TRY(time_turn(state, batch, count, &times, reply, error));
  json_object_set_new(reply->body, "ns", json_integer(times.sample_ns));
  json_object_set_new(reply->body, "quickest_ns", json_integer(times.quickest_ns));
  return true;
}
