// What the files of the use analysis share.
#ifndef IRGATE_GENERATE_USE_ANALYSIS_H
#define IRGATE_GENERATE_USE_ANALYSIS_H

#include <math.h>

#include "generate/lineage.h"
#include "generate/use.h"

typedef struct {
  const irg_program *program;
  const irg_function *function;
  int64_t dynamic_size;
  const irg_lineage *lineages;
  irg_use *uses;  // By value.
} irg_use_analysis;

static inline const irg_type *type_of(const irg_use_analysis *self, irg_value value) {
  return self->function->types[value];
}

static inline bool is_kind(const irg_use_analysis *self, irg_value value, irg_element_kind kinds) {
  return irg_element_is(irg_type_expressed(type_of(self, value)), kinds);
}

static inline int64_t size_or(const irg_type *type, int64_t dimension, int64_t dynamic_size) {
  int64_t size = type->shape.dims[dimension];
  return size == IRG_DYNAMIC ? dynamic_size : size;
}

static inline int64_t size_of(const irg_use_analysis *self, irg_value value, int64_t dimension) {
  return size_or(type_of(self, value), dimension, self->dynamic_size);
}

static inline int64_t ceiling_of(const irg_use_analysis *self, irg_value value) {
  return (int64_t)fmin(self->lineages[value].ceiling, INT32_MAX);
}

static inline irg_use plain(irg_use_kind kind) { return (irg_use){.kind = kind}; }

static inline irg_use ranged(irg_use_kind kind, int64_t low, int64_t high) {
  return (irg_use){.kind = kind, .low = low, .high = IRG_MAX(low, high)};
}

// The same use for an operand whose elements lie elsewhere, or count only in part.
static inline irg_use loosened(irg_use use) {
  use.op = NULL;
  return use;
}

// Adds a use of a value, or of an op's operands from `first` on.
void irg_use_need(irg_use_analysis *self, irg_value value, irg_use use);
void irg_use_need_from(irg_use_analysis *self, const irg_op *op, int first, irg_use use);

// What an op needs of its operands whatever becomes of its result.
void irg_use_visit_domain(irg_use_analysis *self, const irg_op *op);

// What an op hands on to its operands of the use of its result.
void irg_use_visit_flow(irg_use_analysis *self, const irg_op *op, irg_use use);

// The highest index that suits `count` components of a gather's or a scatter's index vectors.
int64_t irg_use_highest_index(const irg_use_analysis *self, const irg_op *op, int first, int count);

#endif
