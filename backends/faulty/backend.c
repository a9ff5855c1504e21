// A correct run on the reference engine with one planted fault, to test the harness itself.
#include "irgate/backend.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "backends/faulty/damage.h"
#include "backends/faulty/site.h"
#include "base/system.h"
#include "read/read.h"
#include "reference/fp8.h"
#include "tensor/abi.h"

typedef struct {
  planted_fault fault;  // FAULT_NONE if the program lacks its op.
  const irg_op *op;     // NULL if the fault is at the result.
  bool writes_fp8;      // At the place of the fault.
  irg_module *module;
  irg_reference *engine;
  int input_count, output_count;
  irg_tensor **inputs, **outputs;
} faulty_executable;

static irg_backend_code open_backend(const irg_backend_options *options, void **out_backend,
                                     irg_backend_error *out_error) {
  irg_error error;
  planted_fault fault;
  if (!fault_parse(options, &fault, &error)) return irg_abi_answer(false, &error, out_error);
  *out_backend = memcpy(IRG_NEW(planted_fault, 1), &fault, sizeof fault);
  return IRG_BACKEND_OK;
}

static void describe(void *backend, irg_backend_description *out_description) {
  const planted_fault *fault = backend;
  bool is_nameless = fault->names_op && fault->opcode == IRG_OP_COUNT;
  out_description->version =
      is_nameless ? IRGATE_VERSION " (no fault: no op has that name)" : IRGATE_VERSION;
  out_description->reads_locations = fault->line != 0;
}

static void release(void *handle) {
  faulty_executable *self = handle;
  irg_tensors_free(self->outputs, self->output_count);
  irg_tensors_free(self->inputs, self->input_count);
  irg_reference_free(self->engine);
  if (self->module) irg_module_free(self->module);
  free(self);
}

static void plant(faulty_executable *self, const irg_function *function) {
  planted_fault *fault = &self->fault;
  if (!fault_is_at_result(fault)) {
    self->op = fault_find_op(fault, function);
    if (!self->op) fault->kind = FAULT_NONE;
  }
  const double factors[FAULT_KIND_COUNT] = {
      [FAULT_SCALE] = fault_visible_factor(function), [FAULT_NUDGE] = 0.05, [FAULT_SLOW] = 4};
  if (fault->factor == 0) fault->factor = factors[fault->kind];
  for (int i = 0; i < (self->op ? self->op->result_count : self->output_count); i++) {
    irg_value result = self->op ? self->op->first_result + i : function->body.yields[i];
    irg_element element = function->types[result]->element;
    self->writes_fp8 |= irg_fp8_twin(element) != element;
  }
}

static bool load(faulty_executable *self, const irg_backend_program *program, irg_error *error) {
  IRG_TRY(self->module = irg_read_program((irg_view){program->text, program->text_length}, error));
  const irg_function *function = self->module->functions.items[0];
  self->input_count = function->body.parameter_count;
  self->output_count = function->body.yield_count;
  self->inputs = IRG_NEW(irg_tensor *, self->input_count);
  self->outputs = IRG_NEW(irg_tensor *, self->output_count);
  if (program->input_count != (size_t)self->input_count ||
      program->output_count != (size_t)self->output_count) {
    return irg_fail(error, "the program's text does not have the signature that came with it");
  }
  plant(self, function);
  self->engine = irg_reference_compile(function, error);
  return self->engine != NULL;
}

static irg_backend_code compile(void *backend, const irg_backend_program *program,
                                void **out_executable, irg_backend_error *out_error) {
  irg_error error;
  faulty_executable *self = IRG_NEW(faulty_executable, 1);
  self->fault = *(const planted_fault *)backend;
  bool ok = load(self, program, &error);
  if (!ok) release(self);
  *out_executable = ok ? self : NULL;
  return irg_abi_answer(ok, &error, out_error);
}

static irg_backend_code bind_inputs(void *handle, const irg_backend_tensor *const *inputs,
                                    irg_backend_error *out_error) {
  (void)out_error;
  faulty_executable *self = handle;
  irg_tensors_release(self->outputs, self->output_count);
  for (int i = 0; i < self->input_count; i++) {
    irg_shape shape = irg_shape_of_input(inputs[i]);
    irg_tensor_release(self->inputs[i]);
    self->inputs[i] = irg_tensor_borrow((irg_element)inputs[i]->element, &shape, inputs[i]->data);
  }
  return IRG_BACKEND_OK;
}

// With no core file, and past the handler that a sanitizer installs.
static void crash(void) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0});
  (void)signal(SIGSEGV, SIG_DFL);
  (void)raise(SIGSEGV);
}

static bool strike(void *context, const irg_op *op, irg_tamper_stage stage, irg_tensor **tensors,
                   int count, irg_error *error) {
  (void)op;
  const faulty_executable *self = context;
  if (self->fault.kind == FAULT_CRASH) crash();
  while (self->fault.kind == FAULT_HANG) pause();
  // To misread fp8 and then miswrite it would be two faults, which cancel.
  if (self->fault.kind == FAULT_FP8_FLAVOUR && stage == IRG_TAMPER_OPERANDS && self->writes_fp8) {
    return true;
  }
  return fault_damage(&self->fault, stage, tensors, count, error);
}

static bool run(faulty_executable *self, bool wide, irg_tensor **out_outputs, irg_error *error) {
  irg_reference_options options = {.wide = wide, .summation = IRG_SUM_BLOCKED};
  if (self->op) options.tamper = (irg_tamper){self->op, strike, .context = self};
  irg_tensor **inputs = IRG_NEW(irg_tensor *, self->input_count);
  for (int i = 0; i < self->input_count; i++) inputs[i] = irg_tensor_retain(self->inputs[i]);
  bool ok =
      (self->op || strike(self, NULL, IRG_TAMPER_OPERANDS, inputs, self->input_count, error)) &&
      irg_reference_run(self->engine, &options, inputs, out_outputs, error) &&
      (self->op || strike(self, NULL, IRG_TAMPER_RESULTS, out_outputs, self->output_count, error));
  irg_tensors_free(inputs, self->input_count);
  return ok;
}

// So that a study can tell a fault that was missed from one that did nothing.
static bool require_effect(faulty_executable *self, irg_error *error) {
  const double wide_noise = 1e-12;
  // In double precision nothing has a flavour.
  bool wide = self->fault.required == FAULT_CHANGES_TRUTH && self->fault.kind != FAULT_FP8_FLAVOUR;
  int count = self->output_count;
  irg_tensor **sound = IRG_NEW(irg_tensor *, count), **damaged = IRG_NEW(irg_tensor *, count);
  irg_reference_options options = {.wide = wide, .summation = IRG_SUM_BLOCKED};
  bool ok = irg_reference_run(self->engine, &options, self->inputs, sound, error) &&
            (!wide || run(self, true, damaged, error));
  bool shows = false;
  for (int i = 0; ok && i < count && !shows; i++) {
    shows = fault_shows(wide ? damaged[i] : self->outputs[i], sound[i], wide ? wide_noise : 0);
  }
  irg_tensors_free(damaged, count);
  irg_tensors_free(sound, count);
  return ok && (shows || irg_unsupported(error, "the fault changes no output"));
}

static irg_backend_code execute(void *handle, irg_backend_error *out_error) {
  faulty_executable *self = handle;
  int64_t start_ns = irg_now_ns();
  irg_tensors_release(self->outputs, self->output_count);
  irg_error error;
  bool ok = run(self, false, self->outputs, &error) &&
            (self->fault.required == FAULT_ANY_EFFECT || require_effect(self, &error));
  if (self->fault.kind == FAULT_SLOW) {
    // It spins, because a sleep is too coarse for a short program.
    double due_ns = (double)(irg_now_ns() - start_ns) * self->fault.factor;
    while ((double)(irg_now_ns() - start_ns) < due_ns) continue;
  }
  return irg_abi_answer(ok, &error, out_error);
}

static irg_backend_code fetch(void *handle, size_t index, irg_backend_sink *sink,
                              irg_backend_error *out_error) {
  const irg_tensor *output = ((const faulty_executable *)handle)->outputs[index];
  void *memory = sink->reserve(sink, output->element, output->shape.rank, output->shape.dims);
  if (memory) memcpy(memory, output->data, irg_tensor_bytes(output));
  irg_error error;
  bool ok = memory || !output->count || irg_fail(&error, "no room for output %zu", index);
  return irg_abi_answer(ok, &error, out_error);
}

const irg_backend_table *irgate_backend(void) {
  static const irg_backend_table table = {
      .size = sizeof table,
      .open = open_backend,
      .describe = describe,
      .compile = compile,
      .bind = bind_inputs,
      .execute = execute,
      .fetch = fetch,
      .release = release,
      .close = free,
  };
  return &table;
}
