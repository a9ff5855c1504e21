// irgate history prune
#include "cli/history_flags.h"
#include "gate/gate.h"
#include "reports/format/console.h"

static bool read_rules(const irg_arguments *arguments, irg_prune_rules *rules, irg_error *error) {
  *rules = (irg_prune_rules){
      .before = irg_flag_text(arguments, "before", NULL),
      .branch = irg_flag_text(arguments, "branch", NULL),
      .is_dry = irg_flag_text(arguments, "dry-run", NULL) != NULL,
  };
  IRG_TRY(irg_flag_integer(arguments, "keep", 0, INT32_MAX, &rules->keep, error) &&
          irg_flag_integer(arguments, "older-than", 1, INT32_MAX, &rules->days, error));
  return rules->before || rules->days || irg_flag_text(arguments, "keep", NULL) ||
         irg_fail(error, "say which runs go, with --keep, --older-than or --before");
}

static void print_branch(const irg_pruned_branch *branch) {
  irg_console console = irg_console_on(stdout);
  if (branch->spared) {
    irg_console_format(
        &console, IRG_PLAIN, 0,
        "Spared %s, without which the gate would forget a standing regression on '%s'.",
        irg_count_phrase(branch->spared, "run").text, branch->name);
  }
  if (branch->forgotten) {
    irg_console_format(&console, IRG_YELLOW, 0, "That leaves no run of '%s': its gate forgets %s.",
                       branch->name,
                       irg_count_phrase(branch->forgotten, "standing regression").text);
  }
  if (branch->starves_gate) {
    irg_console_format(&console, IRG_PLAIN, 0,
                       "That leaves the baseline too short for '%s': the gate judges a measure "
                       "only after %d runs.",
                       branch->name, IRG_LEAST_HISTORY);
  }
}

static void print_pruning(const irg_pruning *pruning, bool is_dry) {
  printf("%s %s; %d left.\n", is_dry ? "Would remove" : "Removed",
         irg_count_phrase(pruning->removed, "run").text, pruning->left);
  for (int i = 0; i < pruning->branches.count; i++) print_branch(&pruning->branches.items[i]);
}

static irg_exit run(const irg_arguments *arguments, irg_error *error) {
  const char *path = irg_flag_text(arguments, "db", IRG_DEFAULT_HISTORY);
  irg_prune_rules rules;
  if (!read_rules(arguments, &rules, error)) return IRG_EXIT_UNABLE;
  // Writing would create it.
  irg_history *history = irg_history_open(path, IRG_HISTORY_READ, error);
  if (!history) return IRG_EXIT_UNABLE;
  if (!rules.is_dry) {  // A dry run does not even upgrade it.
    irg_history_close(history);
    history = irg_history_open(path, IRG_HISTORY_WRITE, error);
  }
  irg_pruning pruning = {0};
  char *baseline = NULL;
  bool ok = history && irg_baseline_or_trunk(arguments, history, 0, &baseline, error);
  rules.baseline = baseline;
  ok = ok && irg_history_prune(history, &rules, irg_gate_spare_evidence, &pruning, error);
  free(baseline);
  if (ok) print_pruning(&pruning, rules.is_dry);
  if (ok && pruning.removed && !rules.is_dry && !irg_history_compact(history, error)) {
    ok = irg_fail_within(error, "the runs are removed, but the file is no smaller");
  }
  irg_pruning_free(&pruning);
  irg_history_close(history);
  return ok ? IRG_EXIT_OK : IRG_EXIT_UNABLE;
}

static const irg_flag flags[] = {
    {"keep", "N", "Keep the latest N runs of each branch", false},
    {"older-than", "DAYS", "Remove only runs that are older", false},
    {"before", "DATE", "Remove only runs before this ISO 8601 date or time", false},
    {"branch", "GLOB", "Remove only runs of these branches", false},
    {"dry-run", NULL, "Count the runs, and remove nothing", false},
    IRG_DB_FLAG,
    IRG_BASELINE_FLAG,
    {0},
};

const irg_command irg_history_prune_command = {
    .name = "history prune",
    .operands = "",
    .summary = "Remove old runs",
    .details =
        "A run goes only if all the options given let it. A branch's runs that a standing\n"
        "regression rests on stay, so that no gate forgets it.",
    .flags = flags,
    .examples =
        "irgate history prune --older-than 365\n"
        "irgate history prune --branch 'pr/*' --keep 0 --dry-run",
    .run = run,
};
