// irgate fuzz
#include <inttypes.h>
#include <math.h>

#include "base/file.h"
#include "base/system.h"
#include "base/workspace.h"
#include "cli/case_flags.h"
#include "cli/config.h"
#include "cli/fuzz_models.h"
#include "cli/fuzz_report.h"
#include "cli/reduce.h"
#include "cli/report_files.h"
#include "cli/session.h"
#include "reports/run/progress.h"
#include "result/cause.h"
#include "suite/expectations.h"
#include "triage/case_folder.h"

enum { DEFAULT_PROGRAMS = 1000 };

// In seconds. These programs are small, so a hang need not cost what it does in `run`.
static const char default_timeout[] = "60";

typedef struct {
  const irg_arguments *arguments;
  const char *folder;
  irg_report_files files;
  irg_console progress;
  irg_case_options options;
  irg_backend_spec spec;
  irg_backend backend;
  irg_expectations *expectations;
  bool updates_expectations;
  irg_fuzz_models sources;
  irg_campaign campaign;
  IRG_VECTOR(irg_fuzz_finding) findings;  // By group.
  int64_t duration_ns;
  bool save_failed;
  irg_error save_error;
} session;

// ---- Findings

static bool reduce_into(const session *self, const char *start, irg_fuzz_finding *own,
                        irg_error *error) {
  irg_arguments arguments = {.config = self->arguments->config};
  IRG_PUSH(arguments.operands, start);
  irg_arguments_add_flag(&arguments, "output-dir", own->folder);
  irg_arguments_add_flag(&arguments, "input-sets", "none");
  if (!irg_flag_text(self->arguments, "timeout", NULL))
    irg_arguments_add_flag(&arguments, "timeout", default_timeout);
  for (int i = 0; i < self->arguments->flag_names.count; i++) {
    const char *name = self->arguments->flag_names.items[i];
    if (irg_view_among(irg_view_of(name), "backend timeout numerics"))
      irg_arguments_add_flag(&arguments, name, self->arguments->flag_values.items[i]);
  }
  bool ok = irg_reduce_quietly(&arguments, &own->op_count, error);
  irg_arguments_free(&arguments);
  return ok;
}

static bool write_case(const char *folder, const irg_subgraph *program, irg_error *error) {
  return irg_make_directories(folder, error) && irg_case_folder_write(folder, program, NULL, error);
}

// A finding that will not shrink is still one, and is kept as it was found.
static bool save_group(session *self, const irg_fuzz_group *group, const irg_subgraph *culprit,
                       irg_fuzz_finding *own, irg_error *error) {
  own->op_count = irg_subgraph_op_count(culprit);
  if (!group->ops) return write_case(own->folder, culprit, error);
  irg_workspace workspace;
  IRG_TRY(irg_workspace_open(&workspace, error));
  // The bug report names the case that it was reduced from.
  char *start = irg_format("%s/program_%" PRId64 "_of_seed_%" PRIu64, workspace.path,
                           group->first_program, self->campaign.seed);
  bool ok = write_case(start, culprit, error);
  if (ok && !reduce_into(self, start, own, error)) {
    irg_error_prefix(error, "warning: %s is not reduced", own->folder);
    irg_warn(error->message);
    own->op_count = irg_subgraph_op_count(culprit);
    ok = write_case(own->folder, culprit, error);
  }
  free(start);
  irg_workspace_close(&workspace);
  return ok;
}

// The entry may come from a run of an earlier night's folder, whose name is then part of the
// case's.
static irg_case_outcome outcome_of(const session *self, const irg_fuzz_group *group) {
  const char *label = irg_config_expectations_label(self->arguments->config, self->spec.label);
  return (irg_case_outcome){label,
                            irg_expectations_name_for(self->expectations, label, group->name),
                            group->symptom.status, group->symptom.phase, .kind = self->spec.kind};
}

static bool has_other_cause(void *context, const irg_fuzz_group *group) {
  const session *self = context;
  IRG_TRY(self->expectations);
  irg_case_outcome outcome = outcome_of(self, group);
  const char *cause = irg_expectations_listed(self->expectations, &outcome).cause;
  return cause && !irg_cause_matches_across_cases(cause, group->symptom.detail.message);
}

static void judge_group(const session *self, const irg_fuzz_group *group, irg_fuzz_finding *own) {
  if (!self->expectations) return;
  irg_case_outcome outcome = outcome_of(self, group);
  const char *reason = irg_expectations_listed(self->expectations, &outcome).reason;
  own->is_expected = reason;
  own->expectation = reason ? irg_duplicate(reason) : NULL;
  if (own->is_expected || !self->updates_expectations) return;
  irg_expectations_update(self->expectations, &outcome, false);
  own->is_expected = true;
}

static void on_group(void *context, int index, const irg_subgraph *culprit) {
  session *self = context;
  const irg_fuzz_group *group = &self->campaign.groups.items[index];
  irg_fuzz_finding own = {.folder = irg_path_join(self->folder, group->name)};
  judge_group(self, group, &own);
  irg_progress_erase(&self->progress);
  irg_console_format(&self->progress, own.is_expected ? IRG_DIM : IRG_RED, 0,
                     "program %" PRId64 ": %s", group->first_program, group->name);
  self->save_failed =
      self->save_failed || !save_group(self, group, culprit, &own, &self->save_error);
  IRG_PUSH(self->findings, own);
}

// ---- The command

static bool read_expectations(session *self, irg_error *error) {
  const char *path = irg_flag_text(self->arguments, "expect", NULL);
  self->updates_expectations = irg_flag_text(self->arguments, "update-expect", NULL);
  if (!path)
    return !self->updates_expectations || irg_fail(error, "--update-expect needs --expect FILE");
  self->expectations = irg_expectations_read(path, self->updates_expectations, error);
  return self->expectations &&
         irg_report_files_spare(&self->files, path, "the expectations", error);
}

static bool get_ready(session *self, irg_error *error) {
  const irg_arguments *arguments = self->arguments;
  const char *spec = irg_flag_text(arguments, "backend", NULL);
  self->folder = irg_flag_text(arguments, "output-dir", NULL);
  if (!spec) return irg_fail(error, "give the --backend to check");
  if (!self->folder) return irg_fail(error, "give an --output-dir for the findings");
  double timeout_seconds = strtod(default_timeout, NULL);
  IRG_TRY(irg_case_folder_claim(self->folder, error) &&
          irg_report_files_read(arguments, &self->files, error) &&
          irg_case_flags(arguments, &self->options, error) &&
          irg_flag_number(arguments, "timeout", "seconds", 1e-3, &timeout_seconds, error) &&
          irg_backend_spec_parse(spec, &self->spec, error) &&
          irg_labelled_numerics_flags(arguments, &self->spec, 1, error) &&
          read_expectations(self, error));
  self->backend = irg_backend_for(&self->spec, (int64_t)(timeout_seconds * 1e9));
  IRG_TRY(irg_backend_require(&self->backend, error));
  if (self->backend.examinee.is_reference)
    return irg_fail(error, "the reference cannot be its own judge; name another backend");
  irg_offer_importer(&self->options.importers, &self->spec);
  IRG_TRY(irg_fuzz_models_read(&self->sources, arguments, &self->options, error));
  self->campaign = (irg_campaign){{&self->backend, .numerics = self->options.numerics},
                                  self->options.seed,
                                  {.models = self->sources.models},
                                  .observer = {self, has_other_cause, on_group}};
  return true;
}

static bool search(session *self, int64_t most, double budget_seconds, irg_error *error) {
  irg_campaign *campaign = &self->campaign;
  int64_t start_ns = irg_now_ns();
  int64_t interval_ns = self->progress.is_terminal ? 100000000 : 10000000000;
  for (int64_t shown_ns = 0; campaign->program_count < most;) {
    if (!irg_campaign_advance(campaign, most - campaign->program_count)) {
      if (!campaign->program_count)
        return irg_fail(error, "--from: no valid program grows from those models");
      irg_warn("warning: the search ends early, since it has come to avoid every op that is left");
      break;
    }
    if (self->save_failed) *error = self->save_error;
    IRG_TRY(!self->save_failed);
    self->duration_ns = irg_now_ns() - start_ns;
    double share = IRG_MAX((double)campaign->program_count / (double)most,
                           1e-9 * (double)self->duration_ns / budget_seconds);
    if (share >= 1) break;
    if (self->duration_ns - shown_ns < interval_ns) continue;
    shown_ns = self->duration_ns;
    irg_progress_step(
        &self->progress, share,
        irg_phrase_of("%s, %s", irg_count_phrase(campaign->program_count, "program").text,
                      irg_count_phrase(campaign->groups.count, "finding").text)
            .text);
  }
  irg_progress_erase(&self->progress);
  return true;
}

// Having judged nothing must not pass for having found nothing.
static bool check_judged(const irg_campaign *campaign, irg_error *error) {
  return campaign->counts[IRG_STATUS_UNSUPPORTED] < campaign->program_count ||
         irg_fail(error, "the backend supports none of the programs: %s",
                  campaign->tester.sought.detail.message);
}

static void close_session(session *self) {
  irg_campaign_free(&self->campaign);
  for (int i = 0; i < self->findings.count; i++) {
    free(self->findings.items[i].folder);
    free(self->findings.items[i].expectation);
  }
  free(self->findings.items);
  irg_fuzz_models_free(&self->sources);
  irg_expectations_free(self->expectations);
  (void)!irg_backend_close(&self->backend, &(irg_failure){0});
  irg_backend_spec_free(&self->spec);
}

static irg_exit run(const irg_arguments *arguments, irg_error *error) {
  session self = {arguments, .progress = irg_console_on(stderr)};
  double budget_seconds = INFINITY;
  int64_t most = irg_flag_text(arguments, "budget", NULL) ? INT32_MAX : DEFAULT_PROGRAMS;
  bool ok =
      irg_flag_integer(arguments, "programs", 1, INT32_MAX, &most, error) &&
      irg_flag_number(arguments, "budget", "seconds", 1e-3, &budget_seconds, error) &&
      get_ready(&self, error) && search(&self, most, budget_seconds, error) &&
      check_judged(&self.campaign, error) &&
      (!self.updates_expectations ||
       irg_save_expectations(self.expectations, irg_flag_text(arguments, "expect", NULL), error));
  irg_fuzz_report report = {&self.backend,       &self.campaign,          self.findings.items,
                            self.findings.count, &self.sources.omissions, self.duration_ns};
  ok = ok && (!self.files.json || irg_json_write(self.files.json, irg_fuzz_json(&report), error));
  if (ok) irg_report_fuzz(&self.files.console, &report);
  bool has_news = irg_fuzz_count_new(&report) > 0;
  close_session(&self);
  return !ok ? IRG_EXIT_UNABLE : has_news ? IRG_EXIT_UNEXPECTED : IRG_EXIT_OK;
}

static const irg_flag flags[] = {
    {"backend", "SPEC", "The backend to check", false},
    {"output-dir", "DIR", "A new or empty folder, which gets a reduced case for each finding",
     false},
    {"seed", "N", "Which programs (default: 0)", false},
    {"programs", "N", "How many (default: 1000, or as many as the budget allows)", false},
    {"budget", "SECONDS", "Start no program after this long", false},
    {"from", "PATH", "Cut the programs out of these models, and mutate them", true},
    {"expect", "FILE", "Known findings, which do not fail the run", false},
    {"update-expect", NULL, "Add this run's findings to that file", false},
    {"numerics", "NAME,...", "What the target may do beyond the default, such as tf32", true},
    {"timeout", "SECONDS", "The limit for each compile and each run (default: 60)", false},
    IRG_DIM_FLAG,
    IRG_SUPPLY_FLAGS,
    IRG_JSON_FLAG,
    {0},
};

const irg_command irg_fuzz_command = {
    .name = "fuzz",
    .operands = "",
    .summary = "Check a backend on generated programs",
    .details =
        "It grows valid programs with the reference's values in hand, and judges the backend's\n"
        "outputs as 'irgate run' does. Findings are grouped by cause, and each is reduced to a "
        "case\n"
        "folder with a bug report. The exit code is 1 for a finding that --expect does not cover.",
    .flags = flags,
    .examples =
        "irgate fuzz --backend xla:python=venv/bin/python --output-dir found --programs 2000\n"
        "irgate fuzz --backend iree --output-dir found --seed $(date +%j) --budget 3600 --expect "
        "known.json",
    .run = run,
};
