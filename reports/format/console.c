#include "reports/format/console.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

irg_style irg_status_style(irg_status status) {
  if (status <= IRG_STATUS_ERROR) return IRG_RED;
  return status <= IRG_STATUS_WEAK ? IRG_YELLOW : IRG_GREEN;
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

irg_phrase irg_phrase_of(const char *format, ...) {
  irg_phrase phrase;
  IRG_FORMAT_INTO(phrase.text, format);
  return phrase;
}

// Three significant digits, in units that are each 1,000 of the last.
static irg_phrase scaled(int64_t amount, const char *const units[4]) {
  double value = (double)amount;
  int unit = 0;
  for (; unit < 3 && value >= 999.5; unit++) value /= 1000;
  int decimals = unit == 0 ? 0 : (value < 9.995) + (value < 99.95);
  return irg_phrase_of("%.*f %s", decimals, value, units[unit]);
}

irg_phrase irg_duration_phrase(int64_t ns) {
  return scaled(ns, (const char *[]){"ns", "µs", "ms", "s"});
}

irg_phrase irg_bytes_phrase(int64_t bytes) {
  return scaled(bytes, (const char *[]){"B", "kB", "MB", "GB"});
}

irg_phrase irg_count_phrase(int64_t count, const char *noun) {
  return irg_phrase_of("%" PRId64 " %s%s", count, noun, count == 1 ? "" : "s");
}

irg_phrase irg_count_clause(int64_t count, const char *noun) {
  return count ? irg_phrase_of(", %s", irg_count_phrase(count, noun).text) : (irg_phrase){""};
}

irg_phrase irg_tally_phrase(const int counts[IRG_STATUS_COUNT]) {
  irg_phrase tally = {""};
  for (irg_status status = 0; status < IRG_STATUS_COUNT; status++) {
    if (counts[status] == 0) continue;
    tally = irg_phrase_of("%s%s%d %s", tally.text, tally.text[0] ? ", " : "", counts[status],
                          irg_status_name(status));
  }
  return tally.text[0] ? tally : irg_phrase_of("no results");
}

// Only a full hash is shortened: any other id may differ from the next in its last character.
irg_phrase irg_commit_phrase(const char *commit) {
  size_t length = strlen(commit);
  bool is_hash = length >= 40 && strspn(commit, "0123456789abcdef") == length;
  return irg_phrase_of(is_hash ? "%.12s" : "%s", commit);
}

irg_phrase irg_measure_phrase(irg_measure measure, double value) {
  irg_unit unit = irg_measures[measure].unit;
  if (isnan(value)) return (irg_phrase){""};
  if (unit == IRG_UNIT_SHARE) return irg_phrase_of("%.3g%%", 100 * value);
  if (unit == IRG_UNIT_NONE || value >= 0x1p62) return irg_phrase_of("%.7g", value);
  return (unit == IRG_UNIT_BYTES ? irg_bytes_phrase : irg_duration_phrase)(llround(value));
}

irg_phrase irg_measure_title(irg_measure measure, const char *metric) {
  return irg_phrase_of("%.100s", metric ? metric : irg_measures[measure].title);
}

irg_phrase irg_capitalized(irg_phrase phrase) {
  phrase.text[0] = (char)toupper((unsigned char)phrase.text[0]);
  return phrase;
}

irg_status irg_worst_status(const int counts[IRG_STATUS_COUNT]) {
  irg_status status = 0;
  while (status < IRG_STATUS_PASS && counts[status] == 0) status++;
  return status;
}

irg_phrase irg_movement_phrase(irg_measure measure, const char *metric, double before,
                               double after) {
  double ratio = after / before;
  const char *verb = after < before ? "fell" : "rose";
  irg_phrase size = {""};
  if (measure != IRG_MEASURE_ACCURACY && before > 0 && after >= 0) {
    size = ratio < 3 ? irg_phrase_of(" %.1f%%,", 100 * fabs(ratio - 1))
                     : irg_phrase_of(" %.1f-fold,", ratio);
  }
  if (irg_is_against_control(measure, metric)) {
    return irg_phrase_of("latency %s%s from %.3f to %.3f times the control's", verb, size.text,
                         before, after);
  }
  return irg_phrase_of("%s %s%s from %s to %s%s", irg_measure_title(measure, metric).text, verb,
                       size.text, irg_measure_phrase(measure, before).text,
                       irg_measure_phrase(measure, after).text,
                       measure == IRG_MEASURE_ACCURACY ? " of the tolerance" : "");
}

irg_phrase irg_status_change_phrase(irg_status before, irg_status after, bool is_worse) {
  if (before != after)
    return irg_phrase_of("%s became %s", irg_status_name(before), irg_status_name(after));
  return irg_phrase_of(is_worse ? "a pass on hardware became an emulated pass"
                                : "an emulated pass became a pass on hardware");
}
