#include "backends/emulator/image.h"

#include <elf.h>
#include <string.h>

enum { MACHINE_MASK = 0xFF, MACHINE_GFX942 = 0x4C, MACHINE_GFX9_4_GENERIC = 0x5F };
enum { RELOCATION_ABSOLUTE = 3, RELOCATION_RELATIVE = 13 };
enum { MOST_IMAGE_BYTES = 1 << 30, IMAGE_ALIGNMENT = 4096 };

static bool copy_out(irg_view from, uint64_t offset, void *to, size_t size) {
  IRG_TRY(offset <= from.length && size <= from.length - offset);
  memcpy(to, from.data + offset, size);
  return true;
}

size_t gfx_elf_size(const void *file) {
  Elf64_Ehdr header;
  if (memcmp(file, ELFMAG, SELFMAG)) return SELFMAG;
  memcpy(&header, file, sizeof header);
  return header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr);
}

// Also gives its contents, which are empty for a section that takes no room in the file.
static bool read_section(irg_view file, uint32_t index, Elf64_Shdr *out_section,
                         irg_view *out_contents) {
  Elf64_Ehdr header;
  IRG_TRY(copy_out(file, 0, &header, sizeof header) && index < header.e_shnum);
  IRG_TRY(header.e_shoff < file.length);
  IRG_TRY(copy_out(file, header.e_shoff + index * sizeof *out_section, out_section,
                   sizeof *out_section));
  *out_contents = (irg_view){file.data, 0};
  if (out_section->sh_type == SHT_NOBITS) return true;
  IRG_TRY(out_section->sh_offset <= header.e_shoff &&
          out_section->sh_size <= header.e_shoff - out_section->sh_offset);
  *out_contents = (irg_view){file.data + out_section->sh_offset, out_section->sh_size};
  return true;
}

bool gfx_elf_check(irg_view file, irg_error *error) {
  Elf64_Ehdr header;
  if (!copy_out(file, 0, &header, sizeof header) || memcmp(header.e_ident, ELFMAG, SELFMAG) ||
      header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_AMDGPU ||
      header.e_type != ET_DYN) {
    return irg_fail(error, "it is not a linked code object for an AMD GPU");
  }
  for (uint32_t i = 0; i == 0 || i < header.e_shnum; i++) {
    Elf64_Shdr section;
    irg_view contents;
    if (!read_section(file, i, &section, &contents))
      return irg_fail(error, "the code object is cut off or damaged");
  }
  return true;
}

static bool lay_out(irg_view file, gfx_image *image) {
  Elf64_Shdr section;
  irg_view contents;
  for (uint32_t i = 0; read_section(file, i, &section, &contents); i++) {
    if (!(section.sh_flags & SHF_ALLOC)) continue;
    IRG_TRY(section.sh_addr < MOST_IMAGE_BYTES && section.sh_size < MOST_IMAGE_BYTES);
    image->size = IRG_MAX(image->size, section.sh_addr + section.sh_size);
  }
  size_t room = (image->size / IMAGE_ALIGNMENT + 1) * IMAGE_ALIGNMENT;
  IRG_TRY(image->start = aligned_alloc(IMAGE_ALIGNMENT, room));
  memset(image->start, 0, room);
  image->code = image->notes = (irg_view){image->start, 0};
  for (uint32_t i = 0; read_section(file, i, &section, &contents); i++) {
    if (!(section.sh_flags & SHF_ALLOC)) continue;
    contents.data = memcpy(image->start + section.sh_addr, contents.data, contents.length);
    if (section.sh_flags & SHF_EXECINSTR) image->code = contents;
    if (section.sh_type == SHT_NOTE) image->notes = contents;
  }
  return true;
}

static bool read_symbols(irg_view file, const Elf64_Shdr *table, irg_view entries,
                         gfx_image *image) {
  Elf64_Shdr section;
  irg_view names;
  IRG_TRY(read_section(file, table->sh_link, &section, &names) && section.sh_flags & SHF_ALLOC);
  Elf64_Sym symbol;
  for (size_t at = 0; copy_out(entries, at, &symbol, sizeof symbol); at += sizeof symbol) {
    IRG_TRY(symbol.st_name < names.length);
    bool is_defined = symbol.st_shndx != SHN_UNDEF && symbol.st_shndx != SHN_ABS;
    IRG_TRY(!is_defined ||
            (symbol.st_value <= image->size && symbol.st_size <= image->size - symbol.st_value));
    IRG_PUSH(image->symbols, (gfx_symbol){image->start + section.sh_addr + symbol.st_name,
                                          is_defined ? (uint32_t)symbol.st_value : 0,
                                          is_defined ? (uint32_t)symbol.st_size : 0});
  }
  return true;
}

static bool relocate(irg_view entries, gfx_image *image) {
  Elf64_Rela entry;
  for (size_t at = 0; copy_out(entries, at, &entry, sizeof entry); at += sizeof entry) {
    uint64_t value = (uintptr_t)image->start + entry.r_addend;
    if (ELF64_R_TYPE(entry.r_info) != RELOCATION_RELATIVE) {
      IRG_TRY(ELF64_R_TYPE(entry.r_info) == RELOCATION_ABSOLUTE &&
              ELF64_R_SYM(entry.r_info) < (uint64_t)image->symbols.count);
      value += image->symbols.items[ELF64_R_SYM(entry.r_info)].address;
    }
    IRG_TRY(entry.r_offset < image->size && sizeof value <= image->size - entry.r_offset);
    memcpy(image->start + entry.r_offset, &value, sizeof value);
  }
  return true;
}

// The linker puts the symbols before the relocations.
static bool link_image(irg_view file, gfx_image *image) {
  Elf64_Shdr section;
  irg_view contents;
  for (uint32_t i = 0; read_section(file, i, &section, &contents); i++) {
    if (section.sh_type == SHT_DYNSYM) IRG_TRY(read_symbols(file, &section, contents, image));
    if (section.sh_type == SHT_RELA && section.sh_flags & SHF_ALLOC)
      IRG_TRY(relocate(contents, image));
  }
  return image->symbols.count > 0;
}

bool gfx_elf_load(irg_view file, gfx_image *out_image, irg_error *error) {
  *out_image = (gfx_image){0};
  IRG_TRY(gfx_elf_check(file, error));
  Elf64_Ehdr header;
  memcpy(&header, file.data, sizeof header);
  uint32_t machine = header.e_flags & MACHINE_MASK;
  if (machine != MACHINE_GFX942 && machine != MACHINE_GFX9_4_GENERIC)
    return irg_unsupported(error, "the code object is for another chip than gfx942");
  return (lay_out(file, out_image) && link_image(file, out_image)) ||
         irg_fail(error, "the code object's sections or symbols are damaged");
}

void gfx_image_free(gfx_image *image) {
  free(image->start);
  free(image->symbols.items);
}

const gfx_symbol *gfx_image_symbol(const gfx_image *image, irg_view name) {
  for (int i = 0; i < image->symbols.count; i++) {
    if (irg_view_is(name, image->symbols.items[i].name)) return &image->symbols.items[i];
  }
  return NULL;
}
