// What a command needs to be one of many: a shard, its run's key, and the cache.
#ifndef IRGATE_CLI_FLEET_H
#define IRGATE_CLI_FLEET_H

#include "cli/command.h"
#include "suite/discover.h"

#define IRG_SHARD_FLAG \
  { "shard", "I/N", "Take only the Ith of N shares of the files, from 1", false }
#define IRG_RUN_KEY_FLAG \
  { "run-key", "KEY", "What joins shards (default: from the CI or Slurm, else the commit)", false }
#define IRG_OFFLINE_FLAG \
  { "offline", NULL, "Take remote files from the cache, and download nothing", false }

// Finds the sources under the command's operands, as --filter, --shard and --offline say. Without
// --shard, the share is shard 1 of 1. Free the sources in either case.
IRG_MUST_USE bool irg_find_share(const irg_arguments *arguments, irg_discovery *out_discovery,
                                 irg_sources *out_sources, irg_error *error);

#endif
