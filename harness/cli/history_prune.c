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

static void print_pruning(const irg_pruning *pruning, bool is_dry) {
  printf("%s %s; %d left.\n", is_dry ? "Would remove" : "Removed",
         irg_count_phrase(pruning->removed, "run").text, pruning->left);
  if (pruning->spared) {
    printf("Spared %s, without which the gate would forget a standing regression.\n",
           irg_count_phrase(pruning->spared, "run").text);
  }
  if (pruning->starves_gate) {
    printf("That leaves the baseline too short: the gate judges a measure only after %d runs.\n",
           IRG_LEAST_HISTORY);
  }
}

static irg_exit run(const irg_arguments *arguments, irg_error *error) {
  const char *path = irg_flag_text(arguments, "db", IRG_DEFAULT_HISTORY);
  irg_prune_rules rules;
  if (!read_rules(arguments, &rules, error)) return IRG_EXIT_UNABLE;
  irg_history *history =
      irg_history_open(path, IRG_HISTORY_READ, error);  // Writing would create it.
  if (!history) return IRG_EXIT_UNABLE;
  irg_history_close(history);
  history = irg_history_open(path, IRG_HISTORY_WRITE, error);
  irg_pruning pruning;
  char *baseline = NULL;
  bool ok = history && irg_baseline_or_trunk(arguments, history, 0, &baseline, error);
  rules.baseline = baseline;
  ok = ok && irg_history_prune(history, &rules, irg_gate_spare_evidence, &pruning, error);
  free(baseline);
  if (ok) print_pruning(&pruning, rules.is_dry);
  if (ok && pruning.removed && !rules.is_dry && !irg_history_compact(history, error)) {
    ok = irg_fail_within(error, "the runs are removed, but the file is no smaller");
  }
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
        "A run goes only if all the options given let it. The baseline's runs that a standing\n"
        "regression rests on stay, so that the gate does not forget it.",
    .flags = flags,
    .examples =
        "irgate history prune --older-than 365\n"
        "irgate history prune --branch 'pr/*' --keep 0 --dry-run",
    .run = run,
};
