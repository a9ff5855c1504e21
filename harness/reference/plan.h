// What is worked out once for a function: each op's evaluator, and where each value dies.
#ifndef IRGATE_REFERENCE_PLAN_H
#define IRGATE_REFERENCE_PLAN_H

#include "base/map.h"
#include "reference/holding.h"
#include "reference/step.h"

typedef struct {
  int count;
  const irg_value *items;
} irg_value_list;

typedef struct {
  const irg_op *op;
  const irg_type *const *operand_types;
  const bool *last_uses;  // By operand: the frame can give the value away.
  irg_value_list dying;   // Unused results, and values that only the op's regions still needed.
  int first_operand;      // Where its operands go in a frame.
  bool is_dynamic;
  bool dequantizes;
} irg_planned_op;

typedef struct {
  const irg_region *region;
  const irg_planned_op *ops;
  const bool *last_uses;  // By yield.
  irg_value_list unused_parameters;
} irg_planned_region;

struct irg_reference {
  const irg_function *function;
  irg_arena arena;
  IRG_VECTOR(const irg_planned_region *) regions;
  irg_map region_indices;  // By the bytes of a region's address.
  irg_holding *holdings;   // By value.
  bool *repeats;           // By value.
  int operand_count;       // Of all ops together.
};

const irg_planned_region *irg_plan_of(const irg_reference *reference, const irg_region *region);

// NULL for the ops that `irg_op_specialize` replaces, and for SOURCE ops.
irg_evaluator *irg_evaluator_of(irg_opcode opcode);

#endif
