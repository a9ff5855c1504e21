#include "cli/triage.h"

#include <math.h>

#include "reports/run/progress.h"
#include "result/filter.h"

static bool open_backend(irg_triage *self, const irg_arguments *arguments, irg_error *error) {
  const char *text = irg_flag_text(arguments, "backend", NULL);
  if (!text) return irg_fail(error, "name the backend on which the case fails, with --backend");
  int64_t timeout_ns = 0;
  IRG_TRY(irg_timeout_flag(arguments, &timeout_ns, error) &&
          irg_backend_spec_parse(text, &self->spec, error) &&
          irg_labelled_numerics_flags(arguments, &self->spec, 1, error));
  self->backend = irg_backend_for(&self->spec, timeout_ns);
  return irg_backend_require(&self->backend, error);
}

static void forget_case(irg_triage *self) {
  irg_subgraph_free(&self->whole);
  irg_case_free(self->test);
  free(self->name);
  self->test = NULL;
  self->name = NULL;
}

static bool try_case(irg_triage *self, const irg_case_entry *entry, const char *name,
                     irg_error *error) {
  forget_case(self);
  self->tried_count++;
  self->name = irg_duplicate(name);
  self->test = irg_case_load(&self->file, entry, &self->options, error);
  const irg_prepared *prepared = self->test ? irg_case_prepare(self->test, error) : NULL;
  IRG_TRY(prepared);
  if (prepared->is_kernel) return irg_fail(error, "%s is a GPU kernel, not a tensor program", name);
  if (prepared->opacity) return irg_unsupported(error, "%s", prepared->opacity);
  self->prepared = prepared;
  self->tester.run_count = 0;
  IRG_TRY(irg_tester_try_case(&self->tester, self->test, prepared, error));
  self->original = self->tester.is_in_stage ? (irg_original){0} : prepared->original;
  return true;
}

// In a file of many cases, one that cannot be prepared must not hide a later one that fails.
static bool try_cases(irg_triage *self, const char *filter, irg_error *error) {
  const char *stem = self->sources.items[0].name;
  bool ok = irg_fail(error, "no case of %s matches the filter", self->file.document.path);
  for (int i = 0; i < self->file.cases.count; i++) {
    char *name = irg_format("%s%s", stem, self->file.cases.items[i].suffix);
    if (irg_filter_selects(filter, name)) {
      ok = try_case(self, &self->file.cases.items[i], name, error);
    }
    free(name);
    if (ok && irg_symptom_is_failure(&self->tester.sought)) break;
  }
  return ok;
}

static bool try_chosen(irg_triage *self, const irg_arguments *arguments, irg_error *error) {
  self->tried_count = 0;
  if (!irg_flag_text(arguments, "module", NULL) && !irg_flag_text(arguments, "function", NULL)) {
    return try_cases(self, irg_flag_text(arguments, "filter", NULL), error);
  }
  irg_case_entry entry;
  return irg_select_function(arguments, &self->file, &entry, error) &&
         try_case(self, &entry, self->sources.items[0].name, error);
}

bool irg_triage_open(const irg_arguments *arguments, irg_triage *self, irg_error *error) {
  self->progress = irg_console_on(stderr);
  IRG_TRY(irg_case_flags(arguments, &self->options, error) &&
          open_backend(self, arguments, error) &&
          irg_find_one_source(arguments, &self->sources, error));
  irg_offer_importer(&self->options.importers, &self->spec);
  IRG_TRY(irg_open_source(self->sources.items, &self->options.importers, &self->file, error));
  self->options = irg_options_for_source(&self->options, self->sources.items);
  self->tester = (irg_tester){&self->backend, self->options.bounds, self->options.numerics,
                              .observer = {self, irg_triage_show_try}, .whole = &self->whole};
  irg_progress_step(&self->progress, 0, "run 1: the whole case");
  IRG_TRY(try_chosen(self, arguments, error));
  bool is_timed = !self->backend.compiles_only && !self->backend.emulated;
  if (irg_symptom_is_failure(&self->tester.sought) || !is_timed) return true;
  // A backend that keeps state between executions goes wrong only on a later one.
  self->tester.repeats = true;
  irg_progress_step(&self->progress, 0, "no failure: again, with repeated executions");
  return try_chosen(self, arguments, error);
}

void irg_triage_close(irg_triage *self) {
  if (self->progress.stream) irg_progress_erase(&self->progress);
  irg_failure failure;
  (void)!irg_backend_close(&self->backend, &failure);  // It is known to be at fault.
  forget_case(self);
  irg_case_file_close(&self->file);
  irg_sources_free(&self->sources);
  irg_backend_spec_free(&self->spec);
}

void irg_triage_show_try(void *triage, const irg_subgraph *subgraph, const irg_symptom *symptom) {
  const irg_triage *self = triage;
  int count = irg_subgraph_op_count(subgraph);
  irg_phrase line =
      irg_phrase_of("run %d: %s: %s", self->tester.run_count, irg_count_phrase(count, "op").text,
                    symptom ? "fails" : "no failure of this kind");
  double share = 1 - log(count + 1) / log(irg_subgraph_op_count(&self->whole) + 2);
  irg_progress_step(&self->progress, share, line.text);
}

char *irg_triage_acquittal(const irg_triage *self) {
  if (self->tried_count > 1) {
    return irg_format("%s does not fail on %s in any of %d cases", self->file.document.path,
                      self->spec.label, self->tried_count);
  }
  return irg_format("%s does not fail on %s: its status is %s", self->name, self->spec.label,
                    irg_status_name(self->tester.sought.status));
}

const char *irg_triage_why_no_part_fails(const irg_triage *self) {
  if (self->tester.sought.phase != IRG_PHASE_COMPARE) {
    return "The program as irgate prints it does not fail so. The failure needs the original "
           "text, or does not happen every time.";
  }
  return "On the program as irgate prints it, the backend agrees with the reference within the "
         "derived bounds. The case's own expected values are wrong or stricter, or the failure "
         "needs the original text, or it does not happen every time.";
}
