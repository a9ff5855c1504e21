// Random encodings of every opcode, as the emulator and LLVM each read them.
#include "base/testing.h"

#include "backends/emulator/isa/instruction.h"
#include "base/file.h"
#include "base/random.h"
#include "base/subprocess.h"

enum { TRIES = 120 };

// It follows each instruction, and shows where LLVM's text for that one ends.
#define MARK "[0x07,0x00,0x80,0xbf]\n"
#define MARK_TEXT "\ts_nop 7\n"

// The bits that name the family and the opcode, and those that operands may have.
static uint64_t encode(const gfx_opcode *opcode, irg_random *random) {
  static const struct {
    uint64_t fixed, free;
    int number_bit;
  } families[] = {
      [GFX_SOP1] = {0xBE800000, 0xFFFFFFFF007F00FF, 8},
      [GFX_SOP2] = {0x80000000, 0xFFFFFFFF007FFFFF, 23},
      [GFX_SOPK] = {0xB0000000, 0xFFFFFFFF007FFFFF, 23},
      [GFX_SOPC] = {0xBF000000, 0xFFFFFFFF0000FFFF, 16},
      [GFX_SOPP] = {0xBF800000, 0x000000000000003F, 16},
      [GFX_SMEM] = {0xC0000000, 0xFE1FFFFF00035FFF, 18},
      [GFX_VOP1] = {0x7E000000, 0xFFFFFFFF01FE01FF, 9},
      [GFX_VOP2] = {0x00000000, 0xFFFFFFFF01FFFFFF, 25},
      [GFX_VOPC] = {0x7C000000, 0xFFFFFFFF0001FFFF, 17},
      [GFX_VOP3] = {0xD0000000, 0xE7FFFFFF0000FFFF, 16},
      [GFX_VOP3P] = {0xD3800000, 0xFFFFFFFF0000FFFF, 16},
      [GFX_DS] = {0xD8000000, 0xFFFFFFFF0200FFFF, 17},
      [GFX_FLAT] = {0xDC000000, 0xFFFFFFFF0203FFFF, 18},
      [GFX_MUBUF] = {0xE0000000, 0xFF9FFFFF0003DFFF, 18},
  };
  gfx_family family = opcode->family;
  int number = opcode->number, form = (int)irg_random_between(random, 0, 3);
  bool is_short = family >= GFX_VOP1 && family <= GFX_VOPC;
  if (is_short && form == 0) {
    number += family == GFX_VOP1 ? 0x140 : family == GFX_VOP2 ? 0x100 : 0;
    family = GFX_VOP3;
  }
  if (family == GFX_FLAT && form == 0) family = GFX_MUBUF;
  // LLVM wants unused fields to be zero, so whole bytes are left so, and the rest are sparse.
  uint64_t bits = irg_random_bits(random);
  bits &= irg_random_bits(random);
  for (int byte = 0; byte < 8; byte++)
    bits &= irg_random_bits(random) % 2 ? ~(UINT64_C(0xFF) << 8 * byte) : ~UINT64_C(0);
  if (is_short && form == 1) bits = (bits & ~UINT64_C(0x1FF)) | (249 + irg_random_bits(random) % 2);
  if (opcode->traits & GFX_NAMES_HWREG) bits = (bits & ~UINT64_C(0xFFFF)) | 0x901;
  if (is_short && form == 2) bits |= 0x100;
  if (family == GFX_VOP3P && form < 2)
    bits |= opcode->sources[1] && !form ? 0x1802010000004000 : 0x1800010000004000;
  if (family == GFX_VOP3P && opcode->traits & GFX_MATRIX)
    bits = (bits | 0x0402010000000000) & 0x1FFBFDFE000080FE;
  return families[family].fixed | (uint64_t)number << families[family].number_bit |
         (bits & families[family].free);
}

static irg_text disassemble(const irg_text *bytes) {
  const char *input = GFX_BUILD_DIR "/random.bytes", *output = GFX_BUILD_DIR "/random.listing";
  char *tool = irg_find_executable("llvm-mc-19");
  if (!tool) skip();
  irg_error error;
  assert_ok(irg_file_write(input, &(irg_view){bytes->data, bytes->length}, 1, &error), error);
  // Its own -o would be deleted, since it finds some encodings invalid.
  const char *const words[] = {
      "/bin/sh",
      "-c",
      "\"$0\" --triple=amdgcn-amd-amdhsa --mcpu=gfx942 --disassemble <\"$1\" >\"$2\" 2>/dev/null",
      tool,
      input,
      output};
  irg_strings command = {0};
  for (int i = 0; i < IRG_COUNT_OF(words); i++) irg_argv_add(&command, "%s", words[i]);
  irg_subprocess process = {0};
  assert_ok(irg_subprocess_start(&process, &command, false, &error), error);
  irg_subprocess_wait(&process);
  irg_subprocess_free(&process);
  irg_strings_free(&command);
  free(tool);
  irg_text listing = {0};
  assert_ok(irg_file_read(output, &listing, &error), error);
  return listing;
}

typedef IRG_VECTOR(gfx_instruction) instructions;

static void add_encodings(const gfx_opcode_index *index, const gfx_opcode *opcode,
                          instructions *all, irg_text *bytes) {
  irg_random random = irg_random_stream(opcode->family, opcode->number);
  for (int n = 0; n < TRIES; n++) {
    uint64_t word = encode(opcode, &random);
    gfx_instruction instruction;
    if ((uint32_t)word == 0xBF800007 ||
        !gfx_decode(index, (irg_view){(const char *)&word, sizeof word}, 0, &instruction,
                    &(irg_error){0}))
      continue;
    for (uint32_t i = 0; i < instruction.size; i++)
      irg_text_format(bytes, "%c0x%02x", i ? ',' : '[', (uint8_t)(word >> 8 * i));
    irg_text_append(bytes, "]\n" MARK);
    IRG_PUSH(*all, instruction);
  }
}

// An encoding that LLVM refuses, or remarks on, is none that a compiler emits.
static bool agrees(const gfx_instruction *instruction, irg_view theirs, int *differences) {
  IRG_TRY(theirs.length && !irg_view_contains(theirs, "/*"));
  irg_text ours = {0};
  gfx_print(instruction, &ours);
  bool is_same = irg_view_is(theirs, ours.data);
  if (!is_same && ++*differences)
    print_message("%s\n  is not %.*s\n", ours.data, IRG_VIEW_ARGS(theirs));
  free(ours.data);
  return is_same;
}

static void the_decoder_agrees_with_llvm_on_every_opcode(void **state) {
  (void)state;
  gfx_opcode_index *index = gfx_index_opcodes();
  const gfx_opcode **rows = &index->rows[0][0];
  instructions all = {0};
  irg_text bytes = {0};
  for (int i = 0; i < GFX_FAMILY_COUNT * GFX_MOST_NUMBERS; i++) {
    if (rows[i]) add_encodings(index, rows[i], &all, &bytes);
  }
  irg_text listing = disassemble(&bytes);
  const char *at = strstr(listing.data, ".text\n") + strlen(".text\n");
  int differences = 0, agreements = 0;
  for (int i = 0; i < all.count; i++) {
    const char *end = strstr(at, MARK_TEXT);
    assert_non_null(end);
    const gfx_opcode *opcode = all.items[i].opcode;
    if (agrees(&all.items[i], irg_view_trim(irg_view_between(at, end)), &differences) &&
        ++agreements)
      index->rows[opcode->family][opcode->number] = NULL;
    at = end + strlen(MARK_TEXT);
  }
  for (int i = 0; i < GFX_FAMILY_COUNT * GFX_MOST_NUMBERS; i++) {
    if (rows[i] && ++differences) print_message("no encoding of %s was compared\n", rows[i]->name);
  }
  print_message("%d encodings agree\n", agreements);
  assert_int_equal(differences, 0);
  free(listing.data);
  free(bytes.data);
  free(all.items);
  free(index);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_decoder_agrees_with_llvm_on_every_opcode)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
