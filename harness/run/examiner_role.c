// The worker that lists, prepares and judges cases. It never loads a backend, so none can touch the
// expected values. examiner.c is the parent's side of these requests.
#include <malloc.h>
#include <stdio.h>

#include "case/sitting.h"
#include "run/pack.h"
#include "run/serve.h"

typedef struct {
  char *path, *folder;
  irg_case_file file;
  bool has_file;
  irg_case *test;
  const irg_prepared *prepared;
  irg_sitting *sitting;
  const irg_task *task;
} examiner;

static void forget_case(examiner *self) {
  irg_sitting_free(self->sitting);
  self->sitting = NULL;
  if (self->test) irg_case_free(self->test);
  free(self->folder);
  self->test = NULL;
  self->folder = NULL;
  self->prepared = NULL;
}

static void forget_file(void *state) {
  examiner *self = state;
  forget_case(self);
  if (self->has_file) irg_case_file_close(&self->file);
  free(self->path);
  *self = (examiner){0};
}

// Tells whether it is there.
static bool take_path(const json_t *body, const char *key, char out_path[IRG_IMPORTER_PATH_SIZE]) {
  char *path = irg_wire_take_bytes(json_object_get(body, key));
  (void)snprintf(out_path, IRG_IMPORTER_PATH_SIZE, "%s", path ? path : "");
  bool is_there = path != NULL;
  free(path);
  return is_there;
}

static bool open_file(void *state, const irg_message *request, irg_message *reply,
                      irg_error *error) {
  examiner *self = state;
  forget_file(self);
  // Threads come and go, so they share one heap, in which each finds what another has freed.
  mallopt(M_ARENA_MAX, 1);
  self->path = irg_wire_take_bytes(json_object_get(request->body, "path"));
  self->has_file = true;
  self->folder = irg_wire_take_bytes(json_object_get(request->body, "folder"));
  irg_importers importers = {.timeout_ns = irg_json_get_integer(request->body, "timeout_ns"),
                             .skips_cache = irg_json_get_bool(request->body, "skips_cache")};
  importers.has_iree = take_path(request->body, "iree_bin", importers.iree_bin);
  importers.has_jaxlib = take_path(request->body, "python", importers.python);
  IRG_TRY(irg_case_file_open(self->path, self->folder, &importers, &self->file, error));
  json_t *suffixes = json_array();
  for (int i = 0; i < self->file.cases.count; i++) {
    json_array_append_new(suffixes, irg_wire_bytes(self->file.cases.items[i].suffix));
  }
  json_t *warnings = json_array();
  for (int i = 0; i < self->file.document.warnings.count; i++) {
    json_array_append_new(warnings, irg_wire_bytes(self->file.document.warnings.items[i]));
  }
  json_object_set_new(reply->body, "suffixes", suffixes);
  json_object_set_new(reply->body, "warnings", warnings);
  return true;
}

static bool load(void *state, const irg_message *request, irg_message *reply, irg_error *error) {
  (void)reply;
  examiner *self = state;
  forget_case(self);
  int64_t index = irg_json_get_integer(request->body, "index");
  if (index >= self->file.cases.count) return irg_fail(error, "%s changed meanwhile", self->path);
  self->folder = irg_wire_take_bytes(json_object_get(request->body, "folder"));
  irg_case_options options = {
      .folder = self->folder,
      .seed = irg_json_get_integer(request->body, "seed"),
      .dim = irg_json_get_integer(request->body, "dim"),
      .bounds = irg_bounds_from_json(json_object_get(request->body, "bounds")),
      .uses_cache = irg_json_get_bool(request->body, "uses_cache"),
      .numerics = (irg_numerics)irg_json_get_integer(request->body, "numerics"),
      .input_sets = (irg_depth)irg_json_get_integer(request->body, "input_sets"),
      .stages = (irg_depth)irg_json_get_integer(request->body, "stages"),
      .has_oracle = irg_json_get_bool(request->body, "has_oracle"),
  };
  irg_arena arena = {0};
  const json_t *parameters = json_object_get(request->body, "parameters");
  for (size_t i = 0; i < json_array_size(parameters); i++)
    options.parameters[i] =
        irg_arena_adopt(&arena, irg_wire_take_bytes(json_array_get(parameters, i)));
  self->test = irg_case_load(&self->file, &self->file.cases.items[index], &options, error);
  irg_arena_free(&arena);
  return self->test != NULL;
}

static json_t *list_ops(const irg_prepared *prepared) {
  json_t *ops = json_object();
  for (int i = 0; i < prepared->use_count; i++) {
    const char *op = irg_opcode_name(prepared->uses[i].opcode);
    if (!json_object_get(ops, op)) json_object_set_new(ops, op, json_array());
    json_array_append_new(json_object_get(ops, op),
                          json_string(irg_element_name(prepared->uses[i].element)));
  }
  return ops;
}

static bool prepare(void *state, const irg_message *request, irg_message *reply, irg_error *error) {
  (void)request;
  enum { LARGE_HEAP_BYTES = 64 << 20 };
  examiner *self = state;
  const irg_prepared *prepared = self->prepared = irg_case_prepare(self->test, error);
  // The reference's scratch memory is better spent on the backends, which run next.
  malloc_trim(LARGE_HEAP_BYTES);
  IRG_TRY(prepared);
  json_object_update_new(
      reply->body, json_pack("{sb ss ss so si so}", "cached", prepared->is_cached, "fingerprint",
                             prepared->fingerprint, "oracle", prepared->oracle, "generated",
                             irg_json_text(prepared->note), "generator_version",
                             prepared->generator_version, "ops", list_ops(prepared)));
  json_object_set_new(reply->body, "importer", irg_json_text(prepared->importer));
  json_object_set_new(reply->body, "omissions",
                      json_integer(irg_case_program(self->test)->omissions));
  return irg_pack_program(prepared, reply, error);
}

// JSON has no infinity, so numbers go as their exact hexadecimal spelling.
static json_t *wire_real(double value) { return json_sprintf("%a", value); }

static void put_verdict(const irg_verdict *verdict, irg_message *reply) {
  json_object_update_new(
      reply->body,
      json_pack("{si so so so sb si si ss so}", "status", verdict->status, "max_abs",
                wire_real(verdict->max_abs), "budget_used", wire_real(verdict->budget_used),
                "detects", wire_real(verdict->detects), "has_derived_bounds",
                verdict->has_derived_bounds, "allowed", verdict->allowed, "needed", verdict->needed,
                "input_set", verdict->input_set, "message", irg_wire_bytes(verdict->message)));
}

static bool judge(void *state, const irg_message *request, irg_message *reply, irg_error *error) {
  examiner *self = state;
  const json_t *body = request->body;
  irg_examinee examinee = {irg_json_get_bool(body, "is_reference"),
                           irg_json_get_bool(body, "reads_locations"),
                           (irg_numerics)irg_json_get_integer(body, "declared"),
                           (irg_numerics)irg_json_get_integer(body, "defaults")};
  irg_shared_tensors outputs;
  bool ok = irg_map_outputs(request->memfd, self->prepared->output_count, &outputs, error);
  if (ok && irg_json_get_bool(body, "begins_sitting")) {
    irg_sitting_free(self->sitting);
    self->sitting = irg_sitting_begin(self->test, examinee, outputs.tensors);
    put_verdict(irg_sitting_verdict(self->sitting), reply);
  } else if (ok) {
    irg_verdict verdict;
    irg_case_judge(self->test, outputs.tensors, examinee, &verdict);
    put_verdict(&verdict, reply);
  }
  irg_shared_tensors_free(&outputs);
  return ok;
}

static bool adopt(void *state, const irg_message *request, irg_message *reply, irg_error *error) {
  (void)reply;
  const examiner *self = state;
  irg_shared_tensors outputs;
  bool ok = irg_map_outputs(request->memfd, self->prepared->output_count, &outputs, error) &&
            irg_case_adopt(self->test, outputs.tensors, error);
  irg_shared_tensors_free(&outputs);
  return ok;
}

static bool next(void *state, const irg_message *request, irg_message *reply, irg_error *error) {
  (void)request;
  examiner *self = state;
  const irg_task *task = self->task = irg_sitting_next(self->sitting);
  if (!task) {
    put_verdict(irg_sitting_verdict(self->sitting), reply);
    return true;
  }
  json_object_update_new(
      reply->body, json_pack("{ss ss sb sb sb}", "title", task->title, "input_set", task->input_set,
                             "reuses_executable", task->reuses_executable, "is_stage",
                             task->is_stage, "is_optional", task->is_optional));
  return irg_pack_program(&task->program, reply, error);
}

static bool answer(void *state, const irg_message *request, irg_message *reply, irg_error *error) {
  (void)reply;
  const examiner *self = state;
  irg_shared_tensors outputs = {0};
  bool is_declined = request->memfd == IRG_NO_MEMFD;
  bool ok = is_declined ||
            irg_map_outputs(request->memfd, self->task->program.output_count, &outputs, error);
  if (ok) irg_sitting_answer(self->sitting, is_declined ? NULL : outputs.tensors);
  irg_shared_tensors_free(&outputs);
  return ok;
}

static bool explain(void *state, const irg_message *request, irg_message *reply, irg_error *error) {
  const examiner *self = state;
  irg_wire_take_error(json_object_get(request->body, "error"), error);
  irg_document_explain(&self->file.document, error);
  json_object_set_new(reply->body, "error", irg_wire_error(error));
  return true;
}

static const irg_verb verbs[] = {
    {"open_file", open_file}, {"load", load},   {"prepare", prepare},
    {"judge", judge},         {"next", next},   {"answer", answer},
    {"explain", explain},     {"adopt", adopt}, {0},
};

const irg_role irg_examiner_role = {verbs, sizeof(examiner), forget_file};
