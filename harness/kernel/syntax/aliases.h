// Attribute aliases, such as `#map = affine_map<...>` above a module.
#ifndef IRGATE_KERNEL_SYNTAX_ALIASES_H
#define IRGATE_KERNEL_SYNTAX_ALIASES_H

#include "base/error.h"
#include "base/map.h"
#include "base/memory.h"

// Set `unread` to the text before the function, and zero the rest.
typedef struct {
  irg_view unread;
  irg_map places;
  IRG_VECTOR(irg_view) definitions;
  size_t expanded_bytes;
} gpu_aliases;

// Replaces `*text` if it uses aliases. One that is not defined stays, since an error's excerpt
// lacks the definitions, and most attributes are never read.
IRG_MUST_USE bool gpu_expand_aliases(gpu_aliases *aliases, irg_arena *arena, irg_view *text,
                                     irg_error *error);
void gpu_aliases_free(gpu_aliases *aliases);

#endif
