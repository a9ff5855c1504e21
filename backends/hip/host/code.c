#include "backends/hip/host/code.h"

#define EMBED(name)                                            \
  __asm__(                                                     \
      ".pushsection .rodata\n"                                 \
      ".balign 4096\n"                                         \
      "hip_" #name "_start: .incbin \"" HIP_CODE_DIR "/" #name \
      ".co\"\n"                                                \
      "hip_" #name                                             \
      "_end:\n"                                                \
      ".popsection");                                          \
  __attribute__((visibility("hidden"))) extern const char hip_##name##_start[], hip_##name##_end[];
HIP_CODE_OBJECTS(EMBED)

#define ROW(name) {#name, hip_##name##_start, hip_##name##_end},
const hip_code_object hip_code_objects[] = {HIP_CODE_OBJECTS(ROW){0}};
