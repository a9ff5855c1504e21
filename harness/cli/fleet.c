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

static const char *variable(const char *name) {
  const char *value = name ? getenv(name) : NULL;
  return value && value[0] ? value : NULL;
}

char *irg_detect_run_key(const char *commit) {
  static const struct {
    const char *engine, *run, *detail;
  } engines[] = {
      {"github", "GITHUB_RUN_ID", "GITHUB_RUN_ATTEMPT"},
      {"gitlab", "CI_PIPELINE_ID", NULL},
      {"buildkite", "BUILDKITE_BUILD_ID", NULL},
      {"circleci", "CIRCLE_WORKFLOW_ID", NULL},
      {"jenkins", "BUILD_TAG", NULL},
      {"slurm", "SLURM_ARRAY_JOB_ID", "SLURM_CLUSTER_NAME"},
  };
  for (int i = 0; i < IRG_COUNT_OF(engines); i++) {
    const char *run = variable(engines[i].run);
    const char *detail = variable(engines[i].detail);
    if (!run) continue;
    return irg_format("%s-%s%s%s", engines[i].engine, run, detail ? "-" : "", detail ? detail : "");
  }
  return irg_duplicate(commit ? commit : "local");
}
