#include "case/stages.h"

#include <limits.h>
#include <string.h>

#include "base/map.h"
#include "case/scope.h"
#include "ir/print.h"

// What the criteria of a case's stages may cost together. The first of each form is always taken.
static const double stages_budget = 2e12;

enum {
  MOST_FORMS = 64,
  MOST_STAGES = 1024,
  MOST_VARIANTS = 4,
  MOST_TRIPS_FOLLOWED = 1 << 12,
  MANY_ENDS = 2,
};

typedef struct {
  irg_stages *stages;
  irg_depth depth;
  irg_strings forms;  // Their texts, without locations.
  irg_map form_numbers;
  double work;
  irg_error *error;
} cutter;

// The innermost loop that a region is the body of, or none.
typedef struct {
  const irg_op *loop;
  int64_t trip;
} place;

// A compiler may skip or move a rounding to fp8, which hides all else within one stage.
static bool ends_stage(const irg_function *function, const irg_op *op) {
  switch (op->opcode) {
    case IRG_OP_ATTENTION:
    case IRG_OP_CONVOLUTION:
    case IRG_OP_DOT_GENERAL:
    case IRG_OP_DYNAMIC_CONV:
    case IRG_OP_GENERIC:
    case IRG_OP_ONLINE_ATTENTION:
    case IRG_OP_RAGGED_DOT: return true;
    case IRG_OP_CONVERT: {
      irg_element element = function->types[op->first_result]->element;
      return irg_element_is(element, IRG_KIND_FLOAT) && irg_elements[element].bits <= 8;
    }
    default: return false;
  }
}

// Those of an op and of its regions.
static int count_ends(const irg_function *function, const irg_op *op) {
  int count = ends_stage(function, op);
  for (int r = 0; r < op->region_count; r++) {
    const irg_region *region = &op->regions[r];
    for (int i = 0; i < region->op_count; i++) count += count_ends(function, &region->ops[i]);
  }
  return count;
}

irg_stage_count irg_count_stages(const irg_function *function) {
  int ends = 0;
  bool has_loop = false;
  for (int i = 0; i < function->body.op_count; i++) {
    const irg_op *op = &function->body.ops[i];
    if (op->opcode == IRG_OP_PROCESS_GRID) return IRG_ONE_STAGE;
    has_loop |= op->opcode == IRG_OP_WHILE;
    ends += count_ends(function, op) * (op->opcode == IRG_OP_WHILE ? MANY_ENDS : 1);
  }
  if (ends >= MANY_ENDS) return IRG_MANY_STAGES;
  return ends || has_loop ? IRG_FEW_STAGES : IRG_ONE_STAGE;
}

static void free_stage(irg_stage *stage) {
  irg_exam_free(&stage->exam);
  irg_subgraph_free(&stage->subgraph);
  free(stage->name);
  free(stage);
}

void irg_stages_free(irg_stages *stages) {
  for (int i = 0; i < stages->items.count; i++) free_stage(stages->items.items[i]);
  free(stages->items.items);
  free(stages->case_key);
  *stages = (irg_stages){0};
}

// An inlined function's lines lie far from its caller's, so the op that ends the stage is named
// too.
static char *name_stage(const irg_function *function, int number, place where) {
  const irg_region *body = &function->body;
  const irg_op *end = &body->ops[body->op_count - 1];
  int first = INT_MAX, last = 0;
  for (const irg_op *op = body->ops; op <= end; op++) {
    if (irg_opcode_has(op->opcode, IRG_TRAIT_MOVES) || !op->location.line) continue;
    first = IRG_MIN(first, op->location.line);
    last = IRG_MAX(last, op->location.line);
  }
  irg_text name = {0};
  irg_text_format(&name, "stage %d (", number);
  if (first < last) irg_text_format(&name, "lines %d to %d, up to ", first, last);
  irg_text_format(&name, "the %s at line %d", irg_opcode_name(end->opcode), end->location.line);
  if (where.loop) {
    irg_text_format(&name, ", in trip %lld of the loop at line %d", (long long)where.trip + 1,
                    where.loop->location.line);
  }
  irg_text_append(&name, ")");
  return irg_text_take(&name);
}

// Its text without locations, and with values numbered as they come and not as in the whole.
static irg_text form_of(const irg_function *function) {
  irg_text printed = {0}, form = {0};
  irg_print_program(function, false, &printed);
  int *numbers = IRG_NEW(int, function->value_count), count = 0;
  char *rest = printed.data;
  for (char *sigil = NULL; (sigil = strchr(rest, '%'));) {
    irg_text_append_view(&form, (irg_view){rest, (size_t)(sigil + 1 - rest)});
    long value = strtol(sigil + 1, &rest, 10);
    if (rest == sigil + 1 || value < 0 || value >= function->value_count) continue;
    if (!numbers[value]) numbers[value] = ++count;
    irg_text_format(&form, "%d", numbers[value]);
  }
  irg_text_append(&form, rest);
  free(numbers);
  free(printed.data);
  return form;
}

// Takes over the stage if the budget allows.
static bool admit(cutter *self, irg_stage *stage) {
  irg_stages *stages = self->stages;
  irg_text text = form_of(stage->subgraph.function);
  stage->form = irg_map_get(&self->form_numbers, irg_text_view(&text));
  double work = irg_exam_work(&stage->exam, 0);
  bool is_new = stage->form == IRG_ABSENT;
  bool fits = is_new ? self->forms.count < MOST_FORMS
                     : self->work + work <= stages_budget && stages->items.count < MOST_STAGES;
  fits |= self->depth == IRG_DEPTH_ALL;
  if (!fits) {
    stages->lacks_forms |= is_new;
  } else {
    if (is_new) {
      stage->form = self->forms.count;
      IRG_PUSH(self->forms, irg_duplicate(text.data));
      irg_map_put(&self->form_numbers, irg_view_of(self->forms.items[stage->form]), stage->form);
    }
    self->work += work;
    IRG_PUSH(stages->items, stage);
  }
  free(text.data);
  return fits;
}

// Its expected outputs are needed anyway, so they feed the later stages.
static void hand_on(irg_stage *stage, const irg_scope *scope) {
  const irg_criterion *truth = irg_exam_truth(&stage->exam, &(irg_error){0});
  for (int i = 0; truth && i < truth->output_count; i++) {
    irg_tensor **slot = &scope->known[stage->subgraph.function->body.yields[i]];
    if (!*slot) *slot = irg_tensor_retain(irg_tolerance_expected(truth->tolerances[i]));
  }
}

static bool add_stage(cutter *self, const irg_scope *scope, const bool *chosen, place where) {
  bool computes = false;
  for (int i = 0; i < scope->region->op_count; i++) {
    computes |= chosen[i] && !irg_opcode_has(scope->region->ops[i].opcode, IRG_TRAIT_MOVES);
  }
  if (!computes) return true;
  irg_stage *stage = IRG_NEW(irg_stage, 1);
  bool ok = irg_scope_cut(scope, chosen, &stage->subgraph, self->error);
  const irg_function *function = stage->subgraph.function;
  if (!ok || !function->body.yield_count) {
    free_stage(stage);
    return ok;
  }
  stage->name = name_stage(function, ++self->stages->total, where);
  stage->exam = (irg_exam){.name = stage->name,
                           .function = function,
                           .inputs = stage->subgraph.inputs.items,
                           .case_key = self->stages->case_key,
                           .most_variants = MOST_VARIANTS};
  bool is_admitted = admit(self, stage);
  if (is_admitted) hand_on(stage, scope);
  ok = irg_scope_compute(scope, function->body.yields, function->body.yield_count, self->error);
  if (!is_admitted) free_stage(stage);
  return ok;
}

// Chooses the ops that `is_wanted` values depend on, up to those that an earlier stage has `taken`.
// A slice of a loop's stacked weights is fed, and not the stack.
static void choose_behind(const irg_scope *scope, bool *is_wanted, bool *taken, bool *out_chosen) {
  const irg_region *region = scope->region;
  for (int i = region->op_count - 1; i >= 0; i--) {
    const irg_op *op = &region->ops[i];
    bool is_fed = op->opcode == IRG_OP_CONSTANT ||
                  (op->opcode == IRG_OP_DYNAMIC_SLICE && region != &scope->function->body);
    out_chosen[i] = false;
    for (int k = 0; !taken[i] && !is_fed && k < op->result_count; k++) {
      out_chosen[i] |= is_wanted[op->first_result + k];
    }
    taken[i] |= out_chosen[i];
    if (out_chosen[i]) irg_op_visit_uses(op, irg_mark_value, is_wanted);
  }
}

static bool cut_region(cutter *self, const irg_scope *scope, place where);

// Stages are taken from the first trips, then from ever fewer, and from the last.
static bool cut_loop(cutter *self, const irg_scope *scope, const irg_op *op) {
  irg_loop_follower loop;
  bool ok = irg_loop_enter(scope, op, &loop, self->error);
  for (int64_t trip = 0; ok && loop.goes_on && trip < MOST_TRIPS_FOLLOWED; trip++) {
    ok = irg_loop_advance(&loop, self->error);
    bool is_taken = (trip & (trip - 1)) == 0 || !loop.goes_on || self->depth == IRG_DEPTH_ALL;
    ok = ok && (!is_taken || cut_region(self, &loop.body, (place){op, trip}));
  }
  irg_loop_leave(&loop, ok);
  return ok;
}

static bool cut_region(cutter *self, const irg_scope *scope, place where) {
  const irg_region *region = scope->region;
  bool *is_live = irg_scope_live_ops(scope);
  bool *taken = IRG_NEW(bool, 2 * (size_t)region->op_count), *chosen = taken + region->op_count;
  bool *is_wanted = IRG_NEW(bool, scope->function->value_count);
  bool ok = true;
  for (int i = 0; ok && i < region->op_count; i++) {
    const irg_op *op = &region->ops[i];
    bool is_loop = op->opcode == IRG_OP_WHILE;
    if (!is_live[i] || !(is_loop || count_ends(scope->function, op))) continue;
    if (is_loop) {
      taken[i] = true;
      irg_op_visit_uses(op, irg_mark_value, is_wanted);
    } else {
      is_wanted[op->first_result] = true;
    }
    choose_behind(scope, is_wanted, taken, chosen);
    ok = add_stage(self, scope, chosen, where) && (!is_loop || cut_loop(self, scope, op));
  }
  for (int k = 0; k < region->yield_count; k++) is_wanted[region->yields[k]] = true;
  choose_behind(scope, is_wanted, taken, chosen);
  ok = ok && add_stage(self, scope, chosen, where);
  free(is_wanted);
  free(taken);
  free(is_live);
  return ok;
}

static void group_by_form(irg_stages *stages, int form_count) {
  irg_stages grouped = *stages;
  grouped.items.items = NULL;
  grouped.items.count = grouped.items.capacity = 0;
  for (int form = 0; form < form_count; form++) {
    for (int i = 0; i < stages->items.count; i++) {
      if (stages->items.items[i]->form == form) IRG_PUSH(grouped.items, stages->items.items[i]);
    }
  }
  free(stages->items.items);
  *stages = grouped;
}

bool irg_stages_cut(const irg_exam *whole, irg_depth depth, irg_stages *out_stages,
                    irg_error *error) {
  cutter self = {out_stages, depth, .error = error};
  // What a stage is fed depends on which stages came before it.
  out_stages->case_key = irg_key_at_depth(whole->case_key, depth);
  irg_scope scope = irg_scope_on(whole->function, whole->inputs);
  scope.lifts_constants = true;
  bool ok = cut_region(&self, &scope, (place){0});
  group_by_form(out_stages, self.forms.count);
  irg_scope_free(&scope);
  irg_map_free(&self.form_numbers);
  irg_strings_free(&self.forms);
  return ok;
}
