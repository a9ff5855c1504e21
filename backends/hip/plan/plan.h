// A program as buffers on the device and a list of commands.
//
// Shapes are known when it is planned. What depends only on constants and weights is launched at
// once, so sizes are folded by the same kernels as data, and the host computes no element.
//
// The first failure sticks. After it these functions do nothing, and return views without memory.
#ifndef IRGATE_BACKENDS_HIP_PLAN_PLAN_H
#define IRGATE_BACKENDS_HIP_PLAN_PLAN_H

#include "backends/hip/host/device.h"
#include "backends/hip/plan/view.h"

// The elements of a tensor. Those of an elementwise op start as a recipe, and get memory only if
// something needs them there: see recipe.h.
typedef struct hip_buffer {
  char *address;  // NULL if it is empty, or has only a recipe.
  size_t size;
  const struct hip_recipe *recipe;
  bool is_constant;  // Written while planning, and never again.
  bool is_held;      // By a loop or a branch, which is still to write it.
  int wanted_until;  // The last op that has it as an operand.
  int needed_until;  // The last that may read it, through recipes too. Later ones may take its
                     // memory.
} hip_buffer;

typedef struct {
  const hip_device *device;
  irg_arena arena;
  IRG_VECTOR(hip_buffer *) constants, variables;  // The latest owner of each piece of memory.
  hip_commands commands;

  // The op that is being planned.
  int position;
  irg_location location;
  const char *op_name;

  irg_error *error;
  bool failed;
} hip_plan;

void hip_plan_free(hip_plan *plan);

// Makes the current op `unsupported`: "the hip backend has no kernel for OP" and then the text.
void hip_refuse(hip_plan *plan, const char *format, ...) IRG_PRINTF(2, 3);

// Gives it memory in place of its recipe, if it has one. A variable has exactly its size, so that
// the emulator sees an overrun.
void hip_allocate(hip_plan *plan, hip_buffer *buffer);

// Dense, and without memory.
hip_view hip_declare(hip_plan *plan, irg_element element, const irg_shape *shape, bool is_constant);

// Dense and uninitialised.
hip_view hip_new(hip_plan *plan, irg_element element, const irg_shape *shape, bool is_constant);

hip_view hip_upload(hip_plan *plan, irg_element element, const irg_shape *shape, const void *data);

// The view is dense.
IRG_MUST_USE bool hip_download(const hip_device *device, const hip_view *view, void *out_data,
                               irg_error *error);

// Of the view's first element, on the device.
uint64_t hip_address(const hip_view *view);

// Launches a kernel now if what it writes is constant, else at each run. The arguments are copied.
void hip_emit(hip_plan *plan, const char *kernel, bool is_constant, int64_t groups_across,
              int64_t groups_down, const void *arguments, size_t argument_bytes);

// Adds a jump, which is taken unless `condition`, a boolean in memory, is true; or always, if that
// is NULL. Returns its place among the commands, for its `target` to be set.
int hip_emit_jump(hip_plan *plan, const hip_view *condition);

#endif
