#include "backends/cpu/executable.h"

#include "backends/cpu/compiler/lower.h"
#include "read/read.h"

struct cpu_executable {
  irg_module *module;  // Holds the data of literals.
  irg_arena arena;
  IRG_VECTOR(void *) allocations;
  cpu_pool *pool;
  const cpu_step *steps;
  size_t input_count, output_count;
  cpu_node *inputs, *outputs;  // Dense views.
};

static bool read_input(const irg_backend_tensor *input, size_t index, irg_element element,
                       irg_shape *out_shape, irg_error *error) {
  if (input->element != (int32_t)element || input->rank < 0 || input->rank > IRG_MAX_RANK) {
    return irg_fail(error, "input %zu is not a tensor of %s", index, irg_element_name(element));
  }
  *out_shape = (irg_shape){0};
  for (int d = 0; d < input->rank; d++) irg_shape_append(out_shape, input->dims[d]);
  if (!irg_shape_is_sane(out_shape) || !irg_shape_is_static(out_shape)) {
    return irg_fail(error, "input %zu cannot have the shape %s", index,
                    irg_shape_label(out_shape).text);
  }
  return true;
}

static void lower_inputs(cpu_executable *executable, cpu_scope *scope,
                         const irg_backend_program *program) {
  cpu_builder *builder = scope->builder;
  const irg_region *body = &scope->function->body;
  if (program->input_count != (size_t)body->parameter_count) {
    cpu_invalid(builder, "the program takes %d inputs, not %zu", body->parameter_count,
                program->input_count);
  }
  executable->input_count = body->parameter_count;
  executable->inputs = IRG_ARENA_NEW(builder->arena, cpu_node, body->parameter_count);
  for (int i = 0; i < body->parameter_count && !builder->failed; i++) {
    const irg_backend_tensor *input = program->inputs[i];
    irg_element element = scope->function->types[body->parameters[i]]->element;
    irg_shape shape;
    builder->failed = !read_input(input, i, element, &shape, builder->error);
    if (builder->failed) return;
    cpu_buffer *buffer = cpu_buffer_borrow(
        builder, input->data ? CPU_BUFFER_CONSTANT : CPU_BUFFER_INPUT, input->data);
    cpu_node *view = cpu_view_of(builder, buffer, element, &shape);
    executable->inputs[i] = *view;
    cpu_bind(scope, body->parameters[i], view);
  }
}

static void lower_outputs(cpu_executable *executable, cpu_scope *scope) {
  cpu_builder *builder = scope->builder;
  const irg_region *body = &scope->function->body;
  executable->output_count = body->yield_count;
  executable->outputs = IRG_ARENA_NEW(builder->arena, cpu_node, body->yield_count);
  for (int i = 0; i < body->yield_count; i++) {
    cpu_node *node = scope->nodes[body->yields[i]];
    // A run pays for writing its outputs, as it does on any other backend.
    bool is_written = node->buffer->kind == CPU_BUFFER_PLANNED && cpu_is_dense(node);
    executable->outputs[i] = *(is_written ? node : cpu_copy(builder, node));
  }
  for (int i = 0; i < body->yield_count; i++)
    cpu_buffer_use(builder, executable->outputs[i].buffer);
}

cpu_executable *cpu_compile(const cpu_kernels *kernels, cpu_pool *pool,
                            const irg_backend_program *program, irg_error *error) {
  irg_module *module = irg_read_program((irg_view){program->text, program->text_length}, error);
  if (!module) return NULL;
  cpu_executable *executable = IRG_NEW(cpu_executable, 1);
  executable->module = module;
  executable->pool = pool;

  const irg_function *function = module->functions.items[0];
  cpu_value_facts *facts = cpu_analyze(function);
  cpu_builder builder = {
      .kernels = kernels, .pool = pool, .arena = &executable->arena, .error = error};
  cpu_scope scope = {&builder, function, facts, cpu_node_array(&builder, function->value_count)};
  lower_inputs(executable, &scope, program);
  cpu_lower_region(&scope, &function->body);
  if (!builder.failed) lower_outputs(executable, &scope);
  cpu_builder_finish(&builder);
  free(facts);

  executable->steps = builder.sequence.first;
  executable->allocations.items = builder.allocations.items;
  executable->allocations.count = builder.allocations.count;
  if (!builder.failed) return executable;
  cpu_executable_free(executable);
  return NULL;
}

void cpu_executable_free(cpu_executable *executable) {
  if (!executable) return;
  for (int i = 0; i < executable->allocations.count; i++) free(executable->allocations.items[i]);
  free(executable->allocations.items);
  irg_arena_free(&executable->arena);
  irg_module_free(executable->module);
  free(executable);
}

bool cpu_executable_bind(cpu_executable *executable, const irg_backend_tensor *const *inputs,
                         irg_error *error) {
  for (size_t i = 0; i < executable->input_count; i++) {
    const cpu_node *view = &executable->inputs[i];
    irg_shape shape;
    IRG_TRY(read_input(inputs[i], i, view->element, &shape, error));
    if (!irg_shape_equal(&shape, &view->shape)) {
      return irg_fail(error, "input %zu has the shape %s, but was compiled as %s", i,
                      irg_shape_label(&shape).text, irg_shape_label(&view->shape).text);
    }
    if (!view->constant) view->buffer->data = (char *)inputs[i]->data;
  }
  return true;
}

void cpu_executable_run(const cpu_executable *executable) {
  cpu_pool_run(executable->pool, executable->steps);
}

bool cpu_executable_fetch(const cpu_executable *executable, size_t index, irg_backend_sink *sink,
                          irg_error *error) {
  if (index >= executable->output_count) return irg_fail(error, "there is no output %zu", index);
  const cpu_node *view = &executable->outputs[index];
  size_t bytes = cpu_count(view) * cpu_bytes(view);
  void *out = sink->reserve(sink, (int32_t)view->element, view->shape.rank, view->shape.dims);
  if (bytes == 0) return true;
  if (!out) return irg_fail(error, "output %zu is too large, at %zu bytes", index, bytes);
  memcpy(out, view->buffer->data + view->offset * cpu_bytes(view), bytes);
  return true;
}
