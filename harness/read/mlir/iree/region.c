// Regions as they were written become parts of the regions that the IR needs.
#include "read/mlir/iree/iree.h"

// Loops that nest are copied once more at each level.
enum { MOST_VALUES = 4 << 20 };

irg_value *iree_value_array(mlir_site *site, int count) {
  return IRG_ARENA_NEW(&site->parser->scratch, irg_value, count + 1);
}

irg_value *iree_open_body(mlir_site *site) {
  irg_value *parameters = iree_value_array(site, site->nest.operands.count);
  for (int i = 0; i < site->nest.operands.count; i++) {
    irg_element element = site_element(site, site->nest.operands.items[i]);
    parameters[i] =
        irg_builder_value(&site->parser->builder, site_type_of(site, element, &(irg_shape){0}));
  }
  irg_builder_open_region(&site->parser->builder);
  return parameters;
}

irg_region iree_close_body(mlir_site *site, const irg_value *parameters, const irg_value *yields,
                           int yield_count) {
  return irg_builder_close_region(&site->parser->builder, parameters, site->nest.operands.count,
                                  yields, yield_count);
}

irg_value iree_loop_index(mlir_site *site, int loop) {
  irg_attribute attributes[2] = {site_list(site, IRG_ATTR_IOTA_DIMENSION, &(int64_t){loop}, 1)};
  return site_emit(site, IRG_OP_IOTA, NULL, 0, attributes,
                   site_type_of(site, IRG_I64, &(irg_shape){0}));
}

// -1 unless the op is a loop's index.
static int indexed_loop(const mlir_site *site, const irg_op *op) {
  if (op->opcode != IRG_OP_IOTA || op->result_count != 1 || op->operand_count != 0) return -1;
  int64_t loop = irg_op_integer_or(op, IRG_ATTR_IOTA_DIMENSION, -1);
  bool is_index = site_shape(site, op->first_result)->rank == 0 && loop >= 0 && loop < IRG_MAX_RANK;
  return is_index ? (int)loop : -1;
}

typedef struct {
  const mlir_site *site;
  irg_loop_set loops;
} index_search;

static bool note_index(const irg_op *op, void *context) {
  index_search *search = context;
  int loop = indexed_loop(search->site, op);
  if (loop >= 0) search->loops |= 1U << loop;
  return true;
}

irg_loop_set iree_indexed_loops(mlir_site *site, const irg_region *region) {
  index_search search = {site, 0};
  irg_region_walk(region, note_index, &search);
  return search.loops;
}

bool iree_region_reads(const irg_region *region, irg_value value) {
  bool reads = false;
  for (int i = 0; i < region->yield_count; i++) reads |= region->yields[i] == value;
  for (const irg_op *op = region->ops; op < region->ops + region->op_count; op++) {
    for (int i = 0; i < op->operand_count; i++) reads |= op->operands[i] == value;
    for (int i = 0; i < op->region_count; i++) reads |= iree_region_reads(&op->regions[i], value);
  }
  return reads;
}

typedef struct {
  mlir_site *site;
  const irg_value *indices;
  irg_map copies;  // By the bytes of a value.
  irg_arena arena;
} copier;

static void remember(copier *self, irg_value original, irg_value copy) {
  const char *key = IRG_ARENA_COPY(&self->arena, &original, 1);
  irg_map_put(&self->copies, (irg_view){key, sizeof original}, copy);
}

static irg_value *copies_of(copier *self, const irg_value *values, int count) {
  irg_value *copies = IRG_ARENA_NEW(&self->arena, irg_value, count + 1);
  for (int i = 0; i < count; i++) {
    int copy = irg_map_get(&self->copies, (irg_view){(const char *)&values[i], sizeof *values});
    copies[i] = copy == IRG_ABSENT ? values[i] : copy;
  }
  return copies;
}

static void copy_ops(copier *self, const irg_region *region);

static irg_region copy_region(copier *self, const irg_region *region) {
  irg_builder *builder = &self->site->parser->builder;
  for (int i = 0; i < region->parameter_count; i++) {
    irg_value parameter = region->parameters[i];
    remember(self, parameter, irg_builder_value(builder, irg_builder_type(builder, parameter)));
  }
  irg_builder_open_region(builder);
  copy_ops(self, region);
  return irg_builder_close_region(
      builder, copies_of(self, region->parameters, region->parameter_count),
      region->parameter_count, copies_of(self, region->yields, region->yield_count),
      region->yield_count);
}

static void copy_ops(copier *self, const irg_region *region) {
  irg_builder *builder = &self->site->parser->builder;
  for (const irg_op *op = region->ops; op < region->ops + region->op_count; op++) {
    int loop = self->indices ? indexed_loop(self->site, op) : -1;
    if (loop >= 0) {
      remember(self, op->first_result, self->indices[loop]);
      continue;
    }
    irg_op copy = *op;
    irg_region *regions = IRG_ARENA_NEW(&self->arena, irg_region, op->region_count);
    for (int r = 0; r < op->region_count; r++) regions[r] = copy_region(self, &op->regions[r]);
    copy.regions = regions;
    copy.operands = copies_of(self, op->operands, op->operand_count);
    const irg_type **types = IRG_ARENA_NEW(&self->arena, const irg_type *, op->result_count);
    for (int i = 0; i < op->result_count; i++)
      types[i] = irg_builder_type(builder, op->first_result + i);
    irg_value first = irg_builder_add(builder, &copy, types);
    for (int i = 0; i < op->result_count; i++) remember(self, op->first_result + i, first + i);
  }
}

bool iree_inline(mlir_site *site, const irg_region *region, const irg_value *arguments,
                 int argument_count, const irg_value *indices, irg_value *out_yields,
                 int yield_count) {
  SITE_REQUIRE(region->parameter_count == argument_count && region->yield_count == yield_count,
               "a region takes %d values and yields %d, where %d and %d belong",
               region->parameter_count, region->yield_count, argument_count, yield_count);
  SITE_REQUIRE(site->parser->builder.types.count <= MOST_VALUES,
               "the function is past the limit of %d values", MOST_VALUES);
  for (int i = 0; i < argument_count; i++) {
    const irg_type *written = site_type(site, region->parameters[i]);
    const irg_type *given = site_type(site, arguments[i]);
    SITE_REQUIRE(irg_types_agree(written, given), "argument %d of a region is %s, but gets %s", i,
                 irg_type_label(written).text, irg_type_label(given).text);
  }
  copier self = {.site = site, .indices = indices};
  for (int i = 0; i < argument_count; i++) remember(&self, region->parameters[i], arguments[i]);
  copy_ops(&self, region);
  const irg_value *yields = copies_of(&self, region->yields, yield_count);
  for (int i = 0; i < yield_count; i++) out_yields[i] = yields[i];
  irg_map_free(&self.copies);
  irg_arena_free(&self.arena);
  return true;
}
