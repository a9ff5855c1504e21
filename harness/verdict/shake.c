#include "verdict/shake.h"

#include <float.h>
#include <math.h>

#include "base/random.h"
#include "reference/elementwise/block.h"
#include "tensor/access.h"

enum {
  HONEST_EPSILONS = 4,     // The error of a sum, relative to the size of its terms.
  DRIFT_EPSILONS = 32,     // The same if they are equal, and so all round the same way.
  MOST_CANCELLATION = 16,  // Its terms are as large as its neighbours, up to this multiple of it.
  EXACT_TAIL = 0xFFF,      // A sum whose code ends in so many zeros was hardly rounded.
  RAREST_RESIDUES = 1000,  // One sum in so many. Random data has one in a million.
};

static bool is_sum(const irg_op *op) {
  if (op->opcode == IRG_OP_REDUCE) {
    return op->regions[0].op_count == 1 && op->regions[0].ops[0].opcode == IRG_OP_ADD;
  }
  return op->opcode == IRG_OP_DOT_GENERAL || op->opcode == IRG_OP_CONVOLUTION;
}

// A block of sums, each as a number and as its code.
typedef struct {
  int count;
  double values[IRG_LANES];
  uint64_t codes[IRG_LANES];
} sum_block;

IRG_VECTORIZED static void load(const irg_tensor *sums, int64_t first, sum_block *out_block) {
  int count = out_block->count = irg_block_size(sums->count - first);
  irg_tensor_load_reals(sums, first, count, out_block->values);
  irg_block_prefetch(sums, first + IRG_LOOKAHEAD);
  if (sums->element == IRG_F64) memcpy(out_block->codes, out_block->values, count * sizeof(double));
  for (int i = 0; sums->element == IRG_F32 && i < count; i++)
    out_block->codes[i] = ((const uint32_t *)sums->data)[first + i];
}

typedef struct {
  double epsilon;
  double typical;  // The mean magnitude.
  double error;    // That of a typical sum.
  bool drifts, cancels;
} survey;

// What is left of terms that cancel is tiny, and has so few digits that it looks exact.
static double largest_residue(const survey *found) { return 2 * found->error; }

IRG_VECTORIZED static survey survey_of(const irg_tensor *sums) {
  survey found = {.epsilon = sums->element == IRG_F32 ? FLT_EPSILON : DBL_EPSILON};
  sum_block block;
  double weight = 1 / (double)sums->count, lanes[IRG_LANES] = {0};
  for (int64_t first = 0; first < sums->count; first += IRG_LANES) {
    load(sums, first, &block);
    for (int i = 0; i < block.count; i++) {
      double magnitude = fabs(block.values[i]);
      lanes[i] += magnitude < INFINITY ? weight * magnitude : 0;
    }
  }
  for (int i = 0; i < irg_block_size(sums->count); i++) found.typical += lanes[i];
  found.error = HONEST_EPSILONS * found.epsilon * found.typical;
  int64_t repeats = 0, residues = 0;
  uint64_t previous = 0;
  for (int64_t first = 0; first < sums->count; first += IRG_LANES) {
    load(sums, first, &block);
    const uint64_t *codes = block.codes;
    repeats += codes[0] & EXACT_TAIL && codes[0] == previous;
    for (int i = 1; i < block.count; i++)
      repeats += ((codes[i] & EXACT_TAIL) != 0) & (codes[i] == codes[i - 1]);
    for (int i = 0; i < block.count; i++) {
      double magnitude = fabs(block.values[i]);
      residues +=
          !(codes[i] & EXACT_TAIL) & (magnitude > 0) & (magnitude < largest_residue(&found));
    }
    previous = codes[block.count - 1];
  }
  // Weights that are all one value give sums that are equal, and which the next layer adds up. Then
  // the errors of all the elements are a single sample too.
  found.drifts = repeats && 2 * repeats >= sums->count;
  // Where residues are common, another order of the terms may give any of them, or a zero, the
  // other sign.
  found.cancels = residues > sums->count / RAREST_RESIDUES;
  return found;
}

// The move depends only on the value, so that ties stay ties. Returns whether there was any.
IRG_VECTORIZED static bool shake_block(const survey found, uint64_t seed, sum_block *block) {
  double residue_move = IRG_SHAKE_GAIN * (seed % 2 ? found.error : -found.error);
  double least_epsilons = found.drifts ? DRIFT_EPSILONS : 0;
  double residue_limit = found.cancels ? largest_residue(&found) : 0;
  int64_t moves = 0;
  int count = block->count;
  // A processor overlaps the rounds of short loops better.
  irg_random streams[IRG_LANES];
  double draws[IRG_LANES];
  for (int i = 0; i < count; i++) streams[i] = irg_random_stream(seed, block->codes[i]);
  for (int i = 0; i < count; i++) draws[i] = irg_signed_fraction(irg_random_bits(&streams[i]));
  for (int i = 0; i < count; i++) {
    uint64_t code = block->codes[i];
    double value = block->values[i], magnitude = fabs(value);
    double terms = IRG_CLAMP(found.typical, magnitude, MOST_CANCELLATION * magnitude);
    double draw = draws[i];
    double epsilons = copysign(IRG_MAX(fabs(draw) * HONEST_EPSILONS, least_epsilons), draw);
    bool is_rounded = (code & EXACT_TAIL) != 0;
    double moved =
        value + (is_rounded ? IRG_SHAKE_GAIN * epsilons * found.epsilon * terms : residue_move);
    double limit = is_rounded ? INFINITY : residue_limit;
    bool is_moved = (magnitude < limit) & (fabs(moved) < INFINITY);
    block->values[i] = is_moved ? moved : value;
    moves += is_moved;
  }
  return moves;
}

void irg_shake(void *context, const irg_op *op, irg_tensor *const *results) {
  irg_shaker *shaker = context;
  if (!is_sum(op)) return;
  irg_tensor *sums = results[0];
  if (!sums->count || (sums->element != IRG_F32 && sums->element != IRG_F64)) return;
  survey found = survey_of(sums);
  sum_block block;
  for (int64_t first = 0; first < sums->count; first += IRG_LANES) {
    load(sums, first, &block);
    if (!shake_block(found, shaker->seed, &block)) continue;
    irg_tensor_store_reals(sums, first, block.count, block.values);
    shaker->has_shaken = true;
  }
}
