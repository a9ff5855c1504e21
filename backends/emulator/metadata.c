// The compiler's notes on its kernels, which are in MessagePack.
#include <elf.h>
#include <msgpack.h>

#include "backends/emulator/object.h"

enum { NOTE_OF_METADATA = 32 };

static irg_view text_of(msgpack_object value) {
  return value.type == MSGPACK_OBJECT_STR ? (irg_view){value.via.str.ptr, value.via.str.size}
                                          : irg_view_of("");
}

// Nil if there is none.
static msgpack_object member(msgpack_object map, const char *key) {
  for (uint32_t i = 0; map.type == MSGPACK_OBJECT_MAP && i < map.via.map.size; i++) {
    if (irg_view_is(text_of(map.via.map.ptr[i].key), key)) return map.via.map.ptr[i].val;
  }
  return (msgpack_object){.type = MSGPACK_OBJECT_NIL};
}

static uint32_t number(msgpack_object map, const char *key) {
  msgpack_object value = member(map, key);
  return value.type == MSGPACK_OBJECT_POSITIVE_INTEGER ? (uint32_t)value.via.u64 : 0;
}

static msgpack_object_array list(msgpack_object map, const char *key) {
  msgpack_object value = member(map, key);
  return value.type == MSGPACK_OBJECT_ARRAY ? value.via.array : (msgpack_object_array){0};
}

static char *copy_of(gfx_object *object, msgpack_object map, const char *key) {
  irg_view text = text_of(member(map, key));
  return irg_arena_text(&object->arena, text.data, text.length);
}

static bool read_kernel(gfx_object *object, msgpack_object notes) {
  gfx_kernel *kernel = gfx_object_find(object, copy_of(object, notes, ".name"));
  IRG_TRY(kernel);
  kernel->used_registers = number(notes, ".vgpr_count");
  kernel->spills = number(notes, ".sgpr_spill_count") + number(notes, ".vgpr_spill_count");
  kernel->most_threads = number(notes, ".max_flat_workgroup_size");
  msgpack_object_array arguments = list(notes, ".args");
  gfx_parameter *parameters = IRG_ARENA_NEW(&object->arena, gfx_parameter, arguments.size);
  for (uint32_t i = 0; i < arguments.size; i++) {
    msgpack_object each = arguments.ptr[i];
    parameters[i] = (gfx_parameter){number(each, ".offset"), number(each, ".size"),
                                    copy_of(object, each, ".value_kind")};
    IRG_TRY((uint64_t)parameters[i].offset + parameters[i].size <= kernel->argument_bytes);
  }
  kernel->parameters = parameters;
  kernel->parameter_count = (int)arguments.size;
  return true;
}

static bool read_note(gfx_object *object, const char *bytes, size_t size) {
  msgpack_unpacked document;
  msgpack_unpacked_init(&document);
  bool ok = msgpack_unpack_next(&document, bytes, size, NULL) >= MSGPACK_UNPACK_EXTRA_BYTES;
  msgpack_object_array kernels = list(document.data, "amdhsa.kernels");
  for (uint32_t i = 0; ok && i < kernels.size; i++) ok = read_kernel(object, kernels.ptr[i]);
  msgpack_unpacked_destroy(&document);
  return ok;
}

static size_t padded(uint32_t size) { return IRG_CEIL_DIV((size_t)size, 4) * 4; }

bool gfx_read_metadata(gfx_object *object, irg_error *error) {
  irg_view notes = object->image.notes;
  Elf64_Nhdr header;
  for (size_t at = 0; at + sizeof header <= notes.length; at += padded(header.n_descsz)) {
    memcpy(&header, notes.data + at, sizeof header);
    at += sizeof header + padded(header.n_namesz);
    if (at + header.n_descsz > notes.length ||
        (header.n_type == NOTE_OF_METADATA && !read_note(object, notes.data + at, header.n_descsz)))
      return irg_fail(error, "the code object's metadata is damaged");
  }
  return true;
}
