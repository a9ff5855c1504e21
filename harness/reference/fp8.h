// The two families of 8-bit floats that are taken for each other.
#ifndef IRGATE_REFERENCE_FP8_H
#define IRGATE_REFERENCE_FP8_H

#include "tensor/element.h"

// The format with the same fields and the other bias: FNUZ for OCP's, and the reverse. Any other
// type is its own twin.
static inline irg_element irg_fp8_twin(irg_element element) {
  switch (element) {
    case IRG_F8E4M3:
    case IRG_F8E4M3FN: return IRG_F8E4M3FNUZ;
    case IRG_F8E4M3B11FNUZ:
    case IRG_F8E4M3FNUZ: return IRG_F8E4M3FN;
    case IRG_F8E5M2: return IRG_F8E5M2FNUZ;
    case IRG_F8E5M2FNUZ: return IRG_F8E5M2;
    default: return element;
  }
}

#endif
