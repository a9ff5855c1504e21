// Every attribute that changes what an op computes, one row each:
//
//   X(KEY, its name, its name in pretty forms, kind, the struct attribute that it is a field of)
#ifndef IRGATE_IR_ATTRIBUTE_TABLE_H
#define IRGATE_IR_ATTRIBUTE_TABLE_H

// clang-format off
#define IRG_ATTRIBUTE_TABLE(X) \
  X(VALUE,                     "value",                            "",             TENSOR,  NONE) \
  X(DIMENSION,                 "dimension",                        "dim",          INTEGER, NONE) \
  X(DIMENSIONS,                "dimensions",                       "dims",         LIST,    NONE) \
  X(BROADCAST_DIMENSIONS,      "broadcast_dimensions",             "dims",         LIST,    NONE) \
  X(PERMUTATION,               "permutation",                      "dims",         LIST,    NONE) \
  X(IOTA_DIMENSION,            "iota_dimension",                   "dim",          INTEGER, NONE) \
  X(START_INDICES,             "start_indices",                    "",             LIST,    NONE) \
  X(LIMIT_INDICES,             "limit_indices",                    "",             LIST,    NONE) \
  X(STRIDES,                   "strides",                          "",             LIST,    NONE) \
  X(SLICE_SIZES,               "slice_sizes",                      "sizes",        LIST,    NONE) \
  X(PADDING_LOW,               "edge_padding_low",                 "low",          LIST,    NONE) \
  X(PADDING_HIGH,              "edge_padding_high",                "high",         LIST,    NONE) \
  X(PADDING_INTERIOR,          "interior_padding",                 "interior",     LIST,    NONE) \
  X(INDEX,                     "index",                            "",             INT32,   NONE) \
  X(DIRECTION,                 "comparison_direction",             "",             ENUM,    NONE) \
  X(COMPARE_TYPE,              "compare_type",                     "",             ENUM,    NONE) \
  X(EXPONENT_BITS,             "exponent_bits",                    "",             INT32,   NONE) \
  X(MANTISSA_BITS,             "mantissa_bits",                    "",             INT32,   NONE) \
  X(LHS_BATCHING,              "lhs_batching_dimensions",          "",             LIST,    DIMS) \
  X(RHS_BATCHING,              "rhs_batching_dimensions",          "",             LIST,    DIMS) \
  X(LHS_CONTRACTING,           "lhs_contracting_dimensions",       "",             LIST,    DIMS) \
  X(RHS_CONTRACTING,           "rhs_contracting_dimensions",       "",             LIST,    DIMS) \
  X(LHS_RAGGED,                "lhs_ragged_dimensions",            "",             LIST,    DIMS) \
  X(RHS_GROUP,                 "rhs_group_dimensions",             "",             LIST,    DIMS) \
  X(PRECISION,                 "precision_config",                 "precision",    ENUMS,   NONE) \
  X(LHS_PRECISION_TYPE,        "lhs_precision_type",               "",             WORD,    ALGORITHM) \
  X(RHS_PRECISION_TYPE,        "rhs_precision_type",               "",             WORD,    ALGORITHM) \
  X(ACCUMULATION_TYPE,         "accumulation_type",                "",             WORD,    ALGORITHM) \
  X(LHS_COMPONENT_COUNT,       "lhs_component_count",              "",             INTEGER, ALGORITHM) \
  X(RHS_COMPONENT_COUNT,       "rhs_component_count",              "",             INTEGER, ALGORITHM) \
  X(PRIMITIVE_OPERATIONS,      "num_primitive_operations",         "",             INTEGER, ALGORITHM) \
  X(IMPRECISE_ACCUMULATION,    "allow_imprecise_accumulation",     "",             BOOL,    ALGORITHM) \
  X(WINDOW_DIMENSIONS,         "window_dimensions",                "",             LIST,    NONE) \
  X(WINDOW_STRIDES,            "window_strides",                   "stride",       LIST,    NONE) \
  X(PADDING,                   "padding",                          "pad",          MATRIX,  NONE) \
  X(BASE_DILATIONS,            "base_dilations",                   "",             LIST,    NONE) \
  X(WINDOW_DILATIONS,          "window_dilations",                 "",             LIST,    NONE) \
  X(LHS_DILATION,              "lhs_dilation",                     "lhs_dilate",   LIST,    NONE) \
  X(RHS_DILATION,              "rhs_dilation",                     "rhs_dilate",   LIST,    NONE) \
  X(WINDOW_REVERSAL,           "window_reversal",                  "reverse",      BOOLS,   NONE) \
  X(INPUT_BATCH,               "input_batch_dimension",            "",             INTEGER, DIMS) \
  X(INPUT_FEATURE,             "input_feature_dimension",          "",             INTEGER, DIMS) \
  X(INPUT_SPATIAL,             "input_spatial_dimensions",         "",             LIST,    DIMS) \
  X(KERNEL_INPUT_FEATURE,      "kernel_input_feature_dimension",   "",             INTEGER, DIMS) \
  X(KERNEL_OUTPUT_FEATURE,     "kernel_output_feature_dimension",  "",             INTEGER, DIMS) \
  X(KERNEL_SPATIAL,            "kernel_spatial_dimensions",        "",             LIST,    DIMS) \
  X(OUTPUT_BATCH,              "output_batch_dimension",           "",             INTEGER, DIMS) \
  X(OUTPUT_FEATURE,            "output_feature_dimension",         "",             INTEGER, DIMS) \
  X(OUTPUT_SPATIAL,            "output_spatial_dimensions",        "",             LIST,    DIMS) \
  X(FEATURE_GROUP_COUNT,       "feature_group_count",              "",             INTEGER, NONE) \
  X(BATCH_GROUP_COUNT,         "batch_group_count",                "",             INTEGER, NONE) \
  X(OFFSET_DIMS,               "offset_dims",                      "",             LIST,    DIMS) \
  X(COLLAPSED_SLICE_DIMS,      "collapsed_slice_dims",             "",             LIST,    DIMS) \
  X(OPERAND_BATCHING,          "operand_batching_dims",            "",             LIST,    DIMS) \
  X(START_INDICES_BATCHING,    "start_indices_batching_dims",      "",             LIST,    DIMS) \
  X(START_INDEX_MAP,           "start_index_map",                  "",             LIST,    DIMS) \
  X(UPDATE_WINDOW_DIMS,        "update_window_dims",               "",             LIST,    DIMS) \
  X(INSERTED_WINDOW_DIMS,      "inserted_window_dims",             "",             LIST,    DIMS) \
  X(INPUT_BATCHING,            "input_batching_dims",              "",             LIST,    DIMS) \
  X(SCATTER_INDICES_BATCHING,  "scatter_indices_batching_dims",    "",             LIST,    DIMS) \
  X(SCATTER_DIMS_TO_OPERAND,   "scatter_dims_to_operand_dims",     "",             LIST,    DIMS) \
  X(INDEX_VECTOR_DIM,          "index_vector_dim",                 "",             INTEGER, DIMS) \
  X(INDICES_ARE_SORTED,        "indices_are_sorted",               "",             BOOL,    NONE) \
  X(UNIQUE_INDICES,            "unique_indices",                   "",             BOOL,    NONE) \
  X(IS_STABLE,                 "is_stable",                        "",             BOOL,    NONE) \
  X(IS_REVERSE,                "is_reverse",                       "",             BOOL,    NONE) \
  X(K,                         "k",                                "",             INTEGER, NONE) \
  X(FFT_TYPE,                  "fft_type",                         "type",         ENUM,    NONE) \
  X(FFT_LENGTH,                "fft_length",                       "length",       LIST,    NONE) \
  X(LOWER,                     "lower",                            "",             BOOL,    NONE) \
  X(LEFT_SIDE,                 "left_side",                        "",             BOOL,    NONE) \
  X(UNIT_DIAGONAL,             "unit_diagonal",                    "",             BOOL,    NONE) \
  X(TRANSPOSE_A,               "transpose_a",                      "",             ENUM,    NONE) \
  X(EPSILON,                   "epsilon",                          "",             REAL32,  NONE) \
  X(FEATURE_INDEX,             "feature_index",                    "",             INTEGER, NONE) \
  X(RNG_ALGORITHM,             "rng_algorithm",                    "algorithm",    ENUM,    NONE) \
  X(RNG_DISTRIBUTION,          "rng_distribution",                 "distribution", ENUM,    NONE) \
  X(REPLICA_GROUPS,            "replica_groups",                   "",             MATRIX,  NONE) \
  X(SOURCE_TARGET_PAIRS,       "source_target_pairs",              "",             MATRIX,  NONE) \
  X(CHANNEL_ID,                "handle",                           "",             INTEGER, CHANNEL) \
  X(CHANNEL_TYPE,              "type",                             "",             INTEGER, CHANNEL) \
  X(USE_GLOBAL_DEVICE_IDS,     "use_global_device_ids",            "",             UNIT,    NONE) \
  X(HAS_DYNAMIC_ROOT,          "has_dynamic_root",                 "",             UNIT,    NONE) \
  X(IS_HOST_TRANSFER,          "is_host_transfer",                 "",             BOOL,    NONE) \
  X(ALL_GATHER_DIM,            "all_gather_dim",                   "",             INTEGER, NONE) \
  X(SCATTER_DIMENSION,         "scatter_dimension",                "",             INTEGER, NONE) \
  X(SPLIT_DIMENSION,           "split_dimension",                  "",             INTEGER, NONE) \
  X(CONCAT_DIMENSION,          "concat_dimension",                 "",             INTEGER, NONE) \
  X(SPLIT_COUNT,               "split_count",                      "",             INTEGER, NONE) \
  X(REPLICA_COUNT,             "replica_count",                    "",             INTEGER, NONE) \
  X(PARTITION_COUNT,           "partition_count",                  "",             INTEGER, NONE) \
  X(INDEXING_MAPS,             "indexing_maps",                    "",             MATRIX,  NONE) \
  X(SCORE_INDICES,             "score_indices",                    "",             LIST,    NONE) \
  X(USE_EXP2,                  "use_exp2",                         "",             BOOL,    NONE) \
  X(CALLEE,                    "callee",                           "decomposition", SYMBOLS, NONE) \
  X(PARAMETER,                 "parameter",                        "",             SYMBOLS, NONE) \
  X(ASSUMED,                   "assumed",                          "",             LIST,    NONE) \
  X(PROGRAMS,                  "programs",                         "",             SYMBOLS, NONE) \
  X(INFEED,                    "infeed",                           "",             SYMBOLS, NONE) \
  X(CHECK_RULE,                "check_rule",                       "",             INTEGER, NONE) \
  X(ATOL,                      "atol",                             "tolerance",    REAL,    NONE) \
  X(RTOL,                      "rtol",                             "",             REAL,    NONE) \
  X(MIN_ULP,                   "min_ulp_difference",               "",             INTEGER, NONE) \
  X(MAX_ULP,                   "max_ulp_difference",               "",             INTEGER, NONE)
// clang-format on

#endif
