// Batched matrix products, and the ways to compute them.
#ifndef IRGATE_CPU_OPS_PRODUCT_H
#define IRGATE_CPU_OPS_PRODUCT_H

#include "backends/cpu/ops/ops.h"
#include "backends/cpu/runtime/gemm.h"

// [batch..., rows..., inner...] times [batch..., inner..., columns...]. Neither is empty.
typedef struct {
  cpu_node *lhs, *rhs;
  int batch_rank, inner_rank;
  bool lhs_overlaps;  // It is sliding windows, of which a copy would be many times the size.
  int64_t batch_count, m, k, n;
} cpu_factors;

// Each gives [batch, rows, columns]. The first takes f32 or narrower floats, and gives f32. The
// second takes one wide type, and goes to OpenBLAS or to plain loops.
cpu_node *cpu_packed_product(cpu_builder *builder, const cpu_factors *factors);
cpu_node *cpu_strided_product(cpu_builder *builder, const cpu_factors *factors);

// Packs right factors, as early as they are known. Returns the first float of each, by batch.
cpu_node *cpu_pack(cpu_builder *builder, const cpu_blocking *blocking, cpu_node *rhs,
                   int batch_rank, int inner_rank);

// Below this many multiply-adds, a product is summed in index order by plain loops.
enum { CPU_SMALL_PRODUCT = 4096 };

#endif
