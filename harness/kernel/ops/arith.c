// Elementwise ops. Floats are computed in double, and rounded once to the result's type.
#include <math.h>
#include <string.h>

#include "kernel/ops/ops.h"

double gpu_maximum(double x, double y) {
  if (isnan(x) || isnan(y)) return NAN;
  return x > y || (x == y && signbit(y)) ? x : y;
}

double gpu_minimum(double x, double y) { return -gpu_maximum(-x, -y); }

// clang-format off
#define REAL_OPS(X) \
  X(ADDF,      "arith.addf",     "ff:f",  ADDS,      x + y) \
  X(SUBF,      "arith.subf",     "ff:f",  SUBTRACTS, x - y) \
  X(MULF,      "arith.mulf",     "ff:f",  SCALES,    x * y) \
  X(DIVF,      "arith.divf",     "ff:f",  NONE,      x / y) \
  X(REMF,      "arith.remf",     "ff:f",  NONE,      fmod(x, y)) \
  X(NEGF,      "arith.negf",     "f:f",   NEGATES,   -x) \
  X(MAXIMUMF,  "arith.maximumf", "ff:f",  MAXIMUM,   gpu_maximum(x, y)) \
  X(MINIMUMF,  "arith.minimumf", "ff:f",  MINIMUM,   gpu_minimum(x, y)) \
  X(MAXNUMF,   "arith.maxnumf",  "ff:f",  MAXIMUM,   isnan(x) ? y : isnan(y) ? x : gpu_maximum(x, y)) \
  X(MINNUMF,   "arith.minnumf",  "ff:f",  MINIMUM,   isnan(x) ? y : isnan(y) ? x : gpu_minimum(x, y)) \
  X(CLAMPF,    "math.clampf",    "fff:f", CLAMPS,    gpu_maximum(gpu_minimum(x, z), y)) \
  X(FMA,       "math.fma",       "fff:f", NONE,      fused(element, x, y, z)) \
  X(VECTORFMA, "vector.fma",     "fff:f", NONE,      fused(element, x, y, z)) \
  X(ABSF,      "math.absf",      "f:f",   NONE,      fabs(x)) \
  X(COPYSIGN,  "math.copysign",  "ff:f",  NONE,      copysign(x, y)) \
  X(CEIL,      "math.ceil",      "f:f",   NONE,      ceil(x)) \
  X(FLOOR,     "math.floor",     "f:f",   NONE,      floor(x)) \
  X(TRUNC,     "math.trunc",     "f:f",   NONE,      trunc(x)) \
  X(ROUND,     "math.round",     "f:f",   NONE,      round(x)) \
  X(ROUNDEVEN, "math.roundeven", "f:f",   NONE,      nearbyint(x)) \
  X(SQRT,      "math.sqrt",      "f:f",   NONE,      sqrt(x)) \
  X(RSQRT,     "math.rsqrt",     "f:f",   NONE,      1 / sqrt(x)) \
  X(CBRT,      "math.cbrt",      "f:f",   NONE,      cbrt(x)) \
  X(POWF,      "math.powf",      "ff:f",  NONE,      pow(x, y)) \
  X(FPOWI,     "math.fpowi",     "fi:f",  NONE,      pow(x, y)) \
  X(EXP,       "math.exp",       "f:f",   NONE,      exp(x)) \
  X(EXP2,      "math.exp2",      "f:f",   NONE,      exp2(x)) \
  X(EXPM1,     "math.expm1",     "f:f",   NONE,      expm1(x)) \
  X(LOG,       "math.log",       "f:f",   NONE,      log(x)) \
  X(LOG2,      "math.log2",      "f:f",   NONE,      log2(x)) \
  X(LOG10,     "math.log10",     "f:f",   NONE,      log10(x)) \
  X(LOG1P,     "math.log1p",     "f:f",   NONE,      log1p(x)) \
  X(SIN,       "math.sin",       "f:f",   NONE,      sin(x)) \
  X(COS,       "math.cos",       "f:f",   NONE,      cos(x)) \
  X(TAN,       "math.tan",       "f:f",   NONE,      tan(x)) \
  X(ASIN,      "math.asin",      "f:f",   NONE,      asin(x)) \
  X(ACOS,      "math.acos",      "f:f",   NONE,      acos(x)) \
  X(ATAN,      "math.atan",      "f:f",   NONE,      atan(x)) \
  X(ATAN2,     "math.atan2",     "ff:f",  NONE,      atan2(x, y)) \
  X(SINH,      "math.sinh",      "f:f",   NONE,      sinh(x)) \
  X(COSH,      "math.cosh",      "f:f",   NONE,      cosh(x)) \
  X(TANH,      "math.tanh",      "f:f",   NONE,      tanh(x)) \
  X(ERF,       "math.erf",       "f:f",   NONE,      erf(x)) \
  X(ERFC,      "math.erfc",      "f:f",   NONE,      erfc(x)) \
  X(EXTF,      "arith.extf",     "f:f",   CONVERTS,  x) \
  X(TRUNCF,    "arith.truncf",   "f:f",   CONVERTS,  x)

// `x` and `y` are the operands as signed numbers, and `u` and `v` as unsigned ones. A shift by the
// width or more is poison.
#define INTEGER_OPS(X) \
  X(ADDI,       "arith.addi",         "ii:i", NONE,     u + v) \
  X(SUBI,       "arith.subi",         "ii:i", NONE,     u - v) \
  X(MULI,       "arith.muli",         "ii:i", NONE,     u * v) \
  X(ANDI,       "arith.andi",         "ii:i", NONE,     u & v) \
  X(ORI,        "arith.ori",          "ii:i", NONE,     u | v) \
  X(XORI,       "arith.xori",         "ii:i", NONE,     u ^ v) \
  X(SHLI,       "arith.shli",         "ii:i", NONE,     v < bits ? u << v : gpu_poison(IRG_I64)) \
  X(SHRUI,      "arith.shrui",        "ii:i", NONE,     v < bits ? u >> v : gpu_poison(IRG_I64)) \
  X(SHRSI,      "arith.shrsi",        "ii:i", NONE,     v < bits ? (uint64_t)(x >> v) : gpu_poison(IRG_I64)) \
  X(MAXSI,      "arith.maxsi",        "ii:i", NONE,     IRG_MAX(x, y)) \
  X(MINSI,      "arith.minsi",        "ii:i", NONE,     IRG_MIN(x, y)) \
  X(MAXUI,      "arith.maxui",        "ii:i", NONE,     IRG_MAX(u, v)) \
  X(MINUI,      "arith.minui",        "ii:i", NONE,     IRG_MIN(u, v)) \
  X(ABSI,       "math.absi",          "i:i",  NONE,     x < 0 ? -u : u) \
  X(CTPOP,      "math.ctpop",         "i:i",  NONE,     __builtin_popcountll(u)) \
  X(CTLZ,       "math.ctlz",          "i:i",  NONE,     u ? __builtin_clzll(u) + bits - 64 : bits) \
  X(CTTZ,       "math.cttz",          "i:i",  NONE,     u ? (uint64_t)__builtin_ctzll(u) : bits) \
  X(EXTSI,      "arith.extsi",        "i:i",  CONVERTS, x) \
  X(EXTUI,      "arith.extui",        "i:i",  CONVERTS, u) \
  X(TRUNCI,     "arith.trunci",       "i:i",  CONVERTS, u) \
  X(CASTSI,     "arith.index_cast",   "i:i",  CONVERTS, x) \
  X(CASTUI,     "arith.index_castui", "i:i",  CONVERTS, u) \
  X(DIVUI,      "arith.divui",        "ii:i", NONE,     u / v) \
  X(REMUI,      "arith.remui",        "ii:i", NONE,     u % v) \
  X(CEILDIVUI,  "arith.ceildivui",    "ii:i", NONE,     u / v + (u % v != 0)) \
  X(DIVSI,      "arith.divsi",        "ii:i", NONE,     y == -1 ? -u : (uint64_t)(x / y)) \
  X(REMSI,      "arith.remsi",        "ii:i", NONE,     y == -1 ? 0 : x % y) \
  X(FLOORDIVSI, "arith.floordivsi",   "ii:i", NONE,     y == -1 ? -u : (uint64_t)(x / y - (x % y && (x < 0) != (y < 0)))) \
  X(CEILDIVSI,  "arith.ceildivsi",    "ii:i", NONE,     y == -1 ? -u : (uint64_t)(x / y + (x % y && (x < 0) == (y < 0))))
// clang-format on

#define ENUMERATOR(opcode, ...) opcode,
enum { REAL_OPS(ENUMERATOR) };
enum { INTEGER_OPS(ENUMERATOR) FIRST_DIVISION = DIVUI };
enum { SIGNED, UNSIGNED };

static double fused(irg_element element, double x, double y, double z) {
  return element == IRG_F32 ? fmaf((float)x, (float)y, (float)z) : fma(x, y, z);
}

#define CASE(opcode, name, signature, flow, expression) \
  case opcode: return expression;

static double apply_real(int opcode, irg_element element, double x, double y, double z) {
  switch (opcode) { REAL_OPS(CASE) }
  return NAN;
}

static int64_t as_signed(uint64_t code, uint64_t bits) {
  return (int64_t)(code << (64 - bits)) >> (64 - bits);
}

static uint64_t as_unsigned(uint64_t code, uint64_t bits) {
  return code & UINT64_MAX >> (64 - bits);
}

static uint64_t apply_integer(int opcode, uint64_t bits, uint64_t u, uint64_t v) {
  int64_t x = as_signed(u, bits);
  int64_t y = as_signed(v, bits);
  switch (opcode) { INTEGER_OPS(CASE) }
  return 0;
}

enum { BLOCK = 256, MOST_OPERANDS = 3 };

// A stretch of an op's elements, with all its operands at the result's width.
typedef struct {
  gpu_machine *machine;
  const gpu_op *op;
  irg_tensor *operands[MOST_OPERANDS];
  irg_tensor *result;
  int64_t first;
  int count;
} block;

static int thread_of(const block *self, int i) {
  return (int)((self->first + i) % gpu_width(self->result));
}

static bool run_blocks(gpu_machine *machine, const gpu_op *op, bool (*compute)(const block *)) {
  int width = gpu_op_width(machine, op);
  block self = {.machine = machine, .op = op, .result = gpu_new_result(machine, op, 0, width)};
  bool ok = self.result != NULL;
  for (int i = 0; ok && i < op->operand_count; i++) {
    ok = (self.operands[i] = gpu_widened(machine, gpu_operand(machine, op, i), width)) != NULL;
  }
  for (; ok && self.first < self.result->count; self.first += BLOCK) {
    self.count = (int)IRG_MIN(self.result->count - self.first, BLOCK);
    ok = compute(&self);
  }
  irg_tensors_release(self.operands, MOST_OPERANDS);
  return ok;
}

static void load_reals(const block *self, int operand, double *out_values) {
  const irg_tensor *source = self->operands[operand];
  if (irg_element_is(source->element, IRG_KIND_FLOAT)) {
    irg_tensor_load_reals(source, self->first, self->count, out_values);
    return;
  }
  for (int i = 0; i < self->count; i++) out_values[i] = irg_tensor_number(source, self->first + i);
}

// Narrow types make NaN when they round, so the results are read back.
static void store_reals(const block *self, double *values, double operands[][BLOCK]) {
  irg_tensor_store_reals(self->result, self->first, self->count, values);
  if (irg_elements[self->result->element].specials != IRG_SPECIALS_IEEE) {
    irg_tensor_load_reals(self->result, self->first, self->count, values);
  }
  for (int i = 0; i < self->count; i++) {
    if (!isnan(values[i])) continue;
    double sources[MOST_OPERANDS];
    for (int k = 0; k < self->op->operand_count; k++) sources[k] = operands[k][i];
    gpu_note_nan(self->machine, self->op, gpu_width(self->result), thread_of(self, i), sources,
                 self->op->operand_count);
  }
}

static bool compute_real(const block *self) {
  double in[MOST_OPERANDS][BLOCK] = {{0}};
  double out[BLOCK];
  for (int k = 0; k < self->op->operand_count; k++) load_reals(self, k, in[k]);
  for (int i = 0; i < self->count; i++) {
    out[i] =
        apply_real(self->op->info->variant, self->result->element, in[0][i], in[1][i], in[2][i]);
  }
  store_reals(self, out, in);
  return true;
}

static uint64_t code_of(const block *self, int operand, int i) {
  return irg_tensor_code(self->operands[operand], self->first + i);
}

static uint64_t operand_bits(const block *self) {
  return irg_elements[self->operands[0]->element].bits;
}

static bool compute_integer(const block *self) {
  int opcode = self->op->info->variant;
  int width = gpu_width(self->result);
  for (int i = 0; i < self->count; i++) {
    uint64_t v = self->op->operand_count > 1 ? code_of(self, 1, i) : 0;
    if (opcode >= FIRST_DIVISION && v == 0) {
      if (!gpu_is_active(self->machine, width, thread_of(self, i))) continue;
      return gpu_fault(self->machine, width, thread_of(self, i), "it divides by zero");
    }
    irg_tensor_set_code(self->result, self->first + i,
                        apply_integer(opcode, operand_bits(self), code_of(self, 0, i), v));
  }
  return true;
}

// A long double holds any integer. Rounding it to odd first keeps the second rounding right.
static double rounded_to_odd(long double exact) {
  double near = (double)exact;
  uint64_t bits = 0;
  memcpy(&bits, &near, sizeof bits);
  return near == exact || bits % 2 ? near : nextafter(near, exact > near ? INFINITY : -INFINITY);
}

static bool compute_to_real(const block *self) {
  double in[MOST_OPERANDS][BLOCK] = {{0}};
  double out[BLOCK];
  for (int i = 0; i < self->count; i++) {
    uint64_t code = code_of(self, 0, i);
    long double exact = self->op->info->variant == SIGNED
                            ? (long double)as_signed(code, operand_bits(self))
                            : (long double)code;
    in[0][i] = out[i] = self->result->element == IRG_F64 ? (double)exact : rounded_to_odd(exact);
  }
  store_reals(self, out, in);
  return true;
}

static bool compute_to_integer(const block *self) {
  bool is_signed = self->op->info->variant == SIGNED;
  double limit = ldexp(1, irg_elements[self->result->element].bits - is_signed);
  double in[BLOCK];
  load_reals(self, 0, in);
  for (int i = 0; i < self->count; i++) {
    double whole = trunc(in[i]);
    uint64_t code = gpu_poison(IRG_I64);
    if (whole < limit && whole >= (is_signed ? -limit : 0)) {
      code = is_signed ? (uint64_t)(int64_t)whole : (uint64_t)whole;
    }
    irg_tensor_set_code(self->result, self->first + i, code);
  }
  return true;
}

typedef struct {
  unsigned accepted;
  bool is_signed;
} comparison_plan;

unsigned gpu_accepted_outcomes(const gpu_op *comparison) {
  return ((const comparison_plan *)comparison->plan)->accepted;
}

#define OUTCOME(x, y) \
  ((x) < (y) ? GPU_LESS : (x) > (y) ? GPU_GREATER : (x) == (y) ? GPU_EQUAL : GPU_UNORDERED)

static bool compute_comparison(const block *self) {
  const comparison_plan *plan = self->op->plan;
  bool is_float = irg_element_is(self->operands[0]->element, IRG_KIND_FLOAT);
  uint64_t bits = operand_bits(self);
  double in[2][BLOCK];
  for (int k = 0; is_float && k < 2; k++) load_reals(self, k, in[k]);
  for (int i = 0; i < self->count; i++) {
    uint64_t u = code_of(self, 0, i);
    uint64_t v = code_of(self, 1, i);
    unsigned outcome = is_float          ? OUTCOME(in[0][i], in[1][i])
                       : plan->is_signed ? OUTCOME(as_signed(u, bits), as_signed(v, bits))
                                         : OUTCOME(as_unsigned(u, bits), as_unsigned(v, bits));
    irg_tensor_set_code(self->result, self->first + i, (outcome & plan->accepted) != 0);
  }
  return true;
}

static bool compute_class(const block *self) {
  double in[BLOCK];
  load_reals(self, 0, in);
  for (int i = 0; i < self->count; i++) {
    int class = isnan(in[i]) ? FP_NAN : isinf(in[i]) ? FP_INFINITE : FP_NORMAL;
    irg_tensor_set_code(self->result, self->first + i, class == self->op->info->variant);
  }
  return true;
}

static bool compute_bitcast(const block *self) {
  for (int i = 0; i < self->count; i++) {
    irg_tensor_set_code(self->result, self->first + i, code_of(self, 0, i));
  }
  return true;
}

#define DEFINE_RUN(kind)                                           \
  static bool run_##kind(gpu_machine *machine, const gpu_op *op) { \
    return run_blocks(machine, op, compute_##kind);                \
  }
DEFINE_RUN(real)
DEFINE_RUN(integer)
DEFINE_RUN(to_real)
DEFINE_RUN(to_integer)
DEFINE_RUN(comparison)
DEFINE_RUN(class)
DEFINE_RUN(bitcast)

static bool verify_shapes(gpu_check *check) {
  for (int i = 0; i < check->op->operand_count; i++) {
    GPU_REQUIRE(
        check,
        irg_shape_equal(&gpu_operand_type(check->op, i)->shape, &gpu_result_type(check->op)->shape),
        "operand %d and the result differ in shape", i);
  }
  return true;
}

static bool verify_arithmetic(gpu_check *check) {
  const gpu_op *op = check->op;
  const gpu_type *result = gpu_result_type(op);
  for (int i = 0; i < op->operand_count && op->info->flow != GPU_FLOW_CONVERTS; i++) {
    const gpu_type *operand = gpu_operand_type(op, i);
    GPU_REQUIRE(
        check, operand->element == result->element || gpu_is_float(operand) != gpu_is_float(result),
        "operand %d and the result differ in type", i);
  }
  irg_view mode = gpu_attribute_text(op, "roundingmode");
  if (mode.length && gpu_integer_in(mode, -1) != 0 && !irg_view_contains(mode, "to_nearest_even")) {
    return irg_unsupported(check->error, "only rounding to nearest even is supported");
  }
  return verify_shapes(check);
}

static bool verify_bitcast(gpu_check *check) {
  GPU_REQUIRE(check,
              irg_elements[gpu_operand_type(check->op, 0)->element].bits ==
                  irg_elements[gpu_result_type(check->op)->element].bits,
              "the two types differ in width");
  return verify_shapes(check);
}

static bool verify_comparison(gpu_check *check) {
  enum { L = GPU_LESS, E = GPU_EQUAL, G = GPU_GREATER, U = GPU_UNORDERED };
  static const unsigned of_integers[] = {E, L | G, L, L | E, G, G | E, L, L | E, G, G | E};
  static const unsigned of_floats[] = {0,         E,         G,     G | E,        L,         L | E,
                                       L | G,     L | E | G, U | E, U | G,        U | G | E, U | L,
                                       U | L | E, U | L | G, U,     U | L | E | G};
  static const char integer_names[] = "eq ne slt sle sgt sge ult ule ugt uge";
  static const char float_names[] =
      "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true";
  enum { FIRST_UNSIGNED = 6 };
  const gpu_op *op = check->op;
  bool is_float = gpu_is_float(gpu_operand_type(op, 0));
  int predicate = (int)IRG_CLAMP(gpu_attribute_integer(op, "predicate", -1), -1, 100);
  if (predicate < 0 || irg_view_starts_with(gpu_attribute_text(op, "predicate"), "#")) {
    IRG_TRY(gpu_attribute_choice(op, "predicate", is_float ? float_names : integer_names,
                                 &predicate, check->error));
  }
  GPU_REQUIRE(check, predicate < (is_float ? IRG_COUNT_OF(of_floats) : IRG_COUNT_OF(of_integers)),
              "there is no such predicate");
  GPU_REQUIRE(check, gpu_types_equal(gpu_operand_type(op, 0), gpu_operand_type(op, 1)),
              "the operands differ in type");
  *GPU_PLAN(check, comparison_plan) = (comparison_plan){
      is_float ? of_floats[predicate] : of_integers[predicate], predicate < FIRST_UNSIGNED};
  return verify_shapes(check);
}

static bool verify_select(gpu_check *check) {
  const gpu_op *op = check->op;
  const gpu_type *condition = gpu_operand_type(op, 0);
  const gpu_type *result = gpu_result_type(op);
  GPU_REQUIRE(check,
              gpu_types_equal(gpu_operand_type(op, 1), result) &&
                  gpu_types_equal(gpu_operand_type(op, 2), result),
              "the choices and the result differ in type");
  GPU_REQUIRE(
      check,
      condition->element == IRG_BOOL &&
          (condition->kind == GPU_SCALAR ||
           (result->kind == GPU_VECTOR && irg_shape_equal(&condition->shape, &result->shape))),
      "the condition cannot be %.*s", IRG_VIEW_ARGS(condition->text));
  if (op->operands[0]->number < op->operands[1]->number) op->operands[1]->guard = op->operands[0];
  return true;
}

static bool run_select(gpu_machine *machine, const gpu_op *op) {
  int width = gpu_op_width(machine, op);
  const irg_tensor *condition = gpu_operand(machine, op, 0);
  bool is_scalar = gpu_operand_type(op, 0)->kind == GPU_SCALAR;
  irg_tensor *result = gpu_new_result(machine, op, 0, width);
  IRG_TRY(result);
  for (int row = 0; row < gpu_result_type(op)->rows; row++) {
    for (int thread = 0; thread < width; thread++) {
      bool holds = *gpu_at(condition, is_scalar ? 0 : row, thread);
      const irg_tensor *chosen = gpu_operand(machine, op, holds ? 1 : 2);
      irg_tensor_set_code(result, gpu_position(result, row, thread),
                          irg_tensor_code(chosen, gpu_position(chosen, row, thread)));
    }
  }
  return true;
}

static bool verify_constant(gpu_check *check) {
  return gpu_parse_constant(gpu_attribute_text(check->op, "value"),
                            &gpu_result_type(check->op)->shape, gpu_plan_constant(check),
                            check->error);
}

static bool verify_poison(gpu_check *check) {
  irg_tensor *elements = gpu_plan_constant(check);
  for (int64_t i = 0; i < elements->count; i++) {
    irg_tensor_set_code(elements, i, gpu_poison(elements->element));
  }
  return true;
}

#define REAL_ROW(opcode, name, signature, flow, expression) \
  {name, signature, "roundingmode", verify_arithmetic, run_real, GPU_FLOW_##flow, opcode},
#define INTEGER_ROW(opcode, name, signature, flow, expression) \
  {name, signature, "", verify_arithmetic, run_integer, GPU_FLOW_##flow, opcode},

// clang-format off
const gpu_op_info gpu_arith_ops[] = {
    {"arith.constant", ":n",     "value",     verify_constant,   gpu_run_constant, GPU_FLOW_CONSTANT, 0},
    {"ub.poison",      ":n",     "value",     verify_poison,     gpu_run_constant, GPU_FLOW_NONE,     0},
    {"arith.select",   "i..:.",  "",          verify_select,     run_select,       GPU_FLOW_SELECTS,  0},
    {"arith.cmpi",     "ii:i",   "predicate", verify_comparison, run_comparison,   GPU_FLOW_NONE,     0},
    {"arith.cmpf",     "ff:i",   "predicate", verify_comparison, run_comparison,   GPU_FLOW_NONE,     0},
    {"arith.bitcast",  "n:n",    "",          verify_bitcast,    run_bitcast,      GPU_FLOW_NONE,     0},
    {"arith.sitofp",   "i:f",    "",          verify_shapes,     run_to_real,      GPU_FLOW_CONVERTS, SIGNED},
    {"arith.uitofp",   "i:f",    "",          verify_shapes,     run_to_real,      GPU_FLOW_CONVERTS, UNSIGNED},
    {"arith.fptosi",   "f:i",    "",          verify_shapes,     run_to_integer,   GPU_FLOW_NONE,     SIGNED},
    {"arith.fptoui",   "f:i",    "",          verify_shapes,     run_to_integer,   GPU_FLOW_NONE,     UNSIGNED},
    {"math.isnan",     "f:i",    "",          verify_shapes,     run_class,        GPU_FLOW_NONE,     FP_NAN},
    {"math.isinf",     "f:i",    "",          verify_shapes,     run_class,        GPU_FLOW_NONE,     FP_INFINITE},
    {"math.isfinite",  "f:i",    "",          verify_shapes,     run_class,        GPU_FLOW_NONE,     FP_NORMAL},
    REAL_OPS(REAL_ROW)
    INTEGER_OPS(INTEGER_ROW)
    {0},
};
// clang-format on
