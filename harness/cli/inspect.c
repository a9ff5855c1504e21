// irgate inspect
#include <unistd.h>

#include "base/file.h"
#include "cli/case_flags.h"
#include "cli/inspect_kernel.h"
#include "cli/overwrite.h"
#include "cli/selection.h"
#include "ir/census.h"
#include "kernel/overflow.h"
#include "read/read.h"
#include "reports/inspect/inspection.h"

static json_t *describe_types(const irg_function *function, const irg_value *values, int count) {
  json_t *types = json_array();
  for (int i = 0; i < count; i++) {
    irg_text text = {0};
    irg_type_print(function->types[values[i]], &text);
    json_array_append_new(types, irg_json_text(text.data));
    free(text.data);
  }
  return types;
}

static void set_signature(json_t *entry, const irg_function *function, int argument_count,
                          int result_count) {
  json_object_set_new(entry, "arguments",
                      describe_types(function, function->body.parameters, argument_count));
  json_object_set_new(entry, "results",
                      describe_types(function, function->body.yields, result_count));
}

// The most frequent first.
static json_t *describe_ops(int64_t counts[IRG_OP_COUNT]) {
  json_t *ops = json_object();
  for (;;) {
    irg_opcode most = 0;
    for (irg_opcode opcode = 0; opcode < IRG_OP_COUNT; opcode++)
      most = counts[opcode] > counts[most] ? opcode : most;
    if (counts[most] == 0) return ops;
    json_object_set_new(ops, irg_opcode_name(most), json_integer(counts[most]));
    counts[most] = 0;
  }
}

static void set_costs(json_t *entry, const irg_program *program) {
  irg_census census = irg_take_census(program);
  json_object_set_new(entry, "checks", json_integer(program->checks.count));
  json_object_set_new(entry, "ops", describe_ops(census.op_counts));
  json_object_set_new(entry, "flops", irg_json_number(census.flops));
  json_object_set_new(entry, "peak_bytes", irg_json_number(census.peak_bytes));
  json_object_set_new(entry, "weight_bytes", irg_json_number(census.weight_bytes));
  json_object_set_new(entry, "elided_weights", json_integer(census.elided_count));
  json_object_set_new(entry, "lower_bound", json_boolean(census.is_lower_bound));
}

// A function's failure is also that of its callers, and is listed once.
static void add_problem(json_t *module, const irg_document *document, irg_error problem) {
  enum { MOST_LISTED = 100 };
  json_t *list =
      json_object_get(module, problem.kind == IRG_ERROR_UNSUPPORTED ? "unsupported" : "errors");
  size_t index = 0;
  const json_t *known = NULL;
  json_array_foreach(list, index, known) {
    if (irg_json_get_integer(known, "line") == problem.location.line || index + 1 == MOST_LISTED)
      return;
  }
  irg_document_explain(document, &problem);
  json_array_append_new(list, json_pack("{s:i, s:o}", "line", problem.location.line, "message",
                                        irg_json_text(problem.message)));
}

// Takes the warnings.
static void add_warnings(json_t *module, const irg_document *document, irg_warnings *warnings) {
  for (int i = 0; i < warnings->count; i++) {
    const irg_error *warning = &warnings->items[i];
    char *message = irg_warning_explain(document, warning->location, warning->message);
    json_array_append_new(
        json_object_get(module, "warnings"),
        json_pack("{s:i, s:o}", "line", warning->location.line, "message", irg_json_text(message)));
    free(message);
  }
  free(warnings->items);
}

static json_t *describe_kernel(json_t *module, const irg_document *document,
                               const irg_dispatch_site *site) {
  char *name = irg_view_duplicate(site->name);
  json_t *entry = json_pack("{s:o, s:i}", "name", irg_json_text(name), "line", site->line);
  free(name);
  irg_error error;
  irg_dispatch *dispatch = irg_dispatch_read(site, &error);
  if (dispatch) {
    irg_warnings warnings = {0};
    irg_describe_dispatch(dispatch, entry);
    irg_find_dispatch_overflows(dispatch, &warnings);
    add_warnings(module, document, &warnings);
  } else {
    add_problem(module, document, error);
  }
  irg_dispatch_free(dispatch);
  return entry;
}

static json_t *describe_entry(json_t *module, const irg_document *document,
                              const irg_module *source, const irg_function *function) {
  json_t *entry = json_pack("{s:o, s:i}", "name", irg_json_text(function->name), "line",
                            function->location.line);
  irg_program program;
  irg_error error;
  if (irg_program_extract(source, function, &program, &error)) {
    set_signature(entry, program.main, program.argument_count, program.result_count);
    set_costs(entry, &program);
    irg_warnings warnings = {0};
    irg_find_program_overflows(&program, &warnings);
    add_warnings(module, document, &warnings);
    irg_program_free(&program);
  } else {
    if (function->types)
      set_signature(entry, function, function->body.parameter_count, function->body.yield_count);
    add_problem(module, document, error);
  }
  return entry;
}

static bool is_among(const irg_function *function, const irg_dispatch_sites *kernels) {
  for (int i = 0; i < kernels->count; i++) {
    if (irg_view_is(kernels->items[i].name, function->name)) return true;
  }
  return false;
}

// The readers of tensor programs refuse the module's kernels, which is then no news.
static json_t *describe_module(const irg_document *document, const irg_found_module *found,
                               const irg_dispatch_sites *kernels) {
  json_t *module = json_pack("{s:i, s:s, s:b, s:[], s:[], s:[], s:[]}", "line", found->line,
                             "format", found->format, "complete", found->complete, "functions",
                             "unsupported", "errors", "warnings");
  json_t *functions = json_object_get(module, "functions");
  for (int i = 0; i < kernels->count; i++) {
    json_array_append_new(functions, describe_kernel(module, document, &kernels->items[i]));
  }
  if (!found->module) {
    if (!kernels->count) add_problem(module, document, *found->failure);
    return module;
  }
  int count = 0;
  const irg_function **entries = irg_module_entries(found->module, &count);
  for (int i = 0; i < count; i++) {
    if (is_among(entries[i], kernels)) continue;
    json_array_append_new(functions, describe_entry(module, document, found->module, entries[i]));
  }
  free(entries);
  for (int i = 0; i < found->module->functions.count; i++) {
    const irg_function *function = found->module->functions.items[i];
    if (function->failure && !is_among(function, kernels)) {
      add_problem(module, document, *function->failure);
    }
  }
  return module;
}

// The document's warnings are its own and then its modules'.
static json_t *describe_document(const irg_document *document) {
  json_t *modules = json_array();
  json_t *warnings = irg_json_texts(&document->warnings);
  irg_dispatch_sites sites = irg_find_dispatches(document);
  for (int i = 0, first = 0, end = 0; i < document->modules.count; i++, first = end) {
    while (end < sites.count && sites.items[end].module == i) end++;
    irg_dispatch_sites own = {end > first ? sites.items + first : NULL, end - first, 0};
    json_t *module = describe_module(document, &document->modules.items[i], &own);
    json_array_append_new(modules, module);
    const json_t *found = json_object_get(module, "warnings");
    for (size_t w = 0; w < json_array_size(found); w++) {
      json_array_append(warnings, json_object_get(json_array_get(found, w), "message"));
    }
  }
  free(sites.items);
  return json_pack("{s:i, s:o, s:o, s:o}", "format", 1, "file", irg_json_text(document->path),
                   "modules", modules, "warnings", warnings);
}

static irg_exit inspect(const irg_arguments *arguments, irg_error *error) {
  const char *json_path = irg_flag_text(arguments, "json", NULL);
  irg_sources sources = {0};
  irg_document document = {0};
  irg_import import = {0};
  irg_case_options options = {0};
  bool ok = irg_output_check(arguments, "json", IRG_HOLDS_IR, error) &&
            irg_data_flags(arguments, &options, error) &&
            irg_find_one_source(arguments, &sources, error);
  // A file in which every module is cut off is no failure here: saying so is the job.
  ok = ok &&
       (irg_document_import(sources.items[0].path, &options.importers, &document, &import, error) ||
        document.modules.count > 0);
  if (ok) {
    if (import.failure) irg_warn(import.failure->message);
    json_t *inspection = describe_document(&document);
    if (import.importer)
      json_object_set_new(inspection, "importer", irg_json_text(import.importer));
    irg_console console = irg_console_on(stdout);
    if (!json_path || irg_file_descriptor(json_path) != STDOUT_FILENO)
      irg_report_inspection(&console, inspection);
    ok = !json_path || irg_json_write(json_path, json_incref(inspection), error);
    json_decref(inspection);
  }
  irg_import_free(&import);
  irg_document_free(&document);
  irg_sources_free(&sources);
  return ok ? IRG_EXIT_OK : IRG_EXIT_UNABLE;
}

static const irg_flag flags[] = {
    {"json", "FILE", "Write it all as JSON; - is standard output", false}, IRG_SUPPLY_FLAGS, {0}};

const irg_command irg_inspect_command = {
    .name = "inspect",
    .operands = "FILE",
    .summary = "List the modules in a file or a log",
    .details =
        "Shows each module's place, signature, ops, work and memory, and what in it is "
        "unsupported,\nwrong or cut off. It warns of a constant that can reach a conversion to fp8 "
        "and does not fit.\nNothing is run.",
    .flags = flags,
    .examples = "irgate inspect ci.log\nirgate inspect model.hlo --json -",
    .run = inspect,
};
