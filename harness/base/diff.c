#include "base/diff.h"

#include "base/file.h"
#include "base/subprocess.h"
#include "base/workspace.h"

// A line of weights may be megabytes long.
enum { LONGEST_LINE = 400 };

static bool run_diff(const irg_view texts[2], const char *folder, irg_text *out_lines,
                     irg_error *error) {
  irg_strings argv = {0};
  irg_argv_add(&argv, "diff");
  irg_argv_add(&argv, "-aU2");
  bool ok = true;
  for (int i = 0; ok && i < 2; i++) {
    irg_argv_add(&argv, "%s/%d", folder, i);
    ok = irg_file_write(argv.items[argv.count - 1], &texts[i], 1, error);
  }
  char *log = irg_path_join(folder, "log");
  irg_argv_log_to(&argv, log);
  irg_subprocess diff = {0};
  ok = ok && irg_subprocess_start(&diff, &argv, false, error) &&
       (irg_subprocess_wait(&diff) || diff.exit_code == 1 ||
        irg_fail(error, "the program `diff` is missing, or failed")) &&
       irg_file_read_raw(log, out_lines, error);
  irg_subprocess_free(&diff);
  irg_strings_free(&argv);
  free(log);
  return ok;
}

char *irg_diff(irg_view before, irg_view after) {
  irg_workspace scratch;
  irg_error error;
  irg_text lines = {0};
  irg_text hunks = {0};
  if (!irg_workspace_open(&scratch, &error) ||
      !run_diff((irg_view[]){before, after}, scratch.path, &lines, &error))
    irg_text_format(&hunks, "There is no diff: %s.\n", error.message);
  irg_workspace_close(&scratch);
  irg_view rest = {lines.data, lines.length};
  for (int number = 0; rest.length; number++) {
    irg_view line = irg_view_split(&rest, '\n');
    if (number < 2) continue;  // They name the files.
    irg_text_format(&hunks, "%.*s%s\n", (int)IRG_MIN(line.length, LONGEST_LINE), line.data,
                    line.length > LONGEST_LINE ? " ..." : "");
  }
  free(lines.data);
  return irg_text_take(&hunks);
}

char *irg_first_lines(const char *text, int count) {
  irg_view rest = irg_view_of(text);
  irg_text shown = {0};
  for (; count > 0 && rest.length; count--) {
    irg_text_append_view(&shown, irg_view_split(&rest, '\n'));
    irg_text_append(&shown, "\n");
  }
  int hidden = 0;
  for (; rest.length; irg_view_split(&rest, '\n')) hidden++;
  if (hidden) irg_text_format(&shown, "... and %d more line%s\n", hidden, hidden > 1 ? "s" : "");
  return irg_text_take(&shown);
}
