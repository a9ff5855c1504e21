// For tests of the gate on stories: runs written to a real history, each judged as it comes.
#ifndef IRGATE_GATE_STORY_TESTING_H
#define IRGATE_GATE_STORY_TESTING_H

#include "base/testing.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "base/random.h"
#include "base/text.h"
#include "gate/gate.h"

enum { CASES = 3 };

// What the next run will record. Stories change the first case, "a".
typedef struct {
  irg_status status;
  bool is_absent, is_allowed, is_untimed;
  int program;
  double latency, compile_time, memory;  // Factors.
  double budget_used, spills;
  const char *yardstick, *code;
} plan;

typedef struct {
  char path[256];
  irg_history *history;
  irg_random random;
  int night, cases;
  plan first;
  double machine, compiler;  // Factors on every time. Only the first reaches the probe.
  const char *branch, *filter, *machine_name, *backends;
  const char *runtime, *control;
  double unprobed;  // A factor on every latency, the control's too, that the probe misses.
  bool emulated;
  irg_gate_options options;
  irg_past past;
  irg_gate gate;
} story;

static const plan usual = {IRG_STATUS_PASS, .latency = 1, .compile_time = 1, .memory = 1};

static inline int begin_story(void **state) {
  story *self = *state = IRG_NEW(story, 1);
  *self = (story){.cases = CASES,
                  .first = usual,
                  .machine = 1,
                  .unprobed = 1,
                  .runtime = "r",
                  .compiler = 1,
                  .branch = "main",
                  .machine_name = "x86",
                  .backends = "cpu",
                  .options.policy.least_effect = 0.02};
  const char *temporary = getenv("TMPDIR");
  snprintf(self->path, sizeof self->path, "%s/irgate-test-XXXXXX", temporary ? temporary : "/tmp");
  close(mkstemp(self->path));
  irg_error error;
  self->history = irg_history_open(self->path, IRG_HISTORY_WRITE, &error);
  return self->history ? 0 : -1;
}

static inline int end_story(void **state) {
  story *self = *state;
  irg_gate_free(&self->gate);
  irg_past_free(&self->past);
  irg_history_close(self->history);
  unlink(self->path);
  free(self);
  return 0;
}

static inline int64_t noisy(story *self, double value) {
  return llround(value * (1 + 0.01 * irg_random_bell(&self->random)));
}

static inline irg_result make_result(story *self, int index, int backend) {
  const plan *own = index || backend ? &usual : &self->first;
  irg_result result = {
      .case_name = index < CASES ? irg_format("%c", 'a' + index) : irg_format("z%d", index),
      .file = irg_duplicate("file"),
      .backend = backend,
      .status = own->status,
      .expected = own->status == IRG_STATUS_PASS || own->is_allowed,
      .fingerprint = irg_format("%d.%d", index, own->program),
      .budget_used = own->budget_used,
      .yardstick = own->yardstick ? irg_duplicate(own->yardstick) : NULL,
      .code = own->code ? irg_duplicate(own->code) : NULL,
      .metrics = json_pack("{sf sf}", "spills", own->spills, "\"quoted\"", 1.5),
  };
  if (own->is_untimed) return result;
  double pace = self->machine * self->compiler;
  IRG_PUSH(result.samples_ns, noisy(self, 1e6 * pace * self->unprobed * own->latency));
  if (self->control)
    result.control_ratio = 1e-6 * (double)noisy(self, 1e6 * self->compiler * own->latency);
  result.costs[IRG_MEASURE_COMPILE_TIME] = noisy(self, 1e8 * pace * own->compile_time);
  result.costs[IRG_MEASURE_MEMORY] = llround(1e9 * own->memory);
  return result;
}

static inline void judge(story *self, int64_t run) {
  irg_gate_free(&self->gate);
  irg_past_free(&self->past);
  irg_error error;
  assert_ok(irg_history_read_past(self->history, run, "main", &self->past, &error), error);
  self->gate = irg_gate_judge(&self->past, self->options);
}

static inline void pass_nights(story *self, int count) {
  for (; count > 0; count--) {
    char *time = irg_format("2026-01-01T%02d:%02d:00Z", self->night / 60, self->night % 60);
    self->night++;
    irg_run run = {.branch = self->branch,
                   .machine = self->machine_name,
                   .filter = self->filter,
                   .control = self->control,
                   .time = time,
                   .calibration_ns = noisy(self, 1e7 * self->machine)};
    if (strstr(self->backends, "cpu"))
      IRG_PUSH(run.backends,
               (irg_backend_record){"cpu", "cpu", "", "1", self->emulated, self->runtime});
    if (strstr(self->backends, "gpu"))
      IRG_PUSH(run.backends, (irg_backend_record){"gpu", "hip", "", "1", .emulated = false});
    for (int i = 0; i < self->cases * run.backends.count; i++) {
      if (i || !self->first.is_absent)
        IRG_PUSH(run.results, make_result(self, i % self->cases, i / self->cases));
    }
    irg_error error;
    assert_ok(irg_history_add_run(self->history, &run, &error), error);
    irg_run_free(&run);
    free(time);
  }
  judge(self, 0);
}

// As "a latency, b missing".
static inline char *regressions_of(const story *self) {
  irg_text text = {0};
  for (int i = 0; i < self->gate.regressions.count; i++) {
    const irg_change *change = &self->gate.regressions.items[i];
    irg_text_format(&text, "%s%s %s", i ? ", " : "", change->series->case_name,
                    irg_measure_name(change->measure));
  }
  return irg_text_take(&text);
}

// Each of the next nights has these regressions.
#define assert_nights(self, count, expected)                            \
  for (int night = 0; night < (count); night++) {                       \
    pass_nights(self, 1);                                               \
    char *found = regressions_of(self);                                 \
    assert_string_equal(found, expected);                               \
    assert_int_equal(irg_gate_passes(&(self)->gate), found[0] == '\0'); \
    free(found);                                                        \
  }

static inline void accept_all(story *self) {
  irg_error error;
  assert_ok(
      irg_gate_accept(self->history, &self->past, &self->gate.regressions, "intended", &error),
      error);
  judge(self, 0);
  assert_int_equal(self->gate.regressions.count, 0);
}

static inline double ratio_of(const story *self) {
  return self->gate.regressions.items[0].after / self->gate.regressions.items[0].before;
}

#define story_test(test) cmocka_unit_test_setup_teardown(test, begin_story, end_story)

#endif
