// How far a case is examined beyond its first set of inputs: `--input-sets` and `--stages`.
#ifndef IRGATE_CASE_DEPTH_H
#define IRGATE_CASE_DEPTH_H

#include "base/error.h"
#include "base/text.h"

typedef enum {
  IRG_DEPTH_AUTO,  // Where it is of use, and within a budget.
  IRG_DEPTH_NONE,
  IRG_DEPTH_ALL,
} irg_depth;

// The error follows the flag's name.
IRG_MUST_USE bool irg_depth_parse(const char *name, irg_depth *out_depth, irg_error *error);
const char *irg_depth_name(irg_depth depth);

// A case's key in the cache, for exams whose data depends on the depth. To free; "" stays "".
char *irg_key_at_depth(const char *case_key, irg_depth depth);

#endif
