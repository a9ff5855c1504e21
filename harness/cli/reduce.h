// `irgate reduce`, for another command to call.
#ifndef IRGATE_CLI_REDUCE_H
#define IRGATE_CLI_REDUCE_H

#include "cli/command.h"

// Shows neither progress nor a report. Gives the number of ops that are left.
IRG_MUST_USE bool irg_reduce_quietly(const irg_arguments *arguments, int *out_op_count,
                                     irg_error *error);

#endif
