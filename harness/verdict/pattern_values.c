// Wrong values that one simple mistake turns the expected ones into.
#include <math.h>

#include "base/memory.h"
#include "base/statistics.h"
#include "reference/fp8.h"
#include "tensor/access.h"
#include "tensor/float_codec.h"
#include "verdict/pattern.h"

enum { MOST_SAMPLES = 1 << 20, FEWEST_FOR_A_FIT = 3, FEWEST_FOR_A_PRECISION = 8 };

// A guess explains the mismatch if it leaves no more than this share of the error, in norm.
static const double unexplained_share = 0.05;

typedef struct {
  int64_t position;
  double got, expected;
} sample;

// The scalars of the wrong elements, or of as many as MOST_SAMPLES of them, evenly spread.
typedef struct {
  const irg_tensor *expected;
  irg_element part;
  bool is_float, is_whole;
  IRG_VECTOR(sample) samples;
  irg_verdict *verdict;
} evidence;

static void gather(evidence *self, const irg_mismatches *mismatches) {
  int64_t parts = irg_element_is(self->expected->element, IRG_KIND_COMPLEX) ? 2 : 1;
  int64_t stride = IRG_CEIL_DIV(mismatches->count, MOST_SAMPLES);
  self->is_whole = stride == 1;
  for (int64_t i = 0, seen = 0; i < self->expected->count; i++) {
    if (!irg_mismatches_has(mismatches, i) || seen++ % stride) continue;
    for (int64_t at = i * parts; at < (i + 1) * parts; at++) {
      IRG_PUSH(self->samples, (sample){at, irg_tensor_number(mismatches->actual, at),
                                       irg_tensor_number(self->expected, at)});
    }
  }
}

typedef bool property(const evidence *self, sample one);

static int count_with(const evidence *self, property *holds) {
  int count = 0;
  for (int i = 0; i < self->samples.count; i++) count += holds(self, self->samples.items[i]);
  return count;
}

static bool all_have(const evidence *self, property *holds) {
  return count_with(self, holds) == self->samples.count;
}

static bool is_finite(const evidence *self, sample one) {
  (void)self;
  return isfinite(one.got - one.expected);
}

static bool is_flushed(const evidence *self, sample one) {
  if (!self->is_float || one.expected == 0) return one.got == one.expected;
  return one.got == 0 && fabs(one.expected) < irg_float_smallest_normal(self->part);
}

static bool is_like_the_first(const evidence *self, sample one) {
  return irg_distance(one.got, self->samples.items[0].got) == 0;
}

static bool differs_in_overflow(const evidence *self, sample one) {
  if (!self->is_float || isfinite(one.got) == isfinite(one.expected)) return false;
  return fabs(isfinite(one.got) ? one.got : one.expected) == irg_float_largest(self->part);
}

// Reading in one flavour what was written in the other, in either direction.
static bool is_other_flavour(const evidence *self, sample one) {
  irg_element own = self->part, twin = irg_fp8_twin(own);
  double miswritten = irg_float_decode(own, irg_float_encode(twin, one.expected));
  double misread =
      irg_float_round(own, irg_float_decode(twin, irg_float_encode(own, one.expected)));
  return irg_distance(one.got, miswritten) == 0 || irg_distance(one.got, misread) == 0;
}

static bool name_special_values(const evidence *self) {
  irg_verdict *verdict = self->verdict;
  irg_element twin = irg_fp8_twin(self->part);
  double first = self->samples.items[0].got;
  bool are_several = self->samples.count >= FEWEST_FOR_A_FIT;
  if (self->is_float && all_have(self, is_flushed)) {
    irg_verdict_say(verdict, "  pattern: subnormals were flushed to zero");
  } else if (all_have(self, differs_in_overflow)) {
    irg_verdict_say(verdict, "  pattern: on overflow, one side saturates and the other does not");
  } else if (twin != self->part && are_several &&
             count_with(self, is_other_flavour) >= 0.75 * self->samples.count) {
    irg_verdict_say(verdict, "  pattern: the other fp8 flavour, %s in place of %s",
                    irg_element_name(twin), irg_element_name(self->part));
  } else if (self->samples.count < 2 || !all_have(self, is_like_the_first)) {
    return false;
  } else if (first == 0 || isnan(first)) {
    irg_verdict_say(verdict, "  pattern: the wrong values are all %s", first == 0 ? "zero" : "NaN");
  } else {
    irg_verdict_say(verdict, "  pattern: the wrong values are all %g", first);
  }
  return true;
}

// got = factor * expected + offset, with `expected` from `shift` positions on, or mirrored.
typedef struct {
  double factor, offset;
  int64_t shift;
  bool transposes;
} guess;

// NaN where the guess says nothing.
static double predict(const evidence *self, guess idea, int64_t position) {
  if (idea.transposes) {
    int64_t order = self->expected->shape.dims[self->expected->shape.rank - 1];
    position += (position % order - position / order % order) * (order - 1);
  }
  position += idea.shift;
  if (position < 0 || position >= irg_tensor_scalar_count(self->expected)) return NAN;
  return idea.factor * irg_tensor_number(self->expected, position) + idea.offset;
}

static bool explains(const evidence *self, guess idea) {
  double error = 0, residue = 0, rounding = 0;
  int count = 0;
  for (int i = 0; i < self->samples.count; i++) {
    sample one = self->samples.items[i];
    double rest = one.got - predict(self, idea, one.position);
    if (!is_finite(self, one) || !isfinite(rest)) continue;
    error = hypot(error, one.got - one.expected);
    residue = hypot(residue, rest);
    if (self->is_float) rounding = hypot(rounding, irg_float_ulp(self->part, one.got) / 2);
    count++;
  }
  // A narrow type's own rounding is excused, as long as it is not the whole story.
  return count >= FEWEST_FOR_A_FIT && 2 * count > self->samples.count &&
         residue <= fmin(unexplained_share * error + rounding, error / 4);
}

static bool name_linear_fit(const evidence *self) {
  double size = 0, factor = 0, offset = 0, count = count_with(self, is_finite);
  for (int i = 0; i < self->samples.count; i++) {
    if (is_finite(self, self->samples.items[i]))
      size = hypot(size, self->samples.items[i].expected);
  }
  for (int i = 0; i < self->samples.count; i++) {
    sample one = self->samples.items[i];
    if (!is_finite(self, one)) continue;
    if (size > 0) factor += one.got / size * (one.expected / size);
    offset += (one.got - one.expected) / count;
  }
  if (size > 0 && explains(self, (guess){.factor = factor})) {
    // Enough digits to tell it from 1.
    int digits = (int)IRG_CLAMP(4 - log10(fabs(factor - 1)), 4, 17);
    if (fabs(factor) < 1e-6) {  // Then any tiny values would fit as well.
      irg_verdict_say(self->verdict, "  pattern: the wrong values are all next to zero");
    } else {
      irg_verdict_say(self->verdict, "  pattern: a constant factor of %.*g", digits, factor);
    }
    self->verdict->factor = factor;
    return true;
  }
  IRG_TRY(explains(self, (guess){.factor = 1, .offset = offset}));
  irg_verdict_say(self->verdict, "  pattern: a constant offset of %.4g", offset);
  return true;
}

static bool name_displacement(const evidence *self) {
  const irg_shape *shape = &self->expected->shape;
  IRG_TRY(shape->rank > 0 && !irg_element_is(self->expected->element, IRG_KIND_COMPLEX));
  int64_t row = shape->dims[shape->rank - 1];
  if (shape->rank > 1 && shape->dims[shape->rank - 2] == row &&
      explains(self, (guess){.factor = 1, .transposes = true})) {
    irg_verdict_say(self->verdict, "  pattern: the last two dimensions are transposed");
    return true;
  }
  const int64_t shifts[] = {1, -1, row, -row};
  for (int i = 0; i < IRG_COUNT_OF(shifts); i++) {
    if (!explains(self, (guess){.factor = 1, .shift = shifts[i]})) continue;
    irg_verdict_say(self->verdict, "  pattern: off by one: each has the value of the %s %s it",
                    i < 2 ? "element" : "row", shifts[i] > 0 ? "after" : "before");
    return true;
  }
  return false;
}

// Two large samples of one distribution look alike once sorted, so this fit must be close.
static bool name_permutation(const evidence *self) {
  const double closeness = 1e-4;
  IRG_TRY(self->is_whole && all_have(self, is_finite));
  int count = self->samples.count;
  double *got = IRG_NEW(double, 2 * (size_t)count), *expected = got + count;
  double error = 0, residue = 0;
  for (int i = 0; i < count; i++) {
    got[i] = self->samples.items[i].got;
    expected[i] = self->samples.items[i].expected;
    error = hypot(error, got[i] - expected[i]);
  }
  qsort(got, count, sizeof *got, irg_ascending_reals);
  qsort(expected, count, sizeof *expected, irg_ascending_reals);
  for (int i = 0; i < count; i++) residue = hypot(residue, got[i] - expected[i]);
  free(got);
  IRG_TRY(residue < closeness * error);
  irg_verdict_say(self->verdict, "  pattern: the right values in another order");
  return true;
}

static bool name_precision(const evidence *self) {
  static const irg_element narrower[] = {IRG_BF16, IRG_F16, IRG_F32};
  IRG_TRY(self->is_float && self->samples.count >= FEWEST_FOR_A_PRECISION);
  for (int n = 0; n < IRG_COUNT_OF(narrower); n++) {
    int got = 0, expected = 0;
    for (int i = 0; i < self->samples.count; i++) {
      sample one = self->samples.items[i];
      got += irg_distance(irg_float_round(narrower[n], one.got), one.got) == 0;
      expected += irg_float_round(narrower[n], one.expected) == one.expected;
    }
    if (got < self->samples.count || 2 * expected > got) continue;
    irg_verdict_say(self->verdict, "  pattern: the wrong values have only the precision of %s",
                    irg_element_name(narrower[n]));
    return true;
  }
  return false;
}

void irg_describe_values(const irg_mismatches *mismatches, irg_verdict *verdict) {
  irg_element part = irg_element_part(mismatches->expected->element);
  if (part == IRG_BOOL) return;
  evidence self = {.expected = mismatches->expected,
                   .part = part,
                   .is_float = irg_element_is(part, IRG_KIND_FLOAT),
                   .verdict = verdict};
  gather(&self, mismatches);
  (void)(!self.samples.count || name_special_values(&self) || name_linear_fit(&self) ||
         name_displacement(&self) || name_permutation(&self) || name_precision(&self));
  free(self.samples.items);
}
