// The search for a pass in a compiler that is at hand. Backends show their passes by the option
// `dump=FOLDER`, and leave one out by `disable_pass=NAME`, so each is opened again with those.
#include <string.h>

#include "base/workspace.h"
#include "case/case_file.h"
#include "triage/dispatches.h"
#include "triage/pass_scan.h"

// The tester, on its backend with one more option.
typedef struct {
  irg_backend_spec spec;
  irg_backend backend;
  irg_tester tester;
} twin;

static bool open_twin(const irg_tester *tester, const char *key, const char *value, twin *out_twin,
                      irg_error *error) {
  const irg_backend *backend = tester->backend;
  irg_text text = {0};
  irg_text_append(&text, backend->spec->text);
  irg_spec_append_option(&text, key, value);
  bool is_parsed = irg_backend_spec_parse(text.data, &out_twin->spec, error);
  free(text.data);
  out_twin->spec.numerics = backend->spec->numerics;
  out_twin->backend = irg_backend_for(&out_twin->spec, backend->worker.timeout_ns);
  out_twin->tester = irg_tester_aside(tester);
  out_twin->tester.backend = &out_twin->backend;
  irg_failure failure;
  return is_parsed && (irg_backend_open(&out_twin->backend, &failure) ||
                       irg_fail(error, "%s", failure.error.message));
}

static void close_twin(twin *self) {
  (void)!irg_backend_close(&self->backend, &(irg_failure){0});
  irg_backend_spec_free(&self->spec);
}

static irg_strings keys_of_named_weights(const irg_tester *tester, const irg_subgraph *subgraph) {
  irg_strings keys = {0};
  const irg_program_input *facts = tester->as_written ? tester->as_written->input_facts : NULL;
  const irg_function *function = subgraph->function;
  for (int i = 0; facts && i < subgraph->inputs.count; i++) {
    const irg_type *type = function->types[function->body.parameters[i]];
    IRG_PUSH(keys, facts[i].name.key ? irg_named_weight_key(facts[i].name, type) : NULL);
  }
  return keys;
}

static bool scan_dumps(irg_tester *tester, const irg_subgraph *subgraph,
                       const irg_pipeline *pipeline, bool tries_dispatches,
                       irg_pass_finding *finding, irg_error *error) {
  if (tester->sought.phase == IRG_PHASE_COMPILE) {
    irg_find_failed_pass(pipeline, finding);
    return true;
  }
  irg_strings keys = keys_of_named_weights(tester, subgraph);
  irg_forebear forebear = {
      subgraph, tester->as_written ? tester->as_written->original.entry : "main", keys.items};
  irg_criterion criterion = {0};
  bool defines_indices =
      !tester->as_written || irg_text_clamps_indices(tester->as_written->original.text);
  irg_scan scan = {pipeline, .blames_straying = defines_indices};
  bool ok = irg_tester_find_criterion(tester, subgraph, &criterion, error) &&
            irg_scan_for_pass(&scan, &forebear, &criterion, false, finding, error);
  if (ok && tries_dispatches && !finding->pass && scan.good.length)
    irg_find_wrong_dispatch(tester, irg_view_of(scan.good.data), &forebear, finding);
  irg_scan_free(&scan);
  // The compiler does fail, and nothing else explains that.
  if (ok && finding->narrowing && !finding->pass && !finding->dispatch) {
    irg_pass_finding_free(finding);
    scan = (irg_scan){pipeline, .blames_narrowing = true};
    ok = irg_scan_for_pass(&scan, &forebear, &criterion, false, finding, error);
    irg_scan_free(&scan);
  }
  irg_criterion_free(&criterion);
  irg_strings_free(&keys);
  return ok;
}

static bool search(irg_tester *tester, const irg_subgraph *subgraph, bool tries_dispatches,
                   irg_pass_finding *finding, irg_error *error) {
  irg_workspace folder;
  IRG_TRY(irg_workspace_open(&folder, error));
  twin dumping = {0};
  irg_dumps dumps = {0};
  bool ok = open_twin(tester, "dump", folder.path, &dumping, error) ||
            irg_fail_within(error, "%s cannot show its passes", tester->backend->spec->label);
  if (ok) irg_tester_try(&dumping.tester, subgraph);
  tester->run_count += dumping.tester.run_count;
  close_twin(&dumping);
  // A compiler that fails at once leaves none. Earlier modules are those that it warms up on.
  if (ok && irg_dumps_read(folder.path, &dumps, error)) {
    ok = scan_dumps(tester, subgraph, &dumps.pipelines.items[dumps.pipelines.count - 1],
                    tries_dispatches, finding, error);
  }
  free(finding->place);
  finding->place = NULL;
  irg_dumps_free(&dumps);
  irg_workspace_close(&folder);
  return ok;
}

static irg_disabling try_without(irg_tester *tester, const char *pass) {
  twin without = {0};
  irg_disabling outcome = IRG_DISABLING_UNTRIED;
  if (open_twin(tester, "disable_pass", pass, &without, &(irg_error){0})) {
    outcome = irg_tester_try(&without.tester, tester->whole)       ? IRG_DISABLING_IS_IDLE
              : !irg_status_is_failure(without.tester.last_status) ? IRG_DISABLING_MENDS
                                                                   : IRG_DISABLING_CHANGES;
  }
  tester->run_count += without.tester.run_count;
  close_twin(&without);
  return outcome;
}

bool irg_find_pass(irg_tester *tester, const irg_prepared *prepared, irg_pass_finding *out_finding,
                   irg_error *error) {
  *out_finding = (irg_pass_finding){0};
  // Our own text is better, since no dump of it holds the weights.
  irg_tester own = irg_tester_aside(tester);
  if (!irg_tester_try(&own, tester->whole)) own.as_written = prepared;
  bool ok = search(&own, tester->whole, true, out_finding, error);
  if (ok && out_finding->pass) out_finding->disabling = try_without(&own, out_finding->pass);
  tester->run_count += own.run_count;
  return ok;
}

bool irg_name_pass(irg_tester *tester, const irg_subgraph *subgraph, irg_pass_finding *out_finding,
                   irg_error *error) {
  *out_finding = (irg_pass_finding){0};
  return search(tester, subgraph, false, out_finding, error);
}

void irg_illustrate_pass(irg_tester *tester, const irg_subgraph *reduced,
                         irg_pass_finding *finding) {
  irg_tester own = irg_tester_aside(tester);
  irg_pass_finding small = {0};
  if (finding->diff && irg_name_pass(&own, reduced, &small, &(irg_error){0}) && small.diff &&
      strcmp(small.pass, finding->pass) == 0) {
    free(finding->diff);
    finding->diff = small.diff;
    small.diff = NULL;
    finding->is_reduced = true;
  }
  tester->run_count += own.run_count;
  irg_pass_finding_free(&small);
}
