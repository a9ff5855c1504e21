#include "reports/format/console.h"

#include <stdarg.h>
#include <string.h>
#include <unistd.h>

irg_style irg_status_style(irg_status status) {
  if (status <= IRG_STATUS_ERROR) return IRG_RED;
  return status <= IRG_STATUS_WEAK ? IRG_YELLOW : IRG_GREEN;
}

irg_status irg_worst_status(const int counts[IRG_STATUS_COUNT]) {
  irg_status status = 0;
  while (status < IRG_STATUS_PASS && counts[status] == 0) status++;
  return status;
}

irg_console irg_console_on(FILE *stream) {
  const char *terminal = getenv("TERM");
  const char *no_colour = getenv("NO_COLOR");
  bool is_terminal = isatty(fileno(stream)) && !(terminal && strcmp(terminal, "dumb") == 0);
  return (irg_console){stream, is_terminal, is_terminal && !(no_colour && no_colour[0])};
}

static char *printable_line(irg_view text) {
  irg_text line = {0};
  while (text.length) {
    size_t length = text.length;
    irg_view part = irg_view_split(&text, '\n');
    irg_text_append_printable(&line, part);
    if (part.length < length) irg_text_append(&line, "\\x0A");
  }
  return irg_text_take(&line);
}

static void write_view(const irg_console *console, irg_style style, irg_view text) {
  static const char *const codes[] = {"", "1", "2", "1;31", "33", "32"};
  char *line = printable_line(text);
  if (console->has_colour && style != IRG_PLAIN && line[0]) {
    fprintf(console->stream, "\033[%sm%s\033[0m", codes[style], line);
  } else {
    fputs(line, console->stream);
  }
  free(line);
}

void irg_console_write(const irg_console *console, irg_style style, const char *text) {
  write_view(console, style, irg_view_of(text));
}

static void write_line(const irg_console *console, irg_style style, int indent, irg_view text) {
  fprintf(console->stream, "%*s", indent, "");
  write_view(console, style, text);
  fputc('\n', console->stream);
}

void irg_console_line(const irg_console *console, irg_style style, int indent, const char *text) {
  write_line(console, style, indent, irg_view_of(text));
}

void irg_console_lines(const irg_console *console, irg_style style, int indent, const char *text) {
  for (irg_view rest = irg_view_of(text); rest.length;)
    write_line(console, style, indent, irg_view_split(&rest, '\n'));
}

void irg_console_format(const irg_console *console, irg_style style, int indent, const char *format,
                        ...) {
  char *text = NULL;
  va_list arguments;
  va_start(arguments, format);
  if (vasprintf(&text, format, arguments) < 0) abort();
  va_end(arguments);
  irg_console_lines(console, style, indent, text);
  free(text);
}

void irg_table_add(irg_table *table, irg_style style, const char *text) {
  IRG_PUSH(table->cells, (irg_cell){style, printable_line(irg_view_of(text))});
}

void irg_table_add_titles(irg_table *table, const char *titles) {
  for (irg_view rest = irg_view_of(titles); rest.length;) {
    IRG_PUSH(table->cells, (irg_cell){IRG_DIM, printable_line(irg_view_split(&rest, ','))});
  }
}

static int width_of(const char *text) {
  int characters = 0;
  for (; *text; text++) characters += (*text & 0xC0) != 0x80;
  return characters;
}

// A width of 0 means that the column is left out.
static int *column_widths(const irg_table *table, int columns) {
  int *widths = IRG_NEW(int, columns);
  for (int i = table->cells.count - 1; i >= 0; i--) {
    const irg_cell *cell = &table->cells.items[i];
    bool is_title = i < columns && cell->style == IRG_DIM;
    int *width = &widths[i % columns];
    if (!is_title || *width) *width = IRG_MAX(*width, width_of(cell->text));
  }
  return widths;
}

void irg_table_flush(irg_table *table, const irg_console *console) {
  enum { GUTTER = 2 };
  int columns = (int)strlen(table->alignments);
  int *widths = column_widths(table, columns);
  int owed = 0;  // Spaces are written only before text, so that no line ends in them.
  for (int i = 0; i < table->cells.count; i++) {
    const irg_cell *cell = &table->cells.items[i];
    int column = i % columns;
    if (widths[column]) {
      int slack = widths[column] - width_of(cell->text);
      int before = table->alignments[column] == 'r' ? slack : 0;
      owed += before;
      if (cell->text[0]) {
        fprintf(console->stream, "%*s", owed, "");
        irg_console_write(console, cell->style, cell->text);
        owed = 0;
      }
      owed += slack - before + GUTTER;
    }
    if (column == columns - 1) {
      fputc('\n', console->stream);
      owed = 0;
    }
    free(cell->text);
  }
  free(widths);
  free(table->cells.items);
  *table = (irg_table){0};
}
