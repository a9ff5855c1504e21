// Widens a row of a factor as a product reads it.
#include <math.h>
#include <string.h>

#include "reference/algebra/tile.h"
#include "reference/layout.h"
#include "reference/rounding.h"
#include "tensor/float_codec.h"

IRG_FOR_EACH_WIDTH void gather_each(int64_t width, const char *restrict first, int64_t stride,
                                    int64_t count, char *restrict out) {
  if (stride == -1) {
    for (int64_t i = 0; i < count; i++) memcpy(out + i * width, first - i * width, width);
  } else {
    for (int64_t i = 0; i < count; i++) memcpy(out + i * width, first + i * stride * width, width);
  }
}

IRG_VECTORIZED static void gather(const irg_matrix *factor, const char *first, void *out) {
  IRG_WITH_CONSTANT_WIDTH(irg_element_bytes(factor->element), gather_each, first,
                          factor->column_stride, factor->columns, out);
}

static float flushed_single(float value, float least) {
  return fabsf(value) < least ? copysignf(0, value) : value;
}

static double flushed_double(double value, double least) {
  return fabs(value) < least ? copysign(0, value) : value;
}

// `step` is 1 or -1. Weights are read once in each run, so each way has one loop of its own.
#define DEFINE_COPY(name, from, to, decode, flushed)                                        \
  IRG_VECTORIZED static void name(const from *restrict values, int64_t step, int64_t count, \
                                  double least, to *restrict out) {                         \
    if (step < 0) {                                                                         \
      for (int64_t i = 0; i < count; i++) out[i] = flushed(decode(values[-i]), (to)least);  \
    } else if (least > 0) {                                                                 \
      for (int64_t i = 0; i < count; i++) out[i] = flushed(decode(values[i]), (to)least);   \
    } else {                                                                                \
      for (int64_t i = 0; i < count; i++) out[i] = decode(values[i]);                       \
    }                                                                                       \
  }

DEFINE_COPY(singles_of_bf16, uint16_t, float, irg_single_of_bf16, flushed_single)
DEFINE_COPY(doubles_of_bf16, uint16_t, double, irg_single_of_bf16, flushed_double)
DEFINE_COPY(copy_singles, float, float, (float), flushed_single)
DEFINE_COPY(widen_singles, float, double, (double), flushed_double)
DEFINE_COPY(copy_doubles, double, double, (double), flushed_double)

void irg_load_row(const irg_matrix *factor, int64_t row, irg_element working, void *out_row) {
  irg_element element = factor->element;
  int64_t count = factor->columns, step = factor->column_stride;
  const void *source = irg_matrix_at(factor, row, 0);
  bool has_copy = element == IRG_BF16 || element == IRG_F32 || element == IRG_F64;
  bool is_ready = element == working && factor->least == 0;
  double gathered[IRG_SUM_RUN];
  float decoded[IRG_SUM_RUN];
  if (step != 1 && !(step == -1 && has_copy)) {
    gather(factor, source, is_ready ? out_row : gathered);
    if (is_ready) return;
    source = gathered;
    step = 1;
  } else if (is_ready && step == 1) {
    memcpy(out_row, source, count * irg_element_bytes(working));
    return;
  }
  if (!has_copy) {
    bool is_last = working == IRG_F32 && factor->least == 0;
    irg_floats_decode(element, source, count, is_last ? out_row : decoded);
    if (is_last) return;
    source = decoded;
  }
  if (element == IRG_F64) {
    copy_doubles(source, step, count, factor->least, out_row);
  } else if (element == IRG_BF16 && working == IRG_F32) {
    singles_of_bf16(source, step, count, factor->least, out_row);
  } else if (element == IRG_BF16) {
    doubles_of_bf16(source, step, count, factor->least, out_row);
  } else if (working == IRG_F32) {
    copy_singles(source, step, count, factor->least, out_row);
  } else {
    widen_singles(source, step, count, factor->least, out_row);
  }
}
