#include "run/backend.h"

#include <string.h>

irg_backend irg_backend_for(const irg_backend_spec *spec, int64_t timeout_ns) {
  return (irg_backend){.spec = spec,
                       .worker = {.name = "the backend", .timeout_ns = timeout_ns},
                       .examinee.declared = spec->numerics};
}

bool irg_backend_open(irg_backend *backend, irg_failure *failure) {
  if (irg_worker_is_running(&backend->worker)) return true;
  if (!irg_backend_spec_check_installed(backend->spec, &failure->error)) {
    return irg_failure_from_error(failure);
  }
  json_t *arguments = json_pack("{so so}", "spec", irg_wire_bytes(backend->spec->text), "library",
                                irg_wire_bytes(backend->spec->library));
  irg_message reply;
  if (!irg_worker_ask(&backend->worker, "open_backend", arguments, IRG_NO_MEMFD, &reply, failure)) {
    irg_failure lesser;
    (void)!irg_worker_stop(&backend->worker, &lesser);
    // It says nothing of the case at hand, and must not pass for a known gap in support.
    if (failure->status == IRG_STATUS_UNSUPPORTED) failure->status = IRG_STATUS_ERROR;
    return false;
  }
  if (!backend->version) backend->version = irg_duplicate(irg_json_get_text(reply.body, "version"));
  snprintf(backend->device, sizeof backend->device, "%s", irg_json_get_text(reply.body, "device"));
  snprintf(backend->runtime, sizeof backend->runtime, "%s",
           irg_json_get_text(reply.body, "runtime"));
  backend->emulated = irg_json_get_bool(reply.body, "emulated");
  backend->takes_opaque = irg_json_get_bool(reply.body, "takes_opaque");
  backend->compiles_only = irg_json_get_bool(reply.body, "compiles_only");
  backend->examinee =
      (irg_examinee){irg_json_get_bool(reply.body, "is_reference"),
                     irg_json_get_bool(reply.body, "reads_locations"), backend->examinee.declared,
                     (irg_numerics)irg_json_get_integer(reply.body, "numerics")};
  irg_message_free(&reply);
  return true;
}

bool irg_backend_require(irg_backend *backend, irg_error *error) {
  irg_failure failure;
  return irg_backend_open(backend, &failure) ||
         irg_fail(error, "backend '%s': %s", backend->spec->text, failure.error.message);
}

bool irg_backend_close(irg_backend *backend, irg_failure *failure) {
  free(backend->version);
  backend->version = NULL;
  return irg_worker_stop(&backend->worker, failure);
}

static bool ask_time(irg_backend *backend, const char *verb, json_t *arguments,
                     const irg_message *inputs, int64_t *out_ns, irg_failure *failure) {
  irg_message reply;
  IRG_TRY(irg_worker_send(&backend->worker, verb,
                          (irg_message){arguments, inputs->memfd, inputs->store}, &reply, failure));
  *out_ns = irg_json_get_integer(reply.body, "ns");
  irg_message_free(&reply);
  return true;
}

bool irg_backend_compile(irg_backend *backend, const irg_message *program, bool measure_memory,
                         int64_t *out_ns, irg_failure *failure) {
  backend->has_executable = false;
  if (!irg_backend_open(backend, failure)) return irg_fail_within(&failure->error, "opening it");
  if (irg_json_get_bool(program->body, "is_kernel") && !backend->examinee.is_reference) {
    irg_error_set(&failure->error, IRG_ERROR_UNSUPPORTED,
                  "GPU kernel IR runs only on the backend 'reference'");
    return irg_failure_from_error(failure);
  }
  char *opacity =
      irg_wire_take_bytes(json_object_get(json_object_get(program->body, "program"), "opacity"));
  bool ok = !opacity || backend->takes_opaque;
  if (!ok) {
    irg_unsupported(&failure->error, "%s", opacity);
    irg_failure_from_error(failure);
  } else {
    json_t *arguments = json_pack("{sO sb}", "program", json_object_get(program->body, "program"),
                                  "measure_memory", measure_memory);
    ok = ask_time(backend, "compile", arguments, program, out_ns, failure);
    if (!ok && opacity && failure->status == IRG_STATUS_UNSUPPORTED) {
      irg_error own = failure->error;
      irg_unsupported(&failure->error, "%s\nNor can irgate convert it: %s", own.message, opacity);
    }
  }
  free(opacity);
  return ok;
}

bool irg_backend_warm_up(irg_backend *backend, bool allows_series, irg_pace *out_pace,
                         irg_failure *failure) {
  json_t *arguments = json_pack("{sb}", "allows_series", allows_series);
  irg_message reply;
  IRG_TRY(irg_worker_ask(&backend->worker, "warm_up", arguments, IRG_NO_MEMFD, &reply, failure));
  *out_pace = (irg_pace){irg_json_get_integer(reply.body, "ns"),
                         irg_json_get_integer(reply.body, "call_ns"),
                         irg_json_get_bool(reply.body, "has_series")};
  irg_message_free(&reply);
  return true;
}

bool irg_backend_sample(irg_backend *backend, irg_sample_request request, irg_result *result,
                        irg_failure *failure) {
  json_t *arguments =
      json_pack("{si si sb si}", "discarded", request.discarded, "core", request.core,
                "deals_threads", request.deals_threads, "batch", result->batch);
  irg_message reply;
  IRG_TRY(irg_worker_ask(&backend->worker, "sample", arguments, IRG_NO_MEMFD, &reply, failure));
  IRG_PUSH(result->samples_ns, irg_json_get_integer(reply.body, "ns"));
  IRG_PUSH(result->quickest_ns, irg_json_get_integer(reply.body, "quickest_ns"));
  irg_message_free(&reply);
  return true;
}

bool irg_backend_report(irg_backend *backend, bool timed, irg_result *result,
                        irg_failure *failure) {
  json_t *arguments = json_pack("{sb}", "with_memory", timed);
  irg_message reply;
  IRG_TRY(irg_worker_ask(&backend->worker, "report", arguments, IRG_NO_MEMFD, &reply, failure));
  json_t *metrics = json_object_get(reply.body, "metrics");
  IRG_EACH_COST(cost) {
    double value = irg_json_get_number(metrics, irg_measures[cost].key);
    if (timed && value >= 1 && value < 0x1p62) result->costs[cost] = (int64_t)value;
    json_object_del(metrics, irg_measures[cost].key);
  }
  // A compiler may not give the same code twice, and what counts is the code that was timed.
  const char *code = irg_json_get_text(reply.body, "code");
  free(result->code);
  result->code = code[0] ? irg_duplicate(code) : NULL;
  // Others are kept from the single execution, so that a count does not depend on the sampling.
  if (!timed) {
    const char *source = irg_json_get_text(reply.body, "source");
    if (source[0]) result->source = irg_duplicate(source);
    if (json_object_size(metrics)) result->metrics = json_incref(metrics);
  }
  irg_message_free(&reply);
  return true;
}

json_t *irg_backend_profile(irg_backend *backend, bool wants_listing, irg_failure *failure) {
  json_t *arguments = json_pack("{sb}", "wants_listing", wants_listing);
  irg_message reply;
  if (!irg_worker_ask(&backend->worker, "profile", arguments, IRG_NO_MEMFD, &reply, failure))
    return NULL;
  json_t *profile = json_incref(reply.body);
  irg_message_free(&reply);
  return profile;
}

bool irg_backend_warnings(irg_backend *backend, irg_warnings *warnings, irg_failure *failure) {
  irg_message reply;
  IRG_TRY(irg_worker_ask(&backend->worker, "report", NULL, IRG_NO_MEMFD, &reply, failure));
  const json_t *list = json_object_get(reply.body, "warnings");
  for (size_t i = 0; i < json_array_size(list); i++) {
    IRG_PUSH(*warnings, (irg_error){0});
    irg_wire_take_error(json_array_get(list, i), &warnings->items[warnings->count - 1]);
  }
  irg_message_free(&reply);
  return true;
}

bool irg_backend_write_reproducer(irg_backend *backend, const char *folder, double atol,
                                  bool *out_written, irg_failure *failure) {
  IRG_TRY(irg_backend_open(backend, failure));
  json_t *arguments = json_pack("{so sf}", "folder", irg_wire_bytes(folder), "atol", atol);
  irg_message reply;
  IRG_TRY(irg_worker_ask(&backend->worker, "write_reproducer", arguments, IRG_NO_MEMFD, &reply,
                         failure));
  *out_written = irg_json_get_bool(reply.body, "written");
  irg_message_free(&reply);
  return true;
}

irg_execution irg_backend_fetch(irg_backend *backend) {
  irg_execution self = {.phase = IRG_PHASE_EXECUTE, .outputs = IRG_NO_MEMFD};
  irg_message reply;
  if (!irg_worker_ask(&backend->worker, "fetch", NULL, IRG_NO_MEMFD, &reply, &self.failure))
    return self;
  const json_t *defect = json_object_get(reply.body, "defect");
  if (defect) irg_wire_take_error(defect, &self.failure.error);
  self.failure.status = defect ? IRG_STATUS_FAIL : IRG_STATUS_PASS;
  self.phase = IRG_PHASE_COMPARE;
  self.outputs = reply.memfd;
  reply.memfd = IRG_NO_MEMFD;
  irg_message_free(&reply);
  return self;
}

// `inputs` is IRG_NO_MESSAGE for those that it was compiled with.
static irg_execution execute(irg_backend *backend, irg_execution self, const irg_message *inputs,
                             int count, irg_result *result) {
  bool ok = true;
  for (int i = 0; ok && i < count; i++) {
    ok = ask_time(backend, "execute", NULL, inputs, &self.execute_ns, &self.failure);
  }
  ok = ok && (!result || irg_backend_report(backend, false, result, &self.failure));
  backend->has_executable = false;
  if (!ok) self.phase = IRG_PHASE_EXECUTE;
  if (!ok || count == 0) return self;
  irg_execution fetched = irg_backend_fetch(backend);
  backend->has_executable = fetched.failure.status == IRG_STATUS_PASS;
  fetched.compile_ns = self.compile_ns;
  fetched.execute_ns = self.execute_ns;
  return fetched;
}

static const irg_execution compiled = {
    {.status = IRG_STATUS_COMPILED}, IRG_PHASE_COMPILE, .outputs = IRG_NO_MEMFD};

irg_execution irg_backend_run(irg_backend *backend, const irg_message *program, int count,
                              irg_result *result) {
  irg_execution self = compiled;
  if (!irg_backend_compile(backend, program, false, &self.compile_ns, &self.failure)) {
    const json_t *opacity = json_object_get(json_object_get(program->body, "program"), "opacity");
    if (!json_is_null(opacity) && !backend->takes_opaque &&
        self.failure.status == IRG_STATUS_UNSUPPORTED)
      self.phase = IRG_PHASE_READ;
    return self;
  }
  return execute(backend, self, &IRG_NO_MESSAGE, backend->compiles_only ? 0 : count, result);
}

irg_execution irg_backend_run_again(irg_backend *backend, const irg_message *program, int count) {
  return backend->has_executable ? execute(backend, compiled, program, count, NULL)
                                 : irg_backend_run(backend, program, count, NULL);
}

bool irg_execution_map(irg_execution *execution, int count, irg_shared_tensors *out_outputs) {
  IRG_TRY(execution->failure.status == IRG_STATUS_PASS);
  bool ok = irg_map_outputs(execution->outputs, count, out_outputs, &execution->failure.error);
  irg_memfd_close(&execution->outputs);
  if (!ok) execution->phase = IRG_PHASE_EXECUTE;
  return ok || irg_failure_from_error(&execution->failure);
}

bool irg_backend_release(irg_backend *backend, irg_failure *failure) {
  backend->has_executable = false;
  return !irg_worker_is_running(&backend->worker) ||
         irg_worker_ask(&backend->worker, "release", NULL, IRG_NO_MEMFD, NULL, failure) ||
         irg_fail_within(&failure->error, "releasing the program");
}
