// A command is described once, and that description drives both its parser and its help.
#ifndef IRGATE_CLI_COMMAND_H
#define IRGATE_CLI_COMMAND_H

#include "base/error.h"
#include "base/memory.h"

typedef enum {
  IRG_EXIT_OK = 0,
  IRG_EXIT_UNEXPECTED = 1,  // The command did its job, and the news is bad.
  IRG_EXIT_UNABLE = 2,
} irg_exit;

typedef struct {
  const char *name;   // Without the dashes.
  const char *value;  // What help calls its value; NULL if it takes none.
  const char *help;
  bool repeats;
} irg_flag;

typedef IRG_VECTOR(const char *) irg_words;

typedef struct irg_config irg_config;

// It borrows from the command line and from the configuration.
typedef struct {
  irg_words operands;
  irg_words flag_names, flag_values;  // In the order given.
  irg_config *config;
  char *filter;  // The globs of every --filter as one filter, which is that flag's last value.
} irg_arguments;

// `value` is NULL for a flag that takes none.
void irg_arguments_add_flag(irg_arguments *arguments, const char *name, const char *value);
// All but the configuration.
void irg_arguments_free(irg_arguments *arguments);

typedef struct {
  const char *name;      // One word, or a group and a word.
  const char *operands;  // As help shows them: "", "A B", "PATH..." or "[CASE]...".
  const char *summary, *details;
  const irg_flag *flags;  // The last has no name.
  const char *examples;
  // Sets the error if it returns IRG_EXIT_UNABLE.
  irg_exit (*run)(const irg_arguments *arguments, irg_error *error);
} irg_command;

// In the order of the help.
// clang-format off
#define IRG_COMMANDS(X) \
  X(run) X(check) X(exec) X(inspect) X(convert) X(backends) X(gate) X(compare) X(report) \
  X(history_list) X(history_accept) X(history_prune) X(history_merge) X(history_export) \
  X(history_import) X(fetch) X(bisect) X(localize) X(reduce) X(fuzz)
// clang-format on
#define IRG_DECLARE_COMMAND(name) extern const irg_command irg_##name##_command;
IRG_COMMANDS(IRG_DECLARE_COMMAND)

// `argv[0]` is the last word of the command's name. Prints help or an error as need be.
irg_exit irg_command_main(const irg_command *command, int argc, char **argv);

// Prints "irgate: MESSAGE" on standard error.
void irg_print_error(const char *message);

// Prints whole lines there, in the colour of a warning.
void irg_warn(const char *lines);

// The flag's value, which is "" for one that takes none; `fallback` if it was not given.
const char *irg_flag_text(const irg_arguments *arguments, const char *name, const char *fallback);

// All its values. Free `items`.
irg_words irg_flag_values(const irg_arguments *arguments, const char *name);

// Leaves `*value` alone if the flag was not given.
IRG_MUST_USE bool irg_flag_integer(const irg_arguments *arguments, const char *name, int64_t low,
                                   int64_t high, int64_t *value, irg_error *error);

// The same for a number of a `unit`, such as "hours", that is at least `low`.
IRG_MUST_USE bool irg_flag_number(const irg_arguments *arguments, const char *name,
                                  const char *unit, double low, double *value, irg_error *error);

// What several commands have in common.
#define IRG_DEFAULT_HISTORY "irgate.db"
#define IRG_DB_FLAG \
  { "db", "FILE", "The history (default: " IRG_DEFAULT_HISTORY ")", false }

#endif
