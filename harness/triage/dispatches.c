#include "triage/dispatches.h"

#include <string.h>

#include "triage/dispatch_call.h"

// Of a call in a loop, the first execution is tried, the second, the fourth and so on.
enum { MOST_EXECUTIONS = 6 };

typedef struct {
  irg_dispatch_call call;
  int operand_count;
  int first_line;  // Its operands pass barriers on the lines from here, and then it has its own.
  int64_t *seen;   // By operand: how often.
  irg_tensor **operands;  // By execution, and then by operand.
} site;

typedef struct {
  IRG_VECTOR(site) sites;
  IRG_VECTOR(int) site_at;  // By line, from 0; or -1.
  IRG_VECTOR(int) order;    // Of the executions: site * MOST_EXECUTIONS + which.
} watch;

// The reference has no calls left to watch, so each operand is led through an op that it does see.
static void add_site(watch *self, irg_dispatch_call call, irg_text *text) {
  site added = {call, .first_line = self->site_at.count + 1};
  char *prefix = irg_format("watched%d_", self->sites.count);
  for (; added.operand_count < call.values.count; added.operand_count++) {
    const irg_call_value *value = &call.values.items[added.operand_count];
    if (!value->is_operand) break;
    irg_text_format(text, "%%%s%d = stablehlo.optimization_barrier %.*s : %.*s\n", prefix,
                    added.operand_count, IRG_VIEW_ARGS(value->name), (int)value->type.length,
                    value->type.data);
    IRG_PUSH(self->site_at, self->sites.count);
  }
  irg_text_append_view(text, call.results);
  irg_dispatch_call_print(&call, prefix, added.operand_count, text);
  free(prefix);
  added.seen = IRG_NEW(int64_t, added.operand_count);
  added.operands = IRG_NEW(irg_tensor *, (size_t)MOST_EXECUTIONS * added.operand_count);
  IRG_PUSH(self->sites, added);
}

static char *watched_text(watch *self, irg_view module, irg_pass_finding *finding) {
  irg_text text = {0};
  while (module.length) {
    irg_view line = irg_view_split(&module, '\n');
    irg_dispatch_call call;
    finding->dispatch_count += irg_view_contains(line, "flow.dispatch @");
    if (irg_dispatch_call_parse(line, &call)) {
      add_site(self, call, &text);
    } else {
      irg_dispatch_call_free(&call);
      irg_text_append_view(&text, line);
    }
    irg_text_append(&text, "\n");
    IRG_PUSH(self->site_at, -1);
  }
  return irg_text_take(&text);
}

static bool keep_operand(void *context, const irg_op *op, irg_tamper_stage stage,
                         irg_tensor **tensors, int count, irg_error *error) {
  watch *self = context;
  int line = op->location.line;
  if (op->opcode != IRG_OP_OPTIMIZATION_BARRIER || stage != IRG_TAMPER_OPERANDS || count != 1 ||
      line < 1 || line > self->site_at.count || self->site_at.items[line - 1] < 0)
    return true;
  int index = self->site_at.items[line - 1];
  site *at = &self->sites.items[index];
  int operand = line - at->first_line;
  int64_t seen = ++at->seen[operand];
  int execution = __builtin_ctzll((uint64_t)seen);
  if (seen & (seen - 1) || execution >= MOST_EXECUTIONS) return true;
  irg_tensor **kept = &at->operands[(size_t)execution * at->operand_count];
  bool is_first = true;
  for (int i = 0; i < at->operand_count; i++) is_first &= !kept[i];
  if (is_first) IRG_PUSH(self->order, index * MOST_EXECUTIONS + execution);
  // A copy, since a loop updates its state in place.
  kept[operand] = irg_tensor_clone(tensors[0], error);
  return kept[operand];
}

static bool watch_run(watch *self, irg_view text, const irg_forebear *forebear) {
  irg_error ignored;
  int count = forebear->subgraph->function->body.yield_count;
  irg_tensor **outputs = IRG_NEW(irg_tensor *, count);
  irg_reference_options options = {.summation = IRG_SUM_BLOCKED,
                                   .tamper = {.strike = keep_operand, .context = self}};
  irg_dump_program dump;
  bool ok = irg_dump_program_read(text, forebear->entry, &dump, &ignored) &&
            irg_dump_program_bind(&dump, forebear, &ignored) &&
            irg_dump_program_run(&dump, forebear, &options, outputs, &ignored);
  irg_tensors_free(outputs, count);
  irg_dump_program_free(&dump);
  // One that takes nothing was not seen.
  for (int i = 0; ok && i < self->sites.count; i++) {
    if (self->sites.items[i].operand_count == 0) IRG_PUSH(self->order, i * MOST_EXECUTIONS);
  }
  return ok;
}

typedef struct {
  const site *at;
  irg_tensor *const *operands;
  char *text;  // NULL if it cannot be tried.
  bool is_done;
} execution;

typedef enum { PASSES, FAILS, UNTRIED } outcome;

static outcome try_alone(irg_tester *tester, const execution *self) {
  irg_dump_program alone;
  outcome found = UNTRIED;
  if (irg_dump_program_read(irg_view_of(self->text), "main", &alone, &(irg_error){0})) {
    const irg_program *program = &alone.program;
    irg_subgraph_begin(&alone.subgraph);
    *alone.subgraph.function = *program->main;
    for (int i = 0; i < self->at->operand_count; i++) {
      if (irg_call_value_is_tensor(&self->at->call.values.items[i]))
        irg_subgraph_add_input(&alone.subgraph, self->operands[i], false);
    }
    for (int i = program->argument_count; i < program->inputs.count; i++) {
      irg_tensor *constant = program->inputs.items[i].value;
      if (constant) irg_subgraph_add_input(&alone.subgraph, constant, true);
    }
    irg_prepared as_written = {.original = {.entry = "main",
                                            .iree_text = irg_view_of(self->text),
                                            .format = "mlir",
                                            .line = 1,
                                            .input_count = program->argument_count}};
    tester->as_written = &as_written;
    if (alone.subgraph.inputs.count == program->inputs.count) {
      found = irg_tester_try(tester, &alone.subgraph)       ? FAILS
              : !irg_status_is_failure(tester->last_status) ? PASSES
                                                            : UNTRIED;
    }
    tester->as_written = NULL;
  }
  irg_dump_program_free(&alone);
  return found;
}

// A compile costs far more than a run, so all calls of one executable are tried together.
static void try_executions(irg_tester *tester, execution *all, int count, bool *is_tried,
                           const site *sites, irg_pass_finding *finding) {
  for (int first = 0; first < count; first++) {
    if (all[first].is_done || !all[first].text) continue;
    for (int i = first; i < count; i++) {
      if (!all[i].text || strcmp(all[i].text, all[first].text) != 0) continue;
      all[i].is_done = true;
      outcome found = try_alone(tester, &all[i]);
      tester->reuses_executable = true;
      if (found == UNTRIED) continue;
      is_tried[all[i].at - sites] = true;
      if (found == PASSES) continue;
      irg_view name = all[i].at->call.entry;
      free(finding->dispatch);
      free(finding->dispatch_message);
      finding->dispatch = irg_format("%.*s", (int)name.length - 1, name.data + 1);
      finding->dispatch_message = irg_duplicate(tester->latest.detail.message);
      count = i;
    }
    tester->reuses_executable = false;
  }
}

static void try_sites(irg_tester *tester, const watch *self, irg_view module,
                      irg_pass_finding *finding) {
  execution *all = IRG_NEW(execution, self->order.count);
  for (int i = 0; i < self->order.count; i++) {
    const site *at = &self->sites.items[self->order.items[i] / MOST_EXECUTIONS];
    irg_tensor *const *operands =
        &at->operands[(size_t)(self->order.items[i] % MOST_EXECUTIONS) * at->operand_count];
    all[i] =
        (execution){at, operands, .text = irg_dispatch_call_alone(&at->call, module, operands)};
  }
  bool *is_tried = IRG_NEW(bool, self->sites.count);
  try_executions(tester, all, self->order.count, is_tried, self->sites.items, finding);
  for (int i = 0; i < self->sites.count; i++) finding->untried_count -= is_tried[i];
  for (int i = 0; i < self->order.count; i++) free(all[i].text);
  free(is_tried);
  free(all);
}

void irg_find_wrong_dispatch(irg_tester *tester, irg_view module, const irg_forebear *forebear,
                             irg_pass_finding *finding) {
  watch self = {0};
  char *text = watched_text(&self, module, finding);
  finding->untried_count = finding->dispatch_count;
  irg_tester own = irg_tester_aside(tester);
  own.keeps_executable = true;
  if (self.sites.count && watch_run(&self, irg_view_of(text), forebear))
    try_sites(&own, &self, module, finding);
  (void)!irg_backend_release(own.backend, &(irg_failure){0});
  tester->run_count += own.run_count;
  for (int i = 0; i < self.sites.count; i++) {
    site *each = &self.sites.items[i];
    irg_tensors_free(each->operands, MOST_EXECUTIONS * each->operand_count);
    irg_dispatch_call_free(&each->call);
    free(each->seen);
  }
  free(self.sites.items);
  free(self.site_at.items);
  free(self.order.items);
  free(text);
}
