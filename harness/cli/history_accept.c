// irgate history accept
#include <string.h>

#include "cli/history_flags.h"
#include "gate/gate.h"
#include "reports/gate/gate.h"

static bool flag_allows(const irg_arguments *arguments, const char *flag, const char *value) {
  const char *wanted = irg_flag_text(arguments, flag, NULL);
  return !wanted || (value && strcmp(wanted, value) == 0);
}

static bool flags_allow(const irg_arguments *arguments, const irg_change *change) {
  return flag_allows(arguments, "backend", change->series->backend) &&
         flag_allows(arguments, "machine", change->series->machine) &&
         flag_allows(arguments, "kind", irg_measure_name(change->measure)) &&
         flag_allows(arguments, "metric", change->metric);
}

static bool check_flags(const irg_arguments *arguments, irg_error *error) {
  const char *kind_name = irg_flag_text(arguments, "kind", NULL);
  irg_measure kind = IRG_MEASURE_STATUS;
  if (kind_name && !irg_measure_from_name(kind_name, &kind)) {
    return irg_fail(error, "--kind takes one of " IRG_MEASURE_NAMES "; not '%s'", kind_name);
  }
  if ((arguments->operands.count > 0) == (irg_flag_text(arguments, "all", NULL) != NULL)) {
    return irg_fail(error, "give either the cases whose regressions are intended, or --all");
  }
  return irg_view_trim(irg_view_of(irg_flag_text(arguments, "reason", ""))).length > 0 ||
         irg_fail(error, "say why the change is intended, with --reason TEXT");
}

// Triage of a single file knows a case without the folder that a run puts before its name.
static const char *longer_name(const irg_gate *gate, const char *name) {
  irg_phrase tail = irg_phrase_of("/%s", name);
  for (int i = 0; i < gate->regressions.count; i++) {
    const char *whole = gate->regressions.items[i].series->case_name;
    if (irg_view_ends_with(irg_view_of(whole), tail.text)) return whole;
  }
  return NULL;
}

// A pattern that matches nothing is likely a slip, so then nothing is accepted.
static bool choose(const irg_arguments *arguments, const irg_gate *gate, irg_changes *chosen,
                   irg_error *error) {
  const irg_words *patterns = &arguments->operands;
  bool *used = IRG_NEW(bool, patterns->count);
  int failing = gate->regressions.count;
  for (int i = 0; i < failing + gate->warnings.count; i++) {
    const irg_change *change =
        i < failing ? &gate->regressions.items[i] : &gate->warnings.items[i - failing];
    if (!flags_allow(arguments, change)) continue;
    bool is_named = patterns->count == 0;
    for (int j = 0; j < patterns->count; j++) {
      if (irg_glob_matches(patterns->items[j], change->series->case_name))
        is_named = used[j] = true;
    }
    if (is_named) IRG_PUSH(*chosen, *change);
  }
  int unused = 0;
  while (unused < patterns->count && used[unused]) unused++;
  free(used);
  const irg_past_run *run = &gate->past->runs.items[gate->past->runs.count - 1];
  irg_phrase name = irg_run_phrase(run->id, run->commit);
  if (gate->past->runs.count == 1) {
    return irg_fail(error,
                    "%s has no regression, because the baseline, '%s', has no earlier run; give "
                    "the --baseline that 'irgate gate' had",
                    name.text, gate->past->baseline);
  }
  if (unused < patterns->count) {
    const char *meant = longer_name(gate, patterns->items[unused]);
    if (meant) {
      return irg_fail(error, "%s has no such regression of '%s'; did you mean '%s'?", name.text,
                      patterns->items[unused], meant);
    }
    return irg_fail(
        error,
        "%s has no such regression of '%s'; 'irgate gate' lists them. A case that has always "
        "failed is none: list it with 'irgate run --expect FILE --update-expect'",
        name.text, patterns->items[unused]);
  }
  return chosen->count > 0 || irg_fail(error, "%s has no such regression to accept", name.text);
}

static bool store(const irg_arguments *arguments, const irg_past *past, const irg_changes *chosen,
                  irg_error *error) {
  irg_history *history = irg_history_open(irg_flag_text(arguments, "db", IRG_DEFAULT_HISTORY),
                                          IRG_HISTORY_WRITE, error);
  bool ok = history &&
            irg_gate_accept(history, past, chosen, irg_flag_text(arguments, "reason", ""), error);
  irg_history_close(history);
  return ok;
}

static void print_accepted(const irg_gate *gate, const irg_changes *chosen) {
  irg_console console = irg_console_on(stdout);
  for (int i = 0; i < chosen->count; i++) {
    char *title = irg_series_title(gate->past, chosen->items[i].series);
    irg_console_write(&console, IRG_BOLD, title);
    fputs(": ", stdout);
    irg_console_line(&console, IRG_PLAIN, 0, irg_change_phrase(&chosen->items[i]).text);
    free(title);
  }
  printf("Accepted %s; %d left.\n", irg_count_phrase(chosen->count, "regression").text,
         gate->regressions.count + gate->warnings.count - chosen->count);
}

static irg_exit run(const irg_arguments *arguments, irg_error *error) {
  if (!check_flags(arguments, error)) return IRG_EXIT_UNABLE;
  irg_past past;
  irg_gate gate;
  irg_changes chosen = {0};
  bool ok = irg_judge_by_flags(arguments, &past, &gate, error) &&
            choose(arguments, &gate, &chosen, error) && store(arguments, &past, &chosen, error);
  if (ok) print_accepted(&gate, &chosen);
  free(chosen.items);
  irg_gate_free(&gate);
  irg_past_free(&past);
  return ok ? IRG_EXIT_OK : IRG_EXIT_UNABLE;
}

static const irg_flag flags[] = {
    {"reason", "TEXT", "Why the change is intended; required", false},
    {"all", NULL, "Every case, in place of naming them", false},
    {"backend", "LABEL", "Only on this backend", false},
    {"machine", "NAME", "Only on this machine", false},
    {"kind", "KIND", "One of " IRG_MEASURE_NAMES, false},
    {"metric", "NAME", "Only this metric", false},
    IRG_DB_FLAG,
    IRG_RUN_FLAG,
    IRG_BASELINE_FLAG,
    IRG_LEAST_EFFECT_FLAG,
    {0},
};

const irg_command irg_history_accept_command = {
    .name = "history accept",
    .operands = "[CASE]...",
    .summary = "Record that regressions are intended, and why",
    .details =
        "It takes the regressions that 'irgate gate' shows with the same options. Their new\n"
        "values become what later runs are held to. A CASE is a name or a glob.",
    .flags = flags,
    .examples =
        "irgate history accept models/bert --backend cpu --reason 'Bounds checks are now on'\n"
        "irgate history accept --all --kind missing --reason 'The old suite is gone'",
    .run = run,
};
