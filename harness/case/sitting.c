#include "case/sitting.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/parallel.h"
#include "case/case_state.h"
#include "case/influence.h"
#include "ir/print.h"
#include "result/measure.h"
#include "verdict/mismatch.h"
#include "verdict/sharpness.h"
#include "verdict/weakness.h"

// A deep program is cut into stages if rounding alone moves an output by this share of its norm,
// and any program if an error of the other size would pass.
static const double noise_for_stages = 0.003, bluntness_for_stages = 0.1;

enum { STAGES_SIDE_BY_SIDE = 16 };

typedef enum { SETS, STAGES, OVER } part;

struct irg_sitting {
  irg_case *test;
  irg_examinee examinee;
  irg_verdict verdict;
  const char *weakness;  // That of the first exam, until a later one makes up for it.
  double *detects;       // By output: the least of any input set, or NaN.

  part part;
  int index;  // Of the task within its part.
  irg_exam *exam;
  irg_task task;
  irg_text text, title;

  int compiled_form;  // -1 for none.
  int declined_form;
  int declined_sets, checked_stages;
  double stages_detect;  // The most of any stage.
};

static irg_licence licence_of(const irg_sitting *self) {
  return irg_case_licence(self->test, self->examinee);
}

// The most of those that are numbers, or NaN.
static double worst_of(const double *values, int count) {
  double worst = NAN;
  for (int i = 0; i < count; i++) worst = fmax(worst, values[i]);
  return worst;
}

// Lowers `detects`, by output, to what this exam detects. An output that is NULL was left out.
static void sharpen(const irg_sitting *self, irg_exam *exam, irg_tensor *const *outputs,
                    double enough, double *detects) {
  const irg_criterion *criterion = irg_exam_binding_criterion(exam, licence_of(self));
  for (int i = 0; criterion && i < criterion->output_count; i++) {
    if (outputs && !outputs[i]) continue;
    const irg_tensor *stored = exam->stored ? exam->stored[i] : NULL;
    double known = isnan(detects[i]) ? 1 : detects[i];
    detects[i] =
        fmin(detects[i], irg_tolerance_detects(criterion->tolerances[i], stored, enough, known));
  }
}

static double *unknown_numbers(int count) {
  double *numbers = IRG_NEW(double, count);
  for (int i = 0; i < count; i++) numbers[i] = NAN;
  return numbers;
}

static double detects_of_checks(const irg_case *test) {
  double worst = NAN;
  for (int i = 0; i < test->program.checks.count; i++) {
    const irg_check *check = &test->program.checks.items[i];
    const irg_tensor *expected =
        check->expected
            ? check->expected
            : irg_tolerance_expected(test->trial.criterion.tolerances[check->expected_output]);
    worst = fmax(worst, irg_check_detects(check, expected));
  }
  return worst;
}

static void fail_on(irg_sitting *self, const char *input_set) {
  (void)snprintf(self->verdict.input_set, sizeof self->verdict.input_set, "%s", input_set);
  self->verdict.detects = NAN;
  self->verdict.needed = 0;
  self->part = OVER;
}

irg_sitting *irg_sitting_begin(irg_case *test, irg_examinee examinee, irg_tensor *const *outputs) {
  irg_sitting *self = IRG_NEW(irg_sitting, 1);
  *self = (irg_sitting){test,
                        examinee,
                        .part = OVER,
                        .index = -1,
                        .compiled_form = -1,
                        .declined_form = -1,
                        .stages_detect = NAN};
  irg_case_judge(test, outputs, examinee, &self->verdict);
  if (!test->opacity) self->verdict.detects = NAN;
  irg_status status = self->verdict.status;
  if (status == IRG_STATUS_FAIL) fail_on(self, IRG_FIRST_SET);
  if (irg_status_is_failure(status) || test->kernel) return self;
  if (test->oracle == IRG_ORACLE_CHECKS && status == IRG_STATUS_PASS) {
    self->verdict.detects = detects_of_checks(test);
  }
  if (!test->first.function || (examinee.is_reference && test->oracle == IRG_ORACLE_REFERENCE)) {
    return self;
  }
  self->weakness = status == IRG_STATUS_WEAK ? test->trial.weakness : NULL;
  self->detects = unknown_numbers(test->prepared.output_count);
  sharpen(self, &test->first, NULL, 0, self->detects);
  self->part = SETS;
  return self;
}

void irg_sitting_free(irg_sitting *sitting) {
  if (!sitting) return;
  free(sitting->detects);
  free(sitting->text.data);
  free(sitting->title.data);
  free(sitting);
}

const irg_verdict *irg_sitting_verdict(const irg_sitting *sitting) { return &sitting->verdict; }

// Data may have no meaning under the backend's numerics, though it has one without them.
static bool is_undefined(const irg_sitting *self, irg_exam *exam) {
  const irg_criterion *own = irg_exam_binding_criterion(exam, licence_of(self));
  return own && own->corners & ~self->test->first.strict->corners & IRG_CORNER_UNDEFINED;
}

static bool take_next_set(irg_sitting *self) {
  irg_case *test = self->test;
  irg_set_exam *set = NULL;
  do {
    set = irg_sets_get(irg_case_sets(test), ++self->index);
  } while (set && is_undefined(self, &set->exam));
  IRG_TRY(set);
  self->exam = &set->exam;
  self->title.length = 0;
  irg_text_format(&self->title, "input set '%s' (%s)", set->exam.name, set->description);
  self->task = (irg_task){test->prepared,
                          test->program.main,
                          .reuses_executable = true,
                          .title = self->title.data,
                          .input_set = set->exam.name,
                          .is_optional = !irg_exam_binding_criterion(self->exam, licence_of(self))};
  self->task.program.inputs = set->exam.inputs;
  return true;
}

static bool wants_stages(irg_sitting *self) {
  irg_case *test = self->test;
  irg_stage_count count = irg_count_stages(test->program.main);
  if (count == IRG_ONE_STAGE || test->stages_depth != IRG_DEPTH_AUTO) {
    return count != IRG_ONE_STAGE && test->stages_depth == IRG_DEPTH_ALL;
  }
  const irg_criterion *criterion = irg_exam_binding_criterion(&test->first, licence_of(self));
  double detects = worst_of(self->detects, test->prepared.output_count);
  bool is_noisy = isnan(detects);  // Such as a model that gives only its argmax.
  for (int i = 0; criterion && i < criterion->output_count; i++) {
    is_noisy |= !isnan(self->detects[i]) &&
                irg_tolerance_relative_noise(criterion->tolerances[i]) > noise_for_stages;
  }
  return detects >= bluntness_for_stages || (is_noisy && count == IRG_MANY_STAGES);
}

static void prepare_stages(void *context, int64_t first, int64_t end) {
  const irg_sitting *self = context;
  for (int64_t i = first; i < end; i++) {
    irg_stage *stage = self->test->stages.items.items[self->index + i];
    if (stage->form != self->declined_form)
      irg_exam_binding_criterion(&stage->exam, licence_of(self));
  }
}

static bool take_next_stage(irg_sitting *self) {
  const irg_stages *stages = &self->test->stages;
  irg_stage *const *items = stages->items.items;
  do {
    IRG_TRY(++self->index < stages->items.count);
    if (self->index % STAGES_SIDE_BY_SIDE == 0)
      irg_share_out(IRG_MIN(stages->items.count - self->index, STAGES_SIDE_BY_SIDE), 1,
                    prepare_stages, self);
  } while (items[self->index]->form == self->declined_form ||
           !irg_exam_binding_criterion(&items[self->index]->exam, licence_of(self)));
  irg_stage *stage = items[self->index];
  bool reuses = stage->form == self->compiled_form && !self->examinee.reads_locations;
  if (!reuses) {
    // The one text of a form has the lines of its last stage.
    int last = self->index;
    while (!self->examinee.reads_locations && last + 1 < stages->items.count &&
           items[last + 1]->form == stage->form) {
      last++;
    }
    self->text.length = 0;
    irg_print_program(items[last]->subgraph.function, true, &self->text);
  }
  self->compiled_form = stage->form;
  self->exam = &stage->exam;
  const irg_subgraph *subgraph = &stage->subgraph;
  irg_prepared program = {.text = {self->text.data, self->text.length},
                          .input_count = subgraph->inputs.count,
                          .inputs = subgraph->inputs.items,
                          .is_weight = subgraph->is_weight.items,
                          .output_count = subgraph->function->body.yield_count};
  self->task = (irg_task){program,          subgraph->function,   reuses,
                          .is_stage = true, .title = stage->name, .input_set = IRG_FIRST_SET};
  return true;
}

static void note_stages(irg_sitting *self, double whole) {
  irg_verdict *verdict = &self->verdict;
  const irg_stages *stages = &self->test->stages;
  bool covers_all = self->declined_form < 0 && !stages->lacks_forms;
  if (covers_all && self->stages_detect < whole) verdict->detects = self->stages_detect;
  irg_text line = {0};
  irg_text_format(&line, "checked %d of %d stages", self->checked_stages, stages->total);
  if (self->declined_form >= 0) irg_text_append(&line, ", since the backend does not take some");
  if (stages->items.count < stages->total)
    irg_text_append(&line, "; --stages all lifts the budget");
  if (verdict->detects < whole) {
    irg_text_format(&line, "; the whole alone detects %s", irg_relative_error_label(whole).text);
  }
  irg_verdict_add(verdict, "%s", line.data);
  free(line.data);
}

static void conclude(irg_sitting *self, bool has_stages) {
  irg_case *test = self->test;
  irg_verdict *verdict = &self->verdict;
  const irg_criterion *first = test->first.strict;
  double whole = verdict->detects = worst_of(self->detects, first->output_count);
  irg_verdict earlier = *verdict;
  verdict->message[0] = '\0';
  if (verdict->needed) {
    irg_verdict_add(verdict, "it needed the numerics %s",
                    irg_numerics_named(verdict->needed, " and ").text);
  }
  if (has_stages) note_stages(self, whole);
  if (!self->examinee.is_reference) irg_sets_note_gaps(irg_case_sets(test), verdict);
  if (self->declined_sets) {
    irg_verdict_add(verdict, "the backend did not take %d of the input sets", self->declined_sets);
  }
  irg_verdict notes = *verdict;

  // Stages make up for a bound that would let zeros pass, but not for outputs that say nothing.
  if (whole >= IRG_BLUNT && verdict->detects < IRG_BLUNT && !irg_criterion_mostly_flips(first)) {
    self->weakness = NULL;
  }
  bool is_made_up_for =
      earlier.status == IRG_STATUS_WEAK && test->trial.weakness && !self->weakness;
  verdict->message[0] = '\0';
  if (is_made_up_for) verdict->status = IRG_STATUS_PASS;
  if (verdict->status == IRG_STATUS_PASS && verdict->detects >= IRG_BLUNT) {
    verdict->status = IRG_STATUS_WEAK;
    for (int i = 0; i < first->output_count; i++) {
      if (self->detects[i] != whole) continue;
      irg_verdict_add(verdict, "the bound is blunt: in output %d, an error under %s would pass", i,
                      irg_relative_error_label(fmin(whole, 1)).text);
      break;
    }
  }
  if (earlier.message[0]) {
    irg_verdict_add(verdict, "%s%s", is_made_up_for ? "on the first input set alone, " : "",
                    earlier.message);
  }
  if (notes.message[0]) irg_verdict_add(verdict, "%s", notes.message);
  self->part = OVER;
}

const irg_task *irg_sitting_next(irg_sitting *sitting) {
  if (sitting->part == SETS) {
    // Beyond the first exam the reference is the oracle, and cannot vouch for itself.
    bool goes_on = !sitting->examinee.is_reference;
    if (goes_on && take_next_set(sitting)) return &sitting->task;
    irg_error error;
    bool has_stages = goes_on && wants_stages(sitting);
    if (has_stages && !irg_case_cut_stages(sitting->test, &error)) {
      irg_verdict_add(&sitting->verdict, "no stage is checked: %s", error.message);
      has_stages = false;
    }
    sitting->part = STAGES;
    sitting->index = -1;
    if (!has_stages) conclude(sitting, false);
  }
  if (sitting->part == STAGES) {
    if (take_next_stage(sitting)) return &sitting->task;
    conclude(sitting, true);
  }
  return NULL;
}

// A set tells something if the first set's outputs would not do for it, and it is sharp where the
// first is not.
static bool makes_up_for_first(const irg_sitting *self, irg_tensor *const *outputs) {
  const irg_criterion *first = self->test->first.strict;
  const irg_criterion *own = irg_exam_binding_criterion(self->exam, licence_of(self));
  const char *weakness = NULL;
  if (!own || self->exam->is_nonfinite || irg_criterion_mostly_flips(first) ||
      !irg_criterion_find_weakness(own, NULL, &weakness, &(irg_error){0}) || weakness) {
    return false;
  }
  irg_tensor **firsts = IRG_NEW(irg_tensor *, first->output_count);
  for (int i = 0; i < first->output_count; i++) {
    firsts[i] = outputs[i] ? irg_tolerance_expected(first->tolerances[i]) : NULL;
  }
  irg_verdict verdict = {.status = IRG_STATUS_PASS};
  irg_criterion_judge(own, firsts, NULL, &verdict);
  free(firsts);
  return verdict.status == IRG_STATUS_FAIL;
}

static void credit(irg_sitting *self, irg_tensor *const *outputs) {
  if (!self->task.is_stage) {
    sharpen(self, self->exam, outputs, 0, self->detects);
    if (self->weakness && makes_up_for_first(self, outputs)) self->weakness = NULL;
    return;
  }
  int count = self->task.program.output_count;
  double *detects = unknown_numbers(count);
  // Only the bluntest stage counts.
  sharpen(self, self->exam, outputs, self->stages_detect < IRG_BLUNT ? self->stages_detect : 0,
          detects);
  self->stages_detect = fmax(self->stages_detect, worst_of(detects, count));
  self->checked_stages++;
  free(detects);
}

void irg_sitting_answer(irg_sitting *sitting, irg_tensor *const *outputs) {
  const irg_task *task = &sitting->task;
  if (!outputs) {
    if (task->is_stage) sitting->declined_form = sitting->compiled_form;
    sitting->declined_sets += !task->is_stage;
    if (task->is_optional) sitting->verdict.needed |= IRG_FINITE_ONLY;
    return;
  }
  irg_tensor **declared = IRG_NEW(irg_tensor *, task->program.output_count);
  irg_verdict own = {.status = IRG_STATUS_PASS};
  irg_take_outputs(task->function, outputs, sitting->examinee.is_reference, declared, &own);
  irg_tensor **comparable = irg_without_randomness(task->function, declared);
  if (own.status == IRG_STATUS_PASS) {
    irg_exam_judge(sitting->exam, comparable, licence_of(sitting), &own);
  }
  if (!irg_status_is_failure(own.status)) {
    sitting->verdict.needed |= own.needed;
    if (own.status == IRG_STATUS_PASS) credit(sitting, comparable);
  } else {
    sitting->verdict = own;
    sitting->verdict.message[0] = '\0';
    irg_verdict_add(&sitting->verdict, "%s: %s", task->title, own.message);
    fail_on(sitting, task->input_set);
  }
  free(comparable);
  irg_tensors_free(declared, task->program.output_count);
}
