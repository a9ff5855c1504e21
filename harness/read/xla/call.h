// Custom calls into XLA's runtime that have one right answer, as ops of the IR. MLIR and HLO name
// the same targets.
#ifndef IRGATE_READ_XLA_CALL_H
#define IRGATE_READ_XLA_CALL_H

#include "base/text.h"
#include "ir/compose.h"

typedef struct {
  irg_composer composer;
  irg_view target;
  irg_view config;  // `{uplo = 76 : ui8}`, or JSON.
  const irg_value *operands;
  int operand_count;
  const irg_type *const *result_types;
  int result_count;
  const irg_region *comparator;  // Or NULL.
  int minor_dimension;           // Of the first result in memory; -1 in MLIR, which has no layouts.
  irg_values *results;
} xla_call;

// Any other target is unsupported. An error has no location yet.
IRG_MUST_USE bool xla_lower_call(xla_call *call);

// Whether the target only tells a compiler something, and gives back its operands.
bool xla_is_hint(irg_view target);

// Adds the attributes of a `dot_general` for a name such as `dot_bf16_bf16_f32_x3`, in either case.
// Fails if there is no such algorithm.
enum { XLA_ALGORITHM_ATTRIBUTES = 7 };
bool xla_name_algorithm(irg_module *module, irg_view name, irg_element lhs, irg_element rhs,
                        irg_attribute *attributes, int *count);

// For the files of this folder.

// What `name` is set to in the config, or nothing.
irg_view xla_setting(const xla_call *call, const char *name);

#define xla_refuse(call, why)                                                         \
  irg_unsupported((call)->composer.error, "the custom call %.*s is not supported %s", \
                  IRG_VIEW_ARGS((call)->target), why)

IRG_MUST_USE bool xla_require_counts(xla_call *call, int operand_count, int result_count);
IRG_MUST_USE bool xla_lower_potrf(xla_call *call);
IRG_MUST_USE bool xla_lower_trsm(xla_call *call);
IRG_MUST_USE bool xla_lower_getrf(xla_call *call);
IRG_MUST_USE bool xla_lower_gemm(xla_call *call);

#endif
