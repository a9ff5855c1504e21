// irgate backends
#include "cli/command.h"
#include "reports/format/console.h"
#include "run/backend.h"

#define OPEN_TIMEOUT_NS INT64_C(60000000000)

// A reason's further lines say how to get what is missing.
static void add_rows(irg_table *table, const char *name, irg_style style, const char *state,
                     irg_view details) {
  do {
    irg_view line = irg_view_split(&details, '\n');
    char *text = irg_view_duplicate(line);
    irg_table_add(table, IRG_BOLD, name);
    irg_table_add(table, style, state);
    irg_table_add(table, IRG_PLAIN, text);
    free(text);
    name = state = "";
  } while (details.length);
}

static bool add_backend(irg_table *table, const char *text) {
  irg_backend_spec spec = {0};
  irg_backend backend = irg_backend_for(&spec, OPEN_TIMEOUT_NS);
  irg_failure failure;
  bool available =
      irg_backend_spec_parse(text, &spec, &failure.error) && irg_backend_open(&backend, &failure);
  char *version = available ? irg_duplicate(backend.version) : NULL;
  available = irg_backend_close(&backend, &failure) && available;
  if (available) {
    const char *state = backend.emulated ? "emulated" : "available";
    add_rows(table, spec.label, IRG_GREEN, backend.compiles_only ? "compiles only" : state,
             irg_view_of(version));
  } else {
    add_rows(table, spec.label, IRG_YELLOW, "unavailable", irg_view_of(failure.error.message));
  }
  free(version);
  irg_backend_spec_free(&spec);
  return available;
}

static void add_installed(irg_table *table) {
  irg_strings kinds = irg_installed_backends();
  for (int i = 0; i < kinds.count; i++) add_backend(table, kinds.items[i]);
  irg_strings_free(&kinds);
  add_rows(table, "plugin", IRG_GREEN, "available",
           irg_view_of("a library of your own, as plugin:path=./libmine.so"));
}

static irg_exit list(const irg_arguments *arguments, irg_error *error) {
  irg_table table = {.alignments = "lll"};
  irg_words named = irg_flag_values(arguments, "backend");
  if (named.count == 0) add_installed(&table);
  int missing = 0;
  for (int i = 0; i < named.count; i++) missing += !add_backend(&table, named.items[i]);
  free(named.items);
  irg_console console = irg_console_on(stdout);
  irg_table_flush(&table, &console);
  if (missing == 0) return IRG_EXIT_OK;
  irg_fail(error, "%d of the %d named cannot run", missing, named.count);
  return IRG_EXIT_UNABLE;
}

static const irg_flag flags[] = {
    {"backend", "SPEC", "Try only this one, and exit with 2 if it cannot run", true},
    {0},
};

const irg_command irg_backends_command = {
    .name = "backends",
    .operands = "",
    .summary = "List the backends that are installed here",
    .details = "Each is opened, and shown with its version or with the reason why it cannot run.",
    .flags = flags,
    .examples = "irgate backends\nirgate backends --backend iree:bin=venv/bin",
    .run = list,
};
