#include "backends/adapter/submission.h"

#include <string.h>

#include "ir/builder.h"
#include "ir/decompose.h"
#include "ir/print.h"
#include "ir/refine.h"

static bool has_dynamic_arguments(const irg_function *function) {
  for (int i = 0; i < function->body.parameter_count; i++) {
    if (!irg_shape_is_static(&function->types[function->body.parameters[i]]->shape)) return true;
  }
  return false;
}

void irg_submit_original(const irg_backend_program *program, const irg_function *function,
                         irg_submission *out_submission) {
  *out_submission = (irg_submission){
      .is_original = true,
      .is_hlo = strcmp(program->original_format, "hlo") == 0,
      .is_for_iree = program->iree_text != NULL,
      .program = program,
      .entry = program->original_entry,
      .function = function,
      .is_dynamic = has_dynamic_arguments(function),
  };
  for (int line = 1; line < program->original_line; line++) {
    irg_text_append(&out_submission->text, "\n");
  }
  irg_text_append_view(&out_submission->text,
                       program->iree_text
                           ? (irg_view){program->iree_text, program->iree_length}
                           : (irg_view){program->original_text, program->original_length});
  for (int i = 0; i < (int)program->original_input_count; i++)
    IRG_PUSH(out_submission->arguments, i);
}

static bool refine(const irg_backend_program *program, irg_module *module) {
  irg_shape *shapes = IRG_ARENA_NEW(&module->arena, irg_shape, program->input_count);
  for (size_t i = 0; i < program->input_count; i++)
    shapes[i] = irg_shape_of_input(program->inputs[i]);
  return irg_refine_shapes(module, module->functions.items[0], shapes);
}

// The constant takes over the parameter's number.
static irg_op constant_for(irg_module *module, irg_value parameter,
                           const irg_backend_tensor *weight) {
  irg_shape shape = irg_shape_of_input(weight);
  irg_attribute *value = IRG_ARENA_NEW(&module->arena, irg_attribute, 1);
  value->key = IRG_ATTR_VALUE;
  value->tensor = irg_module_keep(module, irg_tensor_borrow(weight->element, &shape, weight->data));
  return (irg_op){IRG_OP_CONSTANT, .result_count = 1, .first_result = parameter,
                  .attribute_count = 1, .attributes = value};
}

static void choose_arguments(const irg_backend_program *program, irg_module *module,
                             bool constant_weights, irg_submission *submission) {
  irg_region *body = &module->functions.items[0]->body;
  irg_value *parameters = IRG_ARENA_NEW(&module->arena, irg_value, body->parameter_count);
  irg_op *ops = IRG_ARENA_NEW(&module->arena, irg_op, body->parameter_count + body->op_count);
  int op_count = 0;
  for (int i = 0; i < body->parameter_count; i++) {
    if (constant_weights && program->inputs[i]->data) {
      submission->is_tailored = true;
      ops[op_count++] = constant_for(module, body->parameters[i], program->inputs[i]);
    } else {
      parameters[submission->arguments.count] = body->parameters[i];
      IRG_PUSH(submission->arguments, i);
    }
  }
  for (int i = 0; i < body->op_count; i++) ops[op_count++] = body->ops[i];
  *body = (irg_region){
      submission->arguments.count, op_count, body->yield_count, parameters, ops, body->yields};
}

bool irg_submit_converted(const irg_backend_program *program, irg_module *module,
                          irg_conversion conversion, irg_submission *out_submission,
                          irg_error *error) {
  irg_function *function = module->functions.items[0];
  *out_submission = (irg_submission){
      .entry = "main", .function = function, .is_dynamic = has_dynamic_arguments(function)};
  if ((conversion.static_arguments && out_submission->is_dynamic) ||
      irg_decomposing_wants_sizes(function, conversion.for_iree)) {
    out_submission->is_tailored = true;
    out_submission->is_dynamic &= !refine(program, module);
  }
  IRG_TRY(irg_make_stablehlo(module, function, conversion.for_iree, error));
  choose_arguments(program, module, conversion.constant_weights, out_submission);
  (conversion.for_iree ? irg_print_for_iree : irg_print_program)(function, true,
                                                                 &out_submission->text);
  return true;
}

void irg_submission_free(irg_submission *submission) {
  free(submission->text.data);
  free(submission->arguments.items);
  *submission = (irg_submission){0};
}
