// What the `faulty` backend's options ask for.
#ifndef IRGATE_FAULTY_FAULT_H
#define IRGATE_FAULTY_FAULT_H

#include "base/error.h"
#include "ir/opcode.h"

typedef enum {
  FAULT_NONE,
  FAULT_SCALE,
  FAULT_ZEROS,
  FAULT_NAN,
  FAULT_DROP_TAIL,
  FAULT_SWAP,
  FAULT_BF16,
  FAULT_FP8_FLAVOUR,
  FAULT_NUDGE,
  FAULT_CRASH,
  FAULT_HANG,
  FAULT_SLOW,
  FAULT_KIND_COUNT,
} fault_kind;

typedef enum {
  FAULT_ANY_EFFECT,
  FAULT_CHANGES_BITS,   // Of an output.
  FAULT_CHANGES_TRUTH,  // Even in double precision. To spoil a softmax's maximum does not.
} fault_effect;

typedef struct {
  fault_kind kind;
  bool names_op;
  irg_opcode opcode;      // IRG_OP_COUNT if no op has the name that was given.
  int line;               // 0 for any.
  double factor;          // Of `scale`, `nudge` and `slow`; 0 for their default.
  int result;             // Of those at its place, the only one that the fault spoils; -1 for all.
  fault_effect required;  // A run on which the fault has less effect is unsupported.
} planted_fault;

IRG_MUST_USE bool fault_parse(const irg_backend_options *options, planted_fault *out_fault,
                              irg_error *error);

static inline bool fault_is_at_result(const planted_fault *fault) {
  return !fault->names_op && !fault->line;
}

#endif
