// The worker that hosts a backend. backend.c is the parent's side of these requests.
#include <dlfcn.h>
#include <malloc.h>
#include <math.h>
#include <string.h>

#include "base/sha256.h"
#include "base/system.h"
#include "reference/numerics.h"
#include "result/measure.h"
#include "run/fetch.h"
#include "run/host_state.h"

// The inputs in a program's memfd are followed by these.
enum { TEXT, ORIGINAL_TEXT, TEXT_COUNT };

bool irg_host_tool_ok(irg_backend_code code, irg_backend_error *report, irg_message *reply,
                      irg_error *error) {
  if (irg_backend_call_ok(code, report, error)) return true;
  report->reproduce[sizeof report->reproduce - 1] = '\0';
  json_object_set_new(reply->body, "crashed", json_boolean(code == IRG_BACKEND_CRASHED));
  json_object_set_new(reply->body, "reproduce", irg_wire_bytes(report->reproduce));
  return false;
}

static bool load_table(irg_host *self, irg_error *error) {
  const char *path = self->spec.library;
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);  // Never closed: it may have threads.
  if (!library) return irg_fail(error, "%s", dlerror());
  const irg_backend_table *(*entry)(void) = NULL;
  *(void **)&entry = dlsym(library, "irgate_backend");
  if (!entry) return irg_fail(error, "%s is not a backend: it exports no irgate_backend", path);
  const irg_backend_table *theirs = entry();
  if (theirs) memcpy(&self->table, theirs, IRG_MIN(theirs->size, sizeof self->table));
  const irg_backend_table *table = &self->table;
  bool whole = table->open && table->describe && table->compile && table->bind && table->execute &&
               table->fetch && table->release && table->close;
  return whole || irg_fail(error, "%s: its irg_backend_table lacks its size or a function", path);
}

// 64 bits tell any two apart, and keep a year's history small.
static json_t *short_digest(struct sha256_ctx *hash) {
  char hex[2 * SHA256_DIGEST_SIZE + 1];
  irg_hash_finish(hash, hex);
  return json_stringn(hex, 16);
}

// Any option may bear on the runtime, but for `bin`, which only says where to find it.
static json_t *runtime_digest(const irg_backend_spec *spec, const char *runtime) {
  struct sha256_ctx hash;
  sha256_init(&hash);
  irg_hash_text(&hash, runtime);
  irg_hash_text(&hash, spec->kind);
  for (int i = 0; i < spec->keys.count; i++) {
    if (strcmp(spec->keys.items[i], "bin") == 0) continue;
    irg_hash_text(&hash, spec->keys.items[i]);
    irg_hash_text(&hash, spec->values.items[i]);
  }
  return short_digest(&hash);
}

static bool open_backend(void *state, const irg_message *request, irg_message *reply,
                         irg_error *error) {
  irg_host *self = state;
  char *text = irg_wire_take_bytes(json_object_get(request->body, "spec"));
  bool parsed = irg_backend_spec_parse(text, &self->spec, error);
  free(text);
  IRG_TRY(parsed);
  // The parent's choice stands, even if the program has moved since.
  free(self->spec.library);
  self->spec.library = irg_wire_take_bytes(json_object_get(request->body, "library"));
  irg_backend_spec_set_environment(&self->spec);
  IRG_TRY(load_table(self, error));

  irg_backend_options options = {sizeof options, self->spec.keys.count,
                                 (const char *const *)self->spec.keys.items,
                                 (const char *const *)self->spec.values.items};
  irg_backend_error report = {.size = sizeof report};
  IRG_TRY(irg_backend_call_ok(self->table.open(&options, &self->backend, &report), &report, error));
  self->is_open = true;

  irg_backend_description description = {.size = sizeof description};
  self->table.describe(self->backend, &description);
  json_object_set_new(reply->body, "version", irg_json_text(description.version));
  json_object_set_new(reply->body, "device", irg_json_text(description.device));
  json_object_set_new(reply->body, "emulated", json_boolean(description.emulated));
  json_object_set_new(reply->body, "compiles_only", json_boolean(description.compiles_only));
  json_object_set_new(reply->body, "takes_opaque", json_boolean(description.takes_opaque));
  json_object_set_new(reply->body, "is_reference", json_boolean(description.is_reference));
  json_object_set_new(reply->body, "reads_locations", json_boolean(description.reads_locations));
  if (description.runtime)
    json_object_set_new(reply->body, "runtime", runtime_digest(&self->spec, description.runtime));
  irg_numerics numerics = 0;
  if (description.numerics && description.numerics[0] &&
      !irg_numerics_parse(irg_view_of(description.numerics), &numerics, error)) {
    return irg_fail_within(error, "%s describes its numerics", self->spec.library);
  }
  json_object_set_new(reply->body, "numerics", json_integer(numerics));
  return true;
}

static int input_count(const irg_host *self) { return self->data.count - TEXT_COUNT; }

static const irg_backend_tensor *const *describe_inputs(irg_host *self, bool shows_only_weights) {
  int count = input_count(self);
  irg_backend_tensor *tensors = IRG_ARENA_NEW(&self->arena, irg_backend_tensor, count);
  const irg_backend_tensor **list = IRG_ARENA_NEW(&self->arena, const irg_backend_tensor *, count);
  for (int i = 0; i < count; i++) {
    // A weight may have been packed from where it first lay.
    bool is_other = self->other_data.count && !self->is_weight[i];
    const irg_tensor *input = (is_other ? self->other_data : self->data).tensors[i];
    tensors[i] = (irg_backend_tensor){
        .size = sizeof tensors[i],
        .element = input->element,
        .rank = input->shape.rank,
        .dims = input->shape.dims,
        .data = !shows_only_weights || self->is_weight[i] ? input->data : NULL,
        .byte_count = irg_tensor_bytes(input),
    };
    list[i] = &tensors[i];
  }
  return list;
}

static void forget_program(irg_host *self) {
  if (self->is_compiled) self->table.release(self->executable);
  self->is_compiled = false;
  irg_shared_tensors_free(&self->data);
  irg_shared_tensors_free(&self->other_data);
  irg_arena_free(&self->arena);
}

static const char *keep_bytes(irg_host *self, const json_t *object, const char *key) {
  return irg_arena_adopt(&self->arena, irg_wire_take_bytes(json_object_get(object, key)));
}

static const irg_backend_named_weight *const *describe_named_weights(irg_host *self,
                                                                     const json_t *all) {
  size_t count = json_array_size(all);
  irg_backend_named_weight *weights = IRG_ARENA_NEW(&self->arena, irg_backend_named_weight, count);
  const irg_backend_named_weight **list =
      IRG_ARENA_NEW(&self->arena, const irg_backend_named_weight *, count);
  for (size_t i = 0; i < count; i++) {
    const json_t *each = json_array_get(all, i);
    weights[i] = (irg_backend_named_weight){
        sizeof weights[i], keep_bytes(self, each, "scope"), keep_bytes(self, each, "key"),
        irg_json_get_integer(each, "input"), irg_json_get_integer(each, "bytes")};
    list[i] = &weights[i];
  }
  return list;
}

static irg_backend_program describe_program(irg_host *self, const json_t *facts) {
  const irg_tensor *text = self->data.tensors[input_count(self) + TEXT];
  const irg_tensor *original = self->data.tensors[input_count(self) + ORIGINAL_TEXT];
  self->is_weight = IRG_ARENA_NEW(&self->arena, bool, input_count(self));
  for (int i = 0; i < input_count(self); i++) {
    self->is_weight[i] = json_is_true(json_array_get(json_object_get(facts, "weights"), i));
  }
  bool is_for_iree = irg_json_get_bool(facts, "is_for_iree");
  const json_t *named_weights = json_object_get(facts, "named_weights");
  return (irg_backend_program){
      .size = sizeof(irg_backend_program),
      .text = text->data,
      .text_length = text->count - 1,
      .input_count = input_count(self),
      .inputs = describe_inputs(self, true),
      .output_count = irg_json_get_integer(facts, "output_count"),
      .original_text = original->count > 1 && !is_for_iree ? original->data : NULL,
      .original_length = is_for_iree ? 0 : original->count - 1,
      .original_format = keep_bytes(self, facts, "format"),
      .original_entry = keep_bytes(self, facts, "entry"),
      .original_input_count = irg_json_get_integer(facts, "input_count"),
      .original_path = keep_bytes(self, facts, "path"),
      .original_line = (int32_t)irg_json_get_integer(facts, "line"),
      .text_command = keep_bytes(self, facts, "text_command"),
      .iree_text = is_for_iree ? original->data : NULL,
      .iree_length = is_for_iree ? original->count - 1 : 0,
      .named_weight_count = json_array_size(named_weights),
      .named_weights = describe_named_weights(self, named_weights),
      .is_opaque = keep_bytes(self, facts, "opacity") != NULL,
  };
}

static bool compile(void *state, const irg_message *request, irg_message *reply, irg_error *error) {
  irg_host *self = state;
  forget_program(self);
  if (irg_json_get_bool(request->body, "measure_memory")) {
    malloc_trim(0);  // The peak must not depend on the cases that came before.
    irg_peak_memory_reset();
  }
  IRG_TRY(irg_shared_tensors_map(request->memfd, request->store, &self->data, error));
  irg_backend_program program = describe_program(self, json_object_get(request->body, "program"));
  self->output_count = (int)program.output_count;
  irg_backend_error report = {.size = sizeof report};
  int64_t start_ns = irg_now_ns();
  irg_backend_code code = self->table.compile(self->backend, &program, &self->executable, &report);
  json_object_set_new(reply->body, "ns", json_integer(IRG_MAX(irg_now_ns() - start_ns, 1)));
  self->is_compiled = code == IRG_BACKEND_OK;
  return irg_host_tool_ok(code, &report, reply, error);
}

bool irg_host_bind_inputs(irg_host *self, irg_error *error) {
  irg_backend_error report = {.size = sizeof report};
  irg_backend_code code = self->table.bind(self->executable, describe_inputs(self, false), &report);
  return irg_backend_call_ok(code, &report, error);
}

bool irg_host_execute_timed(irg_host *self, int64_t count, int64_t *out_ns, irg_message *reply,
                            irg_error *error) {
  irg_backend_error report = {.size = sizeof report};
  irg_backend_code code = IRG_BACKEND_OK;
  int64_t start_ns = irg_now_ns();
  for (int64_t i = 0; i < count && code == IRG_BACKEND_OK; i++) {
    code = self->table.execute(self->executable, &report);
  }
  *out_ns = irg_now_ns() - start_ns;
  return irg_host_tool_ok(code, &report, reply, error);
}

// The inputs that are bound must stay until others are.
static bool bind_others(irg_host *self, const irg_message *request, irg_error *error) {
  irg_shared_tensors earlier = self->other_data;
  bool ok = irg_shared_tensors_map(request->memfd, request->store, &self->other_data, error) &&
            irg_host_bind_inputs(self, error);
  irg_shared_tensors_free(&earlier);
  return ok;
}

// A request with a program's memfd has other inputs for the same executable.
static bool execute(void *state, const irg_message *request, irg_message *reply, irg_error *error) {
  int64_t ns = 0;
  bool is_bound = request->memfd == IRG_NO_MEMFD ? irg_host_bind_inputs(state, error)
                                                 : bind_others(state, request, error);
  IRG_TRY(is_bound && irg_host_execute_timed(state, 1, &ns, reply, error));
  json_object_set_new(reply->body, "ns", json_integer(ns));
  return true;
}

typedef struct {
  irg_backend_reporter reporter;
  json_t *reply;
  struct sha256_ctx code;
  bool has_code;
} reply_reporter;

static void add_metric(irg_backend_reporter *reporter, const char *name, double value) {
  json_t *metrics = json_object_get(((reply_reporter *)reporter)->reply, "metrics");
  json_t *key = irg_json_text(name);
  if (isfinite(value)) json_object_set_new(metrics, json_string_value(key), json_real(value));
  json_decref(key);
}

static void set_source(irg_backend_reporter *reporter, const char *which) {
  json_object_set_new(((reply_reporter *)reporter)->reply, "source", irg_json_text(which));
}

static void add_warning(irg_backend_reporter *reporter, int32_t line, int32_t column,
                        const char *message) {
  irg_error warning;
  irg_error_set(&warning, IRG_ERROR_INVALID, "%s", message);
  if (line > 0) warning.location = (irg_location){line, IRG_MAX(column, 0)};
  json_array_append_new(json_object_get(((reply_reporter *)reporter)->reply, "warnings"),
                        irg_wire_error(&warning));
}

static void add_code(irg_backend_reporter *reporter, const void *bytes, size_t count) {
  reply_reporter *self = (reply_reporter *)reporter;
  sha256_update(&self->code, count, bytes);
  self->has_code |= count > 0;
}

static bool report_figures(void *state, const irg_message *request, irg_message *reply,
                           irg_error *error) {
  (void)error;
  irg_host *self = state;
  json_object_set_new(reply->body, "metrics", json_object());
  json_object_set_new(reply->body, "warnings", json_array());
  reply_reporter sink = {{sizeof sink.reporter, add_metric, set_source, add_warning, add_code},
                         .reply = reply->body};
  sha256_init(&sink.code);
  if (irg_json_get_bool(request->body, "with_memory")) {
    add_metric(&sink.reporter, irg_measures[IRG_MEASURE_MEMORY].key,
               (double)irg_peak_memory_bytes());
  }
  if (self->table.report) self->table.report(self->executable, &sink.reporter);
  if (sink.has_code) json_object_set_new(reply->body, "code", short_digest(&sink.code));
  return true;
}

typedef struct {
  irg_backend_profiler profiler;
  json_t *kernels;
  irg_text listing;
} reply_profiler;

static void add_kernel(irg_backend_profiler *profiler, const char *name, double calls, double ns) {
  if (!(calls >= 0 && calls < 0x1p62 && ns >= 0 && ns < 0x1p62)) return;
  json_array_append_new(((reply_profiler *)profiler)->kernels,
                        json_pack("{so sf sI}", "name", irg_json_text(name ? name : ""), "calls",
                                  calls, "ns", (json_int_t)llround(ns)));
}

static void add_listing(irg_backend_profiler *profiler, const char *text) {
  irg_text_append(&((reply_profiler *)profiler)->listing, text);
}

// A backend that cannot tell has not failed, so the reply says why.
static bool profile(void *state, const irg_message *request, irg_message *reply, irg_error *error) {
  irg_host *self = state;
  bool wants_listing = irg_json_get_bool(request->body, "wants_listing");
  reply_profiler sink = {{sizeof sink.profiler, add_kernel, wants_listing ? add_listing : NULL},
                         .kernels = json_array()};
  irg_backend_error report = {.size = sizeof report};
  if (!(self->table.profile
            ? irg_backend_call_ok(self->table.profile(self->executable, &sink.profiler, &report),
                                  &report, error)
            : irg_unsupported(error, "this backend does not time its kernels")))
    json_object_set_new(reply->body, "excuse", irg_json_text(error->message));
  json_object_set_new(reply->body, "kernels", sink.kernels);
  json_object_set_new(reply->body, "listing", irg_json_text(sink.listing.data));
  free(sink.listing.data);
  return true;
}

static bool write_reproducer(void *state, const irg_message *request, irg_message *reply,
                             irg_error *error) {
  irg_host *self = state;
  json_object_set_new(reply->body, "written", json_boolean(self->table.write_reproducer));
  if (!self->table.write_reproducer) return true;
  const char *folder = keep_bytes(self, request->body, "folder");
  double atol = irg_json_get_number(request->body, "atol");
  irg_backend_error failure = {.size = sizeof failure};
  irg_backend_code code = self->table.write_reproducer(self->backend, folder, atol, &failure);
  return irg_backend_call_ok(code, &failure, error);
}

static bool fetch(void *state, const irg_message *request, irg_message *reply, irg_error *error) {
  (void)request;
  irg_host *self = state;
  irg_tensor **outputs = IRG_NEW(irg_tensor *, self->output_count);
  irg_fetch_outcome outcome = IRG_FETCH_WHOLE;
  for (int i = 0; i < self->output_count && outcome == IRG_FETCH_WHOLE; i++) {
    outcome = irg_fetch_output(&self->table, self->executable, i, &outputs[i], error);
  }
  if (outcome == IRG_FETCH_DEFECTIVE) {
    json_object_set_new(reply->body, "defect", irg_wire_error(error));
  }
  bool ok = outcome == IRG_FETCH_WHOLE
                ? irg_shared_tensors_write(outputs, self->output_count, &reply->memfd, NULL, error)
                : outcome == IRG_FETCH_DEFECTIVE;
  irg_tensors_free(outputs, self->output_count);
  return ok;
}

static bool release(void *state, const irg_message *request, irg_message *reply, irg_error *error) {
  (void)request, (void)reply, (void)error;
  forget_program(state);
  return true;
}

static void clean_up(void *state) {
  irg_host *self = state;
  forget_program(self);
  if (self->is_open) self->table.close(self->backend);
  irg_backend_spec_free(&self->spec);
}

static const irg_verb verbs[] = {
    {"open_backend", open_backend},
    {"compile", compile},
    {"execute", execute},
    {"warm_up", irg_host_warm_up},
    {"sample", irg_host_sample},
    {"report", report_figures},
    {"profile", profile},
    {"write_reproducer", write_reproducer},
    {"fetch", fetch},
    {"release", release},
    {0},
};

const irg_role irg_host_role = {verbs, sizeof(irg_host), clean_up};
