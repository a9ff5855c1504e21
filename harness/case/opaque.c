#include "case/opaque.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "case/original.h"
#include "ir/builder.h"
#include "tensor/access.h"
#include "verdict/check.h"
#include "verdict/mismatch.h"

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

static irg_bounds default_bounds(irg_element element) {
  if (!irg_element_is(element, IRG_KIND_INEXACT)) return (irg_bounds){.given = true};
  int mantissa_bits = irg_elements[irg_element_part(element)].mantissa_bits;
  return (irg_bounds){true,
                      .atol = mantissa_bits > 10  ? 1e-4
                              : mantissa_bits > 7 ? 1e-3
                                                  : 1e-2,
                      .rtol = 1e-5, .ulp = mantissa_bits > 10 ? 0 : 1};
}

// NaN and infinity prove nothing, so they are let stand.
static bool accepts_zeros(irg_bounds bounds, const irg_tensor *expected) {
  irg_tensor *zeros = irg_tensor_zeros(expected->element, &expected->shape, &(irg_error){0});
  irg_verdict verdict = {.status = IRG_STATUS_PASS};
  for (int64_t i = 0; zeros && i < irg_tensor_scalar_count(expected); i++) {
    size_t width = irg_element_bytes(irg_element_part(expected->element));
    if (!isfinite(irg_tensor_number(expected, i)))
      memcpy((char *)zeros->data + i * width, (const char *)expected->data + i * width, width);
  }
  if (zeros) irg_bounds_judge(bounds, "", zeros, expected, &verdict);
  irg_tensor_release(zeros);
  return verdict.status == IRG_STATUS_PASS;
}

void irg_opaque_judge(irg_tensor *const *outputs, irg_tensor *const *expected, int count,
                      irg_bounds bounds, irg_verdict *verdict) {
  bool proves = false;
  irg_bounds widest = {0};
  for (int i = 0; i < count; i++) {
    if (!expected[i]) continue;
    char subject[32];
    (void)snprintf(subject, sizeof subject, "output %d", i);
    irg_bounds own = irg_bounds_or(bounds, default_bounds(expected[i]->element));
    if (own.atol >= widest.atol) widest = own;
    irg_verdict_require_type(verdict, subject, outputs[i], expected[i]->element,
                             &expected[i]->shape);
    if (!irg_shape_equal(&outputs[i]->shape, &expected[i]->shape)) continue;
    irg_bounds_judge(own, subject, outputs[i], expected[i], verdict);
    proves = proves || !accepts_zeros(own, expected[i]);
  }
  if (verdict->status == IRG_STATUS_PASS && !proves) {
    verdict->status = IRG_STATUS_WEAK;
    irg_verdict_add(verdict, "zeros would pass for every finite value");
  }
  irg_verdict_add(verdict, "irgate cannot interpret the module, so the bound was not derived: %s%s",
                  irg_bounds_label(widest, "", ", ").text, bounds.given ? "" : ", the default");
}
