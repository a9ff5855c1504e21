#include "kernel/memory.h"

#include <string.h>

enum { PAGE_BYTES = 4096 };

typedef struct {
  gpu_touch write, read;
} history;

typedef struct gpu_page {
  int64_t number;
  uint8_t bytes[PAGE_BYTES];
  bool written[PAGE_BYTES];
  history histories[];  // One for each granule.
} page;

static size_t history_bytes(const gpu_memory *memory) {
  return memory->granule ? PAGE_BYTES / memory->granule * sizeof(history) : 0;
}

static irg_view key_of(const int64_t *number) {
  return (irg_view){(const char *)number, sizeof *number};
}

static page *find_page(gpu_memory *memory, int64_t address) {
  int64_t number = address / PAGE_BYTES;
  if (memory->latest && memory->latest->number == number) return memory->latest;
  int place = irg_map_get(&memory->pages_by_number, key_of(&number));
  return memory->latest = place == IRG_ABSENT ? NULL : memory->pages.items[place];
}

static page *make_page(gpu_memory *memory, int64_t address) {
  page *found = find_page(memory, address);
  if (found) return found;
  size_t size = sizeof(page) + history_bytes(memory);
  *memory->bytes_left -= (int64_t)size;
  found = *memory->bytes_left < 0 ? NULL : calloc(1, size);
  if (!found) return NULL;
  found->number = address / PAGE_BYTES;
  irg_map_put(&memory->pages_by_number, key_of(&found->number), memory->pages.count);
  IRG_PUSH(memory->pages, found);
  return found;
}

static bool is_of_another_workgroup(gpu_touch past, const gpu_accessor *accessor) {
  return past.epoch != 0 && past.epoch < accessor->workgroup_epoch;
}

// Whether nothing orders `past` before the access, for some pair of different waves.
static bool is_unordered(gpu_touch past, const gpu_accessor *accessor) {
  uint32_t waves = past.waves | accessor->touch.waves;
  return past.epoch == accessor->touch.epoch ? (waves & (waves - 1)) != 0
                                             : is_of_another_workgroup(past, accessor);
}

static void record(gpu_touch *past, gpu_touch now) {
  if (past->epoch == now.epoch) {
    past->waves |= now.waves;
  } else {
    *past = now;
  }
}

static gpu_access_outcome race(gpu_memory *memory, gpu_touch rival, gpu_access_outcome outcome) {
  memory->rival = rival;
  return outcome;
}

static gpu_access_outcome note_read(gpu_memory *memory, const gpu_accessor *accessor,
                                    history *past) {
  // Waves that all wrote the same value may each read it back.
  bool wrote_it = past->write.epoch == accessor->touch.epoch &&
                  (accessor->touch.waves & ~past->write.waves) == 0;
  if (!wrote_it && is_unordered(past->write, accessor)) {
    return race(memory, past->write, GPU_ACCESS_RACES_WITH_WRITE);
  }
  // Another workgroup's read races with any later write, so it is the one to remember.
  if (!is_of_another_workgroup(past->read, accessor)) record(&past->read, accessor->touch);
  return GPU_ACCESS_OK;
}

static gpu_access_outcome note_write(gpu_memory *memory, const gpu_accessor *accessor,
                                     history *past, bool changes) {
  if (is_unordered(past->write, accessor)) {
    // Compilers leave some stores undistributed. If all store one value, their order is no matter.
    if (changes) return race(memory, past->write, GPU_ACCESS_RACES_WITH_WRITE);
  } else if (is_unordered(past->read, accessor)) {
    return race(memory, past->read, GPU_ACCESS_RACES_WITH_READ);
  }
  record(&past->write, accessor->touch);
  return GPU_ACCESS_OK;
}

// With constant sizes, so that these are single moves.
static void copy_element(void *target, const void *source, int size) {
  switch (size) {
    case 1: memcpy(target, source, 1); break;
    case 2: memcpy(target, source, 2); break;
    case 4: memcpy(target, source, 4); break;
    default: memcpy(target, source, 8);
  }
}

static history *history_at(const gpu_memory *memory, page *holder, int position) {
  return &holder->histories[position >> __builtin_ctz(memory->granule)];
}

gpu_access_outcome gpu_memory_read(gpu_memory *memory, const gpu_accessor *accessor,
                                   int64_t address, int size, void *out_bytes) {
  page *holder = find_page(memory, address);
  if (!holder) return GPU_ACCESS_UNWRITTEN;
  int first = (int)(address % PAGE_BYTES);
  for (int i = first; i < first + size; i++) {
    if (!holder->written[i]) return GPU_ACCESS_UNWRITTEN;
  }
  for (int i = first; memory->granule && i < first + size; i += memory->granule) {
    gpu_access_outcome outcome = note_read(memory, accessor, history_at(memory, holder, i));
    if (outcome != GPU_ACCESS_OK) return outcome;
  }
  copy_element(out_bytes, holder->bytes + first, size);
  return GPU_ACCESS_OK;
}

gpu_access_outcome gpu_memory_write(gpu_memory *memory, const gpu_accessor *accessor,
                                    int64_t address, int size, const void *bytes) {
  static const bool all_written[8] = {true, true, true, true, true, true, true, true};
  page *holder = make_page(memory, address);
  if (!holder) return GPU_ACCESS_NO_ROOM;
  int first = (int)(address % PAGE_BYTES);
  bool changes = false;
  for (int i = 0; i < size; i++) changes |= holder->bytes[first + i] != ((const uint8_t *)bytes)[i];
  for (int i = first; memory->granule && i < first + size; i += memory->granule) {
    gpu_access_outcome outcome =
        note_write(memory, accessor, history_at(memory, holder, i), changes);
    if (outcome != GPU_ACCESS_OK) return outcome;
  }
  copy_element(holder->bytes + first, bytes, size);
  copy_element(holder->written + first, all_written, size);
  return GPU_ACCESS_OK;
}

bool gpu_memory_place(gpu_memory *memory, int64_t address, size_t size, const void *bytes) {
  for (size_t done = 0; done < size;) {
    page *holder = make_page(memory, address + (int64_t)done);
    IRG_TRY(holder);
    size_t first = (address + done) % PAGE_BYTES;
    size_t count = IRG_MIN(size - done, PAGE_BYTES - first);
    memcpy(holder->bytes + first, (const char *)bytes + done, count);
    memset(holder->written + first, true, count);
    done += count;
  }
  return true;
}

size_t gpu_memory_copy_out(gpu_memory *memory, int64_t address, size_t size, void *out_bytes) {
  for (size_t done = 0; done < size; done++) {
    const page *holder = find_page(memory, address + (int64_t)done);
    size_t position = (address + done) % PAGE_BYTES;
    if (!holder || !holder->written[position]) return done;
    ((uint8_t *)out_bytes)[done] = holder->bytes[position];
  }
  return size;
}

void gpu_memory_forget(gpu_memory *memory) {
  for (int i = 0; i < memory->pages.count; i++) {
    memset(memory->pages.items[i]->written, false, PAGE_BYTES);
    memset(memory->pages.items[i]->histories, 0, history_bytes(memory));
  }
}

void gpu_memory_free(gpu_memory *memory) {
  for (int i = 0; i < memory->pages.count; i++) free(memory->pages.items[i]);
  free(memory->pages.items);
  irg_map_free(&memory->pages_by_number);
}
