// Collectives and queues, for a process that is alone.
#include <inttypes.h>

#include "backends/cpu/compiler/eager.h"
#include "backends/cpu/ops/ops.h"

static const int64_t infeed_channel = INT64_MIN;

// Whether the ids name this process. A negative one only pads a group.
static bool names_us(cpu_builder *builder, irg_list ids) {
  for (int i = 0; i < ids.count; i++) {
    if (ids.items[i] > 0)
      cpu_invalid(builder, "it names process %" PRId64 ", but the program runs on one",
                  ids.items[i]);
  }
  return irg_list_has(ids, 0);
}

static void require_root(cpu_builder *builder, const cpu_op *op) {
  int count = op->source->result_count;
  if (op->source->operand_count == count || !cpu_require_eager(builder)) return;
  cpu_node *roots = cpu_index(builder, op->operands[count]);
  const int64_t *values = (const int64_t *)cpu_constant_data(builder, roots);
  for (int i = 0; i < count && !builder->failed; i++) {
    if (i >= cpu_count(roots) || values[i] != 0)
      cpu_invalid(builder, "the root is outside a group of 1");
  }
}

void cpu_lower_collective(cpu_builder *builder, const cpu_op *op) {
  irg_opcode opcode = op->source->opcode;
  bool permutes = opcode == IRG_OP_COLLECTIVE_PERMUTE;
  irg_list ids =
      irg_op_list(op->source, permutes ? IRG_ATTR_SOURCE_TARGET_PAIRS : IRG_ATTR_REPLICA_GROUPS);
  bool takes_part = names_us(builder, ids) || (ids.count == 0 && !permutes);
  if (!takes_part && !permutes && opcode != IRG_OP_COLLECTIVE_BROADCAST &&
      opcode != IRG_OP_COLLECTIVE_REDUCE)
    cpu_invalid(builder, "this process is in none of the replica_groups");
  if (irg_op_integer_or(op->source, IRG_ATTR_SPLIT_COUNT, 1) != 1)
    cpu_invalid(builder, "split_count is not 1, but the program runs on one process");
  if (takes_part) require_root(builder, op);
  for (int i = 0; i < op->source->result_count; i++) {
    const irg_type *type = &op->result_types[i];
    op->results[i] = takes_part ? cpu_convert(builder, op->operands[i], type->element)
                                : cpu_zeros(builder, type, &op->operands[i]->shape);
  }
}

void cpu_lower_process_id(cpu_builder *builder, const cpu_op *op) {
  op->results[0] = cpu_integer(builder, op->result_types[0].element, 0);
}

void cpu_lower_token(cpu_builder *builder, const cpu_op *op) {
  op->results[op->source->result_count - 1] =
      cpu_allocate(builder, irg_token_type.element, &irg_token_type.shape);
}

static void enqueue(cpu_builder *builder, int64_t channel, cpu_node *node) {
  irg_tensor *tensor = cpu_tensor_of(builder, node);
  if (tensor) IRG_PUSH(builder->run->messages, (cpu_message){channel, tensor});
}

static cpu_node *dequeue(cpu_builder *builder, int64_t channel, irg_element element) {
  for (int i = 0; i < builder->run->messages.count; i++) {
    cpu_message *message = &builder->run->messages.items[i];
    if (!message->tensor || message->channel != channel) continue;
    if (message->tensor->element != element)
      cpu_invalid(builder, "it receives %s, not %s", irg_tensor_label(message->tensor).text,
                  irg_element_name(element));
    cpu_node *node = cpu_node_of(builder, message->tensor);
    irg_tensors_release(&message->tensor, 1);
    return node;
  }
  cpu_invalid(builder, "it waits for a value that nothing sends");
  return NULL;
}

// Whether it goes to the host or to this process, a value comes back to whoever asks on the
// channel.
static bool may_transfer(cpu_builder *builder, const irg_op *source) {
  if (!irg_op_integer(source, IRG_ATTR_IS_HOST_TRANSFER))
    names_us(builder, irg_op_list(source, IRG_ATTR_SOURCE_TARGET_PAIRS));
  return cpu_require_eager(builder);
}

void cpu_lower_send(cpu_builder *builder, const cpu_op *op) {
  if (!may_transfer(builder, op->source)) return;
  for (int i = 0; i < op->source->operand_count - 1; i++)
    enqueue(builder, irg_op_integer(op->source, IRG_ATTR_CHANNEL_ID), op->operands[i]);
  cpu_lower_token(builder, op);
}

void cpu_lower_receive(cpu_builder *builder, const cpu_op *op) {
  if (!may_transfer(builder, op->source)) return;
  int64_t channel = op->source->opcode == IRG_OP_INFEED
                        ? infeed_channel
                        : irg_op_integer(op->source, IRG_ATTR_CHANNEL_ID);
  for (int i = 0; i < op->source->result_count - 1; i++)
    op->results[i] = dequeue(builder, channel, op->result_types[i].element);
  cpu_lower_token(builder, op);
}

void cpu_lower_process_grid(cpu_builder *builder, const cpu_op *op) {
  const irg_op *source = op->source;
  if (source->region_count != 1) {
    cpu_unsupported(builder, "the cpu backend is one device, and lacks a process_grid of %d",
                    source->region_count);
  } else if (cpu_require_eager(builder)) {
    for (int i = source->regions->parameter_count; i < source->operand_count; i++)
      enqueue(builder, infeed_channel, op->operands[i]);
    cpu_evaluate_once(builder, op, source->regions);
  }
}
