#include "reports/run/support.h"

#include <string.h>

// Booleans, signed and unsigned integers, floats, complex numbers.
static int family_of(const char *element) {
  if (strcmp(element, "i1") == 0) return 0;
  switch (element[0]) {
    case 'i': return 1;
    case 'u': return 2;
    case 'c': return 4;
    default: return 3;
  }
}

// By family, and then by width.
static int compare_elements(const char *a, const char *b) {
  if (family_of(a) != family_of(b)) return family_of(a) - family_of(b);
  const char *digits = "0123456789";
  int order = strverscmp(a + strcspn(a, digits), b + strcspn(b, digits));
  return order ? order : strcmp(a, b);
}

static bool same_op(const irg_support_cell *a, const irg_support_cell *b) {
  return a->backend == b->backend && strcmp(a->op, b->op) == 0;
}

static int compare_cells(const void *left, const void *right) {
  const irg_support_cell *a = left;
  const irg_support_cell *b = right;
  if (a->backend != b->backend) return a->backend - b->backend;
  return same_op(a, b) ? compare_elements(a->element, b->element) : strcmp(a->op, b->op);
}

static void add_uses(irg_support *support, const irg_result *result) {
  const char *op = NULL;
  json_t *elements = NULL;
  json_object_foreach(result->ops, op, elements) {
    for (size_t i = 0; i < json_array_size(elements); i++) {
      irg_support_cell cell = {
          result->backend, op, json_string_value(json_array_get(elements, i)), {0}};
      cell.counts[result->status] = 1;
      IRG_PUSH(*support, cell);
    }
  }
}

irg_support irg_support_of(const irg_run *run) {
  irg_support support = {0};
  for (int i = 0; i < run->results.count; i++) add_uses(&support, &run->results.items[i]);
  if (support.count == 0) return support;
  qsort(support.items, support.count, sizeof *support.items, compare_cells);
  irg_support_cell *last = support.items;
  for (const irg_support_cell *use = last + 1; use < support.items + support.count; use++) {
    if (compare_cells(last, use) != 0) {
      *++last = *use;
      continue;
    }
    for (int status = 0; status < IRG_STATUS_COUNT; status++) {
      last->counts[status] += use->counts[status];
    }
  }
  support.count = (int)(last - support.items) + 1;
  return support;
}

irg_status irg_support_status(const irg_support_cell *cell) {
  irg_status status = IRG_STATUS_PASS;
  while (status > 0 && cell->counts[status] == 0) status--;
  return status;
}

// Adds a row for each status among the cells, which are those of one op.
static void add_op(irg_table *table, const irg_support_cell *cells, int count) {
  const char *op = cells[0].op;
  for (irg_status status = 0; status < IRG_STATUS_COUNT; status++) {
    irg_text elements = {0};
    for (int i = 0; i < count; i++) {
      if (irg_support_status(&cells[i]) != status) continue;
      irg_text_format(&elements, "%s%s%s", elements.length ? " " : "", cells[i].element,
                      irg_worst_status(cells[i].counts) == status ? "" : "*");
    }
    if (elements.length == 0) continue;
    irg_table_add(table, IRG_BOLD, op);
    irg_table_add(table, irg_status_style(status), irg_status_name(status));
    irg_table_add(table, IRG_PLAIN, elements.data);
    free(elements.data);
    op = "";
  }
}

static void print_backend(const irg_console *console, const irg_support *support, int backend,
                          const char *label) {
  irg_table table = {.alignments = "lll"};
  irg_table_add_titles(&table, "op,status,element types");
  int pairs = 0;
  int passing = 0;
  for (int i = 0, first = 0; i < support->count; i++) {
    const irg_support_cell *cell = &support->items[i];
    if (cell->backend != backend) continue;
    if (!same_op(&support->items[first], cell)) first = i;
    pairs++;
    passing += irg_support_status(cell) == IRG_STATUS_PASS;
    bool is_last = i + 1 == support->count || !same_op(cell, cell + 1);
    if (is_last) add_op(&table, &support->items[first], i + 1 - first);
  }
  fputs("Support on ", console->stream);
  irg_console_write(console, IRG_BOLD, label);
  fprintf(console->stream, ": %d of %s of op and element type pass.\n", passing,
          irg_count_phrase(pairs, "pair").text);
  irg_table_flush(&table, console);
  fputc('\n', console->stream);
}

void irg_report_support(const irg_console *console, const irg_run *run) {
  irg_support support = irg_support_of(run);
  for (int i = 0; i < run->backends.count; i++) {
    print_backend(console, &support, i, run->backends.items[i].label);
  }
  irg_console_lines(console, IRG_DIM, 0,
                    "Each pair has the best status of the cases that use it; * means that some did "
                    "worse.");
  int unknown = 0;
  for (int i = 0; i < run->results.count; i++) {
    unknown += run->results.items[i].backend == 0 && !run->results.items[i].ops;
  }
  if (unknown) {
    irg_console_format(console, IRG_DIM, 0, "This leaves out %s that never reached a backend.",
                       irg_count_phrase(unknown, "case").text);
  }
  fputc('\n', console->stream);
  free(support.items);
}
