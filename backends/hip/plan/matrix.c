// Launches of gemm.hip and attention.hip, and the copies that lay matrices out for them.
#include <string.h>

#include "backends/hip/plan/kernels.h"

static int batch_rank_of(const hip_view *view) { return view->shape.rank - 2; }
static int64_t rows_of(const hip_view *view) { return view->shape.dims[view->shape.rank - 2]; }
static int64_t columns_of(const hip_view *view) { return view->shape.dims[view->shape.rank - 1]; }

hip_view hip_as_matrices(hip_plan *plan, hip_view view, int batch_rank, int row_rank) {
  irg_shape shape = view.shape;
  shape.rank = batch_rank;
  if (batch_rank > HIP_MAX_RANK) shape = (irg_shape){1, {irg_shape_count(&shape)}};
  irg_shape_append(&shape, irg_shape_product(&view.shape, batch_rank, batch_rank + row_rank));
  irg_shape_append(&shape, irg_shape_product(&view.shape, batch_rank + row_rank, view.shape.rank));
  return hip_reshape(plan, view, &shape);
}

// Gives rows that are aligned chunks, padded with zeros to a multiple of `run` elements.
static hip_view pack(hip_plan *plan, hip_view view, int64_t run) {
  int last = view.shape.rank - 1;
  int64_t columns = columns_of(&view), padded = IRG_CEIL_DIV(columns, run) * run;
  int64_t remainders = view.offset;
  for (int d = 0; d < last; d++) remainders |= view.shape.dims[d] > 1 ? view.strides[d] : 0;
  bool is_aligned = remainders * irg_element_bytes(view.element) % HIP_CHUNK_BYTES == 0;
  if (is_aligned && view.strides[last] == 1 && padded == columns) return hip_in_memory(plan, view);

  hip_view distinct = hip_view_distinct(&view);
  irg_shape shape = distinct.shape;
  shape.dims[last] = view.shape.dims[last] = padded;
  hip_view packed = hip_new(plan, view.element, &shape, view.buffer->is_constant);
  hip_view data = packed, padding = packed;
  hip_view_narrow(&data, last, 0, columns, 1);
  hip_view_narrow(&padding, last, columns, padded - columns, 1);
  hip_copy(plan, distinct, data);
  if (padded > columns) hip_copy(plan, hip_number(plan, view.element, 0), padding);
  return hip_view_broadcast(&packed, &view.shape, NULL);
}

static hip_matrices matrices_of(const hip_view *view, const hip_axes *batch, int index) {
  int bytes = irg_element_bytes(view->element);
  hip_matrices matrices = {.address = hip_address(view),
                           .pitch = (uint64_t)(view->strides[batch_rank_of(view)] * bytes)};
  for (int d = 0; d < batch->rank; d++)
    matrices.batch_strides[d] = batch->strides[index][d] * bytes;
  return matrices;
}

static const char *find_gemm(irg_element a, irg_element b, bool is_thin) {
  static const struct {
    irg_element a, b;
    const char *name;
  } kernels[] = {
      {IRG_F8E4M3FNUZ, IRG_F8E4M3FNUZ, "thin_gemm_e4m3_e4m3"},
      {IRG_F8E4M3FNUZ, IRG_F8E5M2FNUZ, "thin_gemm_e4m3_e5m2"},
      {IRG_F8E5M2FNUZ, IRG_F8E4M3FNUZ, "thin_gemm_e5m2_e4m3"},
      {IRG_F8E5M2FNUZ, IRG_F8E5M2FNUZ, "thin_gemm_e5m2_e5m2"},
      {IRG_F16, IRG_F16, "thin_gemm_f16"},
      {IRG_BF16, IRG_BF16, "thin_gemm_bf16"},
      {IRG_F32, IRG_F32, "thin_gemm_f32"},
      {IRG_I8, IRG_I8, "thin_gemm_i8"},
  };
  for (int i = 0; i < IRG_COUNT_OF(kernels); i++) {
    if (kernels[i].a == a && kernels[i].b == b)
      return kernels[i].name + (is_thin ? 0 : strlen("thin_"));
  }
  return NULL;
}

static bool fits_f16(irg_element element) {
  return element == IRG_F16 || element == IRG_F8E4M3FN || element == IRG_F8E5M2 ||
         element == IRG_F8E4M3FNUZ;
}

static bool fits_f32(irg_element element) {
  return irg_element_is(element, IRG_KIND_FLOAT) && element != IRG_F64;
}

// What the matrix cores lack is a sum of products, in f64 or 64-bit integers.
static hip_view multiply_plainly(hip_plan *plan, hip_view a, hip_view b) {
  bool is_real =
      irg_element_is(a.element, IRG_KIND_FLOAT) || irg_element_is(b.element, IRG_KIND_FLOAT);
  int batch_rank = batch_rank_of(&a);
  irg_shape shape = a.shape;
  shape.dims[batch_rank + 1] = rows_of(&b);
  irg_shape_append(&shape, columns_of(&a));
  hip_view factors[] = {a, b};
  for (int i = 0; i < 2; i++) {
    int64_t places[IRG_MAX_RANK];
    for (int d = 0; d < batch_rank; d++) places[d] = d;
    places[batch_rank] = batch_rank + i;
    places[batch_rank + 1] = batch_rank + 2;
    factors[i] = hip_convert(plan, factors[i], is_real ? IRG_F64 : IRG_I64);
    factors[i] = hip_view_broadcast(&factors[i], &shape, places);
  }
  hip_view zero = hip_number(plan, factors[0].element, 0);
  return hip_reduce(plan, HIP_ADD, hip_binary(plan, HIP_MULTIPLY, factors[0], factors[1]),
                    batch_rank + 2, &zero);
}

hip_view hip_matmul(hip_plan *plan, hip_view a, hip_view b) {
  if (!find_gemm(a.element, b.element, false)) {
    if (!fits_f32(a.element) || !fits_f32(b.element)) return multiply_plainly(plan, a, b);
    irg_element wider = fits_f16(a.element) && fits_f16(b.element) ? IRG_F16 : IRG_F32;
    a = hip_convert(plan, a, wider);
    b = hip_convert(plan, b, wider);
  }
  int bytes = irg_element_bytes(a.element), batch_rank = batch_rank_of(&a);
  if (columns_of(&a) > HIP_MOST_ELEMENTS / bytes) hip_refuse(plan, "on rows of 2 GiB or more");
  hip_view packed[] = {pack(plan, a, HIP_CHUNK_BYTES / bytes),
                       pack(plan, b, HIP_CHUNK_BYTES / bytes)};
  irg_shape shape = a.shape;
  shape.dims[batch_rank + 1] = rows_of(&b);
  hip_view output = hip_new(plan, a.element == IRG_I8 ? IRG_I32 : IRG_F32, &shape,
                            a.buffer->is_constant && b.buffer->is_constant);
  if (plan->failed) return output;

  hip_axes batch = hip_merge_axes(packed, 2, 0, batch_rank);
  hip_gemm_arguments arguments = {
      .batch = hip_space_of(&batch),
      .rows = (uint32_t)rows_of(&a),
      .columns = (uint32_t)rows_of(&b),
      .depth_bytes = (uint32_t)(columns_of(&packed[0]) * bytes),
      .a = matrices_of(&packed[0], &batch, 0),
      .b = matrices_of(&packed[1], &batch, 1),
      .output = hip_address(&output),
  };
  bool is_thin = IRG_MIN(rows_of(&a), rows_of(&b)) <= HIP_GEMM_TILE / 2;
  int64_t side = is_thin ? HIP_GEMM_BLOCK : HIP_GEMM_TILE;
  int64_t parts =
      arguments.batch.count * IRG_CEIL_DIV(rows_of(&a), side) * IRG_CEIL_DIV(rows_of(&b), side);
  hip_emit(plan, find_gemm(a.element, b.element, is_thin), output.buffer->is_constant,
           is_thin ? IRG_CEIL_DIV(parts, HIP_THREADS / 64) : parts, 1, &arguments,
           sizeof arguments);
  return output;
}

static const char *find_attention(const hip_attention_operands *operands) {
  irg_element element = operands->queries.element;
  int64_t head = columns_of(&operands->queries);
  if (operands->keys.element != element || operands->values.element != element ||
      columns_of(&operands->values) != head || (head != 64 && head != 128)) {
    return NULL;
  }
  if (element == IRG_F8E4M3FNUZ) return head == 64 ? "attention_e4m3_64" : "attention_e4m3_128";
  if (element == IRG_F8E5M2FNUZ) return head == 64 ? "attention_e5m2_64" : "attention_e5m2_128";
  return NULL;
}

bool hip_can_fuse_attention(const hip_attention_operands *operands) {
  int64_t keys = rows_of(&operands->keys);
  return find_attention(operands) && keys > 0 && keys <= HIP_MOST_ELEMENTS / 4;
}

static hip_mask_kind pack_mask(hip_plan *plan, irg_element format, hip_view *mask) {
  hip_mask_kind kind = !irg_element_is(mask->element, IRG_KIND_FLOAT) ? HIP_BIT_MASK
                       : mask->element == format                      ? HIP_FP8_MASK
                                                                      : HIP_F32_MASK;
  if (kind == HIP_F32_MASK) *mask = hip_convert(plan, *mask, IRG_F32);
  if (kind == HIP_BIT_MASK && irg_element_bytes(mask->element) > 1) {
    *mask = hip_convert(plan, *mask, IRG_U8);
  }
  *mask = pack(plan, *mask, HIP_MASK_RUN);
  return kind;
}

hip_view hip_fused_attention(hip_plan *plan, const hip_attention_operands *operands) {
  enum { QUERIES, KEYS, VALUES, MASK };
  hip_view views[] = {pack(plan, operands->queries, 1), pack(plan, operands->keys, 1),
                      pack(plan, operands->values, 1), operands->mask};
  bool has_mask = operands->mask.buffer != NULL;
  hip_mask_kind mask_kind =
      has_mask ? pack_mask(plan, operands->queries.element, &views[MASK]) : HIP_NO_MASK;
  bool is_constant = hip_in_memory(plan, operands->scale).buffer->is_constant;
  for (int i = 0; i < MASK + has_mask; i++) is_constant &= views[i].buffer->is_constant;
  hip_view output = hip_new(plan, IRG_F32, &operands->queries.shape, is_constant);
  if (plan->failed) return output;

  hip_axes batch = hip_merge_axes(views, MASK + has_mask, 0, batch_rank_of(views));
  hip_attention_arguments arguments = {
      .batch = hip_space_of(&batch),
      .query_count = (uint32_t)rows_of(&views[QUERIES]),
      .key_count = (uint32_t)rows_of(&views[KEYS]),
      .mask_kind = mask_kind,
      .queries = matrices_of(&views[QUERIES], &batch, QUERIES),
      .keys = matrices_of(&views[KEYS], &batch, KEYS),
      .values = matrices_of(&views[VALUES], &batch, VALUES),
      .scale = hip_address(&operands->scale),
      .output = hip_address(&output),
  };
  if (has_mask) arguments.mask = matrices_of(&views[MASK], &batch, MASK);
  int64_t tiles = IRG_CEIL_DIV(rows_of(&views[QUERIES]), HIP_QUERY_TILE);
  hip_emit(plan, find_attention(operands), is_constant, arguments.batch.count * tiles, 1,
           &arguments, sizeof arguments);
  return output;
}
