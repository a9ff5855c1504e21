// The innermost loops of matrix products. A tile of sums is computed side by side, each in a vector
// lane of its own and in index order, so it has the bits of the plain loop whatever its shape.
#ifndef IRGATE_REFERENCE_ALGEBRA_TILE_H
#define IRGATE_REFERENCE_ALGEBRA_TILE_H

#include "reference/algebra/matrix.h"

enum { IRG_TILE_MOST_ROWS = 8 };

// Adds `strip` [rows, depth] times `panel` [depth, columns] to `sums`, whose rows are
// `sums_stride` elements apart.
typedef struct {
  const void *strip, *panel;
  void *sums;
  int64_t depth, sums_stride;
  bool is_blank;          // As a matrix is.
  irg_matrix next;        // Rows of a later strip, which come into the cache meanwhile.
  int64_t terms_in_line;  // How many elements of `next` fill a cache line.
} irg_tile_job;

typedef struct {
  int rows, columns;
  void (*multiply)(const irg_tile_job *job);
  // Sets a matrix to another of the same shape, or adds that to it.
  void (*transfer)(const irg_matrix *from, const irg_matrix *to, bool adds);
} irg_tile;

// The best that this processor has for a working type. Only f32 ever fuses.
irg_tile irg_tile_for(irg_element working, bool fuses);

// Gives a row of a factor in the working type, with its elements next to each other. It has at
// most IRG_SUM_RUN columns.
void irg_load_row(const irg_matrix *factor, int64_t row, irg_element working, void *out_row);

#endif
