// IREE, through its command-line tools.
#include "backends/adapter/driver.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backends/adapter/devices.h"
#include "backends/iree/artifact.h"
#include "backends/iree/emulation.h"
#include "backends/iree/installation.h"
#include "backends/iree/parameters.h"
#include "backends/iree/profile.h"
#include "backends/iree/respell.h"
#include "backends/iree/script.h"
#include "backends/iree/values.h"
#include "base/file.h"

#define ARTIFACT "module.vmfb"
#define STATISTICS "statistics.json"

typedef struct {
  iree_installation installation;
  const irg_workspace *workspace;
  irg_subprocess process;  // The latest tool.

  const irg_submission *submission;
  bool is_respelled;
  irg_figures figures;
  json_t *emulation;       // The report of the latest run on the emulator.
  irg_strings parameters;  // The flags that give it its named weights.
  irg_strings invocation;  // Names the module, the function and the inputs.
  char *printed;           // The results as text, without elements, if some have dynamic shapes.
} iree;

static bool open_iree(void *state, const irg_backend_options *options,
                      const irg_workspace *workspace, irg_backend_description *out_description,
                      irg_complaint *complaint) {
  iree *self = state;
  self->workspace = workspace;
  IRG_TRY(iree_installation_open(options, &self->installation, complaint));
  out_description->version = self->installation.version;
  out_description->emulated = self->installation.is_emulated;
  if (!self->installation.is_emulated) out_description->device = self->installation.accelerator;
  if (out_description->device) out_description->numerics = "truncating_dot";
  iree_ask_for_report(workspace->path);
  out_description->runtime = self->installation.runtime;
  out_description->compiles_only = self->installation.compiles_only;
  return true;
}

static const char *objection_to(const irg_submission *original) {
  return original->is_hlo ? "IREE does not read HLO" : irg_objection_to_shardings(original);
}

static bool heed_emulator(iree *self, irg_complaint *complaint) {
  json_decref(self->emulation);
  self->emulation = iree_take_report(self->workspace->path);
  if (self->emulation && !self->installation.is_emulated)
    return irg_fail(&complaint->error,
                    "IREE has loaded the emulator; say target=gfx942,device=emulator");
  return iree_check_report(self->emulation, complaint);
}

static bool run_tool(iree *self, iree_tool tool, irg_strings *arguments, irg_complaint *complaint) {
  bool ran = iree_run_tool(&self->installation, tool, arguments, &self->process, complaint);
  IRG_TRY(heed_emulator(self, complaint) && ran);
  self->figures.peak_memory_bytes =
      IRG_MAX(self->figures.peak_memory_bytes, self->process.peak_memory_bytes);
  return true;
}

static irg_strings compiler_arguments(const iree *self, const char *input, const char *output) {
  irg_strings arguments = {0};
  irg_argv_add(&arguments, "%s", input);
  irg_argv_add(&arguments, "-o");
  irg_argv_add(&arguments, "%s", output);
  irg_argv_extend(&arguments, &self->installation.compile_flags);
  return arguments;
}

static bool run_compiler(iree *self, irg_view text, const char *input, const char *output,
                         irg_complaint *complaint) {
  *complaint = (irg_complaint){0};
  IRG_TRY(irg_file_write(input, &text, 1, &complaint->error));
  irg_strings arguments = compiler_arguments(self, input, output);
  if (!self->installation.dumps_own_statistics) {
    irg_argv_add(&arguments, "--iree-scheduling-dump-statistics-format=json");
    irg_argv_add(&arguments, "--iree-scheduling-dump-statistics-file=%s/" STATISTICS,
                 self->workspace->path);
  }
  return run_tool(self, IREE_COMPILE, &arguments, complaint);
}

// Flags and syntax drift between releases. What this one wants is learnt from its refusals.
static bool run_compiler_as_it_likes(iree *self, const char *input, const char *output,
                                     irg_complaint *complaint) {
  irg_view text = irg_submission_text(self->submission);
  bool ok = run_compiler(self, text, input, output, complaint);
  if (!ok && iree_adopt_older_flags(&self->installation, &self->process)) {
    ok = run_compiler(self, text, input, output, complaint);
  }
  char *respelled = ok ? NULL : iree_respell(text.data, complaint->error.message);
  self->is_respelled = respelled != NULL;
  if (respelled) ok = run_compiler(self, irg_view_of(respelled), input, output, complaint);
  free(respelled);
  return ok;
}

// Whether the front end refuses the text, which is not the same as dying of it.
static bool is_unreadable(iree *self, const char *input, const char *output) {
  irg_strings arguments = compiler_arguments(self, input, output);
  irg_argv_add(&arguments, "--compile-to=input");
  irg_complaint complaint = {0};
  return !run_tool(self, IREE_COMPILE, &arguments, &complaint) && !complaint.crashed;
}

static bool weigh_artifact(iree *self, const char *path, irg_error *error) {
  struct stat status;
  if (stat(path, &status) != 0 || status.st_size == 0) {
    return irg_fail(error, "iree-compile succeeded, but wrote nothing");
  }
  self->figures.compile_ns = self->process.elapsed_ns;
  self->figures.artifact_bytes = status.st_size;
  return true;
}

static char *input_path(const iree *self) {
  return irg_path_join(self->workspace->path,
                       self->submission->is_original ? IRG_ORIGINAL_FILE : "converted.mlir");
}

// Compiles the same text again, for what these flags make the compiler say.
static bool compile_again(const iree *self, const char *flags, const char *log) {
  char *input = input_path(self);
  irg_strings arguments = compiler_arguments(self, input, "/dev/null");
  for (irg_view rest = irg_view_of(flags); rest.length;) {
    irg_view flag = irg_view_split(&rest, '\n');
    irg_argv_add(&arguments, "%.*s", (int)flag.length, flag.data);
  }
  free(input);
  return iree_run_tool_into(&self->installation, IREE_COMPILE, &arguments, log);
}

// After `flow` there are hundreds of dumps, and none that irgate can run.
static void dump_passes(const iree *self, bool is_compiled) {
  char *log = irg_path_join(self->installation.dump_folder, "passes.log");
  unlink(log);
  compile_again(self,
                is_compiled ? "--mlir-disable-threading\n--compile-to=flow\n"
                              "--mlir-print-ir-after-all\n--mlir-print-ir-after-change\n"
                              "--mlir-print-ir-module-scope"
                            : "--mlir-disable-threading\n--mlir-print-ir-after-failure",
                log);
  free(log);
}

static bool compile(void *state, const irg_submission *submission, irg_complaint *complaint) {
  iree *self = state;
  self->submission = submission;
  char *input = input_path(self);
  char *output = irg_path_join(self->workspace->path, ARTIFACT);
  bool compiled = run_compiler_as_it_likes(self, input, output, complaint);
  if (self->installation.dump_folder) dump_passes(self, compiled);
  // For its own dialects the front end is under test too, and no other text stands in.
  if (!compiled && submission->is_original && !submission->is_for_iree && !complaint->crashed) {
    complaint->unreadable = is_unreadable(self, input, output);
  }
  bool ok =
      compiled && weigh_artifact(self, output, &complaint->error) &&
      (!submission->is_for_iree || iree_write_parameters(submission->program, self->workspace->path,
                                                         &self->parameters, &complaint->error));
  free(input);
  free(output);
  return ok;
}

static bool bind_arguments(void *state, const irg_backend_tensor *const *arguments,
                           irg_complaint *complaint) {
  iree *self = state;
  irg_strings *invocation = &self->invocation;
  irg_strings_free(invocation);
  irg_argv_add(invocation, "--module=%s/" ARTIFACT, self->workspace->path);
  irg_argv_add(invocation, "--function=%s", self->submission->entry);
  irg_argv_extend(invocation, &self->installation.run_flags);
  irg_argv_extend(invocation, &self->parameters);
  bool ok = true;
  for (int i = 0; ok && i < self->submission->arguments.count; i++) {
    irg_shape shape = irg_shape_of_input(arguments[i]);
    irg_tensor *tensor = irg_tensor_borrow(arguments[i]->element, &shape, arguments[i]->data);
    char *path = irg_format("%s/input_%d.bin", self->workspace->path, i);
    ok = iree_pass_tensor(tensor, "input", NULL, path, invocation, &complaint->error);
    free(path);
    irg_tensor_release(tensor);
  }
  return ok;
}

static char *output_path(const iree *self, int index) {
  return irg_format("%s/output_%d.bin", self->workspace->path, index);
}

// A raw file has no shape, and the tool does not print what it writes to one.
static bool learn_shapes(iree *self, irg_complaint *complaint) {
  irg_strings arguments = {0};
  irg_argv_extend(&arguments, &self->invocation);
  irg_argv_add(&arguments, "--output_max_element_count=0");
  IRG_TRY(run_tool(self, IREE_RUN, &arguments, complaint));
  free(self->printed);
  self->printed = irg_text_take(&self->process.log);
  return true;
}

static bool execute(void *state, irg_complaint *complaint) {
  iree *self = state;
  irg_strings arguments = {0};
  irg_argv_extend(&arguments, &self->invocation);
  bool all_static = true;
  for (int i = 0; i < irg_submission_output_count(self->submission); i++) {
    char *path = output_path(self, i);
    unlink(path);  // That of an earlier execution must not pass for this one's.
    irg_argv_add(&arguments, "--output=@%s", path);
    free(path);
    all_static &= irg_shape_is_static(&irg_submission_output(self->submission, i)->shape);
  }
  return run_tool(self, IREE_RUN, &arguments, complaint) &&
         (all_static || learn_shapes(self, complaint));
}

// Gives the time of `count` executions for each of `length` repetitions, which last `duration`.
static bool run_benchmark(iree *self, const char *duration, int64_t count, int64_t length,
                          int64_t *out_ns, irg_complaint *complaint) {
  char *path = irg_path_join(self->workspace->path, "benchmark.json");
  unlink(path);
  irg_strings arguments = {0};
  irg_argv_extend(&arguments, &self->invocation);
  irg_argv_add(&arguments, "--benchmark_repetitions=%lld", (long long)length);
  irg_argv_add(&arguments, "--benchmark_min_time=%s", duration);
  irg_argv_add(&arguments, "--benchmark_out_format=json");
  irg_argv_add(&arguments, "--benchmark_out=%s", path);
  json_t *report = run_tool(self, IREE_BENCHMARK, &arguments, complaint)
                       ? irg_json_read(path, &complaint->error)
                       : NULL;
  bool ok = report && iree_read_latencies(report, count, length, out_ns, &complaint->error);
  json_decref(report);
  free(path);
  return ok;
}

// Each measurement is a new process, so a first repetition warms it up and the second counts. The
// tool chooses how often to run, which for a short program is more often than `count`.
static bool measure(void *state, int64_t count, int64_t *out_ns, irg_complaint *complaint) {
  int64_t both_ns[2] = {0};
  bool ok = run_benchmark(state, "0.01s", count, 2, both_ns, complaint);
  *out_ns = both_ns[1];
  return ok;
}

static bool measure_series(void *state, int64_t count, int64_t length, int64_t *out_ns,
                           irg_complaint *complaint) {
  char *iterations = irg_format("%lldx", (long long)count);
  bool ok = run_benchmark(state, iterations, count, length, out_ns, complaint);
  free(iterations);
  return ok;
}

// Each dispatch as its code generator has configured it, with tile sizes and the target's features.
static void list_dispatches(const iree *self, const char *log, irg_backend_profiler *profiler) {
  char *folder = irg_path_join(self->workspace->path, "configured");
  char *flags = irg_format(
      "--compile-to=executable-configurations\n"
      "--iree-hal-dump-executable-configurations-to=%s",
      folder);
  irg_strings names = {0};
  if (compile_again(self, flags, log)) (void)!irg_folder_list(folder, &names, &(irg_error){0});
  for (int i = 0; i < names.count; i++) {
    char *path = irg_path_join(folder, names.items[i]);
    irg_text text = {0};
    if (irg_file_read_raw(path, &text, &(irg_error){0}) && text.length)
      profiler->listing(profiler, text.data);
    profiler->listing(profiler, "\n");
    free(text.data);
    free(path);
  }
  irg_strings_free(&names);
  free(flags);
  free(folder);
}

static bool time_dispatches(iree *self, const char *log, irg_backend_profiler *profiler,
                            irg_complaint *complaint) {
  const int64_t profiled_ns = 200000000;
  int64_t ns = 0;
  IRG_TRY(measure_series(self, 1, 1, &ns, complaint));
  int64_t count = IRG_CLAMP(profiled_ns / IRG_MAX(ns, 1), 3, 100);
  irg_strings run = {0};
  irg_argv_extend(&run, &self->invocation);
  irg_argv_add(&run, "--benchmark_min_time=%lldx", (long long)count);
  irg_argv_add(&run, "--device_profiling_mode=host-execution");
  irg_argv_add(&run, "--device_profiling_output=%s/profile", self->workspace->path);
  IRG_TRY(run_tool(self, IREE_BENCHMARK, &run, complaint));
  irg_strings read = {0};
  irg_argv_add(&read, "statistics");
  irg_argv_add(&read, "--format=jsonl");
  irg_argv_add(&read, "%s/profile", self->workspace->path);
  irg_text statistics = {0};
  unlink(log);
  bool ok = iree_run_tool_into(&self->installation, IREE_PROFILE, &read, log) &&
            irg_file_read_raw(log, &statistics, &complaint->error) &&
            iree_report_profile(irg_text_view(&statistics), count, profiler);
  free(statistics.data);
  return ok || irg_unsupported(&complaint->error, "iree-profile finds no dispatch on the host");
}

static bool profile(void *state, irg_backend_profiler *profiler, irg_complaint *complaint) {
  iree *self = state;
  char *log = irg_path_join(self->workspace->path, "profile.log");
  if (profiler->listing) list_dispatches(self, log, profiler);
  bool ok = self->installation.tools[IREE_PROFILE]
                ? time_dispatches(self, log, profiler, complaint)
                : irg_unsupported(&complaint->error, "this IREE has no iree-profile");
  free(log);
  return ok;
}

static bool fetch(void *state, int index, irg_backend_sink *sink, irg_complaint *complaint) {
  iree *self = state;
  const irg_type *type = irg_submission_output(self->submission, index);
  irg_shape shape = type->shape;
  IRG_TRY(irg_shape_is_static(&shape) ||
          iree_find_shape(irg_view_of(self->printed), index, &shape, &complaint->error));
  char *path = output_path(self, index);
  bool ok = iree_read_output(path, type->element, &shape, sink, &complaint->error);
  free(path);
  return ok;
}

static irg_figures figures(void *state) { return ((iree *)state)->figures; }

static void report_code(void *state, irg_backend_reporter *reporter) {
  const char *folder = ((const iree *)state)->workspace->path;
  char *artifact_path = irg_path_join(folder, ARTIFACT);
  char *statistics_path = irg_path_join(folder, STATISTICS);
  irg_text artifact = {0};
  if (irg_file_read_raw(artifact_path, &artifact, &(irg_error){0}))
    iree_report_artifact(irg_text_view(&artifact), folder, reporter);
  json_t *statistics = irg_json_read(statistics_path, &(irg_error){0});
  iree_report_statistics(statistics, reporter);
  iree_report_tally(((const iree *)state)->emulation, reporter);
  json_decref(statistics);
  free(artifact.data);
  free(artifact_path);
  free(statistics_path);
}

static void release(void *state) {
  iree *self = state;
  irg_workspace_empty(self->workspace);
  irg_subprocess_free(&self->process);
  irg_strings_free(&self->invocation);
  irg_strings_free(&self->parameters);
  free(self->printed);
  self->printed = NULL;
  json_decref(self->emulation);
  self->emulation = NULL;
  self->figures = (irg_figures){0};
}

static void close_iree(void *state) { iree_installation_free(&((iree *)state)->installation); }

static bool print_compile_command(void *state, irg_text *command) {
  const iree *self = state;
  if (self->is_respelled) irg_text_append(command, " " IREE_RESPELL_COMMAND " |");
  irg_text_append(command, " ");
  irg_text_append_shell_path(command, self->installation.tools[IREE_COMPILE]);
  irg_strings arguments = compiler_arguments(self, "-", "/dev/null");
  irg_argv_print(&arguments, command);
  irg_strings_free(&arguments);
  return true;
}

static bool write_reproducer(void *state, irg_reproducer *reproducer, irg_error *error) {
  return iree_write_script(&((const iree *)state)->installation, reproducer, error);
}

const irg_driver irg_the_driver = {
    .options = "bin target mode device run_flag config dump",
    .state_bytes = sizeof(iree),
    .conversion.for_iree = true,
    .open = open_iree,
    .objection_to = objection_to,
    .compile = compile,
    .bind = bind_arguments,
    .execute = execute,
    .measure = measure,
    .measure_series = measure_series,
    .profile = profile,
    .fetch = fetch,
    .figures = figures,
    .report_code = report_code,
    .release = release,
    .close = close_iree,
    .print_compile_command = print_compile_command,
    .write_reproducer = write_reproducer,
};
