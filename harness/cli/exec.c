// irgate exec
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/file.h"
#include "case/folder.h"
#include "case/kernel_case.h"
#include "cli/case_flags.h"
#include "cli/selection.h"
#include "kernel/warning.h"
#include "reports/format/console.h"
#include "run/backend.h"
#include "run/pack.h"
#include "tensor/access.h"
#include "tensor/data_file.h"

// A longer output is shown by its first elements and its statistics.
enum { LONGEST_SHOWN = 32, FIRST_SHOWN = 8 };

typedef struct {
  irg_backend_spec spec;
  irg_backend backend;
  irg_sources sources;
  irg_case_file file;
  irg_words input_values;
  irg_case *test;
  const irg_prepared *prepared;
  irg_message program;
  irg_shared_tensors outputs;
  irg_execution execution;
} session;

// The reference looks for NaNs only on request, since that takes time.
static bool parse_spec(const char *text, irg_backend_spec *spec, irg_error *error) {
  IRG_TRY(irg_backend_spec_parse(text, spec, error));
  if (strcmp(spec->kind, "reference") != 0 || strstr(spec->options, "nans=")) return true;
  char *watching = irg_format("%s=reference:nans=warn%s%s", spec->label, *spec->options ? "," : "",
                              spec->options);
  irg_backend_spec_free(spec);
  bool ok = irg_backend_spec_parse(watching, spec, error);
  free(watching);
  return ok;
}

static bool open_backend(session *self, const char *text, irg_error *error) {
  IRG_TRY(parse_spec(text, &self->spec, error));
  self->backend = irg_backend_for(&self->spec, 0);
  IRG_TRY(irg_backend_require(&self->backend, error));
  return !self->backend.compiles_only ||
         irg_fail(error, "backend '%s' only compiles, so it has no outputs; use 'irgate run'",
                  text);
}

// With a launch, --module and --function choose among the file's kernels.
static bool open_case(session *self, const irg_arguments *arguments, const irg_importers *importers,
                      irg_kernel_choice *out_choice, irg_case_entry *out_entry, irg_error *error) {
  const irg_source *source = self->sources.items;
  int64_t module = -1;
  IRG_TRY(irg_flag_integer(arguments, "module", 0, INT32_MAX, &module, error));
  *out_choice =
      (irg_kernel_choice){irg_flag_text(arguments, "launch", NULL),
                          irg_flag_text(arguments, "function", NULL), module >= 0, (int)module};
  char *beside = irg_launch_beside(source->path);
  bool is_launched = out_choice->launch || beside;
  free(beside);
  if (!is_launched) {
    return irg_open_source(source, importers, &self->file, error) &&
           irg_select_function(arguments, &self->file, out_entry, error);
  }
  irg_document *document = &self->file.document;
  IRG_TRY(irg_case_file_open(source->path, NULL, importers, &self->file, error));
  irg_forgive_fragments(document);
  for (int i = 0; i < document->warnings.count; i++) irg_warn(document->warnings.items[i]);
  *out_entry = self->file.cases.items[0];
  return true;
}

// Only generated data can have taken the place of the file.
static void warn_of_unused_data(const session *self) {
  const char *reason = irg_case_unused_data(self->test);
  if (!reason || !self->prepared->generator_version) return;
  char *line = irg_format("warning: %s", reason);
  irg_warn(line);
  free(line);
}

static bool prepare(session *self, const irg_arguments *arguments, irg_error *error) {
  irg_case_options options = {.without_oracle = true};
  IRG_TRY(irg_data_flags(arguments, &options, error));
  IRG_TRY(open_backend(self, irg_flag_text(arguments, "backend", "reference"), error) &&
          irg_find_one_source(arguments, &self->sources, error));
  irg_case_entry entry;
  irg_offer_importer(&options.importers, &self->spec);
  IRG_TRY(open_case(self, arguments, &options.importers, &options.kernel, &entry, error));
  options = irg_options_for_source(&options, self->sources.items);
  self->input_values = irg_flag_values(arguments, "input");
  options.input_values = self->input_values.items;
  options.input_value_count = self->input_values.count;
  self->test = irg_case_load(&self->file, &entry, &options, error);
  IRG_TRY(self->test && (self->prepared = irg_case_prepare(self->test, error)));
  warn_of_unused_data(self);
  return irg_pack_program(self->prepared, &self->program, error);
}

// They are worth having even after a fault, which they may explain.
static void print_warnings(session *self) {
  irg_warnings warnings = {0};
  irg_failure failure;
  if (irg_worker_is_running(&self->backend.worker) &&
      !irg_backend_warnings(&self->backend, &warnings, &failure)) {
    irg_error_prefix(&failure.error, "warning: asking %s for its warnings", self->spec.label);
    irg_print_error(failure.error.message);
  }
  for (int i = 0; i < warnings.count; i++) {
    char *lines = irg_warning_explain(&self->file.document, warnings.items[i].location,
                                      warnings.items[i].message);
    irg_warn(lines);
    free(lines);
  }
  free(warnings.items);
}

static bool execute(session *self, irg_error *error) {
  self->execution = irg_backend_run(&self->backend, &self->program, 1, NULL);
  if (self->execution.phase > IRG_PHASE_COMPILE) print_warnings(self);
  if (irg_execution_map(&self->execution, self->prepared->output_count, &self->outputs))
    return true;
  *error = self->execution.failure.error;
  irg_document_explain(&self->file.document, error);
  return false;
}

static void print_statistics(const irg_tensor *tensor) {
  double low = INFINITY;
  double high = -INFINITY;
  long double sum = 0;
  int64_t finite = 0;
  int64_t nans = 0;
  int64_t count = irg_tensor_scalar_count(tensor);
  for (int64_t i = 0; i < count; i++) {
    double value = irg_tensor_number(tensor, i);
    nans += isnan(value) != 0;
    if (!isfinite(value)) continue;
    finite++;
    low = fmin(low, value);
    high = fmax(high, value);
    sum += value;
  }
  fputs(irg_element_is(tensor->element, IRG_KIND_COMPLEX) ? "  parts: " : "  ", stdout);
  if (finite) {
    printf("min %g, max %g, mean %Lg", low, high, sum / finite);
  } else {
    fputs("nothing finite", stdout);
  }
  if (nans) printf(", %" PRId64 " NaN", nans);
  if (finite + nans < count) printf(", %" PRId64 " infinite", count - finite - nans);
  putchar('\n');
}

// In the spelling that --input takes.
static void print_output(const irg_tensor *tensor, int index) {
  bool whole = tensor->count <= LONGEST_SHOWN;
  printf("output %d: %s=", index, irg_tensor_label(tensor).text);
  for (int64_t i = 0; i < (whole ? tensor->count : FIRST_SHOWN); i++) {
    printf("%s%s", i ? " " : "", irg_tensor_element_label(tensor, i).text);
  }
  puts(whole ? "" : " ...");
  if (!whole) print_statistics(tensor);
}

static void print_summary(const session *self) {
  const irg_prepared *prepared = self->prepared;
  for (int i = 0; i < prepared->result_count; i++) print_output(self->outputs.tensors[i], i);
  if (prepared->result_count == 0) puts("The function has no results. 'irgate run' judges checks.");
  irg_console console = irg_console_on(stdout);
  irg_console_lines(&console, IRG_DIM, 0, prepared->note);
  irg_console_format(&console, IRG_DIM, 0, "On %s%s: compiled in %s, executed once in %s.",
                     self->spec.label, self->backend.emulated ? " (emulated)" : "",
                     irg_duration_phrase(self->execution.compile_ns).text,
                     irg_duration_phrase(self->execution.execute_ns).text);
}

static bool holds_model(const char *folder) {
  irg_strings names;
  bool found = false;
  bool is_listed = irg_folder_list(folder, &names, &(irg_error){0});
  for (int i = 0; is_listed && i < names.count; i++) found |= irg_name_is_model(names.items[i]);
  irg_strings_free(&names);
  return found;
}

static bool is_stored_already(const char *path, const irg_tensor *tensor) {
  irg_tensor *stored = irg_data_read(path, tensor->element, NULL, &(irg_error){0});
  bool is_same = stored && irg_shape_equal(&stored->shape, &tensor->shape) &&
                 !memcmp(stored->data, tensor->data, irg_tensor_bytes(tensor));
  irg_tensors_release(&stored, 1);
  return is_same;
}

// A hidden name, which no case uses.
static char *unused_backup_path(const char *folder, const char *name) {
  for (int number = 1;; number++) {
    char *path = irg_path_join(folder, irg_phrase_of(".%s.~%d~", name, number).text);
    if (!irg_path_exists(path)) return path;
    free(path);
  }
}

static bool back_up(const char *folder, const char *name, const char *path, irg_error *error) {
  char *backup = unused_backup_path(folder, name);
  irg_text bytes = {0};
  bool ok = irg_file_read_raw(path, &bytes, error) &&
            irg_file_write(backup, &(irg_view){bytes.data, bytes.length}, 1, error);
  if (ok) {
    irg_warn(irg_phrase_of("warning: replacing a stored output, which is kept as %s", backup).text);
  }
  free(bytes.data);
  free(backup);
  return ok;
}

// Stored outputs are made this way, but the earlier ones may be the only right ones.
static bool write_outputs(const session *self, const char *folder, irg_error *error) {
  bool is_case_folder = holds_model(folder);
  bool ok = true;
  for (int i = 0; ok && i < self->prepared->result_count; i++) {
    const irg_tensor *output = self->outputs.tensors[i];
    irg_label name = irg_data_name("output", i);
    char *path = irg_path_join(folder, name.text);
    bool is_at_risk = is_case_folder && irg_path_exists(path) && !is_stored_already(path, output);
    ok = (!is_at_risk || back_up(folder, name.text, path, error)) &&
         irg_data_write(folder, "output", i, output, error);
    free(path);
  }
  return ok;
}

static irg_exit exec(const irg_arguments *arguments, irg_error *error) {
  session self = {.program = IRG_MESSAGE(json_object())};
  const char *folder = irg_flag_text(arguments, "output-dir", NULL);
  bool ok = prepare(&self, arguments, error) && (!folder || irg_make_directories(folder, error)) &&
            execute(&self, error) && (!folder || write_outputs(&self, folder, error));
  if (ok) print_summary(&self);

  irg_failure failure;
  if (!irg_backend_close(&self.backend, &failure)) {
    irg_error_prefix(&failure.error, "warning: closing %s", self.spec.label);
    irg_print_error(failure.error.message);
  }
  irg_shared_tensors_free(&self.outputs);
  irg_message_free(&self.program);
  if (self.test) irg_case_free(self.test);
  free(self.input_values.items);
  irg_case_file_close(&self.file);
  irg_sources_free(&self.sources);
  irg_backend_spec_free(&self.spec);
  return ok ? IRG_EXIT_OK : IRG_EXIT_UNABLE;
}

static const irg_flag flags[] = {
    {"backend", "SPEC", "KIND[:KEY=VALUE,...] (default: reference)", false},
    IRG_MODULE_FLAG,
    IRG_FUNCTION_FLAG,
    {"input", "VALUE", "The next argument's data", true},
    {"launch", "FILE", "Run a GPU kernel, with the constants and bindings that FILE gives", false},
    IRG_SEED_FLAG,
    IRG_DIM_FLAG,
    IRG_SUPPLY_FLAGS,
    {"output-dir", "DIR", "Write DIR/output_0.npy and so on", false},
    {0},
};

const irg_command irg_exec_command = {
    .name = "exec",
    .operands = "PATH",
    .summary = "Execute one function once, and show its outputs",
    .details =
        "PATH is a module, a log or a case folder. Arguments come from --input, else from the\n"
        "case folder, and else are generated. A VALUE is @a.npy, 2x4xf32=@raw.bin,\n"
        "'2x2xi32=1 2 3 4' or f32=1. Nothing is judged or recorded. The reference warns of each\n"
        "op that makes a NaN.",
    .flags = flags,
    .examples =
        "irgate exec model.mlir\n"
        "irgate exec add.mlir --input '2xf32=1 2' --input @b.npy --backend cpu --output-dir out\n"
        "irgate exec error.log --launch launch.json",
    .run = exec,
};
