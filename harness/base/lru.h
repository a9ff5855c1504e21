// A folder of entries by key, within a size limit, that any number of processes share. It is only
// ever a shortcut: whatever goes wrong, an entry is either whole or absent.
#ifndef IRGATE_BASE_LRU_H
#define IRGATE_BASE_LRU_H

#include "base/text.h"

enum { IRG_LRU_KEY_LENGTH = 64 };  // Hexadecimal digits, in lower case.

typedef struct {
  const char *folder;
  int64_t limit_bytes;
} irg_lru;

// Gives the entry's bytes, to free, and counts as a use of it. False if it is absent or damaged.
IRG_MUST_USE bool irg_lru_get(irg_lru lru, const char *key, irg_text *out_bytes);

// Stores the parts as one entry, in place of those that have gone unused for longest. It does
// nothing if the folder cannot be written, or the entry alone is too large.
void irg_lru_put(irg_lru lru, const char *key, const irg_view *parts, int part_count);

#endif
