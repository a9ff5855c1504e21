// irgate reduce
#include "triage/reduce.h"

#include "base/file.h"
#include "cli/suspect.h"
#include "reports/run/progress.h"
#include "triage/case_folder.h"
#include "triage/rewrite.h"

typedef struct {
  irg_suspect suspect;
  const char *folder;
  irg_finding finding;
  bool has_script;

  irg_piece strong;  // The last piece that failed and would not make a weak test, if there was one.

  bool save_failed;  // The search goes on, since a smaller case may yet fit on the disk.
  irg_error save_error;
} session;

static void save(session *self, const irg_piece *piece, const irg_symptom *symptom) {
  self->save_failed = !irg_case_folder_write(self->folder, piece, &self->save_error);
  irg_setback setback;
  if (self->save_failed ||
      irg_backend_write_reproducer(&self->suspect.backend, self->folder, symptom->atol,
                                   &self->has_script, &setback)) {
    return;
  }
  self->save_failed = true;
  irg_error_set(&self->save_error, IRG_ERROR_INVALID, "writing reproduce.sh: %s",
                setback.error.message);
}

static void on_probe(void *context, const irg_piece *piece, const irg_symptom *symptom) {
  session *self = context;
  if (symptom) save(self, piece, symptom);
  irg_suspect_show_probe(&self->suspect, piece, symptom);
}

static void on_localizing_probe(void *context, const irg_piece *piece, const irg_symptom *symptom) {
  session *self = context;
  on_probe(self, piece, symptom);
  if (!symptom || symptom->is_weak) return;
  irg_piece_free(&self->strong);
  if (!irg_piece_rewrite(piece, &(irg_edit){0}, &self->strong)) irg_piece_free(&self->strong);
}

// A small reproducer is worth more than a strong test.
static bool is_near_finding(const session *self, const irg_piece *piece) {
  enum { MOST_EXTRA_OPS = 8 };
  return piece->function &&
         irg_piece_op_count(piece) <= irg_piece_op_count(&self->finding.piece) + MOST_EXTRA_OPS;
}

// The op alone may give only zeros, and no backend could then pass the reduced case.
static void avoid_weak_start(session *self) {
  irg_prober *prober = &self->suspect.prober;
  irg_finding *finding = &self->finding;
  prober->refuses_weak = true;
  if (!self->strong.function && is_near_finding(self, &self->suspect.whole)) {
    irg_probe_piece(prober, &self->suspect.whole);
  }
  prober->observer.on_probe = on_probe;
  // It is a copy without dead ops, so it has yet to fail.
  if (is_near_finding(self, &self->strong) && irg_probe_piece(prober, &self->strong)) {
    irg_piece_free(&finding->piece);
    finding->piece = self->strong;
    self->strong = (irg_piece){0};
  } else {
    prober->latest = finding->symptom;
  }
}

static bool shrink(session *self, irg_error *error) {
  irg_suspect *suspect = &self->suspect;
  irg_prober *prober = &suspect->prober;
  if (!irg_symptom_is_failure(&prober->sought)) {
    char *acquittal = irg_suspect_acquittal(suspect);
    irg_fail(error, "%s", acquittal);
    free(acquittal);
    return false;
  }
  prober->observer = (irg_probe_observer){self, on_localizing_probe};
  prober->weighs_rules = true;
  save(self, &suspect->whole, &prober->sought);
  if (!irg_localize(prober, &suspect->whole, &self->finding, error)) {
    irg_document_explain(&suspect->file.document, error);
    return false;
  }
  if (!self->finding.ops.count) {
    irg_case_folder_clear(self->folder);
    return irg_fail(error, "%s cannot be reduced. %s", suspect->name,
                    irg_suspect_why_no_part_fails(suspect));
  }
  if (self->finding.symptom.is_weak) avoid_weak_start(self);
  prober->observer.on_probe = on_probe;
  irg_reduce(prober, &self->finding.piece);
  // Once more, so that its values are numbered afresh.
  save(self, &self->finding.piece, &prober->latest);
  if (self->save_failed) *error = self->save_error;
  return !self->save_failed;
}

// What was written is read and run like any case, since that is what its reader will do.
static bool confirm(session *self, irg_symptom *out_outcome, irg_error *error) {
  irg_prober prober = {.backend = &self->suspect.backend, .repeats = self->suspect.prober.repeats};
  irg_case_options options = {.folder = self->folder, .bounds = self->suspect.options.bounds};
  char *path = irg_path_join(self->folder, "model.mlir");
  irg_case_file file;
  irg_case *test = irg_case_file_open(path, &file, error)
                       ? irg_case_load(&file, file.cases.items, &options, error)
                       : NULL;
  const irg_prepared *prepared = test ? irg_case_prepare(test, error) : NULL;
  bool ok = prepared && irg_probe_case(&prober, test, prepared, error);
  *out_outcome = prober.sought;
  irg_case_free(test);
  irg_case_file_close(&file);
  free(path);
  return ok && (irg_symptoms_agree(out_outcome, &self->suspect.prober.sought) ||
                irg_fail(error,
                         "the case in %s failed while it was made, but its status is now %s: the "
                         "failure may not happen every time",
                         self->folder, irg_status_name(out_outcome->status)));
}

static void print_report(const session *self, const irg_symptom *outcome) {
  const irg_suspect *suspect = &self->suspect;
  irg_console console = irg_console_on(stdout);
  irg_text text = {0};
  irg_text_format(&text, "Reduced %s from %s to %d in %s. Its status is still %s:", suspect->name,
                  irg_count_phrase(irg_piece_op_count(&suspect->whole), "op").text,
                  irg_piece_op_count(&self->finding.piece),
                  irg_count_phrase(suspect->prober.run_count + 1, "backend run").text,
                  irg_status_name(outcome->status));
  irg_console_lines(&console, IRG_BOLD, 0, text.data);
  irg_console_lines(&console, IRG_PLAIN, 4, outcome->detail.message);
  text.length = 0;
  irg_text_append(&text, "To run it: irgate run ");
  irg_text_append_shell_word(&text, self->folder);
  irg_text_append(&text, " --backend ");
  irg_text_append_shell_word(&text, suspect->spec.text);
  if (suspect->options.bounds.given)
    irg_text_format(&text, " %s", irg_bounds_label(suspect->options.bounds, "--", " ").text);
  irg_text_append(&text, " --no-db");
  if (self->has_script) {
    char *script = irg_path_join(self->folder, "reproduce.sh");
    irg_text_append(&text, "\nWithout irgate: ");
    irg_text_append_shell_word(&text, script);
    free(script);
  }
  if (suspect->prober.repeats) {
    irg_text_append(&text, "\nIt fails only after repeated executions, so --no-bench hides it.");
  }
  if (suspect->prober.latest.is_weak) {
    irg_text_append(&text, "\nOn a backend without the fault it is `weak`, not `pass`.");
  }
  irg_console_lines(&console, IRG_PLAIN, 0, text.data);
  free(text.data);
}

static irg_exit reduce(const irg_arguments *arguments, irg_error *error) {
  session self = {.folder = irg_flag_text(arguments, "output-dir", NULL)};
  irg_symptom outcome;
  bool ok =
      (self.folder || irg_fail(error, "name a folder for the reduced case, with --output-dir")) &&
      irg_case_folder_claim(self.folder, error) &&
      irg_suspect_open(arguments, &self.suspect, error) && shrink(&self, error) &&
      confirm(&self, &outcome, error);
  if (ok) {
    irg_progress_erase(&self.suspect.progress);
    print_report(&self, &outcome);
  }
  irg_piece_free(&self.strong);
  irg_finding_free(&self.finding);
  irg_suspect_close(&self.suspect);
  return ok ? IRG_EXIT_OK : IRG_EXIT_UNABLE;
}

static const irg_flag flags[] = {
    {"output-dir", "DIR", "A new or empty folder for the reduced case", false},
    IRG_SUSPECT_FLAGS,
    {0},
};

const irg_command irg_reduce_command = {
    .name = "reduce",
    .operands = "PATH",
    .summary = "Shrink a failing case to a small one that fails in the same way",
    .details =
        "DIR becomes a case folder, with inputs and expected outputs. For an outside compiler it\n"
        "also gets reproduce.sh, which needs only that compiler. It always holds the best so far,\n"
        "so you may interrupt.",
    .flags = flags,
    .examples = "irgate reduce model.mlir --backend iree:bin=venv/bin --output-dir bug",
    .run = reduce,
};
