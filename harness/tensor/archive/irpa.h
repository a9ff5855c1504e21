// The layout of IREE's parameter archives, version 0: where each field lies. A range is an offset
// and a length, of 8 bytes each.
#ifndef IRGATE_TENSOR_ARCHIVE_IRPA_H
#define IRGATE_TENSOR_ARCHIVE_IRPA_H

enum { IRPA_MAGIC = 0x41505249 };  // "IRPA"

// A header's ranges, and the next header, are counted from its own start.
enum {
  IRPA_MAJOR_VERSION = 4,
  IRPA_HEADER_SIZE = 8,
  IRPA_NEXT_HEADER = 16,
  IRPA_ENTRY_COUNT = 32,
  IRPA_ENTRIES = 40,
  IRPA_METADATA = 56,
  IRPA_STORAGE = 72,
  IRPA_HEADER_BYTES = 88,
};

// An entry begins with its size. Names and paths are ranges of the metadata.
enum {
  IRPA_ENTRY_TYPE = 8,
  IRPA_NAME = 20,
  IRPA_DATA = 60,  // A range of the storage.
  IRPA_SPLAT_LENGTH = 60,
  IRPA_PATTERN = 68,
  IRPA_PATTERN_LENGTH = 84,
  IRPA_EXTERNAL_PATH = 60,
  IRPA_EXTERNAL_DATA = 76,
  IRPA_ENTRY_ALIGNMENT = 16,
};

enum { IRPA_IS_SKIPPED, IRPA_IS_SPLAT, IRPA_IS_DATA, IRPA_IS_EXTERNAL };

#endif
