// Every op, one row each. The readers, the verifier and the printer are driven by this table.
//
//   X(OPCODE, name, operands, results, regions, kinds of operand 0, traits, shape rule, attributes)
//
// A count of MANY is variadic. NEED marks a required attribute and MAY an optional one.
#ifndef IRGATE_IR_OP_TABLE_H
#define IRGATE_IR_OP_TABLE_H

// clang-format off
#define IRG_UNARY_OP(X, opcode, name, kinds) \
  X(opcode, name, 1, 1, 0, kinds, ELEMENTWISE, same_type, NO_ATTRIBUTES)
#define IRG_BINARY_OP(X, opcode, name, kinds) \
  X(opcode, name, 2, 1, 0, kinds, ELEMENTWISE, same_type, NO_ATTRIBUTES)

#define IRG_ELEMENTWISE_OPS(X) \
  IRG_UNARY_OP(X, CBRT,                    "stablehlo.cbrt",                   INEXACT) \
  IRG_UNARY_OP(X, CEIL,                    "stablehlo.ceil",                   FLOAT) \
  IRG_UNARY_OP(X, COSINE,                  "stablehlo.cosine",                 INEXACT) \
  IRG_UNARY_OP(X, COUNT_LEADING_ZEROS,     "stablehlo.count_leading_zeros",    INTEGER) \
  IRG_UNARY_OP(X, EXPONENTIAL,             "stablehlo.exponential",            INEXACT) \
  IRG_UNARY_OP(X, EXPONENTIAL_MINUS_ONE,   "stablehlo.exponential_minus_one",  INEXACT) \
  IRG_UNARY_OP(X, FLOOR,                   "stablehlo.floor",                  FLOAT) \
  IRG_UNARY_OP(X, LOG,                     "stablehlo.log",                    INEXACT) \
  IRG_UNARY_OP(X, LOG_PLUS_ONE,            "stablehlo.log_plus_one",           INEXACT) \
  IRG_UNARY_OP(X, LOGISTIC,                "stablehlo.logistic",               INEXACT) \
  IRG_UNARY_OP(X, NEGATE,                  "stablehlo.negate",                 NUMBER) \
  IRG_UNARY_OP(X, NOT,                     "stablehlo.not",                    BITS) \
  IRG_UNARY_OP(X, POPCNT,                  "stablehlo.popcnt",                 INTEGER) \
  IRG_UNARY_OP(X, ROUND_NEAREST_AFZ,       "stablehlo.round_nearest_afz",      FLOAT) \
  IRG_UNARY_OP(X, ROUND_NEAREST_EVEN,      "stablehlo.round_nearest_even",     FLOAT) \
  IRG_UNARY_OP(X, RSQRT,                   "stablehlo.rsqrt",                  INEXACT) \
  IRG_UNARY_OP(X, SIGN,                    "stablehlo.sign",                   NEGATABLE) \
  IRG_UNARY_OP(X, SINE,                    "stablehlo.sine",                   INEXACT) \
  IRG_UNARY_OP(X, SQRT,                    "stablehlo.sqrt",                   INEXACT) \
  IRG_UNARY_OP(X, TAN,                     "stablehlo.tan",                    INEXACT) \
  IRG_UNARY_OP(X, TANH,                    "stablehlo.tanh",                   INEXACT) \
  IRG_UNARY_OP(X, ACOS,                    "chlo.acos",                        INEXACT) \
  IRG_UNARY_OP(X, ACOSH,                   "chlo.acosh",                       INEXACT) \
  IRG_UNARY_OP(X, ASIN,                    "chlo.asin",                        INEXACT) \
  IRG_UNARY_OP(X, ASINH,                   "chlo.asinh",                       INEXACT) \
  IRG_UNARY_OP(X, ATAN,                    "chlo.atan",                        INEXACT) \
  IRG_UNARY_OP(X, ATANH,                   "chlo.atanh",                       INEXACT) \
  IRG_UNARY_OP(X, BESSEL_I1E,              "chlo.bessel_i1e",                  FLOAT) \
  IRG_UNARY_OP(X, CONJ,                    "chlo.conj",                        INEXACT) \
  IRG_UNARY_OP(X, COSH,                    "chlo.cosh",                        INEXACT) \
  IRG_UNARY_OP(X, DIGAMMA,                 "chlo.digamma",                     FLOAT) \
  IRG_UNARY_OP(X, ERF,                     "chlo.erf",                         FLOAT) \
  IRG_UNARY_OP(X, ERF_INV,                 "chlo.erf_inv",                     FLOAT) \
  IRG_UNARY_OP(X, ERFC,                    "chlo.erfc",                        FLOAT) \
  IRG_UNARY_OP(X, LGAMMA,                  "chlo.lgamma",                      FLOAT) \
  IRG_UNARY_OP(X, SINH,                    "chlo.sinh",                        INEXACT) \
  IRG_UNARY_OP(X, SQUARE,                  "chlo.square",                      NUMBER) \
  IRG_BINARY_OP(X, ADD,                    "stablehlo.add",                    ANY) \
  IRG_BINARY_OP(X, AND,                    "stablehlo.and",                    BITS) \
  IRG_BINARY_OP(X, ATAN2,                  "stablehlo.atan2",                  INEXACT) \
  IRG_BINARY_OP(X, DIVIDE,                 "stablehlo.divide",                 NUMBER) \
  IRG_BINARY_OP(X, MAXIMUM,                "stablehlo.maximum",                ANY) \
  IRG_BINARY_OP(X, MINIMUM,                "stablehlo.minimum",                ANY) \
  IRG_BINARY_OP(X, MULTIPLY,               "stablehlo.multiply",               ANY) \
  IRG_BINARY_OP(X, OR,                     "stablehlo.or",                     BITS) \
  IRG_BINARY_OP(X, POWER,                  "stablehlo.power",                  NUMBER) \
  IRG_BINARY_OP(X, REMAINDER,              "stablehlo.remainder",              NUMBER) \
  IRG_BINARY_OP(X, SHIFT_LEFT,             "stablehlo.shift_left",             INTEGER) \
  IRG_BINARY_OP(X, SHIFT_RIGHT_ARITHMETIC, "stablehlo.shift_right_arithmetic", INTEGER) \
  IRG_BINARY_OP(X, SHIFT_RIGHT_LOGICAL,    "stablehlo.shift_right_logical",    INTEGER) \
  IRG_BINARY_OP(X, SUBTRACT,               "stablehlo.subtract",               NUMBER) \
  IRG_BINARY_OP(X, XOR,                    "stablehlo.xor",                    BITS) \
  IRG_BINARY_OP(X, MULHI,                  "chlo.mulhi",                       INTEGER) \
  IRG_BINARY_OP(X, NEXT_AFTER,             "chlo.next_after",                  FLOAT) \
  IRG_BINARY_OP(X, POLYGAMMA,              "chlo.polygamma",                   FLOAT) \
  IRG_BINARY_OP(X, ZETA,                   "chlo.zeta",                        FLOAT) \
  X(ABS,              "stablehlo.abs",              1, 1, 0, NEGATABLE, ELEMENTWISE, to_part,   NO_ATTRIBUTES) \
  X(REAL,             "stablehlo.real",             1, 1, 0, INEXACT,   ELEMENTWISE, to_part,   NO_ATTRIBUTES) \
  X(IMAG,             "stablehlo.imag",             1, 1, 0, INEXACT,   ELEMENTWISE, to_part,   NO_ATTRIBUTES) \
  X(COMPLEX,          "stablehlo.complex",          2, 1, 0, FLOAT,     ELEMENTWISE, to_complex, NO_ATTRIBUTES) \
  X(IS_FINITE,        "stablehlo.is_finite",        1, 1, 0, FLOAT,     ELEMENTWISE, predicate, NO_ATTRIBUTES) \
  X(IS_INF,           "chlo.is_inf",                1, 1, 0, FLOAT,     ELEMENTWISE, predicate, NO_ATTRIBUTES) \
  X(IS_NEG_INF,       "chlo.is_neg_inf",            1, 1, 0, FLOAT,     ELEMENTWISE, predicate, NO_ATTRIBUTES) \
  X(IS_POS_INF,       "chlo.is_pos_inf",            1, 1, 0, FLOAT,     ELEMENTWISE, predicate, NO_ATTRIBUTES) \
  X(COMPARE,          "stablehlo.compare",          2, 1, 0, ANY,       ELEMENTWISE, compare,   NEED(DIRECTION), MAY(COMPARE_TYPE)) \
  X(SELECT,           "stablehlo.select",           3, 1, 0, BOOL,      ELEMENTWISE, select,    NO_ATTRIBUTES) \
  X(CLAMP,            "stablehlo.clamp",            3, 1, 0, ANY,       ELEMENTWISE, clamp,     NO_ATTRIBUTES) \
  X(CONVERT,          "stablehlo.convert",          1, 1, 0, ANY,       ELEMENTWISE, convert,   NO_ATTRIBUTES) \
  X(REDUCE_PRECISION, "stablehlo.reduce_precision", 1, 1, 0, FLOAT,     ELEMENTWISE, reduce_precision, NEED(EXPONENT_BITS), NEED(MANTISSA_BITS)) \
  X(UNIFORM_QUANTIZE,   "stablehlo.uniform_quantize",   1, 1, 0, FLOAT, ELEMENTWISE, quantize,   NO_ATTRIBUTES) \
  X(UNIFORM_DEQUANTIZE, "stablehlo.uniform_dequantize", 1, 1, 0, FLOAT, ELEMENTWISE, dequantize, NO_ATTRIBUTES)

#define IRG_DOT_ATTRIBUTES \
  MAY(LHS_BATCHING), MAY(RHS_BATCHING), MAY(LHS_CONTRACTING), MAY(RHS_CONTRACTING), MAY(PRECISION)
#define IRG_ALGORITHM_ATTRIBUTES \
  MAY(LHS_PRECISION_TYPE), MAY(RHS_PRECISION_TYPE), MAY(ACCUMULATION_TYPE), MAY(LHS_COMPONENT_COUNT), \
  MAY(RHS_COMPONENT_COUNT), MAY(PRIMITIVE_OPERATIONS), MAY(IMPRECISE_ACCUMULATION)
#define IRG_CONVOLUTION_ATTRIBUTES \
  MAY(INPUT_BATCH), MAY(INPUT_FEATURE), MAY(INPUT_SPATIAL), MAY(KERNEL_INPUT_FEATURE), \
  MAY(KERNEL_OUTPUT_FEATURE), MAY(KERNEL_SPATIAL), MAY(OUTPUT_BATCH), MAY(OUTPUT_FEATURE), \
  MAY(OUTPUT_SPATIAL), MAY(WINDOW_STRIDES), MAY(PADDING), MAY(LHS_DILATION), MAY(RHS_DILATION), \
  MAY(WINDOW_REVERSAL), NEED(FEATURE_GROUP_COUNT), NEED(BATCH_GROUP_COUNT), MAY(PRECISION)
#define IRG_GATHER_ATTRIBUTES \
  MAY(OFFSET_DIMS), MAY(COLLAPSED_SLICE_DIMS), MAY(OPERAND_BATCHING), MAY(START_INDICES_BATCHING), \
  MAY(START_INDEX_MAP), MAY(INDEX_VECTOR_DIM), MAY(INDICES_ARE_SORTED)
#define IRG_SCATTER_ATTRIBUTES \
  MAY(UPDATE_WINDOW_DIMS), MAY(INSERTED_WINDOW_DIMS), MAY(INPUT_BATCHING), MAY(SCATTER_INDICES_BATCHING), \
  MAY(SCATTER_DIMS_TO_OPERAND), MAY(INDEX_VECTOR_DIM), MAY(INDICES_ARE_SORTED), MAY(UNIQUE_INDICES)
#define IRG_WINDOW_ATTRIBUTES MAY(WINDOW_DIMENSIONS), MAY(WINDOW_STRIDES), MAY(PADDING)
#define IRG_CHANNEL_ATTRIBUTES MAY(CHANNEL_ID), MAY(CHANNEL_TYPE)
#define IRG_GROUP_ATTRIBUTES NEED(REPLICA_GROUPS), IRG_CHANNEL_ATTRIBUTES

#define IRG_MOVEMENT_OPS(X) \
  X(CONSTANT,             "stablehlo.constant",             0,    1, 0, ANY, MOVES, constant,         MAY(VALUE)) \
  X(IOTA,                 "stablehlo.iota",                 0,    1, 0, ANY, NONE,  iota,             NEED(IOTA_DIMENSION)) \
  X(BITCAST_CONVERT,      "stablehlo.bitcast_convert",      1,    1, 0, ANY, MOVES, bitcast_convert,  NO_ATTRIBUTES) \
  X(BROADCAST_IN_DIM,     "stablehlo.broadcast_in_dim",     1,    1, 0, ANY, MOVES, broadcast_in_dim, NEED(BROADCAST_DIMENSIONS)) \
  X(CONCATENATE,          "stablehlo.concatenate",          MANY, 1, 0, ANY, MOVES, concatenate,      NEED(DIMENSION)) \
  X(DYNAMIC_SLICE,        "stablehlo.dynamic_slice",        MANY, 1, 0, ANY, MOVES, dynamic_slice,    NEED(SLICE_SIZES)) \
  X(DYNAMIC_UPDATE_SLICE, "stablehlo.dynamic_update_slice", MANY, 1, 0, ANY, MOVES, dynamic_update_slice, NO_ATTRIBUTES) \
  X(GATHER,               "stablehlo.gather",               2,    1, 0, ANY, MOVES, gather,           IRG_GATHER_ATTRIBUTES, NEED(SLICE_SIZES)) \
  X(GET_DIMENSION_SIZE,   "stablehlo.get_dimension_size",   1,    1, 0, ANY, MOVES, get_dimension_size, NEED(DIMENSION)) \
  X(PAD,                  "stablehlo.pad",                  2,    1, 0, ANY, MOVES, pad,              NEED(PADDING_LOW), NEED(PADDING_HIGH), NEED(PADDING_INTERIOR)) \
  X(RESHAPE,              "stablehlo.reshape",              1,    1, 0, ANY, MOVES, reshape,          NO_ATTRIBUTES) \
  X(REVERSE,              "stablehlo.reverse",              1,    1, 0, ANY, MOVES, reverse,          NEED(DIMENSIONS)) \
  X(SLICE,                "stablehlo.slice",                1,    1, 0, ANY, MOVES, slice,            NEED(START_INDICES), NEED(LIMIT_INDICES), NEED(STRIDES)) \
  X(TRANSPOSE,            "stablehlo.transpose",            1,    1, 0, ANY, MOVES, transpose,        NEED(PERMUTATION))

// The trailing operands of these are sizes. `irg_op_specialize` turns them into their static twins.
#define IRG_DYNAMIC_OPS(X) \
  X(DYNAMIC_BROADCAST_IN_DIM, "stablehlo.dynamic_broadcast_in_dim", 2, 1, 0, ANY, MOVES | SIZED, dynamic, NEED(BROADCAST_DIMENSIONS)) \
  X(DYNAMIC_CONV,             "stablehlo.dynamic_conv",             3, 1, 0, ANY, SIZED,         dynamic, IRG_CONVOLUTION_ATTRIBUTES) \
  X(DYNAMIC_GATHER,           "stablehlo.dynamic_gather",           3, 1, 0, ANY, MOVES | SIZED, dynamic, IRG_GATHER_ATTRIBUTES) \
  X(DYNAMIC_IOTA,             "stablehlo.dynamic_iota",             1, 1, 0, ANY, SIZED,         dynamic, NEED(IOTA_DIMENSION)) \
  X(DYNAMIC_PAD,              "stablehlo.dynamic_pad",              5, 1, 0, ANY, MOVES | SIZED, dynamic, NO_ATTRIBUTES) \
  X(DYNAMIC_RESHAPE,          "stablehlo.dynamic_reshape",          2, 1, 0, ANY, MOVES | SIZED, dynamic, NO_ATTRIBUTES) \
  X(REAL_DYNAMIC_SLICE,       "stablehlo.real_dynamic_slice",       4, 1, 0, ANY, MOVES | SIZED, dynamic, NO_ATTRIBUTES) \
  X(SET_DIMENSION_SIZE,       "stablehlo.set_dimension_size",       2, 1, 0, ANY, MOVES | SIZED, set_dimension_size, NEED(DIMENSION)) \
  X(RNG,                      "stablehlo.rng",                      3, 1, 0, ANY, SIZED,         rng,     NEED(RNG_DISTRIBUTION))

#define IRG_ALGEBRA_OPS(X) \
  X(DOT_GENERAL,          "stablehlo.dot_general",          2, 1, 0, ANY,     NONE, dot_general, IRG_DOT_ATTRIBUTES, IRG_ALGORITHM_ATTRIBUTES) \
  X(RAGGED_DOT,           "chlo.ragged_dot",                3, 1, 0, ANY,     NONE, ragged_dot,  IRG_DOT_ATTRIBUTES, NEED(LHS_RAGGED), MAY(RHS_GROUP)) \
  X(CONVOLUTION,          "stablehlo.convolution",          2, 1, 0, ANY,     NONE, convolution, IRG_CONVOLUTION_ATTRIBUTES) \
  X(CHOLESKY,             "stablehlo.cholesky",             1, 1, 0, INEXACT, NONE, cholesky,    MAY(LOWER)) \
  X(TRIANGULAR_SOLVE,     "stablehlo.triangular_solve",     2, 1, 0, INEXACT, NONE, triangular_solve, NEED(LEFT_SIDE), NEED(LOWER), NEED(UNIT_DIAGONAL), NEED(TRANSPOSE_A)) \
  X(FFT,                  "stablehlo.fft",                  1, 1, 0, INEXACT, NONE, fft,         NEED(FFT_TYPE), NEED(FFT_LENGTH)) \
  X(BATCH_NORM_GRAD,      "stablehlo.batch_norm_grad",      5, 3, 0, FLOAT,   NONE, batch_norm,  NEED(EPSILON), NEED(FEATURE_INDEX)) \
  X(BATCH_NORM_INFERENCE, "stablehlo.batch_norm_inference", 5, 1, 0, FLOAT,   NONE, batch_norm,  NEED(EPSILON), NEED(FEATURE_INDEX)) \
  X(BATCH_NORM_TRAINING,  "stablehlo.batch_norm_training",  3, 3, 0, FLOAT,   NONE, batch_norm,  NEED(EPSILON), NEED(FEATURE_INDEX)) \
  X(RNG_BIT_GENERATOR,    "stablehlo.rng_bit_generator",    1, 2, 0, INTEGER, NONE, rng_bit_generator, NEED(RNG_ALGORITHM)) \
  X(TOP_K,                "chlo.top_k",                     1, 2, 0, ORDERED, NONE, top_k,       NEED(K))

#define IRG_REGION_OPS(X) \
  X(MAP,                "stablehlo.map",                MANY, 1,    1, ANY, NONE, map,           NEED(DIMENSIONS)) \
  X(REDUCE,             "stablehlo.reduce",             MANY, MANY, 1, ANY, NONE, reduce,        NEED(DIMENSIONS)) \
  X(REDUCE_WINDOW,      "stablehlo.reduce_window",      MANY, MANY, 1, ANY, NONE, reduce_window, IRG_WINDOW_ATTRIBUTES, MAY(BASE_DILATIONS), MAY(WINDOW_DILATIONS)) \
  X(SCATTER,            "stablehlo.scatter",            MANY, MANY, 1, ANY, NONE, scatter,       IRG_SCATTER_ATTRIBUTES) \
  X(SELECT_AND_SCATTER, "stablehlo.select_and_scatter", 3,    1,    2, ANY, NONE, select_and_scatter, IRG_WINDOW_ATTRIBUTES) \
  X(SORT,               "stablehlo.sort",               MANY, MANY, 1, ANY, NONE, sort,          MAY(DIMENSION), MAY(IS_STABLE)) \
  X(SCAN,               "chlo.scan",                    MANY, MANY, 1, ANY, NONE, scan,          NEED(DIMENSION), MAY(IS_REVERSE))

// See structured.h.
#define IRG_STRUCTURED_OPS(X) \
  X(GENERIC,          "linalg.generic",                   MANY, MANY, 1, ANY,   NONE, generic,   NEED(INDEXING_MAPS)) \
  X(ATTENTION,        "iree_linalg_ext.attention",        MANY, 1,    1, FLOAT, NONE, attention, NEED(INDEXING_MAPS), MAY(SCORE_INDICES)) \
  X(ONLINE_ATTENTION, "iree_linalg_ext.online_attention", MANY, 3,    1, FLOAT, NONE, attention, NEED(INDEXING_MAPS), MAY(SCORE_INDICES), MAY(USE_EXP2))

#define IRG_CONTROL_OPS(X) \
  X(IF,                   "stablehlo.if",                   1,    MANY, 2,    BOOL,   PASSES, branch,    NO_ATTRIBUTES) \
  X(CASE,                 "stablehlo.case",                 1,    MANY, MANY, SIGNED, PASSES, branch,    NO_ATTRIBUTES) \
  X(WHILE,                "stablehlo.while",                MANY, MANY, 2,    ANY,    PASSES, loop,      NO_ATTRIBUTES) \
  X(OPTIMIZATION_BARRIER, "stablehlo.optimization_barrier", MANY, MANY, 0,    ANY,    PASSES, barrier,   NO_ATTRIBUTES) \
  X(AFTER_ALL,            "stablehlo.after_all",            MANY, 1,    0,    ANY,    PASSES, after_all, NO_ATTRIBUTES)

// `irgate.process_grid` has a region for each process, replica by replica. Its operands are the
// regions' arguments in order, then the infeed queue; its results are what the regions yield.
#define IRG_PROCESS_OPS(X) \
  X(PROCESS_GRID,         "irgate.process_grid",            MANY, MANY, MANY, ANY, PASSES,        process_grid, NEED(REPLICA_COUNT), NEED(PARTITION_COUNT)) \
  X(REPLICA_ID,           "stablehlo.replica_id",           0,    1,    0, ANY, GRID,          process_id,     NO_ATTRIBUTES) \
  X(PARTITION_ID,         "stablehlo.partition_id",         0,    1,    0, ANY, GRID,          process_id,     NO_ATTRIBUTES) \
  X(ALL_GATHER,           "stablehlo.all_gather",           MANY, MANY, 0, ANY, GRID | MOVES,  all_gather,     IRG_GROUP_ATTRIBUTES, NEED(ALL_GATHER_DIM), MAY(USE_GLOBAL_DEVICE_IDS)) \
  X(ALL_REDUCE,           "stablehlo.all_reduce",           MANY, MANY, 1, ANY, GRID,          all_reduce,     IRG_GROUP_ATTRIBUTES, MAY(USE_GLOBAL_DEVICE_IDS)) \
  X(ALL_TO_ALL,           "stablehlo.all_to_all",           MANY, MANY, 0, ANY, GRID | MOVES,  all_to_all,     IRG_GROUP_ATTRIBUTES, NEED(SPLIT_DIMENSION), NEED(CONCAT_DIMENSION), NEED(SPLIT_COUNT)) \
  X(COLLECTIVE_BROADCAST, "stablehlo.collective_broadcast", MANY, MANY, 0, ANY, GRID | MOVES,  rooted,         IRG_GROUP_ATTRIBUTES, MAY(HAS_DYNAMIC_ROOT)) \
  X(COLLECTIVE_PERMUTE,   "stablehlo.collective_permute",   1,    1,    0, ANY, GRID | MOVES,  collective_permute, NEED(SOURCE_TARGET_PAIRS), IRG_CHANNEL_ATTRIBUTES) \
  X(COLLECTIVE_REDUCE,    "stablehlo.collective_reduce",    MANY, MANY, 1, ANY, GRID,          rooted,         IRG_GROUP_ATTRIBUTES, MAY(HAS_DYNAMIC_ROOT), MAY(USE_GLOBAL_DEVICE_IDS)) \
  X(REDUCE_SCATTER,       "stablehlo.reduce_scatter",       1,    1,    1, ANY, GRID,          reduce_scatter, IRG_GROUP_ATTRIBUTES, NEED(SCATTER_DIMENSION), MAY(USE_GLOBAL_DEVICE_IDS)) \
  X(SEND,                 "stablehlo.send",                 MANY, 1,    0, ANY, GRID | PASSES, send,           IRG_CHANNEL_ATTRIBUTES, MAY(IS_HOST_TRANSFER), MAY(SOURCE_TARGET_PAIRS)) \
  X(RECV,                 "stablehlo.recv",                 1,    MANY, 0, ANY, GRID | PASSES, receive,        IRG_CHANNEL_ATTRIBUTES, MAY(IS_HOST_TRANSFER), MAY(SOURCE_TARGET_PAIRS)) \
  X(OUTFEED,              "stablehlo.outfeed",              MANY, 1,    0, ANY, PASSES,        send,           NO_ATTRIBUTES) \
  X(INFEED,               "stablehlo.infeed",               1,    MANY, 0, ANY, PASSES,        receive,        NO_ATTRIBUTES)

// These occur only in modules as read: `irg_program_extract` leaves none, so no engine has them.
// But a program's `assertions` have ASSERT, and the program of an opaque case is one OPAQUE.
// ON_DEVICES runs its region on each device: see lockstep.h.
#define IRG_SOURCE_OPS(X) \
  X(CALL,              "func.call",                   MANY, MANY, 0, ANY, SOURCE | PASSES, unchecked,  NEED(CALLEE)) \
  X(TUPLE,             "stablehlo.tuple",             MANY, 1,    0, ANY, SOURCE | PASSES, tuple,      NO_ATTRIBUTES) \
  X(GET_TUPLE_ELEMENT, "stablehlo.get_tuple_element", 1,    1,    0, ANY, SOURCE | PASSES, get_tuple_element, NEED(INDEX)) \
  X(ASYNC_START,       "stablehlo.async_start",       MANY, 1,    1, ANY, SOURCE | PASSES, async_start, NO_ATTRIBUTES) \
  X(CAST,              "tensor.cast",                 1,    1,    0, ANY, SOURCE | PASSES, cast,       NO_ATTRIBUTES) \
  X(TEST_DATA,         "util.unfoldable_constant",    0,    1,    0, ANY, SOURCE | MOVES,  constant,   NEED(VALUE)) \
  X(CHECK,             "irgate.check",                2,    0,    0, ANY, SOURCE,          check,      NEED(CHECK_RULE), MAY(ATOL), MAY(RTOL), MAY(MIN_ULP), MAY(MAX_ULP)) \
  X(ASSERT,            "irgate.assert",               MANY, 0,    0, ANY, SOURCE,          unchecked,  MAY(ASSUMED)) \
  X(NAMED_WEIGHT,      "irgate.named_weight",         0,    1,    0, ANY, SOURCE | MOVES,  unchecked,  NEED(PARAMETER)) \
  X(GLOBAL_STORE,      "irgate.global_store",         1,    0,    0, ANY, SOURCE | PASSES, unchecked,  NEED(CALLEE)) \
  X(VIEW_SIZE,         "irgate.view_size",            1,    1,    0, ANY, SOURCE | PASSES, unchecked,  NEED(DIMENSION)) \
  X(VIEW_ALIAS,        "irgate.view_alias",           2,    1,    0, ANY, SOURCE | PASSES, unchecked,  NO_ATTRIBUTES) \
  X(OPAQUE,            "irgate.opaque",               MANY, MANY, 0, ANY, SOURCE | PASSES, unchecked,  NO_ATTRIBUTES) \
  X(ON_DEVICES,        "irgate.on_devices",           MANY, MANY, 1, ANY, SOURCE | PASSES, unchecked,  NEED(PARTITION_COUNT), MAY(REPLICA_GROUPS)) \
  X(RUN_PARALLEL,      "interpreter.run_parallel",    MANY, MANY, 0, ANY, SOURCE | PASSES, unchecked,  NEED(PROGRAMS), MAY(INFEED))

#define IRG_OP_TABLE(X) \
  IRG_ELEMENTWISE_OPS(X) IRG_MOVEMENT_OPS(X) IRG_DYNAMIC_OPS(X) IRG_ALGEBRA_OPS(X) \
  IRG_REGION_OPS(X) IRG_STRUCTURED_OPS(X) IRG_CONTROL_OPS(X) IRG_PROCESS_OPS(X) IRG_SOURCE_OPS(X)
// clang-format on

#endif
