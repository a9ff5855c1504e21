#include "backends/emulator/object.h"

#include <string.h>

// What the hardware reads when it starts a kernel. Its symbol is the kernel's, with ".kd".
typedef struct {
  uint32_t lds_bytes, scratch_bytes, argument_bytes, reserved;
  int64_t entry_offset;
  uint32_t also_reserved[5];
  uint32_t resources_3, resources_1, resources_2;
  uint16_t properties, preloaded_arguments;
  uint32_t last_reserved;
} descriptor;
_Static_assert(sizeof(descriptor) == 64, "as in a code object");

enum { MOST_USER_SGPRS = 16, MOST_SCRATCH_BYTES = 1 << 17, MOST_ARGUMENT_BYTES = 1 << 16 };
enum { GROWS_ITS_STACK = 1 << 11, STACK_BYTES = 1024 };

// Firmware that preloads arguments skips the code that would load them.
enum { PROLOGUE_BYTES = 256 };

static const char *find_unknown_feature(const descriptor *given, const gfx_kernel *kernel) {
  enum { IEEE_MODE = 1 << 23, F16_SATURATES = 1 << 26, GROUP_INFORMATION = 1 << 10 };
  enum { OTHER_MODES = 0xCF << 12, NEAREST_WITH_SUBNORMALS = 0xC0 << 12 };
  if (given->resources_2 & GROUP_INFORMATION || kernel->user_sgpr_count > MOST_USER_SGPRS ||
      kernel->preloaded_count > MOST_USER_SGPRS ||
      4 * (kernel->first_preloaded + kernel->preloaded_count) > given->argument_bytes + 64)
    return "its initial registers";
  if (given->scratch_bytes > MOST_SCRATCH_BYTES || given->argument_bytes > MOST_ARGUMENT_BYTES)
    return "room for its scratch memory or its arguments";
  uint32_t modes = given->resources_1 & (OTHER_MODES | IEEE_MODE | F16_SATURATES);
  uint32_t single_subnormals = given->resources_1 >> 16 & 3;
  return modes == (NEAREST_WITH_SUBNORMALS | IEEE_MODE) && single_subnormals % 3 == 0
             ? NULL
             : "its float modes";
}

static gfx_kernel describe(const descriptor *given) {
  uint32_t registers = 8 * ((given->resources_1 & 63) + 1);
  gfx_kernel kernel = {
      .lds_bytes = given->lds_bytes,
      .scratch_bytes =
          given->scratch_bytes + (given->properties & GROWS_ITS_STACK ? STACK_BYTES : 0),
      .argument_bytes = given->argument_bytes,
      .vgpr_count = 4 * ((given->resources_3 & 63) + 1),
      .user_fields = given->properties,
      .user_sgpr_count = given->resources_2 >> 1 & 31,
      .first_preloaded = given->preloaded_arguments >> 7,
      .preloaded_count = given->preloaded_arguments & 127,
      .thread_index_count = IRG_MIN((given->resources_2 >> 11 & 3) + 1, 3),
      .flushes_singles = (given->resources_1 >> 16 & 3) == 0,
      .used_registers = registers,
  };
  kernel.agpr_count = IRG_MIN(registers - IRG_MIN(registers, kernel.vgpr_count), 256);
  for (int i = 0; i < 3; i++) kernel.takes_group_index[i] = given->resources_2 >> (7 + i) & 1;
  kernel.unknown_feature = find_unknown_feature(given, &kernel);
  return kernel;
}

static bool add_kernel(gfx_object *object, const gfx_symbol *symbol) {
  descriptor given;
  IRG_TRY(symbol->size >= sizeof given);
  memcpy(&given, object->image.start + symbol->address, sizeof given);
  const gfx_symbol *function = gfx_image_symbol(
      &object->image, (irg_view){symbol->name, strlen(symbol->name) - strlen(".kd")});
  IRG_TRY(function && function->address == symbol->address + (uint64_t)given.entry_offset);
  gfx_kernel kernel = describe(&given);
  kernel.object = object;
  kernel.name = function->name;
  kernel.address = function->address;
  kernel.code_bytes = function->size;
  IRG_PUSH(object->kernels, kernel);
  return true;
}

bool gfx_object_read(irg_view file, gfx_object *out_object, irg_error *error) {
  *out_object = (gfx_object){0};
  IRG_TRY(gfx_elf_load(file, &out_object->image, error));
  for (int i = 0; i < out_object->image.symbols.count; i++) {
    const gfx_symbol *symbol = &out_object->image.symbols.items[i];
    if (irg_view_ends_with(irg_view_of(symbol->name), ".kd") && !add_kernel(out_object, symbol))
      return irg_fail(error, "the descriptor %.200s is damaged", symbol->name);
  }
  return gfx_read_metadata(out_object, error);
}

void gfx_object_free(gfx_object *object) {
  gfx_image_free(&object->image);
  irg_arena_free(&object->arena);
  free(object->kernels.items);
  free(object->instructions.items);
  *object = (gfx_object){0};
}

gfx_kernel *gfx_object_find(const gfx_object *object, const char *name) {
  for (int i = 0; i < object->kernels.count; i++) {
    if (!strcmp(object->kernels.items[i].name, name)) return &object->kernels.items[i];
  }
  return NULL;
}

static int compare_address(const void *address, const void *instruction) {
  uint64_t wanted = *(const uint64_t *)address,
           here = ((const gfx_instruction *)instruction)->address;
  return (wanted > here) - (wanted < here);
}

const gfx_instruction *gfx_instruction_at(const gfx_object *object, uint64_t address) {
  return bsearch(&address, object->instructions.items, object->instructions.count,
                 sizeof(gfx_instruction), compare_address);
}

static irg_view code_from(const gfx_object *object, uint32_t address) {
  const irg_view *code = &object->image.code;
  const char *end = code->data + code->length;
  return irg_view_between(IRG_MIN(object->image.start + address, end), end);
}

static void decode_all(gfx_object *object) {
  gfx_opcode_index *index = gfx_index_opcodes();
  uint32_t address = (uint32_t)(object->image.code.data - object->image.start);
  irg_error error;
  while (code_from(object, address).length) {
    gfx_instruction instruction;
    (void)!gfx_decode(index, code_from(object, address), address, &instruction, &error);
    IRG_PUSH(object->instructions, instruction);
    address += instruction.size;
  }
  IRG_PUSH(object->instructions, (gfx_instruction){.address = address});
  free(index);
  for (int i = 0; i < object->instructions.count; i++) {
    gfx_instruction *each = &object->instructions.items[i];
    if (!each->opcode || !(each->opcode->traits & GFX_BRANCHES)) continue;
    const gfx_instruction *target =
        gfx_instruction_at(object, each->address + each->size + 4 * (int64_t)each->immediate);
    if (target) each->target = (int32_t)(target - each);
    if (!target) each->opcode = NULL;
  }
}

void gfx_explain_gap(const gfx_object *object, const gfx_instruction *gap, irg_error *error) {
  gfx_opcode_index *index = gfx_index_opcodes();
  gfx_instruction again;
  if (gap->size == 0) {
    irg_fail(error, "it runs past the end of the code");
  } else if (gfx_decode(index, code_from(object, gap->address), gap->address, &again, error)) {
    irg_fail(error, "its branch leads to no instruction");
  }
  free(index);
}

static bool has_registers_for(const gfx_kernel *kernel, const gfx_instruction *instruction) {
  for (int i = 0; i < 4; i++) {
    const gfx_operand *operand = i < 3 ? &instruction->sources[i] : &instruction->result;
    uint32_t end = operand->code >= GFX_FIRST_AGPR ? GFX_FIRST_AGPR + kernel->agpr_count
                                                   : GFX_FIRST_VGPR + kernel->vgpr_count;
    IRG_TRY((uint32_t)operand->code + operand->words <= end);
  }
  return true;
}

static bool is_global_atomic(const gfx_instruction *instruction) {
  const gfx_opcode *opcode = instruction->opcode;
  return opcode && opcode->family == GFX_FLAT && opcode->traits & GFX_ATOMIC;
}

static bool check_code(gfx_kernel *kernel, const gfx_instruction *entry, irg_error *error) {
  const gfx_object *object = kernel->object;
  bool calls = false;
  for (const gfx_instruction *each = entry;
       each->size && each->address < kernel->address + kernel->code_bytes; each++) {
    if (!has_registers_for(kernel, each)) {
      return irg_fail(error, "the instruction at 0x%x uses more than the kernel's %u registers",
                      each->address, kernel->vgpr_count + kernel->agpr_count);
    }
    kernel->has_atomics |= is_global_atomic(each);
    calls |= each->opcode && each->opcode->traits & GFX_CALLS;
  }
  for (int i = 0; calls && i < object->instructions.count; i++)
    kernel->has_atomics |= is_global_atomic(&object->instructions.items[i]);
  return true;
}

bool gfx_kernel_prepare(gfx_kernel *kernel, irg_error *error) {
  if (kernel->entry) return true;
  if (kernel->unknown_feature)
    return irg_unsupported(error, "%s: the emulator lacks %s", kernel->name,
                           kernel->unknown_feature);
  if (kernel->object->instructions.count == 0) decode_all(kernel->object);
  const gfx_instruction *entry = gfx_instruction_at(
      kernel->object, kernel->address + (kernel->preloaded_count ? PROLOGUE_BYTES : 0));
  if (!entry) return irg_fail(error, "%s starts at no instruction", kernel->name);
  if (!check_code(kernel, entry, error)) return irg_fail_within(error, "%s", kernel->name);
  kernel->entry = entry;
  return true;
}
