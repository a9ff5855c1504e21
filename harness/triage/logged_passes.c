// The search for a pass in dumps that somebody else made. Nothing says what the program should
// give, so the first dump that runs is the case, and the later ones are held to it.
#include <string.h>

#include "base/file.h"
#include "base/workspace.h"
#include "case/sitting.h"
#include "triage/pass_scan.h"

typedef struct {
  irg_case_options options;
  irg_workspace scratch;
  irg_pass_finding *finding;
  irg_error *error;
} search;

// The dump that the next ones are held to.
typedef struct {
  irg_case_file file;
  irg_case *test;
  const irg_prepared *prepared;
  const char *entry;
  irg_strings weight_keys;
  bool guesses_weights;
} baseline;

static void baseline_free(baseline *self) {
  irg_case_free(self->test);
  irg_case_file_close(&self->file);
  irg_strings_free(&self->weight_keys);
}

static bool open_baseline(const search *self, const irg_text *module, baseline *out_baseline,
                          irg_error *error) {
  irg_view text = irg_text_view(module);
  irg_dump_program dump;
  char *path = irg_path_join(self->scratch.path, "dump");
  irg_case_entry entry;
  bool ok =
      irg_dump_program_read(text, NULL, &dump, error) && irg_file_write(path, &text, 1, error) &&
      irg_case_file_open(path, NULL, &(irg_importers){0}, &out_baseline->file, error) &&
      irg_case_file_select(&out_baseline->file, -1, dump.entry->name, &entry, error) &&
      (out_baseline->test = irg_case_load(&out_baseline->file, &entry, &self->options, error)) &&
      (out_baseline->prepared = irg_case_prepare(out_baseline->test, error));
  for (int i = 0; ok && i < dump.program.inputs.count; i++) {
    const irg_program_input *input = &dump.program.inputs.items[i];
    bool is_elided = input->role == IRG_INPUT_ELIDED;
    IRG_PUSH(out_baseline->weight_keys,
             is_elided ? irg_weight_key(&dump.document, &dump.program, i) : NULL);
    out_baseline->guesses_weights |=
        is_elided && !input->name.key && strcmp(dump.document.modules.items->format, "hlo") != 0;
  }
  if (ok) out_baseline->entry = entry.function->name;
  irg_dump_program_free(&dump);
  free(path);
  return ok;
}

// Weights that have one key get one set of data.
static irg_subgraph subgraph_of(const baseline *base, const irg_prepared *data) {
  irg_subgraph subgraph;
  irg_subgraph_begin(&subgraph);
  *subgraph.function = *irg_case_program(base->test)->main;
  irg_map firsts = {0};
  for (int i = 0; i < data->input_count; i++) {
    const char *key = base->weight_keys.items[i];
    int first = key ? irg_map_get(&firsts, irg_view_of(key)) : i;
    if (first == IRG_ABSENT) irg_map_put(&firsts, irg_view_of(key), first = i);
    irg_subgraph_add_input(&subgraph, data->inputs[first], data->is_weight[i]);
  }
  irg_map_free(&firsts);
  return subgraph;
}

static bool scan_on(const search *self, const baseline *base, const irg_prepared *data,
                    irg_scan *scan, irg_pass_finding *finding) {
  irg_subgraph subgraph = subgraph_of(base, data);
  irg_forebear forebear = {&subgraph, base->entry, base->weight_keys.items};
  irg_criterion criterion = {0};
  irg_tester tester = {.bounds = self->options.bounds, .numerics = self->options.numerics};
  bool ok = irg_tester_find_criterion(&tester, &subgraph, &criterion, self->error) &&
            irg_scan_for_pass(scan, &forebear, &criterion, true, finding, self->error);
  irg_criterion_free(&criterion);
  irg_subgraph_free(&subgraph);
  return ok;
}

static bool run_plainly(const baseline *base, irg_tensor *const *inputs, irg_tensor **out_outputs) {
  irg_error ignored;
  irg_tensors_release(out_outputs, base->prepared->output_count);
  irg_reference *reference = irg_reference_compile(irg_case_program(base->test)->main, &ignored);
  bool ok = reference &&
            irg_reference_run(reference, &(irg_reference_options){.summation = IRG_SUM_BLOCKED},
                              inputs, out_outputs, &ignored);
  irg_reference_free(reference);
  return ok;
}

// The baseline sits its own exams, for the sake of their data.
static bool scan_on_input_sets(const search *self, const baseline *base, const irg_scan *start) {
  irg_tensor **outputs = IRG_NEW(irg_tensor *, base->prepared->output_count);
  irg_sitting *sitting = run_plainly(base, base->prepared->inputs, outputs)
                             ? irg_sitting_begin(base->test, (irg_examinee){0}, outputs)
                             : NULL;
  bool ok = true;
  for (const irg_task *task; ok && sitting && (task = irg_sitting_next(sitting));) {
    bool is_set = !task->is_stage && !task->is_optional;
    irg_scan scan = irg_scan_copy(start);
    irg_pass_finding own = {0};
    ok = !is_set || scan_on(self, base, &task->program, &scan, &own);
    irg_scan_free(&scan);
    if (own.pass) {
      own.input_set = irg_duplicate(task->input_set);
      irg_pass_finding_free(self->finding);
      *self->finding = own;
      break;
    }
    irg_pass_finding_free(&own);
    irg_sitting_answer(sitting,
                       is_set && run_plainly(base, task->program.inputs, outputs) ? outputs : NULL);
  }
  if (sitting) irg_sitting_free(sitting);
  irg_tensors_free(outputs, base->prepared->output_count);
  return ok;
}

// Each stretch of dumps that take the same data has a baseline of its own.
static bool search_pipeline(const search *self, const irg_pipeline *pipeline) {
  irg_pass_finding *finding = self->finding;
  irg_scan scan = {.pipeline = pipeline};
  bool ok = true;
  for (bool is_at_stranger = false; ok && !finding->pass && scan.next < pipeline->count;) {
    const irg_dump *dump = &pipeline->items[scan.next - is_at_stranger];
    ok = is_at_stranger || irg_dump_apply(&pipeline->items[scan.next++], &scan.module, self->error);
    baseline base = {0};
    irg_error cause;
    bool is_open = ok && !dump->has_failed && open_baseline(self, &scan.module, &base, &cause);
    if (is_open) {
      scan.good.length = 0;
      irg_text_append(&scan.good, scan.module.data);
      irg_scan start = irg_scan_copy(&scan);
      ok = scan_on(self, &base, base.prepared, &scan, finding) &&
           (finding->pass || scan_on_input_sets(self, &base, &start));
      finding->guesses_weights = finding->pass && base.guesses_weights;
      irg_scan_free(&start);
    } else if (ok && !is_at_stranger && !dump->has_failed) {
      finding->dump_count++;
      IRG_PUSH(finding->unchecked, irg_format("%s: %.*s", dump->pass,
                                              (int)strcspn(cause.message, "\n"), cause.message));
    }
    is_at_stranger = is_open;
    baseline_free(&base);
  }
  irg_scan_free(&scan);
  if (ok && !finding->pass) irg_find_failed_pass(pipeline, finding);
  return ok;
}

bool irg_find_pass_in_dumps(const char *path, const irg_case_options *options,
                            irg_pass_finding *out_finding, irg_error *error) {
  *out_finding = (irg_pass_finding){0};
  search self = {*options, .finding = out_finding, .error = error};
  self.options.stages = IRG_DEPTH_NONE;
  irg_dumps dumps;
  bool ok = irg_dumps_read(path, &dumps, error) && irg_workspace_open(&self.scratch, error);
  for (int i = 0; ok && !out_finding->pass && i < dumps.pipelines.count; i++)
    ok = search_pipeline(&self, &dumps.pipelines.items[i]);
  irg_workspace_close(&self.scratch);
  irg_dumps_free(&dumps);
  const irg_strings *unchecked = &out_finding->unchecked;
  return ok && (out_finding->checked_count || out_finding->pass ||
                irg_fail(error, "%s has no two dumps of one module that irgate can run%s%s", path,
                         unchecked->count ? "; after " : "",
                         unchecked->count ? unchecked->items[0] : ""));
}
