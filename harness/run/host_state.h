// What host_role.c and host_timing.c share.
#ifndef IRGATE_RUN_HOST_STATE_H
#define IRGATE_RUN_HOST_STATE_H

#include "irgate/backend.h"
#include "run/serve.h"
#include "run/spec.h"

typedef struct {
  irg_backend_spec spec;
  irg_backend_table table;  // What an older library's lacks is NULL.
  void *backend;
  bool is_open;

  irg_shared_tensors data;        // The inputs, and then the texts.
  irg_shared_tensors other_data;  // The same for another input set, if one has been bound.
  irg_arena arena;                // Their descriptions.
  bool *is_weight;
  int output_count;
  void *executable;
  bool is_compiled;
  bool times_in_series;
} irg_host;

// As `irg_backend_call_ok`, for the calls that may run a tool.
IRG_MUST_USE bool irg_host_tool_ok(irg_backend_code code, irg_backend_error *report,
                                   irg_message *reply, irg_error *error);

IRG_MUST_USE bool irg_host_bind_inputs(irg_host *self, irg_error *error);

// Gives the time of `count` executions together, by our own clock.
IRG_MUST_USE bool irg_host_execute_timed(irg_host *self, int64_t count, int64_t *out_ns,
                                         irg_message *reply, irg_error *error);

irg_handler irg_host_warm_up, irg_host_sample;

#endif
