#include "reports/inspect/inspection.h"

#include <stdlib.h>
#include <string.h>

enum { LINE_WIDTH = 100, MOST_TYPES_SHOWN = 12 };

static void print_field(const irg_console *console, const char *name, irg_text *value) {
  irg_console_write(console, IRG_DIM, irg_phrase_of("    %-10s", name).text);
  irg_console_line(console, IRG_PLAIN, 0, value->length ? value->data : "none");
  free(irg_text_take(value));
}

// Adds to a field's list, and starts another line of it when this one is full.
static void add_item(const irg_console *console, const char **name, irg_text *line,
                     const char *item) {
  if (line->length && line->length + strlen(item) > LINE_WIDTH - 17) {
    irg_text_append(line, ",");
    print_field(console, *name, line);
    *name = "";
  }
  irg_text_format(line, "%s%s", line->length ? ", " : "", item);
}

static void print_types(const irg_console *console, const char *name, const json_t *types) {
  irg_text line = {0};
  size_t count = json_array_size(types);
  for (size_t i = 0; i < count && i < MOST_TYPES_SHOWN; i++) {
    add_item(console, &name, &line, json_string_value(json_array_get(types, i)));
  }
  if (count > MOST_TYPES_SHOWN)
    add_item(console, &name, &line, irg_phrase_of("and %zu more", count - MOST_TYPES_SHOWN).text);
  print_field(console, name, &line);
}

static irg_phrase flops_phrase(double flops) {
  static const char *const prefixes[] = {"", "k", "M", "G", "T", "P"};
  int power = 0;
  for (; flops >= 999.5 && power + 1 < IRG_COUNT_OF(prefixes); power++) flops /= 1000;
  return irg_phrase_of("%.3g %sFLOP", flops, prefixes[power]);
}

static irg_phrase size_phrase(const json_t *entry, const char *key) {
  return irg_bytes_phrase((int64_t)IRG_MIN(irg_json_get_number(entry, key), 1e18));
}

static void print_costs(const irg_console *console, const json_t *entry) {
  const char *bound = irg_json_get_bool(entry, "lower_bound") ? "at least " : "";
  irg_text line = {0};
  irg_text_format(&line, "%s%s", bound, flops_phrase(irg_json_get_number(entry, "flops")).text);
  print_field(console, "work", &line);
  irg_text_format(&line, "%s%s at the peak", bound, size_phrase(entry, "peak_bytes").text);
  if (irg_json_get_number(entry, "weight_bytes") > 0)
    irg_text_format(&line, ", %s of it weights", size_phrase(entry, "weight_bytes").text);
  int64_t elided = irg_json_get_integer(entry, "elided_weights");
  if (elided) irg_text_format(&line, " (%s elided)", irg_count_phrase(elided, "tensor").text);
  print_field(console, "memory", &line);
}

static void print_kernel(const irg_console *console, const json_t *kernel) {
  const json_t *size = json_object_get(kernel, "workgroup_size");
  irg_text line = {0};
  for (size_t i = 0; i < json_array_size(size); i++) {
    irg_text_format(&line, "%" JSON_INTEGER_FORMAT "%s",
                    json_integer_value(json_array_get(size, i)), i < 2 ? "x" : " threads, ");
  }
  irg_text_format(&line, "waves of %d, %s of workgroup memory, %s",
                  (int)irg_json_get_integer(kernel, "subgroup_size"),
                  size_phrase(kernel, "workgroup_bytes").text,
                  irg_count_phrase(irg_json_get_integer(kernel, "constants"), "constant").text);
  print_field(console, "kernel", &line);
  const json_t *views = json_object_get(kernel, "bindings");
  for (size_t i = 0; i < json_array_size(views); i++) {
    const json_t *view = json_array_get(views, i);
    irg_text_format(&line, "%d: %s%s", (int)irg_json_get_integer(view, "binding"),
                    irg_json_get_text(view, "type"),
                    irg_json_get_bool(view, "read_only") ? ", read-only" : "");
    print_field(console, i ? "" : "bindings", &line);
  }
}

static void print_ops(const irg_console *console, const json_t *entry) {
  irg_text line = {0};
  const char *name = "ops";
  const char *op = NULL;
  json_t *count = NULL;
  json_object_foreach(json_object_get(entry, "ops"), op, count) {
    add_item(console, &name, &line,
             irg_phrase_of("%" JSON_INTEGER_FORMAT " %s", json_integer_value(count), op).text);
  }
  print_field(console, name, &line);
}

static void print_entry(const irg_console *console, const json_t *entry) {
  irg_console_line(console, IRG_BOLD, 0,
                   irg_phrase_of("  @%s", irg_json_get_text(entry, "name")).text);
  if (json_is_array(json_object_get(entry, "arguments"))) {
    print_types(console, "takes", json_object_get(entry, "arguments"));
    print_types(console, "gives", json_object_get(entry, "results"));
  }
  if (json_object_get(entry, "kernel")) print_kernel(console, json_object_get(entry, "kernel"));
  if (json_object_get(entry, "flops")) print_costs(console, entry);
  if (json_object_get(entry, "ops")) print_ops(console, entry);
}

static void print_problems(const irg_console *console, const json_t *module, const char *key,
                           irg_style style) {
  size_t index = 0;
  const json_t *problem = NULL;
  json_array_foreach(json_object_get(module, key), index, problem) {
    irg_console_lines(console, style, 2, irg_json_get_text(problem, "message"));
  }
}

void irg_report_inspection(const irg_console *console, const json_t *inspection) {
  size_t index = 0;
  const json_t *module = NULL;
  json_array_foreach(json_object_get(inspection, "modules"), index, module) {
    const char *format = irg_json_get_text(module, "format");
    bool is_cut = !irg_json_get_bool(module, "complete") && strcmp(format, "fragment") != 0;
    if (index) fputc('\n', console->stream);
    irg_console_format(console, IRG_BOLD, 0, "Module %zu, line %d: %s%s", index,
                       (int)irg_json_get_integer(module, "line"), format,
                       is_cut ? ", cut off" : "");
    size_t place = 0;
    const json_t *entry = NULL;
    json_array_foreach(json_object_get(module, "functions"), place, entry)
        print_entry(console, entry);
    print_problems(console, module, "errors", IRG_RED);
    print_problems(console, module, "unsupported", IRG_YELLOW);
    print_problems(console, module, "warnings", IRG_YELLOW);
  }
}
