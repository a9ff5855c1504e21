// Fourier transforms in complex<f64>, a dimension at a time: radix 2, and for other lengths
// Bluestein's convolution with a chirp.
#include <complex.h>
#include <math.h>

#include "backends/cpu/ops/ops.h"

typedef double _Complex number;

typedef struct {
  cpu_stream rows;  // Dense; transformed in place.
  int64_t row_count, length, rows_per_task;
  int64_t size;  // Of the radix-2 transforms.
  const number *twiddles;
  const number *chirp, *chirp_spectrum;  // NULL if `length` is a power of two.
} fft_step;

static void transform(number *values, int64_t size, const number *twiddles) {
  for (int64_t i = 1, reversed = 0; i < size; i++) {
    int64_t bit = size / 2;
    for (; reversed & bit; bit /= 2) reversed ^= bit;
    reversed |= bit;
    if (i >= reversed) continue;
    number held = values[i];
    values[i] = values[reversed];
    values[reversed] = held;
  }
  for (int64_t half = 1; half < size; half *= 2) {
    int64_t stride = size / (2 * half);
    for (number *pair = values; pair < values + size; pair += 2 * half) {
      for (int64_t i = 0; i < half; i++) {
        number odd = i ? pair[half + i] * twiddles[i * stride] : pair[half];
        pair[half + i] = pair[i] - odd;
        pair[i] += odd;
      }
    }
  }
}

static void transform_by_chirp(const fft_step *step, number *row, number *padded) {
  for (int64_t i = 0; i < step->size; i++)
    padded[i] = i < step->length ? row[i] * step->chirp[i] : 0;
  transform(padded, step->size, step->twiddles);
  for (int64_t i = 0; i < step->size; i++) padded[i] = conj(padded[i] * step->chirp_spectrum[i]);
  transform(padded, step->size, step->twiddles);
  for (int64_t i = 0; i < step->length; i++)
    row[i] = conj(padded[i]) * step->chirp[i] / (double)step->size;
}

static void run_fft(const void *context, int64_t task, const cpu_worker *worker) {
  const fft_step *step = context;
  int64_t end = IRG_MIN(step->row_count, (task + 1) * step->rows_per_task);
  for (int64_t r = task * step->rows_per_task; r < end; r++) {
    number *row = (number *)cpu_stream_origin(&step->rows) + r * step->length;
    if (step->chirp) {
      transform_by_chirp(step, row, (number *)worker->scratch);
    } else {
      transform(row, step->size, step->twiddles);
    }
  }
}

// exp(-i pi numerator / denominator), exact on the axes.
static number half_turns(int64_t numerator, int64_t denominator) {
  static const number quarter_turns[] = {1, -I, -1, I};
  int64_t quarters = 2 * numerator / denominator;
  double angle = M_PI_2 * (double)(2 * numerator % denominator) / (double)denominator;
  return quarter_turns[quarters % 4] * (cos(angle) - I * sin(angle));
}

static void fill_tables(fft_step *step, number *tables) {
  number *twiddles = tables;
  for (int64_t i = 0; i < step->size / 2; i++) twiddles[i] = half_turns(2 * i, step->size);
  step->twiddles = twiddles;
  if (step->size == step->length) return;

  number *spectrum = twiddles + step->size / 2;
  number *chirp = spectrum + step->size;
  memset(spectrum, 0, step->size * sizeof *spectrum);
  for (int64_t i = 0; i < step->length; i++) {
    chirp[i] = half_turns(i * i % (2 * step->length), step->length);
    spectrum[i] = spectrum[(step->size - i) % step->size] = conj(chirp[i]);
  }
  transform(spectrum, step->size, twiddles);
  step->chirp = chirp;
  step->chirp_spectrum = spectrum;
}

static cpu_node *forward(cpu_builder *builder, cpu_node *node, int dimension) {
  cpu_dims order = cpu_dimension_last(node->shape.rank, dimension);
  cpu_node *rows = cpu_copy(builder, cpu_transpose(builder, node, cpu_dims_list(&order)));
  fft_step step = {.length = node->shape.dims[dimension], .size = 1};
  bool is_power_of_two = (step.length & (step.length - 1)) == 0;
  while (step.size < (is_power_of_two ? step.length : 2 * step.length)) step.size *= 2;
  cpu_node *tables = cpu_allocate_constant(
      builder, IRG_C128, CPU_SHAPE(is_power_of_two ? step.size / 2 : 2 * step.size));
  if (builder->failed) return node;

  fill_tables(&step, (number *)tables->buffer->memory.data);
  cpu_buffer_use(builder, tables->buffer);
  step.rows = cpu_stream_of(builder, rows);
  step.row_count = cpu_count(rows) / step.length;
  step.rows_per_task = IRG_CEIL_DIV(CPU_BLOCK, step.length);
  cpu_emit(builder, run_fft, &step, sizeof step, IRG_CEIL_DIV(step.row_count, step.rows_per_task),
           is_power_of_two ? 0 : step.size * sizeof(number));
  return cpu_untranspose(builder, rows, cpu_dims_list(&order));
}

static cpu_node *inverse(cpu_builder *builder, cpu_node *node, int dimension) {
  cpu_node *sums = forward(builder, cpu_unary(builder, IRG_OP_CONJ, node), dimension);
  return cpu_binary_with(builder, IRG_OP_DIVIDE, cpu_unary(builder, IRG_OP_CONJ, sums),
                         node->shape.dims[dimension]);
}

// The spectrum of a real signal of this shape, from its first half along the last dimension.
static cpu_node *whole_spectrum(cpu_builder *builder, cpu_node *half, const irg_shape *shape) {
  int last = shape->rank - 1;
  int64_t given = half->shape.dims[last];
  int64_t missing = shape->dims[last] - given;
  cpu_node *whole = cpu_allocate(builder, IRG_C128, shape);
  cpu_node *mirrored =
      cpu_unary(builder, IRG_OP_CONJ, cpu_slice(builder, half, last, missing, missing, -1));
  cpu_store(builder, cpu_slice(builder, whole, last, 0, given, 1), half);
  cpu_store(builder, cpu_slice(builder, whole, last, given, missing, 1), mirrored);
  return whole;
}

void cpu_lower_fft(cpu_builder *builder, const cpu_op *op) {
  const irg_type *type = &op->result_types[0];
  int64_t kind = irg_op_integer(op->source, IRG_ATTR_FFT_TYPE);
  int last = type->shape.rank - 1;
  cpu_node *node = cpu_convert(builder, op->operands[0], IRG_C128);
  if (cpu_count(node) == 0 || irg_shape_count(&type->shape) == 0) {
    op->results[0] = cpu_splat(builder, cpu_integer(builder, type->element, 0), &type->shape);
    return;
  }
  for (int d = type->shape.rank - irg_op_list(op->source, IRG_ATTR_FFT_LENGTH).count; d <= last;
       d++) {
    if (kind == IRG_IRFFT && d == last) node = whole_spectrum(builder, node, &type->shape);
    node =
        kind == IRG_FFT || kind == IRG_RFFT ? forward(builder, node, d) : inverse(builder, node, d);
  }
  if (kind == IRG_RFFT) node = cpu_slice(builder, node, last, 0, type->shape.dims[last], 1);
  op->results[0] = cpu_convert(builder, node, type->element);
}
