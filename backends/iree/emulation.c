#include "backends/iree/emulation.h"

#include <unistd.h>

#include "backends/emulator/library.h"
#include "base/file.h"

#define REPORT "emulator.json"

bool iree_choose_emulator(irg_strings *run_flags, irg_error *error) {
  char *path = gfx_library_path();
  irg_argv_add(run_flags, "--device=hip");
  irg_argv_add(run_flags, "--hip_dylib_path=file:%s", path);
  bool ok = irg_path_exists(path) ||
            irg_fail(error, "the emulator is left out of this build: there is no %s", path);
  free(path);
  return ok;
}

bool iree_lists_emulator(irg_view devices) { return irg_view_contains(devices, GFX_UUID_IN_HEX); }

void iree_ask_for_report(const char *folder) {
  char *path = irg_path_join(folder, REPORT);
  setenv(GFX_REPORT_VARIABLE, path, true);
  free(path);
}

json_t *iree_take_report(const char *folder) {
  char *path = irg_path_join(folder, REPORT);
  json_t *report = irg_json_read(path, &(irg_error){0});
  unlink(path);
  free(path);
  return report;
}

bool iree_check_report(const json_t *report, irg_complaint *complaint) {
  const char *fault = irg_json_get_text(report, "fault");
  if (!*fault) return true;
  *complaint = (irg_complaint){0};
  return irg_json_get_bool(report, "unsupported") ? irg_unsupported(&complaint->error, "%s", fault)
                                                  : irg_fail(&complaint->error, "%s", fault);
}

void iree_report_tally(const json_t *report, irg_backend_reporter *reporter) {
  const char *name = NULL;
  const json_t *count = NULL;
  json_object_foreach(json_object_get(report, "metrics"), name, count)
      reporter->metric(reporter, name, json_number_value(count));
}
