// Where each value of a function comes from, as far as a look along its operands tells. These are
// hints for choosing data: nothing goes wrong if one is missing or loose.
#ifndef IRGATE_GENERATE_LINEAGE_H
#define IRGATE_GENERATE_LINEAGE_H

#include "ir/module.h"

typedef struct {
  int input;  // The input whose elements these are, perhaps moved or converted; else -1.
  bool is_broadcast;
  bool is_constant;  // Every element is `constant`.
  double constant;
  double ceiling;  // About the largest value of an integer, or -1.
} irg_lineage;

// One for each value, to free.
irg_lineage *irg_find_lineages(const irg_function *function);

// Whether the result holds elements of the first operand, and only those.
bool irg_op_relays(const irg_op *op);

#endif
