#include "tensor/element.h"

#define WHOLE(name, kind, bits) \
  { name, IRG_KIND_##kind, bits, IRG_CEIL_DIV(bits, 8), 0, 0, 0, IRG_SPECIALS_NONE }
#define FLOAT(name, bits, exponent, mantissa, bias, specials)                    \
  {                                                                              \
    name, IRG_KIND_FLOAT, bits, IRG_CEIL_DIV(bits, 8), exponent, mantissa, bias, \
        IRG_SPECIALS_##specials                                                  \
  }

const irg_element_info irg_elements[IRG_ELEMENT_COUNT] = {
    [IRG_BOOL] = WHOLE("i1", BOOL, 1),
    [IRG_I2] = WHOLE("i2", SIGNED, 2),
    [IRG_I4] = WHOLE("i4", SIGNED, 4),
    [IRG_I8] = WHOLE("i8", SIGNED, 8),
    [IRG_I16] = WHOLE("i16", SIGNED, 16),
    [IRG_I32] = WHOLE("i32", SIGNED, 32),
    [IRG_I64] = WHOLE("i64", SIGNED, 64),
    [IRG_U2] = WHOLE("ui2", UNSIGNED, 2),
    [IRG_U4] = WHOLE("ui4", UNSIGNED, 4),
    [IRG_U8] = WHOLE("ui8", UNSIGNED, 8),
    [IRG_U16] = WHOLE("ui16", UNSIGNED, 16),
    [IRG_U32] = WHOLE("ui32", UNSIGNED, 32),
    [IRG_U64] = WHOLE("ui64", UNSIGNED, 64),
    [IRG_F4E2M1FN] = FLOAT("f4E2M1FN", 4, 2, 1, 1, NONE),
    [IRG_F6E2M3FN] = FLOAT("f6E2M3FN", 6, 2, 3, 1, NONE),
    [IRG_F6E3M2FN] = FLOAT("f6E3M2FN", 6, 3, 2, 3, NONE),
    [IRG_F8E3M4] = FLOAT("f8E3M4", 8, 3, 4, 3, IEEE),
    [IRG_F8E4M3] = FLOAT("f8E4M3", 8, 4, 3, 7, IEEE),
    [IRG_F8E4M3FN] = FLOAT("f8E4M3FN", 8, 4, 3, 7, NAN_ALL_ONES),
    [IRG_F8E4M3FNUZ] = FLOAT("f8E4M3FNUZ", 8, 4, 3, 8, NAN_SIGN_ONLY),
    [IRG_F8E4M3B11FNUZ] = FLOAT("f8E4M3B11FNUZ", 8, 4, 3, 11, NAN_SIGN_ONLY),
    [IRG_F8E5M2] = FLOAT("f8E5M2", 8, 5, 2, 15, IEEE),
    [IRG_F8E5M2FNUZ] = FLOAT("f8E5M2FNUZ", 8, 5, 2, 16, NAN_SIGN_ONLY),
    [IRG_F8E8M0FNU] = FLOAT("f8E8M0FNU", 8, 8, 0, 127, EXPONENT_ONLY),
    [IRG_BF16] = FLOAT("bf16", 16, 8, 7, 127, IEEE),
    [IRG_F16] = FLOAT("f16", 16, 5, 10, 15, IEEE),
    [IRG_F32] = FLOAT("f32", 32, 8, 23, 127, IEEE),
    [IRG_F64] = FLOAT("f64", 64, 11, 52, 1023, IEEE),
    [IRG_C64] = WHOLE("complex<f32>", COMPLEX, 64),
    [IRG_C128] = WHOLE("complex<f64>", COMPLEX, 128),
};

bool irg_element_from_name(irg_view name, irg_element *out_element) {
  if (irg_view_is(name, "index")) name = irg_view_of("i64");
  if (irg_view_starts_with(name, "si")) irg_view_consume(&name, "s");
  // Backwards, because the common types come last.
  for (int element = IRG_ELEMENT_COUNT - 1; element >= 0; element--) {
    if (!irg_view_is(name, irg_elements[element].name)) continue;
    *out_element = element;
    return true;
  }
  return false;
}

int64_t irg_element_min(irg_element element) {
  return irg_element_is(element, IRG_KIND_SIGNED) ? -(int64_t)irg_element_max(element) - 1 : 0;
}

uint64_t irg_element_max(irg_element element) {
  return UINT64_MAX >> (64 - irg_elements[element].bits + irg_element_is(element, IRG_KIND_SIGNED));
}
