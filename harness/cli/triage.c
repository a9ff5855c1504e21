#include "cli/triage.h"

#include <math.h>

#include "reports/run/progress.h"
#include "result/filter.h"

static bool read_rival(irg_triage *self, const irg_arguments *arguments, irg_error *error) {
  const char *text = irg_flag_text(arguments, "against", NULL);
  const char *kind = irg_flag_text(arguments, "kind", NULL);
  if (!text) return !kind || irg_fail(error, "--kind needs --against");
  irg_measure measure = IRG_MEASURE_STATUS;
  if (kind && !(irg_view_among(irg_view_of(kind), "latency accuracy") &&
                irg_measure_from_name(kind, &measure)))
    return irg_fail(error, "--kind takes latency or accuracy, not '%s'", kind);
  self->measures = kind ? 1U << measure : 1U << IRG_MEASURE_ACCURACY | 1U << IRG_MEASURE_LATENCY;
  self->rivalry.backends = self->backends;
  char *labelled =
      irg_format("%s%s", irg_spec_without_label(text) == text ? "baseline=" : "", text);
  bool ok = irg_backend_spec_parse(labelled, &self->specs[IRG_RIVAL], error);
  free(labelled);
  return ok;
}

static bool open_backends(irg_triage *self, const irg_arguments *arguments, irg_error *error) {
  const char *text = irg_flag_text(arguments, "backend", NULL);
  if (!text) return irg_fail(error, "name the backend on which the case fails, with --backend");
  int64_t timeout_ns = 0;
  IRG_TRY(irg_timeout_flag(arguments, &timeout_ns, error) &&
          irg_backend_spec_parse(text, &self->specs[IRG_SUSPECT], error) &&
          read_rival(self, arguments, error));
  int count = self->rivalry.backends ? IRG_RIVALRY_SIDES : 1;
  IRG_TRY(irg_labelled_numerics_flags(arguments, self->specs, count, error));
  for (int side = 0; side < count; side++) {
    irg_backend *backend = &self->backends[side];
    *backend = irg_backend_for(&self->specs[side], timeout_ns);
    IRG_TRY(irg_backend_require(backend, error));
    if (backend->emulated) self->measures &= ~(1U << IRG_MEASURE_LATENCY);
  }
  return count == 1 || self->measures || irg_fail(error, "an emulator's time means nothing");
}

static bool try_rival(irg_triage *self, irg_error *error) {
  irg_tester *tester = &self->tester;
  for (irg_measure measure = 0; measure < IRG_MEASURE_COUNT; measure++) {
    if (irg_symptom_is_failure(&tester->sought) || !(self->measures >> measure & 1)) continue;
    irg_phrase line = irg_phrase_of("its %s, against %s", irg_measure_name(measure),
                                    self->specs[IRG_RIVAL].label);
    irg_triage_show_step(self, 0, line.text);
    self->rivalry.measure = measure;
    IRG_TRY(irg_tester_try_rivalry(tester, &self->rivalry, self->prepared, error));
  }
  return true;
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
  self->status = self->tester.sought.status;
  return try_rival(self, error);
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
          open_backends(self, arguments, error) &&
          irg_find_one_source(arguments, &self->sources, error));
  irg_offer_importer(&self->options.importers, self->specs);
  IRG_TRY(irg_open_source(self->sources.items, &self->options.importers, &self->file, error));
  self->options = irg_options_for_source(&self->options, self->sources.items);
  self->tester = (irg_tester){self->backends, self->options.bounds, self->options.numerics,
                              .observer = {self, irg_triage_show_try}, .whole = &self->whole};
  irg_triage_show_step(self, 0, "run 1: the whole case");
  IRG_TRY(try_chosen(self, arguments, error));
  bool is_timed = !self->tester.backend->compiles_only && !self->tester.backend->emulated;
  if (irg_symptom_is_failure(&self->tester.sought) || !is_timed || self->rivalry.backends)
    return true;
  // A backend that keeps state between executions goes wrong only on a later one.
  self->tester.repeats = true;
  irg_triage_show_step(self, 0, "no failure: again, with repeated executions");
  return try_chosen(self, arguments, error);
}

void irg_triage_close(irg_triage *self) {
  if (self->progress.stream) irg_progress_erase(&self->progress);
  for (int side = 0; side < IRG_RIVALRY_SIDES; side++) {
    // It is known to be at fault.
    (void)!irg_backend_close(&self->backends[side], &(irg_failure){0});
    irg_backend_spec_free(&self->specs[side]);
  }
  forget_case(self);
  irg_case_file_close(&self->file);
  irg_sources_free(&self->sources);
}

const irg_prepared *irg_triage_written(const irg_triage *self) {
  return self->tester.is_in_stage ? NULL : self->prepared;
}

void irg_triage_show_step(const irg_triage *self, double share, const char *text) {
  if (!self->is_quiet) irg_progress_step(&self->progress, share, text);
}

void irg_triage_show_try(void *triage, const irg_subgraph *subgraph, const irg_symptom *symptom) {
  const irg_triage *self = triage;
  int count = irg_subgraph_op_count(subgraph);
  irg_phrase line = irg_phrase_of("%s: %s (%s so far)", irg_count_phrase(count, "op").text,
                                  symptom ? "fails" : "no failure of this kind",
                                  irg_count_phrase(self->tester.run_count, "run").text);
  double share = 1 - log(count + 1) / log(irg_subgraph_op_count(&self->whole) + 2);
  irg_triage_show_step(self, share, line.text);
}

char *irg_triage_acquittal(const irg_triage *self) {
  if (self->rivalry.backends && self->tried_count == 1) {
    irg_error standing;
    irg_rivalry_describe(&self->rivalry, self->rivalry.whole, &standing);
    return irg_format("%s does no worse on %s: %s", self->name, self->specs->label,
                      standing.message);
  }
  if (self->tried_count > 1) {
    return irg_format("%s does not fail on %s in any of %d cases", self->file.document.path,
                      self->specs->label, self->tried_count);
  }
  return irg_format("%s does not fail on %s: its status is %s", self->name, self->specs->label,
                    irg_status_name(self->tester.sought.status));
}

const char *irg_triage_why_no_part_fails(const irg_triage *self) {
  if (self->tester.rivalry) {
    return "No part of the program, as irgate prints it, does worse by enough. The difference "
           "needs the original text, or is too small to follow.";
  }
  if (self->tester.sought.phase != IRG_PHASE_COMPARE) {
    return "The program as irgate prints it does not fail so. The failure needs the original "
           "text, or does not happen every time.";
  }
  return "On the program as irgate prints it, the backend agrees with the reference within the "
         "derived bounds. The case's own expected values are wrong or stricter, or the failure "
         "needs the original text, or it does not happen every time.";
}
