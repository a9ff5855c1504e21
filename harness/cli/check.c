// irgate check
#include "reports/check/check.h"

#include "cli/case_flags.h"
#include "cli/fleet.h"
#include "cli/second_takes.h"

// A side without a label of its own is labelled by its flag.
static bool add_side(irg_session *session, const char *flag, irg_error *error) {
  const char *spec = irg_flag_text(session->arguments, flag, NULL);
  if (!spec) return irg_fail(error, "give --base and --head, as in --base iree:bin=old/bin");
  bool has_label = irg_spec_without_label(spec) != spec;
  char *labelled = has_label ? irg_duplicate(spec) : irg_format("%s=%s", flag, spec);
  bool ok = irg_session_add_backend(session, labelled, error);
  free(labelled);
  return ok;
}

static bool report(const irg_report_files *files, const irg_review *review, irg_error *error) {
  // Files come first, since a pager that is closed ends this process. Each is tried in any case.
  bool ok = !files->json || irg_json_write(files->json, irg_review_json(review), error);
  ok &=
      !files->markdown || irg_file_write_text(files->markdown, irg_review_markdown(review), error);
  ok &= !files->junit || irg_file_write_text(files->junit, irg_review_junit(review), error);
  irg_report_review(&files->console, review);
  return ok;
}

// Having compared nothing must not pass for having found nothing.
static bool check_compares(const irg_review *review, irg_error *error) {
  const irg_results *results = &review->run->results;
  if (results->count == 0)
    return irg_fail(error, "no case %s", review->run->filter ? "matches the filter" : "was found");
  return review->reached > 0 ||
         irg_fail(error, "no case could be read and compiled on either side; %s: %s",
                  results->items[0].case_name,
                  results->items[0].message ? results->items[0].message : "");
}

static irg_exit perform(irg_session *session, irg_error *error) {
  irg_session_run(session);
  irg_review review = irg_review_begin(&session->run, &session->gate_options.policy);
  irg_retake_until_decided(session, &review);
  bool ok = irg_session_finish(session, error) && check_compares(&review, error) &&
            report(&session->files, &review, error);
  bool fails = review.regressions.count > 0;
  irg_review_free(&review);
  return !ok ? IRG_EXIT_UNABLE : fails ? IRG_EXIT_UNEXPECTED : IRG_EXIT_OK;
}

static irg_exit run(const irg_arguments *arguments, irg_error *error) {
  irg_session session = {arguments, irg_flag_text(arguments, "db", NULL), .compares_builds = true};
  irg_exit outcome = add_side(&session, "base", error) && add_side(&session, "head", error) &&
                             irg_session_open(&session, error)
                         ? perform(&session, error)
                         : IRG_EXIT_UNABLE;
  irg_session_close(&session);
  return outcome;
}

static const irg_flag flags[] = {
    {"base", "SPEC", "The backend without the change: [LABEL=]KIND[:KEY=VALUE,...]", false},
    {"head", "SPEC", "The backend with it", false},
    IRG_BUDGET_FLAG,
    IRG_LEAST_EFFECT_FLAG,
    IRG_FILTER_FLAG,
    {"expect", "FILE", "Known failures, of both sides", false},
    {"no-bench", NULL, "Compare results without timing them", false},
    IRG_JOBS_FLAG,
    IRG_TIMEOUT_FLAG,
    IRG_CASE_FLAGS,
    IRG_ORACLE_FLAG,
    IRG_JSON_FLAG,
    IRG_JUNIT_FLAG,
    IRG_MARKDOWN_FLAG,
    IRG_OFFLINE_FLAG,
    {"db", "FILE", "Record both sides' first takes in this history (default: none)", false},
    IRG_PROVENANCE_FLAGS,
    {0},
};

const irg_command irg_check_command = {
    .name = "check",
    .operands = "PATH...",
    .summary = "Check a change: run two builds in turns, and confirm what looks worse",
    .details =
        "Whatever differs is taken again in fresh processes, until it is the same, different, or\n"
        "out of budget. It needs no history. The exit code is 1 only for a change for the worse\n"
        "that is confirmed, 0 otherwise, and 2 if the check could not be made.",
    .flags = flags,
    .examples =
        "irgate check suites --base iree:bin=main/bin --head iree:bin=topic/bin\n"
        "irgate check suites/models --base cpu --head cpu:threads=1 --markdown comment.md",
    .run = run,
};
