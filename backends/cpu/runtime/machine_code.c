// Nothing stays in a register from one element to the next. Operands are loaded into rax and rcx,
// extended to 64 bits, or into xmm0; a fixed phrase computes; and the result is stored. rbx points
// near the data, to keep addresses short.
#include "backends/cpu/runtime/machine_code.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/text.h"

enum { MOST_UNROLLED = 8, MOST_COPIED_BYTES = 64 };

typedef enum { RAX, RCX, RDX, RBX, RSI = 6, RDI, XMM0 = 0 } machine_register;

typedef struct {
  const cpu_kernels *kernels;
  irg_text code;
  const char *base;
} assembler;

// Opcodes are strings, so none holds a zero byte.
static void emit(assembler *self, const char *opcodes) { irg_text_append(&self->code, opcodes); }

static void emit_number(assembler *self, uint64_t number, size_t bytes) {
  memcpy(irg_text_extend(&self->code, bytes), &number, bytes);
}

static void set(assembler *self, machine_register target, uintptr_t number) {
  emit(self, "\x48");  // movabs
  emit_number(self, 0xB8 + target, 1);
  emit_number(self, number, 8);
}

// An instruction on a register and on memory. A far address goes through rsi.
static void access_memory(assembler *self, const char *opcode, machine_register target,
                          const char *address) {
  int64_t distance = (int64_t)((uintptr_t)address - (uintptr_t)self->base);
  bool is_near = distance == (int32_t)distance;
  if (!is_near) set(self, RSI, (uintptr_t)address);
  emit(self, opcode);
  emit_number(self, target << 3 | (is_near ? 0x80 | RBX : RSI), 1);
  if (is_near) emit_number(self, (uint64_t)distance, 4);
}

// By the bytes moved. The loads extend with zeros.
static const char *const loads[] = {
    [1] = "\x0F\xB6", [2] = "\x0F\xB7", [4] = "\x8B", [8] = "\x48\x8B"};
static const char *const stores[] = {
    [1] = "\x88", [2] = "\x66\x89", [4] = "\x89", [8] = "\x48\x89"};

static void load(assembler *self, machine_register target, irg_element element,
                 const char *address) {
  access_memory(self, element == IRG_I32 ? "\x48\x63" : loads[irg_element_bytes(element)], target,
                address);
}

// ---- Which phrase computes a kernel

// clang-format off
#define COMPARE(condition) "\x48\x39\xC8\x0F" condition "\xC0"  // cmp rax, rcx; set al
#define CHOOSE(condition)  "\x48\x39\xC8\x48\x0F" condition "\xC1"  // cmp rax, rcx; cmov rax, rcx
// Shifts rax by cl, and clears it if rcx is the width or more.
#define SHIFT(direction, width) "\x48\xD3" direction "\x31\xD2\x48\x83\xF9" width "\x48\x0F\x43\xC2"

// Of 32-bit types, the extended values compare as signed ones. NULL leaves it to the kernel.
static const char *integer_phrase(irg_opcode opcode, irg_element element) {
  bool is_long = irg_element_bytes(element) == 8;
  switch (opcode) {
    case IRG_OP_AND:      return "\x48\x21\xC8";
    case IRG_OP_OR:       return "\x48\x09\xC8";
    case IRG_OP_XOR:      return "\x48\x31\xC8";
    case IRG_OP_ADD:      return element == IRG_BOOL ? NULL : "\x48\x01\xC8";
    case IRG_OP_SUBTRACT: return "\x48\x29\xC8";
    case IRG_OP_MULTIPLY: return "\x48\x0F\xAF\xC1";
    case IRG_OP_MAXIMUM:  return element == IRG_U64 ? CHOOSE("\x42") : CHOOSE("\x4C");
    case IRG_OP_MINIMUM:  return element == IRG_U64 ? CHOOSE("\x47") : CHOOSE("\x4F");
    case IRG_OP_SHIFT_LEFT: return is_long ? SHIFT("\xE0", "\x40") : SHIFT("\xE0", "\x20");
    case IRG_OP_SHIFT_RIGHT_LOGICAL:
      return is_long ? SHIFT("\xE8", "\x40") : element == IRG_U32 ? SHIFT("\xE8", "\x20") : NULL;
    default: return NULL;
  }
}

static const char *comparison_phrase(irg_direction direction, irg_element element) {
  static const char *const phrases[CPU_DIRECTION_COUNT][2] = {
      [IRG_EQ] = {COMPARE("\x94"), COMPARE("\x94")}, [IRG_NE] = {COMPARE("\x95"), COMPARE("\x95")},
      [IRG_GE] = {COMPARE("\x9D"), COMPARE("\x93")}, [IRG_GT] = {COMPARE("\x9F"), COMPARE("\x97")},
      [IRG_LE] = {COMPARE("\x9E"), COMPARE("\x96")}, [IRG_LT] = {COMPARE("\x9C"), COMPARE("\x92")}};
  return phrases[direction][element == IRG_U64];
}

// The last byte of the scalar SSE instruction, or 0.
static char float_opcode(irg_opcode opcode) {
  switch (opcode) {
    case IRG_OP_ADD:      return 0x58;
    case IRG_OP_MULTIPLY: return 0x59;
    case IRG_OP_SUBTRACT: return 0x5C;
    case IRG_OP_DIVIDE:   return 0x5E;
    default:              return 0;
  }
}
// clang-format on

// ---- Calls. Each of these emits nothing, and gives false, for a kernel that is not of its kind.

static bool compute(assembler *self, const cpu_bound_call *call, const char *phrase,
                    int operand_count, irg_element operand, irg_element result) {
  IRG_TRY(phrase);
  size_t bytes = irg_element_bytes(result);
  for (int i = 0; i < call->count; i++) {
    for (int k = 0; k < operand_count; k++)
      load(self, k ? RCX : RAX, operand, call->addresses[1 + k] + i * irg_element_bytes(operand));
    emit(self, phrase);
    access_memory(self, stores[bytes], RAX, call->addresses[0] + i * bytes);
  }
  return true;
}

static bool inline_integers(assembler *self, const cpu_bound_call *call, irg_element element) {
  static const irg_element targets[] = {IRG_I32, IRG_U32, IRG_I64, IRG_U64};
  const cpu_kernels *kernels = self->kernels;
  for (irg_direction direction = 0; direction < (int)CPU_DIRECTION_COUNT; direction++) {
    if (call->kernel == kernels->compare[direction][element])
      return compute(self, call, comparison_phrase(direction, element), 2, element, IRG_BOOL);
  }
  for (int i = 0; i < IRG_COUNT_OF(targets); i++) {
    if (call->kernel == kernels->convert[element][targets[i]])
      return compute(self, call, "", 1, element, targets[i]);
  }
  // Another parameter is the width of a narrow type that was extended.
  for (irg_opcode opcode = 0; call->parameter == (int)element && opcode < IRG_OP_COUNT; opcode++) {
    if (call->kernel == kernels->op[opcode][element] &&
        compute(self, call, integer_phrase(opcode, element), 2, element, element))
      return true;
  }
  return false;
}

static bool inline_floats(assembler *self, const cpu_bound_call *call, irg_element element) {
  irg_opcode opcode = 0;
  while (opcode < IRG_OP_COUNT && call->kernel != self->kernels->op[opcode][element]) opcode++;
  IRG_TRY(float_opcode(opcode));
  char prefix = (char)(element == IRG_F32 ? 0xF3 : 0xF2);
  for (size_t bytes = irg_element_bytes(element), at = 0; at < call->count * bytes; at += bytes) {
    access_memory(self, (char[]){prefix, 0x0F, 0x10, 0}, XMM0, call->addresses[1] + at);
    access_memory(self, (char[]){prefix, 0x0F, float_opcode(opcode), 0}, XMM0,
                  call->addresses[2] + at);
    access_memory(self, (char[]){prefix, 0x0F, 0x11, 0}, XMM0, call->addresses[0] + at);
  }
  return true;
}

static bool inline_select(assembler *self, const cpu_bound_call *call, int bytes) {
  IRG_TRY(call->kernel == self->kernels->select[bytes]);
  for (int64_t i = 0; i < call->count; i++) {
    access_memory(self, loads[1], RDX, call->addresses[1] + i);
    access_memory(self, loads[bytes], RCX, call->addresses[2] + i * bytes);
    access_memory(self, loads[bytes], RAX, call->addresses[3] + i * bytes);
    emit(self, "\x85\xD2\x48\x0F\x45\xC1");  // test edx, edx; cmovne rax, rcx
    access_memory(self, stores[bytes], RAX, call->addresses[0] + i * bytes);
  }
  return true;
}

static bool inline_take(assembler *self, const cpu_bound_call *call, int bytes) {
  IRG_TRY(call->kernel == self->kernels->take && call->parameter == bytes);
  set(self, RDX, (uintptr_t)call->addresses[1]);
  for (int64_t i = 0; i < call->count; i++) {
    load(self, RCX, IRG_I64, call->addresses[2] + i * sizeof(int64_t));
    emit(self, loads[bytes]);  // Into rax, from rdx + rcx * bytes.
    emit(self, (char[]){0x04, (char)(__builtin_ctz(bytes) << 6 | RCX << 3 | RDX), 0});
    access_memory(self, stores[bytes], RAX, call->addresses[0] + i * bytes);
  }
  return true;
}

// Element by element, since a load that spans two recent stores must wait for them.
static bool inline_copy(assembler *self, const cpu_bound_call *call) {
  int64_t total = (int64_t)call->count * call->parameter, bytes = IRG_MIN(call->parameter, 8);
  IRG_TRY(call->kernel == self->kernels->copy && total <= MOST_COPIED_BYTES);
  for (int64_t at = 0; at < total; at += bytes) {
    access_memory(self, loads[bytes], RAX, call->addresses[1] + at);
    access_memory(self, stores[bytes], RAX, call->addresses[0] + at);
  }
  return true;
}

static bool inline_call(assembler *self, const cpu_bound_call *call) {
  static const irg_element integers[] = {IRG_BOOL, IRG_I32, IRG_U32, IRG_I64, IRG_U64};
  if (inline_copy(self, call)) return true;
  IRG_TRY(call->count <= MOST_UNROLLED);
  for (int i = 0; i < IRG_COUNT_OF(integers); i++) {
    if (inline_integers(self, call, integers[i])) return true;
  }
  for (int bytes = 1; bytes <= 8; bytes *= 2) {
    if (inline_select(self, call, bytes) || inline_take(self, call, bytes)) return true;
  }
  return inline_floats(self, call, IRG_F32) || inline_floats(self, call, IRG_F64);
}

static void call_kernel(assembler *self, const cpu_bound_call *call) {
  static const machine_register arguments[] = {RDI, RSI, RDX, RCX};
  for (int i = 0; i < IRG_COUNT_OF(arguments); i++)
    set(self, arguments[i], (uintptr_t)call->addresses[i]);
  emit(self, "\x41\xB8");  // mov r8d
  emit_number(self, (uint64_t)call->count, 4);
  emit(self, "\x41\xB9");  // mov r9d
  emit_number(self, (uint64_t)call->parameter, 4);
  set(self, RAX, (uintptr_t)call->kernel);
  emit(self, "\xFF\xD0");  // call rax
}

// The pages are never writable and executable at once.
static cpu_machine_code install(const irg_text *text) {
  cpu_machine_code code = {.bytes = text->length};
  code.pages = mmap(NULL, code.bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (code.pages == MAP_FAILED) return (cpu_machine_code){0};
  memcpy(code.pages, text->data, code.bytes);
  if (mprotect(code.pages, code.bytes, PROT_READ | PROT_EXEC) == 0)
    memcpy((void *)&code.run, (const void *)&code.pages, sizeof code.run);
  return code;
}

cpu_machine_code cpu_translate(const cpu_kernels *kernels, const cpu_bound_call *first) {
#ifndef __x86_64__
  return (cpu_machine_code){0};
#endif
  assembler self = {kernels, .base = first->addresses[0]};
  emit(&self, "\xF3\x0F\x1E\xFA\x53");  // endbr64; push rbx, which also aligns the stack
  set(&self, RBX, (uintptr_t)self.base);
  for (const cpu_bound_call *call = first; call; call = call->next) {
    if (!inline_call(&self, call)) call_kernel(&self, call);
  }
  emit(&self, "\x5B\xC3");  // pop rbx; ret
  cpu_machine_code code = install(&self.code);
  free(self.code.data);
  return code;
}

void cpu_machine_code_free(cpu_machine_code *code) {
  if (code->pages) munmap(code->pages, code->bytes);
  *code = (cpu_machine_code){0};
}
