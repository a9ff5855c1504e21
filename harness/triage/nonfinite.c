#include "triage/nonfinite.h"

#include <math.h>

#include "ir/builder.h"
#include "reference/reference.h"
#include "tensor/access.h"

unsigned irg_nonfinite_kinds(const irg_tensor *tensor) {
  enum { BLOCK = 512 };
  if (!irg_element_is(tensor->element, IRG_KIND_INEXACT)) return 0;
  unsigned kinds = 0;
  double block[BLOCK];
  for (int64_t first = 0, count = irg_tensor_scalar_count(tensor); first < count; first += BLOCK) {
    int64_t length = IRG_MIN(count - first, BLOCK);
    irg_tensor_load_reals(tensor, first, length, block);
    for (int64_t i = 0; i < length; i++) {
      if (!isfinite(block[i])) kinds |= isnan(block[i]) ? IRG_HAS_NAN : IRG_HAS_INFINITY;
    }
  }
  return kinds;
}

const char *irg_nonfinite_name(unsigned kinds) {
  if (!kinds) return NULL;
  return kinds & IRG_HAS_NAN ? "NaN" : "an infinity";
}

typedef struct {
  unsigned sought;
  int64_t clock;
  int64_t *first_seen;  // By value: when it first held what is sought, or 0.
  irg_values trail;
  bool *is_on_trail;
} tracer;

static void observe(void *context, const irg_op *op, irg_tensor *const *results) {
  tracer *self = context;
  for (int i = 0; i < op->result_count; i++) {
    int64_t *seen = &self->first_seen[op->first_result + i];
    if (!*seen && results[i] && irg_nonfinite_kinds(results[i]) & self->sought)
      *seen = ++self->clock;
  }
}

static void follow(irg_value value, void *context) {
  tracer *self = context;
  if (!self->first_seen[value] || self->is_on_trail[value]) return;
  self->is_on_trail[value] = true;
  IRG_PUSH(self->trail, value);
}

// A constant, such as the -inf that starts a maximum, is blamed only if no op made one of its own.
static const irg_op *earliest_on_trail(tracer *self, const irg_function *function) {
  const irg_op **definitions = irg_find_definitions(function);
  for (int i = 0; i < function->body.yield_count; i++) follow(function->body.yields[i], self);
  const irg_op *earliest = NULL;
  int64_t earliest_time = INT64_MAX;
  for (int i = 0; i < self->trail.count; i++) {
    const irg_op *op = definitions[self->trail.items[i]];
    int64_t time = self->first_seen[self->trail.items[i]];
    if (op) irg_op_visit_uses(op, follow, self);
    if (op && irg_opcode_has(op->opcode, IRG_TRAIT_MOVES)) time += self->clock;
    if (time >= earliest_time) continue;
    earliest_time = time;
    earliest = op;
  }
  free(definitions);
  return earliest;
}

static bool run(const irg_subgraph *subgraph, const irg_reference *reference, tracer *watcher,
                unsigned *out_kinds, irg_error *error) {
  int count = subgraph->function->body.yield_count;
  irg_tensor **outputs = IRG_NEW(irg_tensor *, count);
  irg_reference_options options = {.summation = IRG_SUM_BLOCKED,
                                   .observer = watcher ? observe : NULL,
                                   .observer_context = watcher,
                                   .observes_regions = true};
  bool ok = irg_reference_run(reference, &options, subgraph->inputs.items, outputs, error);
  for (int i = 0; ok && i < count; i++) *out_kinds |= irg_nonfinite_kinds(outputs[i]);
  irg_tensors_free(outputs, count);
  return ok;
}

bool irg_find_birth(const irg_subgraph *subgraph, irg_birth *out_birth, irg_error *error) {
  const irg_function *function = subgraph->function;
  irg_reference *reference = irg_reference_compile(function, error);
  unsigned kinds = 0;
  bool ok = reference && run(subgraph, reference, NULL, &kinds, error);
  *out_birth = (irg_birth){.what = irg_nonfinite_name(kinds)};
  if (ok && kinds) {
    tracer self = {.sought = kinds & IRG_HAS_NAN ? IRG_HAS_NAN : IRG_HAS_INFINITY,
                   .first_seen = IRG_NEW(int64_t, function->value_count),
                   .is_on_trail = IRG_NEW(bool, function->value_count)};
    for (int i = 0; i < subgraph->inputs.count; i++) {
      if (!(irg_nonfinite_kinds(subgraph->inputs.items[i]) & self.sought)) continue;
      self.first_seen[function->body.parameters[i]] = ++self.clock;
    }
    ok = run(subgraph, reference, &self, &kinds, error);
    if (ok) out_birth->op = earliest_on_trail(&self, function);
    free(self.first_seen);
    free(self.is_on_trail);
    free(self.trail.items);
  }
  irg_reference_free(reference);
  return ok;
}
