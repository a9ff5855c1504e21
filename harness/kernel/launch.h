// A launch says what a dispatch runs on: its constants, and where its data lies in its bindings.
#ifndef IRGATE_KERNEL_LAUNCH_H
#define IRGATE_KERNEL_LAUNCH_H

#include "base/json.h"
#include "kernel/dispatch.h"

#define IRG_LAUNCH_NAME "launch.json"

typedef struct {
  int64_t binding, offset;
  const char *value;  // In one of the spellings of `--input`.
} irg_launch_input;

typedef struct {
  int64_t binding, offset;
  irg_element element;
  irg_shape shape;
  bool has_tolerance;
  double atol, rtol, ulp;
} irg_launch_output;

typedef struct {
  json_t *document;
  int module;                                // -1 for any.
  const char *function;                      // NULL for any.
  int64_t workgroups[3], workgroup_size[3];  // Zeros if not given.
  IRG_VECTOR(uint32_t) constants;
  IRG_VECTOR(irg_launch_input) inputs;
  IRG_VECTOR(irg_launch_output) outputs;
} irg_launch;

// Errors name the member at fault, but not the file. Free the launch in either case.
IRG_MUST_USE bool irg_launch_parse(json_t *document, irg_launch *out_launch, irg_error *error);
void irg_launch_free(irg_launch *launch);

// Appends text that changes with the launch, but not with its spelling or its files' names.
void irg_launch_digest(const irg_launch *launch, irg_text *text);

// Whether the launch suits the dispatch. `inputs` has the data of each of its inputs.
IRG_MUST_USE bool irg_launch_check(const irg_launch *launch, const irg_dispatch *dispatch,
                                   irg_tensor *const *inputs, irg_error *error);

// Runs a launch that passed the check, and gives the caller a tensor for each output. A fault has
// its op's location. New NaNs and broken assumptions go to `warnings`, even if a fault follows.
// Unless `most_work` is 0, the run fails after about that many operations on elements.
IRG_MUST_USE bool irg_launch_run(const irg_launch *launch, const irg_dispatch *dispatch,
                                 irg_tensor *const *inputs, int64_t most_work,
                                 irg_tensor **out_outputs, irg_warnings *warnings,
                                 irg_error *error);

// A dispatch and its launch as one text, in which they reach the reference backend. Unpacking
// borrows from the text.
void irg_launch_pack(const irg_launch *launch, const irg_dispatch_site *site, irg_text *text);
bool irg_launch_is_packed(irg_view text);
IRG_MUST_USE bool irg_launch_unpack(irg_view text, irg_launch *out_launch,
                                    irg_dispatch_site *out_site, irg_error *error);

#endif
