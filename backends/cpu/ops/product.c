// Chooses how a product is computed, and which factor goes on the left.
#include "backends/cpu/ops/product.h"

enum { LEAST_PACKED_COLUMNS = 8, LEAST_SPARED_SIDE = 512 };

static cpu_factors measured(cpu_factors factors) {
  const irg_shape *lhs = &factors.lhs->shape;
  const irg_shape *rhs = &factors.rhs->shape;
  int middle = factors.batch_rank + factors.inner_rank;
  factors.batch_count = irg_shape_product(lhs, 0, factors.batch_rank);
  factors.m = irg_shape_product(lhs, factors.batch_rank, lhs->rank - factors.inner_rank);
  factors.k = irg_shape_product(rhs, factors.batch_rank, middle);
  factors.n = irg_shape_product(rhs, middle, rhs->rank);
  return factors;
}

// Moves dimensions [first, middle) to the end.
static cpu_node *rotated(cpu_builder *builder, cpu_node *node, int first, int middle) {
  cpu_dims order = cpu_leading_dims(first);
  for (int d = middle; d < node->shape.rank; d++) order.items[order.count++] = d;
  for (int d = first; d < middle; d++) order.items[order.count++] = d;
  return cpu_transpose(builder, node, cpu_dims_list(&order));
}

// The factors whose product is the transpose.
static cpu_factors swapped(cpu_builder *builder, cpu_factors factors) {
  cpu_node *lhs = factors.lhs;
  int first = factors.batch_rank;
  factors.lhs = rotated(builder, factors.rhs, first, first + factors.inner_rank);
  factors.rhs = rotated(builder, lhs, first, lhs->shape.rank - factors.inner_rank);
  return measured(factors);
}

static bool is_unit_stride(const cpu_node *node, int first, int last) {
  int64_t stride = 0;
  return node->buffer && cpu_merged_stride(node, first, last, &stride) && stride == 1;
}

// Packing a large factor that lies in columns would cost as much as a few rows do. On the left it
// is read as it lies, provided that those rows nearly fill whole panels.
static bool spares_packing(const cpu_builder *builder, const cpu_factors *f) {
  int columns = builder->kernels->tile.columns;
  return f->m <= CPU_GEMM_FEW_COLUMNS && IRG_MIN(f->n, f->k) >= LEAST_SPARED_SIDE &&
         (columns - f->m % columns) % columns <= f->m / 8 &&
         is_unit_stride(f->rhs, f->batch_rank, f->batch_rank + f->inner_rank) &&
         !cpu_is_known_early(builder, f->rhs->buffer);
}

// Vectors run along the columns, and the left factor is best with its terms next to each other.
static bool is_better_swapped(const cpu_builder *builder, const cpu_factors *f) {
  if (f->lhs_overlaps) return false;
  if (f->n < LEAST_PACKED_COLUMNS || f->m < LEAST_PACKED_COLUMNS) return f->m > f->n;
  if (spares_packing(builder, f)) return true;
  return is_unit_stride(f->lhs, f->batch_rank, f->lhs->shape.rank - f->inner_rank) &&
         is_unit_stride(f->rhs, f->batch_rank, f->batch_rank + f->inner_rank);
}

// A narrow float that only becomes f32 stays as it is stored.
static cpu_node *before_widening(cpu_builder *builder, cpu_node *node) {
  if (node->buffer || node->operand_count != 1) return node;
  cpu_node *source = node->operands[0];
  bool widens = irg_element_is(source->element, IRG_KIND_FLOAT) && cpu_bytes(source) < 4 &&
                node->element == IRG_F32 &&
                node->kernel == builder->kernels->convert[source->element][IRG_F32] &&
                node->parameter == (int)source->element && cpu_count(source) == cpu_count(node);
  return widens && source->buffer ? cpu_reshape(builder, source, &node->shape) : node;
}

cpu_node *cpu_factor(cpu_builder *builder, cpu_node *node, irg_element element) {
  node = cpu_convert(builder, node, element);
  return element == IRG_F32 ? before_widening(builder, node) : node;
}

cpu_node *cpu_matmul(cpu_builder *builder, cpu_node *lhs, cpu_node *rhs, int batch_rank,
                     int inner_rank, bool lhs_overlaps) {
  cpu_factors f = measured((cpu_factors){.lhs = lhs,
                                         .rhs = rhs,
                                         .batch_rank = batch_rank,
                                         .inner_rank = inner_rank,
                                         .lhs_overlaps = lhs_overlaps});
  irg_element element = cpu_wide_element(lhs->element);
  if (cpu_count(lhs) == 0 || cpu_count(rhs) == 0)
    return cpu_splat(builder, cpu_integer(builder, element, 0), CPU_SHAPE(f.batch_count, f.m, f.n));

  bool is_small = (double)f.m * (double)f.n * (double)f.k < CPU_SMALL_PRODUCT;
  bool packs = element == IRG_F32 && !is_small && cpu_may(builder, CPU_PACKING) &&
               IRG_MAX(f.m, f.n) >= LEAST_PACKED_COLUMNS;
  bool swaps = packs ? is_better_swapped(builder, &f)
                     : is_small && f.n == 1 && !lhs_overlaps && lhs->buffer &&
                           cpu_is_known_early(builder, lhs->buffer);
  if (swaps) f = swapped(builder, f);
  if (!packs) {
    f.lhs = cpu_widen(builder, f.lhs);
    f.rhs = cpu_widen(builder, f.rhs);
  }
  cpu_node *result = (packs ? cpu_packed_product : cpu_strided_product)(builder, &f);
  return swaps ? cpu_transpose(builder, result, CPU_LIST(0, 2, 1)) : result;
}
