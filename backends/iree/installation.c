#include "backends/iree/installation.h"

#include <string.h>

#include "backends/iree/emulation.h"
#include "base/file.h"
#include "base/json.h"
#include "base/launcher.h"
#include "base/sha256.h"

#define HOW_TO_GET                                                                                \
  "Get IREE with `pip install iree-base-compiler iree-base-runtime`, and name its folder, as in " \
  "iree:bin=venv/bin"

#define GPU_FLAG "--iree-rocm-target"
#define OLDER_GPU_FLAG "--iree-hip-target"

static const struct {
  const char *name, *within_package;
} tools[IREE_TOOL_COUNT] = {
    [IREE_COMPILE] = {"iree-compile", "iree/compiler/_mlir_libs/iree-compile"},
    [IREE_RUN] = {"iree-run-module", "iree/_runtime_libs/iree-run-module"},
    [IREE_BENCHMARK] = {"iree-benchmark-module", "iree/_runtime_libs/iree-benchmark-module"},
    [IREE_PROFILE] = {"iree-profile", "iree/_runtime_libs/iree-profile"},
};

static char *find_tool(const char *bin, iree_tool tool) {
  char *name = bin ? irg_path_join(bin, tools[tool].name) : irg_duplicate(tools[tool].name);
  char *path = irg_find_executable(name);
  free(name);
  return path;
}

static bool run_tool(const iree_installation *installation, iree_tool tool, irg_strings *arguments,
                     const char *log, irg_subprocess *process, irg_complaint *complaint) {
  const char *path = installation->tools[tool];
  char *native = path ? irg_look_behind_launcher(path, tools[tool].within_package) : NULL;
  irg_strings command = {0};
  irg_argv_add(&command, "%s", native ? native : path ? path : "");
  irg_argv_extend(&command, arguments);
  if (log) irg_argv_log_to(&command, log);
  bool ok = (path || irg_fail(&complaint->error, "this IREE has no %s", tools[tool].name)) &&
            irg_subprocess_start(process, &command, false, &complaint->error) &&
            (irg_subprocess_wait(process) ||
             irg_complain_of_process(complaint, tools[tool].name, process));
  irg_strings_free(&command);
  irg_strings_free(arguments);
  free(native);
  return ok;
}

bool iree_run_tool(const iree_installation *installation, iree_tool tool, irg_strings *arguments,
                   irg_subprocess *process, irg_complaint *complaint) {
  return run_tool(installation, tool, arguments, NULL, process, complaint);
}

bool iree_run_tool_into(const iree_installation *installation, iree_tool tool,
                        irg_strings *arguments, const char *log) {
  irg_subprocess process = {0};
  bool ok = run_tool(installation, tool, arguments, log, &process, &(irg_complaint){0});
  irg_subprocess_free(&process);
  return ok;
}

static bool run_with(const iree_installation *installation, iree_tool tool, const char *argument,
                     irg_subprocess *process, irg_complaint *complaint) {
  irg_strings arguments = {0};
  irg_argv_add(&arguments, "%s", argument);
  return iree_run_tool(installation, tool, &arguments, process, complaint);
}

// "IREE compiler version 3.8.0rc20250923 @ 192e1ba..."
static char *version_in(irg_view output) {
  for (irg_view rest = output; rest.length;) {
    irg_view line = irg_view_trim(irg_view_split(&rest, '\n'));
    if (!irg_view_consume(&line, "IREE compiler version ")) continue;
    irg_view release = irg_view_split(&line, ' ');
    enum { SHORT_COMMIT = 9 };
    if (!irg_view_consume(&line, "@ ")) return irg_format("IREE %.*s", IRG_VIEW_ARGS(release));
    return irg_format("IREE %.*s @ %.*s", IRG_VIEW_ARGS(release),
                      (int)IRG_MIN(line.length, SHORT_COMMIT), line.data);
  }
  return irg_duplicate("IREE of an unknown version");
}

static bool read_version(iree_installation *installation, irg_complaint *complaint) {
  irg_subprocess process = {0};
  bool ok = run_with(installation, IREE_COMPILE, "--version", &process, complaint);
  if (ok) installation->version = version_in(irg_subprocess_log(&process));
  irg_subprocess_free(&process);
  return ok;
}

// The user's flags or library path may lead to the emulator too.
static bool find_gpu(iree_installation *installation, irg_complaint *complaint) {
  irg_subprocess process = {0};
  irg_strings arguments = {0};
  irg_argv_extend(&arguments, &installation->run_flags);
  irg_argv_add(&arguments, "--list_devices=hip");
  bool found = iree_run_tool(installation, IREE_RUN, &arguments, &process, complaint) &&
               irg_view_contains(irg_subprocess_log(&process), "hip://");
  installation->is_emulated = iree_lists_emulator(irg_subprocess_log(&process));
  irg_subprocess_free(&process);
  *complaint = (irg_complaint){0};
  return found || irg_fail(&complaint->error,
                           "IREE finds no AMD GPU here; add mode=compile to stop after "
                           "compiling, or device=emulator");
}

// `name` has no dashes in front. LLVM takes a flag with one or with two.
static bool has_flag(const irg_strings *flags, irg_view name) {
  for (int i = 0; i < flags->count; i++) {
    irg_view flag = irg_view_of(flags->items[i] + strspn(flags->items[i], "-"));
    if (irg_view_equal(irg_view_split(&flag, '='), name)) return true;
  }
  return false;
}

// The user's flags replace ours of the same name, since some would add up.
static void merge_flags(irg_strings *ours, const irg_strings *theirs, irg_strings *out_flags) {
  for (int i = 0; i < ours->count; i++) {
    irg_view flag = irg_view_of(ours->items[i] + strlen("--"));
    if (!has_flag(theirs, irg_view_split(&flag, '=')))
      irg_argv_add(out_flags, "%s", ours->items[i]);
  }
  irg_argv_extend(out_flags, theirs);
  irg_strings_free(ours);
}

// Adds the flags that a config of iree-test-suites has under this key.
static void collect_from(const json_t *config, const char *key, irg_strings *flags) {
  const json_t *list = json_object_get(config, key);
  for (size_t i = 0; i < json_array_size(list); i++) {
    const char *flag = json_string_value(json_array_get(list, i));
    if (flag) irg_argv_add(flags, "%s", flag);
  }
}

static bool read_config(const irg_backend_options *options, json_t **out_config, irg_error *error) {
  const char *path = irg_setting(options, "config", NULL);
  if (!path) return true;
  IRG_TRY(*out_config = irg_json_read(path, error));
  if (json_is_array(json_object_get(*out_config, "iree_compile_flags"))) return true;
  json_decref(*out_config);
  return irg_fail(error, "%s is no config of iree-test-suites: it lacks \"iree_compile_flags\"",
                  path);
}

static void choose_compile_flags(const irg_backend_options *options, const json_t *config,
                                 const char *gpu, irg_strings *out_flags) {
  irg_strings ours = {0};
  irg_strings theirs = {0};
  collect_from(config, "iree_compile_flags", &theirs);
  irg_settings_collect(options, "flag", &theirs);
  if (!has_flag(&theirs, irg_view_of("iree-hal-target-backends"))) {
    irg_argv_add(&ours, "--iree-hal-target-device=%s", gpu ? "hip" : "local");
    if (!gpu) irg_argv_add(&ours, "--iree-hal-local-target-device-backends=llvm-cpu");
  }
  if (!gpu) irg_argv_add(&ours, "--iree-llvmcpu-target-cpu=host");
  if (gpu && !has_flag(&theirs, irg_view_of(&OLDER_GPU_FLAG[2])))
    irg_argv_add(&ours, GPU_FLAG "=%s", gpu);
  irg_argv_add(&ours, "--iree-input-demote-f64-to-f32=false");
  merge_flags(&ours, &theirs, out_flags);
  irg_strings_free(&theirs);
}

static bool choose_run_flags(const irg_backend_options *options, const json_t *config,
                             const char *gpu, int threads, irg_strings *out_flags,
                             irg_error *error) {
  irg_strings ours = {0};
  irg_strings theirs = {0};
  collect_from(config, "iree_run_module_flags", &theirs);
  irg_settings_collect(options, "run_flag", &theirs);
  const char *device = irg_setting(options, "device", gpu ? "hip" : "local-task");
  bool ok = true;
  if (strcmp(device, "emulator") != 0) {
    irg_argv_add(&ours, "--device=%s", device);
  } else if (gpu && strcmp(gpu, "gfx942") == 0) {
    ok = iree_choose_emulator(&ours, error);
  } else {
    ok = irg_fail(error, "device=emulator needs target=gfx942");
  }
  if (threads) irg_argv_add(&ours, "--task_topology_group_count=%d", threads);
  merge_flags(&ours, &theirs, out_flags);
  irg_strings_free(&theirs);
  return ok;
}

bool iree_adopt_older_flags(iree_installation *installation, const irg_subprocess *refusal) {
  IRG_TRY(irg_view_contains(irg_subprocess_log(refusal),
                            "Unknown command line argument '" GPU_FLAG "="));
  irg_strings *flags = &installation->compile_flags;
  for (int i = 0; i < flags->count; i++) {
    irg_view value = irg_view_of(flags->items[i]);
    if (!irg_view_consume(&value, GPU_FLAG "=")) continue;
    char *older = irg_format(OLDER_GPU_FLAG "=%s", value.data);
    free(flags->items[i]);
    flags->items[i] = older;
    return true;
  }
  return false;
}

static bool find_tools(const irg_backend_options *options, iree_installation *installation,
                       irg_complaint *complaint) {
  const char *bin = irg_setting(options, "bin", NULL);
  for (int tool = 0; tool < IREE_TOOL_COUNT; tool++) {
    installation->tools[tool] = find_tool(bin, tool);
    bool is_needed = tool == IREE_COMPILE || (tool == IREE_RUN && !installation->compiles_only);
    if (installation->tools[tool] || !is_needed) continue;
    return irg_fail(&complaint->error, "there is no %s in %s\n" HOW_TO_GET, tools[tool].name,
                    bin ? bin : "PATH");
  }
  return true;
}

// The runtime is linked into each tool. A script, or a build with shared libraries, has it
// elsewhere.
static char *identify_runtime(const char *tool) {
  char *native = tool ? irg_look_behind_launcher(tool, tools[IREE_BENCHMARK].within_package) : NULL;
  irg_text file = {0};
  bool is_read = tool && irg_file_read_raw(native ? native : tool, &file, &(irg_error){0});
  irg_view bytes = {file.data, file.length};
  char *hex = NULL;
  if (is_read && irg_view_starts_with(bytes, "\177ELF") && !irg_view_contains(bytes, "libiree")) {
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, bytes.length, (const uint8_t *)bytes.data);
    hex = IRG_NEW(char, 2 * SHA256_DIGEST_SIZE + 1);
    irg_hash_finish(&hash, hex);
  }
  free(file.data);
  free(native);
  return hex;
}

bool iree_installation_open(const irg_backend_options *options, iree_installation *installation,
                            irg_complaint *complaint) {
  int mode = 0;
  int threads = 0;
  IRG_TRY(irg_setting_choice(options, "mode", "run compile", &mode, &complaint->error) &&
          irg_setting_threads(options, &threads, &complaint->error));
  installation->compiles_only = mode == 1;
  const char *dump = irg_setting(options, "dump", NULL);
  IRG_TRY(!dump || irg_make_directories(dump, &complaint->error));
  installation->dump_folder = dump ? irg_duplicate(dump) : NULL;
  const char *target = irg_setting(options, "target", "cpu");
  const char *gpu = strncmp(target, "gfx", strlen("gfx")) == 0 ? target : NULL;
  if (!gpu && strcmp(target, "cpu") != 0) {
    return irg_fail(&complaint->error, "target is cpu or an AMD GPU such as gfx942, not '%s'",
                    target);
  }
  const char *device = irg_setting(options, "device", "local");
  if (!installation->compiles_only && (gpu || strncmp(device, "local", strlen("local")) != 0)) {
    installation->accelerator =
        gpu ? irg_duplicate(gpu) : irg_format("%.*s", (int)strcspn(device, ":"), device);
  }
  json_t *config = NULL;
  IRG_TRY(read_config(options, &config, &complaint->error));
  choose_compile_flags(options, config, gpu, &installation->compile_flags);
  bool has_flags =
      choose_run_flags(options, config, gpu, threads, &installation->run_flags, &complaint->error);
  json_decref(config);
  IRG_TRY(has_flags);
  installation->dumps_own_statistics =
      has_flag(&installation->compile_flags, irg_view_of("iree-scheduling-dump-statistics-format"));
  IRG_TRY(find_tools(options, installation, complaint));
  installation->runtime = identify_runtime(installation->tools[IREE_BENCHMARK]);
  return read_version(installation, complaint) &&
         (!gpu || installation->compiles_only || find_gpu(installation, complaint));
}

void iree_installation_free(iree_installation *installation) {
  for (int tool = 0; tool < IREE_TOOL_COUNT; tool++) free(installation->tools[tool]);
  free(installation->version);
  free(installation->accelerator);
  free(installation->runtime);
  free(installation->dump_folder);
  irg_strings_free(&installation->compile_flags);
  irg_strings_free(&installation->run_flags);
}
