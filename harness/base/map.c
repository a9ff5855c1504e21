#include "base/map.h"

#include "base/memory.h"

struct irg_map_entry {
  irg_view key;
  int value;
  bool used;
};

static uint64_t fnv1a(irg_view key) {
  uint64_t hash = 0xCBF29CE484222325;
  for (size_t i = 0; i < key.length; i++) hash = (hash ^ (uint8_t)key.data[i]) * 0x100000001B3;
  return hash ^ hash >> 32;
}

static struct irg_map_entry *find_slot(const irg_map *map, irg_view key) {
  for (uint64_t slot = fnv1a(key);; slot++) {
    struct irg_map_entry *entry = &map->entries[slot & (map->capacity - 1)];
    if (!entry->used || irg_view_equal(entry->key, key)) return entry;
  }
}

static void grow(irg_map *map) {
  irg_map old = *map;
  map->capacity = old.capacity ? 2 * old.capacity : 64;
  map->entries = IRG_NEW(struct irg_map_entry, map->capacity);
  for (size_t i = 0; i < old.capacity; i++) {
    if (old.entries[i].used) *find_slot(map, old.entries[i].key) = old.entries[i];
  }
  free(old.entries);
}

int irg_map_get(const irg_map *map, irg_view key) {
  if (map->count == 0) return IRG_ABSENT;
  const struct irg_map_entry *entry = find_slot(map, key);
  return entry->used ? entry->value : IRG_ABSENT;
}

void irg_map_put(irg_map *map, irg_view key, int value) {
  if (2 * map->count >= map->capacity) grow(map);
  struct irg_map_entry *entry = find_slot(map, key);
  map->count += !entry->used;
  *entry = (struct irg_map_entry){key, value, true};
}

void irg_map_free(irg_map *map) {
  free(map->entries);
  *map = (irg_map){0};
}
