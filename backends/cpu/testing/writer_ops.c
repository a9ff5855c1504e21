// The ops of random programs.
#include "backends/cpu/compiler/node.h"
#include "backends/cpu/testing/writer.h"

enum { MOST_TERMS = 4000 };  // In a sum.

static int any_dimension(writer *w, term x) {
  return one_in(w, 2) ? x.shape.rank - 1 : (int)between(w, 0, x.shape.rank - 1);
}

static term broadcast(writer *w, term x, irg_shape shape, const cpu_dims *dims) {
  return write_op(w, (term){0, x.element, shape, x.bound}, &x, 1,
                  "stablehlo.broadcast_in_dim $, dims = [%s]",
                  list_of(dims->items, dims->count).text);
}

// An input that lies in memory in any order.
static term shuffled_input(writer *w, irg_element element, irg_shape shape) {
  if (one_in(w, 2)) return write_input(w, element, shape, 3);
  int64_t order[IRG_MAX_RANK];
  irg_random_permutation(&w->random, order, shape.rank);
  irg_shape stored = shape;
  for (int d = 0; d < shape.rank; d++) stored.dims[order[d]] = shape.dims[d];
  return write_transpose(w, write_input(w, element, stored, 3), order);
}

// An earlier value like `x`, a new one, or a broadcast.
static term partner(writer *w, term x) {
  term earlier = w->terms.items[between(w, 0, w->terms.count - 1)];
  if (earlier.element == x.element && irg_shape_equal(&earlier.shape, &x.shape)) return earlier;
  if (one_in(w, 3)) return shuffled_input(w, x.element, x.shape);
  cpu_dims dims = {0};
  irg_shape shape = {0};
  for (int d = 0; d < x.shape.rank; d++) {
    if (one_in(w, 2)) continue;
    dims.items[dims.count++] = d;
    irg_shape_append(&shape, x.shape.dims[d]);
  }
  return broadcast(w, write_input(w, x.element, shape, 3), x.shape, &dims);
}

term write_elementwise(writer *w, term x) {
  static const char *const names[] = {"add", "subtract", "multiply", "maximum", "minimum"};
  term y = partner(w, x);
  term result = write_binary(w, names[between(w, 0, IRG_COUNT_OF(names) - 1)], x, y);
  if (!one_in(w, 3)) return result;
  term test =
      write_op(w, (term){0, IRG_BOOL, x.shape, 1}, (term[]){x, y}, 2, "stablehlo.compare GT, $, $");
  result.bound += y.bound;
  return write_op(w, result, (term[]){test, result, y}, 3, "\"stablehlo.select\"($, $, $)");
}

static term slice(writer *w, term x) {
  int64_t starts[IRG_MAX_RANK];
  int64_t steps[IRG_MAX_RANK];
  term result = x;
  for (int d = 0; d < x.shape.rank; d++) {
    starts[d] = one_in(w, 2) ? 0 : between(w, 0, x.shape.dims[d] / 3);
    steps[d] = 1 + one_in(w, 5);
    result.shape.dims[d] = IRG_CEIL_DIV(x.shape.dims[d] - starts[d], steps[d]);
  }
  int rank = x.shape.rank;
  return write_op(w, result, &x, 1,
                  "\"stablehlo.slice\"($) {start_indices = array<i64: %s>, limit_indices = "
                  "array<i64: %s>, strides = array<i64: %s>}",
                  list_of(starts, rank).text, list_of(x.shape.dims, rank).text,
                  list_of(steps, rank).text);
}

static term pad(writer *w, term x) {
  int64_t edges[3][IRG_MAX_RANK] = {{0}};
  term result = x;
  for (int d = 0; d < x.shape.rank; d++) {
    for (int side = 0; side < 2; side++)
      edges[side][d] = x.shape.dims[d] > 4 ? between(w, -1, 2) : 0;
    edges[2][d] = one_in(w, 10);
    result.shape.dims[d] += edges[0][d] + edges[1][d] + edges[2][d] * (x.shape.dims[d] - 1);
  }
  int rank = x.shape.rank;
  return write_op(w, result, (term[]){x, write_constant(w, x.element, (irg_shape){0}, 1)}, 2,
                  "stablehlo.pad $, $, low = [%s], high = [%s], interior = [%s]",
                  list_of(edges[0], rank).text, list_of(edges[1], rank).text,
                  list_of(edges[2], rank).text);
}

// The same elements, with their prime factors dealt out anew.
static term regrouped(writer *w, term x, int rank) {
  irg_shape shape = {rank, {1, 1, 1, 1}};
  for (int64_t left = count_of(x), factor = 2; left > 1; factor++) {
    for (; left % factor == 0; left /= factor) shape.dims[between(w, 0, rank - 1)] *= factor;
  }
  return write_reshape(w, x, shape);
}

term write_movement(writer *w, term x) {
  int d = any_dimension(w, x);
  bool may_grow = count_of(x) < w->most_elements;
  int64_t order[IRG_MAX_RANK];
  irg_random_permutation(&w->random, order, x.shape.rank);
  switch (between(w, 0, may_grow ? 7 : 4)) {
    case 0:
    case 1: return write_transpose(w, x, order);
    case 2: return regrouped(w, x, (int)between(w, 2, 4));
    case 3: return slice(w, x);
    case 4:
      return write_op(w, x, &x, 1, "\"stablehlo.reverse\"($) {dimensions = array<i64: %d>}", d);
    case 5: return pad(w, x);
    default: break;
  }
  term y = partner(w, x);
  term result = {0, x.element, x.shape, IRG_MAX(x.bound, y.bound)};
  result.shape.dims[d] *= 2;
  return write_op(w, result, (term[]){x, y}, 2, "stablehlo.concatenate $, $, dim = %d", d);
}

static term reduce(writer *w, term x, cpu_dims *out_kept) {
  cpu_dims reduced = {0};
  term result = {0, x.element, {0}, x.bound + 1};
  bool adds = one_in(w, 2);
  int surely = any_dimension(w, x);
  for (int d = 0; d < x.shape.rank; d++) {
    cpu_dims *list = d == surely || one_in(w, 4) ? &reduced : out_kept;
    list->items[list->count++] = d;
    if (list == out_kept) irg_shape_append(&result.shape, x.shape.dims[d]);
    if (list == &reduced && adds) result.bound *= (double)x.shape.dims[d];
  }
  return write_op(w, result, (term[]){x, write_constant(w, x.element, (irg_shape){0}, 1)}, 2,
                  "stablehlo.reduce($ init: $) applies stablehlo.%s across dimensions = [%s]",
                  adds ? "add" : "maximum", list_of(reduced.items, reduced.count).text);
}

term write_reduction(writer *w, term x) {
  term result = reduce(w, x, &(cpu_dims){0});
  return result.shape.rank > 0 ? result : write_reshape(w, result, (irg_shape){1, {1}});
}

term write_normalisation(writer *w, term x) {
  cpu_dims kept = {0};
  term totals = reduce(w, x, &kept);
  return write_binary(w, "subtract", x, broadcast(w, totals, x.shape, &kept));
}

static irg_element factor_element(writer *w, term x) {
  static const irg_element narrow[] = {IRG_BF16, IRG_F16, IRG_F8E4M3FN};
  if (!one_in(w, 3)) return x.element;
  return x.element == IRG_I32 ? IRG_I8 : narrow[between(w, 0, IRG_COUNT_OF(narrow) - 1)];
}

// Contracts one dimension of `x`, which is then last, unless `x` goes on the right.
static term product(writer *w, term x, int along, int64_t columns, bool is_batched, bool on_right) {
  irg_shape shape = {0};
  term result = {0, x.element, {0}, 4 * x.bound * (double)x.shape.dims[along]};
  if (is_batched) irg_shape_append(&shape, x.shape.dims[0]);
  result.shape = shape;
  irg_shape_append(&shape, x.shape.dims[along]);
  irg_shape_append(&shape, columns);
  if (on_right) irg_shape_append(&result.shape, columns);
  for (int d = is_batched; d < x.shape.rank; d++) {
    if (d != along) irg_shape_append(&result.shape, x.shape.dims[d]);
  }
  if (!on_right) irg_shape_append(&result.shape, columns);
  irg_element element = factor_element(w, x);
  term factors[2];
  factors[on_right] = write_convert(w, x, element);
  factors[!on_right] = shuffled_input(w, element, shape);
  return write_op(w, result, factors, 2,
                  "stablehlo.dot_general $, $, %scontracting_dims = [%d] x [%d]",
                  is_batched ? "batching_dims = [0] x [0], " : "", on_right ? is_batched : along,
                  on_right ? along : is_batched);
}

term write_product(writer *w, term x) {
  int along = any_dimension(w, x);
  int64_t terms = x.shape.dims[along];
  if (terms > MOST_TERMS) return x;
  bool is_batched = along > 0 && one_in(w, 3);
  int64_t most = w->most_elements * terms / count_of(x);
  most = IRG_CLAMP(IRG_MIN(most, 4 * w->most_elements / terms / (is_batched ? x.shape.dims[0] : 1)),
                   1, 1500);
  int64_t columns = one_in(w, 6) ? 1 : between(w, IRG_CEIL_DIV(most, 2), most);
  return product(w, x, along, columns, is_batched, one_in(w, 4));
}

term write_square_product(writer *w, term x) {
  int last = x.shape.rank - 1;
  if (x.shape.dims[last] > 400) return x;
  return product(w, x, last, x.shape.dims[last], false, last == 0 && one_in(w, 2));
}

term write_convolution(writer *w, term x) {
  if (x.shape.rank != 4) x = regrouped(w, x, 4);
  bool is_planar = one_in(w, 3);
  int feature = is_planar ? 1 : 3;
  int64_t features = x.shape.dims[feature];
  if (features > 200) return x;
  int64_t groups = one_in(w, 4) ? features : features % 2 == 0 && one_in(w, 3) ? 2 : 1;
  term result = {0, x.element, x.shape, 40 * x.bound * (double)features};
  result.shape.dims[feature] =
      groups * (groups > 2 ? 1 + one_in(w, 4) : between(w, 1, 2 * features / groups));
  int64_t stride = between(w, 1, 2);
  int64_t padding = between(w, 0, 1);
  irg_shape filter = {4, {1, 1, features / groups, result.shape.dims[feature]}};
  for (int i = 0; i < 2; i++) {
    int64_t *size = &result.shape.dims[1 + is_planar + i];
    filter.dims[i] = between(w, 1, IRG_MIN(*size + padding, 3));
    *size = (*size + padding - filter.dims[i]) / stride + 1;
  }
  irg_element element = factor_element(w, x);
  term factors[2];
  factors[0] = write_convert(w, x, element);
  factors[1] = shuffled_input(w, element, filter);
  const char *layout = is_planar ? "[b, f, 0, 1]" : "[b, 0, 1, f]";
  return write_op(w, result, factors, 2,
                  "stablehlo.convolution($, $) dim_numbers = %sx[0, 1, i, o]->%s, window = {stride "
                  "= [%d, %d], pad = [[%d, 0], [0, %d]]} "
                  "{batch_group_count = 1 : i64, feature_group_count = %d : i64}",
                  layout, layout, (int)stride, (int)stride, (int)padding, (int)padding,
                  (int)groups);
}

// A short window, or a cumulative one in either direction.
term write_window(writer *w, term x) {
  int along = any_dimension(w, x);
  int64_t length = x.shape.dims[along];
  int64_t sizes[IRG_MAX_RANK] = {1, 1, 1, 1};
  int64_t padding[2 * IRG_MAX_RANK] = {0};
  sizes[along] = length < 300 && one_in(w, 2) ? length : 3;
  padding[2 * along + between(w, 0, 1)] = sizes[along] - 1;
  irg_text pairs = {0};
  for (int d = 0; d < x.shape.rank; d++)
    irg_text_format(&pairs, "%s[%s]", d ? ", " : "", list_of(padding + 2 * d, 2).text);
  char region[256];
  region_of(one_in(w, 3) ? "maximum" : "add", x.element, region);
  term result = {0, x.element, x.shape, x.bound * (double)sizes[along]};
  result = write_op(w, result, (term[]){x, write_constant(w, x.element, (irg_shape){0}, 0)}, 2,
                    "\"stablehlo.reduce_window\"($, $) %s {window_dimensions = array<i64: %s>, "
                    "padding = dense<[%s]> : tensor<%dx2xi64>}",
                    region, list_of(sizes, x.shape.rank).text, pairs.data, x.shape.rank);
  free(pairs.data);
  return result;
}

// As many as `x` has rows. Some repeat, and some are out of range.
static term row_indices(writer *w, term x) {
  return write_input(w, IRG_I32, (irg_shape){2, {x.shape.dims[0], 1}}, (double)x.shape.dims[0] + 1);
}

term write_gather(writer *w, term x) {
  cpu_dims dims = cpu_leading_dims(x.shape.rank);
  irg_shape sizes = x.shape;
  sizes.dims[0] = 1;
  return write_op(w, x, (term[]){x, row_indices(w, x)}, 2,
                  "\"stablehlo.gather\"($, $) {dimension_numbers = #stablehlo.gather<offset_dims = "
                  "[%s], collapsed_slice_dims = [0], "
                  "start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: %s>}",
                  list_of(dims.items + 1, dims.count - 1).text,
                  list_of(sizes.dims, sizes.rank).text);
}

term write_scatter(writer *w, term x) {
  static const char *const names[] = {"add", "maximum", "subtract"};
  cpu_dims dims = cpu_leading_dims(x.shape.rank);
  char region[256];
  region_of(names[between(w, 0, IRG_COUNT_OF(names) - 1)], x.element, region);
  term indices = row_indices(w, x);
  term updates = partner(w, x);
  term result = {0, x.element, x.shape, x.bound + updates.bound * (double)x.shape.dims[0]};
  return write_op(
      w, result, (term[]){x, indices, updates}, 3,
      "\"stablehlo.scatter\"($, $, $) %s {scatter_dimension_numbers = "
      "#stablehlo.scatter<update_window_dims = [%s], "
      "inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}",
      region, list_of(dims.items + 1, dims.count - 1).text);
}

// By magnitude, so that it shows whether ties keep their order.
term write_sort(writer *w, term x) {
  irg_label scalar = type_of((term){.element = x.element});
  const char *t = scalar.text;
  int along = any_dimension(w, x);
  const char *direction = one_in(w, 2) ? "LT" : "GT";
  return write_op(
      w, x, &x, 1,
      "\"stablehlo.sort\"($) ({^bb0(%%a: %s, %%b: %s): %%c = stablehlo.abs %%a : %s\n    %%d = "
      "stablehlo.abs %%b : %s\n"
      "    %%e = stablehlo.compare %s, %%c, %%d%s : (%s, %s) -> tensor<i1>\n"
      "    stablehlo.return %%e : tensor<i1>}) {dimension = %d : i64, is_stable = true}",
      t, t, t, t, direction, x.element != IRG_I32 && one_in(w, 2) ? ", TOTALORDER" : "", t, t,
      along);
}
