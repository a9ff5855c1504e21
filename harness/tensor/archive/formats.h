// What the readers of the archive formats share. All their numbers are little-endian.
#ifndef IRGATE_TENSOR_ARCHIVE_FORMATS_H
#define IRGATE_TENSOR_ARCHIVE_FORMATS_H

#include <string.h>

#include "tensor/archive/archive.h"

// Each adds the entries of a file that begins as its format does.
typedef bool irg_archive_reader(irg_archive *archive, irg_tensor *file, irg_error *error);
irg_archive_reader irg_read_irpa, irg_read_safetensors, irg_read_shard_index, irg_read_npz;

// Whether elements of this type of safetensors' can be those of a tensor of ours.
bool irg_safetensors_type_suits(const char *type, irg_element element);

IRG_MUST_USE bool irg_archive_add(irg_archive *archive, irg_archive_entry entry, irg_error *error);

// Maps a file that the archive names, which must lie in its folder or below.
IRG_MUST_USE irg_tensor *irg_archive_map_beside(irg_archive *archive, irg_view name,
                                                irg_error *error);

// False unless all of the part is within the whole.
static inline bool irg_cut(irg_view whole, uint64_t offset, uint64_t length, irg_view *out_part) {
  IRG_TRY(offset <= whole.length && length <= whole.length - offset);
  *out_part = (irg_view){whole.data + offset, length};
  return true;
}

// 0 if it is past the end.
static inline uint64_t irg_number_at(irg_view bytes, uint64_t offset, size_t width) {
  uint64_t number = 0;
  if (irg_cut(bytes, offset, width, &bytes)) memcpy(&number, bytes.data, width);
  return number;
}

#endif
