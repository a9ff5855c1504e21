// irgate bisect
#include "reports/bisect/bisect.h"

#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "bisect/journal.h"
#include "builds/builds.h"
#include "cli/case_flags.h"
#include "cli/fleet.h"
#include "cli/second_takes.h"
#include "result/filter.h"
#include "run/suggest.h"

// A commit costs a build, and a release only a download.
enum { COMMITS_SURVEYED = 5, OTHERS_SURVEYED = 17 };

// So many in a row that fail before any works are taken for a slip in the command.
enum { MOST_FIRST_FAILURES = 7 };

typedef struct {
  const irg_arguments *arguments;
  irg_report_files files;
  irg_console progress;
  irg_sources sources;
  irg_case_options options;
  int64_t timeout_ns;
  irg_builds builds;
  irg_evidence evidence;
  irg_journal journal;
  irg_bisection bisection;
  int ready_count, skipped_count;
} hunt;

static bool read_kinds(const irg_arguments *arguments, unsigned *out_measures, irg_error *error) {
  irg_words kinds = irg_flag_values(arguments, "kind");
  bool is_timed = !irg_flag_text(arguments, "no-bench", NULL);
  unsigned possible = 1U << IRG_MEASURE_STATUS | 1U << IRG_MEASURE_ACCURACY;
  for (irg_measure measure = IRG_MEASURE_LATENCY; measure < IRG_MEASURE_COUNT; measure++)
    possible |= (unsigned)(is_timed || measure == IRG_MEASURE_METRIC) << measure;
  *out_measures = kinds.count ? 0 : possible;
  bool ok = true;
  for (int i = 0; ok && i < kinds.count; i++) {
    irg_measure measure = IRG_MEASURE_STATUS;
    if (!irg_measure_from_name(kinds.items[i], &measure) || measure == IRG_MEASURE_MISSING) {
      ok = irg_fail(error, "--kind takes status" IRG_MEASURE_TABLE(IRG_AS_LISTED_NAME) "; not '%s'",
                    kinds.items[i]);
    } else if (!(possible >> measure & 1)) {
      ok = irg_fail(error, "--kind %s is not measured with --no-bench", kinds.items[i]);
    }
    *out_measures |= ok ? 1U << measure : 0;
  }
  free(kinds.items);
  return ok;
}

static bool list_commits(hunt *self, const char *spec, irg_error *error) {
  const irg_arguments *arguments = self->arguments;
  irg_commit_range range = {
      irg_flag_text(arguments, "git", NULL), irg_flag_text(arguments, "good", NULL),
      irg_flag_text(arguments, "bad", NULL), irg_flag_text(arguments, "build", NULL), spec};
  if (!range.folder || !range.good || !range.bad || !range.command || !spec)
    return irg_fail(error,
                    "among commits, give all of --git, --good, --bad, --build and --backend");
  return irg_builds_of_commits(&self->builds, range, error);
}

static bool list_builds(hunt *self, const irg_words *specs, irg_error *error) {
  static const char *const git_flags[] = {"git", "good", "bad", "build"};
  const char *releases = irg_flag_text(self->arguments, "releases", NULL);
  bool has_commits = false;
  for (int i = 0; i < IRG_COUNT_OF(git_flags); i++)
    has_commits |= irg_flag_text(self->arguments, git_flags[i], NULL) != NULL;
  if (releases && has_commits) return irg_fail(error, "give --releases or --git, not both");
  if (has_commits && !irg_flag_text(self->arguments, "git", NULL))
    return irg_fail(error, "--good, --bad and --build need --git");
  if (releases || has_commits) {
    if (specs->count > 1) return irg_fail(error, "with --releases or --git, give one --backend");
    const char *spec = specs->count ? specs->items[0] : NULL;
    return releases ? irg_builds_of_releases(&self->builds, releases, spec, error)
                    : list_commits(self, spec, error);
  }
  if (specs->count < 2)
    return irg_fail(error, "name the builds: with two or more --backend, --releases, or --git");
  for (int i = 0; i < specs->count; i++)
    IRG_TRY(irg_builds_add_given(&self->builds, specs->items[i], error));
  return true;
}

// An interrupted search goes on only for the same builds, cases and flags.
static irg_strings identity_of(const hunt *self) {
  const irg_arguments *arguments = self->arguments;
  irg_strings parts = {0};
  for (int i = 0; i < self->builds.row.count; i++)
    IRG_PUSH(parts, irg_duplicate(self->builds.row.items[i].name));
  for (int i = 0; i < self->sources.count; i++) {
    struct stat file = {0};
    stat(self->sources.items[i].path, &file);
    IRG_PUSH(parts, irg_path_absolute(self->sources.items[i].path));
    IRG_PUSH(parts,
             irg_format("%s %lld %lld.%ld", self->sources.items[i].name, (long long)file.st_size,
                        (long long)file.st_mtim.tv_sec, file.st_mtim.tv_nsec));
  }
  for (int i = 0; i < arguments->flag_names.count; i++) {
    const char *name = arguments->flag_names.items[i];
    if (!irg_view_among(irg_view_of(name), "json restart budget survey jobs good bad"))
      IRG_PUSH(parts, irg_format("%s=%s", name, arguments->flag_values.items[i]));
  }
  return parts;
}

static bool open_journal(hunt *self, irg_error *error) {
  irg_strings identity = identity_of(self);
  const char *folder = irg_flag_text(self->arguments, "work-dir", NULL);
  bool ok = irg_journal_open(&self->journal, &identity, folder, error);
  if (ok && irg_flag_text(self->arguments, "restart", NULL)) {
    irg_journal_discard(&self->journal);
    irg_journal_close(&self->journal);
    ok = irg_journal_open(&self->journal, &identity, folder, error);
  }
  irg_strings_free(&identity);
  IRG_TRY(ok && irg_journal_read(&self->journal, &self->evidence, error));
  if (self->builds.are_commits) self->builds.folder = irg_duplicate(self->journal.folder);
  self->builds.rebuilds = irg_flag_text(self->arguments, "restart", NULL);
  int64_t kept = (int64_t)json_array_size(self->evidence.records);
  if (kept) {
    irg_console_format(&self->progress, IRG_PLAIN, 0, "Resuming after %s; --restart starts anew.",
                       irg_count_phrase(kept, "comparison").text);
  }
  return true;
}

// A slip in any flag shows before anything is built.
static bool get_ready(hunt *self, irg_error *error) {
  const irg_arguments *arguments = self->arguments;
  irg_words specs = irg_flag_values(arguments, "backend");
  irg_discovery discovery = {0};
  bool ok =
      irg_report_files_read(arguments, &self->files, error) &&
      read_kinds(arguments, &self->evidence.measures, error) &&
      irg_case_flags(arguments, &self->options, error) &&
      irg_labelled_numerics_flags(arguments, NULL, 0, error) &&
      irg_timeout_flag(arguments, &self->timeout_ns, error) &&
      irg_gate_option_flags(arguments, &(irg_gate_options){0}, error) &&
      irg_flag_number(arguments, "budget", "seconds", 0, &(double){0}, error) &&
      irg_find_share(arguments, &discovery, &self->sources, error) &&
      (self->sources.count ||
       irg_fail(error, "no case %s", arguments->filter ? "matches the filter" : "was found")) &&
      irg_report_files_spare_sources(arguments, &self->sources, error) &&
      list_builds(self, &specs, error);
  free(specs.items);
  int64_t size = self->builds.are_commits ? COMMITS_SURVEYED : OTHERS_SURVEYED;
  IRG_TRY(ok && irg_flag_integer(arguments, "survey", 2, INT32_MAX, &size, error));
  self->evidence.build_count = self->builds.row.count;
  self->bisection = (irg_bisection){&self->builds.row, &self->evidence, (int)size};
  return open_journal(self, error);
}

static bool refuse_builds(const hunt *self, irg_error *error) {
  int first = 0;
  while (first < self->builds.row.count - 1 && !self->builds.row.items[first].why_skipped) first++;
  return irg_fail(error, "fewer than two builds work. %s: %s",
                  irg_build_phrase(&self->builds.row, first).text,
                  self->builds.row.items[first].why_skipped);
}

static bool prepare(hunt *self, int index, irg_error *error) {
  const irg_build *build = &self->builds.row.items[index];
  if (build->spec || build->why_skipped) return true;
  irg_phrase name = irg_build_phrase(&self->builds.row, index);
  if (self->builds.make) {
    irg_console_format(&self->progress, IRG_DIM, 0, "%s %s",
                       self->builds.are_commits ? "building" : "setting up", name.text);
  }
  IRG_TRY(irg_builds_prepare(&self->builds, index, self->timeout_ns, error));
  ++*(build->spec ? &self->ready_count : &self->skipped_count);
  if (build->is_reused)
    irg_console_line(&self->progress, IRG_DIM, 2, "it is there already; --restart builds anew");
  if (build->spec) return true;
  irg_console_format(&self->progress, IRG_YELLOW, 0, "skipping %s: %s", name.text,
                     build->why_skipped);
  return self->ready_count || self->skipped_count < MOST_FIRST_FAILURES ||
         refuse_builds(self, error);
}

static bool add_side(const hunt *self, irg_session *session, const char *label, int index,
                     irg_error *error) {
  char *spec = irg_format("%s=%s", label, self->builds.row.items[index].spec);
  bool ok = irg_session_add_backend(session, spec, error);
  free(spec);
  return ok;
}

// The team's least effects hold. What it turns off in a gate, it may still ask about here.
static irg_review begin_review(const irg_session *session, unsigned measures) {
  irg_policy policy = session->gate_options.policy;
  irg_policy_rule *rules = IRG_NEW(irg_policy_rule, policy.rule_count + 2);
  for (int i = 0; i < policy.rule_count; i++) rules[i] = policy.rules[i];
  rules[policy.rule_count++] = (irg_policy_rule){~0U, .sets_action = true, IRG_ACTION_OFF};
  rules[policy.rule_count++] = (irg_policy_rule){measures, .sets_action = true, IRG_ACTION_FAIL};
  policy.rules = rules;
  policy.weighs_falls = true;
  irg_review review = irg_review_begin(&session->run, &policy);
  free(rules);
  return review;
}

// Having read nothing must not pass for having found no step.
static bool check_cases(const irg_run *run, irg_error *error) {
  const irg_results *results = &run->results;
  if (results->count == 0) return irg_fail(error, "no case matches the filter");
  for (int i = 0; i < results->count; i++) {
    if (results->items[i].fingerprint) return true;
  }
  return irg_fail(error, "no case could be read; %s: %s", results->items[0].case_name,
                  results->items[0].message ? results->items[0].message : "");
}

static bool compare(hunt *self, const irg_bisect_request *request, irg_error *error) {
  irg_console_format(&self->progress, IRG_DIM, 0, "comparing %s with %s",
                     irg_build_phrase(&self->builds.row, request->builds.before).text,
                     irg_build_phrase(&self->builds.row, request->builds.after).text);
  irg_session session = {self->arguments, .compares_builds = true, .is_one_of_many = true,
                         .filter = request->filter};
  bool ok = add_side(self, &session, "before", request->builds.before, error) &&
            add_side(self, &session, "after", request->builds.after, error) &&
            irg_session_open(&session, error);
  if (ok) irg_session_run(&session);
  if (ok && (ok = check_cases(&session.run, error))) {
    irg_review review = begin_review(&session, request->measures);
    irg_retake_until_decided(&session, &review);
    ok = irg_session_finish(&session, error) &&
         irg_evidence_add(&self->evidence, irg_evidence_record(request, &review)) &&
         irg_journal_write(&self->journal, &self->evidence, error);
    irg_review_free(&review);
  }
  irg_session_close(&session);
  return ok;
}

static bool search(hunt *self, irg_error *error) {
  const irg_build *row = self->builds.row.items;
  for (irg_bisect_request request; irg_bisection_next(&self->bisection, &request);) {
    irg_build_pair pair = request.builds;
    bool ok = prepare(self, pair.before, error) && prepare(self, pair.after, error) &&
              (!row[pair.before].spec || !row[pair.after].spec || compare(self, &request, error));
    free(request.filter);
    IRG_TRY(ok);
  }
  return self->evidence.records || refuse_builds(self, error);
}

static const irg_source *source_of(const hunt *self, const char *case_name) {
  const irg_source *found = NULL;
  for (const irg_source *each = self->sources.items;
       each < self->sources.items + self->sources.count; each++) {
    irg_view suffix = irg_view_of(case_name);
    if (irg_view_consume(&suffix, each->name) && (!suffix.length || suffix.data[0] == '#') &&
        (!found || !suffix.length))
      found = each;
  }
  return found;
}

// NULL if `localize` can do nothing with the step, or its builds will be gone.
static char *next_command(hunt *self, const irg_bisect_step *step) {
  irg_measure measure = step->trail->measure;
  irg_build_pair pair = step->opinion.builds;
  const irg_build *row = self->builds.row.items;
  const irg_source *source = source_of(self, step->trail->case_name);
  bool is_status = measure == IRG_MEASURE_STATUS;
  if (!source || step->opinion.change < 0 || measure > IRG_MEASURE_LATENCY ||
      (is_status && step->opinion.to >= IRG_STATUS_UNSUPPORTED) ||
      (self->builds.are_commits && self->journal.owns_folder))
    return NULL;
  // A search that has resumed may not have needed them again.
  irg_error ignored;
  if (!prepare(self, pair.before, &ignored) || !prepare(self, pair.after, &ignored) ||
      !row[pair.before].spec || !row[pair.after].spec)
    return NULL;
  irg_text words = {0};
  irg_text_append(&words, "irgate localize ");
  irg_append_case(&words, source->address, step->trail->case_name + strlen(source->name));
  irg_append_flag(&words, "backend", row[pair.after].spec);
  if (!is_status) {
    irg_append_flag(&words, "against", row[pair.before].spec);
    irg_text_format(&words, " --kind %s", irg_measure_name(measure));
  }
  irg_case_options data = irg_options_for_source(&self->options, source);
  irg_append_data_flags(&words, &data, &(irg_backend_spec){0});
  return irg_text_take(&words);
}

static bool report(hunt *self, irg_error *error) {
  irg_bisect_report found = {&self->builds.row, .evidence = &self->evidence};
  irg_bisection_conclude(&self->bisection, &found.steps, &found.suspects);
  for (int i = 0; i < found.steps.count; i++)
    IRG_PUSH(found.commands, next_command(self, &found.steps.items[i]));
  bool ok = !self->files.json || irg_json_write(self->files.json, irg_bisect_json(&found), error);
  fputc('\n', stderr);
  irg_report_bisect(&self->files.console, &found);
  irg_strings_free(&found.commands);
  free(found.steps.items);
  free(found.suspects.items);
  return ok;
}

static irg_exit run(const irg_arguments *arguments, irg_error *error) {
  hunt self = {arguments, .progress = irg_console_on(stderr)};
  bool is_ready = get_ready(&self, error);
  bool ok = is_ready && search(&self, error) && report(&self, error);
  if (ok || (is_ready && !self.ready_count)) irg_journal_discard(&self.journal);
  irg_journal_close(&self.journal);
  irg_evidence_free(&self.evidence);
  irg_builds_free(&self.builds);
  irg_sources_free(&self.sources);
  return ok ? IRG_EXIT_OK : IRG_EXIT_UNABLE;
}

static const irg_flag flags[] = {
    {"backend", "SPEC", "A build, oldest first; or how to use each release or commit", true},
    {"releases", "KIND==FROM..TO", "Look among these releases of iree or xla", false},
    {"git", "DIR", "Look among the commits of this repository, which is left alone", false},
    {"good", "REV", "The first of them", false},
    {"bad", "REV", "The last of them", false},
    {"build", "COMMAND", "Builds one, in its own checkout. Paths in SPEC start there.", false},
    {"kind", "KIND", "What to follow, such as status or latency (default: all)", true},
    {"survey", "N", "How many builds to try in any case (default: 17, or 5 commits)", false},
    {"work-dir", "DIR", "Build commits here, and keep them (default: in the cache)", false},
    {"restart", NULL, "Neither resume a search, nor use the commits that it built", false},
    {"budget", "SECONDS", "For the further takes of each comparison", false},
    IRG_LEAST_EFFECT_FLAG,
    IRG_FILTER_FLAG,
    {"no-bench", NULL, "Compare results without timing them", false},
    IRG_JOBS_FLAG,
    IRG_TIMEOUT_FLAG,
    IRG_CASE_FLAGS,
    IRG_JSON_FLAG,
    IRG_OFFLINE_FLAG,
    {0},
};

const irg_command irg_bisect_command = {
    .name = "bisect",
    .operands = "PATH",
    .summary = "Find the builds at which a status or a measure stepped",
    .details =
        "It compares builds in turns, as 'irgate check' does, and names every step, worse or\n"
        "better. It skips builds that do not build or start, and resumes after an interruption.\n"
        "The exit code is 0 once it has an answer, be that \"no step\", and 2 otherwise.",
    .flags = flags,
    .examples =
        "irgate bisect model.mlir --releases iree==3.2..3.14 --kind latency\n"
        "irgate bisect model.mlir --backend mon=iree:bin=mon/bin --backend tue=iree:bin=tue/bin\n"
        "irgate bisect model.mlir --git . --good v1 --bad HEAD --build make \\\n"
        "  --backend plugin:path=build/libmine.so",
    .run = run,
};
