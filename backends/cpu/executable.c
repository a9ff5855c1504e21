#include "backends/cpu/executable.h"

#include "backends/cpu/compiler/lower.h"
#include "read/read.h"

// The most elements of an input that is taken for a list of sizes.
enum { MOST_SIZES = IRG_MAX_RANK };

typedef struct {
  irg_shape shape;
  const void *data;  // A weight's from the start, and any other's once it is bound.
  bool is_weight;
  bool holds_sizes;
  cpu_buffer *buffer;
} program_input;

struct cpu_executable {
  const cpu_kernels *kernels;
  cpu_pool *pool;
  unsigned disabled, applied;
  irg_module *module;  // Holds the data of literals.
  const irg_function *function;
  cpu_value_facts *facts;
  program_input *inputs;
  bool awaits_sizes;  // Then it is lowered at each bind, for the sizes that the inputs hold.
  bool is_eager;      // Then it is lowered at each run.
  cpu_run_state run;

  irg_arena arena;
  cpu_allocations allocations;
  const cpu_step *steps;
  cpu_node *outputs;  // Dense views.
};

static irg_element input_element(const cpu_executable *executable, int index) {
  return executable->function->types[executable->function->body.parameters[index]]->element;
}

static bool read_shape(const cpu_executable *executable, const irg_backend_tensor *input, int index,
                       irg_shape *out_shape, irg_error *error) {
  irg_element element = input_element(executable, index);
  if (input->element != (int32_t)element || input->rank < 0 || input->rank > IRG_MAX_RANK) {
    return irg_fail(error, "input %d is not a tensor of %s", index, irg_element_name(element));
  }
  *out_shape = (irg_shape){0};
  for (int d = 0; d < input->rank; d++) irg_shape_append(out_shape, input->dims[d]);
  if (!irg_shape_is_sane(out_shape) || !irg_shape_is_static(out_shape)) {
    return irg_fail(error, "input %d cannot have the shape %s", index,
                    irg_shape_label(out_shape).text);
  }
  return true;
}

static bool read_inputs(cpu_executable *executable, const irg_backend_program *program,
                        irg_error *error) {
  const irg_region *body = &executable->function->body;
  if (program->input_count != (size_t)body->parameter_count) {
    return irg_fail(error, "the program takes %d inputs, not %zu", body->parameter_count,
                    program->input_count);
  }
  executable->inputs = IRG_NEW(program_input, body->parameter_count);
  for (int i = 0; i < body->parameter_count; i++) {
    program_input *input = &executable->inputs[i];
    IRG_TRY(read_shape(executable, program->inputs[i], i, &input->shape, error));
    input->data = program->inputs[i]->data;
    input->is_weight = input->data != NULL;
    input->holds_sizes = !input->is_weight && executable->facts[body->parameters[i]].sets_size &&
                         irg_element_is(input_element(executable, i), IRG_KIND_INTEGER) &&
                         irg_shape_count(&input->shape) <= MOST_SIZES;
    executable->awaits_sizes |= input->holds_sizes;
  }
  return true;
}

static void lower_inputs(cpu_executable *executable, cpu_scope *scope) {
  const irg_region *body = &scope->function->body;
  for (int i = 0; i < body->parameter_count; i++) {
    program_input *input = &executable->inputs[i];
    bool is_known = input->is_weight || input->holds_sizes || executable->is_eager;
    input->buffer = cpu_buffer_borrow(
        scope->builder, is_known ? CPU_BUFFER_CONSTANT : CPU_BUFFER_INPUT, input->data);
    cpu_bind(
        scope, body->parameters[i],
        cpu_view_of(scope->builder, input->buffer, input_element(executable, i), &input->shape));
  }
}

static void lower_outputs(cpu_executable *executable, cpu_scope *scope) {
  cpu_builder *builder = scope->builder;
  const irg_region *body = &scope->function->body;

  executable->outputs = IRG_ARENA_NEW(builder->arena, cpu_node, body->yield_count);
  for (int i = 0; i < body->yield_count; i++) {
    cpu_node *node = scope->nodes[body->yields[i]];
    // A run pays for writing its outputs, as it does on any other backend.
    bool is_written = node->buffer->kind == CPU_BUFFER_PLANNED && cpu_is_dense(node);
    executable->outputs[i] = *(is_written ? node : cpu_copy(builder, node));
  }
  builder->folding = false;
  for (int i = 0; i < body->yield_count; i++)
    cpu_buffer_use(builder, executable->outputs[i].buffer);
}

static void discard_translations(cpu_run_state *run) {
  while (run->translations.count > 0)
    cpu_machine_code_free(&run->translations.items[--run->translations.count]);
}

static void discard_steps(cpu_executable *executable) {
  discard_translations(&executable->run);
  cpu_allocations_free(&executable->allocations);
  irg_arena_free(&executable->arena);
  executable->arena = (irg_arena){0};
}

// If the program turns out to need eager evaluation, this succeeds with no steps.
static bool lower(cpu_executable *executable, irg_error *error) {
  discard_steps(executable);
  const irg_function *function = executable->function;
  cpu_builder builder = {.kernels = executable->kernels,
                         .pool = executable->pool,
                         .arena = &executable->arena,
                         .run = &executable->run,
                         .error = error,
                         .disabled = executable->disabled};
  if (executable->is_eager) builder = cpu_eager_builder(&builder, &executable->arena);
  cpu_scope scope = {&builder, function, executable->facts,
                     cpu_node_array(&builder, function->value_count)};
  lower_inputs(executable, &scope);
  cpu_lower_region(&scope, &function->body);
  if (!builder.failed) lower_outputs(executable, &scope);
  cpu_builder_finish(&builder);
  executable->steps = builder.sequence.first;
  executable->allocations = builder.allocations;
  executable->applied = builder.applied;
  executable->is_eager |= builder.needs_eager;
  return !builder.failed || builder.needs_eager;
}

cpu_executable *cpu_compile(const cpu_kernels *kernels, cpu_pool *pool, unsigned disabled,
                            const irg_backend_program *program, irg_error *error) {
  irg_module *module = irg_read_program((irg_view){program->text, program->text_length}, error);
  if (!module) return NULL;
  cpu_executable *executable = IRG_NEW(cpu_executable, 1);
  executable->kernels = kernels;
  executable->pool = pool;
  executable->disabled = disabled;
  executable->module = module;
  executable->function = module->functions.items[0];
  executable->facts = cpu_analyze(executable->function);
  if (read_inputs(executable, program, error) &&
      (executable->awaits_sizes || lower(executable, error)))
    return executable;
  cpu_executable_free(executable);
  return NULL;
}

void cpu_executable_free(cpu_executable *executable) {
  if (!executable) return;
  discard_steps(executable);
  free(executable->run.messages.items);
  free(executable->run.translations.items);
  free(executable->inputs);
  free(executable->facts);
  irg_module_free(executable->module);
  free(executable);
}

unsigned cpu_executable_applied(const cpu_executable *executable) { return executable->applied; }

bool cpu_executable_bind(cpu_executable *executable, const irg_backend_tensor *const *inputs,
                         irg_error *error) {
  int count = executable->function->body.parameter_count;
  for (int i = 0; i < count; i++) {
    const irg_shape *compiled = &executable->inputs[i].shape;
    irg_shape shape;
    IRG_TRY(read_shape(executable, inputs[i], i, &shape, error));
    if (!irg_shape_equal(&shape, compiled)) {
      return irg_fail(error, "input %d has the shape %s, but was compiled as %s", i,
                      irg_shape_label(&shape).text, irg_shape_label(compiled).text);
    }
  }
  for (int i = 0; i < count; i++) executable->inputs[i].data = inputs[i]->data;
  executable->run.bindings++;
  discard_translations(&executable->run);
  if (executable->is_eager) return true;
  if (executable->awaits_sizes) return lower(executable, error);
  for (int i = 0; i < count; i++)
    executable->inputs[i].buffer->memory.data = (char *)inputs[i]->data;
  return true;
}

bool cpu_executable_run(cpu_executable *executable, irg_error *error) {
  cpu_run_state *run = &executable->run;
  run->draws = 0;
  bool ok = !executable->is_eager || lower(executable, error);
  if (ok) cpu_pool_run(executable->pool, executable->steps);
  while (run->messages.count > 0)
    irg_tensor_release(run->messages.items[--run->messages.count].tensor);
  if (!run->failed) return ok;
  *error = run->error;
  run->failed = false;
  return false;
}

bool cpu_executable_fetch(const cpu_executable *executable, size_t index, irg_backend_sink *sink,
                          irg_error *error) {
  if (index >= (size_t)executable->function->body.yield_count)
    return irg_fail(error, "there is no output %zu", index);
  const cpu_node *view = &executable->outputs[index];
  size_t bytes = cpu_count(view) * cpu_bytes(view);
  void *out = sink->reserve(sink, (int32_t)view->element, view->shape.rank, view->shape.dims);
  if (bytes == 0) return true;
  if (!out) return irg_fail(error, "output %zu is too large, at %zu bytes", index, bytes);
  memcpy(out, view->buffer->memory.data + view->offset * cpu_bytes(view), bytes);
  return true;
}
