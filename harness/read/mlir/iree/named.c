// linalg's named ops: elementwise ones, contractions, convolutions and poolings.
//
// A row's detail spells the maps of the last three as a letter for each loop, as in "mk kn mn". A
// capital letter is a window's loop, and in the first operand it adds to its small letter.
#include <ctype.h>
#include <string.h>

#include "read/mlir/iree/iree.h"

static bool take_unsigned_cast(mlir_site *site) {
  const mlir_attribute *cast = site_take(site, "cast");
  return irg_view_contains(site->op->name, "_unsigned") ||
         (cast && irg_view_contains(cast->text, "unsigned"));
}

// The op of another dialect that one of linalg's functions is, by the kind of its operands.
static const struct {
  const char *name, *floats, *integers, *booleans, *complexes;
} functions[] = {
    {"add", "arith.addf", "arith.addi", "arith.ori", "complex.add"},
    {"sub", "arith.subf", "arith.subi", NULL, "complex.sub"},
    {"mul", "arith.mulf", "arith.muli", "arith.andi", "complex.mul"},
    {"div", "arith.divf", "arith.divsi", NULL, "complex.div"},
    {"div_unsigned", NULL, "arith.divui", NULL, NULL},
    {"max max_signed", "arith.maximumf", "arith.maxsi", "arith.maxsi", NULL},
    {"min min_signed", "arith.minimumf", "arith.minsi", "arith.minsi", NULL},
    {"max_unsigned", "arith.maximumf", "arith.maxui", "arith.maxui", NULL},
    {"min_unsigned", "arith.minimumf", "arith.minui", "arith.minui", NULL},
    {"select", "arith.select", "arith.select", "arith.select", "arith.select"},
    {"negf", "arith.negf", NULL, NULL, NULL},
    {"abs", "math.absf", NULL, NULL, NULL},
};

static bool apply_function(mlir_site *site, irg_view function, const irg_value *operands, int count,
                           irg_value *out_result) {
  irg_value last = operands[count - 1];
  irg_element element = site_element(site, last);
  bool is_square = irg_view_is(function, "square");
  if (count == 1 && (is_square || irg_view_is(function, "reciprocal"))) {
    return apply_function(site, irg_view_of(is_square ? "mul" : "div"),
                          SITE_VALUES(is_square ? last : site_like(site, last, 1), last),
                          out_result);
  }
  const char *found =
      irg_arena_adopt(&site->parser->scratch, irg_format("math.%.*s", IRG_VIEW_ARGS(function)));
  for (int i = 0; i < IRG_COUNT_OF(functions); i++) {
    if (!irg_view_among(function, functions[i].name)) continue;
    found = irg_element_is(element, IRG_KIND_FLOAT)     ? functions[i].floats
            : irg_element_is(element, IRG_KIND_INTEGER) ? functions[i].integers
            : element == IRG_BOOL                       ? functions[i].booleans
                                                        : functions[i].complexes;
  }
  SITE_REQUIRE(found, "is not defined on %s", irg_element_name(element));
  return site_apply(site, irg_view_of(found), (mlir_attribute){0}, operands, count, element,
                    out_result);
}

static bool lower_elementwise(mlir_site *site) {
  irg_view function = site->op->name;
  irg_view_consume(&function, "linalg.");
  irg_value result = site->operands[0];
  irg_value output = site_last_operand(site);
  if (irg_view_is(function, "copy")) {
    result = iree_cast(site, result, site_element(site, output), take_unsigned_cast(site));
  } else {
    IRG_TRY(apply_function(site, function, site->operands, site->operand_count - 1, &result));
  }
  SITE_REQUIRE(irg_types_agree(site_type(site, result), site_type(site, output)),
               "its inputs do not fit its output");
  return site_give(site, result);
}

// `linalg.elementwise`, which names its function and may have maps.
static bool lower_any_function(mlir_site *site) {
  const mlir_attribute *kind = site_take(site, "kind");
  const mlir_attribute *maps = site_take(site, "indexing_maps");
  SITE_REQUIRE(kind, "needs a kind");
  site->nest.loop_count = site_shape(site, site_last_operand(site))->rank;
  if (maps) IRG_TRY(iree_add_mapped_operands(site, maps));
  for (int i = 0; !maps && i < site->operand_count; i++)
    iree_add_operand(site, site->operands[i], 0);
  irg_value *parameters = iree_open_body(site);
  irg_value result = parameters[0];
  bool ok = apply_function(site, kind->text, parameters, site->operand_count - 1, &result);
  irg_region body = iree_close_body(site, parameters, &result, 1);
  return ok && iree_give_nest(site, body);
}

typedef struct {
  irg_view operands[3];
  char loops[IRG_MAX_RANK + 1];    // The output's letters, then the others.
  char windows[IRG_MAX_RANK + 1];  // The capitals.
  int64_t strides[IRG_MAX_RANK], dilations[IRG_MAX_RANK];
} spelling;

// -1 if it is not there.
static int place_in(irg_view letters, int letter) {
  const char *found = memchr(letters.data, letter, letters.length);
  return found ? (int)(found - letters.data) : -1;
}

static bool take_steps(mlir_site *site, const char *name, int count, int64_t *out_steps) {
  irg_list given;
  IRG_TRY(site_take_list(site, name, &given));
  SITE_REQUIRE(given.count == 0 || given.count == count, "%s must have %d items", name, count);
  for (int i = 0; i < count; i++) {
    out_steps[i] = given.count ? given.items[i] : 1;
    SITE_REQUIRE(out_steps[i] > 0, "%s must be positive", name);
  }
  return true;
}

static bool take_spelling(mlir_site *site, const irg_value operands[3], spelling *self) {
  *self = (spelling){0};
  irg_view rest = irg_view_of(site->row->detail);
  for (int i = 0; i < 3; i++) {
    self->operands[i] = irg_view_split(&rest, ' ');
    if (irg_view_is(self->operands[i], "-")) self->operands[i].length = 0;
    SITE_REQUIRE(site_shape(site, operands[i])->rank == (int)self->operands[i].length,
                 "%s must have rank %d", irg_type_label(site_type(site, operands[i])).text,
                 (int)self->operands[i].length);
  }
  int windows = 0;
  for (int i = 2; i > 0; i--) {
    for (size_t d = 0; d < self->operands[i].length; d++) {
      char letter = self->operands[i].data[d];
      if (strchr(self->loops, letter)) continue;
      self->loops[site->nest.loop_count++] = letter;
      if (isupper((unsigned char)letter)) self->windows[windows++] = letter;
    }
  }
  return take_steps(site, "strides", windows, self->strides) &&
         take_steps(site, "dilations", windows, self->dilations);
}

static void add_spelled_operands(mlir_site *site, const spelling *self,
                                 const irg_value operands[3]) {
  irg_view loops = irg_view_of(self->loops);
  for (int i = 0; i < 3; i++) {
    IRG_PUSH(site->nest.operands, operands[i]);
    for (size_t d = 0; d < self->operands[i].length; d++) {
      unsigned char letter = self->operands[i].data[d];
      int64_t *row = iree_add_row(site, place_in(loops, letter));
      int window = i == 0 ? place_in(irg_view_of(self->windows), toupper(letter)) : -1;
      if (window < 0) continue;
      row[place_in(loops, letter)] = self->strides[window];
      row[place_in(loops, toupper(letter))] = self->dilations[window];
    }
  }
}

// Whether it is a convolution without groups whose output has every window that fits.
static bool is_plain_convolution(mlir_site *site, const spelling *self,
                                 const irg_value operands[3]) {
  size_t windows = strlen(self->windows);
  IRG_TRY(windows && place_in(self->operands[1], 'f') >= 0 &&
          self->operands[1].length == windows + 2 &&
          iree_sums_exactly(site_element(site, operands[2])));
  for (size_t w = 0; w < windows; w++) {
    double sizes[3];
    for (int i = 0; i < 3; i++) {
      int letter = i == 1 ? self->windows[w] : tolower((unsigned char)self->windows[w]);
      sizes[i] = (double)site_shape(site, operands[i])->dims[place_in(self->operands[i], letter)];
      IRG_TRY(sizes[i] > 0);
    }
    double spare = sizes[0] - 1 - (sizes[1] - 1) * (double)self->dilations[w] -
                   (sizes[2] - 1) * (double)self->strides[w];
    IRG_TRY(spare >= 0 && spare < (double)self->strides[w]);
  }
  return true;
}

static irg_value convolve(mlir_site *site, const spelling *self, const irg_value operands[3],
                          bool is_unsigned) {
  static const struct {
    irg_key keys[3];
    char letters[2];
  } roles[] = {
      {{IRG_ATTR_INPUT_BATCH, IRG_ATTR_INPUT_FEATURE, IRG_ATTR_INPUT_SPATIAL}, {'n', 'c'}},
      {{IRG_ATTR_KERNEL_INPUT_FEATURE, IRG_ATTR_KERNEL_OUTPUT_FEATURE, IRG_ATTR_KERNEL_SPATIAL},
       {'c', 'f'}},
      {{IRG_ATTR_OUTPUT_BATCH, IRG_ATTR_OUTPUT_FEATURE, IRG_ATTR_OUTPUT_SPATIAL}, {'n', 'f'}},
  };
  int windows = (int)strlen(self->windows);
  irg_attribute attributes[14] = {site_list(site, IRG_ATTR_WINDOW_STRIDES, self->strides, windows),
                                  site_list(site, IRG_ATTR_RHS_DILATION, self->dilations, windows),
                                  site_list(site, IRG_ATTR_FEATURE_GROUP_COUNT, &(int64_t){1}, 1),
                                  site_list(site, IRG_ATTR_BATCH_GROUP_COUNT, &(int64_t){1}, 1)};
  int count = 4;
  for (int i = 0; i < 3; i++) {
    int64_t places[IRG_MAX_RANK] = {0};
    for (int k = 0; k < 2; k++) {
      places[0] = place_in(self->operands[i], roles[i].letters[k]);
      attributes[count++] = site_list(site, roles[i].keys[k], places, 1);
    }
    for (int w = 0; w < windows; w++) {
      unsigned char capital = self->windows[w];
      places[w] = place_in(self->operands[i], i == 1 ? capital : tolower(capital));
    }
    attributes[count++] = site_list(site, roles[i].keys[2], places, windows);
  }
  irg_value inputs[2];
  for (int i = 0; i < 2; i++)
    inputs[i] = iree_cast(site, operands[i], site_element(site, operands[2]), is_unsigned);
  return site_binary(
      site, IRG_OP_ADD, operands[2],
      site_emit(site, IRG_OP_CONVOLUTION, inputs, 2, attributes, site_type(site, operands[2])));
}

// A pooling's second operand gives only the window's shape.
static bool give_accumulation(mlir_site *site, bool is_unsigned) {
  bool pools = irg_view_starts_with(site->op->name, "linalg.pooling");
  const char *function = "add";
  if (irg_view_contains(site->op->name, "_max")) function = is_unsigned ? "max_unsigned" : "max";
  if (irg_view_contains(site->op->name, "_min")) function = is_unsigned ? "min_unsigned" : "min";
  irg_value *parameters = iree_open_body(site);
  irg_element element = site_element(site, parameters[2]);
  irg_value term = iree_cast(site, parameters[0], element, is_unsigned);
  irg_value factor = pools ? term : iree_cast(site, parameters[1], element, is_unsigned);
  bool ok = (pools || apply_function(site, irg_view_of("mul"), SITE_VALUES(term, factor), &term)) &&
            apply_function(site, irg_view_of(function), SITE_VALUES(parameters[2], term), &term);
  irg_region body = iree_close_body(site, parameters, &term, 1);
  return ok && iree_give_nest(site, body);
}

// The quantized forms have a zero point for each input, behind them.
static irg_value centred(mlir_site *site, int input) {
  if (site->operand_count == 3) return site->operands[input];
  irg_element element = site_element(site, site_last_operand(site));
  irg_value tensor = iree_cast(site, site->operands[input], element, false);
  site_extents sizes = site_sizes(site, tensor);
  irg_value zero = iree_cast(site, site->operands[2 + input], element, false);
  return site_binary(site, IRG_OP_SUBTRACT, tensor, site_splat(site, zero, &sizes));
}

static bool lower_spelled(mlir_site *site) {
  bool is_unsigned = take_unsigned_cast(site);
  const mlir_attribute *maps = site_take(site, "indexing_maps");
  if (maps || !site->row->detail) {
    SITE_REQUIRE(site->operand_count == 3, "takes no indexing_maps");
    return iree_add_mapped_operands(site, maps) && give_accumulation(site, is_unsigned);
  }
  irg_value operands[3] = {centred(site, 0)};
  operands[1] = centred(site, 1);
  operands[2] = site_last_operand(site);
  spelling self;
  IRG_TRY(take_spelling(site, operands, &self));
  if (is_plain_convolution(site, &self, operands))
    return site_give(site, convolve(site, &self, operands, is_unsigned));
  add_spelled_operands(site, &self, operands);
  return give_accumulation(site, is_unsigned);
}

// clang-format off
#define NAMED(names, operands, lowering, letters) \
  {names, IREE_STRUCTURED_SYNTAX, operands, SITE_HAS_REGIONS, lowering, .detail = (letters)}
#define SPELLED(names, letters) NAMED(names, 3, lower_spelled, letters)
#define QUANTIZED(names, letters) NAMED(names, 5, lower_spelled, letters)
#define POOLING(layout, letters) \
  SPELLED("linalg.pooling_" layout "_sum linalg.pooling_" layout "_max linalg.pooling_" layout "_min " \
          "linalg.pooling_" layout "_max_unsigned linalg.pooling_" layout "_min_unsigned", letters)

const mlir_row iree_named_ops[] = {
    NAMED("linalg.copy linalg.abs linalg.ceil linalg.erf linalg.exp linalg.floor linalg.log linalg.negf "
          "linalg.reciprocal linalg.round linalg.rsqrt linalg.sqrt linalg.square linalg.tanh",
          2, lower_elementwise, NULL),
    NAMED("linalg.add linalg.sub linalg.mul linalg.div linalg.div_unsigned linalg.max linalg.min "
          "linalg.powf", 3, lower_elementwise, NULL),
    NAMED("linalg.select", 4, lower_elementwise, NULL),
    {"linalg.elementwise", IREE_STRUCTURED_SYNTAX, 2, SITE_VARIADIC | SITE_HAS_REGIONS, .lower = lower_any_function},
    SPELLED("linalg.contract",                      NULL),
    SPELLED("linalg.dot",                           "k k -"),
    SPELLED("linalg.matvec",                        "mk k m"),
    SPELLED("linalg.vecmat",                        "k kn n"),
    SPELLED("linalg.matmul linalg.matmul_unsigned", "mk kn mn"),
    SPELLED("linalg.matmul_transpose_a",            "km kn mn"),
    SPELLED("linalg.matmul_transpose_b",            "mk nk mn"),
    SPELLED("linalg.batch_matvec",                  "bmk bk bm"),
    SPELLED("linalg.batch_vecmat",                  "bk bkn bn"),
    SPELLED("linalg.batch_matmul",                  "bmk bkn bmn"),
    SPELLED("linalg.batch_matmul_transpose_a",      "bkm bkn bmn"),
    SPELLED("linalg.batch_matmul_transpose_b",      "bmk bnk bmn"),
    SPELLED("linalg.batch_reduce_matmul",           "bmk bkn mn"),
    SPELLED("linalg.mmt4d",                         "mkxz nkyz mnxy"),
    SPELLED("linalg.batch_mmt4d",                   "bmkxz bnkyz bmnxy"),
    QUANTIZED("linalg.quantized_matmul",            "mk kn mn"),
    QUANTIZED("linalg.quantized_batch_matmul",      "bmk bkn bmn"),
    SPELLED("linalg.conv_1d",                       "w W w"),
    SPELLED("linalg.conv_2d",                       "hw HW hw"),
    SPELLED("linalg.conv_3d",                       "dhw DHW dhw"),
    SPELLED("linalg.conv_1d_nwc_wcf",               "nwc Wcf nwf"),
    SPELLED("linalg.conv_1d_ncw_fcw",               "ncw fcW nfw"),
    SPELLED("linalg.conv_2d_nhwc_hwcf",             "nhwc HWcf nhwf"),
    SPELLED("linalg.conv_2d_nhwc_fhwc",             "nhwc fHWc nhwf"),
    SPELLED("linalg.conv_2d_nchw_fchw",             "nchw fcHW nfhw"),
    SPELLED("linalg.conv_2d_ngchw_fgchw",           "ngchw fgcHW ngfhw"),
    SPELLED("linalg.conv_2d_ngchw_gfchw",           "ngchw gfcHW ngfhw"),
    SPELLED("linalg.conv_2d_nhwgc_gfhwc",           "nhwgc gfHWc nhwgf"),
    SPELLED("linalg.conv_3d_ndhwc_dhwcf",           "ndhwc DHWcf ndhwf"),
    SPELLED("linalg.conv_3d_ncdhw_fcdhw",           "ncdhw fcDHW nfdhw"),
    QUANTIZED("linalg.conv_2d_nhwc_hwcf_q",         "nhwc HWcf nhwf"),
    QUANTIZED("linalg.conv_2d_nhwc_fhwc_q",         "nhwc fHWc nhwf"),
    QUANTIZED("linalg.conv_2d_nchw_fchw_q",         "nchw fcHW nfhw"),
    SPELLED("linalg.depthwise_conv_1d_nwc_wc",      "nwc Wc nwc"),
    SPELLED("linalg.depthwise_conv_1d_ncw_cw",      "ncw cW ncw"),
    SPELLED("linalg.depthwise_conv_2d_nhwc_hwc",    "nhwc HWc nhwc"),
    SPELLED("linalg.depthwise_conv_2d_nchw_chw",    "nchw cHW nchw"),
    SPELLED("linalg.depthwise_conv_2d_nhwc_hwcm",   "nhwc HWcm nhwcm"),
    QUANTIZED("linalg.depthwise_conv_2d_nhwc_hwc_q",  "nhwc HWc nhwc"),
    QUANTIZED("linalg.depthwise_conv_2d_nhwc_hwcm_q", "nhwc HWcm nhwcm"),
    POOLING("nwc",   "nwc W nwc"),
    POOLING("ncw",   "ncw W ncw"),
    POOLING("nhwc",  "nhwc HW nhwc"),
    POOLING("nchw",  "nchw HW nchw"),
    POOLING("ndhwc", "ndhwc DHW ndhwc"),
    {0},
};
// clang-format on
