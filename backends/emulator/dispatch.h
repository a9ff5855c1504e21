// Runs a kernel over a grid, with the 64 lanes of each wave in lock step.
#ifndef IRGATE_BACKENDS_EMULATOR_DISPATCH_H
#define IRGATE_BACKENDS_EMULATOR_DISPATCH_H

#include "backends/emulator/library.h"
#include "backends/emulator/object.h"

enum { GFX_MOST_THREADS = 1024, GFX_PAGE_BYTES = 4096 };

// What registers and memory hold before they are written: a NaN in every float format of 16 bits or
// more.
enum { GFX_POISON_BYTE = 0xFF };

// Memory that a kernel may touch. Its device address is its address here.
typedef struct {
  char *start;
  size_t size;
  bool is_read_only;
  bool is_borrowed;  // The runtime did not allocate it.
} gfx_range;

// The last of these ranges, which are in order, that starts at or before `address`; else the first.
const gfx_range *gfx_range_near(const gfx_range *ranges, int count, uint64_t address);

static inline bool gfx_range_holds(const gfx_range *range, uint64_t address, uint64_t size) {
  uint64_t offset = address - (uintptr_t)range->start;
  return offset < range->size && size <= range->size - offset;
}

typedef struct {
  const gfx_kernel *kernel;
  uint32_t groups[3], threads[3];
  uint32_t lds_bytes;  // With what the launch adds.
  const void *arguments, *packet;
  const gfx_range *ranges;  // In order, and at least one.
  int range_count;
  // Whether to refuse what a card lets pass, and only code that discards the value can mean to do:
  // reading past the end of a buffer or of LDS, or LDS that was never written.
  bool is_strict;
} gfx_dispatch;

// A workgroup's worth of state for each of the host's threads. Zero-initialise it, and keep it.
typedef struct {
  IRG_VECTOR(struct gfx_group *) groups;
  int core_count;
} gfx_compute_units;

// Adds to `tally`. A fault names the kernel, the workgroup, the wave, the instruction and the
// cause. It is that of the first workgroup that has one, however many threads there are.
IRG_MUST_USE bool gfx_run(gfx_compute_units *units, const gfx_dispatch *dispatch, gfx_tally *tally,
                          irg_error *error);

#endif
