// What the operating system knows of this process and machine.
#ifndef IRGATE_BASE_SYSTEM_H
#define IRGATE_BASE_SYSTEM_H

#include <stdint.h>

// Monotonic time.
int64_t irg_now_ns(void);

// The cores that this process may run on.
int irg_core_count(void);

// For example "AMD EPYC 9654, 8 cores". Free the result.
char *irg_machine_description(void);

// The most memory that was resident since the last reset, or 0 if the system does not tell.
int64_t irg_peak_memory_bytes(void);
void irg_peak_memory_reset(void);

// The absolute path of the running program, to free; NULL if the system does not tell.
char *irg_program_path(void);

// `name` within $IRGATE_CACHE_DIR, else $XDG_CACHE_HOME/irgate, else ~/.cache/irgate. It may not
// exist yet. Free it; NULL if none of these is set.
char *irg_cache_folder(const char *name);

#endif
