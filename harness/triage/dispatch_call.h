// A `flow.dispatch` in IREE's text, and the module that makes that call alone. It stays text, so
// that the compiler gets the executable exactly as it printed it.
#ifndef IRGATE_TRIAGE_DISPATCH_CALL_H
#define IRGATE_TRIAGE_DISPATCH_CALL_H

#include "base/memory.h"
#include "base/text.h"
#include "tensor/tensor.h"

// A value that the call names: an operand, a dynamic size or a workload.
typedef struct {
  irg_view name, type;  // The type is without its sizes.
  irg_view sizes;       // "{%a, %b}", or empty.
  bool is_operand;
} irg_call_value;

// It borrows from the line.
typedef struct {
  irg_view results;                   // The line up to the op's name.
  irg_view statement;                 // The rest.
  irg_view executable, entry;         // With their @.
  IRG_VECTOR(irg_call_value) values;  // Each once, the operands first.
  IRG_VECTOR(irg_view) result_types;
} irg_dispatch_call;

// False if the line is no such call. Free it in either case.
bool irg_dispatch_call_parse(irg_view line, irg_dispatch_call *out_call);
void irg_dispatch_call_free(irg_dispatch_call *call);

// Appends the statement, with the first `count` values renamed to %PREFIX0, %PREFIX1 and so on.
void irg_dispatch_call_print(const irg_dispatch_call *call, const char *prefix, int count,
                             irg_text *text);

// A module whose `main` takes the call's tensors. `operands` has the data of each operand, which
// gives the scalars. Free it; NULL if something that the call names is not known.
char *irg_dispatch_call_alone(const irg_dispatch_call *call, irg_view module,
                              irg_tensor *const *operands);

static inline bool irg_call_value_is_tensor(const irg_call_value *value) {
  return irg_view_starts_with(value->type, "tensor<");
}

#endif
