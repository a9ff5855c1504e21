#include "cli/accelerators.h"

#include <string.h>

#include "cli/command.h"

bool irg_run_uses_accelerator(const irg_runner *runner, const irg_run *run) {
  for (int i = 0; i < run->backends.count; i++) {
    if (irg_runner_device(runner, i)[0]) return true;
  }
  return false;
}

// Each card once, and in order, so that the order of the backends makes no difference.
static char *name_with_cards(const irg_runner *runner, const irg_run *run) {
  irg_text name = {0};
  irg_text_append(&name, run->machine);
  for (const char *last = "";;) {
    const char *next = NULL;
    for (int i = 0; i < run->backends.count; i++) {
      const char *card = irg_runner_device(runner, i);
      if (strcmp(card, last) > 0 && (!next || strcmp(card, next) < 0)) next = card;
    }
    if (!next) return irg_text_take(&name);
    irg_text_format(&name, ", %s", last = next);
  }
}

static bool find_series(const irg_runner *runner, const irg_run *run, irg_history *history,
                        const char *machine, bool *out_found, irg_error *error) {
  *out_found = false;
  for (int i = 0; history && !*out_found && i < run->backends.count; i++) {
    if (!irg_runner_device(runner, i)[0]) continue;
    IRG_TRY(
        irg_history_has_testbed(history, run->backends.items[i].label, machine, out_found, error));
  }
  return true;
}

char *irg_machine_with_accelerators(const irg_runner *runner, const irg_run *run,
                                    irg_history *history, irg_error *error) {
  char *name = name_with_cards(runner, run);
  bool has_bare = false;
  bool has_named = false;
  bool ok = find_series(runner, run, history, run->machine, &has_bare, error) &&
            find_series(runner, run, history, name, &has_named, error);
  if (ok && (has_named || !has_bare)) return name;
  if (ok) {
    char *warning = irg_format(
        "warning: the history knows this machine without its card, and keeps to that. To tell "
        "cards apart, run once with --machine '%s'",
        name);
    irg_warn(warning);
    free(warning);
  }
  free(name);
  return ok ? irg_duplicate(run->machine) : NULL;
}
