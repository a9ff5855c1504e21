#include "triage/reduce.h"

#include "reference/reference.h"
#include "triage/rewrite.h"
#include "triage/search.h"

typedef struct {
  irg_tester *tester;
  irg_subgraph *best;
  uint64_t trip_limit;
} reducer;

static bool count_trips(const irg_subgraph *subgraph, irg_trip_meter *trips) {
  irg_error ignored;
  int count = subgraph->function->body.yield_count;
  irg_tensor **outputs = IRG_NEW(irg_tensor *, count);
  irg_reference *reference = irg_reference_compile(subgraph->function, &ignored);
  irg_reference_options options = {.wide = true, .trips = trips};
  bool ok = reference &&
            irg_reference_run(reference, &options, subgraph->inputs.items, outputs, &ignored);
  irg_tensors_free(outputs, count);
  irg_reference_free(reference);
  return ok;
}

// A loop that ends by its data may never end on a corner of that data.
static bool ends_soon(const reducer *self, const irg_subgraph *subgraph) {
  return count_trips(subgraph, &(irg_trip_meter){.limit = self->trip_limit});
}

static void adopt(reducer *self, irg_subgraph *subgraph) {
  irg_subgraph_free(self->best);
  *self->best = *subgraph;
  self->tester->refuses_weak = !self->tester->latest.is_weak;
}

static bool try_edit(reducer *self, irg_edit edit) {
  irg_subgraph subgraph;
  bool fails = irg_subgraph_rewrite(self->best, &edit, &subgraph) &&
               (!edit.old_size || ends_soon(self, &subgraph)) &&
               irg_tester_try(self->tester, &subgraph);
  if (fails) {
    adopt(self, &subgraph);
  } else {
    irg_subgraph_free(&subgraph);
  }
  return fails;
}

// Copies a subgraph that fails. The copy lacks dead ops, which a crash or an error may have needed.
static bool copy_failing(reducer *self, const irg_subgraph *subgraph, irg_subgraph *out_copy) {
  return irg_subgraph_rewrite(subgraph, &(irg_edit){0}, out_copy) &&
         (irg_subgraph_op_count(out_copy) == irg_subgraph_op_count(subgraph) ||
          irg_tester_try(self->tester, out_copy));
}

// Each of these makes one improvement, if it can.

static bool drop_ops(reducer *self) {
  irg_scope scope = irg_scope_of(self->best);
  irg_search search = {.tester = self->tester, .scope = &scope, .error = &(irg_error){0}};
  irg_search_thin(&search);
  irg_subgraph subgraph = {0};
  bool shrank = search.culprits.count && copy_failing(self, &search.subgraph, &subgraph) &&
                irg_subgraph_op_count(&subgraph) < irg_subgraph_op_count(self->best);
  irg_search_free(&search);
  irg_scope_free(&scope);
  if (shrank) {
    adopt(self, &subgraph);
  } else {
    irg_subgraph_free(&subgraph);
  }
  return shrank;
}

static bool drop_results(reducer *self) {
  const irg_region *body = &self->best->function->body;
  for (int i = 0; body->yield_count > 1 && i < body->yield_count; i++) {
    if (try_edit(self, (irg_edit){.only_output = &body->yields[i]})) return true;
  }
  return false;
}

// A loop's control is left alone, or it might never end.
static bool bypass_within(reducer *self, const irg_op *outer, const bool *is_control) {
  if (!irg_opcode_has(outer->opcode, IRG_TRAIT_PASSES)) return false;
  const irg_type *const *types = self->best->function->types;
  for (int r = 0; r < outer->region_count; r++) {
    for (int index = outer->regions[r].op_count - 1; index >= 0; index--) {
      const irg_op *op = &outer->regions[r].ops[index];
      for (int i = 0;
           op->result_count == 1 && !is_control[op->first_result] && i < op->operand_count; i++) {
        if (irg_types_agree(types[op->operands[i]], types[op->first_result]) &&
            try_edit(self, (irg_edit){.bypassed = op, .bypass_operand = i})) {
          return true;
        }
      }
      if (bypass_within(self, op, is_control)) return true;
    }
  }
  return false;
}

static bool drop_nested_ops(reducer *self) {
  const irg_region *body = &self->best->function->body;
  bool *is_control = irg_find_loop_control(self->best->function);
  bool shrank = false;
  for (int i = 0; !shrank && i < body->op_count; i++)
    shrank = bypass_within(self, &body->ops[i], is_control);
  free(is_control);
  return shrank;
}

static bool forget_weights(reducer *self) {
  for (int i = 0; i < self->best->is_weight.count; i++) {
    if (self->best->is_weight.items[i]) return try_edit(self, (irg_edit){.forgets_weights = true});
  }
  return false;
}

static int64_t largest_below(const irg_shape *shape, int64_t limit, int64_t largest) {
  for (int d = 0; d < shape->rank; d++) {
    if (shape->dims[d] < limit) largest = IRG_MAX(largest, shape->dims[d]);
  }
  return largest;
}

static int64_t next_size(const irg_subgraph *subgraph, int64_t limit) {
  int64_t size = 0;
  for (int i = 0; i < subgraph->function->value_count; i++) {
    size = largest_below(&subgraph->function->types[i]->shape, limit, size);
  }
  for (int i = 0; i < subgraph->inputs.count; i++)
    size = largest_below(&subgraph->inputs.items[i]->shape, limit, size);
  return size;
}

// A reshape ties a size to its multiples, which must then shrink with it.
static bool try_size(reducer *self, int64_t size, int64_t smaller) {
  irg_edit edit = {.old_size = size, .new_size = smaller};
  irg_subgraph subgraph;
  edit.scales_multiples = !irg_subgraph_rewrite(self->best, &edit, &subgraph);
  irg_subgraph_free(&subgraph);
  return try_edit(self, edit);
}

// No size goes below 2: with 1, most ops lose what makes them differ from a copy.
static bool shrink_shapes(reducer *self) {
  for (int64_t size = next_size(self->best, INT64_MAX); size > 2;
       size = next_size(self->best, size)) {
    int64_t candidates[] = {2, IRG_CEIL_DIV(size, 8), IRG_CEIL_DIV(size, 2)};
    for (int i = 0; i < IRG_COUNT_OF(candidates); i++) {
      if ((i == 0 || candidates[i] > 2) && try_size(self, size, candidates[i])) return true;
    }
  }
  return false;
}

void irg_reduce(irg_tester *tester, irg_subgraph *subgraph) {
  static bool (*const steps[])(reducer *) = {drop_results, drop_ops, drop_nested_ops,
                                             forget_weights, shrink_shapes};
  irg_trip_meter trips = {0};
  count_trips(subgraph, &trips);
  reducer self = {tester, subgraph, .trip_limit = irg_trip_limit_for(trips.count)};
  tester->refuses_weak = !tester->latest.is_weak;
  irg_subgraph own;
  if (copy_failing(&self, subgraph, &own)) {
    adopt(&self, &own);
  } else {
    irg_subgraph_free(&own);
  }
  // It ends when each step in turn has found nothing.
  for (int step = 0, idle = 0; idle < IRG_COUNT_OF(steps);
       step = (step + 1) % IRG_COUNT_OF(steps)) {
    idle++;
    while (steps[step](&self)) idle = 1;
  }
}
