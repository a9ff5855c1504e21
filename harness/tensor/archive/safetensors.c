// A length, that much JSON, and then the data. A large model is several such files and an index.
#include "base/json.h"
#include "tensor/archive/formats.h"

bool irg_safetensors_type_suits(const char *type, irg_element element) {
  static const char *const names[IRG_ELEMENT_COUNT] = {[IRG_BOOL] = "BOOL",
                                                       [IRG_I8] = "I8",
                                                       [IRG_I16] = "I16",
                                                       [IRG_I32] = "I32",
                                                       [IRG_I64] = "I64",
                                                       [IRG_U8] = "U8",
                                                       [IRG_U16] = "U16",
                                                       [IRG_U32] = "U32",
                                                       [IRG_U64] = "U64",
                                                       [IRG_F8E4M3FN] = "F8_E4M3",
                                                       [IRG_F8E4M3FNUZ] = "F8_E4M3FNUZ",
                                                       [IRG_F8E5M2] = "F8_E5M2",
                                                       [IRG_F8E5M2FNUZ] = "F8_E5M2FNUZ",
                                                       [IRG_F8E8M0FNU] = "F8_E8M0",
                                                       [IRG_F4E2M1FN] = "F4",
                                                       [IRG_F6E2M3FN] = "F6_E2M3",
                                                       [IRG_F6E3M2FN] = "F6_E3M2",
                                                       [IRG_BF16] = "BF16",
                                                       [IRG_F16] = "F16",
                                                       [IRG_F32] = "F32",
                                                       [IRG_F64] = "F64",
                                                       [IRG_C64] = "C64"};
  const char *own = names[element];
  const char *other = names[irg_element_of_other_sign(element)];
  // What its writer has no type for is stored as bytes.
  bool is_bytes = irg_view_among(irg_view_of(type), "U8 I8") && irg_elements[element].bits <= 8;
  return is_bytes || (own && !strcmp(type, own)) || (other && !strcmp(type, other));
}

static json_t *parse_json(irg_view text, const char *what, irg_error *error) {
  json_error_t fault;
  json_t *document = json_loadb(text.data, text.length, JSON_REJECT_DUPLICATES, &fault);
  if (!document) irg_fail(error, "%s is damaged at byte %d: %s", what, fault.position, fault.text);
  return document;
}

static const char *keep(irg_archive *archive, const char *text) {
  return irg_arena_text(&archive->arena, text, strlen(text));
}

static const irg_shape *keep_shape(irg_archive *archive, const json_t *sizes) {
  if (json_array_size(sizes) > IRG_MAX_RANK) return NULL;
  irg_shape *shape = IRG_ARENA_NEW(&archive->arena, irg_shape, 1);
  *shape = (irg_shape){.rank = (int)json_array_size(sizes)};
  for (int i = 0; i < shape->rank; i++)
    shape->dims[i] = json_integer_value(json_array_get(sizes, i));
  return shape;
}

static bool add_tensor(irg_archive *archive, irg_tensor *file, irg_view data, const char *name,
                       json_t *facts, irg_error *error) {
  json_int_t begin = 0;
  json_int_t end = 0;
  const char *type = NULL;
  if (json_unpack(facts, "{ss s[II!]}", "dtype", &type, "data_offsets", &begin, &end) ||
      begin < 0 || end < begin)
    return irg_fail(error, "\"%.200s\" lacks its dtype or its data_offsets", name);
  irg_archive_entry entry = {irg_view_of(keep(archive, name)), .file = file,
                             .type = keep(archive, type),
                             .shape = keep_shape(archive, json_object_get(facts, "shape"))};
  if (!irg_cut(data, begin, end - begin, &entry.bytes))
    return irg_fail(error, "it is cut off: the data of \"%.200s\" lies past its end", name);
  return irg_archive_add(archive, entry, error);
}

bool irg_read_safetensors(irg_archive *archive, irg_tensor *file, irg_error *error) {
  irg_view bytes = irg_bytes_of(file);
  irg_view text;
  if (!irg_cut(bytes, 8, irg_number_at(bytes, 0, 8), &text))
    return irg_fail(error, "it is cut off within its header");
  irg_view data = irg_view_between(text.data + text.length, bytes.data + bytes.length);
  json_t *header = parse_json(text, "its header", error);
  bool ok = header != NULL;
  const char *name = NULL;
  json_t *facts = NULL;
  json_object_foreach(header, name, facts) {
    if (ok && strcmp(name, "__metadata__") != 0)
      ok = add_tensor(archive, file, data, name, facts, error);
  }
  json_decref(header);
  return ok;
}

bool irg_read_shard_index(irg_archive *archive, irg_tensor *file, irg_error *error) {
  json_t *index = parse_json(irg_bytes_of(file), "the index", error);
  irg_map seen = {0};
  bool ok = index != NULL;
  const char *name = NULL;
  const json_t *place = NULL;
  json_object_foreach(json_object_get(index, "weight_map"), name, place) {
    ok = ok && (json_string_length(place) || irg_fail(error, "\"%.200s\" has no file", name));
    irg_view shard_name = irg_view_of(ok ? json_string_value(place) : "");
    if (!ok || irg_map_get(&seen, shard_name) != IRG_ABSENT) continue;
    irg_map_put(&seen, shard_name, true);
    irg_tensor *shard = irg_archive_map_beside(archive, shard_name, error);
    ok = shard && (irg_read_safetensors(archive, shard, error) ||
                   irg_fail_within(error, "%.*s", IRG_VIEW_ARGS(shard_name)));
  }
  irg_map_free(&seen);
  json_decref(index);
  return ok;
}
