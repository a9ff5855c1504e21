// The formats that all reports are written in: the terminal (here), JUnit and Markdown. Names and
// messages come from users and compilers, so each format escapes every string that passes through
// it, and no report has to remember to.
#ifndef IRGATE_REPORTS_FORMAT_CONSOLE_H
#define IRGATE_REPORTS_FORMAT_CONSOLE_H

#include <stdio.h>

#include "base/memory.h"
#include "base/text.h"
#include "reports/format/phrase.h"
#include "result/status.h"

typedef enum { IRG_PLAIN, IRG_BOLD, IRG_DIM, IRG_RED, IRG_YELLOW, IRG_GREEN } irg_style;

irg_style irg_status_style(irg_status status);

// The worst status that was counted; `pass` if none was.
irg_status irg_worst_status(const int counts[IRG_STATUS_COUNT]);

typedef struct {
  FILE *stream;
  bool is_terminal, has_colour;
} irg_console;

irg_console irg_console_on(FILE *stream);

// Keeps to one line: a line feed is shown as an escape, like other control characters.
void irg_console_write(const irg_console *console, irg_style style, const char *text);

// The same as a whole line, after `indent` spaces.
void irg_console_line(const irg_console *console, irg_style style, int indent, const char *text);

// Whole lines, each after `indent` spaces.
void irg_console_lines(const irg_console *console, irg_style style, int indent, const char *text);
void irg_console_format(const irg_console *console, irg_style style, int indent, const char *format,
                        ...) IRG_PRINTF(4, 5);

typedef struct {
  irg_style style;
  char *text;
} irg_cell;

// Set `alignments`, which has an 'l' or an 'r' for each column, and add cells row by row.
typedef struct {
  const char *alignments;
  IRG_VECTOR(irg_cell) cells;
} irg_table;

void irg_table_add(irg_table *table, irg_style style, const char *text);

// Adds a cell for each of the comma-separated titles. A column with only its title is left out.
void irg_table_add_titles(irg_table *table, const char *titles);

// Prints the table, and frees it.
void irg_table_flush(irg_table *table, const irg_console *console);

#endif
