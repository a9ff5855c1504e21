// What reports and the history say of a program, apart from its result.
#ifndef IRGATE_SUITE_DESCRIBE_H
#define IRGATE_SUITE_DESCRIBE_H

#include "ir/program.h"
#include "suite/case.h"

// SHA-256, in hex, of what is computed, from what, and what is expected of it. `stored` has
// `stored_count` outputs.
void irg_fingerprint(const irg_program *program, irg_tensor *const *inputs,
                     irg_tensor *const *stored, int stored_count, char out_hex[65]);

// Each pair of an op and an element type that it works on, by opcode. Free the array.
irg_op_use *irg_list_op_uses(const irg_function *function, int *out_count);

#endif
