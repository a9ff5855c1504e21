#include "suite/iree_config.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

// A case that is in several has the last.
static const char *const lists[] = {"expected_run_failures", "expected_compile_failures",
                                    "skip_run_tests", "skip_compile_tests"};

bool irg_is_iree_config(const json_t *document) {
  return !json_object_get(document, "format") && json_object_get(document, "iree_compile_flags");
}

json_t *irg_iree_config_index(const json_t *document, irg_error *error) {
  json_t *index = json_object();
  for (int i = 0; i < IRG_COUNT_OF(lists); i++) {
    const json_t *list = json_object_get(document, lists[i]);
    bool ok = !list || json_is_array(list);
    for (size_t k = 0; ok && k < json_array_size(list); k++) {
      const char *path = json_string_value(json_array_get(list, k));
      ok = path != NULL;
      if (!ok) break;
      // The last component serves a run that was given only a part of the suite.
      json_object_set_new(index, path, json_string(lists[i]));
      const char *slash = strrchr(path, '/');
      if (slash) json_object_set_new(index, slash, json_string(path));
    }
    if (ok) continue;
    irg_fail(error, "\"%s\" must be an array of paths", lists[i]);
    json_decref(index);
    return NULL;
  }
  return index;
}

// A case's name starts at the PATH that it was found from, which may be above the suite or within.
static const char *list_of(const json_t *index, const char *case_name) {
  const char *name = case_name;
  for (const char *slash = strchr(name, '/'); slash && !json_object_get(index, name);
       slash = strchr(name, '/'))
    name = slash + 1;
  if (json_object_get(index, name)) return irg_json_get_text(index, name);
  char *last = irg_format("/%s", name);
  char *within = irg_format("/%s", case_name);
  const char *path = irg_json_get_text(index, last);
  bool is_it = irg_view_ends_with(irg_view_of(path), within);
  free(within);
  free(last);
  return is_it ? irg_json_get_text(index, path) : NULL;
}

bool irg_iree_config_judge(const json_t *index, const irg_case_outcome *outcome, bool is_allowed,
                           char **out_note) {
  const char *list = strcmp(outcome->kind, "iree") == 0 ? list_of(index, outcome->case_name) : NULL;
  bool wants_run = list && strcmp(list, lists[0]) == 0;
  *out_note = NULL;
  if (!list || (wants_run && outcome->status == IRG_STATUS_COMPILED)) return is_allowed;
  bool fails = irg_status_is_failure(outcome->status);
  bool is_met = strncmp(list, "skip", strlen("skip")) == 0 ||
                (fails && (outcome->phase > IRG_PHASE_COMPILE) == wants_run);
  // Outputs that prove nothing do not show that a failure is gone.
  if (!is_met && wants_run && outcome->status == IRG_STATUS_WEAK) return is_allowed;
  *out_note = is_met  ? irg_format("it is among the config's %s", list)
              : fails ? irg_format("it is among the config's %s, but got %s in %s", list,
                                   irg_status_name(outcome->status), irg_phase_name(outcome->phase))
                      : irg_format("it is among the config's %s, but it works: remove it", list);
  return is_met || (is_allowed && fails);
}
