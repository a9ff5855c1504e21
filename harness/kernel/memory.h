// Sparse memory that knows which bytes were written, and which waves touched them when.
#ifndef IRGATE_KERNEL_MEMORY_H
#define IRGATE_KERNEL_MEMORY_H

#include "base/error.h"
#include "base/map.h"
#include "base/memory.h"

// Time is counted in epochs, from 1. Each barrier starts one, and so does each workgroup.
typedef struct {
  uint32_t epoch;
  uint32_t waves;  // A bit for each.
  int32_t op;
} gpu_touch;

typedef struct {
  gpu_touch touch;
  uint32_t workgroup_epoch;  // What is older is another workgroup's, which no barrier orders.
} gpu_accessor;

typedef enum {
  GPU_ACCESS_OK,
  GPU_ACCESS_UNWRITTEN,
  GPU_ACCESS_RACES_WITH_READ,
  GPU_ACCESS_RACES_WITH_WRITE,
  GPU_ACCESS_NO_ROOM,
} gpu_access_outcome;

// Set the first two members, and zero the rest.
typedef struct {
  int granule;  // The bytes that share a history: a power of two, or 0 to look for no races.
  int64_t *bytes_left;  // The allowance that all memories share.

  irg_map pages_by_number;
  IRG_VECTOR(struct gpu_page *) pages;
  struct gpu_page *latest;
  gpu_touch rival;  // After a race: the access that this one met.
} gpu_memory;

// An element has at most 8 bytes, and an address that is a multiple of its size.
gpu_access_outcome gpu_memory_read(gpu_memory *memory, const gpu_accessor *accessor,
                                   int64_t address, int size, void *out_bytes);
gpu_access_outcome gpu_memory_write(gpu_memory *memory, const gpu_accessor *accessor,
                                    int64_t address, int size, const void *bytes);

// The host's accesses, before and after the launch. Copying out gives how many bytes it got before
// the first that is unwritten.
IRG_MUST_USE bool gpu_memory_place(gpu_memory *memory, int64_t address, size_t size,
                                   const void *bytes);
size_t gpu_memory_copy_out(gpu_memory *memory, int64_t address, size_t size, void *out_bytes);

// Makes every byte unwritten and untouched again.
void gpu_memory_forget(gpu_memory *memory);
void gpu_memory_free(gpu_memory *memory);

#endif
