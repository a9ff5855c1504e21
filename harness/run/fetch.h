// Getting outputs from a backend, and making sure that it wrote all of them.
#ifndef IRGATE_RUN_FETCH_H
#define IRGATE_RUN_FETCH_H

#include "tensor/tensor.h"

// Whether a call of the backend succeeded. If not, its report becomes the error.
IRG_MUST_USE bool irg_backend_call_ok(irg_backend_code code, const irg_backend_error *report,
                                      irg_error *error);

typedef enum {
  IRG_FETCH_WHOLE,
  IRG_FETCH_REFUSED,    // The backend reported an error.
  IRG_FETCH_DEFECTIVE,  // It reported none, but what it gave is no result.
} irg_fetch_outcome;

// Fetches the output twice, into memory filled with two different patterns. No value can be taken
// for a pattern, since a byte that the backend wrote is the same both times.
irg_fetch_outcome irg_fetch_output(const irg_backend_table *table, void *executable, int index,
                                   irg_tensor **out_tensor, irg_error *error);

#endif
