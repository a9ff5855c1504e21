#include "tensor/archive/archive.h"

#include <inttypes.h>
#include <strings.h>
#include <zlib.h>

#include "base/file.h"
#include "tensor/archive/formats.h"
#include "tensor/data_file.h"
#include "tensor/npy.h"

bool irg_name_is_archive(const char *name) {
  const char *extension = strrchr(name, '.');
  return extension && (!strcasecmp(extension, ".irpa") || !strcasecmp(extension, ".safetensors") ||
                       !strcasecmp(extension, ".npz"));
}

bool irg_archive_add(irg_archive *archive, irg_archive_entry entry, irg_error *error) {
  if (irg_map_get(&archive->indices, entry.name) != IRG_ABSENT)
    return irg_fail(error, "it holds \"%.*s\" twice", IRG_VIEW_ARGS(entry.name));
  irg_map_put(&archive->indices, entry.name, archive->entries.count);
  IRG_PUSH(archive->entries, entry);
  return true;
}

irg_tensor *irg_archive_map_beside(irg_archive *archive, irg_view name, irg_error *error) {
  if (!archive->path || irg_view_starts_with(name, "/") || irg_view_starts_with(name, "../") ||
      irg_view_contains(name, "/../")) {
    irg_fail(error, "it names the file %.*s, which is outside its folder", IRG_VIEW_ARGS(name));
    return NULL;
  }
  char *folder = irg_path_parent(archive->path);
  char *path = irg_path_join(folder, irg_arena_text(&archive->arena, name.data, name.length));
  irg_tensor *file = irg_tensor_map_file(path, error);
  if (file) IRG_PUSH(archive->files, file);
  free(path);
  free(folder);
  return file;
}

static bool read_entries(irg_archive *archive, irg_tensor *file, irg_error *error) {
  irg_view bytes = irg_bytes_of(file);
  IRG_PUSH(archive->files, file);
  if (irg_view_starts_with(bytes, "IRPA")) return irg_read_irpa(archive, file, error);
  if (irg_number_at(bytes, 4, 5) == (uint64_t)'{' << 32)
    return irg_read_safetensors(archive, file, error);
  if (irg_view_starts_with(bytes, "PK")) return irg_read_npz(archive, file, error);
  if (irg_view_starts_with(bytes, "version https://git-lfs"))
    return irg_fail(error, "it is a pointer of Git LFS, and not the file: run `git lfs pull`");
  if (irg_view_contains((irg_view){bytes.data, IRG_MIN(bytes.length, 4096)}, "\"weight_map\""))
    return irg_read_shard_index(archive, file, error);
  return irg_fail(error, "it is %s", bytes.length ? "neither IRPA, safetensors nor npz" : "empty");
}

bool irg_archive_open(const char *path, irg_archive *out_archive, irg_error *error) {
  *out_archive = (irg_archive){.path = irg_duplicate(path)};
  irg_tensor *file = irg_tensor_map_file(path, error);
  return file && (read_entries(out_archive, file, error) || irg_fail_within(error, "%s", path));
}

bool irg_archive_parse(irg_view bytes, irg_archive *out_archive, irg_error *error) {
  *out_archive = (irg_archive){0};
  irg_shape shape = {1, {(int64_t)bytes.length}};
  return read_entries(out_archive,
                      irg_tensor_borrow(IRG_U8, &shape, bytes.length ? bytes.data : ""), error);
}

void irg_archive_close(irg_archive *archive) {
  irg_tensors_free(archive->files.items, archive->files.count);
  free(archive->entries.items);
  free(archive->path);
  irg_map_free(&archive->indices);
  irg_arena_free(&archive->arena);
  *archive = (irg_archive){0};
}

const irg_archive_entry *irg_archive_find(const irg_archive *archive, const char *name) {
  int index = irg_map_get(&archive->indices, irg_view_of(name));
  return index == IRG_ABSENT ? NULL : &archive->entries.items[index];
}

static irg_shape without_ones(const irg_shape *shape) {
  irg_shape rest = {0};
  for (int i = 0; i < shape->rank; i++) {
    if (shape->dims[i] != 1) rest.dims[rest.rank++] = shape->dims[i];
  }
  return rest;
}

// A transposed checkpoint has the right size. Packed elements have no shape in common with theirs.
static bool check_shape(const irg_shape *own, irg_element element, const irg_shape *wanted,
                        irg_error *error) {
  irg_shape has = without_ones(own);
  irg_shape wants = without_ones(wanted);
  return has.rank < 2 || irg_elements[element].bits < 8 || irg_shape_equal(&has, &wants) ||
         irg_fail(error, "it is %s, but the module has %s",
                  irg_tensor_type_label(element, own).text,
                  irg_tensor_type_label(element, wanted).text);
}

static irg_tensor *read_raw(irg_tensor *file, irg_view bytes, irg_element element,
                            const irg_shape *shape, irg_error *error) {
  size_t width = irg_element_bytes(element);
  bool can_share = irg_elements[element].bits >= 8 && bytes.length &&
                   bytes.length == irg_shape_count(shape) * width &&
                   (uintptr_t)bytes.data % irg_element_bytes(irg_element_part(element)) == 0;
  return can_share ? irg_tensor_within(file, element, shape, bytes.data)
                   : irg_data_parse("its data", bytes, element, shape, error);
}

static irg_tensor *read_npy(const irg_archive_entry *entry, irg_tensor *file, irg_view bytes,
                            irg_element element, const irg_shape *shape, irg_error *error) {
  if (crc32_z(0, (const Bytef *)bytes.data, bytes.length) != entry->checksum) {
    irg_fail(error, "its data is damaged: the checksum differs");
    return NULL;
  }
  irg_shape own;
  irg_view elements;
  if (irg_npy_is_plain(bytes, element, &own, &elements) ||
      irg_npy_is_plain(bytes, irg_element_of_other_sign(element), &own, &elements))
    return check_shape(&own, element, shape, error)
               ? read_raw(file, elements, element, shape, error)
               : NULL;
  irg_tensor *whole = irg_npy_parse(bytes, element, error);
  irg_tensor *tensor = NULL;
  if (whole && check_shape(&whole->shape, element, shape, error)) {
    tensor =
        read_raw(whole, (irg_view){whole->data, irg_tensor_bytes(whole)}, element, shape, error);
  }
  irg_tensor_release(whole);
  return tensor;
}

static bool inflate_into(irg_view deflated, irg_tensor *bytes, irg_error *error) {
  z_stream stream = {.next_in = (Bytef *)deflated.data, .next_out = bytes->data};
  int code = inflateInit2(&stream, -MAX_WBITS);
  while (code == Z_OK) {
    stream.avail_in = (uInt)IRG_MIN(deflated.length - stream.total_in, INT32_MAX);
    stream.avail_out = (uInt)IRG_MIN(bytes->count - stream.total_out, INT32_MAX);
    code = inflate(&stream, Z_NO_FLUSH);
  }
  bool is_whole = code == Z_STREAM_END && (int64_t)stream.total_out == bytes->count;
  inflateEnd(&stream);
  return is_whole || irg_fail(error, "its compressed data is damaged");
}

static bool spread_out(const irg_archive_entry *entry, irg_tensor *bytes, irg_error *error) {
  if (entry->form == IRG_ENTRY_DEFLATED_NPY) return inflate_into(entry->bytes, bytes, error);
  for (int64_t i = 0; i < bytes->count; i++)
    ((char *)bytes->data)[i] = entry->bytes.data[i % entry->bytes.length];
  return true;
}

irg_tensor *irg_archive_read(const irg_archive_entry *entry, irg_element element,
                             const irg_shape *shape, irg_error *error) {
  enum { LONGEST_NPY_HEADER = 1 << 16 };
  if (!irg_tensor_check_size(element, shape, error)) return NULL;
  if (entry->type && !irg_safetensors_type_suits(entry->type, element)) {
    irg_fail(error, "it is %.20s, but the module has %s", entry->type, irg_element_name(element));
    return NULL;
  }
  if (entry->shape && !check_shape(entry->shape, element, shape, error)) return NULL;
  if (entry->form == IRG_ENTRY_RAW)
    return read_raw(entry->file, entry->bytes, element, shape, error);
  if (entry->form == IRG_ENTRY_NPY)
    return read_npy(entry, entry->file, entry->bytes, element, shape, error);
  uint64_t wanted = irg_shape_count(shape) * irg_element_bytes(element);
  if (entry->length > wanted + LONGEST_NPY_HEADER) {
    irg_fail(error, "its data has %" PRIu64 " bytes, but %s takes %" PRIu64, entry->length,
             irg_tensor_type_label(element, shape).text, wanted);
    return NULL;
  }
  irg_tensor *bytes = irg_tensor_new(IRG_U8, &(irg_shape){1, {(int64_t)entry->length}}, error);
  irg_tensor *tensor = NULL;
  if (bytes && spread_out(entry, bytes, error)) {
    tensor = entry->form == IRG_ENTRY_SPLAT
                 ? read_raw(bytes, irg_bytes_of(bytes), element, shape, error)
                 : read_npy(entry, bytes, irg_bytes_of(bytes), element, shape, error);
  }
  irg_tensor_release(bytes);
  return tensor;
}
