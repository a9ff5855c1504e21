// A hash map from borrowed strings to small integers. Zero-initialise it.
#ifndef IRGATE_BASE_MAP_H
#define IRGATE_BASE_MAP_H

#include "base/text.h"

enum { IRG_ABSENT = -1 };

typedef struct {
  struct irg_map_entry *entries;
  size_t count, capacity;
} irg_map;

// Returns IRG_ABSENT for an unknown key.
int irg_map_get(const irg_map *map, irg_view key);

// The key's bytes must outlive the map. Putting IRG_ABSENT removes the key.
void irg_map_put(irg_map *map, irg_view key, int value);

void irg_map_free(irg_map *map);

#endif
