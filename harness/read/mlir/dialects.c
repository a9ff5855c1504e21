// What each op name means: the op table's own names, and those of other dialects and other years.
#include <string.h>

#include "read/mlir/iree/iree.h"

static const mlir_row *const tables[] = {
    iree_arith_ops,    iree_math_ops,      iree_affine_ops,        iree_tensor_ops,
    iree_slice_ops,    iree_pack_ops,      iree_scf_ops,           iree_linalg_ops,
    iree_named_ops,    iree_attention_ops, iree_runtime_ops,       iree_dispatch_ops,
    iree_ordering_ops, iree_indexed_ops,   iree_arithmetic_ext_ops};

// A name without a dialect here is one of StableHLO, MHLO or CHLO, which share most of their ops.
static const struct {
  const char *names;
  irg_opcode opcode;
  mlir_lowering *lower;
} other_names[] = {
    {"constant std.constant arith.constant sdy.constant", IRG_OP_CONSTANT, mlir_lower_constant},
    {"util.unfoldable_constant iree.unfoldable_constant flow.tensor.constant "
     "flow.tensor.dynamic_constant",
     IRG_OP_TEST_DATA, mlir_lower_constant},
    {"constant_like", IRG_OP_CONSTANT, mlir_lower_constant_like},
    {"call std.call util.call composite", IRG_OP_CALL, mlir_lower_directly},
    {"custom_call", IRG_OP_CALL, mlir_lower_custom_call},
    {"create_token", IRG_OP_AFTER_ALL, mlir_lower_directly},
    {"async_done", IRG_OP_GET_TUPLE_ELEMENT, mlir_lower_async_done},
    {"broadcast", IRG_OP_BROADCAST_IN_DIM, mlir_lower_broadcast},
    {"dot", IRG_OP_DOT_GENERAL, mlir_lower_dot},
    {"dynamic_conv", IRG_OP_DYNAMIC_CONV, mlir_lower_dynamic_conv},
    {"conv", IRG_OP_CONVOLUTION, mlir_lower_directly},
    {"einsum", IRG_OP_DOT_GENERAL, mlir_lower_einsum},
    {"rng_uniform rng_normal", IRG_OP_RNG, mlir_lower_named_rng},
    {"topk", IRG_OP_TOP_K, mlir_lower_top_k},
    {"torch_index_select", IRG_OP_GATHER, mlir_lower_index_select},
    {"util.optimization_barrier util.do_not_optimize iree.do_not_optimize",
     IRG_OP_OPTIMIZATION_BARRIER, mlir_lower_directly},
    {"linalg.tensor_expand_shape linalg.tensor_collapse_shape linalg.tensor_reshape",
     IRG_OP_RESHAPE, mlir_lower_without_attributes},
    {"copy hal.tensor.cast "
     "flow.variable.load.indirect util.global.load.indirect",
     IRG_OP_CAST, mlir_lower_without_attributes},
    {"sdy.sharding_constraint sdy.reshard sdy.propagation_barrier sdy.data_flow_edge "
     "sdy.sharding_group sdy.all_gather sdy.all_slice sdy.all_to_all sdy.all_reduce "
     "sdy.collective_permute sdy.reduce_scatter",
     IRG_OP_CAST, mlir_lower_shardy},
    {"sdy.manual_computation", IRG_OP_ON_DEVICES, mlir_lower_shardy},
    {"flow.variable.load flow.variable.address util.global.load util.global.address "
     "ml_program.global_load ml_program.global_load_const",
     IRG_OP_CALL, mlir_lower_global_load},
    {"check.expect_eq check.expect_eq_const check.expect_almost_eq check.expect_almost_eq_const "
     "check.expect_close check.expect_true check.expect_false check.expect_all_true",
     IRG_OP_CHECK, mlir_lower_check},
};

// Strips the dialect if it is one of the HLO family.
static bool strip_hlo_dialect(irg_view *name) {
  return irg_view_consume(name, "stablehlo.") || irg_view_consume(name, "mhlo.") ||
         irg_view_consume(name, "chlo.");
}

static void learn(mlir_parser *parser, irg_view names, mlir_meaning meaning) {
  while (names.length)
    irg_map_put(&parser->meanings_by_name, irg_view_split(&names, ' '), parser->meanings.count);
  IRG_PUSH(parser->meanings, meaning);
}

void mlir_learn_dialects(mlir_parser *parser) {
  for (irg_opcode opcode = 0; opcode < IRG_OP_COUNT; opcode++) {
    irg_view name = irg_view_of(irg_ops[opcode].name);
    strip_hlo_dialect(&name);
    // No text may hold our own ops, but for those that our printer writes.
    if (!irg_view_starts_with(name, "irgate.") || opcode == IRG_OP_PROCESS_GRID ||
        opcode == IRG_OP_OPAQUE)
      learn(parser, name, (mlir_meaning){opcode, mlir_lower_directly, NULL});
  }
  for (int i = 0; i < IRG_COUNT_OF(other_names); i++) {
    learn(parser, irg_view_of(other_names[i].names),
          (mlir_meaning){other_names[i].opcode, other_names[i].lower, NULL});
  }
  for (int i = 0; i < IRG_COUNT_OF(tables); i++) {
    for (const mlir_row *row = tables[i]; row->names; row++) {
      learn(parser, irg_view_of(row->names),
            (mlir_meaning){IRG_OP_GENERIC, mlir_lower_by_row, row});
    }
  }
}

// Early MHLO had hyphens where later names have underscores.
static irg_view without_hyphens(mlir_parser *parser, irg_view name) {
  if (!irg_view_contains(name, "-")) return name;
  char *copy = irg_arena_text(&parser->scratch, name.data, name.length);
  for (char *hyphen = strchr(copy, '-'); hyphen; hyphen = strchr(hyphen, '-')) *hyphen = '_';
  return (irg_view){copy, name.length};
}

bool mlir_find_meaning(mlir_parser *parser, irg_view name, irg_location location,
                       mlir_meaning *out_meaning) {
  irg_view key = without_hyphens(parser, name);
  bool broadcasts = irg_view_consume(&key, "chlo.broadcast_");
  if (!broadcasts && !strip_hlo_dialect(&key) && !irg_view_contains(key, ".") &&
      !irg_view_among(key, "constant call")) {
    return mlir_fail_at(parser, location, "expected an op, but found '%.*s'", IRG_VIEW_ARGS(name));
  }
  int found = irg_map_get(&parser->meanings_by_name, key);
  bool is_respelled = !irg_view_equal(key, name);  // The ops of a table never are.
  if (found != IRG_ABSENT && !(is_respelled && parser->meanings.items[found].row)) {
    *out_meaning = parser->meanings.items[found];
    if (broadcasts) out_meaning->lower = mlir_lower_broadcasting;
    if (!broadcasts || irg_opcode_has(out_meaning->opcode, IRG_TRAIT_ELEMENTWISE)) return true;
  }
  return mlir_unsupported_at(parser, location, "the op %.*s is not supported", IRG_VIEW_ARGS(name));
}
