#include "kernel/launch.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "kernel/syntax/types.h"

enum { FORMAT = 1, MOST_WORKGROUPS = 1 << 20 };

#define MOST_OFFSET (INT64_C(1) << 60)
#define PACKED_MARK "// irgate launch "

static bool check_members(json_t *object, const char *known, irg_error *error) {
  if (!json_is_object(object)) return irg_fail(error, "it must be an object, with: %s", known);
  const char *key = NULL;
  const json_t *value = NULL;
  json_object_foreach(object, key, value) {
    if (irg_view_among(irg_view_of(key), known) || !strcmp(key, "description")) continue;
    return irg_fail(error, "unknown member \"%.100s\"; there are: %s", key, known);
  }
  return true;
}

// Some writers spell every number as a float.
static bool take_integer(const json_t *number, int64_t low, int64_t high, int64_t *out_value,
                         irg_error *error) {
  double real = json_number_value(number);
  bool is_whole = json_is_real(number) && fabs(real) <= 0x1p53 && real == floor(real);
  *out_value = is_whole ? (int64_t)real : json_integer_value(number);
  return ((is_whole || json_is_integer(number)) && *out_value >= low && *out_value <= high) ||
         irg_fail(error, "it must be a whole number from %" PRId64 " to %" PRId64, low, high);
}

// Leaves `*value` alone if the member is absent.
static bool take_member(const json_t *object, const char *key, int64_t high, int64_t *value,
                        irg_error *error) {
  const json_t *member = json_object_get(object, key);
  return !member || take_integer(member, 0, high, value, error) ||
         irg_fail_within(error, "\"%s\"", key);
}

static bool take_place(const json_t *object, int64_t *out_binding, int64_t *out_offset,
                       irg_error *error) {
  if (!json_object_get(object, "binding")) return irg_fail(error, "\"binding\" is missing");
  return take_member(object, "binding", INT32_MAX, out_binding, error) &&
         take_member(object, "offset", MOST_OFFSET, out_offset, error);
}

static bool take_text(const json_t *object, const char *key, const char *example,
                      const char **out_text, irg_error *error) {
  *out_text = json_string_value(json_object_get(object, key));
  return *out_text || irg_fail(error, "\"%s\" must be a string, such as \"%s\"", key, example);
}

static bool add_constant(irg_launch *launch, json_t *number, irg_error *error) {
  int64_t value = 0;
  IRG_TRY(take_integer(number, INT32_MIN, UINT32_MAX, &value, error));
  IRG_PUSH(launch->constants, (uint32_t)value);
  return true;
}

static bool add_input(irg_launch *launch, json_t *object, irg_error *error) {
  irg_launch_input input = {0};
  IRG_TRY(check_members(object, "binding offset value", error) &&
          take_place(object, &input.binding, &input.offset, error) &&
          take_text(object, "value", "@a.npy", &input.value, error));
  IRG_PUSH(launch->inputs, input);
  return true;
}

static bool take_tolerance(const json_t *object, const char *key, irg_launch_output *output,
                           double *out_value, irg_error *error) {
  const json_t *member = json_object_get(object, key);
  output->has_tolerance |= member != NULL;
  *out_value = json_number_value(member);
  return !member || (json_is_number(member) && *out_value >= 0) ||
         irg_fail(error, "\"%s\" must be a number that is not negative", key);
}

static bool add_output(irg_launch *launch, json_t *object, irg_error *error) {
  irg_launch_output output = {0};
  const char *type = NULL;
  IRG_TRY(check_members(object, "binding offset type atol rtol ulp", error) &&
          take_place(object, &output.binding, &output.offset, error) &&
          take_text(object, "type", "64x128xf32", &type, error) &&
          take_tolerance(object, "atol", &output, &output.atol, error) &&
          take_tolerance(object, "rtol", &output, &output.rtol, error) &&
          take_tolerance(object, "ulp", &output, &output.ulp, error));
  if (!gpu_parse_shaped(irg_view_of(type), &output.element, &output.shape, error) ||
      !irg_shape_is_static(&output.shape)) {
    return irg_fail(error, "\"type\" must be like \"64x128xf32\", not \"%.100s\"", type);
  }
  IRG_PUSH(launch->outputs, output);
  return true;
}

static bool take_list(irg_launch *launch, const char *key,
                      bool (*add)(irg_launch *, json_t *, irg_error *), irg_error *error) {
  const json_t *list = json_object_get(launch->document, key);
  if (list && !json_is_array(list)) return irg_fail(error, "\"%s\" must be a list", key);
  for (size_t i = 0; i < json_array_size(list); i++) {
    if (!add(launch, json_array_get(list, i), error))
      return irg_fail_within(error, "%s[%zu]", key, i);
  }
  return true;
}

static bool take_sizes(const json_t *object, const char *key, int64_t most, int64_t sizes[3],
                       irg_error *error) {
  const json_t *list = json_object_get(object, key);
  size_t count = json_array_size(list);
  if (!list) return true;
  if (count < 1 || count > 3) return irg_fail(error, "\"%s\" must be a list of x, y and z", key);
  for (size_t i = 0; i < 3; i++) {
    sizes[i] = 1;
    if (i < count && !take_integer(json_array_get(list, i), 1, most, &sizes[i], error)) {
      return irg_fail_within(error, "%s[%zu]", key, i);
    }
  }
  return true;
}

bool irg_launch_parse(json_t *document, irg_launch *out_launch, irg_error *error) {
  *out_launch = (irg_launch){.document = json_incref(document)};
  int64_t format = FORMAT;
  int64_t module = -1;
  IRG_TRY(take_member(document, "format", INT32_MAX, &format, error));
  if (format != FORMAT) {
    return irg_fail(error, "it has format %" PRId64 ", but this irgate reads format %d", format,
                    FORMAT);
  }
  IRG_TRY(check_members(document,
                        "format module function workgroups workgroup_size constants inputs outputs",
                        error) &&
          take_member(document, "module", INT32_MAX, &module, error));
  out_launch->module = (int)module;
  if (json_object_get(document, "function")) {
    IRG_TRY(take_text(document, "function", "main_dispatch_0", &out_launch->function, error));
  }
  IRG_TRY(
      take_sizes(document, "workgroups", MOST_WORKGROUPS, out_launch->workgroups, error) &&
      take_sizes(document, "workgroup_size", GPU_MOST_THREADS, out_launch->workgroup_size, error) &&
      take_list(out_launch, "constants", add_constant, error) &&
      take_list(out_launch, "inputs", add_input, error) &&
      take_list(out_launch, "outputs", add_output, error));
  return out_launch->outputs.count || irg_fail(error, "it lists no \"outputs\"");
}

void irg_launch_free(irg_launch *launch) {
  json_decref(launch->document);
  free(launch->constants.items);
  free(launch->inputs.items);
  free(launch->outputs.items);
  *launch = (irg_launch){0};
}

void irg_launch_digest(const irg_launch *launch, irg_text *text) {
  for (int i = 0; i < 3; i++) {
    irg_text_format(text, "%" PRId64 "/%" PRId64 " ", launch->workgroups[i],
                    launch->workgroup_size[i]);
  }
  for (int i = 0; i < launch->constants.count; i++) {
    irg_text_format(text, "%" PRIu32 " ", launch->constants.items[i]);
  }
  for (int i = 0; i < launch->inputs.count; i++) {
    const irg_launch_input *input = &launch->inputs.items[i];
    irg_text_format(text, "in %" PRId64 " %" PRId64 " ", input->binding, input->offset);
  }
  for (int i = 0; i < launch->outputs.count; i++) {
    const irg_launch_output *output = &launch->outputs.items[i];
    irg_text_format(text, "out %" PRId64 " %" PRId64 " %s %d %a %a %a ", output->binding,
                    output->offset, irg_tensor_type_label(output->element, &output->shape).text,
                    output->has_tolerance, output->atol, output->rtol, output->ulp);
  }
}

void irg_launch_pack(const irg_launch *launch, const irg_dispatch_site *site, irg_text *text) {
  json_t *head = json_pack("{sO sI si}", "launch", launch->document, "start",
                           (json_int_t)site->start, "line", site->line);
  char *line = json_dumps(head, JSON_COMPACT);
  irg_text_format(text, PACKED_MARK "%s\n", line ? line : "");
  irg_text_append_view(text, site->text);
  free(line);
  json_decref(head);
}

bool irg_launch_is_packed(irg_view text) { return irg_view_starts_with(text, PACKED_MARK); }

bool irg_launch_unpack(irg_view text, irg_launch *out_launch, irg_dispatch_site *out_site,
                       irg_error *error) {
  *out_launch = (irg_launch){0};
  irg_view_consume(&text, PACKED_MARK);
  irg_view line = irg_view_split(&text, '\n');
  json_t *head = json_loadb(line.data, line.length, 0, NULL);
  *out_site = (irg_dispatch_site){.text = text,
                                  .start = irg_json_get_integer(head, "start"),
                                  .line = (int)irg_json_get_integer(head, "line")};
  bool ok = (out_site->start <= text.length || irg_fail(error, "the kernel's text is cut off")) &&
            irg_launch_parse(json_object_get(head, "launch"), out_launch, error);
  json_decref(head);
  return ok;
}
