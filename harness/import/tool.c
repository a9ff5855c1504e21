#include "import/tool.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/launcher.h"
#include "base/limits.h"
#include "base/lru.h"
#include "base/map.h"
#include "base/sha256.h"
#include "base/subprocess.h"
#include "base/system.h"
#include "base/workspace.h"

extern const char irg_jaxlib_importer[];  // print_module.py

#define TO_INPUT "--compile-to=input --iree-input-demote-f64-to-f32=false"
#define TO_NEWER_OPSET "--opset-version 17"

static const struct {
  const char *tool, *flags;
} steps[] = {
    [IRG_STEP_LOWER] = {"iree-compile",
                        TO_INPUT " --mlir-print-debuginfo --mlir-print-local-scope"},
    [IRG_STEP_LOWER_PORTABLE] = {"iree-compile", TO_INPUT " --iree-input-type=stablehlo"},
    [IRG_STEP_PRINT_BYTECODE] = {"iree-opt", ""},
    [IRG_STEP_ONNX] = {"iree-import-onnx", ""},
    [IRG_STEP_JAXLIB] = {"jaxlib", ""},
};

typedef struct {
  const irg_importers *importers;
  irg_import_request request;
  char *program;
  char *importer;
  irg_subprocess process;
  irg_error *error;
} job;

static char *find_iree_tool(const job *self, const char *name) {
  const char *bin = self->importers->iree_bin;
  char *wanted = bin[0] ? irg_path_join(bin, name) : irg_duplicate(name);
  char *launcher = irg_find_executable(wanted);
  char *within = irg_format("iree/compiler/_mlir_libs/%s", name);
  char *native = launcher ? irg_look_behind_launcher(launcher, within) : NULL;
  if (!launcher) irg_fail(self->error, "the importer has no %s in %s", name, bin[0] ? bin : "PATH");
  free(within);
  free(wanted);
  if (native) free(launcher);
  return native ? native : launcher;
}

// A compiler's first diagnostic, or else what a script said last.
static irg_view telling_line(irg_view log) {
  irg_view last = irg_view_of("it said nothing");
  while (log.length) {
    irg_view line = irg_view_trim(irg_view_split(&log, '\n'));
    if (irg_view_contains(line, "error: ")) return line;
    if (line.length) last = line;
  }
  return last;
}

static bool complain(const job *self, const char *input) {
  const irg_subprocess *process = &self->process;
  const char *tool = steps[self->request.step].tool;
  irg_view line = telling_line(irg_subprocess_log(process));
  irg_location place = {0};
  if (input && irg_view_consume(&line, input) && irg_view_consume(&line, ":")) {
    char *end = NULL;
    place = (irg_location){(int32_t)strtol(line.data, &end, 10), 1};
    if (*end == ':') place.column = (int32_t)strtol(end + 1, NULL, 10);
  }
  const char *said = irg_view_find(line, "error: ");
  if (said) line = irg_view_between(said + strlen("error: "), line.data + line.length);
  if (process->signal) {
    irg_fail(self->error, "the importer %s crashed with SIG%s%s%.*s", tool,
             sigabbrev_np(process->signal), said ? ": " : "",
             said ? (int)IRG_MIN(line.length, 200) : 0, line.data);
  } else if (self->request.step <= IRG_STEP_LOWER_PORTABLE && said) {
    irg_unsupported(self->error, "the importer cannot lower it: %.*s", IRG_VIEW_ARGS(line));
  } else {
    irg_fail(self->error, "the importer %s failed: %.*s", tool, IRG_VIEW_ARGS(line));
  }
  return irg_fail_at(self->error, place);
}

// Frees the command. `input` is the file that its diagnostics may name.
static bool run_command(job *self, irg_strings *command, const char *input) {
  int64_t limit_ns = self->importers->timeout_ns;
  bool is_started = irg_subprocess_start(&self->process, command, false, self->error);
  irg_strings_free(command);
  if (!is_started) return irg_fail_within(self->error, "the importer");
  if (!irg_subprocess_wait_within(&self->process, limit_ns)) {
    return irg_fail(self->error,
                    "the importer %s was stopped after %g s; --timeout gives it longer",
                    steps[self->request.step].tool, 1e-9 * (double)limit_ns);
  }
  return (self->process.exit_code == 0 && self->process.signal == 0) || complain(self, input);
}

static bool name_importer(job *self) {
  bool is_jaxlib = self->request.step == IRG_STEP_JAXLIB;
  char *program = is_jaxlib ? irg_duplicate(self->program) : find_iree_tool(self, "iree-compile");
  IRG_TRY(program);
  irg_strings command = {0};
  IRG_PUSH(command, program);
  irg_argv_add(&command, is_jaxlib ? "-c" : "--version");
  if (is_jaxlib)
    irg_argv_add(&command, "import jaxlib.version; print('version', jaxlib.version.__version__)");
  IRG_TRY(run_command(self, &command, NULL));
  const char *label = is_jaxlib ? "version " : "compiler version ";
  const char *found = irg_view_find(irg_subprocess_log(&self->process), label);
  const char *version = found ? found + strlen(label) : "";
  self->importer = irg_format("%s%s%.*s", is_jaxlib ? "jaxlib" : "IREE", found ? " " : "",
                              (int)IRG_MIN(strcspn(version, " \r\n"), 100), version);
  return true;
}

static void hash_status(struct sha256_ctx *hash, const char *path) {
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return;
  char *facts = irg_format("%s %" PRId64 " %" PRId64 ".%ld", path, (int64_t)status.st_size,
                           (int64_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  irg_hash_text(hash, facts);
  free(facts);
}

// An ONNX model may keep its weights in other files, each named by a pair with the key "location".
static void hash_external_data(struct sha256_ctx *hash, irg_import_request request) {
  static const char key[] = "\x08location\x12";
  char *folder = irg_path_parent(request.path);
  irg_map seen = {0};
  const char *end = request.bytes.data + request.bytes.length;
  for (const char *found = irg_view_find(request.bytes, key); found;
       found = irg_view_find(irg_view_between(found + 1, end), key)) {
    const uint8_t *varint = (const uint8_t *)found + strlen(key);
    if (end - (const char *)varint < 2) break;
    bool is_long = varint[0] > INT8_MAX;
    irg_view name = {(const char *)varint + 1 + is_long,
                     is_long ? (varint[0] & INT8_MAX) | (size_t)varint[1] << 7 : varint[0]};
    if (name.length > (size_t)(end - name.data) || irg_map_get(&seen, name) != IRG_ABSENT) continue;
    irg_map_put(&seen, name, true);
    char *path = irg_format("%s/%.*s", folder, (int)name.length, name.data);
    irg_tensor *file =
        irg_path_is_regular(path) ? irg_tensor_map_file(path, &(irg_error){0}) : NULL;
    if (file) sha256_update(hash, irg_tensor_bytes(file), file->data);
    irg_tensor_release(file);
    free(path);
  }
  irg_map_free(&seen);
  free(folder);
}

static void find_key(const job *self, char out_key[IRG_LRU_KEY_LENGTH + 1]) {
  irg_import_request request = self->request;
  struct sha256_ctx hash;
  sha256_init(&hash);
  irg_hash_text(&hash, steps[request.step].tool);
  irg_hash_text(&hash,
                request.step == IRG_STEP_JAXLIB ? irg_jaxlib_importer : steps[request.step].flags);
  if (self->importer) irg_hash_text(&hash, self->importer);
  hash_status(&hash, self->program);
  if (request.step == IRG_STEP_ONNX) irg_hash_text(&hash, TO_NEWER_OPSET);
  if (request.path) hash_external_data(&hash, request);
  sha256_update(&hash, request.bytes.length, (const uint8_t *)request.bytes.data);
  irg_hash_finish(&hash, out_key);
}

// The workspace's name differs each time, and must not be cached.
static void name_source(irg_text *text, const char *input) {
  size_t length = strlen(input);
  const char *name = IRG_IMPORTED_SOURCE_NAME;
  irg_text named = {0};
  irg_view rest = {text->data, text->length};
  for (const char *found = irg_view_find(rest, input); found; found = irg_view_find(rest, input)) {
    irg_text_append_view(&named, irg_view_between(rest.data, found));
    irg_text_append(&named, name);
    rest = irg_view_between(found + length, rest.data + rest.length);
  }
  irg_text_append_view(&named, rest);
  free(text->data);
  *text = named;
}

static bool convert_in(job *self, const char *folder, const char *flag_text, irg_text *out_text) {
  irg_import_request request = self->request;
  char *input =
      request.path ? irg_path_absolute(request.path) : irg_path_join(folder, "input.mlir");
  char *output = irg_path_join(folder, "output.mlir");
  irg_strings command = {0};
  irg_argv_add(&command, "%s", self->program);
  if (request.step == IRG_STEP_JAXLIB) {
    irg_argv_add(&command, "-c");
    irg_argv_add(&command, "%s", irg_jaxlib_importer);
  }
  irg_argv_add(&command, "%s", input);
  irg_argv_add(&command, "-o");
  irg_argv_add(&command, "%s", output);
  for (irg_view flags = irg_view_of(flag_text); flags.length;) {
    irg_view flag = irg_view_split(&flags, ' ');
    irg_argv_add(&command, "%.*s", IRG_VIEW_ARGS(flag));
  }
  bool ok = (request.path || irg_file_write(input, &request.bytes, 1, self->error)) &&
            run_command(self, &command, input) &&
            (irg_file_read_raw(output, out_text, &(irg_error){0}) ||
             irg_fail(self->error, "the importer %s wrote nothing", steps[request.step].tool));
  if (ok && request.step == IRG_STEP_LOWER) name_source(out_text, input);
  irg_strings_free(&command);
  free(output);
  free(input);
  return ok;
}

// IREE lowers ONNX's operators only as they have been since this opset.
static void upgrade_old_opset(job *self, const char *folder, irg_text *text) {
  static const char label[] = "torch.onnx_meta.opset_version = ";
  const char *found = irg_view_find(irg_text_view(text), label);
  if (!found || strtol(found + strlen(label), NULL, 10) >= 17) return;
  irg_text upgraded = {0};
  if (!convert_in(self, folder, TO_NEWER_OPSET, &upgraded)) return;
  free(text->data);
  *text = upgraded;
}

static bool convert(job *self, irg_text *out_text) {
  irg_workspace workspace;
  bool ok = (self->importer || name_importer(self)) && irg_workspace_open(&workspace, self->error);
  IRG_TRY(ok);
  ok = convert_in(self, workspace.path, steps[self->request.step].flags, out_text);
  if (ok && self->request.step == IRG_STEP_ONNX) upgrade_old_opset(self, workspace.path, out_text);
  irg_workspace_close(&workspace);
  return ok;
}

// An entry is the text or the words of a refusal, and then this.
typedef struct {
  bool is_refusal;
  irg_location location;
  char importer[128];
} entry_tail;

// Tells whether it was there.
static bool recall(job *self, irg_lru cache, const char *key, irg_text *out_text, bool *out_ok) {
  entry_tail tail;
  IRG_TRY(irg_lru_get(cache, key, out_text) && out_text->length >= sizeof tail);
  out_text->length -= sizeof tail;
  memcpy(&tail, out_text->data + out_text->length, sizeof tail);
  out_text->data[out_text->length] = '\0';
  free(self->importer);
  self->importer = irg_duplicate(tail.importer);
  *out_ok = !tail.is_refusal || irg_unsupported(self->error, "%s", out_text->data) ||
            irg_fail_at(self->error, tail.location);
  return true;
}

// A crash or a timeout may not happen again, and so is not remembered.
static void remember(const job *self, irg_lru cache, const char *key, const irg_text *text) {
  if (!text && self->error->kind != IRG_ERROR_UNSUPPORTED) return;
  entry_tail tail = {.is_refusal = !text};
  if (!text) tail.location = self->error->location;
  (void)snprintf(tail.importer, sizeof tail.importer, "%s", self->importer);
  irg_view parts[] = {text ? irg_text_view(text) : irg_view_of(self->error->message),
                      {(const char *)&tail, sizeof tail}};
  irg_lru_put(cache, key, parts, IRG_COUNT_OF(parts));
}

static bool convert_or_recall(job *self, irg_text *out_text) {
  char key[IRG_LRU_KEY_LENGTH + 1];
  find_key(self, key);
  char *folder = self->importers->skips_cache ? NULL : irg_cache_folder("imports");
  irg_lru cache = {folder, irg_limit_value(IRG_LIMIT_CACHE_MIB) << 20};
  bool ok = false;
  if (!folder || !recall(self, cache, key, out_text, &ok)) {
    ok = convert(self, out_text);
    if (folder) remember(self, cache, key, ok ? out_text : NULL);
  }
  free(folder);
  return ok;
}

bool irg_import_run(const irg_importers *importers, irg_import_request request, irg_text *out_text,
                    char **out_importer, irg_error *error) {
  job self = {.importers = importers, .request = request, .error = error};
  *out_text = (irg_text){0};
  bool is_jaxlib = request.step == IRG_STEP_JAXLIB;
  self.program = is_jaxlib ? irg_duplicate(importers->python)
                           : find_iree_tool(&self, steps[request.step].tool);
  // A new IREE has new tools, but a new jaxlib the same Python.
  bool ok =
      self.program && (!is_jaxlib || name_importer(&self)) && convert_or_recall(&self, out_text);
  irg_subprocess_free(&self.process);
  free(self.program);
  free(*out_importer);
  *out_importer = self.importer;
  return ok;
}
