// irgate backends
#include "cli/command.h"
#include "reports/console.h"
#include "run/backend.h"

#define OPEN_TIMEOUT_NS INT64_C(60000000000)

static void add_row(irg_table *table, const char *kind) {
  irg_backend_spec spec = {0};
  irg_backend backend = irg_backend_for(&spec, OPEN_TIMEOUT_NS);
  irg_setback setback;
  bool available =
      irg_backend_spec_parse(kind, &spec, &setback.error) && irg_backend_open(&backend, &setback);
  char *version = available ? irg_duplicate(backend.version) : NULL;
  available = irg_backend_close(&backend, &setback) && available;
  const char *state = backend.emulated ? "emulated" : "available";
  irg_table_add(table, IRG_BOLD, kind);
  irg_table_add(table, available ? IRG_GREEN : IRG_YELLOW, available ? state : "unavailable");
  // A reason's further lines say how to get what is missing.
  irg_view lines = irg_view_of(available ? version : setback.error.message);
  for (bool is_first = true; is_first || lines.length; is_first = false) {
    if (!is_first) irg_table_add(table, IRG_PLAIN, "");
    if (!is_first) irg_table_add(table, IRG_PLAIN, "");
    irg_view line = irg_view_split(&lines, '\n');
    char *text = irg_format("%.*s", (int)line.length, line.data);
    irg_table_add(table, IRG_PLAIN, text);
    free(text);
  }
  free(version);
  irg_backend_spec_free(&spec);
}

static irg_exit list(const irg_arguments *arguments, irg_error *error) {
  (void)arguments, (void)error;
  irg_table table = {.alignments = "lll"};
  irg_strings kinds = irg_installed_backends();
  for (int i = 0; i < kinds.count; i++) add_row(&table, kinds.items[i]);
  irg_strings_free(&kinds);
  irg_table_add(&table, IRG_BOLD, "plugin");
  irg_table_add(&table, IRG_GREEN, "available");
  irg_table_add(&table, IRG_PLAIN, "a library of your own, as plugin:path=./libmine.so");
  irg_console console = irg_console_on(stdout);
  irg_table_flush(&table, &console);
  return IRG_EXIT_OK;
}

static const irg_flag flags[] = {{0}};

const irg_command irg_backends_command = {
    .name = "backends",
    .operands = "",
    .summary = "List the backends that are installed here",
    .details = "Each is opened, and shown with its version or with the reason why it cannot run.",
    .flags = flags,
    .examples = "irgate backends",
    .run = list,
};
