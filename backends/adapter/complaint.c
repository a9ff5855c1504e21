#include "backends/adapter/complaint.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "ir/print.h"

enum { LONGEST_LINE = 300, QUOTED_LINES = 4 };

static const char *end_of(irg_view view) { return view.data + view.length; }

static void cut_at(irg_view *view, const char *mark) {
  const char *at = irg_view_find(*view, mark);
  if (at) *view = irg_view_between(view->data, at);
}

static int32_t take_number(irg_view *view) {
  int32_t number = 0;
  for (; view->length && isdigit((unsigned char)view->data[0]); view->data++, view->length--) {
    if (number < INT32_MAX / 10) number = 10 * number + (view->data[0] - '0');
  }
  return number;
}

// MLIR writes FILE:LINE:COLUMN or loc("FILE":LINE:COLUMN). Other files' lines are not the user's:
// XLA's "-" may be a module that it has printed itself.
static irg_location read_place(irg_view place) {
  static const char *const files[] = {IRG_SOURCE_LOCATION_NAME, IRG_ORIGINAL_FILE};
  for (int i = 0; i < IRG_COUNT_OF(files); i++) {
    const char *file = irg_view_find(place, files[i]);
    if (!file) continue;
    irg_view rest = irg_view_between(file + strlen(files[i]), end_of(place));
    irg_view_consume(&rest, "\"");
    if (!irg_view_consume(&rest, ":")) continue;
    irg_location location = {take_number(&rest), 0};
    if (irg_view_consume(&rest, ":")) location.column = take_number(&rest);
    return location;
  }
  return (irg_location){0};
}

// "runtime/src/iree/hal/buffer.c:12: OUT_OF_RANGE; cause; context; ..."
static const char *find_iree_status(irg_view line) {
  const char *end = irg_view_find(line, "; ");
  const char *code = end;
  while (code > line.data && (isupper((unsigned char)code[-1]) || code[-1] == '_')) code--;
  bool stands_alone = code == line.data || (end && code[-1] == ' ');
  return stands_alone && end - code >= (ptrdiff_t)strlen("ABORTED") ? code : NULL;
}

// Abseil's "F1225 08:35:51.435391 16938 file.cc:579] cause", also after the time and a space.
static const char *find_fatal_log(irg_view line) {
  bool is_fatal =
      (line.length > 1 && line.data[0] == 'F' && isdigit((unsigned char)line.data[1])) ||
      irg_view_find(line, ": F ");
  const char *end = is_fatal ? irg_view_find(line, "] ") : NULL;
  return end ? end + strlen("] ") : NULL;
}

// Where the cause starts, if this line is a diagnostic.
static const char *find_cause(irg_view line) {
  if (irg_view_find(line, "warning: ") || irg_view_find(line, "note: ") ||
      irg_view_find(line, "remark: ")) {
    const char *error = irg_view_find(line, "error: ");
    irg_view before = irg_view_between(line.data, error ? error : end_of(line));
    if (irg_view_find(before, "warning: ") || irg_view_find(before, "note: ") ||
        irg_view_find(before, "remark: "))
      return NULL;
  }
  const char *cause = irg_view_find(line, "error: ");
  if (cause) return cause + strlen("error: ");
  static const char *const starts[] = {"LLVM ERROR: ", "Assertion ", "UNREACHABLE executed",
                                       "Unknown command line argument"};
  for (int i = 0; i < IRG_COUNT_OF(starts) && !cause; i++) cause = irg_view_find(line, starts[i]);
  if (!cause) cause = find_fatal_log(line);
  return cause ? cause : find_iree_status(line);
}

static void append_line(irg_text *text, irg_view line) {
  line = irg_view_trim(line);
  irg_text_append_printable(text, (irg_view){line.data, IRG_MIN(line.length, LONGEST_LINE)});
  if (line.length > LONGEST_LINE) irg_text_append(text, "...");
}

// Appends the first diagnostic, if there is one.
static bool append_diagnostic(irg_text *text, irg_view output, irg_location *out_location) {
  while (output.length) {
    irg_view line = irg_view_split(&output, '\n');
    const char *start = find_cause(line);
    if (!start) continue;
    *out_location = read_place(irg_view_between(line.data, start));
    irg_view cause = irg_view_between(start, end_of(line));
    // What follows these is the op or the signature in full.
    cut_at(&cause, ": %");
    cut_at(&cause, ": \"stablehlo.");
    cut_at(&cause, "; `");
    append_line(text, cause);
    return true;
  }
  return false;
}

static void append_last_lines(irg_text *text, irg_view output) {
  output = irg_view_trim(output);
  const char *start = end_of(output);
  for (int lines = 1; start > output.data; start--) {
    if (start[-1] == '\n' && ++lines > QUOTED_LINES) break;
  }
  for (irg_view rest = irg_view_between(start, end_of(output)); rest.length;) {
    irg_text_append(text, "\n");
    append_line(text, irg_view_split(&rest, '\n'));
  }
}

static bool names_a_missing_op(irg_view cause) {
  return irg_view_starts_with(cause, "failed to legalize operation 'stablehlo.") ||
         irg_view_starts_with(cause, "failed to legalize operation 'chlo.");
}

static bool complain(irg_complaint *complaint, irg_text *message, irg_location location) {
  char *text = irg_text_take(message);
  bool is_missing = names_a_missing_op(irg_view_of(text));
  irg_error_set(&complaint->error, is_missing ? IRG_ERROR_UNSUPPORTED : IRG_ERROR_INVALID, "%s",
                text);
  free(text);
  return irg_fail_at(&complaint->error, location);
}

bool irg_complain_of_text(irg_complaint *complaint, irg_view output) {
  irg_text message = {0};
  irg_location location = {0};
  if (!append_diagnostic(&message, output, &location)) {
    output = irg_view_trim(output);
    for (int i = 0; i < QUOTED_LINES && output.length; i++) {
      if (i) irg_text_append(&message, "\n");
      append_line(&message, irg_view_split(&output, '\n'));
    }
  }
  return complain(complaint, &message, location);
}

// A shell or a Python launcher that saw its child die of a signal passes that on as an exit code.
static int fatal_signal(const irg_subprocess *process) {
  enum { LAST_SIGNAL = 31 };
  if (process->signal) return process->signal;
  int code = process->exit_code;
  if (code > 128 && code <= 128 + LAST_SIGNAL) return code - 128;
  return code >= 256 - LAST_SIGNAL && code < 255 ? 256 - code : 0;
}

bool irg_complain_of_process(irg_complaint *complaint, const char *tool,
                             const irg_subprocess *process) {
  irg_text message = {0};
  irg_location location = {0};
  int signal = fatal_signal(process);
  bool diagnosed = append_diagnostic(&message, irg_subprocess_log(process), &location);
  if (signal) {
    irg_text_format(&message, "%s%s crashed with signal %d (%s)", diagnosed ? "\n" : "", tool,
                    signal, strsignal(signal));
  } else if (!diagnosed) {
    irg_text_format(&message, "%s exited with status %d", tool, process->exit_code);
  }
  // LLVM's last words are a stack of bare addresses.
  irg_view log = irg_subprocess_log(process);
  cut_at(&log, "Please report issues to");
  if (!diagnosed) append_last_lines(&message, log);
  complaint->crashed = signal != 0;
  return complain(complaint, &message, location);
}

bool irg_complain_of_status(irg_complaint *complaint, irg_view status) {
  irg_complain_of_text(complaint, status);
  irg_view code = irg_view_split(&status, ':');
  if (irg_view_is(code, "UNIMPLEMENTED")) complaint->error.kind = IRG_ERROR_UNSUPPORTED;
  // An INTERNAL error is a fault, which another text must not hide.
  complaint->unreadable = irg_view_among(code, "UNKNOWN INVALID_ARGUMENT NOT_FOUND UNIMPLEMENTED");
  return false;
}

void irg_complaint_add(irg_complaint *complaint, const char *format, ...) {
  char *message = complaint->error.message;
  size_t length = strlen(message);
  size_t room = sizeof complaint->error.message - length - 1;
  va_list arguments;
  va_start(arguments, format);
  if ((size_t)vsnprintf(message + length + 1, room, format, arguments) < room)
    message[length] = '\n';
  va_end(arguments);
}
