// Histories compare this probe's time across releases, so its work must never change.
#include "run/calibration.h"

#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/statistics.h"
#include "base/system.h"

// A round is longer than a scheduler's time slice, so a shared core shows in every one, while a
// lone interruption spoils only one.
enum { ROUNDS = 5, PASSES = 12, MIXES = 160000, BUFFER_BYTES = 4 << 20 };

// A chain of dependent multiplications follows the clock rate, whatever compiled it. The copy
// follows the caches and the memory.
static double time_round(char *buffer) {
  int64_t start_ns = irg_now_ns();
  volatile uint64_t carried = 1;
  for (int pass = 0; pass < PASSES; pass++) {
    uint64_t bits = carried;
    for (int i = 0; i < MIXES; i++) bits = irg_random_mix(bits);
    memset(buffer, (int)(bits & 0xFF), BUFFER_BYTES / 2);
    memcpy(buffer + BUFFER_BYTES / 2, buffer, BUFFER_BYTES / 2);
    carried = bits + (uint64_t)buffer[bits % BUFFER_BYTES];
  }
  return (double)(irg_now_ns() - start_ns);
}

int64_t irg_calibrate(void) {
  char *buffer = IRG_NEW(char, BUFFER_BYTES);
  double times_ns[ROUNDS];
  for (int i = 0; i < ROUNDS; i++) times_ns[i] = time_round(buffer);
  free(buffer);
  return (int64_t)irg_median(times_ns, ROUNDS);
}
