#include "backends/iree/profile.h"

#include <string.h>

#include "base/json.h"

bool iree_report_profile(irg_view statistics, int64_t executions, irg_backend_profiler *profiler) {
  bool has_any = false;
  while (statistics.length) {
    irg_view line = irg_view_split(&statistics, '\n');
    json_t *row = json_loadb(line.data, line.length, 0, NULL);
    // The other rows have the same times again, by command and by queue.
    if (strcmp(irg_json_get_text(row, "row_type"), "host_execution_function") == 0) {
      profiler->kernel(profiler, irg_json_get_text(row, "function_name"),
                       irg_json_get_number(row, "sample_count") / (double)executions,
                       irg_json_get_number(row, "total_duration_ns") / (double)executions);
      has_any = true;
    }
    json_decref(row);
  }
  return has_any;
}
