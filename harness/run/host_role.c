// The worker that hosts a backend. backend.c is the parent's side of these requests.
#include <dlfcn.h>
#include <malloc.h>

#include "base/system.h"
#include "run/fetch.h"
#include "run/serve.h"
#include "run/spec.h"

// Warming up ends after the fewest executions that take the shortest time, or at the longest time.
enum { WARM_UP_EXECUTIONS = 2, SHORTEST_WARM_UP_NS = 50000, LONGEST_WARM_UP_NS = 500000000 };

// What the first release of the ABI had. Later members must be checked against the table's size.
#define SMALLEST_TABLE_BYTES (offsetof(irg_backend_table, close) + sizeof(void (*)(void)))

typedef struct {
  irg_backend_spec spec;
  const irg_backend_table *table;
  void *backend;
  bool is_open;

  irg_parcel_contents data;  // The inputs, and then the text.
  irg_arena arena;           // Their descriptions.
  int output_count;
  void *executable;
  bool is_compiled;
} host;

static bool load_table(host *self, irg_error *error) {
  const char *path = self->spec.library;
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);  // Never closed: it may have threads.
  if (!library) return irg_fail(error, "%s", dlerror());
  const irg_backend_table *(*entry)(void) = NULL;
  *(void **)&entry = dlsym(library, "irgate_backend");
  if (!entry) return irg_fail(error, "%s is not a backend: it exports no irgate_backend", path);
  const irg_backend_table *table = self->table = entry();
  bool whole = table && table->size >= SMALLEST_TABLE_BYTES && table->open && table->describe &&
               table->compile && table->bind && table->execute && table->fetch && table->release &&
               table->close;
  return whole || irg_fail(error, "%s: its irg_backend_table lacks its size or a function", path);
}

static bool open_backend(void *state, const irg_message *request, irg_message *reply,
                         irg_error *error) {
  host *self = state;
  char *text = irg_wire_take_bytes(json_object_get(request->body, "spec"));
  bool parsed = irg_backend_spec_parse(text, &self->spec, error);
  free(text);
  IRG_TRY(parsed);
  // The parent's choice stands, even if the program has moved since.
  free(self->spec.library);
  self->spec.library = irg_wire_take_bytes(json_object_get(request->body, "library"));
  IRG_TRY(load_table(self, error));

  irg_backend_options options = {sizeof options, self->spec.keys.count,
                                 (const char *const *)self->spec.keys.items,
                                 (const char *const *)self->spec.values.items};
  irg_backend_error report = {.size = sizeof report};
  IRG_TRY(
      irg_backend_call_ok(self->table->open(&options, &self->backend, &report), &report, error));
  self->is_open = true;

  irg_backend_description description = {.size = sizeof description};
  self->table->describe(self->backend, &description);
  json_object_set_new(reply->body, "version", irg_json_text(description.version));
  json_object_set_new(reply->body, "emulated", json_boolean(description.emulated));
  return true;
}

static int input_count(const host *self) { return self->data.count - 1; }

// With `weights`, a list of booleans, only those inputs show their data.
static const irg_backend_tensor *const *describe_inputs(host *self, const json_t *weights) {
  int count = input_count(self);
  irg_backend_tensor *tensors = IRG_ARENA_NEW(&self->arena, irg_backend_tensor, count);
  const irg_backend_tensor **list = IRG_ARENA_NEW(&self->arena, const irg_backend_tensor *, count);
  for (int i = 0; i < count; i++) {
    const irg_tensor *input = self->data.tensors[i];
    tensors[i] = (irg_backend_tensor){
        .size = sizeof tensors[i],
        .element = input->element,
        .rank = input->shape.rank,
        .dims = input->shape.dims,
        .data = !weights || json_is_true(json_array_get(weights, i)) ? input->data : NULL,
        .byte_count = irg_tensor_bytes(input),
    };
    list[i] = &tensors[i];
  }
  return list;
}

static void forget_program(host *self) {
  if (self->is_compiled) self->table->release(self->executable);
  self->is_compiled = false;
  irg_parcel_contents_free(&self->data);
  irg_arena_free(&self->arena);
}

static bool compile(void *state, const irg_message *request, irg_message *reply, irg_error *error) {
  host *self = state;
  forget_program(self);
  if (irg_json_get_bool(request->body, "measure_memory")) {
    malloc_trim(0);  // The peak must not depend on the cases that came before.
    irg_peak_memory_reset();
  }
  IRG_TRY(irg_parcel_unpack(request->parcel, &self->data, error));
  const irg_tensor *text = self->data.tensors[input_count(self)];
  self->output_count = (int)irg_json_get_integer(request->body, "output_count");
  irg_backend_program program = {
      .size = sizeof program,
      .text = text->data,
      .text_length = text->count - 1,
      .input_count = input_count(self),
      .inputs = describe_inputs(self, json_object_get(request->body, "weights")),
      .output_count = self->output_count,
  };
  irg_backend_error report = {.size = sizeof report};
  int64_t start_ns = irg_now_ns();
  irg_backend_code code = self->table->compile(self->backend, &program, &self->executable, &report);
  json_object_set_new(reply->body, "ns", json_integer(IRG_MAX(irg_now_ns() - start_ns, 1)));
  self->is_compiled = code == IRG_BACKEND_OK;
  return irg_backend_call_ok(code, &report, error);
}

static bool bind_inputs(host *self, irg_error *error) {
  irg_backend_error report = {.size = sizeof report};
  irg_backend_code code = self->table->bind(self->executable, describe_inputs(self, NULL), &report);
  return irg_backend_call_ok(code, &report, error);
}

// Gives the mean time of `batch` executions.
static bool time_executions(host *self, int64_t batch, int64_t *out_ns, irg_error *error) {
  irg_backend_error report = {.size = sizeof report};
  irg_backend_code code = IRG_BACKEND_OK;
  int64_t start_ns = irg_now_ns();
  for (int64_t i = 0; i < batch && code == IRG_BACKEND_OK; i++) {
    code = self->table->execute(self->executable, &report);
  }
  int64_t mean_ns = (irg_now_ns() - start_ns + batch / 2) / batch;
  *out_ns = IRG_MAX(mean_ns, 1);
  return irg_backend_call_ok(code, &report, error);
}

static bool execute(void *state, const irg_message *request, irg_message *reply, irg_error *error) {
  (void)request;
  int64_t ns = 0;
  IRG_TRY(bind_inputs(state, error) && time_executions(state, 1, &ns, error));
  json_object_set_new(reply->body, "ns", json_integer(ns));
  return true;
}

static bool warm_up(void *state, const irg_message *request, irg_message *reply, irg_error *error) {
  (void)request;
  IRG_TRY(bind_inputs(state, error));
  int64_t best_ns = INT64_MAX;
  int64_t start_ns = irg_now_ns();
  for (int executions = 1;; executions++) {
    int64_t ns = 0;
    IRG_TRY(time_executions(state, 1, &ns, error));
    best_ns = IRG_MIN(best_ns, ns);
    int64_t spent_ns = irg_now_ns() - start_ns;
    if (spent_ns >= (executions < WARM_UP_EXECUTIONS ? LONGEST_WARM_UP_NS : SHORTEST_WARM_UP_NS)) {
      break;
    }
  }
  json_object_set_new(reply->body, "ns", json_integer(best_ns));
  return true;
}

static bool sample(void *state, const irg_message *request, irg_message *reply, irg_error *error) {
  int64_t batch = irg_json_get_integer(request->body, "batch");
  json_t *samples = json_array();
  json_object_set_new(reply->body, "samples", samples);
  for (int64_t left = irg_json_get_integer(request->body, "count"); left > 0; left--) {
    int64_t ns = 0;
    IRG_TRY(time_executions(state, batch, &ns, error));
    json_array_append_new(samples, json_integer(ns));
  }
  return true;
}

static bool peak_memory(void *state, const irg_message *request, irg_message *reply,
                        irg_error *error) {
  (void)state, (void)request, (void)error;
  json_object_set_new(reply->body, "bytes", json_integer(irg_peak_memory_bytes()));
  return true;
}

static bool fetch(void *state, const irg_message *request, irg_message *reply, irg_error *error) {
  (void)request;
  host *self = state;
  irg_tensor **outputs = IRG_NEW(irg_tensor *, self->output_count);
  irg_fetch_outcome outcome = IRG_FETCH_WHOLE;
  for (int i = 0; i < self->output_count && outcome == IRG_FETCH_WHOLE; i++) {
    outcome = irg_fetch_output(self->table, self->executable, i, &outputs[i], error);
  }
  if (outcome == IRG_FETCH_DEFECTIVE) {
    json_object_set_new(reply->body, "defect", irg_wire_error(error));
  }
  bool ok = outcome == IRG_FETCH_WHOLE
                ? irg_parcel_pack(outputs, self->output_count, &reply->parcel, error)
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
  host *self = state;
  forget_program(self);
  if (self->is_open) self->table->close(self->backend);
  irg_backend_spec_free(&self->spec);
}

static const irg_verb verbs[] = {
    {"open_backend", open_backend},
    {"compile", compile},
    {"execute", execute},
    {"warm_up", warm_up},
    {"sample", sample},
    {"peak_memory", peak_memory},
    {"fetch", fetch},
    {"release", release},
    {0},
};

const irg_role irg_host_role = {verbs, sizeof(host), clean_up};
