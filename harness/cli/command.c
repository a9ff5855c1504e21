#include "cli/command.h"

#include <getopt.h>
#include <inttypes.h>
#include <string.h>

#include "base/limits.h"
#include "cli/config.h"
#include "cli/report_files.h"
#include "net/url.h"
#include "reports/format/console.h"
#include "result/filter.h"

void irg_print_error(const char *message) {
  irg_console console = irg_console_on(stderr);
  irg_console_write(&console, IRG_RED, "irgate: ");
  irg_console_lines(&console, IRG_PLAIN, 0, message);
}

void irg_warn(const char *lines) {
  irg_console console = irg_console_on(stderr);
  irg_console_lines(&console, IRG_YELLOW, 0, lines);
}

static void print_help(const irg_command *command) {
  printf("Usage: irgate %s%s%s%s\n\n%s.\n%s\n\nOptions:\n", command->name,
         command->operands[0] ? " " : "", command->operands,
         command->flags[0].name ? " [OPTION]..." : "", command->summary, command->details);
  irg_table table = {.alignments = "ll"};
  for (const irg_flag *flag = command->flags; flag->name; flag++) {
    irg_phrase usage = irg_phrase_of("  --%s %s", flag->name, flag->value ? flag->value : "");
    irg_table_add(&table, IRG_BOLD, usage.text);
    irg_table_add(&table, IRG_PLAIN,
                  irg_phrase_of("%s%s", flag->help, flag->repeats ? "; may be repeated" : "").text);
  }
  irg_table_add(&table, IRG_BOLD, "  --config FILE");
  irg_table_add(&table, IRG_PLAIN,
                "Defaults and policies (default: $IRGATE_CONFIG, else " IRG_DEFAULT_CONFIG ")");
  irg_table_add(&table, IRG_BOLD, "  -h, --help");
  irg_table_add(&table, IRG_PLAIN, "Show this help");
  irg_console console = irg_console_on(stdout);
  irg_table_flush(&table, &console);
  puts("\nExamples:");
  irg_console_lines(&console, IRG_PLAIN, 2, command->examples);
}

enum { OPERAND = 1, LONG_FLAG = 2 };  // What getopt_long returns for each.

static struct option *getopt_table(const irg_flag *flags) {
  int count = 0;
  while (flags[count].name) count++;
  struct option *table = IRG_NEW(struct option, count + 3);
  for (int i = 0; i < count; i++) {
    table[i] = (struct option){flags[i].name, flags[i].value != NULL, NULL, LONG_FLAG};
  }
  table[count] = (struct option){"help", no_argument, NULL, LONG_FLAG};
  table[count + 1] = (struct option){"config", required_argument, NULL, LONG_FLAG};
  return table;
}

void irg_arguments_add_flag(irg_arguments *arguments, const char *name, const char *value) {
  IRG_PUSH(arguments->flag_names, name);
  IRG_PUSH(arguments->flag_values, value ? value : "");
}

void irg_arguments_free(irg_arguments *arguments) {
  free(arguments->operands.items);
  free(arguments->flag_names.items);
  free(arguments->flag_values.items);
  free(arguments->filter);
}

// It reads on after a fault, to learn which reports were asked for.
static bool parse(const struct option *table, int argc, char **argv, irg_arguments *arguments,
                  irg_error *error) {
  opterr = 0;
  bool ok = true;
  bool has_output = false;  // The one flag besides --help that has a letter.
  for (const struct option *flag = table; flag->name; flag++)
    has_output |= strcmp(flag->name, "output") == 0;
  for (int position = 1, index = 0, code = 0;
       (code = getopt_long(argc, argv, has_output ? "-:ho:" : "-:h", table, &index)) != -1;
       position = optind) {
    irg_view rest = irg_view_of(argv[position]);
    irg_view spelling = irg_view_split(&rest, '=');
    if (code == OPERAND) {
      IRG_PUSH(arguments->operands, optarg);
    } else if (code == 'h') {
      irg_arguments_add_flag(arguments, "help", NULL);
    } else if (code == 'o') {
      irg_arguments_add_flag(arguments, "output", optarg);
    } else if (code == ':' || (code == LONG_FLAG && optarg && !optarg[0])) {
      ok = ok && irg_fail(error, "%.*s needs a value", IRG_VIEW_ARGS(spelling));
    } else if (code == '?' && optopt == LONG_FLAG) {
      ok = ok && irg_fail(error, "%.*s takes no value", IRG_VIEW_ARGS(spelling));
    } else if (code != LONG_FLAG || spelling.length != 2 + strlen(table[index].name)) {
      // An abbreviation is refused too: a later release's flags could make it ambiguous.
      ok = ok && irg_fail(error, "unknown option %.*s", IRG_VIEW_ARGS(spelling));
    } else {
      irg_arguments_add_flag(arguments, table[index].name, optarg);
    }
  }
  for (int i = optind; i < argc; i++) IRG_PUSH(arguments->operands, argv[i]);
  return ok;
}

static bool check_operands(const irg_command *command, const irg_words *operands,
                           irg_error *error) {
  irg_view usage = irg_view_of(command->operands);
  int required = 0;
  int allowed = 0;
  for (irg_view rest = usage; rest.length; allowed++) {
    required += !irg_view_starts_with(irg_view_split(&rest, ' '), "[");
  }
  if (operands->count < required) {
    return irg_fail(error, "give %s%.*s", required == 1 ? "a " : "", (int)strcspn(usage.data, "."),
                    usage.data);
  }
  return operands->count <= allowed || irg_view_contains(usage, "...") ||
         irg_fail(error, "unexpected argument '%s'", operands->items[allowed]);
}

// Letting the last one win would silently drop a file or a backend.
static bool check_once(const irg_arguments *arguments, const char *name, irg_error *error) {
  irg_words values = irg_flag_values(arguments, name);
  free(values.items);
  return values.count <= 1 || irg_fail(error, "--%s is given more than once", name);
}

static bool check_repeats(const irg_command *command, const irg_arguments *arguments,
                          irg_error *error) {
  for (const irg_flag *flag = command->flags; flag->name; flag++)
    IRG_TRY(!flag->value || flag->repeats || check_once(arguments, flag->name, error));
  return check_once(arguments, "config", error);
}

static void join_filters(irg_arguments *arguments) {
  irg_words globs = irg_flag_values(arguments, "filter");
  irg_text filter = {0};
  for (int i = 0; i < globs.count; i++) {
    if (i) *irg_text_extend(&filter, 1) = IRG_FILTER_SEPARATOR;
    irg_text_append(&filter, globs.items[i]);
  }
  free(globs.items);
  arguments->filter = filter.data;
  if (filter.data) irg_arguments_add_flag(arguments, "filter", filter.data);
}

// Any word may be a URL that was given where a file belongs, and its error would then show it.
static void hide_urls(int argc, char **argv, irg_error *error) {
  for (int i = 0; i < argc; i++) irg_hide_url(argv[i], error);
}

static irg_exit check_and_run(const irg_command *command, bool is_parsed, irg_arguments *arguments,
                              irg_error *error) {
  bool is_sound = is_parsed && check_repeats(command, arguments, error);
  if (is_sound && !irg_config_apply(command, arguments, error)) return IRG_EXIT_UNABLE;
  if (is_sound && check_operands(command, &arguments->operands, error)) {
    join_filters(arguments);
    return irg_limits_check(error) ? command->run(arguments, error) : IRG_EXIT_UNABLE;
  }
  char *message = irg_format("%s; see 'irgate %s --help'", error->message, command->name);
  irg_fail(error, "%s", message);
  free(message);
  return IRG_EXIT_UNABLE;
}

static irg_exit dispatch(const irg_command *command, const struct option *table, int argc,
                         char **argv, irg_arguments *arguments, irg_error *error) {
  bool is_parsed = parse(table, argc, argv, arguments, error);
  if (irg_flag_text(arguments, "help", NULL)) {
    print_help(command);
    return IRG_EXIT_OK;
  }
  irg_withdrawal withdrawal = irg_reports_withdraw(arguments, command->name);
  irg_exit outcome = check_and_run(command, is_parsed, arguments, error);
  if (outcome != IRG_EXIT_UNABLE) return outcome;
  hide_urls(argc, argv, error);
  irg_withdrawal_explain(&withdrawal, error->message);
  return outcome;
}

irg_exit irg_command_main(const irg_command *command, int argc, char **argv) {
  struct option *table = getopt_table(command->flags);
  irg_arguments arguments = {0};
  irg_error error;
  irg_exit outcome = dispatch(command, table, argc, argv, &arguments, &error);
  if (outcome == IRG_EXIT_UNABLE) {
    fflush(stdout);
    irg_print_error(error.message);
  }
  irg_arguments_free(&arguments);
  irg_config_free(arguments.config);
  free(table);
  return outcome;
}

irg_words irg_flag_values(const irg_arguments *arguments, const char *name) {
  irg_words values = {0};
  for (int i = 0; i < arguments->flag_names.count; i++) {
    if (strcmp(arguments->flag_names.items[i], name) != 0) continue;
    IRG_PUSH(values, arguments->flag_values.items[i]);
  }
  return values;
}

const char *irg_flag_text(const irg_arguments *arguments, const char *name, const char *fallback) {
  irg_words values = irg_flag_values(arguments, name);
  const char *last = values.count ? values.items[values.count - 1] : fallback;
  free(values.items);
  return last;
}

bool irg_flag_integer(const irg_arguments *arguments, const char *name, int64_t low, int64_t high,
                      int64_t *value, irg_error *error) {
  const char *text = irg_flag_text(arguments, name, NULL);
  return !text || irg_parse_integer(text, low, high, value) ||
         irg_fail(error, "--%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                  name, low, high, text);
}

bool irg_flag_number(const irg_arguments *arguments, const char *name, const char *unit, double low,
                     double *value, irg_error *error) {
  const double high = 1e9;  // As seconds, it still fits in nanoseconds.
  const char *text = irg_flag_text(arguments, name, NULL);
  if (!text) return true;
  char *end = NULL;
  *value = strtod(text, &end);
  return (!*end && *value >= low && *value <= high) ||
         irg_fail(error, "--%s takes a number of %s, at least %g, not '%s'", name, unit, low, text);
}
