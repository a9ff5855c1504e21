#include "backends/hip/emulator/object.h"

#include <elf.h>
#include <string.h>

enum { MACHINE_MASK = 0xFF, MACHINE_GFX942 = 0x4C };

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

static bool copy_out(irg_view from, uint64_t offset, void *to, size_t size) {
  IRG_TRY(offset <= from.length && size <= from.length - offset);
  memcpy(to, from.data + offset, size);
  return true;
}

size_t gfx_object_size(const void *image) {
  Elf64_Ehdr header;
  if (memcmp(image, ELFMAG, SELFMAG)) return SELFMAG;
  memcpy(&header, image, sizeof header);
  return header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr);
}

// Also gives its contents, which are empty for a section that takes no room in the file.
static bool read_section(irg_view image, uint32_t index, Elf64_Shdr *out_section,
                         irg_view *out_contents) {
  Elf64_Ehdr header;
  IRG_TRY(copy_out(image, 0, &header, sizeof header) && index < header.e_shnum);
  IRG_TRY(header.e_shoff < image.length);
  IRG_TRY(copy_out(image, header.e_shoff + index * sizeof *out_section, out_section,
                   sizeof *out_section));
  *out_contents = (irg_view){image.data, 0};
  if (out_section->sh_type == SHT_NOBITS) return true;
  IRG_TRY(out_section->sh_offset <= header.e_shoff &&
          out_section->sh_size <= header.e_shoff - out_section->sh_offset);
  *out_contents = (irg_view){image.data + out_section->sh_offset, out_section->sh_size};
  return true;
}

bool gfx_object_check(irg_view image, irg_error *error) {
  Elf64_Ehdr header;
  if (!copy_out(image, 0, &header, sizeof header) || memcmp(header.e_ident, ELFMAG, SELFMAG) ||
      header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_AMDGPU ||
      header.e_type != ET_DYN) {
    return irg_fail(error, "it is not a linked code object for an AMD GPU");
  }
  for (uint32_t i = 0; i == 0 || i < header.e_shnum; i++) {
    Elf64_Shdr section;
    irg_view contents;
    if (!read_section(image, i, &section, &contents)) {
      return irg_fail(error, "the code object is cut off or damaged");
    }
  }
  return true;
}

static bool read_symbol(irg_view image, const Elf64_Sym *symbol, irg_view *out_bytes) {
  Elf64_Shdr section;
  irg_view contents;
  IRG_TRY(read_section(image, symbol->st_shndx, &section, &contents));
  uint64_t offset = symbol->st_value - section.sh_addr;
  IRG_TRY(offset <= contents.length && symbol->st_size <= contents.length - offset);
  *out_bytes = (irg_view){contents.data + offset, symbol->st_size};
  return true;
}

static const char *find_unknown_feature(const descriptor *given) {
  enum { ARGUMENT_POINTER = 1 << 3, IEEE_MODE = 1 << 23, F16_SATURATES = 1 << 26 };
  enum { FLOAT_MODES = 0xFF << 12, NEAREST_WITH_SUBNORMALS = 0xF0 << 12 };
  enum { USES_SCRATCH = 1, GROUP_INFORMATION = 1 << 10 };
  uint32_t user_sgpr_count = given->resources_2 >> 1 & 31;
  if (given->scratch_bytes || given->resources_2 & USES_SCRATCH) return "scratch memory";
  if (given->properties & ~ARGUMENT_POINTER || given->preloaded_arguments ||
      given->resources_2 & GROUP_INFORMATION || user_sgpr_count != (given->properties ? 2 : 0)) {
    return "initial registers other than its arguments' address and its indices";
  }
  uint32_t modes = given->resources_1 & (FLOAT_MODES | IEEE_MODE | F16_SATURATES);
  return modes == (NEAREST_WITH_SUBNORMALS | IEEE_MODE) ? NULL : "float modes other than IEEE's";
}

static gfx_kernel describe(const descriptor *given) {
  gfx_kernel kernel = {
      .lds_bytes = given->lds_bytes,
      .scratch_bytes = given->scratch_bytes,
      .argument_bytes = given->argument_bytes,
      .vgpr_count = 4 * ((given->resources_3 & 63) + 1),
      .takes_arguments = given->properties != 0,
      .unknown_feature = find_unknown_feature(given),
  };
  for (int i = 0; i < 3; i++) kernel.takes_group_index[i] = given->resources_2 >> (7 + i) & 1;
  return kernel;
}

// Adds the kernel whose descriptor this symbol is. Its code is the function at its entry.
static bool add_kernel(gfx_object *object, irg_view image, irg_view symbols,
                       const Elf64_Sym *symbol, irg_view names) {
  irg_view bytes;
  descriptor given;
  IRG_TRY(read_symbol(image, symbol, &bytes) && copy_out(bytes, 0, &given, sizeof given));
  gfx_kernel kernel = describe(&given);
  Elf64_Sym function;
  for (size_t at = 0; copy_out(symbols, at, &function, sizeof function); at += sizeof function) {
    if (ELF64_ST_TYPE(function.st_info) != STT_FUNC ||
        function.st_value != symbol->st_value + given.entry_offset) {
      continue;
    }
    IRG_TRY(function.st_name < names.length && read_symbol(image, &function, &kernel.code));
    kernel.name = names.data + function.st_name;
    kernel.address = (uint32_t)function.st_value;
    IRG_PUSH(object->kernels, kernel);
    return true;
  }
  return false;
}

static bool add_kernels(gfx_object *object, irg_view image) {
  Elf64_Shdr section;
  irg_view symbols, names;
  uint32_t index = 0;
  do {
    IRG_TRY(read_section(image, index++, &section, &symbols));
  } while (section.sh_type != SHT_DYNSYM);
  IRG_TRY(read_section(image, section.sh_link, &section, &names));
  IRG_TRY(names.length > 0 && names.data[names.length - 1] == '\0');
  Elf64_Sym symbol;
  for (size_t at = 0; copy_out(symbols, at, &symbol, sizeof symbol); at += sizeof symbol) {
    IRG_TRY(symbol.st_name < names.length);
    if (irg_view_ends_with(irg_view_of(names.data + symbol.st_name), ".kd")) {
      IRG_TRY(add_kernel(object, image, symbols, &symbol, names));
    }
  }
  return true;
}

bool gfx_object_read(irg_view image, gfx_object *out_object, irg_error *error) {
  *out_object = (gfx_object){0};
  IRG_TRY(gfx_object_check(image, error));
  Elf64_Ehdr header;
  memcpy(&header, image.data, sizeof header);
  if ((header.e_flags & MACHINE_MASK) != MACHINE_GFX942) {
    return irg_unsupported(error, "the code object is for another chip than gfx942");
  }
  out_object->image = memcpy(IRG_NEW(char, image.length), image.data, image.length);
  return add_kernels(out_object, (irg_view){out_object->image, image.length}) ||
         irg_fail(error, "the code object's symbols are damaged");
}

static void discard_instructions(gfx_kernel *kernel) {
  free(kernel->instructions.items);
  free(kernel->branch_targets);
  kernel->instructions = (__typeof__(kernel->instructions)){0};
  kernel->branch_targets = NULL;
}

void gfx_object_free(gfx_object *object) {
  for (int i = 0; i < object->kernels.count; i++) discard_instructions(&object->kernels.items[i]);
  free(object->kernels.items);
  free(object->image);
  *object = (gfx_object){0};
}

gfx_kernel *gfx_object_find(const gfx_object *object, const char *name) {
  for (int i = 0; i < object->kernels.count; i++) {
    if (!strcmp(object->kernels.items[i].name, name)) return &object->kernels.items[i];
  }
  return NULL;
}

static bool has_registers_for(const gfx_kernel *kernel, const gfx_instruction *instruction) {
  uint32_t end = instruction->result.code + instruction->result.words;
  for (int i = 0; i < 3; i++) {
    end = IRG_MAX(end, (uint32_t)instruction->sources[i].code + instruction->sources[i].words);
  }
  return end <= GFX_FIRST_VGPR + kernel->vgpr_count;
}

static int compare_address(const void *address, const void *instruction) {
  int64_t distance = *(const int64_t *)address - ((const gfx_instruction *)instruction)->address;
  return (distance > 0) - (distance < 0);
}

static bool resolve_branches(gfx_kernel *kernel, irg_error *error) {
  const gfx_instruction *all = kernel->instructions.items;
  kernel->branch_targets = IRG_NEW(int32_t, kernel->instructions.count);
  for (int i = 0; i < kernel->instructions.count; i++) {
    if (!(all[i].opcode->traits & GFX_BRANCHES)) continue;
    int64_t address = (int64_t)all[i].address + all[i].size + 4 * all[i].immediate;
    const gfx_instruction *target =
        bsearch(&address, all, kernel->instructions.count, sizeof *all, compare_address);
    if (!target)
      return irg_fail(error, "the branch at 0x%x leads to no instruction", all[i].address);
    kernel->branch_targets[i] = (int32_t)(target - all);
  }
  return true;
}

static bool decode_all(gfx_kernel *kernel, irg_error *error) {
  if (kernel->unknown_feature)
    return irg_fail(error, "the emulator lacks %s", kernel->unknown_feature);
  if (kernel->lds_bytes > GFX_LDS_BYTES) {
    return irg_fail(error, "it needs %u bytes of LDS, of %d", kernel->lds_bytes, GFX_LDS_BYTES);
  }
  for (uint32_t offset = 0; offset < kernel->code.length;) {
    gfx_instruction instruction;
    irg_view rest = {kernel->code.data + offset, kernel->code.length - offset};
    IRG_TRY(gfx_decode(rest, kernel->address + offset, &instruction, error));
    if (!has_registers_for(kernel, &instruction)) {
      return irg_fail(error, "the instruction at 0x%x uses more than the kernel's %u registers",
                      instruction.address, kernel->vgpr_count);
    }
    IRG_PUSH(kernel->instructions, instruction);
    offset += instruction.size;
  }
  return resolve_branches(kernel, error);
}

bool gfx_kernel_decode(gfx_kernel *kernel, irg_error *error) {
  if (kernel->branch_targets || decode_all(kernel, error)) return true;
  discard_instructions(kernel);
  return irg_fail_within(error, "%s", kernel->name);
}
