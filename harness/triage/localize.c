#include "triage/localize.h"

#include "ir/builder.h"
#include "ir/program.h"
#include "tensor/access.h"
#include "triage/search.h"

// Each of a loop's first trips is tried, then ever fewer, and then its last.
enum { TRIPS_TRIED_IN_A_ROW = 16, MOST_TRIPS_FOLLOWED = 1 << 16 };

typedef struct {
  irg_tester *tester;
  irg_culprit *culprit;
  irg_error *error;
} localizer;

static bool search_region(localizer *self, const irg_scope *scope);

static irg_scope scope_within(const irg_scope *outer, const irg_op *op, int region) {
  irg_scope inner = *outer;
  inner.region = &op->regions[region];
  return inner;
}

// Sets `*found` if the region fails alone on the values that it has now.
static bool try_region(localizer *self, const irg_scope *inner, irg_enclosure enclosure,
                       bool *found) {
  irg_search search = {.tester = self->tester, .scope = inner, .error = self->error};
  *found = irg_search_whole(&search);
  bool ok = !search.is_broken;
  irg_search_free(&search);
  if (!*found) return ok;
  IRG_PUSH(self->culprit->enclosures, enclosure);
  return search_region(self, inner);
}

// A compiler fails on a branch whether or not it is taken.
static bool enter_branch(localizer *self, const irg_scope *scope, const irg_op *op) {
  const irg_tensor *selector = scope->known[op->operands[0]];
  int64_t last = op->region_count - 1;
  int64_t taken =
      op->opcode == IRG_OP_IF ? !irg_tensor_code(selector, 0) : irg_tensor_index(selector, 0);
  if (taken < 0 || taken > last) taken = last;
  bool found = false;
  for (int region = 0; region < op->region_count && !found; region++) {
    if (region != taken && self->tester->sought.phase != IRG_PHASE_COMPILE) continue;
    irg_scope inner = scope_within(scope, op, region);
    irg_scope_bind(&inner, NULL);
    IRG_TRY(try_region(self, &inner, (irg_enclosure){op, region, 0}, &found));
  }
  return true;
}

static void copy_known(const irg_scope *scope, const irg_value *values, int count,
                       irg_tensor **state) {
  irg_tensors_release(state, count);
  for (int i = 0; i < count; i++) state[i] = irg_tensor_retain(scope->known[values[i]]);
}

static bool holds(const irg_scope *condition, irg_tensor *const *state, bool *out_holds,
                  irg_error *error) {
  irg_scope_bind(condition, state);
  IRG_TRY(irg_scope_compute(condition, condition->region->yields, 1, error));
  *out_holds = irg_tensor_code(condition->known[condition->region->yields[0]], 0) != 0;
  return true;
}

static bool follow_loop(localizer *self, const irg_scope *scope, const irg_op *op,
                        irg_tensor **state) {
  irg_scope condition = scope_within(scope, op, 0);
  irg_scope body = scope_within(scope, op, 1);
  bool compiles_only = self->tester->sought.phase == IRG_PHASE_COMPILE;
  bool goes_on = false;
  bool found = false;
  copy_known(scope, op->operands, op->operand_count, state);
  IRG_TRY(holds(&condition, state, &goes_on, self->error) &&
          try_region(self, &condition, (irg_enclosure){op, 0, 0}, &found));
  goes_on |= compiles_only;
  for (int64_t trip = 0; goes_on && !found && trip < MOST_TRIPS_FOLLOWED; trip++) {
    irg_scope_bind(&body, state);
    if (compiles_only) return try_region(self, &body, (irg_enclosure){op, 1, 0}, &found);
    IRG_TRY(irg_scope_compute(&body, body.region->yields, op->operand_count, self->error));
    copy_known(&body, body.region->yields, op->operand_count, state);
    IRG_TRY(holds(&condition, state, &goes_on, self->error));
    if (trip < TRIPS_TRIED_IN_A_ROW || (trip & (trip - 1)) == 0 || !goes_on) {
      IRG_TRY(try_region(self, &body, (irg_enclosure){op, 1, trip}, &found));
    }
  }
  return found || compiles_only || try_region(self, &condition, (irg_enclosure){op, 0, -1}, &found);
}

// If nothing inside fails alone, the op itself stays the culprit.
static bool enter(localizer *self, const irg_scope *scope, const irg_op *op) {
  if (op->opcode != IRG_OP_WHILE && op->opcode != IRG_OP_IF && op->opcode != IRG_OP_CASE)
    return true;
  IRG_TRY(irg_scope_compute_uses(scope, op, self->error));
  if (op->opcode != IRG_OP_WHILE) return enter_branch(self, scope, op);
  irg_tensor **state = IRG_NEW(irg_tensor *, op->operand_count);
  bool ok = follow_loop(self, scope, op, state);
  irg_tensors_free(state, op->operand_count);
  return ok;
}

static bool search_region(localizer *self, const irg_scope *scope) {
  irg_culprit *culprit = self->culprit;
  irg_search search = {.tester = self->tester, .scope = scope, .error = self->error};
  irg_search_narrow(&search);
  int count = search.culprits.count;
  if (count) {
    culprit->ops.count = 0;
    for (int i = 0; i < count; i++)
      IRG_PUSH(culprit->ops, &scope->region->ops[search.culprits.items[i]]);
    irg_subgraph_free(&culprit->subgraph);
    culprit->subgraph = search.subgraph;
    search.subgraph = (irg_subgraph){0};
    culprit->symptom = self->tester->latest;
  }
  bool ok = !search.is_broken;
  irg_search_free(&search);
  return ok && (count != 1 || enter(self, scope, culprit->ops.items[0]));
}

void irg_subgraph_of_case(const irg_case *test, const irg_prepared *prepared,
                          irg_subgraph *out_subgraph) {
  irg_subgraph_begin(out_subgraph);
  *out_subgraph->function = *irg_case_program(test)->main;
  for (int i = 0; i < prepared->input_count; i++) {
    irg_subgraph_add_input(out_subgraph, prepared->inputs[i], prepared->is_weight[i]);
  }
}

// A compiler can fail on an op whose results nothing needs. They become results of the program.
static bool search_dead_ops(localizer *self, const irg_scope *scope) {
  const irg_region *body = scope->region;
  bool *is_live = irg_scope_live_ops(scope);
  irg_values results = {0};
  for (int i = 0; i < body->op_count; i++) {
    for (int k = 0; !is_live[i] && k < body->ops[i].result_count; k++) {
      IRG_PUSH(results, body->ops[i].first_result + k);
    }
  }
  irg_region dead = *body;
  dead.yields = results.items;
  dead.yield_count = results.count;
  irg_scope widened = *scope;
  widened.region = &dead;
  bool ok = search_region(self, &widened);
  free(results.items);
  free(is_live);
  return ok;
}

bool irg_localize(irg_tester *tester, const irg_subgraph *whole, irg_culprit *out_culprit,
                  irg_error *error) {
  *out_culprit = (irg_culprit){0};
  irg_scope scope = irg_scope_of(whole);
  localizer self = {tester, out_culprit, error};
  bool ok = search_region(&self, &scope);
  if (ok && !out_culprit->ops.count && tester->sought.phase != IRG_PHASE_COMPARE) {
    ok = search_dead_ops(&self, &scope);
  }
  irg_scope_free(&scope);
  return ok;
}

void irg_culprit_free(irg_culprit *culprit) {
  free(culprit->ops.items);
  free(culprit->enclosures.items);
  irg_subgraph_free(&culprit->subgraph);
}
