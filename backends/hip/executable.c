#include "backends/hip/executable.h"

#include <limits.h>

#include "backends/hip/emulator/emulator.h"
#include "backends/hip/ops/ops.h"
#include "read/read.h"

struct hip_executable {
  hip_plan plan;
  int input_count, output_count;
  hip_view *inputs, *outputs;  // Dense.
  gfx_counters last_run;       // If it was emulated.
};

static bool read_shape(const irg_backend_tensor *input, irg_shape *out_shape) {
  *out_shape = (irg_shape){0};
  IRG_TRY(input->rank >= 0 && input->rank <= IRG_MAX_RANK);
  for (int d = 0; d < input->rank; d++) irg_shape_append(out_shape, input->dims[d]);
  return irg_shape_is_sane(out_shape) && irg_shape_is_static(out_shape);
}

static bool place_inputs(hip_executable *executable, const hip_scope *scope,
                         const irg_backend_program *program) {
  hip_plan *plan = scope->plan;
  const irg_region *body = &scope->function->body;
  if (program->input_count != (size_t)body->parameter_count) {
    return irg_fail(plan->error, "the program takes %d inputs, not %zu", body->parameter_count,
                    program->input_count);
  }
  executable->input_count = body->parameter_count;
  executable->inputs = IRG_ARENA_NEW(&plan->arena, hip_view, body->parameter_count);
  plan->op_name = "any op";
  for (int i = 0; i < body->parameter_count; i++) {
    const irg_backend_tensor *input = program->inputs[i];
    const irg_type *type = scope->function->types[body->parameters[i]];
    irg_shape shape;
    if (input->element != (int32_t)type->element || !read_shape(input, &shape) ||
        !irg_type_admits(type, &shape)) {
      return irg_fail(plan->error, "input %d is not a %s", i, irg_type_label(type).text);
    }
    hip_view view = input->data ? hip_upload(plan, type->element, &shape, input->data)
                                : hip_new(plan, type->element, &shape, false);
    view.buffer->needed_until = INT_MAX;
    scope->values[body->parameters[i]] = executable->inputs[i] = view;
  }
  return !plan->failed;
}

// A run pays for writing each output, even one that is a constant.
static bool place_outputs(hip_executable *executable, const hip_scope *scope) {
  hip_plan *plan = scope->plan;
  const irg_region *body = &scope->function->body;
  executable->output_count = body->yield_count;
  executable->outputs = IRG_ARENA_NEW(&plan->arena, hip_view, body->yield_count);
  for (int i = 0; i < body->yield_count && !plan->failed; i++) {
    hip_view view = executable->outputs[i] = scope->values[body->yields[i]];
    if (hip_view_is_dense(&view) && !view.buffer->is_constant) continue;
    executable->outputs[i] = hip_new(plan, view.element, &view.shape, false);
    hip_copy(plan, view, executable->outputs[i]);
  }
  return !plan->failed;
}

hip_executable *hip_compile(const hip_device *device, const irg_backend_program *program,
                            irg_error *error) {
  irg_module *module = irg_read_program((irg_view){program->text, program->text_length}, error);
  if (!module) return NULL;
  hip_executable *executable = IRG_NEW(hip_executable, 1);
  executable->plan = (hip_plan){.device = device, .error = error};
  const irg_function *function = module->functions.items[0];
  hip_scope scope = {&executable->plan, function, IRG_NEW(hip_view, function->value_count)};
  bool ok = place_inputs(executable, &scope, program);
  if (ok) hip_lower_function(&scope);
  // An empty run waits for the launches that fold constants.
  ok = ok && place_outputs(executable, &scope) &&
       hip_device_run(device, NULL, 0, 0, &(int64_t){0}, error);
  free(scope.values);
  irg_module_free(module);
  if (ok) return executable;
  hip_executable_free(executable);
  return NULL;
}

void hip_executable_free(hip_executable *executable) {
  if (!executable) return;
  hip_plan_free(&executable->plan);
  free(executable);
}

bool hip_executable_bind(hip_executable *executable, const irg_backend_tensor *const *inputs,
                         irg_error *error) {
  for (int i = 0; i < executable->input_count; i++) {
    const hip_view *view = &executable->inputs[i];
    irg_shape shape;
    if (inputs[i]->element != (int32_t)view->element || !read_shape(inputs[i], &shape) ||
        !irg_shape_equal(&shape, &view->shape)) {
      return irg_fail(error, "input %d is not the %s that it was compiled as", i,
                      irg_tensor_type_label(view->element, &view->shape).text);
    }
    if (view->buffer->is_constant) continue;
    IRG_TRY(hip_device_copy(executable->plan.device, view->buffer->address, inputs[i]->data,
                            view->buffer->size, hipMemcpyHostToDevice, error));
  }
  return true;
}

bool hip_executable_run(hip_executable *executable, int64_t count, int64_t *out_ns,
                        irg_error *error) {
  const hip_plan *plan = &executable->plan;
  const hip_device *device = plan->device;
  if (device->is_emulated) gfx_stream_take_counters(device->stream);
  IRG_TRY(hip_device_run(device, plan->launches.items, plan->launches.count, count, out_ns, error));
  if (device->is_emulated && count == 1)
    executable->last_run = gfx_stream_take_counters(device->stream);
  return true;
}

bool hip_executable_fetch(const hip_executable *executable, size_t index, irg_backend_sink *sink,
                          irg_error *error) {
  if (index >= (size_t)executable->output_count) {
    return irg_fail(error, "there is no output %zu", index);
  }
  const hip_view *view = &executable->outputs[index];
  void *out = sink->reserve(sink, (int32_t)view->element, view->shape.rank, view->shape.dims);
  if (!out && irg_shape_count(&view->shape) > 0) {
    return irg_fail(error, "output %zu is too large", index);
  }
  return hip_download(executable->plan.device, view, out, error);
}

void hip_executable_report(const hip_executable *executable, irg_backend_reporter *reporter) {
  const hip_plan *plan = &executable->plan;
  size_t bytes = 0;
  for (int i = 0; i < plan->constants.count; i++) bytes += plan->constants.items[i]->size;
  for (int i = 0; i < plan->variables.count; i++) bytes += plan->variables.items[i]->size;
  int registers = 0, lds_bytes = 0;
  for (int i = 0; i < plan->launches.count; i++) {
    registers = IRG_MAX(registers, plan->launches.items[i].kernel.register_count);
    lds_bytes = IRG_MAX(lds_bytes, plan->launches.items[i].kernel.lds_bytes);
  }
  reporter->metric(reporter, "peak_memory_bytes", (double)bytes);
  reporter->metric(reporter, "launches", plan->launches.count);
  reporter->metric(reporter, "vector_registers", registers);
  reporter->metric(reporter, "lds_bytes", lds_bytes);
  if (!plan->device->is_emulated) return;
  reporter->metric(reporter, "instructions", (double)executable->last_run.instructions);
  reporter->metric(reporter, "matrix_instructions",
                   (double)executable->last_run.matrix_instructions);
}
