// Structured control flow, as StableHLO's `if` and `while`.
#include "read/mlir/iree/iree.h"

static bool require_regions(mlir_site *site, int count) {
  SITE_SUPPORT(site->op->result_types.count > 0, "is not supported without results");
  SITE_REQUIRE(site->op->regions.count == count, "takes %d regions", count);
  return true;
}

static bool lower_if(mlir_site *site) {
  IRG_TRY(require_regions(site, 2));
  const mlir_op *op = site->op;
  return site_give_op(
      site,
      (irg_op){IRG_OP_IF, .operand_count = 1, op->result_types.count, .region_count = 2,
               .operands = site->operands, .regions = op->regions.items},
      op->result_types.items);
}

// A `while` that carries one value for control, and then the op's results.
typedef struct {
  int count;
  const irg_type **types;
  irg_value *state, *next;
  irg_region regions[2];
  int region_count;
} loop;

static loop new_loop(mlir_site *site, const irg_type *control) {
  const irg_types *results = &site->op->result_types;
  loop self = {.count = 1 + results->count};
  self.types = IRG_ARENA_NEW(&site->parser->scratch, const irg_type *, self.count);
  for (int i = 0; i < self.count; i++) self.types[i] = i ? results->items[i - 1] : control;
  self.state = iree_value_array(site, self.count);
  self.next = iree_value_array(site, self.count);
  return self;
}

static void open_region(mlir_site *site, loop *self) {
  for (int i = 0; i < self->count; i++)
    self->state[i] = irg_builder_value(&site->parser->builder, self->types[i]);
  irg_builder_open_region(&site->parser->builder);
}

static void close_region(mlir_site *site, loop *self, const irg_value *yields, int count) {
  self->regions[self->region_count++] =
      irg_builder_close_region(&site->parser->builder, self->state, self->count, yields, count);
}

static bool give_loop(mlir_site *site, const loop *self, const irg_value *initial) {
  irg_op op = {
      IRG_OP_WHILE,        site->op->location,      self->count, self->count, .region_count = 2,
      .operands = initial, .regions = self->regions};
  irg_value first = irg_builder_add(&site->parser->builder, &op, self->types);
  for (int i = 1; i < self->count; i++) site_give(site, first + i);
  return true;
}

static bool lower_for(mlir_site *site) {
  enum { LOW, HIGH, STEP, CARRIED };
  IRG_TRY(require_regions(site, 1));
  SITE_SUPPORT(!site_take(site, "unsignedCmp"), "an unsigned comparison is not supported");
  const irg_value *operands = site->operands;
  loop self = new_loop(site, site_type(site, operands[LOW]));
  SITE_REQUIRE(site->operand_count - CARRIED == self.count - 1,
               "needs a first value for each result");
  open_region(site, &self);
  irg_value proceeds = site_compare(site, IRG_LT, self.state[0], operands[HIGH]);
  close_region(site, &self, &proceeds, 1);

  open_region(site, &self);
  bool ok = iree_inline(site, site->op->regions.items, self.state, self.count, NULL, self.next + 1,
                        self.count - 1);
  self.next[0] = site_binary(site, IRG_OP_ADD, self.state[0], operands[STEP]);
  close_region(site, &self, self.next, self.count);

  irg_value *initial = iree_value_array(site, self.count);
  for (int i = 0; i < self.count; i++) initial[i] = operands[i ? CARRIED + i - 1 : LOW];
  return ok && give_loop(site, &self, initial);
}

// The first region computes as well as decides, so it runs once ahead and then ends each trip.
static bool lower_while(mlir_site *site) {
  IRG_TRY(require_regions(site, 2));
  const irg_region *before = &site->op->regions.items[0];
  const irg_region *after = &site->op->regions.items[1];
  int count = site->operand_count;
  loop self = new_loop(site, site_type_of(site, IRG_BOOL, &(irg_shape){0}));
  irg_value *initial = iree_value_array(site, self.count);
  IRG_TRY(iree_inline(site, before, site->operands, count, NULL, initial, self.count));
  open_region(site, &self);
  close_region(site, &self, self.state, 1);

  irg_value *between = iree_value_array(site, count);
  open_region(site, &self);
  bool ok = iree_inline(site, after, self.state + 1, self.count - 1, NULL, between, count) &&
            iree_inline(site, before, between, count, NULL, self.next, self.count);
  close_region(site, &self, self.next, self.count);
  return ok && give_loop(site, &self, initial);
}

const mlir_row iree_scf_ops[] = {
    {"scf.if", "% ?-> R body else body {} ;", 1, SITE_HAS_REGIONS, .lower = lower_if},
    {"scf.for", "<for> {}", 3, SITE_VARIADIC | SITE_HAS_REGIONS, .lower = lower_for},
    {"scf.while", "<while> do body ?attributes {} ;", 0, SITE_VARIADIC | SITE_HAS_REGIONS,
     .lower = lower_while},
    {0},
};
