// Seeded random programs. `cpu_random_test PATTERN [SEEDS]` runs some of the tests, or more seeds.
#include "base/testing.h"

#include <stdio.h>

#include "backends/cpu/testing/trial.h"
#include "fuzz/grow.h"
#include "ir/print.h"
#include "verdict/criterion.h"

enum { USUAL_SEEDS = 360, FEWEST_FOR_EACH = 4, MOST_SPARE_SEEDS = 2000 };

typedef struct {
  irg_subgraph program;
  cpu_trial trial;
} specimen;

static void specimen_free(specimen *self) {
  cpu_trial_free(&self->trial);
  irg_subgraph_free(&self->program);
}

// The largest are larger than those of `irgate fuzz`, so that they are worth threads and bands.
static specimen grow(int seed) {
  static const int64_t sizes[] = {100, 4000, 50000};
  irg_growth growth = {.most_elements = sizes[seed % IRG_COUNT_OF(sizes)]};
  specimen self = {0};
  for (uint64_t attempt = 0;
       !irg_grow_program(irg_random_stream(seed, attempt), &growth, &self.program); attempt++)
    irg_subgraph_free(&self.program);
  irg_text text = {0};
  irg_print_program(self.program.function, true, &text);
  self.trial = (cpu_trial){text.data, self.program.inputs.count,
                           .output_count = self.program.function->body.yield_count};
  for (int i = 0; i < self.trial.input_count; i++) {
    self.trial.inputs[i] = irg_tensor_retain(self.program.inputs.items[i]);
    self.trial.is_weight[i] = self.program.is_weight.items[i];
  }
  return self;
}

static bool has_isa(const char *isa) {
  cpu_kernels kernels;
  irg_error error;
  return cpu_kernels_load(isa, &kernels, &error);
}

static irg_label describe(int seed, cpu_setup setup) {
  irg_label label;
  snprintf(label.text, sizeof label.text, "seed %d, isa %.8s, %d threads, disabled %#x", seed,
           setup.isa ? setup.isa : "best", setup.thread_count, setup.disabled);
  return label;
}

// Gives the optimisations that it met.
static unsigned expect_pass(const specimen *self, const irg_criterion *criterion, int seed,
                            cpu_setup setup) {
  cpu_outcome outcome = cpu_trial_run(&self->trial, setup);
  irg_verdict verdict = {.status = IRG_STATUS_PASS};
  if (outcome.ok) irg_criterion_judge(criterion, outcome.outputs.items, NULL, &verdict);
  if (!outcome.ok || verdict.status != IRG_STATUS_PASS) {
    fputs(self->trial.text, stderr);
    irg_test_fail("%s: %s", describe(seed, setup).text,
                  outcome.ok ? verdict.message : outcome.error.message);
  }
  assert_int_equal(outcome.applied & setup.disabled, 0);
  cpu_outcome_free(&outcome);
  return outcome.applied;
}

static int rarest(const int *counts) {
  int found = 0;
  for (int i = 0; i < CPU_OPTIMISATION_COUNT; i++) found = counts[i] < counts[found] ? i : found;
  return found;
}

// Each program runs as it would by default, and with another instruction set or an optimisation
// off. It goes on until each optimisation has been met a few times.
static void programs_agree_with_the_reference(void **state) {
  static const char *const isas[] = {"generic", "avx2", "avx512"};
  int seed_count = *(const int *)*state;
  int counts[CPU_OPTIMISATION_COUNT] = {0};
  for (int seed = 0; seed < seed_count || counts[rarest(counts)] < FEWEST_FOR_EACH; seed++) {
    if (seed > seed_count + MOST_SPARE_SEEDS)
      irg_test_fail("too few programs meet optimisation %d", rarest(counts));
    specimen each = grow(seed);
    irg_criterion criterion = {0};
    irg_error error;
    assert_ok(irg_criterion_find(&criterion, each.program.function, each.program.inputs.items,
                                 (irg_criterion_options){0}, &error),
              error);
    unsigned applied = expect_pass(&each, &criterion, seed, (cpu_setup){.thread_count = 2});
    for (int i = 0; i < CPU_OPTIMISATION_COUNT; i++) counts[i] += (int)(applied >> i & 1);
    cpu_setup other = {.thread_count = 1};
    int turn = seed / 3 % (CPU_OPTIMISATION_COUNT + 1 + IRG_COUNT_OF(isas));
    if (turn <= CPU_OPTIMISATION_COUNT) {
      other.disabled = turn < CPU_OPTIMISATION_COUNT ? 1U << turn : (1U << turn) - 1;
    } else {
      other.isa = isas[turn - CPU_OPTIMISATION_COUNT - 1];
    }
    if (has_isa(other.isa)) expect_pass(&each, &criterion, seed, other);
    irg_criterion_free(&criterion);
    specimen_free(&each);
  }
}

static void threads_and_bands_change_no_result(void **state) {
  for (int seed = 0; seed < *(const int *)*state; seed += 2) {
    specimen each = grow(seed);
    cpu_outcome expected =
        cpu_trial_run(&each.trial, (cpu_setup){.thread_count = 1, .disabled = 1U << CPU_BANDS});
    cpu_setup setup = {.thread_count = 2 + seed % 7};
    cpu_expect_outcome(&each.trial, cpu_trial_run(&each.trial, setup), &expected,
                       describe(seed, setup).text);
    cpu_outcome_free(&expected);
    specimen_free(&each);
  }
}

int main(int argc, char **argv) {
  int seed_count = argc > 2 ? (int)strtol(argv[2], NULL, 10) : USUAL_SEEDS;
  if (argc > 1) cmocka_set_test_filter(argv[1]);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_prestate(programs_agree_with_the_reference, &seed_count),
      cmocka_unit_test_prestate(threads_and_bands_change_no_result, &seed_count),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
