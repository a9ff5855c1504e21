#include "case/depth.h"

#include <string.h>

#include "base/memory.h"

static const char *const names[] = {"auto", "none", "all"};

bool irg_depth_parse(const char *name, irg_depth *out_depth, irg_error *error) {
  for (int i = 0; i < IRG_COUNT_OF(names); i++) {
    if (strcmp(name, names[i]) != 0) continue;
    *out_depth = (irg_depth)i;
    return true;
  }
  return irg_fail(error, "takes auto, none or all, not '%s'", name);
}

const char *irg_depth_name(irg_depth depth) { return names[depth]; }

char *irg_key_at_depth(const char *case_key, irg_depth depth) {
  return case_key[0] ? irg_format("%s %s", case_key, names[depth]) : irg_duplicate("");
}
