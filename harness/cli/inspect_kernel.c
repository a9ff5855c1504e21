#include "cli/inspect_kernel.h"

// The most frequent first.
static json_t *count_ops(const irg_dispatch *dispatch) {
  json_t *counts = json_object();
  for (int i = 0; i < irg_dispatch_op_count(dispatch); i++) {
    const char *name = irg_dispatch_op_name(dispatch, i);
    json_object_set_new(counts, name, json_integer(irg_json_get_integer(counts, name) + 1));
  }
  json_t *ordered = json_object();
  while (json_object_size(counts)) {
    const char *most = json_object_iter_key(json_object_iter(counts));
    const char *name = NULL;
    const json_t *count = NULL;
    json_object_foreach(counts, name, count) {
      if (json_integer_value(count) > irg_json_get_integer(counts, most)) most = name;
    }
    json_object_set(ordered, most, json_object_get(counts, most));
    json_object_del(counts, most);
  }
  json_decref(counts);
  return ordered;
}

void irg_describe_dispatch(const irg_dispatch *dispatch, json_t *entry) {
  const irg_dispatch_interface *interface = irg_dispatch_interface_of(dispatch);
  json_t *size =
      interface->workgroup_size[0] ? irg_json_integers(interface->workgroup_size, 3) : json_null();
  json_t *bindings = json_array();
  for (int i = 0; i < interface->subspans.count; i++) {
    const irg_subspan *view = &interface->subspans.items[i];
    json_array_append_new(
        bindings, json_pack("{sI ss sb}", "binding", (json_int_t)view->binding, "type",
                            irg_tensor_type_label(view->element, &view->shape).text, "read_only",
                            view->is_read_only));
  }
  json_object_set_new(entry, "kernel",
                      json_pack("{so sI sI sI so}", "workgroup_size", size, "subgroup_size",
                                (json_int_t)interface->subgroup_size, "workgroup_bytes",
                                (json_int_t)interface->workgroup_bytes, "constants",
                                (json_int_t)interface->constant_count, "bindings", bindings));
  json_object_set_new(entry, "ops", count_ops(dispatch));
}
