// The table of lowerings, and quantization around them.
#include "backends/cpu/ops/ops.h"

#include "backends/cpu/structured/structured.h"

static cpu_lowering *const lowerings[IRG_OP_COUNT] = {
    [IRG_OP_CONSTANT] = cpu_lower_constant,
    [IRG_OP_IOTA] = cpu_lower_iota,
    [IRG_OP_BITCAST_CONVERT] = cpu_lower_bitcast_convert,
    [IRG_OP_BROADCAST_IN_DIM] = cpu_lower_broadcast_in_dim,
    [IRG_OP_CONCATENATE] = cpu_lower_concatenate,
    [IRG_OP_DYNAMIC_SLICE] = cpu_lower_dynamic_slice,
    [IRG_OP_DYNAMIC_UPDATE_SLICE] = cpu_lower_dynamic_update_slice,
    [IRG_OP_GATHER] = cpu_lower_gather,
    [IRG_OP_GET_DIMENSION_SIZE] = cpu_lower_get_dimension_size,
    [IRG_OP_SET_DIMENSION_SIZE] = cpu_lower_set_dimension_size,
    [IRG_OP_PAD] = cpu_lower_pad,
    [IRG_OP_RESHAPE] = cpu_lower_reshape,
    [IRG_OP_REVERSE] = cpu_lower_reverse,
    [IRG_OP_SLICE] = cpu_lower_slice,
    [IRG_OP_TRANSPOSE] = cpu_lower_transpose,
    [IRG_OP_DOT_GENERAL] = cpu_lower_dot_general,
    [IRG_OP_RAGGED_DOT] = cpu_lower_ragged_dot,
    [IRG_OP_CONVOLUTION] = cpu_lower_convolution,
    [IRG_OP_CHOLESKY] = cpu_lower_cholesky,
    [IRG_OP_TRIANGULAR_SOLVE] = cpu_lower_triangular_solve,
    [IRG_OP_FFT] = cpu_lower_fft,
    [IRG_OP_BATCH_NORM_GRAD] = cpu_lower_batch_norm_grad,
    [IRG_OP_BATCH_NORM_INFERENCE] = cpu_lower_batch_norm_inference,
    [IRG_OP_BATCH_NORM_TRAINING] = cpu_lower_batch_norm_training,
    [IRG_OP_RNG] = cpu_lower_rng,
    [IRG_OP_RNG_BIT_GENERATOR] = cpu_lower_rng_bit_generator,
    [IRG_OP_TOP_K] = cpu_lower_top_k,
    [IRG_OP_MAP] = cpu_lower_map,
    [IRG_OP_REDUCE] = cpu_lower_reduce,
    [IRG_OP_REDUCE_WINDOW] = cpu_lower_reduce_window,
    [IRG_OP_SCATTER] = cpu_lower_scatter,
    [IRG_OP_SELECT_AND_SCATTER] = cpu_lower_select_and_scatter,
    [IRG_OP_SORT] = cpu_lower_sort,
    [IRG_OP_SCAN] = cpu_lower_scan,
    [IRG_OP_GENERIC] = cpu_lower_generic,
    [IRG_OP_ATTENTION] = cpu_lower_attention,
    [IRG_OP_ONLINE_ATTENTION] = cpu_lower_attention,
    [IRG_OP_IF] = cpu_lower_branch,
    [IRG_OP_CASE] = cpu_lower_branch,
    [IRG_OP_WHILE] = cpu_lower_while,
    [IRG_OP_OPTIMIZATION_BARRIER] = cpu_lower_optimization_barrier,
    [IRG_OP_AFTER_ALL] = cpu_lower_token,
    [IRG_OP_REPLICA_ID] = cpu_lower_process_id,
    [IRG_OP_PARTITION_ID] = cpu_lower_process_id,
    [IRG_OP_ALL_GATHER] = cpu_lower_collective,
    [IRG_OP_ALL_REDUCE] = cpu_lower_collective,
    [IRG_OP_ALL_TO_ALL] = cpu_lower_collective,
    [IRG_OP_COLLECTIVE_BROADCAST] = cpu_lower_collective,
    [IRG_OP_COLLECTIVE_PERMUTE] = cpu_lower_collective,
    [IRG_OP_COLLECTIVE_REDUCE] = cpu_lower_collective,
    [IRG_OP_REDUCE_SCATTER] = cpu_lower_collective,
    [IRG_OP_SEND] = cpu_lower_send,
    [IRG_OP_RECV] = cpu_lower_receive,
    [IRG_OP_INFEED] = cpu_lower_receive,
    [IRG_OP_OUTFEED] = cpu_lower_token,  // No host reads it.
    [IRG_OP_PROCESS_GRID] = cpu_lower_process_grid,
};

static const irg_type *operand_type(const cpu_op *op, int index) {
  return op->scope->function->types[op->source->operands[index]];
}

static bool computes_on_quantized(const cpu_op *op) {
  bool found = false;
  for (int i = 0; i < op->source->operand_count; i++)
    found |= operand_type(op, i)->quantization != NULL;
  for (int i = 0; i < op->source->result_count; i++)
    found |= op->result_types[i].quantization != NULL;
  return found && !irg_opcode_has(op->source->opcode, IRG_TRAIT_MOVES | IRG_TRAIT_PASSES) &&
         op->source->opcode != IRG_OP_SCAN;
}

static void lower_quantized(cpu_builder *builder, const cpu_op *op, cpu_lowering *lowering) {
  const irg_op *source = op->source;
  irg_type *types = IRG_ARENA_COPY(&builder->temporary, op->result_types, source->result_count);
  for (int i = 0; i < source->result_count; i++) {
    types[i].element = irg_type_expressed(&types[i]);
    types[i].quantization = NULL;
  }
  for (int i = 0; i < source->operand_count; i++) {
    op->operands[i] = cpu_dequantize(builder, op->operands[i], operand_type(op, i));
  }
  cpu_op expressed = *op;
  expressed.result_types = types;
  lowering(builder, &expressed);
  for (int i = 0; i < source->result_count && !builder->failed; i++) {
    op->results[i] = cpu_quantize(builder, op->results[i], &op->result_types[i]);
  }
}

void cpu_lower(cpu_builder *builder, const cpu_op *op) {
  irg_opcode opcode = op->source->opcode;
  cpu_lowering *lowering =
      irg_opcode_has(opcode, IRG_TRAIT_ELEMENTWISE) ? cpu_lower_elementwise : lowerings[opcode];
  if (!lowering) {
    cpu_unsupported(builder, "the cpu backend lacks %s", irg_opcode_name(opcode));
  } else if (!computes_on_quantized(op)) {
    lowering(builder, op);
  } else {
    lower_quantized(builder, op, lowering);
  }
}
