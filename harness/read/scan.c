#include "read/scan.h"

#include "read/mlir/mlir.h"

// An op or a function's head, as opposed to prose.
static bool looks_like_ir(irg_view line) {
  if (irg_view_starts_with(line, "%")) return irg_view_contains(line, " = ");
  return irg_view_ends_with(line, "{") && irg_view_contains(line, " @");
}

static bool is_log(mlir_cursor cursor) {
  if (irg_view_contains(irg_view_between(cursor.at, cursor.end), "IR Dump ")) return true;
  mlir_peek(&cursor);
  return !mlir_starts_item(cursor) && !looks_like_ir(irg_view_trim(mlir_take_line(&cursor)));
}

// Splits off what precedes the next `// -----` line, which also starts `IR Dump After` headings.
static mlir_cursor take_section(mlir_cursor *rest) {
  mlir_cursor section = *rest;
  while (rest->at < rest->end) {
    const char *start = rest->at;
    irg_view line = irg_view_trim(mlir_take_line(rest));
    bool splits = irg_view_is(line, "// -----") || irg_view_starts_with(line, "// -----//") ||
                  irg_view_starts_with(line, "// *** IR Dump");
    if (!splits) continue;
    section.end = start;
    break;
  }
  return section;
}

// Moves past the braces that are open at `failure`. Fails if the text ends before they close.
static bool skip_failed_module(mlir_cursor *cursor, const char *failure) {
  while (cursor->at < failure && mlir_peek(cursor)) {
    if (*cursor->at == '{') {
      IRG_TRY(mlir_skip_group(cursor));
    } else if (!mlir_take_string(cursor, &(irg_view){0})) {
      cursor->at++;
    }
  }
  return cursor->at > failure || mlir_peek(cursor);
}

static void add_failure(irg_document *document, int line, bool complete, const irg_error *error) {
  irg_error *failure = IRG_NEW(irg_error, 1);
  *failure = *error;
  IRG_PUSH(document->modules, (irg_found_module){line, complete, NULL, failure});
}

static void add_cut_off(irg_document *document, irg_location start, const irg_error *stop) {
  irg_error error;
  irg_fail(&error,
           "this module is cut off, or lacks a closing brace (reading stopped at line %d: %.200s)",
           stop->location.line, stop->message);
  irg_error_locate(&error, start);
  add_failure(document, start.line, false, &error);
  if (!document->is_log) return;
  IRG_PUSH(document->warnings,
           irg_format("%s:%d: warning: the module that starts here is cut off, and is not run",
                      document->path, start.line));
}

// Returns false if the rest of the section belongs to a module that failed.
static bool read_module(irg_document *document, mlir_cursor *section) {
  mlir_cursor start = *section;
  irg_location location = mlir_location(&start);
  irg_error error;
  irg_module *module = mlir_read_module(section, &error);
  if (module && module->functions.count) {
    IRG_PUSH(document->modules, (irg_found_module){location.line, true, module, NULL});
  } else if (module) {
    irg_module_free(module);
  } else if (skip_failed_module(&start, section->at)) {
    add_failure(document, location.line, true, &error);
    bool was_enclosed = start.at > section->at;
    *section = start;
    return was_enclosed;
  } else {
    add_cut_off(document, location, &error);
    return false;
  }
  return true;
}

// Whatever held these ops is damaged, and the case that it was must not vanish in silence.
static void add_stray_ir(irg_document *document, irg_location location) {
  if (document->is_log) {
    IRG_PUSH(document->warnings,
             irg_format("%s:%d: warning: this IR is outside any function, and is not run",
                        document->path, location.line));
    return;
  }
  irg_error error;
  irg_fail(&error, "expected a module or a function");
  irg_error_locate(&error, location);
  add_failure(document, location.line, true, &error);
}

static bool starts_module(const mlir_cursor *cursor) {
  return cursor->at == cursor->line_start &&
         irg_view_starts_with(irg_view_between(cursor->at, cursor->end), "module ");
}

static void scan_section(irg_document *document, mlir_cursor section) {
  // Each module that never closes is searched to the section's end, so their number is capped.
  enum { MAX_BROKEN_MODULES = 16 };
  int broken = 0;
  bool in_debris = false;
  bool has_reported_stray = false;
  while (mlir_peek(&section)) {
    irg_location location = mlir_location(&section);
    if (mlir_starts_item(section) &&
        (!in_debris || (starts_module(&section) && broken < MAX_BROKEN_MODULES))) {
      mlir_cursor start = section;
      in_debris = !read_module(document, &section);
      if (!in_debris) continue;
      broken++;
      section = start;
      mlir_take_line(&section);
    } else if (looks_like_ir(irg_view_trim(mlir_take_line(&section))) && !in_debris &&
               !has_reported_stray) {
      add_stray_ir(document, location);
      has_reported_stray = true;
    }
  }
}

void irg_scan_document(irg_document *document) {
  const char *text = document->text.data;
  mlir_cursor rest = {text, text + document->text.length, text, 1};
  document->is_log = is_log(rest);
  while (rest.at < rest.end) scan_section(document, take_section(&rest));
}
