#include "run/pack.h"

#include <string.h>

#include "run/shared_tensors.h"

static json_t *text_command(const irg_original *original) {
  if (!original->path) return json_null();
  irg_text command = {0};
  irg_text_append(&command, "irgate convert ");
  irg_text_append_shell_path(&command, original->path);
  irg_text_format(&command, " --module %d --function ", original->module);
  irg_text_append_shell_word(&command, original->entry);
  irg_text_append(&command, " --lifted");
  json_t *wired = irg_wire_bytes(command.data);
  free(command.data);
  return wired;
}

static irg_tensor *borrow_terminated(const char *text, size_t length) {
  return irg_tensor_borrow(IRG_U8, &(irg_shape){1, {(int64_t)length + 1}}, text);
}

typedef struct {
  const irg_prepared *prepared;
  irg_map inputs;  // By key. Scopes rarely share one.
  json_t *list;
} weight_packer;

static int input_named(const weight_packer *self, irg_weight_name name) {
  int input = irg_map_get(&self->inputs, irg_view_of(name.key));
  for (; input >= 0; input--) {
    irg_weight_name own = self->prepared->input_facts[input].name;
    if (own.key && !strcmp(own.key, name.key) && !strcmp(own.scope, name.scope)) break;
  }
  return IRG_MAX(input, -1);
}

static void pack_weight(const irg_op *named_weight, const irg_type *type, void *context) {
  const weight_packer *self = context;
  irg_weight_name name = irg_weight_name_of(named_weight);
  int bits = type->element == IRG_BOOL ? 8 : irg_elements[type->element].bits;
  json_array_append_new(
      self->list, json_pack("{so so si sI}", "scope", irg_wire_bytes(name.scope), "key",
                            irg_wire_bytes(name.key), "input", input_named(self, name), "bytes",
                            (json_int_t)IRG_CEIL_DIV(irg_shape_count(&type->shape) * bits, 8)));
}

static json_t *pack_named_weights(const irg_prepared *prepared) {
  weight_packer self = {prepared, .list = json_array()};
  if (!prepared->original.named_in) return self.list;
  for (int i = 0; i < prepared->input_count; i++) {
    const char *key = prepared->input_facts[i].name.key;
    if (key) irg_map_put(&self.inputs, irg_view_of(key), i);
  }
  irg_visit_named_weights(prepared->original.named_in, pack_weight, &self);
  irg_map_free(&self.inputs);
  return self.list;
}

bool irg_pack_program(const irg_prepared *prepared, irg_message *program, irg_error *error) {
  const irg_original *original = &prepared->original;
  int count = prepared->input_count;
  irg_tensor **tensors = IRG_NEW(irg_tensor *, count + 2);
  json_t *weights = json_array();
  for (int i = 0; i < count; i++) {
    tensors[i] = irg_tensor_retain(prepared->inputs[i]);
    json_array_append_new(weights, json_boolean(prepared->is_weight[i]));
  }
  irg_text original_text = {0};
  irg_view own = original->iree_text.length ? original->iree_text : original->text;
  irg_text_append_view(&original_text, own.length ? own : irg_view_of(""));
  tensors[count] = borrow_terminated(prepared->text.data, prepared->text.length);
  tensors[count + 1] = borrow_terminated(original_text.data, original_text.length);
  json_object_set_new(
      program->body, "program",
      json_pack("{so so si so so si si so}", "path", irg_wire_bytes(original->path), "weights",
                weights, "output_count", prepared->output_count, "format",
                irg_wire_bytes(original->format), "entry", irg_wire_bytes(original->entry),
                "input_count", original->input_count, "line", original->line, "text_command",
                text_command(original)));
  json_object_update_new(
      json_object_get(program->body, "program"),
      json_pack("{sb so so}", "is_for_iree", original->iree_text.length > 0, "named_weights",
                pack_named_weights(prepared), "opacity", irg_wire_bytes(prepared->opacity)));
  json_object_set_new(program->body, "is_kernel", json_boolean(prepared->is_kernel));
  bool ok = irg_shared_tensors_write(tensors, count + 2, &program->memfd, &program->store, error);
  irg_tensors_free(tensors, count + 2);
  free(original_text.data);
  return ok;
}
