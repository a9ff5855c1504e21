#include "reference/region/lines.h"

#include <math.h>

#include "base/parallel.h"
#include "reference/rounding.h"

// So many sums are in progress at once, since each addition waits for the one before it.
enum { CHAINS = 8, SHORTEST_LINE = 64 };

typedef struct {
  const irg_tensor *terms;
  irg_tensor *totals;
  int64_t length;
  const irg_reference_options *options;
  bool is_maximum;
} lines;

// As in fold.c, `runs` gather the terms since the totals were last brought up to date.
#define DEFINE_SUMS(name, type)                                                                    \
  static void name(void *context, int64_t first, int64_t end) {                                    \
    const lines *self = context;                                                                   \
    int64_t most_terms = irg_sum_run(self->options, self->terms->element);                         \
    bool is_blocked = most_terms > 0;                                                              \
    int64_t step = self->options->summation == IRG_SUM_BLOCKED_BACKWARDS ? -1 : 1;                 \
    int64_t length = self->length, run_length = is_blocked ? most_terms : length;                  \
    for (; first < end; first += CHAINS) {                                                         \
      type *totals = (type *)self->totals->data + first, runs[CHAINS];                             \
      int count = (int)IRG_MIN(end - first, CHAINS);                                               \
      const type *starts[CHAINS];                                                                  \
      for (int c = 0; c < CHAINS; c++) {                                                           \
        int64_t line = first + IRG_MIN(c, count - 1);                                              \
        starts[c] = (const type *)self->terms->data + line * length + (step < 0 ? length - 1 : 0); \
      }                                                                                            \
      for (int64_t done = 0; done < length; done += run_length) {                                  \
        for (int c = 0; c < CHAINS; c++)                                                           \
          runs[c] = is_blocked || c >= count ? (type)-0.0 : totals[c];                             \
        for (int64_t i = done; i < IRG_MIN(done + run_length, length); i++) {                      \
          for (int c = 0; c < CHAINS; c++) runs[c] += starts[c][i * step];                         \
        }                                                                                          \
        for (int c = 0; c < count; c++) totals[c] = is_blocked ? totals[c] + runs[c] : runs[c];    \
      }                                                                                            \
    }                                                                                              \
  }

DEFINE_SUMS(sum_floats, float)
DEFINE_SUMS(sum_doubles, double)

// Integers have a maximum on vectors, and these keys are in the order of their floats. Those of
// NaNs lie beyond both infinities. A key's key is the float's bits again.
#define DEFINE_EXTREMES(name, type, key, largest_key)                            \
  static key name##_key(const void *value) {                                     \
    key bits;                                                                    \
    memcpy(&bits, value, sizeof bits);                                           \
    return bits < 0 ? bits ^ (largest_key) : bits;                               \
  }                                                                              \
  IRG_VECTORIZED static void name(void *context, int64_t first, int64_t end) {   \
    const lines *self = context;                                                 \
    for (int64_t line = first; line < end; line++) {                             \
      const type *terms = (const type *)self->terms->data + line * self->length; \
      key low = name##_key(terms), high = low;                                   \
      for (int64_t i = 0; i < self->length; i++) {                               \
        low = IRG_MIN(low, name##_key(&terms[i]));                               \
        high = IRG_MAX(high, name##_key(&terms[i]));                             \
      }                                                                          \
      key ends[] = {name##_key(&low), name##_key(&high)};                        \
      type values[2];                                                            \
      memcpy(values, ends, sizeof values);                                       \
      int chosen = isnan(values[0]) ? 0 : isnan(values[1]) || self->is_maximum;  \
      ((type *)self->totals->data)[line] = values[chosen];                       \
    }                                                                            \
  }

DEFINE_EXTREMES(find_extreme_floats, float, int32_t, INT32_MAX)
DEFINE_EXTREMES(find_extreme_doubles, double, int64_t, INT64_MAX)

bool irg_suits_lines(const irg_fold *fold, int64_t length) {
  irg_element element = fold->inputs[0]->element;
  return length >= SHORTEST_LINE && (element == IRG_F32 || element == IRG_F64) &&
         fold->kind != IRG_FOLD_IN_ORDER;
}

bool irg_fold_lines(irg_fold *fold, int64_t length) {
  lines all = {fold->inputs[0], fold->accumulators[0], length, fold->step->options,
               irg_region_sole_op(fold->lanes.region)->opcode == IRG_OP_MAXIMUM};
  bool is_single = all.terms->element == IRG_F32;
  int64_t count = all.totals->count, grain = CHAINS * IRG_CEIL_DIV(IRG_ELEMENT_GRAIN, length);
  if (fold->kind == IRG_FOLD_SUM) {
    irg_share_out(count, grain, is_single ? sum_floats : sum_doubles, &all);
    return true;
  }
  // The region itself then joins each extreme to the initial value.
  IRG_TRY(all.totals = irg_tensor_new(all.terms->element, &all.totals->shape, fold->step->error));
  irg_share_out(count, grain, is_single ? find_extreme_floats : find_extreme_doubles, &all);
  bool ok = irg_fold_rows(fold, &all.totals, 1, count, 0);
  irg_tensor_release(all.totals);
  return ok;
}
