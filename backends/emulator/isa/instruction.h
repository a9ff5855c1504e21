// The instructions of gfx942, decoded. Each unit of the machine has a table of the opcodes that it
// runs, and the decoder refuses whatever is in none of them.
#ifndef IRGATE_BACKENDS_EMULATOR_ISA_INSTRUCTION_H
#define IRGATE_BACKENDS_EMULATOR_ISA_INSTRUCTION_H

#include "base/error.h"
#include "base/text.h"

// Operands are numbered as in the instruction words: scalar registers, constants, vector registers.
// The accumulation registers follow.
enum {
  GFX_SGPR_COUNT = 102,
  GFX_VCC = 106,
  GFX_M0 = 124,
  GFX_EXEC = 126,
  GFX_FIRST_CONSTANT = 128,
  GFX_SHARED_BASE = 235,
  GFX_PRIVATE_BASE = 237,
  GFX_FIRST_REAL = 240,
  GFX_REAL_COUNT = 9,
  GFX_LITERAL = 255,
  GFX_FIRST_VGPR = 256,
  GFX_FIRST_AGPR = 512,
  GFX_OPERAND_COUNT = 768,
};

// The high words of the flat addresses that lead to LDS and to scratch. No host address has them.
enum { GFX_SHARED_APERTURE = 0x10000, GFX_PRIVATE_APERTURE = 0x20000 };

typedef enum {
  GFX_SOP1,
  GFX_SOP2,
  GFX_SOPK,
  GFX_SOPC,
  GFX_SOPP,
  GFX_SMEM,
  GFX_VOP1,
  GFX_VOP2,
  GFX_VOPC,
  GFX_VOP3,
  GFX_VOP3P,
  GFX_DS,
  GFX_FLAT,  // MUBUF numbers its loads, stores and atomics alike, and shares their rows.
  GFX_MUBUF,
  GFX_FAMILY_COUNT,
} gfx_family;

// One opcode may be encoded in several ways.
typedef enum {
  GFX_PLAIN,
  GFX_SHORT,  // These four are of VOP1, VOP2 and VOPC.
  GFX_LONG,
  GFX_SDWA,
  GFX_DPP,
  GFX_ANY_SPACE,  // These four are of FLAT.
  GFX_SCRATCH,
  GFX_GLOBAL,
  GFX_BUFFER,
} gfx_form;

typedef enum {
  GFX_NONE,
  GFX_U16,
  GFX_I16,
  GFX_F16,
  GFX_U32,
  GFX_I32,
  GFX_F32,
  GFX_U64,
  GFX_I64,
  GFX_F64,
  GFX_MASK,  // A bit for each lane, in two scalar registers.
} gfx_type;

enum {
  GFX_CARRIES = 1 << 0,        // Writes a mask beside its result.
  GFX_ACCUMULATES = 1 << 1,    // Its result is also its last source.
  GFX_CLAMPS = 1 << 2,         // Its integer result may saturate.
  GFX_TAKES_FACTOR = 1 << 3,   // A literal is its second source,
  GFX_TAKES_TERM = 1 << 4,     // or its third.
  GFX_PICKS_HALVES = 1 << 5,   // Of its 16-bit operands, by op_sel. The result's other half stays.
  GFX_PICKS_FP8 = 1 << 6,      // In SDWA, it selects from its source only.
  GFX_WRITES_SCALAR = 1 << 7,  // A vector instruction whose result is a scalar register.
  GFX_HAS_ONE_FORM = 1 << 8,
  GFX_READS_AGPR = 1 << 9,
  GFX_WRITES_AGPR = 1 << 10,
  GFX_PACKS = 1 << 11,  // It computes two results, side by side.
  GFX_MIXES = 1 << 12,  // Each source is an f32 or an f16, by op_sel_hi.
  GFX_MATRIX = 1 << 13,
  GFX_LOADS = 1 << 14,
  GFX_STORES = 1 << 15,
  GFX_ATOMIC = 1 << 16,
  GFX_COMPARES = 1 << 17,  // An atomic with a second value.
  GFX_EXTENDS_SIGN = 1 << 18,
  GFX_HIGH_HALF = 1 << 19,  // Of its register, for a load, a store or a mixed product.
  GFX_TO_LDS = 1 << 20,
  GFX_TWO_ADDRESSES = 1 << 21,
  GFX_SWIZZLES = 1 << 22,
  GFX_WAITS = 1 << 23,
  GFX_TAKES_NUMBER = 1 << 24,
  GFX_BRANCHES = 1 << 25,
  GFX_CALLS = 1 << 26,
  GFX_SETS_INDEXING = 1 << 27,
  GFX_NAMES_HWREG = 1 << 28,
};

struct gfx_wave;
struct gfx_instruction;
struct gfx_lanes;
struct gfx_scalars;

// `blocks` products, each of `side` x `depth` by `depth` x `side`.
typedef struct {
  uint8_t side, depth, blocks, formats[2];
} gfx_product;

typedef struct {
  const char *name;
  gfx_family family;
  int number;
  gfx_type result, sources[3];
  unsigned traits;
  int bytes;  // That a lane moves for each address, or that it brings of a matrix.

  bool (*execute)(struct gfx_wave *wave, const struct gfx_instruction *instruction);
  union {  // What `execute` needs to know of this opcode.
    void (*compute_lanes)(struct gfx_lanes *lanes);
    void (*compute_scalars)(struct gfx_scalars *scalars);
    uint64_t (*combine)(uint64_t old, uint64_t first, uint64_t second);
    gfx_product product;
    int stride;
  };
} gfx_opcode;

// Each ends with a row that has no name.
extern const gfx_opcode gfx_scalar_opcodes[], gfx_control_opcodes[], gfx_integer_opcodes[],
    gfx_real_opcodes[], gfx_comparison_opcodes[], gfx_cross_lane_opcodes[], gfx_matrix_opcodes[],
    gfx_global_opcodes[], gfx_lds_opcodes[];

// The part of a register that an operand is: bytes 0 to 3, then these.
enum { GFX_WORD_0 = 4, GFX_WORD_1, GFX_DWORD };

// What becomes of the rest of a result's register.
enum { GFX_PAD, GFX_SIGN_PAD, GFX_PRESERVE };

typedef struct {
  uint16_t code;
  uint8_t words;  // 0 if there is no such operand.
  uint8_t part;
  bool is_hidden;  // Assembly does not spell it.
  bool negates, is_absolute, extends_sign;
  uint64_t constant;
} gfx_operand;

// The bits of `cache_policy`. In an atomic, the first asks for the old value.
enum { GFX_SC0 = 1, GFX_NT = 2, GFX_SC1 = 4 };

// An access to memory has its vector address, its data and its scalar address as `sources`.
typedef struct gfx_instruction {
  const gfx_opcode *opcode;  // NULL where the code could not be decoded.
  gfx_form form;
  uint32_t address, size;
  gfx_operand result, carry, sources[3];
  gfx_operand scalar_offset;
  int32_t immediate;  // An offset in memory, a DPP control, or the number of a SOPP.
  int32_t target;     // Of a branch: how many instructions further on.
  bool clamps, goes_to_lds;
  uint8_t rest, cache_policy;
  // A bit for each source: op_sel and op_sel_hi, and what is negated for each packed half.
  uint8_t selects[2], negates[2];
  uint8_t row_mask, bank_mask;  // Of DPP.
  bool reads_zero_out_of_bounds;
} gfx_instruction;

static inline bool gfx_is_constant(const gfx_operand *operand) {
  return operand->code >= GFX_FIRST_CONSTANT && operand->code < GFX_FIRST_VGPR;
}

static inline int gfx_type_words(gfx_type type) { return type >= GFX_U64 ? 2 : type != GFX_NONE; }
static inline bool gfx_is_narrow(gfx_type type) { return type != GFX_NONE && type < GFX_U32; }
static inline bool gfx_is_real(gfx_type type) {
  return type == GFX_F16 || type == GFX_F32 || type == GFX_F64;
}

// The counts of an s_waitcnt. The largest of each asks for no wait.
enum { GFX_MOST_VMCNT = 63, GFX_MOST_EXPCNT = 7, GFX_MOST_LGKMCNT = 15 };
static inline int gfx_vmcnt(int32_t number) { return (number & 15) | (number >> 14 & 3) << 4; }
static inline int gfx_expcnt(int32_t number) { return number >> 4 & 7; }
static inline int gfx_lgkmcnt(int32_t number) { return number >> 8 & 15; }

// The controls of DPP. Those of rows have a count in their low four bits.
enum {
  GFX_ROW_SHL = 0x100,
  GFX_ROW_SHR = 0x110,
  GFX_ROW_ROR = 0x120,
  GFX_WAVE_SHL = 0x130,
  GFX_WAVE_ROL = 0x134,
  GFX_WAVE_SHR = 0x138,
  GFX_WAVE_ROR = 0x13C,
  GFX_ROW_MIRROR = 0x140,
  GFX_ROW_HALF_MIRROR,
  GFX_ROW_BCAST15,
  GFX_ROW_BCAST31,
  GFX_ROW_NEWBCAST = 0x150,
};

// The bits of inline constant `GFX_FIRST_REAL + index`, as an operand of this type.
uint64_t gfx_inline_real(int index, gfx_type type);

// Every opcode by family and number.
enum { GFX_MOST_NUMBERS = 1024 };
typedef struct {
  const gfx_opcode *rows[GFX_FAMILY_COUNT][GFX_MOST_NUMBERS];
} gfx_opcode_index;

// To be freed with free().
gfx_opcode_index *gfx_index_opcodes(void);

// The name of an opcode that gfx942 has and the emulator lacks. Empty if gfx942 has none either.
irg_view gfx_absent_name(gfx_family family, int number);

// Decodes the instruction at the start of `code`, which is loaded at `address`. One that the
// emulator lacks is `IRG_ERROR_UNSUPPORTED`, and gets only its address and size.
IRG_MUST_USE bool gfx_decode(const gfx_opcode_index *index, irg_view code, uint32_t address,
                             gfx_instruction *out_instruction, irg_error *error);

// As LLVM's assembler spells it.
void gfx_print(const gfx_instruction *instruction, irg_text *text);
void gfx_print_register(int code, int words, irg_text *text);

// "global_", for one; or "".
const char *gfx_form_prefix(gfx_form form);

#endif
