#include "run/backend.h"

bool irg_pack_program(const irg_prepared *prepared, irg_message *program, irg_error *error) {
  int count = prepared->input_count;
  irg_tensor **tensors = IRG_NEW(irg_tensor *, count + 1);
  json_t *weights = json_array();
  for (int i = 0; i < count; i++) {
    tensors[i] = irg_tensor_retain(prepared->inputs[i]);
    json_array_append_new(weights, json_boolean(prepared->is_weight[i]));
  }
  irg_shape terminated_text = {1, {(int64_t)prepared->text.length + 1}};
  tensors[count] = irg_tensor_borrow(IRG_U8, &terminated_text, prepared->text.data);
  json_object_set_new(program->body, "weights", weights);
  json_object_set_new(program->body, "output_count", json_integer(prepared->output_count));
  bool ok = irg_parcel_pack(tensors, count + 1, &program->parcel, error);
  irg_tensors_free(tensors, count + 1);
  return ok;
}

irg_backend irg_backend_for(const irg_backend_spec *spec, int64_t timeout_ns) {
  return (irg_backend){.spec = spec, .worker = {.name = "the backend", .timeout_ns = timeout_ns}};
}

bool irg_backend_open(irg_backend *backend, irg_setback *setback) {
  if (irg_worker_is_running(&backend->worker)) return true;
  if (!irg_backend_spec_check_installed(backend->spec, &setback->error)) {
    return irg_setback_from_error(setback);
  }
  json_t *arguments = json_pack("{so so}", "spec", irg_wire_bytes(backend->spec->text), "library",
                                irg_wire_bytes(backend->spec->library));
  irg_message reply;
  if (!irg_worker_ask(&backend->worker, "open_backend", arguments, IRG_NO_PARCEL, &reply,
                      setback)) {
    irg_setback lesser;
    (void)!irg_worker_stop(&backend->worker, &lesser);
    // It says nothing of the case at hand, and must not pass for a known gap in support.
    if (setback->status == IRG_STATUS_UNSUPPORTED) setback->status = IRG_STATUS_ERROR;
    return false;
  }
  if (!backend->version) backend->version = irg_duplicate(irg_json_get_text(reply.body, "version"));
  backend->emulated = irg_json_get_bool(reply.body, "emulated");
  irg_message_free(&reply);
  return true;
}

bool irg_backend_close(irg_backend *backend, irg_setback *setback) {
  free(backend->version);
  backend->version = NULL;
  return irg_worker_stop(&backend->worker, setback);
}

static bool ask_integer(irg_backend *backend, const char *verb, json_t *arguments, int parcel,
                        const char *key, int64_t *out_value, irg_setback *setback) {
  irg_message reply;
  IRG_TRY(irg_worker_ask(&backend->worker, verb, arguments, parcel, &reply, setback));
  *out_value = irg_json_get_integer(reply.body, key);
  irg_message_free(&reply);
  return true;
}

bool irg_backend_compile(irg_backend *backend, const irg_message *program, bool measure_memory,
                         int64_t *out_ns, irg_setback *setback) {
  if (!irg_backend_open(backend, setback)) return irg_fail_within(&setback->error, "opening it");
  json_t *arguments =
      json_pack("{sO sO sb}", "weights", json_object_get(program->body, "weights"), "output_count",
                json_object_get(program->body, "output_count"), "measure_memory", measure_memory);
  return ask_integer(backend, "compile", arguments, program->parcel, "ns", out_ns, setback);
}

bool irg_backend_execute(irg_backend *backend, int64_t *out_ns, irg_setback *setback) {
  return ask_integer(backend, "execute", NULL, IRG_NO_PARCEL, "ns", out_ns, setback);
}

bool irg_backend_warm_up(irg_backend *backend, int64_t *out_ns, irg_setback *setback) {
  return ask_integer(backend, "warm_up", NULL, IRG_NO_PARCEL, "ns", out_ns, setback);
}

bool irg_backend_sample(irg_backend *backend, int count, irg_result *result, irg_setback *setback) {
  json_t *arguments = json_pack("{si si}", "count", count, "batch", result->batch);
  irg_message reply;
  IRG_TRY(irg_worker_ask(&backend->worker, "sample", arguments, IRG_NO_PARCEL, &reply, setback));
  const json_t *samples = json_object_get(reply.body, "samples");
  for (int i = 0; i < count; i++) {
    IRG_PUSH(result->samples_ns, json_integer_value(json_array_get(samples, i)));
  }
  irg_message_free(&reply);
  return true;
}

bool irg_backend_peak_memory(irg_backend *backend, int64_t *out_bytes, irg_setback *setback) {
  return ask_integer(backend, "peak_memory", NULL, IRG_NO_PARCEL, "bytes", out_bytes, setback);
}

bool irg_backend_fetch(irg_backend *backend, int *out_parcel, irg_setback *setback) {
  irg_message reply;
  IRG_TRY(irg_worker_ask(&backend->worker, "fetch", NULL, IRG_NO_PARCEL, &reply, setback));
  const json_t *defect = json_object_get(reply.body, "defect");
  bool whole = defect == NULL;
  if (defect) {
    setback->status = IRG_STATUS_FAIL;
    irg_wire_take_error(defect, &setback->error);
  }
  *out_parcel = reply.parcel;
  json_decref(reply.body);
  return whole;
}

bool irg_backend_release(irg_backend *backend, irg_setback *setback) {
  return !irg_worker_is_running(&backend->worker) ||
         irg_worker_ask(&backend->worker, "release", NULL, IRG_NO_PARCEL, NULL, setback) ||
         irg_fail_within(&setback->error, "releasing the program");
}
