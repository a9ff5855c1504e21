// The instructions of gfx942, decoded. Each unit of the machine has a table of the opcodes that it
// runs, and the decoder refuses whatever is in none of them.
#ifndef IRGATE_BACKENDS_HIP_EMULATOR_INSTRUCTION_H
#define IRGATE_BACKENDS_HIP_EMULATOR_INSTRUCTION_H

#include "base/error.h"
#include "base/text.h"

// Operands are numbered as in the instruction words: scalar registers, constants, vector registers.
enum {
  GFX_SGPR_COUNT = 102,
  GFX_VCC = 106,
  GFX_EXEC = 126,
  GFX_FIRST_CONSTANT = 128,
  GFX_FIRST_REAL = 240,
  GFX_LITERAL = 255,
  GFX_FIRST_VGPR = 256,
  GFX_OPERAND_COUNT = 512,
};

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
  GFX_GLOBAL,
} gfx_family;

// VOP1, VOP2 and VOPC can each be encoded in three ways.
typedef enum { GFX_PLAIN, GFX_SHORT, GFX_LONG, GFX_SDWA } gfx_form;

typedef enum {
  GFX_NONE,
  GFX_U16,
  GFX_I16,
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
  GFX_CLAMPS = 1 << 2,         // May saturate.
  GFX_TAKES_FACTOR = 1 << 3,   // A literal is its second source,
  GFX_TAKES_TERM = 1 << 4,     // or its third.
  GFX_WRITES_HALF = 1 << 5,    // Of its result, as op_sel says.
  GFX_PICKS_FP8 = 1 << 6,      // In SDWA, it selects from its source only.
  GFX_WRITES_SCALAR = 1 << 7,  // A vector instruction whose result is a scalar register.
  GFX_LOADS = 1 << 8,
  GFX_STORES = 1 << 9,
  GFX_TWO_ADDRESSES = 1 << 10,
  GFX_MATRIX = 1 << 11,
  GFX_WAITS = 1 << 12,
  GFX_TAKES_NUMBER = 1 << 13,
  GFX_BRANCHES = 1 << 14,
};

struct gfx_wave;
struct gfx_instruction;
struct gfx_lanes;
struct gfx_scalars;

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
    int formats[2];
    int stride;
  };
} gfx_opcode;

// Each ends with a row that has no name.
extern const gfx_opcode gfx_scalar_opcodes[], gfx_control_opcodes[], gfx_vector_opcodes[],
    gfx_comparison_opcodes[], gfx_memory_opcodes[], gfx_matrix_opcodes[];

// The part of a register that SDWA takes: bytes 0 to 3, then these.
enum { GFX_WORD_0 = 4, GFX_WORD_1, GFX_DWORD };

typedef struct {
  uint16_t code;
  uint8_t words;  // 0 if there is no such operand.
  uint8_t part;
  bool is_hidden;  // Assembly does not spell it.
  bool negates, is_absolute, extends_sign;
  uint64_t constant;
} gfx_operand;

typedef struct gfx_instruction {
  const gfx_opcode *opcode;
  gfx_form form;
  uint32_t address, size;
  gfx_operand result, carry, sources[3];
  int32_t immediate;  // An offset in memory, or the number of a SOPP.
  bool clamps;
  // Of packed f32, a bit for each source: which word goes to each half, and whether it is negated.
  uint8_t selects[2], negates[2];
} gfx_instruction;

static inline bool gfx_is_constant(const gfx_operand *operand) {
  return operand->code >= GFX_FIRST_CONSTANT && operand->code < GFX_FIRST_VGPR;
}

static inline int gfx_type_words(gfx_type type) { return type >= GFX_U64 ? 2 : type != GFX_NONE; }

// The counts of an s_waitcnt. The largest of each asks for no wait.
enum { GFX_MOST_VMCNT = 63, GFX_MOST_EXPCNT = 7, GFX_MOST_LGKMCNT = 15 };
static inline int gfx_vmcnt(int32_t number) { return (number & 15) | (number >> 14 & 3) << 4; }
static inline int gfx_expcnt(int32_t number) { return number >> 4 & 7; }
static inline int gfx_lgkmcnt(int32_t number) { return number >> 8 & 15; }

// Decodes the instruction at the start of `code`, which is loaded at `address`.
IRG_MUST_USE bool gfx_decode(irg_view code, uint32_t address, gfx_instruction *out_instruction,
                             irg_error *error);

// As LLVM's assembler spells it.
void gfx_print(const gfx_instruction *instruction, irg_text *text);
void gfx_print_register(int code, int words, irg_text *text);

#endif
