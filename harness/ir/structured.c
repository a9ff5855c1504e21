#include "ir/structured.h"

#include <inttypes.h>
#include <math.h>

irg_affine_map irg_op_map(const irg_function *function, const irg_op *op, int operand) {
  const irg_attribute *maps = irg_op_attribute(op, IRG_ATTR_INDEXING_MAPS);
  irg_affine_map map = {maps->columns - 1, 0, maps->list.items};
  for (int i = 0; i <= operand; i++) {
    map.rows = irg_affine_row(map, map.rank);
    map.rank = function->types[op->operands[i]]->shape.rank;
  }
  return map;
}

irg_loop_set irg_affine_row_loops(irg_affine_map map, int dimension) {
  irg_loop_set set = 0;
  for (int loop = 0; loop < map.loop_count; loop++) {
    if (irg_affine_row(map, dimension)[loop]) set |= 1U << loop;
  }
  return set;
}

int irg_affine_plain_loop(irg_affine_map map, int dimension) {
  const int64_t *row = irg_affine_row(map, dimension);
  irg_loop_set set = irg_affine_row_loops(map, dimension);
  if (__builtin_popcount(set) != 1 || row[map.loop_count] != 0) return -1;
  int loop = __builtin_ctz(set);
  return row[loop] == 1 ? loop : -1;
}

irg_loop_set irg_affine_loops(irg_affine_map map) {
  irg_loop_set set = 0;
  for (int d = 0; d < map.rank; d++) set |= irg_affine_row_loops(map, d);
  return set;
}

bool irg_affine_is_projection(irg_affine_map map) {
  for (int d = 0; d < map.rank; d++) IRG_TRY(irg_affine_plain_loop(map, d) >= 0);
  return __builtin_popcount(irg_affine_loops(map)) == map.rank;
}

void irg_affine_find_sizes(irg_affine_map map, const irg_shape *shape, irg_shape *loops) {
  loops->rank = map.loop_count;
  for (int d = 0; d < map.rank; d++) {
    int loop = irg_affine_plain_loop(map, d);
    if (loop >= 0 && shape->dims[d] != IRG_DYNAMIC) loops->dims[loop] = shape->dims[d];
  }
}

// A loop of one iteration may have any coefficient, so its stride may wrap: it is never taken.
int64_t irg_affine_strides(irg_affine_map map, const int64_t *strides, int64_t *out_loop_strides) {
  uint64_t sums[IRG_MAX_RANK + 1] = {0};
  for (int d = 0; d < map.rank; d++) {
    for (int c = 0; c <= map.loop_count; c++)
      sums[c] += (uint64_t)irg_affine_row(map, d)[c] * (uint64_t)strides[d];
  }
  for (int loop = 0; loop < map.loop_count; loop++) out_loop_strides[loop] = (int64_t)sums[loop];
  return (int64_t)sums[map.loop_count];
}

int irg_loops_append(irg_loop_set set, int64_t *loops, int count) {
  for (; set; set &= set - 1) loops[count++] = __builtin_ctz(set);
  return count;
}

int64_t irg_loops_volume(const irg_shape *loops, irg_loop_set set) {
  int64_t volume = 1;
  for (; set; set &= set - 1) volume *= loops->dims[__builtin_ctz(set)];
  return volume;
}

static void print_row(irg_affine_map map, int dimension, irg_text *text) {
  const int64_t *row = irg_affine_row(map, dimension);
  const char *plus = "";
  for (int loop = 0; loop < map.loop_count; loop++) {
    if (row[loop] == 0) continue;
    irg_text_format(text, "%sd%d", plus, loop);
    if (row[loop] != 1) irg_text_format(text, " * %" PRId64, row[loop]);
    plus = " + ";
  }
  if (row[map.loop_count] || !*plus) irg_text_format(text, "%s%" PRId64, plus, row[map.loop_count]);
}

void irg_print_indexing_maps(const irg_function *function, const irg_op *op, irg_text *text) {
  irg_affine_map map = {0};
  for (int i = 0; i < op->operand_count; i++) {
    map = irg_op_map(function, op, i);
    irg_text_append(text, i ? ", affine_map<(" : "[affine_map<(");
    for (int loop = 0; loop < map.loop_count; loop++)
      irg_text_format(text, "%sd%d", loop ? ", " : "", loop);
    irg_text_append(text, ") -> (");
    for (int d = 0; d < map.rank; d++) {
      if (d) irg_text_append(text, ", ");
      print_row(map, d, text);
    }
    irg_text_append(text, ")>");
  }
  irg_text_append(text, "]");
  if (op->opcode != IRG_OP_GENERIC) return;
  irg_text_append(text, ", iterator_types = [");
  for (int loop = 0; loop < map.loop_count; loop++) {
    irg_text_format(text, "%s#linalg.iterator_type<%s>", loop ? ", " : "",
                    irg_affine_loops(map) >> loop & 1 ? "parallel" : "reduction");
  }
  irg_text_append(text, "]");
}

typedef struct {
  irg_value value;
  int count;
} use_counter;

static bool count_uses(const irg_op *op, void *context) {
  use_counter *uses = context;
  for (int i = 0; i < op->operand_count; i++) uses->count += op->operands[i] == uses->value;
  for (int r = 0; r < op->region_count; r++) {
    for (int i = 0; i < op->regions[r].yield_count; i++)
      uses->count += op->regions[r].yields[i] == uses->value;
  }
  return true;
}

const irg_op *irg_generic_combiner(const irg_region *region, irg_value *out_term) {
  if (region->yield_count != 1 || region->op_count == 0 || region->parameter_count == 0)
    return NULL;
  const irg_op *last = &region->ops[region->op_count - 1];
  if (!irg_opcode_commutes(last->opcode) || last->operand_count != 2 || last->result_count != 1 ||
      last->first_result != region->yields[0]) {
    return NULL;
  }
  use_counter total = {region->parameters[region->parameter_count - 1], 0};
  irg_region_walk(region, count_uses, &total);
  int side = last->operands[1] == total.value;
  *out_term = last->operands[1 - side];
  return total.count == 1 && last->operands[side] == total.value ? last : NULL;
}

irg_attention irg_op_attention(const irg_function *function, const irg_op *op) {
  int output = op->operand_count - op->result_count;
  irg_loop_set q = irg_affine_loops(irg_op_map(function, op, IRG_QUERY));
  irg_loop_set k = irg_affine_loops(irg_op_map(function, op, IRG_KEY));
  irg_loop_set v = irg_affine_loops(irg_op_map(function, op, IRG_VALUE));
  irg_loop_set o = irg_affine_loops(irg_op_map(function, op, output));
  irg_loop_set batch = o & (k | (q & v));
  return (irg_attention){
      .batch = batch,
      .queries = o & q & ~batch,
      .depth = q & k & ~v & ~o,
      .keys = k & v & ~q & ~o,
      .values = o & v & ~batch,
      .has_mask = output > IRG_MASK,
      .is_online = op->opcode == IRG_OP_ONLINE_ATTENTION,
      .scales_last = irg_elements[function->types[op->operands[IRG_QUERY]]->element].bits <= 8,
      .unit = irg_op_integer_or(op, IRG_ATTR_USE_EXP2, true) ? M_LOG2E : 1,
      .output = output,
  };
}

int irg_attention_score_loop(const irg_attention *attention, int64_t index) {
  int64_t loops[IRG_MAX_RANK];
  int count = irg_loops_append(attention->batch, loops, 0);
  count = irg_loops_append(attention->queries, loops, count);
  count = irg_loops_append(attention->keys, loops, count);
  return index >= 0 && index < count ? (int)loops[index] : -1;
}
