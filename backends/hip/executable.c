#include "backends/hip/executable.h"

#include <limits.h>

#include "backends/hip/ops/ops.h"
#include "read/read.h"

struct hip_executable {
  hip_plan plan;
  int input_count, output_count;
  hip_view *inputs, *outputs;  // Dense.
  hip_run last_run;
  gfx_tally tally;  // Of one run, if it was emulated.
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
  // So that one that is worked out on the way to another is stored then.
  for (int i = 0; i < body->yield_count; i++)
    scope->values[body->yields[i]].buffer->wanted_until = INT_MAX;
  for (int i = 0; i < body->yield_count && !plan->failed; i++) {
    hip_view view = scope->values[body->yields[i]];
    executable->outputs[i] =
        view.buffer->is_constant ? hip_clone(plan, view, false) : hip_dense(plan, view);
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
  hip_scope scope = {&executable->plan, function, IRG_NEW(hip_view, function->value_count),
                     IRG_NEW(int, function->value_count)};
  bool ok = place_inputs(executable, &scope, program);
  if (ok) hip_lower_region(&scope, &function->body);
  // An empty run waits for the launches that fold constants.
  ok = ok && !scope.plan->failed && place_outputs(executable, &scope) &&
       hip_device_run(device, NULL, 0, &executable->last_run, error);
  free(scope.values);
  free(scope.last_uses);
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
  const gfx_controls *emulator = plan->device->runtime.emulator;
  if (emulator) emulator->take_tally();
  IRG_TRY(hip_device_run(plan->device, &plan->commands, count, &executable->last_run, error));
  if (emulator && count == 1) executable->tally = emulator->take_tally();
  *out_ns = executable->last_run.ns;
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

#define REPORT_TALLY(name) reporter->metric(reporter, #name, (double)executable->tally.name);

void hip_executable_report(const hip_executable *executable, irg_backend_reporter *reporter) {
  const hip_plan *plan = &executable->plan;
  size_t bytes = 0;
  for (int i = 0; i < plan->constants.count; i++) bytes += plan->constants.items[i]->size;
  for (int i = 0; i < plan->variables.count; i++) bytes += plan->variables.items[i]->size;
  reporter->metric(reporter, "peak_memory_bytes", (double)bytes);
  if (plan->device->runtime.emulator) {
    GFX_METRICS(REPORT_TALLY)
    return;
  }
  int registers = 0, lds_bytes = 0;
  for (int i = 0; i < plan->commands.count; i++) {
    registers = IRG_MAX(registers, plan->commands.items[i].launch.kernel.register_count);
    lds_bytes = IRG_MAX(lds_bytes, plan->commands.items[i].launch.kernel.lds_bytes);
  }
  reporter->metric(reporter, "launches", (double)executable->last_run.launches);
  reporter->metric(reporter, "vector_registers", registers);
  reporter->metric(reporter, "lds_bytes", lds_bytes);
}
