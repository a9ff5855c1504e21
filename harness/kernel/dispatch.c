#include "kernel/dispatch.h"

#include "kernel/ops/ops.h"

void irg_dispatch_free(irg_dispatch *dispatch) {
  if (!dispatch) return;
  irg_arena_free(&dispatch->arena);
  free(dispatch->ops.items);
  free(dispatch->interface.subspans.items);
  free(dispatch);
}

const irg_dispatch_interface *irg_dispatch_interface_of(const irg_dispatch *dispatch) {
  return &dispatch->interface;
}

int irg_dispatch_op_count(const irg_dispatch *dispatch) { return dispatch->ops.count - 1; }

const char *irg_dispatch_op_name(const irg_dispatch *dispatch, int index) {
  return dispatch->ops.items[index + 1]->info->name;
}

void irg_dispatch_digest(const irg_dispatch *dispatch, irg_text *text) {
  for (int number = 0; number < dispatch->ops.count; number++) {
    const gpu_op *op = dispatch->ops.items[number];
    irg_text_append(text, op->info->name);
    for (int i = 0; i < op->operand_count; i++) {
      irg_text_format(text, " %d", op->operands[i]->number);
    }
    for (int i = 0; i < op->attribute_count; i++) {
      irg_text_format(text, " %.*s=", IRG_VIEW_ARGS(op->attributes[i].name));
      irg_text_append_view(text, op->attributes[i].text);
    }
    for (int i = 0; i < op->result_count; i++) {
      irg_text_append(text, " ");
      irg_text_append_view(text, op->results[i].type->text);
    }
    irg_text_append(text, "\n");
  }
}
