#include "case/opaque.h"

#include <math.h>
#include <stdio.h>

#include "case/original.h"
#include "ir/builder.h"
#include "tensor/access.h"
#include "tensor/float_codec.h"
#include "verdict/check.h"
#include "verdict/mismatch.h"
#include "verdict/sharpness.h"

typedef struct {
  irg_builder builder;
  irg_values operands;
} stand_in;

static void add_weight(const irg_op *named_weight, const irg_type *type, void *context) {
  stand_in *self = context;
  IRG_PUSH(self->operands, irg_builder_add(&self->builder, named_weight, &type));
}

// The stand-in borrows the module's types, which extraction copies.
bool irg_opaque_program(const irg_module *module, const irg_function *entry,
                        irg_program *out_program) {
  const irg_region *signature = &entry->body;
  IRG_TRY(entry->types && signature->yield_count);
  stand_in self = {.builder.module = irg_module_new()};
  irg_builder *builder = &self.builder;
  irg_builder_open_region(builder);
  for (int i = 0; i < signature->parameter_count; i++)
    IRG_PUSH(self.operands, irg_builder_value(builder, entry->types[signature->parameters[i]]));
  irg_visit_named_weights(module, add_weight, &self);
  const irg_type **types = IRG_NEW(const irg_type *, signature->yield_count);
  irg_value *results = IRG_NEW(irg_value, signature->yield_count);
  for (int i = 0; i < signature->yield_count; i++) types[i] = entry->types[signature->yields[i]];
  irg_op op = {IRG_OP_OPAQUE, entry->location, self.operands.count, signature->yield_count,
               .operands = self.operands.items};
  irg_value first = irg_builder_add(builder, &op, types);
  for (int i = 0; i < op.result_count; i++) results[i] = first + i;
  irg_function *function =
      irg_module_add_function(builder->module, irg_view_of("main"), entry->location);
  irg_builder_finish(builder,
                     irg_builder_close_region(builder, self.operands.items,
                                              signature->parameter_count, results, op.result_count),
                     function);
  bool ok = irg_program_extract(builder->module, function, out_program, &(irg_error){0});
  free(results);
  free(types);
  free(self.operands.items);
  irg_builder_discard(builder);
  irg_module_free(builder->module);
  return ok;
}

// Of its finite values.
static double largest_magnitude(const irg_tensor *tensor) {
  double largest = 0;
  for (int64_t i = 0; i < irg_tensor_scalar_count(tensor); i++) {
    double magnitude = fabs(irg_tensor_number(tensor, i));
    if (isfinite(magnitude)) largest = fmax(largest, magnitude);
  }
  return largest;
}

static irg_bounds default_bounds(irg_element element, double largest) {
  if (!irg_element_is(element, IRG_KIND_INEXACT)) return (irg_bounds){.given = true};
  int mantissa_bits = irg_elements[irg_element_part(element)].mantissa_bits;
  double atol = mantissa_bits > 10 ? 1e-4 : mantissa_bits > 7 ? 1e-3 : 1e-2;
  // The small values of a large result carry its errors.
  double decade = largest >= 100 ? pow(10, floor(log10(largest)) - 1) : 1;
  return (irg_bounds){true, .atol = atol * decade, .rtol = 1e-5, .ulp = mantissa_bits > 10 ? 0 : 1};
}

// A relative error shows first in the largest value.
static double least_detected(irg_bounds bounds, irg_element element, double largest) {
  double steps = bounds.ulp * irg_float_ulp(irg_element_part(element), largest);
  return fmax(bounds.atol + bounds.rtol * largest, steps) / largest;
}

void irg_opaque_judge(irg_tensor *const *outputs, irg_tensor *const *expected, int count,
                      irg_bounds bounds, irg_verdict *verdict) {
  bool proves = false;
  irg_bounds widest = {0};
  verdict->detects = NAN;
  for (int i = 0; i < count; i++) {
    if (!expected[i]) continue;
    char subject[32];
    (void)snprintf(subject, sizeof subject, "output %d", i);
    irg_element element = expected[i]->element;
    double largest = largest_magnitude(expected[i]);
    irg_bounds own = irg_bounds_or(bounds, default_bounds(element, largest));
    if (own.atol >= widest.atol) widest = own;
    irg_verdict_require_type(verdict, subject, outputs[i], element, &expected[i]->shape);
    if (!irg_shape_equal(&outputs[i]->shape, &expected[i]->shape)) continue;
    irg_bounds_judge(own, subject, outputs[i], expected[i], verdict);
    proves |= largest > own.atol;
    if (largest > 0 && irg_element_is(element, IRG_KIND_INEXACT))
      verdict->detects = fmax(verdict->detects, least_detected(own, element, largest));
  }
  if (verdict->status == IRG_STATUS_PASS && (!proves || verdict->detects >= IRG_BLUNT)) {
    verdict->status = IRG_STATUS_WEAK;
    irg_verdict_add(verdict,
                    "the bound is blunt: the expected values are too small for it, or not finite");
  }
  irg_verdict_add(verdict, "irgate cannot interpret the module, so the bound was not derived: %s%s",
                  irg_bounds_label(widest, "", ", ").text, bounds.given ? "" : ", the default");
}
