// Affine maps, for the reader of tensor programs and for that of kernels.
#ifndef IRGATE_READ_MLIR_AFFINE_H
#define IRGATE_READ_MLIR_AFFINE_H

#include "base/memory.h"
#include "read/mlir/cursor.h"
#include "tensor/shape.h"

// The limit on a map's operations also bounds every recursion over one.
enum { MLIR_MOST_MAP_INPUTS = 64, MLIR_MOST_MAP_NODES = 1024 };

typedef enum {
  MLIR_CONSTANT,
  MLIR_INPUT,
  MLIR_SUM,
  MLIR_PRODUCT,
  MLIR_FLOORDIV,
  MLIR_CEILDIV,
  MLIR_MOD
} mlir_affine_kind;

typedef struct mlir_affine {
  mlir_affine_kind kind;
  int64_t number;  // Or the input's place: dimensions come before symbols.
  const struct mlir_affine *left, *right;
} mlir_affine;

typedef struct {
  int dimension_count, symbol_count, result_count;
  const mlir_affine *results[IRG_MAX_RANK];
} mlir_map;

// Takes `(d0, d1)[s0] -> (d0 + s0, d1 floordiv 2)`, with no constant above `largest`.
IRG_MUST_USE bool mlir_take_map(mlir_cursor *cursor, int64_t largest, irg_arena *arena,
                                mlir_map *out_map);

#endif
