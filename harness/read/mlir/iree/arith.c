// The arith dialect. Its integers have no sign: each op says how it reads them. The IR takes them
// as signed, and i1 as a boolean.
#include "read/mlir/iree/iree.h"

typedef enum { FLOATS, SIGNED, UNSIGNED } reading;

static irg_element with_kind(irg_element element, irg_element_kind kind) {
  for (int other = 0; other < IRG_ELEMENT_COUNT; other++) {
    if (irg_element_is(element, IRG_KIND_INTEGER) && irg_elements[other].kind == kind &&
        irg_elements[other].bits == irg_elements[element].bits) {
      return (irg_element)other;
    }
  }
  return element;
}

// The operand in a type that has the value which the op reads. A signed i1 is 0 or -1.
static irg_value read_as(mlir_site *site, irg_value operand, reading how) {
  irg_element element = site_element(site, operand);
  if (element != IRG_BOOL) {
    return site_convert(site, operand,
                        how == UNSIGNED ? with_kind(element, IRG_KIND_UNSIGNED) : element);
  }
  irg_value number = site_convert(site, operand, IRG_I8);
  return how == SIGNED ? site_unary(site, IRG_OP_NEGATE, number) : number;
}

static irg_value truncated(mlir_site *site, irg_value number, irg_element element) {
  if (element == IRG_BOOL)
    number = site_binary(site, IRG_OP_AND, number, site_like(site, number, 1));
  return site_convert(site, number, element);
}

irg_value iree_cast(mlir_site *site, irg_value operand, irg_element element, bool is_unsigned) {
  irg_element from = site_element(site, operand);
  if (from == element) return operand;
  if (irg_element_is(from, IRG_KIND_BITS))
    return truncated(site, read_as(site, operand, is_unsigned ? UNSIGNED : SIGNED), element);
  if (element == IRG_BOOL) return truncated(site, site_convert(site, operand, IRG_I8), element);
  if (is_unsigned) operand = site_convert(site, operand, with_kind(element, IRG_KIND_UNSIGNED));
  return site_convert(site, operand, element);
}

static bool require_operands(mlir_site *site, irg_element_kind kinds) {
  for (int i = 0; i < site->operand_count; i++) {
    const irg_type *type = site_type(site, site->operands[i]);
    SITE_REQUIRE(irg_element_is(type->element, kinds), "is not defined on %s",
                 irg_type_label(type).text);
    SITE_REQUIRE(irg_types_agree(type, site_type(site, site->operands[0])),
                 "its operands' types differ");
  }
  return true;
}

static bool read_pair(mlir_site *site, reading how, irg_value out_pair[2]) {
  IRG_TRY(require_operands(site, how == FLOATS ? IRG_KIND_FLOAT : IRG_KIND_BITS));
  for (int i = 0; i < 2; i++) out_pair[i] = read_as(site, site->operands[i], how);
  return true;
}

static bool give_truncated(mlir_site *site, irg_value result) {
  return site_give(site, truncated(site, result, site_element(site, site->operands[0])));
}

static bool lower_binary(mlir_site *site) {
  irg_value pair[2];
  return read_pair(site, site->row->variant, pair) &&
         give_truncated(site, site_binary(site, site->row->opcode, pair[0], pair[1]));
}

static bool lower_bitwise(mlir_site *site) {
  return require_operands(site, IRG_KIND_BITS) &&
         site_give(site,
                   site_binary(site, site->row->opcode, site->operands[0], site->operands[1]));
}

static bool lower_negate(mlir_site *site) {
  return require_operands(site, IRG_KIND_FLOAT) &&
         site_give(site, site_unary(site, IRG_OP_NEGATE, site->operands[0]));
}

// Where just one operand is NaN, the result is the other.
static bool lower_extreme_number(mlir_site *site) {
  irg_value pair[2];
  IRG_TRY(read_pair(site, FLOATS, pair));
  irg_value result = site_binary(site, site->row->opcode, pair[0], pair[1]);
  for (int i = 0; i < 2; i++)
    result = site_select(site, site_compare(site, IRG_NE, pair[i], pair[i]), pair[1 - i], result);
  return site_give(site, result);
}

irg_value iree_divide_rounding(mlir_site *site, irg_value lhs, irg_value rhs, int direction) {
  irg_value quotient = site_binary(site, IRG_OP_DIVIDE, lhs, rhs);
  irg_value rest = site_binary(site, IRG_OP_REMAINDER, lhs, rhs);
  irg_value zero = site_like(site, lhs, 0);
  irg_value signs = site_binary(site, IRG_OP_XOR, lhs, rhs);
  irg_value was_cut = site_compare(site, direction < 0 ? IRG_LT : IRG_GE, signs, zero);
  irg_value moves = site_binary(site, IRG_OP_AND, was_cut, site_compare(site, IRG_NE, rest, zero));
  return site_binary(site, direction < 0 ? IRG_OP_SUBTRACT : IRG_OP_ADD, quotient,
                     site_convert(site, moves, site_element(site, lhs)));
}

static irg_value divide_unsigned_up(mlir_site *site, irg_value lhs, irg_value rhs) {
  irg_value quotient = site_binary(site, IRG_OP_DIVIDE, lhs, rhs);
  irg_value rest = site_binary(site, IRG_OP_REMAINDER, lhs, rhs);
  return site_binary(site, IRG_OP_ADD, quotient,
                     site_binary(site, IRG_OP_MINIMUM, rest, site_like(site, rest, 1)));
}

static bool lower_rounding_division(mlir_site *site) {
  irg_value pair[2];
  int direction = site->row->opcode == IRG_OP_FLOOR ? -1 : 1;
  return read_pair(site, site->row->variant, pair) &&
         give_truncated(site, site->row->variant == SIGNED
                                  ? iree_divide_rounding(site, pair[0], pair[1], direction)
                                  : divide_unsigned_up(site, pair[0], pair[1]));
}

// The result, and then its high half or its carry.
static bool lower_extended(mlir_site *site) {
  irg_value pair[2];
  IRG_TRY(read_pair(site, site->row->variant, pair));
  SITE_SUPPORT(site_element(site, site->operands[0]) != IRG_BOOL, "i1 is not supported");
  irg_value low = site_binary(site, site->row->opcode, pair[0], pair[1]);
  give_truncated(site, low);
  return site->row->opcode == IRG_OP_ADD
             ? site_give(site, site_compare(site, IRG_LT, low, pair[0]))
             : give_truncated(site, site_binary(site, IRG_OP_MULHI, pair[0], pair[1]));
}

// The place of the predicate among `names`. The generic form gives it as that number.
static bool take_predicate(mlir_site *site, const char *names, int *out_place) {
  const mlir_attribute *given = site_take(site, "predicate");
  SITE_REQUIRE(given, "has no predicate");
  int64_t number = -1;
  if (given->kind == MLIR_NUMBER) IRG_TRY(mlir_read_integer(site->parser, given, &number));
  *out_place = 0;
  for (irg_view rest = irg_view_of(names); rest.length; ++*out_place) {
    if (irg_view_equal(irg_view_split(&rest, ' '), given->text) || *out_place == number)
      return true;
  }
  site_describe(site, IRG_ERROR_INVALID, "'%.*s' is not a predicate", IRG_VIEW_ARGS(given->text));
  return false;
}

static bool lower_compare_integers(mlir_site *site) {
  static const irg_direction directions[] = {IRG_EQ, IRG_NE, IRG_LT, IRG_LE, IRG_GT,
                                             IRG_GE, IRG_LT, IRG_LE, IRG_GT, IRG_GE};
  enum { FIRST_UNSIGNED = 6 };
  int predicate = 0;
  irg_value pair[2];
  IRG_TRY(take_predicate(site, "eq ne slt sle sgt sge ult ule ugt uge", &predicate) &&
          read_pair(site, predicate < FIRST_UNSIGNED ? SIGNED : UNSIGNED, pair));
  return site_give(site, site_compare(site, directions[predicate], pair[0], pair[1]));
}

// The first eight are false for NaN. Each of the others denies one of them.
static bool lower_compare_floats(mlir_site *site) {
  static const irg_direction directions[] = {[1] = IRG_EQ, IRG_GT, IRG_GE, IRG_LT, IRG_LE};
  enum { NEVER = 0, ORDERED_NE = 6, ORDERED = 7 };
  static const int denied[] = {[8] = ORDERED_NE, 5, 4, 3, 2, 1, ORDERED, NEVER};
  int predicate = 0;
  irg_value pair[2];
  IRG_TRY(take_predicate(site, "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true",
                         &predicate) &&
          read_pair(site, FLOATS, pair));
  int ordered = predicate > ORDERED ? denied[predicate] : predicate;
  irg_value result = 0;
  if (ordered == NEVER) {
    result = site_compare(site, IRG_LT, pair[0], pair[0]);
  } else if (ordered < ORDERED_NE) {
    result = site_compare(site, directions[ordered], pair[0], pair[1]);
  } else {
    irg_value below = site_compare(site, ordered == ORDERED ? IRG_LE : IRG_LT, pair[0], pair[1]);
    result = site_binary(site, IRG_OP_OR, below, site_compare(site, IRG_GT, pair[0], pair[1]));
  }
  return site_give(site, predicate > ORDERED ? site_unary(site, IRG_OP_NOT, result) : result);
}

static bool lower_select(mlir_site *site) {
  return site_give(site,
                   site_select(site, site->operands[0], site->operands[1], site->operands[2]));
}

// The row's detail has a letter for the operand and one for the result: float or integer.
static bool lower_cast(mlir_site *site) {
  const char *letters = site->row->detail;
  const mlir_attribute *mode = site_take(site, "roundingmode");
  SITE_SUPPORT(!mode || irg_view_is(mode->text, "0"), "this rounding mode is not supported");
  IRG_TRY(require_operands(site, letters[0] == 'f' ? IRG_KIND_FLOAT : IRG_KIND_BITS));
  irg_element element = site_declared(site)->element;
  SITE_REQUIRE(irg_element_is(element, letters[1] == 'f' ? IRG_KIND_FLOAT : IRG_KIND_BITS),
               "cannot give %s", irg_element_name(element));
  return site_give(site,
                   iree_cast(site, site->operands[0], element, site->row->variant == UNSIGNED));
}

static bool lower_bitcast(mlir_site *site) {
  return site_give(
      site, site_emit(site, IRG_OP_BITCAST_CONVERT, site->operands, 1, NULL, site_declared(site)));
}

// clang-format off
#define BINARY(names, lower, op, how) \
  {names, IREE_ELEMENTWISE_SYNTAX, 2, 0, lower, IRG_OP_##op, .variant = (how)}
#define CAST(names, letters, how) \
  {names, IREE_CAST_SYNTAX, 1, SITE_DECLARES_RESULT, lower_cast, .variant = (how), letters}

const mlir_row iree_arith_ops[] = {
    BINARY("arith.addf",                lower_binary,            ADD,       FLOATS),
    BINARY("arith.subf",                lower_binary,            SUBTRACT,  FLOATS),
    BINARY("arith.mulf",                lower_binary,            MULTIPLY,  FLOATS),
    BINARY("arith.divf",                lower_binary,            DIVIDE,    FLOATS),
    BINARY("arith.remf",                lower_binary,            REMAINDER, FLOATS),
    BINARY("arith.maximumf arith.maxf", lower_binary,            MAXIMUM,   FLOATS),
    BINARY("arith.minimumf arith.minf", lower_binary,            MINIMUM,   FLOATS),
    BINARY("arith.maxnumf",             lower_extreme_number,    MAXIMUM,   FLOATS),
    BINARY("arith.minnumf",             lower_extreme_number,    MINIMUM,   FLOATS),
    BINARY("arith.addi",                lower_binary,            ADD,       SIGNED),
    BINARY("arith.subi",                lower_binary,            SUBTRACT,  SIGNED),
    BINARY("arith.muli",                lower_binary,            MULTIPLY,  SIGNED),
    BINARY("arith.divsi",               lower_binary,            DIVIDE,    SIGNED),
    BINARY("arith.divui",               lower_binary,            DIVIDE,    UNSIGNED),
    BINARY("arith.remsi",               lower_binary,            REMAINDER, SIGNED),
    BINARY("arith.remui",               lower_binary,            REMAINDER, UNSIGNED),
    BINARY("arith.maxsi",               lower_binary,            MAXIMUM,   SIGNED),
    BINARY("arith.maxui",               lower_binary,            MAXIMUM,   UNSIGNED),
    BINARY("arith.minsi",               lower_binary,            MINIMUM,   SIGNED),
    BINARY("arith.minui",               lower_binary,            MINIMUM,   UNSIGNED),
    BINARY("arith.floordivsi",          lower_rounding_division, FLOOR,     SIGNED),
    BINARY("arith.ceildivsi",           lower_rounding_division, CEIL,      SIGNED),
    BINARY("arith.ceildivui",           lower_rounding_division, CEIL,      UNSIGNED),
    BINARY("arith.andi",                lower_bitwise,           AND,       SIGNED),
    BINARY("arith.ori",                 lower_bitwise,           OR,        SIGNED),
    BINARY("arith.xori",                lower_bitwise,           XOR,       SIGNED),
    BINARY("arith.mulsi_extended",      lower_extended,          MULTIPLY,  SIGNED),
    BINARY("arith.mului_extended",      lower_extended,          MULTIPLY,  UNSIGNED),
    BINARY("arith.shli",                lower_binary,            SHIFT_LEFT,             SIGNED),
    BINARY("arith.shrsi",               lower_binary,            SHIFT_RIGHT_ARITHMETIC, SIGNED),
    BINARY("arith.shrui",               lower_binary,            SHIFT_RIGHT_LOGICAL,    SIGNED),
    CAST("arith.extf arith.truncf",                   "ff", FLOATS),
    CAST("arith.extsi arith.trunci arith.index_cast", "ii", SIGNED),
    CAST("arith.extui arith.index_castui",            "ii", UNSIGNED),
    CAST("arith.sitofp",                              "if", SIGNED),
    CAST("arith.uitofp",                              "if", UNSIGNED),
    CAST("arith.fptosi",                              "fi", SIGNED),
    CAST("arith.fptoui",                              "fi", UNSIGNED),
    {"arith.addui_extended", "%* {} : T0 , _", 2, 0, lower_extended, IRG_OP_ADD, .variant = UNSIGNED},
    {"arith.negf",   IREE_ELEMENTWISE_SYNTAX,                 1, .lower = lower_negate},
    {"arith.cmpi",   "=predicate , " IREE_ELEMENTWISE_SYNTAX, 2, .lower = lower_compare_integers},
    {"arith.cmpf",   "=predicate , " IREE_ELEMENTWISE_SYNTAX, 2, .lower = lower_compare_floats},
    {"arith.select", "%* {} : _ ?, T1 ;",                     3, .lower = lower_select},
    {"arith.bitcast tensor.bitcast", IREE_CAST_SYNTAX, 1, SITE_DECLARES_RESULT, .lower = lower_bitcast},
    {0},
};
// clang-format on
