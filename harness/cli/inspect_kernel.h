// What `irgate inspect` says of a GPU kernel.
#ifndef IRGATE_CLI_INSPECT_KERNEL_H
#define IRGATE_CLI_INSPECT_KERNEL_H

#include "base/json.h"
#include "kernel/dispatch.h"

// Adds "kernel" and "ops" to a function's entry.
void irg_describe_dispatch(const irg_dispatch *dispatch, json_t *entry);

#endif
