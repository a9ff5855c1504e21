// Files of named weights: IREE's IRPA, safetensors and NumPy's npz. They are mapped, so a weight
// takes no memory of its own unless it has to be unpacked or aligned.
#ifndef IRGATE_TENSOR_ARCHIVE_ARCHIVE_H
#define IRGATE_TENSOR_ARCHIVE_ARCHIVE_H

#include "base/map.h"
#include "base/memory.h"
#include "tensor/tensor.h"

typedef enum {
  IRG_ENTRY_RAW,
  IRG_ENTRY_SPLAT,  // `bytes` is a pattern that repeats.
  IRG_ENTRY_NPY,
  IRG_ENTRY_DEFLATED_NPY,
} irg_entry_form;

typedef struct {
  irg_view name;
  irg_entry_form form;
  irg_tensor *file;  // That `bytes` lie in.
  irg_view bytes;
  uint64_t length;         // Once it is spread out or inflated.
  const char *type;        // As safetensors spell it, or NULL.
  const irg_shape *shape;  // Of a safetensors entry, or NULL.
  uint32_t checksum;       // The CRC-32 of an npy entry.
} irg_archive_entry;

// Zero-initialise it.
typedef struct {
  char *path;
  IRG_VECTOR(irg_archive_entry) entries;
  irg_map indices;  // By name.
  IRG_VECTOR(irg_tensor *) files;
  irg_arena arena;
} irg_archive;

// Whether a file of this name holds weights. The index of sharded safetensors only names some.
bool irg_name_is_archive(const char *name);

// The contents tell the format. It may also be such an index. Close the archive in either case.
IRG_MUST_USE bool irg_archive_open(const char *path, irg_archive *out_archive, irg_error *error);

// The same for bytes that outlive the archive, and that can name no other file.
IRG_MUST_USE bool irg_archive_parse(irg_view bytes, irg_archive *out_archive, irg_error *error);
void irg_archive_close(irg_archive *archive);

// NULL if there is none.
const irg_archive_entry *irg_archive_find(const irg_archive *archive, const char *name);

// The module says what type a weight has. The entry must have as many bytes, and no other element
// type or shape. But an integer may have either sign, and the data may be flat. The tensor may
// outlive the archive.
IRG_MUST_USE irg_tensor *irg_archive_read(const irg_archive_entry *entry, irg_element element,
                                          const irg_shape *shape, irg_error *error);

#endif
