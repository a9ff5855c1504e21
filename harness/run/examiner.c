#include "run/examiner.h"

#include <stdio.h>

irg_examiner irg_examiner_with(const irg_importers *importers, int64_t timeout_ns) {
  return (irg_examiner){
      .worker = {.timeout_ns = timeout_ns, .shares_input = true, .has_huge_heap = true},
      .importers = importers};
}

static void take_strings(const json_t *list, irg_strings *strings) {
  for (size_t i = 0; i < json_array_size(list); i++) {
    IRG_PUSH(*strings, irg_wire_take_bytes(json_array_get(list, i)));
  }
}

static bool open_file(irg_examiner *examiner, irg_message *out_reply, irg_failure *failure) {
  // An importer that hangs is stopped, and named, before the worker is.
  const double share_for_importer = 0.8;
  const irg_importers *importers = examiner->importers;
  json_t *arguments = json_pack(
      "{sb so so so so sI}", "skips_cache", importers->skips_cache, "path",
      irg_wire_bytes(examiner->source->path), "folder", irg_wire_bytes(examiner->source->folder),
      "iree_bin", irg_wire_bytes(importers->has_iree ? importers->iree_bin : NULL), "python",
      irg_wire_bytes(importers->has_jaxlib ? importers->python : NULL), "timeout_ns",
      (json_int_t)(share_for_importer * (double)examiner->worker.timeout_ns));
  examiner->worker.name = "irgate's reader";
  return irg_worker_ask(&examiner->worker, "open_file", arguments, IRG_NO_MEMFD, out_reply,
                        failure);
}

bool irg_examiner_open(irg_examiner *examiner, const irg_source *source, irg_strings *out_suffixes,
                       irg_strings *out_warnings, irg_failure *failure) {
  examiner->source = source;
  irg_message reply;
  IRG_TRY(open_file(examiner, &reply, failure));
  take_strings(json_object_get(reply.body, "suffixes"), out_suffixes);
  take_strings(json_object_get(reply.body, "warnings"), out_warnings);
  irg_message_free(&reply);
  return true;
}

bool irg_examiner_load(irg_examiner *examiner, int index, const irg_case_options *flags,
                       irg_failure *failure) {
  IRG_TRY(irg_worker_is_running(&examiner->worker) || open_file(examiner, NULL, failure));
  irg_case_options options = irg_options_for_source(flags, examiner->source);
  json_t *arguments = json_pack(
      "{si so sI sI so sb si si si}", "index", index, "folder", irg_wire_bytes(options.folder),
      "seed", (json_int_t)options.seed, "dim", (json_int_t)options.dim, "bounds",
      irg_bounds_to_json(options.bounds), "uses_cache", options.uses_cache, "numerics",
      options.numerics, "input_sets", options.input_sets, "stages", options.stages);
  json_t *parameters = json_array();
  for (int i = 0; options.parameters[i]; i++)
    json_array_append_new(parameters, irg_wire_bytes(options.parameters[i]));
  json_object_update_new(
      arguments, json_pack("{so sb}", "parameters", parameters, "has_oracle", options.has_oracle));
  examiner->worker.name = "irgate's reader";
  return irg_worker_ask(&examiner->worker, "load", arguments, IRG_NO_MEMFD, NULL, failure);
}

bool irg_examiner_prepare(irg_examiner *examiner, irg_message *out_program, irg_failure *failure) {
  examiner->worker.name = "irgate's reference engine";
  return irg_worker_ask(&examiner->worker, "prepare", NULL, IRG_NO_MEMFD, out_program, failure);
}

static double take_real(const json_t *body, const char *key) {
  return strtod(irg_json_get_text(body, key), NULL);
}

static void take_verdict(const json_t *body, irg_verdict *out_verdict) {
  *out_verdict = (irg_verdict){.status = (irg_status)irg_json_get_integer(body, "status"),
                               .max_abs = take_real(body, "max_abs"),
                               .budget_used = take_real(body, "budget_used"),
                               .detects = take_real(body, "detects"),
                               .has_derived_bounds = irg_json_get_bool(body, "has_derived_bounds"),
                               .allowed = (irg_numerics)irg_json_get_integer(body, "allowed"),
                               .needed = (irg_numerics)irg_json_get_integer(body, "needed")};
  snprintf(out_verdict->input_set, sizeof out_verdict->input_set, "%s",
           irg_json_get_text(body, "input_set"));
  char *message = irg_wire_take_bytes(json_object_get(body, "message"));
  snprintf(out_verdict->message, sizeof out_verdict->message, "%s", message ? message : "");
  free(message);
}

bool irg_examiner_judge(irg_examiner *examiner, int outputs, irg_examinee examinee,
                        bool begins_sitting, irg_verdict *out_verdict, irg_failure *failure) {
  if (!irg_worker_is_running(&examiner->worker)) {
    irg_fail(&failure->error, "the expected values were lost while another backend was judged");
    return irg_failure_from_error(failure);
  }
  json_t *arguments =
      json_pack("{sb sb si si sb}", "is_reference", examinee.is_reference, "reads_locations",
                examinee.reads_locations, "declared", examinee.declared, "defaults",
                examinee.defaults, "begins_sitting", begins_sitting);
  irg_message reply;
  examiner->worker.name = "irgate's comparison";
  IRG_TRY(irg_worker_ask(&examiner->worker, "judge", arguments, outputs, &reply, failure));
  take_verdict(reply.body, out_verdict);
  irg_message_free(&reply);
  return true;
}

bool irg_examiner_adopt(irg_examiner *examiner, int outputs, irg_failure *failure) {
  examiner->worker.name = "irgate's comparison";
  return irg_worker_ask(&examiner->worker, "adopt", NULL, outputs, NULL, failure);
}

bool irg_examiner_next(irg_examiner *examiner, irg_message *out_task, irg_verdict *out_verdict,
                       irg_failure *failure) {
  examiner->worker.name = "irgate's reference engine";
  IRG_TRY(irg_worker_ask(&examiner->worker, "next", NULL, IRG_NO_MEMFD, out_task, failure));
  if (!json_object_get(out_task->body, "title")) take_verdict(out_task->body, out_verdict);
  return true;
}

bool irg_examiner_answer(irg_examiner *examiner, int outputs, irg_failure *failure) {
  examiner->worker.name = "irgate's comparison";
  return irg_worker_ask(&examiner->worker, "answer", NULL, outputs, NULL, failure);
}

void irg_examiner_explain(irg_examiner *examiner, irg_error *error) {
  if (error->location.line == 0 || !irg_worker_is_running(&examiner->worker)) return;
  json_t *arguments = json_pack("{so}", "error", irg_wire_error(error));
  irg_message reply;
  irg_failure failure;  // The error then stays as it is.
  if (!irg_worker_ask(&examiner->worker, "explain", arguments, IRG_NO_MEMFD, &reply, &failure)) {
    return;
  }
  irg_wire_take_error(json_object_get(reply.body, "error"), error);
  irg_message_free(&reply);
}
