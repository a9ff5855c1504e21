#include "read/xla/call.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "read/mlir/cursor.h"

bool xla_is_hint(irg_view target) {
  return irg_view_among(target,
                        "Sharding LayoutConstraint MoveToHost MoveToDevice "
                        "annotate_device_placement AssumeGatherIndicesInBound "
                        "xla.sdy.FuncResultSharding xla.sdy.PropagationBarrier");
}

irg_view xla_setting(const xla_call *call, const char *name) {
  irg_view rest = call->config;
  irg_view_consume(&rest, "\"");
  irg_view_consume(&rest, "{");
  while (rest.length) {
    mlir_cursor entry = mlir_cursor_on(irg_view_split(&rest, ','));
    if (!mlir_accept_word(&entry, name) || !mlir_accept(&entry, "=")) continue;
    irg_view number = mlir_take_number(&entry);
    return number.length ? number : mlir_take_word(&entry);
  }
  return irg_view_of("");
}

bool xla_require_counts(xla_call *call, int operand_count, int result_count) {
  return (call->operand_count == operand_count && call->result_count == result_count) ||
         irg_fail(call->composer.error, "%.*s: takes %d operands and gives %d results",
                  IRG_VIEW_ARGS(call->target), operand_count, result_count);
}

bool xla_name_algorithm(irg_module *module, irg_view name, irg_element lhs, irg_element rhs,
                        irg_attribute *attributes, int *count) {
  static const struct {
    const char *name, *operands, *sums;  // The operands of "any_f8" stay what they are.
    int passes;
    bool is_imprecise;
  } known[] = {{"dot_any_f8_any_f8_f32", NULL, "f32", 1, false},
               {"dot_any_f8_any_f8_f32_fast_accum", NULL, "f32", 1, true},
               {"dot_f16_f16_f16", "f16", "f16", 1, false},
               {"dot_f16_f16_f32", "f16", "f32", 1, false},
               {"dot_bf16_bf16_bf16", "bf16", "bf16", 1, false},
               {"dot_bf16_bf16_f32", "bf16", "f32", 1, false},
               {"dot_bf16_bf16_f32_x3", "bf16", "f32", 3, false},
               {"dot_bf16_bf16_f32_x6", "bf16", "f32", 6, false},
               {"dot_bf16_bf16_f32_x9", "bf16", "f32", 9, false},
               {"dot_tf32_tf32_f32", "tf32", "f32", 1, false},
               {"dot_tf32_tf32_f32_x3", "tf32", "f32", 3, false},
               {"dot_f32_f32_f32", "f32", "f32", 1, false},
               {"dot_f64_f64_f64", "f64", "f64", 1, false}};
  static const irg_key type_keys[] = {IRG_ATTR_LHS_PRECISION_TYPE, IRG_ATTR_RHS_PRECISION_TYPE,
                                      IRG_ATTR_ACCUMULATION_TYPE};
  if (irg_view_among(name, "unset UNSET")) return true;
  for (int i = 0; i < IRG_COUNT_OF(known); i++) {
    if (strlen(known[i].name) != name.length ||
        strncasecmp(known[i].name, name.data, name.length) != 0)
      continue;
    const char *own = known[i].operands;
    IRG_TRY(own || (irg_elements[lhs].bits == 8 && irg_elements[rhs].bits == 8));
    const char *types[] = {own ? own : irg_elements[lhs].name, own ? own : irg_elements[rhs].name,
                           known[i].sums};
    const char **words = IRG_ARENA_COPY(&module->arena, types, 3);
    for (int k = 0; k < 3; k++) {
      attributes[(*count)++] =
          (irg_attribute){type_keys[k], .list.count = 1, .columns = 1, .words = words + k};
    }
    attributes[(*count)++] = irg_module_integer(module, IRG_ATTR_LHS_COMPONENT_COUNT, 1);
    attributes[(*count)++] = irg_module_integer(module, IRG_ATTR_RHS_COMPONENT_COUNT, 1);
    attributes[(*count)++] =
        irg_module_integer(module, IRG_ATTR_PRIMITIVE_OPERATIONS, known[i].passes);
    attributes[(*count)++] =
        irg_module_integer(module, IRG_ATTR_IMPRECISE_ACCUMULATION, known[i].is_imprecise);
    return true;
  }
  return false;
}

// Where XLA falls back on a sort, nothing is approximate. The last half of the operands only pads.
static bool lower_approx_top_k(xla_call *call) {
  irg_composer *composer = &call->composer;
  int count = call->result_count;
  IRG_TRY(xla_require_counts(call, 2 * IRG_MAX(count, 1), IRG_MAX(count, 1)));
  bool recalls_all = irg_view_among(xla_setting(call, "recall_target"), "1.0 1.000000e+00") &&
                     irg_view_is(xla_setting(call, "aggregate_to_topk"), "true");
  if (!irg_view_is(xla_setting(call, "is_fallback"), "true") && !recalls_all)
    return xla_refuse(call, "where it approximates");
  irg_view digit = xla_setting(call, "reduction_dim");
  int dimension = digit.length == 1 && isdigit((unsigned char)*digit.data) ? *digit.data - '0' : -1;
  irg_types types = {0};
  bool fits = call->comparator && dimension >= 0;
  for (int i = 0; i < count; i++) {
    IRG_PUSH(types, compose_type(composer, call->operands[i]));
    fits &= dimension < types.items[i]->shape.rank && dimension < call->result_types[i]->shape.rank;
  }
  if (fits) {
    irg_attribute along =
        irg_module_integer(composer->builder->module, IRG_ATTR_DIMENSION, dimension);
    irg_op sort = {IRG_OP_SORT,
                   composer->location,
                   count,
                   count,
                   1,
                   1,
                   .operands = call->operands,
                   .attributes = &along,
                   .regions = call->comparator};
    irg_value first = irg_builder_add(composer->builder, &sort, types.items);
    for (int i = 0; i < count; i++) {
      IRG_PUSH(*call->results, compose_slice(composer, first + i, dimension, 0,
                                             call->result_types[i]->shape.dims[dimension]));
    }
  }
  free(types.items);
  return fits ||
         irg_fail(composer->error, "ApproxTopK: needs a comparator, and a reduction_dim in range");
}

// One that gives no data, as that of jax.debug.print, can change no output.
static bool drop_callback(xla_call *call) {
  irg_composer *composer = &call->composer;
  for (int i = 0; i < call->result_count; i++) {
    if (call->result_types[i]->kind != IRG_TYPE_TOKEN)
      return xla_refuse(call, "with results, which Python code computes");
    IRG_PUSH(*call->results, irg_builder_emit(composer->builder, IRG_OP_AFTER_ALL,
                                              composer->location, NULL, 0, NULL, &irg_token_type));
  }
  composer->builder->module->omissions |= IRG_OMITS_CALLBACKS;
  return true;
}

static bool lower_on_tensors(xla_call *call, bool (*lower)(xla_call *call)) {
  irg_composer *composer = &call->composer;
  for (int i = 0; i < call->operand_count + call->result_count; i++) {
    const irg_type *type = i < call->operand_count ? compose_type(composer, call->operands[i])
                                                   : call->result_types[i - call->operand_count];
    if (!compose_takes(type)) return xla_refuse(call, "but on plain tensors of static shape");
  }
  IRG_TRY(lower(call) && !composer->failed);
  for (int i = 0; i < call->result_count; i++) {
    const irg_type *actual = compose_type(composer, call->results->items[i]);
    if (irg_types_agree(actual, call->result_types[i])) continue;
    return irg_fail(composer->error, "%.*s: gives %s, but is declared to give %s",
                    IRG_VIEW_ARGS(call->target), irg_type_label(actual).text,
                    irg_type_label(call->result_types[i]).text);
  }
  return true;
}

bool xla_lower_call(xla_call *call) {
  static const struct {
    const char *targets;
    bool (*lower)(xla_call *call);
  } known[] = {
      {"lapack_spotrf_ffi lapack_dpotrf_ffi lapack_cpotrf_ffi lapack_zpotrf_ffi", xla_lower_potrf},
      {"lapack_strsm_ffi lapack_dtrsm_ffi lapack_ctrsm_ffi lapack_ztrsm_ffi", xla_lower_trsm},
      {"lapack_sgetrf_ffi lapack_dgetrf_ffi lapack_cgetrf_ffi lapack_zgetrf_ffi", xla_lower_getrf},
      {"__cublas$gemm __cublas$lt$matmul __cublas$lt$matmul$f8", xla_lower_gemm},
      {"ApproxTopK", lower_approx_top_k}};
  for (int i = 0; i < IRG_COUNT_OF(known); i++) {
    if (irg_view_among(call->target, known[i].targets))
      return lower_on_tensors(call, known[i].lower);
  }
  if (irg_view_among(call->target,
                     "xla_python_cpu_callback xla_python_gpu_callback xla_ffi_python_cpu_callback "
                     "xla_ffi_python_gpu_callback xla_ffi_partitioned_python_cpu_callback "
                     "xla_ffi_partitioned_python_gpu_callback")) {
    return drop_callback(call);
  }
  return irg_unsupported(call->composer.error, "the custom call %s%.*s is not supported",
                         call->minor_dimension < 0 ? "@" : "", IRG_VIEW_ARGS(call->target));
}
