#include "triage/pass_scan.h"

#include <string.h>

#include "base/diff.h"
#include "case/case_file.h"
#include "triage/printed_ir.h"

void irg_pass_finding_free(irg_pass_finding *finding) {
  char *strings[] = {
      finding->pass,     finding->place,     finding->message,  finding->input_set,
      finding->diff,     finding->last_pass, finding->dispatch, finding->dispatch_message,
      finding->narrowing};
  for (int i = 0; i < IRG_COUNT_OF(strings); i++) free(strings[i]);
  irg_strings_free(&finding->unchecked);
  irg_strings_free(&finding->accomplices);
  *finding = (irg_pass_finding){0};
}

static void assign(irg_text *text, const irg_text *other) {
  text->length = 0;
  irg_text_append_view(text, irg_text_view(other));
}

irg_scan irg_scan_copy(const irg_scan *scan) {
  irg_scan copy = {scan->pipeline, .next = scan->next, .is_abroad = scan->is_abroad};
  assign(&copy.module, &scan->module);
  assign(&copy.good, &scan->good);
  return copy;
}

void irg_scan_free(irg_scan *scan) {
  free(scan->module.data);
  free(scan->good.data);
}

// What strays is right only because the reference clamps every index.
typedef enum { RIGHT, STRAYS, WRONG, UNREADABLE, STRANGER } outcome;

typedef struct {
  const irg_forebear *forebear;
  const irg_criterion *criterion;
  bool minds_indices;
} judge;

// A pass may spell an op out as a loop over its elements, and a wrong one may make a loop endless.
static uint64_t trip_limit(const judge *self) {
  const irg_function *function = self->forebear->subgraph->function;
  int64_t largest = 1024;
  for (int i = 0; i < function->value_count; i++) {
    const irg_shape *shape = &function->types[i]->shape;
    if (irg_shape_is_static(shape)) largest = IRG_MAX(largest, irg_shape_count(shape));
  }
  return 4 * self->criterion->trip_count + 16 * (uint64_t)largest;
}

// While any of StableHLO's indexing ops is left, an index out of range may be that op's.
static bool leaves_indices_unchecked(irg_view text) {
  static const char *const clamping[] = {"hlo.gather", "hlo.scatter", "hlo.dynamic_"};
  for (int i = 0; i < IRG_COUNT_OF(clamping); i++) IRG_TRY(!irg_view_contains(text, clamping[i]));
  return !irg_text_clamps_indices(text);
}

// `detail` says how it is wrong, or why it was not run.
static outcome try_module(const judge *self, const irg_text *module, bool is_exact,
                          irg_error *detail) {
  const irg_forebear *forebear = self->forebear;
  int count = forebear->subgraph->function->body.yield_count;
  irg_tensor **outputs = IRG_NEW(irg_tensor *, count);
  irg_trip_meter trips = {.limit = trip_limit(self)};
  irg_reference_options options = {is_exact, .summation = IRG_SUM_BLOCKED, .trips = &trips};
  irg_corners corners = {0};
  if (self->minds_indices && leaves_indices_unchecked(irg_text_view(module)))
    options.corners = &corners;
  irg_dump_program dump;
  outcome found = UNREADABLE;
  if (!irg_dump_program_read(irg_text_view(module), forebear->entry, &dump, detail)) {
    found = UNREADABLE;
  } else if (!irg_dump_program_bind(&dump, forebear, detail)) {
    found = STRANGER;
  } else if (irg_dump_program_run(&dump, forebear, &options, outputs, detail)) {
    irg_symptom symptom = {0};
    irg_judge_subgraph(forebear->subgraph, self->criterion, outputs, &symptom);
    found = symptom.status == IRG_STATUS_FAIL ? WRONG : RIGHT;
    *detail = symptom.detail;
    if (found == RIGHT && corners.met & IRG_CORNER_OUT_OF_RANGE) {
      found = STRAYS;
      irg_fail(detail, "an index is out of range, which the program defined and this IR does not");
    }
  } else if (trips.count >= trips.limit && self->criterion->trip_count) {
    found = WRONG;
    irg_fail(detail, "its loops had not ended after %llu trips, and the program's make %llu",
             (unsigned long long)trips.limit, (unsigned long long)self->criterion->trip_count);
  }
  irg_tensors_free(outputs, count);
  irg_dump_program_free(&dump);
  return found;
}

// Lowering a bf16 dot to linalg makes it round at every step, which a code generator need not do.
static bool only_narrows(const judge *self, const irg_text *module) {
  const irg_function *function = self->forebear->subgraph->function;
  bool has_narrow_floats = false;
  for (int i = 0; i < function->value_count; i++) {
    irg_element element = function->types[i]->element;
    has_narrow_floats |=
        irg_element_is(element, IRG_KIND_INEXACT) && irg_elements[element].bits < 32;
  }
  return has_narrow_floats && try_module(self, module, true, &(irg_error){0}) == RIGHT;
}

static bool advance(irg_scan *scan, const judge *self, bool *out_is_ours, irg_error *error) {
  const irg_dump *dump = &scan->pipeline->items[scan->next++];
  if (irg_dump_is_module(dump)) scan->is_abroad = !irg_dump_is_of(dump, self->forebear->entry);
  *out_is_ours = !scan->is_abroad && !dump->has_failed;
  return !*out_is_ours || irg_dump_apply(dump, &scan->module, error);
}

// Whether the last module that runs is right again. Only the last few are tried.
static bool recovers(const judge *self, const irg_scan *scan) {
  enum { MOST_TRIED = 8 };
  irg_scan rest = irg_scan_copy(scan);
  irg_error detail;
  outcome last = WRONG;
  for (bool is_ours = false;
       rest.next < rest.pipeline->count && advance(&rest, self, &is_ours, &detail);) {
    if (!is_ours || rest.next <= rest.pipeline->count - MOST_TRIED) continue;
    outcome own = try_module(self, &rest.module, false, &detail);
    if (own <= WRONG) last = own;
  }
  irg_scan_free(&rest);
  return last == RIGHT;
}

static void accuse(const judge *self, const irg_scan *scan, const irg_error *detail,
                   irg_pass_finding *finding) {
  const irg_dump *dump = &scan->pipeline->items[scan->next - 1];
  finding->pass = irg_duplicate(dump->pass[0] ? dump->pass : "import");
  finding->follows_gap = dump->follows_gap;
  finding->place = irg_duplicate(dump->place);
  finding->message = irg_duplicate(detail->message);
  finding->only_rounds = try_module(self, &scan->module, true, &(irg_error){0}) == RIGHT;
  finding->recovers = recovers(self, scan);
  char *before = irg_without_places(irg_text_view(&scan->good));
  char *after = irg_without_places(irg_text_view(&scan->module));
  finding->diff = irg_diff(irg_view_of(before), irg_view_of(after));
  free(before);
  free(after);
}

bool irg_scan_for_pass(irg_scan *scan, const irg_forebear *forebear, const irg_criterion *criterion,
                       bool stops_at_stranger, irg_pass_finding *finding, irg_error *error) {
  judge self = {forebear, criterion,
                scan->blames_straying && criterion->corners & IRG_CORNER_OUT_OF_RANGE};
  while (scan->next < scan->pipeline->count && !finding->pass) {
    const irg_dump *dump = &scan->pipeline->items[scan->next];
    bool is_ours = false;
    IRG_TRY(advance(scan, &self, &is_ours, error));
    finding->foreign_count += scan->is_abroad;
    if (!is_ours) continue;
    finding->dump_count++;
    irg_error detail;
    bool is_known = scan->good.length &&
                    irg_view_equal(irg_text_view(&scan->module), irg_text_view(&scan->good));
    outcome found = is_known ? RIGHT : try_module(&self, &scan->module, false, &detail);
    if (found > WRONG) {
      IRG_PUSH(finding->unchecked, irg_format("%s: %s", dump->pass, detail.message));
      IRG_PUSH(finding->accomplices, irg_duplicate(dump->pass));
      if (found == STRANGER && stops_at_stranger) break;
      continue;
    }
    finding->checked_count++;
    free(finding->last_pass);
    finding->last_pass = irg_duplicate(dump->pass);
    if (found == WRONG && !scan->blames_narrowing && only_narrows(&self, &scan->module)) {
      if (!finding->narrowing) finding->narrowing = irg_duplicate(dump->pass);
      found = RIGHT;
    }
    if (found != RIGHT) {
      finding->strays = found == STRAYS;
      accuse(&self, scan, &detail, finding);
    } else {
      assign(&scan->good, &scan->module);
      irg_strings_free(&finding->accomplices);
    }
  }
  if (!finding->pass) irg_strings_free(&finding->accomplices);
  return true;
}

bool irg_find_failed_pass(const irg_pipeline *pipeline, irg_pass_finding *finding) {
  for (int i = 0; i < pipeline->count; i++) {
    if (!pipeline->items[i].has_failed) continue;
    finding->pass = irg_duplicate(pipeline->items[i].pass);
    finding->place = irg_duplicate(pipeline->items[i].place);
    finding->has_failed = true;
    return true;
  }
  return false;
}
