// irgate localize
#include "cli/localize_report.h"
#include "cli/pass_report.h"
#include "cli/report_files.h"
#include "cli/side_by_side.h"
#include "reports/run/progress.h"
#include "triage/reduce.h"

// A diff of the whole would hide the fault among all else that the pass does.
static void illustrate(irg_localization *self) {
  irg_tester *tester = &self->triage.tester;
  if (!self->finding.diff || !self->culprit.ops.count) return;
  tester->latest = self->culprit.symptom;
  irg_reduce(tester, &self->culprit.subgraph);
  irg_illustrate_pass(tester, &self->culprit.subgraph, &self->finding);
}

static bool investigate(irg_localization *self, irg_error *error) {
  irg_triage *triage = &self->triage;
  irg_tester *tester = &triage->tester;
  if (triage->rivalry.measure) self->sides = irg_side_by_side(&triage->rivalry, triage->prepared);
  if (self->has_finding && irg_symptom_is_failure(&tester->sought)) {
    irg_triage_show_step(triage, 0, "checking the IR after each pass");
    IRG_TRY(irg_find_pass(tester, irg_triage_written(triage), &self->finding, error));
  }
  if (irg_symptom_is_failure(&tester->sought) &&
      !irg_localize(tester, &triage->whole, &self->culprit, error)) {
    irg_document_explain(&triage->file.document, error);
    return false;
  }
  illustrate(self);
  // It is an extra, and a case with checks of its own need not run on the reference at all.
  if (tester->sought.phase != IRG_PHASE_COMPARE ||
      !irg_find_birth(&triage->whole, &self->birth, error)) {
    self->birth = (irg_birth){0};
  }
  return true;
}

static bool localize_case(const irg_arguments *arguments, const irg_report_files *files,
                          irg_error *error) {
  irg_localization self = {.has_finding = irg_flag_text(arguments, "passes", NULL)};
  if (self.has_finding && irg_flag_text(arguments, "against", NULL))
    return irg_fail(error, "give --passes or --against, not both");
  bool ok = irg_triage_open(arguments, &self.triage, error) && investigate(&self, error) &&
            (!files->json || irg_json_write(files->json, irg_localization_json(&self), error));
  if (ok) {
    irg_progress_erase(&self.triage.progress);
    irg_report_localization(&files->console, &self);
  }
  json_decref(self.sides);
  irg_pass_finding_free(&self.finding);
  irg_culprit_free(&self.culprit);
  irg_triage_close(&self.triage);
  return ok;
}

static bool localize_in_dumps(const irg_arguments *arguments, const irg_report_files *files,
                              irg_error *error) {
  static const char *const needing_backend[] = {"against", "kind", "filter", "module", "function"};
  for (int i = 0; i < IRG_COUNT_OF(needing_backend); i++) {
    if (irg_flag_text(arguments, needing_backend[i], NULL))
      return irg_fail(error, "--%s needs --backend", needing_backend[i]);
  }
  const char *path = arguments->operands.items[0];
  irg_case_options options;
  irg_pass_finding finding = {0};
  bool ok = irg_case_flags(arguments, &options, error) &&
            irg_report_files_spare(files, path, "the log", error) &&
            irg_find_pass_in_dumps(path, &options, &finding, error) &&
            (!files->json || irg_json_write(files->json, irg_dumps_json(path, &finding), error));
  if (ok) irg_report_pass(&files->console, &finding);
  irg_pass_finding_free(&finding);
  return ok;
}

static irg_exit localize(const irg_arguments *arguments, irg_error *error) {
  bool has_only_dumps =
      irg_flag_text(arguments, "passes", NULL) && !irg_flag_text(arguments, "backend", NULL);
  irg_report_files files;
  bool ok = irg_report_files_read(arguments, &files, error) &&
            (has_only_dumps ? localize_in_dumps : localize_case)(arguments, &files, error);
  return ok ? IRG_EXIT_OK : IRG_EXIT_UNABLE;
}

static const irg_flag flags[] = {
    {"passes", NULL, "Also find the compiler's pass; without --backend, PATH holds its dumps",
     false},
    IRG_TRIAGE_FLAGS,
    IRG_JSON_FLAG,
    {0},
};

const irg_command irg_localize_command = {
    .name = "localize",
    .operands = "PATH",
    .summary = "Find the op, the pass or the dispatch at which a backend goes wrong",
    .details =
        "It runs ever smaller parts of the case on the backend, with the reference's own values\n"
        "as their inputs. It finds wrong results, crashes, hangs and compile errors, and where a\n"
        "NaN or an infinity is born. With --passes, it runs the compiler's IR after each pass on "
        "the\n"
        "reference. With --against, it shows where the time goes on two builds.",
    .flags = flags,
    .examples =
        "irgate localize model.mlir --backend xla:python=venv/bin/python --passes\n"
        "irgate localize iree.log --passes\n"
        "irgate localize model.mlir --backend iree:bin=new/bin --against iree:bin=old/bin\n"
        "irgate localize model.mlir --backend faulty:fault=nan,op=dot_general --json -",
    .run = localize,
};
