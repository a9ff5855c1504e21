#include "reference/algebra/fourier.h"

#include <math.h>
#include <string.h>

#include "reference/math/complex_math.h"
#include "reference/rounding.h"

enum { LARGEST_RADIX = 31 };

// exp(-2 pi i k / n), for k in [0, n). Quarter turns are taken exactly.
static double complex root_of_unity(int64_t k, int64_t n) {
  int64_t quarters = (8 * k + n) / (2 * n);
  long double angle = M_PI_2l * (long double)(4 * k - quarters * n) / (long double)n;
  double complex root = irg_complex((double)cosl(angle), (double)-sinl(angle));
  while (quarters-- > 0) root = irg_complex(cimag(root), -creal(root));
  return root;
}

// The least prime factor of `n`, or 0 if that is no radix.
static int64_t radix_of(int64_t n) {
  for (int64_t radix = 2; radix <= LARGEST_RADIX; radix++) {
    if (n % radix == 0) return radix;
  }
  return 0;
}

static bool has_only_small_factors(int64_t n) {
  for (int64_t radix = radix_of(n); radix; radix = radix_of(n)) n /= radix;
  return n == 1;
}

// A pass of Stockham's algorithm: `stride` interleaved transforms become `radix` times as many.
static void split(const irg_fourier *plan, int64_t radix, int64_t stride,
                  const double complex *from, double complex *to) {
  int64_t part = plan->size / radix;
  for (int64_t first = 0; first < part; first += stride) {
    for (int64_t u = 0; u < radix; u++) {
      double complex *sums = to + first * radix + u * stride;
      for (int64_t q = 0; q < stride; q++) sums[q] = from[first + q];
      for (int64_t r = 1, turn = u; r < radix; r++, turn += turn + u < radix ? u : u - radix) {
        const double complex *terms = from + first + r * part;
        double complex root = plan->roots[turn * part];
        for (int64_t q = 0; q < stride; q++) sums[q] += turn ? terms[q] * root : terms[q];
        if (r + 1 < radix) {
          irg_jitter(plan->options, plan->declared, IRG_BASIC, (double *)sums, 2 * stride);
        }
      }
      for (int64_t q = 0; q < stride && first * u > 0; q++) sums[q] *= plan->roots[first * u];
    }
  }
}

// Transforms `plan->size` values.
static void run_passes(const irg_fourier *plan, double complex *values) {
  for (int64_t stride = 1; stride < plan->size;) {
    int64_t radix = radix_of(plan->size / stride);
    split(plan, radix, stride, values, plan->spare);
    memcpy(values, plan->spare, plan->size * sizeof *values);
    irg_jitter(plan->options, plan->declared, IRG_BASIC, (double *)values, 2 * plan->size);
    stride *= radix;
  }
}

// Bluestein's algorithm writes a transform as a convolution with a chirp, which may be padded to
// any size.
static void prepare_chirp(const irg_fourier *plan) {
  int64_t turn = 2 * plan->length;
  for (int64_t k = 0, square = 0; k < plan->length; square = (square + 2 * k + 1) % turn, k++) {
    plan->chirp[k] = root_of_unity(square, turn);
    plan->filter[k] = plan->filter[(plan->size - k) % plan->size] = conj(plan->chirp[k]);
  }
  run_passes(plan, plan->filter);
}

static void convolve_with_chirp(const irg_fourier *plan) {
  double complex *line = plan->line;
  for (int64_t k = 0; k < plan->size; k++)
    line[k] = k < plan->length ? line[k] * plan->chirp[k] : 0;
  run_passes(plan, line);
  for (int64_t k = 0; k < plan->size; k++) line[k] = conj(line[k] * plan->filter[k]);
  run_passes(plan, line);
  for (int64_t k = 0; k < plan->length; k++) {
    line[k] = conj(line[k]) * plan->chirp[k] / (double)plan->size;
  }
}

bool irg_fourier_plan(const irg_reference_options *options, irg_element declared, int64_t length,
                      irg_fourier *out_plan, irg_error *error) {
  int64_t size = length;
  bool needs_chirp = !has_only_small_factors(length);
  if (needs_chirp) {
    for (size = 1; size < 2 * length - 1;) size *= 2;
  }
  irg_shape shape = {1, {3 * size + (needs_chirp ? size + length : 0)}};
  irg_tensor *memory = irg_tensor_zeros(IRG_C128, &shape, error);
  if (!memory) return false;
  double complex *line = memory->data;
  *out_plan = (irg_fourier){options, declared,    length,          size, memory,
                            line,    line + size, line + 2 * size, NULL, NULL};
  for (int64_t k = 0; k < size; k++) {
    out_plan->roots[k] = 2 * k <= size ? root_of_unity(k, size) : conj(out_plan->roots[size - k]);
  }
  if (needs_chirp) {
    out_plan->filter = line + 3 * size;
    out_plan->chirp = line + 4 * size;
    prepare_chirp(out_plan);
  }
  return true;
}

void irg_fourier_free(irg_fourier *plan) { irg_tensor_release(plan->memory); }

void irg_fourier_transform(const irg_fourier *plan, bool inverse) {
  double complex *line = plan->line;
  for (int64_t k = 0; inverse && k < plan->length; k++) line[k] = conj(line[k]);
  if (plan->chirp) {
    convolve_with_chirp(plan);
  } else {
    run_passes(plan, line);
  }
  for (int64_t k = 0; inverse && k < plan->length; k++) {
    line[k] = conj(line[k]) / (double)plan->length;
  }
}
