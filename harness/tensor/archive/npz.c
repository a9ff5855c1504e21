// A zip file of .npy files. libarchive only streams, and so cannot say where a stored one lies.
#include <inttypes.h>

#include "tensor/archive/formats.h"

enum { END_BYTES = 22, LOCATOR_BYTES = 20, LISTING_BYTES = 46, LOCAL_HEADER_BYTES = 30 };
enum { LONGEST_COMMENT = 0xFFFF, STORED = 0, DEFLATED = 8, ZIP64_FIELD = 1 };

static bool has_signature(irg_view bytes, uint64_t place, const char signature[4]) {
  return irg_cut(bytes, place, 4, &bytes) && memcmp(bytes.data, signature, 4) == 0;
}

static bool find_directory(irg_view bytes, uint64_t *out_count, irg_view *out_directory) {
  IRG_TRY(bytes.length >= END_BYTES);
  uint64_t end = bytes.length - END_BYTES;
  while (!has_signature(bytes, end, "PK\5\6"))
    IRG_TRY(end-- > 0 && bytes.length - end <= END_BYTES + LONGEST_COMMENT);
  if (!has_signature(bytes, end - LOCATOR_BYTES, "PK\6\7")) {
    *out_count = irg_number_at(bytes, end + 10, 2);
    return irg_cut(bytes, irg_number_at(bytes, end + 16, 4), irg_number_at(bytes, end + 12, 4),
                   out_directory);
  }
  uint64_t wide = irg_number_at(bytes, end - LOCATOR_BYTES + 8, 8);
  IRG_TRY(has_signature(bytes, wide, "PK\6\6"));
  *out_count = irg_number_at(bytes, wide + 32, 8);
  return irg_cut(bytes, irg_number_at(bytes, wide + 48, 8), irg_number_at(bytes, wide + 40, 8),
                 out_directory);
}

enum { LENGTH, STORED_LENGTH, PLACE, NUMBER_COUNT };

// Those that do not fit in 32 bits follow each other in an extra field.
static void read_numbers(irg_view listing, irg_view extras, uint64_t out_numbers[NUMBER_COUNT]) {
  static const int places[NUMBER_COUNT] = {24, 20, 42};
  uint64_t field = 0;
  while (field < extras.length && irg_number_at(extras, field, 2) != ZIP64_FIELD)
    field += 4 + irg_number_at(extras, field + 2, 2);
  for (int i = 0, wide = 0; i < NUMBER_COUNT; i++) {
    out_numbers[i] = irg_number_at(listing, places[i], 4);
    if (out_numbers[i] == UINT32_MAX)
      out_numbers[i] = irg_number_at(extras, field + 4 + UINT64_C(8) * wide++, 8);
  }
}

// Takes one listing from the front of the directory.
static bool read_listing(irg_view bytes, irg_view *directory, irg_archive_entry *entry) {
  irg_view listing = *directory;
  irg_view extras;
  uint64_t numbers[NUMBER_COUNT];
  IRG_TRY(
      has_signature(listing, 0, "PK\1\2") &&
      irg_cut(listing, LISTING_BYTES, irg_number_at(listing, 28, 2), &entry->name) &&
      irg_cut(listing, LISTING_BYTES + entry->name.length, irg_number_at(listing, 30, 2), &extras));
  uint64_t taken =
      LISTING_BYTES + entry->name.length + extras.length + irg_number_at(listing, 32, 2);
  read_numbers(listing, extras, numbers);
  uint64_t local = numbers[PLACE];
  uint64_t method = irg_number_at(listing, 10, 2);
  entry->form = method == STORED ? IRG_ENTRY_NPY : IRG_ENTRY_DEFLATED_NPY;
  entry->length = numbers[LENGTH];
  entry->checksum = (uint32_t)irg_number_at(listing, 16, 4);
  return (method == STORED || method == DEFLATED) && has_signature(bytes, local, "PK\3\4") &&
         irg_cut(bytes,
                 local + LOCAL_HEADER_BYTES + irg_number_at(bytes, local + 26, 2) +
                     irg_number_at(bytes, local + 28, 2),
                 numbers[STORED_LENGTH], &entry->bytes) &&
         irg_cut(listing, taken, listing.length - taken, directory);
}

bool irg_read_npz(irg_archive *archive, irg_tensor *file, irg_error *error) {
  irg_view bytes = irg_bytes_of(file);
  uint64_t count = 0;
  irg_view directory;
  if (!find_directory(bytes, &count, &directory))
    return irg_fail(error, "it is cut off: the directory at the end of a zip file is missing");
  for (uint64_t i = 0; i < count; i++) {
    irg_archive_entry entry = {.file = file};
    if (!read_listing(bytes, &directory, &entry)) {
      return irg_fail(error, "entry %" PRIu64 " is damaged, or neither stored nor deflated", i);
    }
    if (irg_view_ends_with(entry.name, ".npy")) entry.name.length -= strlen(".npy");
    IRG_TRY(irg_archive_add(archive, entry, error));
  }
  return true;
}
