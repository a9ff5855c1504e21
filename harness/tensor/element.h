// What each element type is. These are descriptions only: nothing here computes with a value.
#ifndef IRGATE_TENSOR_ELEMENT_H
#define IRGATE_TENSOR_ELEMENT_H

#include <stdbool.h>

#include "base/text.h"
#include "irgate/backend.h"

enum { IRG_ELEMENT_COUNT = IRG_C128 + 1 };

// Bits, so that a set of kinds is a mask.
typedef enum {
  IRG_KIND_BOOL = 1,
  IRG_KIND_SIGNED = 2,
  IRG_KIND_UNSIGNED = 4,
  IRG_KIND_FLOAT = 8,
  IRG_KIND_COMPLEX = 16,
  IRG_KIND_INTEGER = IRG_KIND_SIGNED | IRG_KIND_UNSIGNED,
  IRG_KIND_BITS = IRG_KIND_BOOL | IRG_KIND_INTEGER,
  IRG_KIND_INEXACT = IRG_KIND_FLOAT | IRG_KIND_COMPLEX,
  IRG_KIND_NUMBER = IRG_KIND_INTEGER | IRG_KIND_INEXACT,
  IRG_KIND_ANY = IRG_KIND_BOOL | IRG_KIND_NUMBER,
} irg_element_kind;

// Which codes of a float format are not numbers.
typedef enum {
  IRG_SPECIALS_IEEE,           // The top exponent holds the infinities and NaNs.
  IRG_SPECIALS_NAN_ALL_ONES,   // "FN": no infinity; all ones is NaN.
  IRG_SPECIALS_NAN_SIGN_ONLY,  // "FNUZ": no infinity; what would be -0 is NaN.
  IRG_SPECIALS_NONE,           // 4 and 6 bits: every code is a number.
  IRG_SPECIALS_EXPONENT_ONLY,  // E8M0: no sign and no zero; all ones is NaN.
} irg_specials;

typedef struct {
  const char *name;  // As MLIR spells it.
  irg_element_kind kind;
  int bits;
  int bytes;  // In memory.
  int exponent_bits, mantissa_bits, bias;
  irg_specials specials;
} irg_element_info;

extern const irg_element_info irg_elements[IRG_ELEMENT_COUNT];

static inline const char *irg_element_name(irg_element element) {
  return irg_elements[element].name;
}
static inline int irg_element_bytes(irg_element element) { return irg_elements[element].bytes; }
static inline bool irg_element_is(irg_element element, irg_element_kind kinds) {
  return (irg_elements[element].kind & kinds) != 0;
}

// The type of a complex number's parts; any other type itself.
static inline irg_element irg_element_part(irg_element element) {
  return element == IRG_C64 ? IRG_F32 : element == IRG_C128 ? IRG_F64 : element;
}

// The integer type of the same width and the other sign; any other type itself.
static inline irg_element irg_element_of_other_sign(irg_element element) {
  enum { APART = IRG_U2 - IRG_I2 };
  if (!irg_element_is(element, IRG_KIND_INTEGER)) return element;
  return (irg_element)(irg_element_is(element, IRG_KIND_SIGNED) ? element + APART
                                                                : element - APART);
}

// Also knows `si32` for `i32`, and `index`.
bool irg_element_from_name(irg_view name, irg_element *out_element);

// The range of a boolean or integer type.
int64_t irg_element_min(irg_element element);
uint64_t irg_element_max(irg_element element);

#endif
