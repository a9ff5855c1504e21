// Loops and branches: steps that run sequences of other steps, on buffers planned with the rest.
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

static void store_yield(cpu_builder *builder, const cpu_op *op, cpu_node *destination,
                        cpu_node *yielded) {
  if (!irg_shape_equal(&destination->shape, &yielded->shape)) {
    cpu_unsupported(builder, "the cpu backend lacks %s with shapes that depend on data",
                    irg_opcode_name(op->source->opcode));
  }
  cpu_store(builder, destination, yielded);
}

typedef struct {
  cpu_stream selector;  // An i32.
  const cpu_step **branches;
  int branch_count;
} branch_step;

static void run_branch(const void *context, int64_t task, const cpu_worker *worker) {
  (void)task;
  const branch_step *step = context;
  uint32_t chosen = *(const uint32_t *)cpu_stream_origin(&step->selector);
  cpu_pool_run(worker->pool, step->branches[IRG_MIN(chosen, (uint32_t)step->branch_count - 1)]);
}

void cpu_lower_branch(cpu_builder *builder, const cpu_op *op) {
  const irg_op *source = op->source;
  cpu_node *selector = source->opcode == IRG_OP_IF ? cpu_unary(builder, IRG_OP_NOT, op->operands[0])
                                                   : op->operands[0];
  selector = cpu_materialize(builder, cpu_convert(builder, selector, IRG_I32));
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
      store_yield(builder, op, op->results[i], yielded);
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
  for (;;) {
    cpu_pool_run(worker->pool, step->condition);
    if (!*cpu_stream_origin(&step->proceeds)) return;
    cpu_pool_run(worker->pool, step->body);
  }
}

static bool is_invariant(const irg_region *body, int index) {
  return body->yields[index] == body->parameters[index];
}

static void lower_loop_region(const cpu_op *op, const irg_region *region) {
  for (int i = 0; i < region->parameter_count; i++)
    cpu_bind(op->scope, region->parameters[i], op->results[i]);
  cpu_lower_region(op->scope, region);
}

// The state is assigned all at once, so a new value that still lies in it is copied out first.
static void update_state(cpu_builder *builder, const cpu_op *op, const irg_region *body) {
  cpu_node **state = op->results;
  cpu_node **next = cpu_node_array(builder, body->yield_count);
  for (int i = 0; i < body->yield_count; i++) {
    cpu_node *yielded = op->scope->nodes[body->yields[i]];
    bool is_in_place = yielded->buffer == state[i]->buffer && yielded->offset == state[i]->offset &&
                       cpu_is_dense(yielded) && irg_shape_equal(&yielded->shape, &state[i]->shape);
    if (is_invariant(body, i) || is_in_place) continue;
    bool lies_in_state = false;
    for (int j = 0; j < body->yield_count; j++)
      lies_in_state |= !is_invariant(body, j) && yielded->buffer == state[j]->buffer;
    next[i] = lies_in_state ? cpu_copy(builder, yielded) : yielded;
  }
  for (int i = 0; i < body->yield_count; i++) {
    if (next[i]) store_yield(builder, op, state[i], next[i]);
  }
}

// Only the body may update the state in place: the condition reads it before each step.
static void hand_state_to_depth(const cpu_op *op, int depth) {
  for (int i = 0; i < op->source->result_count; i++) {
    if (!is_invariant(&op->source->regions[1], i)) op->results[i]->buffer->depth = depth;
  }
}

void cpu_lower_while(cpu_builder *builder, const cpu_op *op) {
  const irg_region *condition = &op->source->regions[0];
  const irg_region *body = &op->source->regions[1];
  int count = op->source->result_count;
  for (int i = 0; i < count; i++) {
    op->results[i] = is_invariant(body, i) ? cpu_materialize(builder, op->operands[i])
                                           : cpu_writable_operand(builder, op, i);
  }
  int first_step = builder->step_count;
  while_step step = {0};

  cpu_sequence outer = enter(builder);
  lower_loop_region(op, condition);
  if (!builder->failed)
    step.proceeds = cpu_stream_of(builder, op->scope->nodes[condition->yields[0]]);
  step.condition = leave(builder, outer);

  outer = enter(builder);
  hand_state_to_depth(op, builder->depth);
  lower_loop_region(op, body);
  if (!builder->failed) update_state(builder, op, body);
  step.body = leave(builder, outer);
  hand_state_to_depth(op, builder->depth);

  for (int i = 0; i < count; i++) cpu_buffer_use(builder, op->results[i]->buffer);
  cpu_builder_close_loop(builder, first_step);
  cpu_emit(builder, run_while, &step, sizeof step, 1, 0);
}

void cpu_lower_optimization_barrier(cpu_builder *builder, const cpu_op *op) {
  (void)builder;
  for (int i = 0; i < op->source->result_count; i++) op->results[i] = op->operands[i];
}

void cpu_lower_after_all(cpu_builder *builder, const cpu_op *op) {
  op->results[0] = cpu_allocate(builder, irg_token_type.element, &irg_token_type.shape);
}
