#include "tensor/archive/irpa.h"

#include <inttypes.h>

#include "tensor/archive/formats.h"

typedef struct {
  irg_archive *archive;
  irg_tensor *file;
  irg_view metadata, storage;
} section;

// The part of `whole` that the range at this place of `fields` stands for.
static bool cut_range(irg_view fields, uint64_t place, irg_view whole, irg_view *out_part) {
  return place + 16 <= fields.length && irg_cut(whole, irg_number_at(fields, place, 8),
                                                irg_number_at(fields, place + 8, 8), out_part);
}

static bool find_data(const section *self, irg_view fields, irg_archive_entry *entry,
                      irg_error *error) {
  uint64_t type = irg_number_at(fields, IRPA_ENTRY_TYPE, 4);
  if (type == IRPA_IS_DATA) {
    return cut_range(fields, IRPA_DATA, self->storage, &entry->bytes) ||
           irg_fail(error, "its data lies past the end of the storage");
  }
  if (type == IRPA_IS_SPLAT) {
    uint64_t width = irg_number_at(fields, IRPA_PATTERN_LENGTH, 1);
    entry->form = IRG_ENTRY_SPLAT;
    entry->length = irg_number_at(fields, IRPA_SPLAT_LENGTH, 8);
    return (width > 0 && width <= IRPA_PATTERN_LENGTH - IRPA_PATTERN &&
            irg_cut(fields, IRPA_PATTERN, width, &entry->bytes)) ||
           irg_fail(error, "its pattern is damaged");
  }
  if (type != IRPA_IS_EXTERNAL) return irg_fail(error, "it has the unknown type %" PRIu64, type);
  irg_view path;
  if (!cut_range(fields, IRPA_EXTERNAL_PATH, self->metadata, &path))
    return irg_fail(error, "its path is damaged");
  IRG_TRY(entry->file = irg_archive_map_beside(self->archive, path, error));
  return cut_range(fields, IRPA_EXTERNAL_DATA, irg_bytes_of(entry->file), &entry->bytes) ||
         irg_fail(error, "its data lies past the end of %.*s", IRG_VIEW_ARGS(path));
}

static bool read_section(section *self, irg_view header, irg_error *error) {
  if (!irg_view_starts_with(header, "IRPA") || header.length < IRPA_HEADER_BYTES)
    return irg_fail(error, "a header is cut off, or damaged");
  uint64_t version = irg_number_at(header, IRPA_MAJOR_VERSION, 2);
  if (version) return irg_unsupported(error, "IRPA version %" PRIu64 " is not supported", version);
  irg_view entries;
  if (!cut_range(header, IRPA_ENTRIES, header, &entries) ||
      !cut_range(header, IRPA_METADATA, header, &self->metadata) ||
      !cut_range(header, IRPA_STORAGE, header, &self->storage))
    return irg_fail(error, "it is cut off: it has fewer bytes than its header says");
  uint64_t place = 0;
  for (uint64_t i = 0; i < irg_number_at(header, IRPA_ENTRY_COUNT, 8); i++) {
    irg_view fields;
    irg_archive_entry entry = {.file = self->file};
    if (!irg_cut(entries, place, irg_number_at(entries, place, 8), &fields) ||
        !cut_range(fields, IRPA_NAME, self->metadata, &entry.name))
      return irg_fail(error, "entry %" PRIu64 " is damaged", i);
    place += IRG_CEIL_DIV(fields.length, IRPA_ENTRY_ALIGNMENT) * IRPA_ENTRY_ALIGNMENT;
    if (irg_number_at(fields, IRPA_ENTRY_TYPE, 4) == IRPA_IS_SKIPPED) continue;
    if (!find_data(self, fields, &entry, error))
      return irg_fail_within(error, "\"%.*s\"", IRG_VIEW_ARGS(entry.name));
    IRG_TRY(irg_archive_add(self->archive, entry, error));
  }
  return true;
}

bool irg_read_irpa(irg_archive *archive, irg_tensor *file, irg_error *error) {
  section self = {.archive = archive, .file = file};
  for (irg_view rest = irg_bytes_of(file);;) {
    IRG_TRY(read_section(&self, rest, error));
    uint64_t next = irg_number_at(rest, IRPA_NEXT_HEADER, 8);
    if (next == 0) return true;
    if (next > rest.length) return irg_fail(error, "it is cut off before its next header");
    rest = (irg_view){rest.data + next, rest.length - next};
  }
}
