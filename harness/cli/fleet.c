#include "cli/fleet.h"

bool irg_find_share(const irg_arguments *arguments, irg_discovery *out_discovery,
                    irg_sources *out_sources, irg_error *error) {
  *out_sources = (irg_sources){0};
  *out_discovery = (irg_discovery){
      .share = {.filter = irg_flag_text(arguments, "filter", NULL)},
      .cache = {.offline = irg_flag_text(arguments, "offline", NULL) != NULL, .progress = stderr},
  };
  const irg_words *paths = &arguments->operands;
  return irg_share_parse_shard(&out_discovery->share, irg_flag_text(arguments, "shard", "1/1"),
                               error) &&
         irg_discover_share(out_discovery, paths->items, paths->count, out_sources, error);
}
