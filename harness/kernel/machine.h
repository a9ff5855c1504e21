// The machine runs one workgroup at a time, all its threads in lock step under a mask. That is one
// of the orders that a card may choose; the memories find out whether the order matters.
//
// A value is a tensor with a row for each element and a column for each thread, or with one column
// if all threads agree. What an inactive thread's column holds is of no account.
#ifndef IRGATE_KERNEL_MACHINE_H
#define IRGATE_KERNEL_MACHINE_H

#include "kernel/launch.h"
#include "kernel/memory.h"
#include "kernel/program.h"
#include "tensor/access.h"

typedef struct {
  int count;
  uint32_t waves;  // Those with an active thread.
  bool threads[GPU_MOST_THREADS];
} gpu_mask;

typedef struct {
  int number;  // Its place among the machine's.
  gpu_memory memory;
  gpu_space space;
  bool is_read_only;
  int64_t binding;          // Of global memory,
  const gpu_op *allocator;  // and of the others.
} gpu_buffer;

typedef struct {
  const irg_dispatch *dispatch;
  const irg_launch *launch;
  irg_warnings *warnings;
  irg_error *error;
  int64_t workgroup_size[3];
  int thread_count, wave_size;

  int64_t workgroup, workgroup_count;     // A `scf.forall` raises the count when it is first met.
  int64_t unspent_id, iterations_around;  // How nested `scf.forall`s share the workgroup's id.
  const gpu_mask *active;
  irg_tensor **values;  // By number.

  IRG_VECTOR(gpu_buffer *) buffers;
  int *buffer_of_op;  // By an allocation's number; 0 until it has run, and then one more than that.
  int64_t bytes_left;
  uint32_t epochs[GPU_PRIVATE + 1], workgroup_epochs[GPU_PRIVATE + 1];  // By space.

  int64_t work, most_work, next_clock_work, deadline_ns;
} gpu_machine;

static inline irg_tensor *gpu_operand(const gpu_machine *machine, const gpu_op *op, int index) {
  return machine->values[op->operands[index]->number];
}

static inline int gpu_width(const irg_tensor *value) { return (int)value->shape.dims[1]; }

static inline int64_t gpu_position(const irg_tensor *value, int row, int thread) {
  return gpu_width(value) == 1 ? row : (int64_t)row * gpu_width(value) + thread;
}

static inline char *gpu_at(const irg_tensor *value, int row, int thread) {
  return irg_tensor_at(value, gpu_position(value, row, thread));
}

// Extended by its sign, but a boolean is 0 or 1.
static inline int64_t gpu_integer(const irg_tensor *value, int row, int thread) {
  int64_t position = gpu_position(value, row, thread);
  if (value->element == IRG_I64) return ((const int64_t *)value->data)[position];
  uint64_t integer = 0;
  irg_tensor_load_integers(value, position, 1, &integer);
  return (int64_t)integer;
}

static inline void gpu_set_integer(irg_tensor *value, int row, int thread, int64_t integer) {
  irg_tensor_set_code(value, gpu_position(value, row, thread), (uint64_t)integer);
}

static inline int64_t gpu_scalar(const gpu_machine *machine, const gpu_op *op, int index,
                                 int thread) {
  return gpu_integer(gpu_operand(machine, op, index), 0, thread);
}

// Whether a column of a value of this width counts.
static inline bool gpu_is_active(const gpu_machine *machine, int width, int thread) {
  return width == 1 || machine->active->threads[thread];
}

#define GPU_EACH_THREAD(thread, machine, width)    \
  for (int thread = 0; thread < (width); thread++) \
    if (gpu_is_active(machine, width, thread))

// The width of the widest operand.
int gpu_op_width(const gpu_machine *machine, const gpu_op *op);

// Zeros. These set the machine's error if they fail.
IRG_MUST_USE irg_tensor *gpu_new_value(gpu_machine *machine, const gpu_type *type, int width);
IRG_MUST_USE irg_tensor *gpu_new_result(gpu_machine *machine, const gpu_op *op, int index,
                                        int width);

// Takes over the reference.
void gpu_assign(gpu_machine *machine, const gpu_value *value, irg_tensor *tensor);

// Copies rows, and repeats a single column for each of the target's.
void gpu_copy_rows(irg_tensor *target, int target_row, const irg_tensor *source, int source_row,
                   int count);

// A new reference to the value, at a width that is its own or greater.
IRG_MUST_USE irg_tensor *gpu_widened(gpu_machine *machine, irg_tensor *value, int width);

// Runs a region whose parameters are assigned, and gives a reference for each of its yields.
IRG_MUST_USE bool gpu_run_region(gpu_machine *machine, const gpu_region *region,
                                 irg_tensor **out_yields);

// Counts towards the limits.
IRG_MUST_USE bool gpu_spend(gpu_machine *machine, int64_t work);

// Starts an epoch in one space.
IRG_MUST_USE bool gpu_fence(gpu_machine *machine, gpu_space space);

gpu_buffer *gpu_add_buffer(gpu_machine *machine, gpu_space space, int granule);

// NULL if the dispatch has no such binding.
gpu_buffer *gpu_find_binding(const gpu_machine *machine, int64_t binding);

// "thread 5 of workgroup 2", or for a width of 1 "every thread of workgroup 2".
irg_label gpu_thread_label(const gpu_machine *machine, int width, int thread);

// Fails with "MESSAGE (THREAD)". The op's name and place are added further up.
void gpu_describe_fault(gpu_machine *machine, int width, int thread, const char *format, ...)
    IRG_PRINTF(4, 5);
#define gpu_fault(...) (gpu_describe_fault(__VA_ARGS__), irg_false())

// Warns that `op` made a NaN, unless one of the operands that it came from is NaN too.
void gpu_note_nan(gpu_machine *machine, const gpu_op *op, int width, int thread,
                  const double *operands, int count);

#endif
