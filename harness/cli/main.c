#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cli/command.h"
#include "reports/format/console.h"
#include "run/serve.h"
#include "run/worker.h"

#define AS_ADDRESS(name) &irg_##name##_command,
static const irg_command *const commands[] = {IRG_COMMANDS(AS_ADDRESS)};

static bool is_in_group(const irg_command *command, const char *group) {
  irg_view name = irg_view_of(command->name);
  return irg_view_consume(&name, group) && irg_view_starts_with(name, " ");
}

// Lists the commands of a group, or all of them for NULL.
static void print_overview(FILE *stream, const char *group) {
  irg_console console = irg_console_on(stream);
  fputs(
      "Usage: irgate COMMAND [ARGUMENT]...\n\n"
      "Checks and times ML compilers: runs IR modules on backends, judges their outputs, and\n"
      "keeps a history of the results.\n\nCommands:\n",
      stream);
  irg_table table = {.alignments = "ll"};
  const char *example = NULL;
  for (int i = 0; i < IRG_COUNT_OF(commands); i++) {
    if (group && !is_in_group(commands[i], group)) continue;
    irg_table_add(&table, IRG_BOLD, irg_phrase_of("  %s", commands[i]->name).text);
    irg_table_add(&table, IRG_PLAIN, commands[i]->summary);
    if (!example) example = commands[i]->examples;
  }
  irg_table_flush(&table, &console);
  fputs("\nExamples:\n", stream);
  irg_console_lines(&console, IRG_PLAIN, 2, example);
  fputs(
      "\n'irgate COMMAND --help' describes a command, and 'irgate --version' gives the version.\n",
      stream);
}

static bool asks_for_help(const char *word) {
  return irg_view_among(irg_view_of(word), "--help -h help");
}

static irg_exit refuse_command(const char *group, const char *word) {
  char *message = irg_format("unknown command '%s%s%s'; see 'irgate --help'", group ? group : "",
                             group ? " " : "", word);
  irg_print_error(message);
  free(message);
  return IRG_EXIT_UNABLE;
}

// `argv[0]` is the program, or the group.
static irg_exit dispatch(const char *group, int argc, char **argv) {
  if (argc < 2 || asks_for_help(argv[1])) {
    print_overview(argc < 2 ? stderr : stdout, group);
    return argc < 2 ? IRG_EXIT_UNABLE : IRG_EXIT_OK;
  }
  for (int i = 0; i < IRG_COUNT_OF(commands); i++) {
    if (group && !is_in_group(commands[i], group)) continue;
    if (!group && is_in_group(commands[i], argv[1])) return dispatch(argv[1], argc - 1, argv + 1);
    const char *word = commands[i]->name + (group ? strlen(group) + 1 : 0);
    if (strcmp(word, argv[1]) == 0) return irg_command_main(commands[i], argc - 1, argv + 1);
  }
  return refuse_command(group, argv[1]);
}

// Undoes what a launcher may have left us with.
static void set_up_process(void) {
  // A worker's socket must not land on a standard descriptor that was closed.
  int spare = 0;
  while ((spare = open("/dev/null", O_RDWR)) >= 0 && spare <= STDERR_FILENO) continue;
  if (spare >= 0) close(spare);

  signal(SIGCHLD, SIG_DFL);  // If it is ignored, workers' exit statuses are lost.
  signal(SIGXFSZ, SIG_IGN);  // A limit on file sizes is an error to report, like a full disk.

  struct rlimit files;  // Each worker takes two.
  if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = IRG_MAX(files.rlim_cur, IRG_MIN(files.rlim_max, 1 << 16));
    setrlimit(RLIMIT_NOFILE, &files);
  }
  setvbuf(stderr, NULL, _IOLBF, 0);
}

int main(int argc, char **argv) {
  if (argc == 2 && strcmp(argv[1], IRG_WORKER_ARGUMENT) == 0) return irg_serve();
  set_up_process();
  irg_exit outcome = IRG_EXIT_OK;
  if (argc == 2 && strcmp(argv[1], "--version") == 0) {
    puts("irgate " IRGATE_VERSION);
  } else {
    outcome = dispatch(NULL, argc, argv);
  }
  if ((fflush(stdout) != 0 || ferror(stdout)) && outcome != IRG_EXIT_UNABLE) {
    irg_print_error("cannot write to standard output");
    return IRG_EXIT_UNABLE;
  }
  return (int)outcome;
}
