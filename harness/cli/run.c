// irgate run
#include "reports/run/run.h"
#include "cli/case_flags.h"
#include "cli/fleet.h"
#include "cli/second_takes.h"
#include "reports/run/support.h"

static bool read_flags(irg_session *session, irg_error *error) {
  const irg_arguments *arguments = session->arguments;
  bool no_db = irg_flag_text(arguments, "no-db", NULL) != NULL;
  session->history_path = irg_flag_text(arguments, "db", no_db ? NULL : IRG_DEFAULT_HISTORY);
  if (no_db && session->history_path) return irg_fail(error, "give --db or --no-db, not both");
  irg_words specs = irg_flag_values(arguments, "backend");
  if (specs.count == 0) IRG_PUSH(specs, "cpu");
  bool ok = true;
  for (int i = 0; ok && i < specs.count; i++)
    ok = irg_session_add_backend(session, specs.items[i], error);
  free(specs.items);
  return ok;
}

// In each of these, `trouble` is why the command will exit with 2, or NULL.
static json_t *json_report(const irg_run *run, const char *trouble) {
  json_t *document = irg_run_json(run);
  if (trouble) json_object_set_new(document, "error", irg_json_text(trouble));
  return document;
}

static char *markdown_report(const irg_run *run, const char *trouble) {
  char *results = irg_run_markdown(run);
  if (!trouble) return results;
  char *notice = irg_markdown_notice("irgate run", irg_phrase_of("%s", trouble).text);
  char *both = irg_format("%s\n%s", notice, results);
  free(notice);
  free(results);
  return both;
}

// `is_sound` is false if the error already says why the command will exit with 2.
static bool report(const irg_session *self, bool is_sound, irg_error *error) {
  const irg_report_files *files = &self->files;
  const irg_run *run = &self->run;
  // Files come first, since a pager that is closed ends this process. Each is tried in any case.
  is_sound &=
      !files->json ||
      irg_json_write(files->json, json_report(run, is_sound ? NULL : error->message), error);
  is_sound &= !files->markdown ||
              irg_file_write_text(files->markdown,
                                  markdown_report(run, is_sound ? NULL : error->message), error);
  is_sound &= !files->junit ||
              irg_file_write_text(files->junit,
                                  irg_run_junit(run, is_sound ? NULL : error->message), error);
  irg_report_results(&files->console, &self->run);
  if (self->options.profiles) irg_report_breakdowns(&files->console, &self->run);
  if (irg_flag_text(self->arguments, "support", NULL))
    irg_report_support(&files->console, &self->run);
  irg_report_summary(&files->console, &self->run, self->history_failed ? NULL : self->history_path);
  return is_sound;
}

static irg_exit perform(irg_session *session, irg_error *error) {
  irg_session_run(session);
  irg_retake_what_is_out_of_line(session);
  if (!report(session, irg_session_finish(session, error), error)) return IRG_EXIT_UNABLE;
  const irg_run *run = &session->run;
  bool good = (run->results.count > 0 || run->is_spare_shard) && irg_run_count_unexpected(run) == 0;
  return good ? IRG_EXIT_OK : IRG_EXIT_UNEXPECTED;
}

static irg_exit run(const irg_arguments *arguments, irg_error *error) {
  irg_session session = {.arguments = arguments};
  irg_exit outcome = read_flags(&session, error) && irg_session_open(&session, error)
                         ? perform(&session, error)
                         : IRG_EXIT_UNABLE;
  irg_session_close(&session);
  return outcome;
}

static const irg_flag flags[] = {
    {"backend", "SPEC", "[LABEL=]KIND[:KEY=VALUE,...] (default: cpu)", true},
    {"control", "SPEC", "A pinned build to time in turns, so that the gate can judge ratios",
     false},
    IRG_FILTER_FLAG,
    {"allow", "STATUS", "A status that does not fail the run", true},
    {"expect", "FILE", "Known failures, which do not fail the run", false},
    {"update-expect", NULL, "Rewrite that file from this run", false},
    {"no-bench", NULL, "Check results without timing them", false},
    {"breakdown", NULL, "Also time each dispatch or fusion, where the compiler can", false},
    IRG_JOBS_FLAG,
    IRG_BUDGET_FLAG,
    IRG_BASELINE_FLAG,
    IRG_TIMEOUT_FLAG,
    IRG_CASE_FLAGS,
    IRG_ORACLE_FLAG,
    IRG_JSON_FLAG,
    IRG_JUNIT_FLAG,
    IRG_MARKDOWN_FLAG,
    {"support", NULL, "Show each backend's support by op and element type", false},
    IRG_DB_FLAG,
    IRG_SHARD_FLAG,
    IRG_RUN_KEY_FLAG,
    IRG_OFFLINE_FLAG,
    {"no-db", NULL, "Record nothing", false},
    IRG_PROVENANCE_FLAGS,
    {"time", "ISO8601", "When the run counts as made, to fill in the past (default: now)", false},
    {0},
};

const irg_command irg_run_command = {
    .name = "run",
    .operands = "PATH...",
    .summary = "Run cases on backends, judge and time them, and record the results",
    .details =
        "A PATH is a module, a log that holds modules, a case folder, a manifest, or a tree of\n"
        "these. The exit code is 0 if every result is a pass or is allowed, 1 if not or if there\n"
        "is no case, and 2 if the run could not be made.",
    .flags = flags,
    .examples =
        "irgate run suites/models\n"
        "irgate run model.mlir --backend cpu --backend serial=cpu:threads=1\n"
        "irgate run suites --backend plugin:path=./libmine.so --allow unsupported --support",
    .run = run,
};
