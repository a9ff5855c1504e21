#include "verdict/run_record.h"

#include "base/memory.h"
#include "tensor/float_codec.h"
#include "verdict/mismatch.h"

enum { BLOCK = 256 };

// A value beyond the declared type's range counts as what it rounds to.
static double in_range(const irg_tolerance *tolerance, const irg_tensor *tensor, int64_t position) {
  double value = irg_tensor_number(tensor, position);
  if (fabs(value) < tolerance->largest_magnitude / 2) return value;
  double rounded = irg_float_round(irg_element_part(tolerance->expected->element), value);
  return isfinite(rounded) && fabs(value) <= tolerance->largest_magnitude ? value : rounded;
}

// How one block of a run's scalars differs from another's.
typedef struct {
  int64_t first;
  int count;
  double distances[BLOCK];
  double leans[BLOCK];  // As `irg_away_from_zero` gives them, where they are finite.
} differences;

// False unless all are far from overflow, as they nearly always are.
IRG_VECTORIZED static bool subtract_calm(const irg_tolerance *tolerance, const irg_tensor *variant,
                                         const irg_tensor *base, differences *found) {
  double values[BLOCK], others[BLOCK], truths[BLOCK];
  irg_tensor_load_reals(variant, found->first, found->count, values);
  irg_tensor_load_reals(base, found->first, found->count, others);
  irg_tensor_load_reals(tolerance->truth, found->first, found->count, truths);
  double limit = tolerance->largest_magnitude / 2, unit = tolerance->typical_magnitude;
  int64_t unusual = 0;
  for (int i = 0, count = found->count; i < count; i++) {
    double error = values[i] - others[i], lean = (truths[i] < 0 ? -error : error) / unit;
    found->distances[i] = fabs(error);
    found->leans[i] = truths[i] == 0 ? 0 : lean;
    unusual += !((fabs(values[i]) < limit) & (fabs(others[i]) < limit));
  }
  return !unusual;
}

static void subtract(const irg_tolerance *tolerance, const irg_tensor *variant,
                     const irg_tensor *base, differences *found) {
  if (tolerance->is_inexact && subtract_calm(tolerance, variant, base, found)) return;
  for (int i = 0; i < found->count; i++) {
    int64_t at = found->first + i;
    found->leans[i] = 0;
    if (!tolerance->is_inexact) {
      found->distances[i] = irg_scalar_distance(variant, base, at);
      continue;
    }
    double value = in_range(tolerance, variant, at), other = in_range(tolerance, base, at);
    double distance = found->distances[i] = irg_distance(value, other);
    if (distance > 0 && isfinite(distance))
      found->leans[i] = irg_away_from_zero(tolerance, at, value - other);
  }
}

static bool any_differs(const differences *found) {
  for (int i = 0; i < found->count; i++) {
    if (found->distances[i] != 0) return true;
  }
  return false;
}

static bool make_room(irg_run_record *record, int64_t count, irg_error *error) {
  if (record->largest) return true;
  size_t scalar_bytes = 2 * sizeof(double) + sizeof(uint8_t);
  record->largest = calloc((size_t)count, scalar_bytes);
  if (!record->largest) return irg_fail(error, "out of memory for tolerances");
  irg_expect_filling(record->largest, count * scalar_bytes);
  record->second = record->largest + count;
  record->runs = (uint8_t *)(record->second + count);
  return true;
}

IRG_VECTORIZED static void keep_largest(const double *restrict distances, int count, uint8_t run,
                                        double *restrict largest, double *restrict second,
                                        uint8_t *restrict runs) {
  for (int i = 0; i < count; i++) {
    double distance = distances[i], before = largest[i], lesser = IRG_MIN(distance, before);
    runs[i] ^= (runs[i] ^ run) & (uint8_t) - (distance > before);
    second[i] = IRG_MAX(lesser, second[i]);
    largest[i] = IRG_MAX(distance, before);
  }
}

// Takes the gain out of the distances, and adds them to the run's sums.
IRG_VECTORIZED static void add_up(differences *found, double gain, double unit, double *squares,
                                  double *bias) {
  double own_squares[BLOCK], square_sum = *squares, lean_sum = *bias;
  int count = found->count;
  for (int i = 0; i < count; i++) {
    double distance = found->distances[i] /= gain, scaled = distance / unit;
    own_squares[i] = distance < INFINITY ? scaled * scaled : 0;
  }
  for (int i = 0; i < count; i++) square_sum += own_squares[i], lean_sum += found->leans[i];
  *squares = square_sum, *bias = lean_sum;
}

bool irg_record_run(const irg_tolerance *tolerance, irg_run_record *record,
                    const irg_tensor *variant, const irg_tensor *base, double gain,
                    irg_error *error) {
  if (!irg_shape_equal(&variant->shape, &tolerance->truth->shape)) {
    return irg_fail(error, "the shape of an output depends on rounding: %s or %s",
                    irg_shape_label(&variant->shape).text,
                    irg_shape_label(&tolerance->truth->shape).text);
  }
  double squares = 0, bias = 0;
  differences found;
  for (found.first = 0; found.first < tolerance->count; found.first += BLOCK) {
    found.count = (int)IRG_MIN(tolerance->count - found.first, BLOCK);
    subtract(tolerance, variant, base, &found);
    if (!any_differs(&found)) continue;
    IRG_TRY(make_room(record, tolerance->count, error));
    add_up(&found, gain, tolerance->typical_magnitude, &squares, &bias);
    keep_largest(found.distances, found.count, (uint8_t)record->run_count,
                 record->largest + found.first, record->second + found.first,
                 record->runs + found.first);
  }
  record->worst_norm = fmax(record->worst_norm, sqrt(squares));
  record->worst_bias = fmax(record->worst_bias, fabs(bias));
  record->run_count++;
  return true;
}
