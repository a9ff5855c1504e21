// What reports and the history say of a program, apart from its result.
#ifndef IRGATE_CASE_DESCRIBE_H
#define IRGATE_CASE_DESCRIBE_H

#include "case/case.h"
#include "ir/program.h"

// SHA-256, in hex, of what is computed, from what, what is expected of it, and any `settings`. An
// input may be NULL. `stored` is NULL, or has an output for each result.
void irg_fingerprint(const irg_program *program, irg_tensor *const *inputs,
                     irg_tensor *const *stored, const char *settings,
                     char out_hex[IRG_FINGERPRINT_SIZE]);

// Another hash of the same, which is quicker and may change with any release.
void irg_cache_key(const irg_program *program, irg_tensor *const *inputs, irg_tensor *const *stored,
                   const char *settings, char out_hex[IRG_FINGERPRINT_SIZE]);

// Each pair of an op and an element type that it works on, by opcode. Free the array.
irg_op_use *irg_list_op_uses(const irg_function *function, int *out_count);

#endif
