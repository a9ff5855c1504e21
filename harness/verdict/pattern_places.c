// Wrong elements that keep to a part of some dimensions: a tail, a tile, or one lane in several.
#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "verdict/pattern.h"

// Scattered errors fall into a pattern less often than this.
static const double chance_limit = 1e-4;

// Errors in more of a dimension than this are better said to be all over it.
static const double widest_share = 0.75;

// The indices along one dimension that have a wrong element are among first, first + step ... last.
typedef struct {
  int64_t first, last, step;
} extent;

static int64_t greatest_common_divisor(int64_t a, int64_t b) {
  while (b) {
    int64_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

static void find_extents(const irg_mismatches *mismatches, extent *out_extents) {
  const irg_shape *shape = &mismatches->actual->shape;
  int64_t index[IRG_MAX_RANK] = {0};
  bool is_first = true;
  for (int64_t i = 0; i < mismatches->actual->count; i++, irg_shape_next_index(shape, index)) {
    if (!irg_mismatches_has(mismatches, i)) continue;
    for (int d = 0; d < shape->rank; d++) {
      extent *seen = &out_extents[d];
      if (is_first) *seen = (extent){index[d], index[d], 0};
      if (seen->step != 1) {
        seen->step = greatest_common_divisor(llabs(index[d] - seen->first), seen->step);
      }
      seen->first = IRG_MIN(seen->first, index[d]);
      seen->last = IRG_MAX(seen->last, index[d]);
    }
    is_first = false;
  }
}

static int64_t width_of(extent seen) {
  return (seen.last - seen.first) / IRG_MAX(seen.step, 1) + 1;
}

static void word_extent(extent seen, const irg_shape *shape, int dimension, irg_text *text) {
  static const char *const units[] = {"column", "row", "slice"};
  int depth = IRG_MIN(shape->rank - 1 - dimension, 2);
  const char *unit = shape->rank == 1 ? "element" : units[depth];
  int64_t size = shape->dims[dimension], width = width_of(seen);
  if (seen.step > 1 && width > 2) {
    irg_text_format(text, "one %s in %" PRId64 ", from %" PRId64 " to %" PRId64, unit, seen.step,
                    seen.first, seen.last);
  } else if (seen.step <= 1 && (seen.first == 0 || seen.last == size - 1)) {
    irg_text_format(text, "the %s %s%s (%" PRId64 " of %" PRId64 ")", seen.first ? "last" : "first",
                    unit, width > 1 ? "s" : "", width, size);
  } else if (width == 1) {
    irg_text_format(text, "%s %" PRId64, unit, seen.first);
  } else {
    irg_text_format(text, "%ss %" PRId64 " %s %" PRId64, unit, seen.first, width > 2 ? "to" : "and",
                    seen.last);
  }
  if (depth == 2) irg_text_format(text, " along dimension %d", dimension);
}

void irg_describe_places(const irg_mismatches *mismatches, irg_verdict *verdict) {
  const irg_shape *shape = &mismatches->actual->shape;
  if (mismatches->count < 2) return;
  extent extents[IRG_MAX_RANK] = {{0}};
  find_extents(mismatches, extents);
  int64_t volume = 1;
  for (int d = 0; d < shape->rank; d++) volume *= width_of(extents[d]);

  irg_text places = {0};
  for (int d = 0; d < shape->rank; d++) {
    extent seen = extents[d];
    double share = (double)width_of(seen) / (double)shape->dims[d];
    // Any two indices are some step apart, and they set the ends of the extent.
    bool is_unlikely = pow(share, (double)mismatches->count - 2) < chance_limit;
    bool is_solid = mismatches->count == volume && seen.step <= 1;
    if (share > widest_share || !(is_unlikely || is_solid)) continue;
    if (places.length) irg_text_append(&places, ", ");
    word_extent(seen, shape, d, &places);
  }
  if (places.length) irg_verdict_say(verdict, "  pattern: only in %s", places.data);
  free(places.data);
}
