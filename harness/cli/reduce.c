// irgate reduce
#include "triage/reduce.h"

#include <float.h>
#include <string.h>

#include "base/file.h"
#include "cli/bug_report.h"
#include "cli/reduce.h"
#include "cli/side_by_side.h"
#include "cli/triage.h"
#include "reports/run/progress.h"
#include "result/filter.h"
#include "run/suggest.h"
#include "triage/case_folder.h"
#include "triage/rewrite.h"

typedef struct {
  irg_triage triage;
  const char *folder;
  irg_culprit culprit;
  irg_pass_finding finding;
  json_t *sides;
  bool has_script;
  const irg_original *original;  // If the folder holds that, because nothing else fails.
  bool shares_model;             // The model has other cases too.

  // The last subgraph that failed and would not make a weak test, if there was one.
  irg_subgraph strong;

  bool save_failed;  // The search goes on, since a smaller case may yet fit on the disk.
  irg_error save_error;
} session;

// An error or a NaN tells no bound, and a script must not then hold a good release to exact values.
static double script_atol(const session *self, const irg_symptom *symptom, double atol) {
  bool has_slack =
      !self->triage.options.bounds.given && strstr(symptom->detail.message, "out of tolerance");
  bool is_unknown =
      symptom->phase != IRG_PHASE_COMPARE || (atol == 0 && (symptom->born || has_slack));
  return is_unknown ? (double)FLT_MAX : atol;
}

static bool write_failure(const session *self, const irg_symptom *symptom, irg_error *error) {
  json_t *failure = json_pack(
      "{si ss ss so ss so sf}", "format", 1, "status", irg_status_name(symptom->status), "phase",
      irg_phase_name(symptom->phase), "message", irg_json_text(symptom->detail.message), "text",
      self->original ? "original" : "converted", "entry",
      irg_json_text(self->original ? self->original->entry : "main"), "timeout_seconds",
      (double)self->triage.backends->worker.timeout_ns * 1e-9);
  if (symptom->output.is_known) {
    json_object_set_new(failure, "output", json_integer(symptom->output.index));
    json_object_set_new(failure, "atol",
                        json_real(script_atol(self, symptom, symptom->output.atol)));
  }
  char *path = irg_path_join(self->folder, IRG_FAILURE_FILE);
  bool ok = irg_json_write(path, failure, error);
  free(path);
  return ok;
}

static void save(session *self, const irg_subgraph *subgraph, const irg_symptom *symptom) {
  bool has_rival = self->triage.tester.rivalry;  // A script can judge only one build.
  self->save_failed =
      !irg_case_folder_write(self->folder, subgraph, self->original, &self->save_error) ||
      (!has_rival && !write_failure(self, symptom, &self->save_error));
  irg_failure failure;
  if (self->save_failed || has_rival ||
      irg_backend_write_reproducer(self->triage.backends, self->folder,
                                   script_atol(self, symptom, symptom->atol), &self->has_script,
                                   &failure)) {
    return;
  }
  self->save_failed = true;
  irg_fail(&self->save_error, "writing reproduce.sh: %s", failure.error.message);
}

static void on_try(void *context, const irg_subgraph *subgraph, const irg_symptom *symptom) {
  session *self = context;
  if (symptom) save(self, subgraph, symptom);
  irg_triage_show_try(&self->triage, subgraph, symptom);
}

static void on_localizing_try(void *context, const irg_subgraph *subgraph,
                              const irg_symptom *symptom) {
  session *self = context;
  on_try(self, subgraph, symptom);
  if (!symptom || symptom->is_weak) return;
  irg_subgraph_free(&self->strong);
  if (!irg_subgraph_rewrite(subgraph, &(irg_edit){0}, &self->strong))
    irg_subgraph_free(&self->strong);
}

// A small reproducer is worth more than a strong test.
static bool is_near_culprit(const session *self, const irg_subgraph *subgraph) {
  enum { MOST_EXTRA_OPS = 8 };
  return subgraph->function && irg_subgraph_op_count(subgraph) <=
                                   irg_subgraph_op_count(&self->culprit.subgraph) + MOST_EXTRA_OPS;
}

// The op alone may give only zeros, and no backend could then pass the reduced case.
static void avoid_weak_start(session *self) {
  irg_tester *tester = &self->triage.tester;
  irg_culprit *culprit = &self->culprit;
  tester->refuses_weak = true;
  if (!self->strong.function && is_near_culprit(self, &self->triage.whole)) {
    irg_tester_try(tester, &self->triage.whole);
  }
  tester->observer.on_try = on_try;
  // It is a copy without dead ops, so it has yet to fail.
  if (is_near_culprit(self, &self->strong) && irg_tester_try(tester, &self->strong)) {
    irg_subgraph_free(&culprit->subgraph);
    culprit->subgraph = self->strong;
    self->strong = (irg_subgraph){0};
  } else {
    tester->latest = culprit->symptom;
  }
}

static bool give_up(const session *self, irg_error *error) {
  irg_case_folder_clear(self->folder);
  return irg_fail(error, "%s cannot be reduced. %s", self->triage.name,
                  irg_triage_why_no_part_fails(&self->triage));
}

// Every smaller program is in irgate's spelling, which the fault may not survive.
static bool keep_original(session *self, irg_error *error) {
  irg_triage *triage = &self->triage;
  if (!triage->original.text.length) return give_up(self, error);
  self->original = &triage->original;
  if (!triage->tester.rivalry) irg_tester_find_wrong_output(&triage->tester, triage->prepared);
  save(self, &triage->whole, &triage->tester.sought);
  if (self->save_failed) *error = self->save_error;
  return !self->save_failed;
}

static bool shrink(session *self, irg_error *error) {
  irg_triage *triage = &self->triage;
  irg_tester *tester = &triage->tester;
  if (!irg_symptom_is_failure(&tester->sought)) {
    char *acquittal = irg_triage_acquittal(triage);
    irg_fail(error, "%s", acquittal);
    free(acquittal);
    return false;
  }
  tester->observer = (irg_tester_observer){self, on_localizing_try};
  tester->weighs_criteria = true;
  save(self, &triage->whole, &tester->sought);
  if (!irg_localize(tester, &triage->whole, &self->culprit, error)) {
    irg_document_explain(&triage->file.document, error);
    return false;
  }
  if (!self->culprit.ops.count) return keep_original(self, error);
  if (self->culprit.symptom.is_weak) avoid_weak_start(self);
  tester->observer.on_try = on_try;
  triage->rivalry.wants_share = false;
  irg_reduce(tester, &self->culprit.subgraph);
  // Once more, so that its values are numbered afresh.
  save(self, &self->culprit.subgraph, &tester->latest);
  if (self->save_failed) *error = self->save_error;
  return !self->save_failed;
}

// The report is worth having without the pass, which not every backend can show.
static void find_pass(session *self, irg_tester *tester, const irg_prepared *prepared) {
  irg_triage_show_step(&self->triage, 1, "checking the IR after each pass");
  if (!irg_find_pass(tester, tester->is_in_stage ? NULL : prepared, &self->finding,
                     &(irg_error){0}))
    irg_pass_finding_free(&self->finding);
}

// What was written is read and run like any case, since that is what its reader will do.
static bool confirm(session *self, irg_symptom *out_outcome, irg_error *error) {
  irg_subgraph whole = {0};
  irg_rivalry rivalry = self->triage.rivalry;
  irg_tester tester = {self->triage.backends, self->triage.options.bounds,
                       self->triage.options.numerics, .repeats = self->triage.tester.repeats,
                       .whole = &whole};
  irg_case_options options = {.folder = self->folder,
                              .bounds = self->triage.options.bounds,
                              .numerics = self->triage.options.numerics};
  char *path = irg_case_folder_model(self->folder, self->original);
  const char *function = self->original ? self->original->entry : NULL;
  irg_case_file file;
  irg_case_entry entry;
  irg_case *test = irg_case_file_open(path, NULL, &(irg_importers){0}, &file, error) &&
                           irg_case_file_select(&file, -1, function, &entry, error)
                       ? irg_case_load(&file, &entry, &options, error)
                       : NULL;
  self->shares_model = file.cases.count > 1;
  const irg_prepared *prepared = test ? irg_case_prepare(test, error) : NULL;
  bool ok = prepared && irg_tester_try_case(&tester, test, prepared, error);
  if (ok && self->triage.tester.rivalry) {
    ok = irg_tester_try_rivalry(&tester, &rivalry, prepared, error);
    self->sides = irg_side_by_side(&rivalry, prepared);
  } else if (ok && irg_symptom_is_failure(&tester.sought)) {
    find_pass(self, &tester, prepared);
  }
  *out_outcome = tester.sought;
  irg_subgraph_free(&whole);
  irg_case_free(test);
  irg_case_file_close(&file);
  free(path);
  bool still_fails = ok && irg_symptoms_agree(out_outcome, &self->triage.tester.sought);
  if (self->original && !still_fails) return give_up(self, error);
  return ok && (still_fails ||
                irg_fail(error,
                         "the case in %s failed while it was made, but its status is now %s: the "
                         "failure may not happen every time",
                         self->folder, irg_status_name(out_outcome->status)));
}

static void append_command(const session *self, const char *folder, irg_text *text) {
  const irg_triage *triage = &self->triage;
  bool has_rival = triage->tester.rivalry;
  irg_text_append(text, has_rival ? "irgate check " : "irgate run ");
  irg_text_append_shell_path(text, folder);
  if (self->original && self->shares_model) {
    // A lone `main` goes by the number of its module.
    bool is_main = strcmp(self->original->entry, "main") == 0;
    char *glob = irg_format("*#%s", is_main ? "0" : self->original->entry);
    irg_append_flag(text, "filter", glob);
    free(glob);
  }
  if (has_rival) irg_append_flag(text, "base", triage->specs[IRG_RIVAL].text);
  irg_append_flag(text, has_rival ? "head" : "backend", triage->specs->text);
  irg_append_bound_flags(text, &triage->options, triage->specs);
  if (!has_rival) irg_text_append(text, " --no-db");
}

static bool write_bug_report(const session *self, const irg_symptom *outcome, irg_error *error) {
  char *model = irg_case_folder_model(self->folder, self->original);
  char *path = irg_path_join(self->folder, IRG_BUG_REPORT_FILE);
  irg_text command = {0};
  append_command(self, ".", &command);
  irg_bug bug = {&self->triage,  outcome,         self->original ? NULL : &self->culprit.subgraph,
                 &self->finding, self->sides,     model,
                 command.data,   self->has_script};
  bool ok = irg_file_write_text(path, irg_bug_report(&bug), error);
  free(command.data);
  free(path);
  free(model);
  return ok;
}

static void append_file(const session *self, const char *title, const char *name, irg_text *text) {
  char *path = irg_format("%s%s%s", self->folder,
                          irg_view_ends_with(irg_view_of(self->folder), "/") ? "" : "/", name);
  irg_text_format(text, "\n%s: ", title);
  irg_text_append_shell_path(text, path);
  free(path);
}

static void print_report(const session *self, const irg_symptom *outcome) {
  const irg_triage *triage = &self->triage;
  irg_console console = irg_console_on(stdout);
  irg_text text = {0};
  irg_phrase still = triage->tester.rivalry ? irg_phrase_of("It still does worse")
                                            : irg_phrase_of("Its status is still %s",
                                                            irg_status_name(outcome->status));
  if (self->original) {
    irg_text_format(&text,
                    "%s fails only as it is written, so that text is kept whole. %s:", triage->name,
                    still.text);
  } else {
    irg_text_format(&text, "Reduced %s from %s to %d in %s. %s:", triage->name,
                    irg_count_phrase(irg_subgraph_op_count(&triage->whole), "op").text,
                    irg_subgraph_op_count(&self->culprit.subgraph),
                    irg_count_phrase(triage->tester.run_count + 1, "backend run").text, still.text);
  }
  irg_console_lines(&console, IRG_BOLD, 0, text.data);
  if (triage->tester.where[0]) irg_console_lines(&console, IRG_PLAIN, 4, triage->tester.where);
  irg_console_lines(&console, IRG_PLAIN, 4, outcome->detail.message);
  text.length = 0;
  irg_text_append(&text, "To run it: ");
  append_command(self, self->folder, &text);
  if (self->has_script) append_file(self, "Without irgate", "reproduce.sh", &text);
  append_file(self, "A bug report to paste", IRG_BUG_REPORT_FILE, &text);
  if (triage->tester.repeats) {
    irg_text_append(&text, "\nIt fails only after repeated executions, so --no-bench hides it.");
  }
  if (triage->tester.latest.is_weak) {
    irg_text_append(&text, "\nOn a backend without the fault it is `weak`, not `pass`.");
  }
  irg_console_lines(&console, IRG_PLAIN, 0, text.data);
  free(text.data);
}

static bool perform(session *self, const irg_arguments *arguments, irg_symptom *out_outcome,
                    irg_error *error) {
  self->folder = irg_flag_text(arguments, "output-dir", NULL);
  return (self->folder ||
          irg_fail(error, "name a folder for the reduced case, with --output-dir")) &&
         irg_case_folder_claim(self->folder, error) &&
         irg_triage_open(arguments, &self->triage, error) && shrink(self, error) &&
         confirm(self, out_outcome, error) && write_bug_report(self, out_outcome, error);
}

static void close_session(session *self) {
  irg_subgraph_free(&self->strong);
  json_decref(self->sides);
  irg_pass_finding_free(&self->finding);
  irg_culprit_free(&self->culprit);
  irg_triage_close(&self->triage);
}

bool irg_reduce_quietly(const irg_arguments *arguments, int *out_op_count, irg_error *error) {
  session self = {.triage.is_quiet = true};
  bool ok = perform(&self, arguments, &(irg_symptom){0}, error);
  if (ok)
    *out_op_count =
        irg_subgraph_op_count(self.original ? &self.triage.whole : &self.culprit.subgraph);
  close_session(&self);
  return ok;
}

static irg_exit reduce(const irg_arguments *arguments, irg_error *error) {
  session self = {0};
  irg_symptom outcome;
  bool ok = perform(&self, arguments, &outcome, error);
  if (ok) {
    irg_progress_erase(&self.triage.progress);
    print_report(&self, &outcome);
  }
  close_session(&self);
  return ok ? IRG_EXIT_OK : IRG_EXIT_UNABLE;
}

static const irg_flag flags[] = {
    {"output-dir", "DIR", "A new or empty folder for the reduced case", false},
    IRG_TRIAGE_FLAGS,
    {0},
};

const irg_command irg_reduce_command = {
    .name = "reduce",
    .operands = "PATH",
    .summary = "Shrink a failing case to a small one that fails in the same way",
    .details =
        "DIR becomes a case folder, with inputs, expected outputs and a bug report. For an "
        "outside\n"
        "compiler it also gets reproduce.sh, which needs only that compiler. It always holds the\n"
        "best so far, so you may interrupt.",
    .flags = flags,
    .examples = "irgate reduce model.mlir --backend iree:bin=venv/bin --output-dir bug",
    .run = reduce,
};
