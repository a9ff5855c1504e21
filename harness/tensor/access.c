#include "tensor/access.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tensor/float_codec.h"

uint64_t irg_tensor_code(const irg_tensor *tensor, int64_t position) {
  switch (irg_element_bytes(irg_element_part(tensor->element))) {
    case 1: return ((const uint8_t *)tensor->data)[position];
    case 2: return ((const uint16_t *)tensor->data)[position];
    case 4: return ((const uint32_t *)tensor->data)[position];
    default: return ((const uint64_t *)tensor->data)[position];
  }
}

void irg_tensor_set_code(irg_tensor *tensor, int64_t position, uint64_t code) {
  const irg_element_info *part = &irg_elements[irg_element_part(tensor->element)];
  code &= UINT64_MAX >> (64 - part->bits);
  switch (part->bytes) {
    case 1: ((uint8_t *)tensor->data)[position] = (uint8_t)code; break;
    case 2: ((uint16_t *)tensor->data)[position] = (uint16_t)code; break;
    case 4: ((uint32_t *)tensor->data)[position] = (uint32_t)code; break;
    default: ((uint64_t *)tensor->data)[position] = code;
  }
}

#define LOAD_AS(type) \
  for (int64_t i = 0; i < count; i++) out_values[i] = ((const type *)tensor->data)[position + i]

#define STORE_AS(type, expression) \
  for (int64_t i = 0; i < count; i++) ((type *)data)[position + i] = (type)(expression)

void irg_tensor_load_integers(const irg_tensor *tensor, int64_t position, int64_t count,
                              uint64_t *restrict out_values) {
  const irg_element_info *info = &irg_elements[tensor->element];
  switch (info->bytes) {
    case 1: LOAD_AS(uint8_t); break;
    case 2: LOAD_AS(uint16_t); break;
    case 4: LOAD_AS(uint32_t); break;
    default: LOAD_AS(uint64_t); return;
  }
  if (info->kind != IRG_KIND_SIGNED) return;
  uint64_t sign = UINT64_C(1) << (info->bits - 1);
  for (int64_t i = 0; i < count; i++) out_values[i] = (out_values[i] ^ sign) - sign;
}

void irg_tensor_store_integers(irg_tensor *tensor, int64_t position, int64_t count,
                               const uint64_t *restrict values) {
  const irg_element_info *info = &irg_elements[tensor->element];
  void *data = tensor->data;
  uint64_t mask = UINT64_MAX >> (64 - info->bits);
  switch (info->bits) {
    case 1: STORE_AS(uint8_t, values[i] != 0); break;
    case 16: STORE_AS(uint16_t, values[i]); break;
    case 32: STORE_AS(uint32_t, values[i]); break;
    case 64: STORE_AS(uint64_t, values[i]); break;
    default: STORE_AS(uint8_t, values[i] & mask);
  }
}

IRG_VECTORIZED static void widen(const float *restrict values, int64_t count,
                                 double *restrict out_values) {
  for (int64_t i = 0; i < count; i++) out_values[i] = values[i];
}

IRG_VECTORIZED static bool has_nan(const float *values, int64_t count) {
  uint32_t nans = 0;
  for (int64_t i = 0; i < count; i++) nans |= (uint32_t)(values[i] != values[i]);
  return nans;
}

IRG_VECTORIZED static void narrow(const double *restrict values, int64_t count,
                                  float *restrict out_values) {
  for (int64_t i = 0; i < count; i++) out_values[i] = (float)values[i];
}

// By way of floats, unless that might quiet a NaN.
static void decode(const irg_tensor *tensor, int64_t position, int64_t count, double *out_values) {
  enum { FEWEST_FOR_VECTORS = 8 };
  float singles[256];
  for (int64_t done = 0; done < count; done += IRG_COUNT_OF(singles)) {
    int64_t length = IRG_MIN(count - done, IRG_COUNT_OF(singles));
    if (length >= FEWEST_FOR_VECTORS) {
      irg_floats_decode(tensor->element, irg_tensor_at(tensor, position + done), length, singles);
      widen(singles, length, out_values + done);
      if (!has_nan(singles, length)) continue;
    }
    for (int64_t i = done; i < done + length; i++)
      out_values[i] = irg_float_decode(tensor->element, irg_tensor_code(tensor, position + i));
  }
}

void irg_tensor_load_reals(const irg_tensor *tensor, int64_t position, int64_t count,
                           double *restrict out_values) {
  switch (irg_element_part(tensor->element)) {
    case IRG_F32: widen((const float *)tensor->data + position, count, out_values); break;
    case IRG_F64: LOAD_AS(double); break;
    default: decode(tensor, position, count, out_values);
  }
}

void irg_tensor_store_reals(irg_tensor *tensor, int64_t position, int64_t count,
                            const double *restrict values) {
  void *data = tensor->data;
  switch (irg_element_part(tensor->element)) {
    case IRG_F32: narrow(values, count, (float *)data + position); break;
    case IRG_F64: memcpy((double *)data + position, values, count * sizeof *values); break;
    default: irg_floats_encode(tensor->element, values, count, irg_tensor_at(tensor, position));
  }
}

int64_t irg_tensor_index(const irg_tensor *tensor, int64_t position) {
  const int64_t far = 4 * IRG_MAX_ELEMENTS;
  uint64_t value = 0;
  irg_tensor_load_integers(tensor, position, 1, &value);
  if (!irg_element_is(tensor->element, IRG_KIND_SIGNED))
    return (int64_t)IRG_MIN(value, (uint64_t)far);
  return IRG_CLAMP((int64_t)value, -far, far);
}

double irg_tensor_decoded_number(const irg_tensor *tensor, int64_t position) {
  if (irg_element_is(tensor->element, IRG_KIND_INEXACT)) {
    double real = 0;
    irg_tensor_load_reals(tensor, position, 1, &real);
    return real;
  }
  uint64_t value = 0;
  irg_tensor_load_integers(tensor, position, 1, &value);
  return irg_element_is(tensor->element, IRG_KIND_SIGNED) ? (double)(int64_t)value : (double)value;
}

irg_label irg_tensor_element_label(const irg_tensor *tensor, int64_t element_position) {
  irg_label label;
  uint8_t precision = irg_elements[irg_element_part(tensor->element)].mantissa_bits & 63;
  int digits = 2 + (precision + 1) * 3 / 10;
  uint64_t integer = 0;
  if (irg_element_is(tensor->element, IRG_KIND_BITS)) {
    irg_tensor_load_integers(tensor, element_position, 1, &integer);
  }
  switch (irg_elements[tensor->element].kind) {
    case IRG_KIND_BOOL: sprintf(label.text, "%s", integer ? "true" : "false"); break;
    case IRG_KIND_SIGNED: sprintf(label.text, "%" PRId64, (int64_t)integer); break;
    case IRG_KIND_UNSIGNED: sprintf(label.text, "%" PRIu64, integer); break;
    case IRG_KIND_FLOAT:
      snprintf(label.text, sizeof label.text, "%.*g", digits,
               irg_tensor_number(tensor, element_position));
      break;
    default:
      snprintf(label.text, sizeof label.text, "(%.*g, %.*g)", digits,
               irg_tensor_number(tensor, 2 * element_position), digits,
               irg_tensor_number(tensor, 2 * element_position + 1));
  }
  return label;
}

// As in MLIR, a signless integer may be written in its signed or its unsigned range.
static bool parse_code(irg_element element, const char *text, uint64_t *out_code) {
  bool negative = text[0] == '-';
  const char *digits = text + (negative || text[0] == '+');
  char *end = NULL;
  errno = 0;
  uint64_t magnitude = strtoull(digits, &end, strncmp(digits, "0x", 2) == 0 ? 16 : 10);
  if (errno || !isdigit((unsigned char)digits[0]) || *end) return false;
  uint64_t all_ones = UINT64_MAX >> (64 - irg_elements[element].bits);
  *out_code = negative ? -magnitude : magnitude;
  if (!negative) return magnitude <= all_ones;
  return irg_element_is(element, IRG_KIND_SIGNED | IRG_KIND_BOOL) && magnitude <= all_ones / 2 + 1;
}

static bool parse_any(irg_element element, const char *text, uint64_t *out_code) {
  if (element == IRG_BOOL && irg_view_among(irg_view_of(text), "true false")) {
    *out_code = text[0] == 't';
    return true;
  }
  if (!irg_element_is(element, IRG_KIND_FLOAT) || strncmp(text, "0x", 2) == 0) {
    return parse_code(element, text, out_code);
  }
  char *end = NULL;
  *out_code = irg_float_encode(element, strtod(text, &end));
  return end != text && !*end;
}

bool irg_tensor_parse_scalar(irg_tensor *tensor, int64_t position, irg_view text,
                             irg_error *error) {
  irg_element element = irg_element_part(tensor->element);
  char terminated[400];
  uint64_t code = 0;
  if (text.length < sizeof terminated) {
    memcpy(terminated, text.data, text.length);
    terminated[text.length] = '\0';
    if (parse_any(element, terminated, &code)) {
      irg_tensor_set_code(tensor, position, code);
      return true;
    }
  }
  return irg_fail(error, "'%.*s' is not a value of type %s", IRG_VIEW_ARGS(text),
                  irg_element_name(element));
}
