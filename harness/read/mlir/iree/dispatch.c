// The dispatches of `flow`, before they are tiled: each is a function of whole tensors. Its region
// takes a buffer for each argument and each new result, and yields what they all hold in the end.
#include "read/mlir/iree/iree.h"

typedef struct {
  irg_value *buffers;  // The arguments, and then zeros for each result that is tied to none.
  int count;
  int *places;  // By result: which buffer it is.
} call;

static bool add_zeros(mlir_site *site, const irg_type *type, int *next_size, call *self) {
  site_extents sizes = {.count = type->shape.rank};
  for (int d = 0; d < sizes.count; d++) {
    sizes.items[d] = site_known(type->shape.dims[d]);
    if (type->shape.dims[d] != IRG_DYNAMIC) continue;
    SITE_REQUIRE(*next_size < site->operand_count, "lacks an operand for a result's dynamic size");
    sizes.items[d] = site_unknown(site->operands[(*next_size)++]);
  }
  self->buffers[self->count++] = site_splat(site, site_scalar(site, type->element, 0), &sizes);
  return true;
}

static bool prepare_call(mlir_site *site, call *self) {
  SITE_SUPPORT(site->op->is_pretty, "its generic form is not supported");
  const irg_types *results = &site->op->result_types;
  const mlir_attribute *tie = site_take(site, "ties")->first;
  *self = (call){iree_value_array(site, site->operand_count + results->count),
                 .places = IRG_ARENA_NEW(&site->parser->scratch, int, results->count)};
  IRG_TRY(site_take_below(site, "argument_count", site->operand_count + 1, &self->count));
  int next_size = self->count;
  for (int i = 0; i < self->count; i++) self->buffers[i] = site->operands[i];
  for (int i = 0; i < results->count; i++, tie = tie->next) {
    int64_t operand = 0;
    IRG_TRY(mlir_read_integer(site->parser, tie, &operand));
    SITE_REQUIRE(operand < self->count, "a result is tied to no argument");
    self->places[i] = operand < 0 ? self->count : (int)operand;
    if (operand < 0) IRG_TRY(add_zeros(site, results->items[i], &next_size, self));
  }
  return true;
}

static bool give_results(mlir_site *site, const call *self, const irg_value *contents) {
  for (int i = 0; i < site->op->result_types.count; i++) site_give(site, contents[self->places[i]]);
  return true;
}

static bool lower_workgroups(mlir_site *site) {
  call self;
  IRG_TRY(prepare_call(site, &self));
  SITE_REQUIRE(site->op->regions.count == 1, "takes one region");
  irg_value *contents = iree_value_array(site, self.count);
  return iree_inline(site, site->op->regions.items, self.buffers, self.count, NULL, contents,
                     self.count) &&
         give_results(site, &self, contents);
}

static bool lower_dispatch(mlir_site *site) {
  call self;
  irg_attribute callee;
  IRG_TRY(prepare_call(site, &self) &&
          mlir_convert_attribute(site->parser, site_take(site, "entry"), IRG_ATTR_CALLEE, &callee));
  const irg_type **types = IRG_ARENA_NEW(&site->parser->scratch, const irg_type *, self.count);
  for (int i = 0; i < self.count; i++) types[i] = site_type(site, self.buffers[i]);
  irg_op op = {IRG_OP_CALL,          site->op->location,       self.count,           self.count,
               .attribute_count = 1, .operands = self.buffers, .attributes = &callee};
  irg_value first = irg_builder_add(&site->parser->builder, &op, types);
  for (int i = 0; i < self.count; i++) self.buffers[i] = first + i;
  return give_results(site, &self, self.buffers);
}

static bool lower_region(mlir_site *site) {
  SITE_REQUIRE(site->op->regions.count > 0, "takes a region");
  site->op->attributes = (mlir_attribute){0};
  int count = site->op->result_types.count;
  irg_value *results = iree_value_array(site, count);
  IRG_TRY(iree_inline(site, site->op->regions.items, NULL, 0, NULL, results, count));
  for (int i = 0; i < count; i++) site_give(site, results[i]);
  return true;
}

static bool find_contents(mlir_site *site, irg_value buffer, irg_value **out_contents) {
  const mlir_dispatch *dispatch = site->parser->dispatch;
  SITE_SUPPORT(site->op->is_pretty, "its generic form is not supported");
  int place = 0;
  while (dispatch && place < dispatch->buffers->count && dispatch->buffers->items[place] != buffer)
    place++;
  SITE_SUPPORT(dispatch && place < dispatch->buffers->count,
               "is supported only on the arguments of a dispatch of `flow`");
  *out_contents = &dispatch->contents[place];
  return true;
}

// The verifier cannot tell that a dynamic size is the buffer's own, so that takes a real window.
static bool is_whole(const site_extents lists[3], const irg_shape *buffer,
                     const irg_shape *tensor) {
  IRG_TRY(irg_shape_is_static(buffer) && irg_shape_equal(buffer, tensor));
  for (int d = 0; d < buffer->rank; d++)
    IRG_TRY(lists[IREE_OFFSETS].items[d].known == 0 && lists[IREE_STRIDES].items[d].known == 1);
  return true;
}

static bool lower_load(mlir_site *site) {
  irg_value *contents = NULL;
  site_extents lists[3];
  IRG_TRY(find_contents(site, site->operands[0], &contents) && iree_take_window(site, 0, lists));
  bool takes_all = is_whole(lists, site_shape(site, *contents), &site_declared(site)->shape);
  return site_give(site, takes_all ? *contents : iree_slice_as_declared(site, *contents, lists));
}

static bool lower_store(mlir_site *site) {
  irg_value *contents = NULL;
  site_extents lists[3];
  irg_value value = site->operands[0];
  IRG_TRY(find_contents(site, site->operands[1], &contents) && iree_take_window(site, 1, lists));
  SITE_SUPPORT(site->parser->builder.open.count == site->parser->dispatch->depth,
               "is not supported inside a loop or a branch");
  *contents = is_whole(lists, site_shape(site, *contents), site_shape(site, value))
                  ? value
                  : iree_insert(site, value, *contents, &lists[IREE_OFFSETS], &lists[IREE_SIZES],
                                &lists[IREE_STRIDES]);
  return true;
}

// clang-format off
#define CALL_SYNTAX "??[ group ; ( %* ) {} : group -> ties"
#define COUNT_SYNTAX " ?count group -> group group ;"
#define WINDOW_SYNTAX ", offsets = []static_offsets , sizes = []static_sizes , strides = []static_strides {} : _ d -> "

const mlir_row iree_dispatch_ops[] = {
    {"flow.dispatch",            "@entry " CALL_SYNTAX, 0, SITE_VARIADIC, .lower = lower_dispatch},
    {"flow.dispatch.workgroups", CALL_SYNTAX " ?attributes group ; = dispatch" COUNT_SYNTAX,
                                 0, SITE_VARIADIC | SITE_HAS_REGIONS, .lower = lower_workgroups},
    {"flow.dispatch.region",     "??[ group ; -> ties ?attributes group ; body" COUNT_SYNTAX,
                                 0, SITE_VARIADIC | SITE_HAS_REGIONS, .lower = lower_region},
    {"iree_tensor_ext.dispatch.tensor.load flow.dispatch.tensor.load",
                                 "% " WINDOW_SYNTAX "R", 1, SITE_VARIADIC | SITE_DECLARES_RESULT, .lower = lower_load},
    {"iree_tensor_ext.dispatch.tensor.store flow.dispatch.tensor.store",
                                 "% , % " WINDOW_SYNTAX "_ d", 2, SITE_VARIADIC, .lower = lower_store},
    {0},
};
// clang-format on
