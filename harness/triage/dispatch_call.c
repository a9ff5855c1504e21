#include "triage/dispatch_call.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "tensor/access.h"
#include "triage/printed_ir.h"

static irg_view from(irg_view view, const char *start) {
  return irg_view_between(start, view.data + view.length);
}

// Splits off what precedes the first of `stops` outside any brackets, and passes that.
static irg_view take_until(irg_view *rest, const char *stops) {
  const char *at = rest->data;
  const char *end = at + rest->length;
  for (int depth = 0; at < end && (depth || !strchr(stops, *at)); at++) {
    bool is_arrow = *at == '>' && at > rest->data && at[-1] == '-';
    depth += (strchr("<{([", *at) != NULL) - (strchr(">})]", *at) && !is_arrow);
  }
  irg_view taken = irg_view_trim(irg_view_between(rest->data, at));
  *rest = irg_view_between(at + (at < end), end);
  return taken;
}

// The next "%name" or "%name#1", or an empty view.
static irg_view take_name(irg_view *rest) {
  const char *start = irg_view_find(*rest, "%");
  const char *end = rest->data + rest->length;
  const char *at = start ? start + 1 : end;
  while (at < end && (isalnum((unsigned char)*at) || strchr("_#.$-", *at))) at++;
  *rest = irg_view_between(at, end);
  return irg_view_between(start ? start : end, at);
}

static int place_of(const irg_dispatch_call *call, irg_view name) {
  for (int i = 0; i < call->values.count; i++) {
    if (irg_view_equal(call->values.items[i].name, name)) return i;
  }
  return -1;
}

static irg_call_value typed(irg_view name, irg_view type) {
  irg_view sizes = type;
  irg_view bare = take_until(&sizes, "{");
  return (irg_call_value){name, bare, sizes, .is_operand = true};
}

// "T{%d}", "%tied{%d}" or "%tied as T{%d}"
static bool add_result(irg_dispatch_call *call, irg_view item) {
  const char *as = irg_view_find(item, " as ");
  irg_view type = typed(item, as ? from(item, as + strlen(" as ")) : item).type;
  int tied = irg_view_starts_with(type, "%") ? place_of(call, type) : -1;
  IRG_PUSH(call->result_types, tied < 0 ? type : call->values.items[tied].type);
  return irg_view_starts_with(call->result_types.items[call->result_types.count - 1], "tensor<");
}

bool irg_dispatch_call_parse(irg_view line, irg_dispatch_call *out_call) {
  *out_call = (irg_dispatch_call){0};
  const char *op = irg_view_find(line, "= flow.dispatch @");
  IRG_TRY(op);
  out_call->results = irg_view_between(line.data, op + strlen("= "));
  irg_view rest = irg_view_trim(from(line, op + strlen("= ")));
  const char *place = irg_view_find(rest, " loc(");
  out_call->statement = rest = place ? irg_view_between(rest.data, place) : rest;
  irg_view_split(&rest, ' ');
  irg_view symbols = take_until(&rest, "(");
  out_call->executable = irg_view_split(&symbols, ':');
  IRG_TRY(irg_view_consume(&symbols, ":"));
  out_call->entry = irg_view_split(&symbols, '[');
  irg_view names = take_until(&rest, ")");
  take_until(&rest, "(");
  irg_view types = take_until(&rest, ")");
  while (names.length) {
    irg_view name = take_until(&names, ",");
    irg_call_value value = typed(name, take_until(&types, ","));
    IRG_TRY(value.type.length);
    if (place_of(out_call, name) < 0) IRG_PUSH(out_call->values, value);
  }
  for (irg_view all = out_call->statement, name; (name = take_name(&all)).length;) {
    if (place_of(out_call, name) < 0)
      IRG_PUSH(out_call->values, (irg_call_value){name, .type = irg_view_of("index")});
  }
  rest = irg_view_trim(rest);
  IRG_TRY(irg_view_consume(&rest, "-> "));
  if (irg_view_consume(&rest, "(")) rest = take_until(&rest, ")");
  while (rest.length) IRG_TRY(add_result(out_call, take_until(&rest, ",")));
  return out_call->result_types.count;
}

void irg_dispatch_call_free(irg_dispatch_call *call) {
  free(call->values.items);
  free(call->result_types.items);
}

void irg_dispatch_call_print(const irg_dispatch_call *call, const char *prefix, int count,
                             irg_text *text) {
  for (irg_view rest = call->statement; rest.length;) {
    const char *start = rest.data;
    irg_view name = take_name(&rest);
    int place = name.length ? place_of(call, name) : count;
    irg_text_append_view(text, irg_view_between(start, place < count ? name.data : rest.data));
    if (place < count) irg_text_format(text, "%%%s%d", prefix, place);
  }
}

// A tensor's type names each of its dynamic sizes, in order. Such a size must not become a
// constant, or the compiler would make other code.
static bool append_size(const irg_dispatch_call *call, int place, irg_text *text) {
  for (int i = 0; i < call->values.count; i++) {
    irg_view sizes = call->values.items[i].sizes;
    irg_view dims = call->values.items[i].type;
    irg_view_consume(&dims, "tensor<");
    for (int d = 0; sizes.length && dims.length; d++) {
      if (!irg_view_is(irg_view_split(&dims, 'x'), "?") ||
          !irg_view_equal(take_name(&sizes), call->values.items[place].name))
        continue;
      irg_text_format(text, "    %%d%d = arith.constant %d : index\n", place, d);
      irg_text_format(text, "    %%v%d = tensor.dim %%v%d, %%d%d : ", place, i, place);
      irg_text_append_view(text, call->values.items[i].type);
      irg_text_append(text, "\n");
      return true;
    }
  }
  return false;
}

static bool append_scalar(const irg_dispatch_call *call, irg_tensor *const *operands, int place,
                          irg_text *text) {
  if (append_size(call, place, text)) return true;
  const irg_call_value *value = &call->values.items[place];
  const irg_tensor *data = value->is_operand ? operands[place] : NULL;
  irg_text_format(text, "    %%v%d = arith.constant ", place);
  if (data && irg_element_is(data->element, IRG_KIND_INEXACT)) {
    irg_text_format(text, "0x%" PRIX64, irg_tensor_code(data, 0));
  } else {
    int64_t number = data ? irg_tensor_index(data, 0) : 0;
    irg_view spelled = value->name;  // The printer names a constant index for its value.
    IRG_TRY(data || (irg_view_consume(&spelled, "%c") &&
                     irg_view_to_integer(irg_view_split(&spelled, '_'), &number)));
    irg_text_format(text, "%" PRId64, number);
  }
  irg_text_format(text, " : %.*s\n", (int)value->type.length, value->type.data);
  return true;
}

static void append_result_types(const irg_dispatch_call *call, irg_text *text) {
  for (int i = 0; i < call->result_types.count; i++) {
    irg_text_append(text, i ? ", " : "");
    irg_text_append_view(text, call->result_types.items[i]);
  }
}

static bool append_main(const irg_dispatch_call *call, irg_tensor *const *operands,
                        irg_text *text) {
  irg_text_append(text, "  func.func @main(");
  for (int i = 0, count = 0; i < call->values.count; i++) {
    const irg_call_value *value = &call->values.items[i];
    if (!irg_call_value_is_tensor(value)) continue;
    IRG_TRY(operands[i]);
    irg_text_format(text, "%s%%v%d: %.*s", count++ ? ", " : "", i, (int)value->type.length,
                    value->type.data);
  }
  irg_text_append(text, ") -> (");
  append_result_types(call, text);
  irg_text_append(text, ") {\n");
  for (int i = 0; i < call->values.count; i++) {
    IRG_TRY(irg_call_value_is_tensor(&call->values.items[i]) ||
            append_scalar(call, operands, i, text));
  }
  irg_text_format(text, "    %%r:%d = ", call->result_types.count);
  irg_dispatch_call_print(call, "v", call->values.count, text);
  irg_text_append(text, "\n    return ");
  for (int i = 0; i < call->result_types.count; i++)
    irg_text_format(text, "%s%%r#%d", i ? ", " : "", i);
  irg_text_append(text, " : ");
  append_result_types(call, text);
  irg_text_append(text, "\n  }\n");
  return true;
}

char *irg_dispatch_call_alone(const irg_dispatch_call *call, irg_view module,
                              irg_tensor *const *operands) {
  irg_text text = {0};
  for (irg_view rest = module;
       irg_view_starts_with(rest, "#") || irg_view_starts_with(rest, "!");) {
    irg_text_append_view(&text, irg_view_split(&rest, '\n'));
    irg_text_append(&text, "\n");
  }
  irg_view executable =
      irg_find_definition(module, irg_view_of("flow.executable"), call->executable);
  irg_text_append(&text, "module {\n");
  irg_text_append_view(&text, executable);
  irg_text_append(&text, "\n");
  bool is_whole = executable.length && append_main(call, operands, &text);
  irg_text_append(&text, "}\n");
  if (is_whole) return irg_text_take(&text);
  free(text.data);
  return NULL;
}
