#include "backends/cpu/kernels/define.h"

typedef struct {
  const char *name;
  bool present;
  cpu_installer *installers[8];
} instruction_set;

#define INSTRUCTION_SET(isa, is_present)                   \
  {                                                        \
    .name = #isa, .present = (is_present), .installers = { \
      cpu_install_integer_##isa,                           \
      cpu_install_float_##isa,                             \
      cpu_install_math_##isa,                              \
      cpu_install_convert_##isa,                           \
      cpu_install_reduce_##isa,                            \
      cpu_install_tile_##isa,                              \
      cpu_install_fitted_##isa,                            \
      cpu_install_product_##isa                            \
    }                                                      \
  }
#define HAS(feature) __builtin_cpu_supports(feature)

irg_element cpu_wide_element(irg_element element) {
  if (irg_element_bytes(element) >= 4) return element;
  if (irg_element_is(element, IRG_KIND_FLOAT)) return IRG_F32;
  return irg_element_is(element, IRG_KIND_SIGNED) ? IRG_I32 : IRG_U32;
}

bool cpu_kernels_load(const char *isa, cpu_kernels *out_kernels, irg_error *error) {
  const instruction_set best_first[] = {
#ifdef __x86_64__
      INSTRUCTION_SET(avx512,
                      HAS("avx512f") && HAS("avx512bw") && HAS("avx512dq") && HAS("avx512vl")),
      INSTRUCTION_SET(avx2, HAS("avx2") && HAS("fma")),
#else
      {.name = "avx512"},
      {.name = "avx2"},
#endif
      INSTRUCTION_SET(generic, true),
  };
  for (int i = 0; i < IRG_COUNT_OF(best_first); i++) {
    const instruction_set *set = &best_first[i];
    if (isa ? strcmp(isa, set->name) != 0 : !set->present) continue;
    if (!set->present) return irg_unsupported(error, "this processor lacks %s", set->name);
    memset(out_kernels, 0, sizeof *out_kernels);
    out_kernels->isa = set->name;
    for (int j = 0; j < IRG_COUNT_OF(set->installers); j++) set->installers[j](out_kernels);
    cpu_install_complex(out_kernels);
    cpu_install_special(out_kernels);
    return true;
  }
  return irg_fail(error, "isa must be generic, avx2 or avx512, not \"%s\"", isa);
}
