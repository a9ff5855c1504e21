#include "reports/run/progress.h"

#include <sys/ioctl.h>

#include "base/system.h"

enum { BAR_CELLS = 24, REDRAW_NS = 50000000 };
#define PLAIN_LINE_NS INT64_C(5000000000)

static bool has_bar(const irg_progress *progress) {
  return progress->console.is_terminal && progress->files_done < progress->file_count;
}

void irg_progress_erase(const irg_console *console) {
  if (console->is_terminal) fputs("\r\033[K", console->stream);
}

static int terminal_columns(FILE *stream) {
  struct winsize size = {0};
  return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

void irg_progress_step(const irg_console *console, double share, const char *text) {
  if (!console->is_terminal) {
    fprintf(console->stream, "%s\n", text);
    return;
  }
  // A line that wraps could not be erased.
  int columns = terminal_columns(console->stream);
  int cells = IRG_MIN(BAR_CELLS, columns / 3);
  irg_text bar = {0};
  for (int i = 0; i < cells; i++) irg_text_append(&bar, i + 1 <= share * cells ? "█" : "░");
  irg_progress_erase(console);
  irg_console_write(console, IRG_DIM, bar.data ? bar.data : "");
  fprintf(console->stream, " %.*s", IRG_MAX(columns - cells - 2, 0), text);
  fflush(console->stream);
  free(bar.data);
}

static void show(irg_progress *progress) {
  irg_phrase state = irg_phrase_of("%d of %s done; results so far: %s", progress->files_done,
                                   irg_count_phrase(progress->file_count, "file").text,
                                   irg_tally_phrase(progress->counts).text);
  progress->shown_ns = irg_now_ns();
  irg_progress_step(&progress->console, (double)progress->files_done / progress->file_count,
                    state.text);
}

static void show_if_due(irg_progress *progress) {
  int64_t interval_ns = progress->console.is_terminal ? REDRAW_NS : PLAIN_LINE_NS;
  bool is_due = irg_now_ns() - progress->shown_ns >= interval_ns;
  if (is_due && progress->files_done < progress->file_count) show(progress);
}

irg_progress irg_progress_start(FILE *stream, int file_count) {
  irg_progress progress = {irg_console_on(stream), file_count, .shown_ns = irg_now_ns()};
  if (has_bar(&progress)) show(&progress);
  return progress;
}

void irg_progress_result(irg_progress *progress, const irg_run *run, const irg_result *result) {
  progress->counts[result->status]++;
  if (!result->expected && !progress->console.is_terminal) {
    const irg_console *console = &progress->console;
    fprintf(console->stream, "%s: ", irg_status_name(result->status));
    irg_console_write(console, IRG_PLAIN, result->case_name);
    fputs(" on ", console->stream);
    irg_console_line(console, IRG_PLAIN, 0, run->backends.items[result->backend].label);
  }
  show_if_due(progress);
}

void irg_progress_warning(irg_progress *progress, const char *text) {
  irg_progress_erase(&progress->console);
  irg_console_lines(&progress->console, IRG_YELLOW, 0, text);
  if (has_bar(progress)) show(progress);
}

void irg_progress_file_done(irg_progress *progress) {
  progress->files_done++;
  show_if_due(progress);
}

void irg_progress_finish(irg_progress *progress) {
  irg_progress_erase(&progress->console);
  fflush(progress->console.stream);
}
