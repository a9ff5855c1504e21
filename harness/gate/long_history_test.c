// A long history gives the same verdicts when it is pruned, read in threads or replayed.
#include "gate/story_testing.h"

static void pruning_keeps_the_verdict(void **state) {
  story *self = *state;
  pass_nights(self, 50);
  self->first.latency = 1.2;
  pass_nights(self, 20);
  irg_prune_rules rules = {.keep = 10, .baseline = "main"};
  irg_pruning pruning;
  irg_error error;
  assert_ok(irg_history_prune(self->history, &rules, irg_gate_spare_evidence, &pruning, &error),
            error);
  assert_int_equal(pruning.removed, 20);
  assert_int_equal(pruning.spared, 40);
  irg_pruning_free(&pruning);
  assert_nights(self, 1, "a latency");
  accept_all(self);
  assert_ok(irg_history_prune(self->history, &rules, irg_gate_spare_evidence, &pruning, &error),
            error);
  assert_int_equal(pruning.left, 10);
  irg_pruning_free(&pruning);
  assert_nights(self, 3, "");
}

// Enough series and runs for several threads, and for several blocks of series.
static void a_large_history_is_read_whole(void **state) {
  story *self = *state;
  self->cases = 700;
  pass_nights(self, 29);
  self->first.latency = 1.2;
  assert_nights(self, 1, "a latency");
  for (int i = 0; i < self->cases; i++) {
    const irg_series *series = &self->past.series.items[i];
    assert_int_equal(series->points.count, 30);
    assert_true(irg_series_track(series, IRG_MEASURE_METRIC, "\"quoted\"")->values[29] == 1.5);
  }
}

static void change_something(story *self) {
  static const double factors[] = {1e-4, 0.5, 0.96, 1, 1, 1, 1.03, 1.2, 3, 1e6};
  double factor = factors[irg_random_between(&self->random, 0, IRG_COUNT_OF(factors) - 1)];
  bool is_rare = irg_random_between(&self->random, 0, 3) == 0;
  switch (irg_random_between(&self->random, 0, 24)) {
    case 0: self->first.status = is_rare ? IRG_STATUS_FAIL : IRG_STATUS_PASS; break;
    case 1: self->first.is_absent = is_rare; break;
    case 2: self->first.is_untimed = is_rare; break;
    case 3: self->first.program += is_rare; break;
    case 4:
    case 5: self->first.latency = factor; break;
    case 6: self->first.memory = factor; break;
    case 7: self->first.spills = is_rare ? -factor : factor - 1; break;
    case 8: self->first.budget_used = is_rare ? 0 : factor; break;
    case 9:
    case 10: self->machine = IRG_CLAMP(factor, 0.5, 3); break;
    case 11: self->filter = is_rare ? "b" : NULL; break;
    case 12: self->first.yardstick = is_rare ? "2" : NULL; break;
    case 13: self->first.code = is_rare ? NULL : factor > 1 ? "a1" : "b2"; break;
    case 14: self->control = is_rare ? NULL : factor > 3 ? "newer" : "pinned"; break;
    case 15: self->compiler = is_rare ? 5 : 1; break;
    default: break;
  }
}

// Whatever happens, a night's verdict depends neither on later nights nor on keeping envelopes.
static void replay_tells_what_each_night_was_told(void **state) {
  enum { NIGHTS = 300 };
  story *self = *state;
  int told[NIGHTS];
  for (int night = 0; night < NIGHTS; night++) {
    change_something(self);
    pass_nights(self, 1);
    if (night % 7 == 0) accept_all(self);
    told[night] = self->gate.regressions.count;
  }
  irg_gate gate = irg_gate_judge(
      &self->past, (irg_gate_options){.policy.least_effect = 0.02, .keeps_envelopes = true});
  irg_replayed_run *replayed = irg_gate_replay(&gate);
  for (int night = 0; night < NIGHTS; night++)
    assert_int_equal(replayed[night].regressions, told[night]);
  assert_in_range(gate.changes.count, 20, 2 * NIGHTS);
  for (const irg_change *change = gate.changes.items;
       change < gate.changes.items + gate.changes.count; change++) {
    assert_true(change->earliest <= change->last_before &&
                change->last_before < change->first_after && change->first_after <= change->latest);
    assert_true(change->measure <= IRG_MEASURE_MISSING ||
                (isfinite(change->before) && isfinite(change->after)));
  }
  free(replayed);
  irg_gate_free(&gate);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      story_test(pruning_keeps_the_verdict),
      story_test(a_large_history_is_read_whole),
      story_test(replay_tells_what_each_night_was_told),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
