#include "reference/quantize.h"

#include <inttypes.h>
#include <math.h>

#include "reference/elementwise/block.h"
#include "reference/rounding.h"
#include "tensor/float_codec.h"

// The parameters of a block of elements, with the scales already in the expressed type.
typedef struct {
  double scales[IRG_LANES];
  int64_t zero_points[IRG_LANES];
} parameters;

static void load_parameters(const irg_quantization *quantization, const irg_shape *shape,
                            int64_t first, int count, parameters *out_parameters) {
  int axis = quantization->axis;
  int64_t stride = axis < 0 ? INT64_MAX : irg_shape_product(shape, axis + 1, shape->rank);
  for (int i = 0; i < count;) {
    int64_t channel = (first + i) / stride % quantization->count;
    int64_t run = IRG_MIN(count - i, stride - (first + i) % stride);
    double scale = irg_float_round(quantization->expressed, quantization->scales[channel]);
    for (; run > 0; run--, i++) {
      out_parameters->scales[i] = scale;
      out_parameters->zero_points[i] = quantization->zero_points[channel];
    }
  }
}

static void finish(const irg_reference_options *options, irg_element expressed,
                   irg_accuracy accuracy, irg_block *block, int count) {
  irg_jitter(options, expressed, accuracy, block->reals, count);
  irg_block_round(block, irg_storage_element(options, expressed), count);
}

static void quantize_block(const irg_reference_options *options, const irg_type *type,
                           const parameters *at, irg_block *block, int count) {
  const irg_quantization *quantization = type->quantization;
  for (int i = 0; i < count; i++) block->reals[i] /= at->scales[i];
  finish(options, quantization->expressed, IRG_LIBRARY, block, count);
  for (int i = 0; i < count; i++) block->reals[i] += (double)at->zero_points[i];
  finish(options, quantization->expressed, IRG_EXACT, block, count);
  double low = (double)quantization->storage_min;
  double high = (double)quantization->storage_max;
  for (int i = 0; i < count; i++) {
    double value = isnan(block->reals[i]) ? 0 : block->reals[i];
    block->bits[i] = value <= low    ? quantization->storage_min
                     : value >= high ? quantization->storage_max
                                     : (int64_t)nearbyint(value);
  }
}

static void dequantize_block(const irg_reference_options *options, const irg_type *type,
                             const parameters *at, irg_block *block, int count) {
  for (int i = 0; i < count; i++) {
    block->reals[i] = (double)(int64_t)(block->bits[i] - (uint64_t)at->zero_points[i]);
  }
  finish(options, type->quantization->expressed, IRG_EXACT, block, count);
  for (int i = 0; i < count; i++) block->reals[i] *= at->scales[i];
  irg_jitter(options, type->quantization->expressed, IRG_BASIC, block->reals, count);
}

typedef void block_mapping(const irg_reference_options *options, const irg_type *type,
                           const parameters *at, irg_block *block, int count);

static irg_tensor *mapped(const irg_step *step, const irg_type *type, const irg_tensor *source,
                          irg_element element, block_mapping *map) {
  const irg_quantization *quantization = type->quantization;
  int axis = quantization->axis;
  if (axis >= 0 && source->shape.dims[axis] != quantization->count) {
    irg_fail(step->error, "dimension %d has size %" PRId64 ", but its quantized type has %d scales",
             axis, source->shape.dims[axis], quantization->count);
    return NULL;
  }
  irg_tensor *target = irg_tensor_new(element, &source->shape, step->error);
  irg_block block;
  parameters at;
  for (int64_t first = 0; target && first < source->count; first += IRG_LANES) {
    int count = irg_block_size(source->count - first);
    load_parameters(quantization, &source->shape, first, count, &at);
    irg_block_load(&block, source, first, count);
    map(step->options, type, &at, &block, count);
    irg_block_store(&block, target, first, count);
  }
  return target;
}

// These two replace the reference in `*value`, with NULL if they fail. They do nothing for a plain
// type.
static bool quantize(const irg_step *step, const irg_type *type, irg_tensor **value) {
  if (!type->quantization) return true;
  return irg_replace(value, mapped(step, type, *value, type->element, quantize_block));
}

static bool dequantize(const irg_step *step, const irg_type *type, irg_tensor **value) {
  if (!type->quantization) return true;
  irg_element element = irg_storage_element(step->options, type->quantization->expressed);
  return irg_replace(value, mapped(step, type, *value, element, dequantize_block));
}

static const irg_type *const *expressed_types(irg_arena *arena, const irg_type *const *types,
                                              int count) {
  const irg_type **expressed = IRG_ARENA_NEW(arena, const irg_type *, count);
  for (int i = 0; i < count; i++) {
    irg_type *type = IRG_ARENA_COPY(arena, types[i], 1);
    type->element = irg_type_expressed(type);
    type->quantization = NULL;
    expressed[i] = type;
  }
  return expressed;
}

bool irg_evaluate_dequantized(const irg_step *step, irg_evaluator *evaluate) {
  const irg_op *op = step->op;
  for (int i = 0; i < op->operand_count; i++) {
    IRG_TRY(dequantize(step, step->operand_types[i], &step->operands[i]));
  }
  irg_arena arena = {0};
  irg_step plain = *step;
  plain.operand_types = expressed_types(&arena, step->operand_types, op->operand_count);
  plain.result_types = expressed_types(&arena, step->result_types, op->result_count);
  bool ok = evaluate(&plain);
  irg_arena_free(&arena);
  for (int i = 0; ok && i < op->result_count; i++) {
    ok = quantize(step, step->result_types[i], &step->results[i]);
  }
  return ok;
}

bool irg_step_run_dequantized(const irg_step *step, const irg_region *region,
                              irg_tensor **arguments, irg_tensor **out_yields) {
  for (int i = 0; i < region->parameter_count; i++) {
    const irg_type *type = irg_frame_type(step->frame, region->parameters[i]);
    irg_element element = irg_storage_element(step->options, irg_type_expressed(type));
    if (!irg_replace(&arguments[i], irg_converted(arguments[i], element, step->error)) ||
        !quantize(step, type, &arguments[i])) {
      irg_tensors_release(arguments, region->parameter_count);
      return false;
    }
  }
  IRG_TRY(irg_frame_run(step->frame, region, arguments, out_yields, step->error));
  for (int i = 0; i < region->yield_count; i++) {
    if (!dequantize(step, irg_frame_type(step->frame, region->yields[i]), &out_yields[i])) {
      irg_tensors_release(out_yields, region->yield_count);
      return false;
    }
  }
  return true;
}
