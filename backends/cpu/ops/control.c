// Loops and branches: steps that run sequences of other steps, on buffers planned with the rest.
#include "backends/cpu/compiler/eager.h"
#include "backends/cpu/compiler/tape.h"
#include "backends/cpu/ops/ops.h"

// Steps go to a sequence of their own until `leave`, which returns its first.
static cpu_sequence enter(cpu_builder *builder) {
  cpu_sequence outer = builder->sequence;
  builder->sequence = (cpu_sequence){0};
  builder->depth++;
  return outer;
}

static const cpu_step *leave(cpu_builder *builder, cpu_sequence outer) {
  const cpu_step *first = builder->sequence.first;
  builder->sequence = outer;
  builder->depth--;
  return first;
}

static void require_shape(cpu_builder *builder, const cpu_node *yielded, const irg_shape *shape) {
  if (!irg_shape_equal(&yielded->shape, shape)) cpu_require_eager(builder);
}

static void store_yield(cpu_builder *builder, cpu_node *destination, cpu_node *yielded) {
  require_shape(builder, yielded, &destination->shape);
  cpu_store(builder, destination, yielded);
}

typedef struct {
  cpu_stream selector;  // An i32.
  const cpu_step **branches;
  int branch_count;
} branch_step;

static uint32_t chosen(const void *selector, int branch_count) {
  return IRG_MIN(*(const uint32_t *)selector, (uint32_t)branch_count - 1);
}

static void run_branch(const void *context, int64_t task, const cpu_worker *worker) {
  (void)task;
  const branch_step *step = context;
  cpu_pool_run(worker->pool,
               step->branches[chosen(cpu_stream_origin(&step->selector), step->branch_count)]);
}

void cpu_lower_branch(cpu_builder *builder, const cpu_op *op) {
  const irg_op *source = op->source;
  cpu_node *selector = source->opcode == IRG_OP_IF ? cpu_unary(builder, IRG_OP_NOT, op->operands[0])
                                                   : op->operands[0];
  selector = cpu_materialize(builder, cpu_convert(builder, selector, IRG_I32));
  if (builder->is_eager) {
    const char *index = cpu_constant_data(builder, selector);
    if (index)
      cpu_evaluate_once(builder, op, &source->regions[chosen(index, source->region_count)]);
    return;
  }
  branch_step step = {cpu_stream_of(builder, selector),
                      IRG_ARENA_NEW(builder->arena, const cpu_step *, source->region_count),
                      source->region_count};

  for (int r = 0; r < source->region_count; r++) {
    const irg_region *region = &source->regions[r];
    cpu_sequence outer = enter(builder);
    cpu_lower_region(op->scope, region);
    for (int i = 0; i < region->yield_count && !builder->failed; i++) {
      cpu_node *yielded = op->scope->nodes[region->yields[i]];
      if (r == 0) {
        op->results[i] = cpu_allocate(builder, yielded->element, &yielded->shape);
        op->results[i]->buffer->depth--;
      }
      store_yield(builder, op->results[i], yielded);
    }
    step.branches[r] = leave(builder, outer);
  }
  cpu_emit(builder, run_branch, &step, sizeof step, 1, 0);
}

typedef struct {
  const cpu_step *condition, *body;
  cpu_stream proceeds;
} while_step;

static void run_while(const void *context, int64_t task, const cpu_worker *worker) {
  (void)task;
  const while_step *step = context;
  cpu_translation *condition = cpu_translation_of(step->condition);
  cpu_translation *body = cpu_translation_of(step->body);
  for (;;) {
    condition ? condition() : cpu_pool_run(worker->pool, step->condition);
    if (!*cpu_stream_origin(&step->proceeds)) return;
    body ? body() : cpu_pool_run(worker->pool, step->body);
  }
}

// The values that a loop carries from one step to the next.
typedef struct {
  int count;
  const irg_value *parameters, *yields;  // Of the body.
  cpu_node **nodes;                      // Dense views.
  int first_step;
} loop_state;

static bool is_invariant(const loop_state *state, int index) {
  return state->yields[index] == state->parameters[index];
}

// The state starts as the op's last operands, and ends as its last results.
static loop_state open_loop(cpu_builder *builder, const cpu_op *op, const irg_region *body,
                            int count) {
  loop_state state = {
      .count = count,
      .parameters = body->parameters + body->parameter_count - count,
      .yields = body->yields + body->yield_count - count,
      .nodes = op->results + op->source->result_count - count,
  };
  for (int i = 0; i < count; i++) {
    int operand = op->source->operand_count - count + i;
    state.nodes[i] = is_invariant(&state, i) ? cpu_materialize(builder, op->operands[operand])
                                             : cpu_writable_operand(builder, op, operand);
  }
  state.first_step = builder->step_count;
  return state;
}

// Only the body may update the state in place: the condition reads it before each step.
static void hand_state_to_depth(const loop_state *state, int depth) {
  for (int i = 0; i < state->count; i++) {
    if (!is_invariant(state, i)) state->nodes[i]->buffer->depth = depth;
  }
}

static void lower_body(const cpu_op *op, const irg_region *body, const loop_state *state,
                       cpu_sequence *outer) {
  cpu_builder *builder = op->scope->builder;
  int depth = builder->depth;
  cpu_loop enclosing = builder->loop;
  builder->loop = (cpu_loop){outer, state->first_step, depth};
  for (int i = 0; i < state->count; i++) cpu_bind(op->scope, state->parameters[i], state->nodes[i]);
  hand_state_to_depth(state, depth);
  cpu_lower_region(op->scope, body);
  hand_state_to_depth(state, depth - 1);
  builder->loop = enclosing;
}

// The state is assigned all at once, so a new value that still lies in it is copied out first.
static void update_state(cpu_builder *builder, const cpu_op *op, const loop_state *state) {
  cpu_node **next = cpu_node_array(builder, state->count);
  for (int i = 0; i < state->count && !builder->failed; i++) {
    const cpu_node *old = state->nodes[i];
    cpu_node *yielded = op->scope->nodes[state->yields[i]];
    bool is_in_place = yielded->buffer == old->buffer && yielded->offset == old->offset &&
                       cpu_is_dense(yielded) && irg_shape_equal(&yielded->shape, &old->shape);
    if (is_invariant(state, i) || is_in_place) continue;
    bool lies_in_state = false;
    for (int j = 0; j < state->count; j++)
      lies_in_state |= !is_invariant(state, j) && yielded->buffer == state->nodes[j]->buffer;
    next[i] = lies_in_state ? cpu_copy(builder, yielded) : yielded;
  }
  for (int i = 0; i < state->count; i++) {
    if (next[i]) store_yield(builder, state->nodes[i], next[i]);
  }
}

static void close_loop(cpu_builder *builder, const loop_state *state) {
  for (int i = 0; i < state->count; i++) cpu_buffer_use(builder, state->nodes[i]->buffer);
  cpu_builder_close_loop(builder, state->first_step);
}

void cpu_lower_while(cpu_builder *builder, const cpu_op *op) {
  if (builder->is_eager) {
    cpu_evaluate_while(builder, op);
    return;
  }
  const irg_region *condition = &op->source->regions[0];
  const irg_region *body = &op->source->regions[1];
  loop_state state = open_loop(builder, op, body, op->source->result_count);
  while_step step = {0};

  cpu_sequence outer = enter(builder);
  for (int i = 0; i < state.count; i++)
    cpu_bind(op->scope, condition->parameters[i], state.nodes[i]);
  cpu_lower_region(op->scope, condition);
  if (!builder->failed)
    step.proceeds = cpu_stream_of(builder, op->scope->nodes[condition->yields[0]]);
  step.condition = leave(builder, outer);

  outer = enter(builder);
  lower_body(op, body, &state, &outer);
  update_state(builder, op, &state);
  step.body = leave(builder, outer);
  close_loop(builder, &state);
  cpu_emit(builder, run_while, &step, sizeof step, 1, 0);
}

typedef struct {
  const cpu_step *body;
  cpu_stream index;  // An i64.
  int64_t length;
  bool reversed;
} scan_step;

static void run_scan(const void *context, int64_t task, const cpu_worker *worker) {
  (void)task;
  const scan_step *step = context;
  for (int64_t i = 0; i < step->length; i++) {
    *(int64_t *)cpu_stream_origin(&step->index) = step->reversed ? step->length - 1 - i : i;
    cpu_pool_run(worker->pool, step->body);
  }
}

// Copies between a dense view and the slice of `whole` at `index` along a dimension.
static void copy_slice(cpu_builder *builder, cpu_node *whole, int dimension, cpu_node *index,
                       const cpu_node *slice, bool into_whole) {
  cpu_node *distance = cpu_binary_with(builder, IRG_OP_MULTIPLY, index, whole->strides[dimension]);
  cpu_copy_windows(builder, cpu_slice(builder, whole, dimension, 0, 1, 1), distance, slice,
                   into_whole);
}

void cpu_lower_scan(cpu_builder *builder, const cpu_op *op) {
  if (builder->is_eager) {
    cpu_evaluate_scan(builder, op);
    return;
  }
  const irg_op *source = op->source;
  const irg_region *body = source->regions;
  int dimension = (int)irg_op_integer(source, IRG_ATTR_DIMENSION);
  int input_count = irg_op_scan_input_count(op->scope->function, source);
  int carry_count = source->operand_count - input_count;
  int output_count = source->result_count - carry_count;
  cpu_node *index = cpu_allocate(builder, IRG_I64, CPU_SCALAR_SHAPE);

  for (int i = 0; i < input_count; i++) cpu_materialize(builder, op->operands[i]);
  // What is written before the loop keeps its memory for all of it.
  for (int i = 0; i < output_count; i++) {
    op->results[i] = cpu_allocate(builder, op->result_types[i].element, &op->result_types[i].shape);
    cpu_store(builder, op->results[i], cpu_integer(builder, op->result_types[i].element, 0));
  }
  cpu_store(builder, index, cpu_integer(builder, IRG_I64, 0));
  loop_state state = open_loop(builder, op, body, carry_count);

  cpu_sequence outer = enter(builder);
  for (int i = 0; i < input_count; i++) {
    cpu_node *input = op->operands[i];
    irg_shape shape = cpu_shape_without(&input->shape, dimension);
    cpu_node *slice = cpu_allocate(builder, input->element, &shape);
    copy_slice(builder, input, dimension, index, slice, false);
    cpu_bind(op->scope, body->parameters[i], slice);
  }
  lower_body(op, body, &state, &outer);
  for (int i = 0; i < output_count && !builder->failed; i++) {
    cpu_node *slice = cpu_dense(builder, op->scope->nodes[body->yields[i]]);
    irg_shape shape = cpu_shape_without(&op->results[i]->shape, dimension);
    require_shape(builder, slice, &shape);
    copy_slice(builder, op->results[i], dimension, index, slice, true);
  }
  update_state(builder, op, &state);
  scan_step step = {leave(builder, outer), cpu_stream_of(builder, index),
                    op->operands[0]->shape.dims[dimension],
                    irg_op_integer(source, IRG_ATTR_IS_REVERSE) != 0};
  close_loop(builder, &state);
  cpu_emit(builder, run_scan, &step, sizeof step, 1, 0);
}

void cpu_lower_optimization_barrier(cpu_builder *builder, const cpu_op *op) {
  (void)builder;
  for (int i = 0; i < op->source->result_count; i++) op->results[i] = op->operands[i];
}
