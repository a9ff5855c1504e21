// A dispatch as it was read: a tree of ops, each with its attributes as text, and with the plan
// that its verification made for running it.
#ifndef IRGATE_KERNEL_PROGRAM_H
#define IRGATE_KERNEL_PROGRAM_H

#include "kernel/dispatch.h"

enum {
  GPU_MOST_THREADS = 1024,
  GPU_MOST_VECTOR_ELEMENTS = 1 << 16,
  GPU_VIEW_HEADER_ROWS = 4,  // See `gpu_view`.
};

// In a list of sizes or offsets: the next operand gives this one.
#define GPU_DYNAMIC INT64_MIN

typedef enum { GPU_SCALAR, GPU_VECTOR, GPU_MEMREF } gpu_type_kind;
typedef enum { GPU_GLOBAL, GPU_WORKGROUP, GPU_PRIVATE } gpu_space;

typedef struct {
  irg_view text;
  gpu_type_kind kind;
  irg_element element;  // `index` is i64.
  irg_shape shape;
  int rows;  // How many numbers a thread holds of it.

  // Of a memref. A stride that its type leaves open is GPU_DYNAMIC.
  gpu_space space;
  bool is_resource;  // It is reached through a buffer resource: `fat_raw_buffer`.
  int64_t strides[IRG_MAX_RANK];
} gpu_type;

// Aliases are spelled out in `text`.
typedef struct {
  irg_view name, text;
} gpu_attribute;

typedef struct gpu_op gpu_op;

typedef struct gpu_value {
  int number;
  const gpu_type *type;
  irg_view name;    // Without the sigil.
  gpu_op *definer;  // NULL for a block's parameter.

  int depth;         // Of its region.
  gpu_op *last_use;  // In its region: the op itself, or one around it.
  struct gpu_value *next_dying;

  int use_count;
  // The condition of an `arith.select` that takes this value where it holds, if that is known
  // first.
  const struct gpu_value *guard;
} gpu_value;

// One block. Its last op is its terminator.
typedef struct {
  int parameter_count;
  gpu_value *parameters;
  gpu_op *first, *last;
} gpu_region;

struct gpu_op {
  const struct gpu_op_info *info;
  int number;
  irg_location location;
  int operand_count, result_count, attribute_count, region_count;
  gpu_value **operands;
  gpu_value *results;
  const gpu_attribute *attributes;
  gpu_region *regions;
  gpu_op *next;
  gpu_value *first_dying;  // The values that nothing needs after this op.
  const void *plan;
};

struct irg_dispatch {
  irg_arena arena;
  IRG_VECTOR(gpu_op *) ops;  // By number. The function is the first.
  int value_count;
  irg_dispatch_interface interface;
};

static inline const gpu_type *gpu_operand_type(const gpu_op *op, int index) {
  return op->operands[index]->type;
}

static inline const gpu_type *gpu_result_type(const gpu_op *op) { return op->results[0].type; }

static inline bool gpu_is_float(const gpu_type *type) {
  return type->kind != GPU_MEMREF && irg_element_is(type->element, IRG_KIND_FLOAT);
}

// A memref's layout and address space apart.
static inline bool gpu_types_equal(const gpu_type *a, const gpu_type *b) {
  return a->kind == b->kind && a->element == b->element && irg_shape_equal(&a->shape, &b->shape);
}

// Index arithmetic wraps, as on the device.
static inline int64_t gpu_add(int64_t a, int64_t b) { return (int64_t)((uint64_t)a + (uint64_t)b); }
static inline int64_t gpu_multiply(int64_t a, int64_t b) {
  return (int64_t)((uint64_t)a * (uint64_t)b);
}

// These three take a positive divisor.
static inline int64_t gpu_floor_divide(int64_t a, int64_t b) { return a / b - (a % b < 0); }
static inline int64_t gpu_ceil_divide(int64_t a, int64_t b) { return a / b + (a % b > 0); }
static inline int64_t gpu_modulo(int64_t a, int64_t b) { return a % b + (a % b < 0 ? b : 0); }

#endif
