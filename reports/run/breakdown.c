#include "result/breakdown.h"

#include "reports/run/run.h"

enum { KERNELS_SHOWN = 3 };

void irg_report_breakdowns(const irg_console *console, const irg_run *run) {
  irg_table table = {.alignments = "lllr"};
  irg_table_add_titles(&table, "case,backend,slowest kernels,mean time in a run");
  for (const irg_result *result = run->results.items;
       result < run->results.items + run->results.count; result++) {
    if (!result->samples_ns.count) continue;
    json_t *rows = irg_breakdowns_side_by_side(NULL, result->breakdown);
    for (size_t i = 0; i < IRG_CLAMP(json_array_size(rows), 1, KERNELS_SHOWN); i++) {
      const json_t *row = json_array_get(rows, i);
      irg_table_add(&table, IRG_BOLD, i ? "" : result->case_name);
      irg_table_add(&table, IRG_PLAIN, i ? "" : run->backends.items[result->backend].label);
      irg_table_add(&table, row ? IRG_PLAIN : IRG_DIM,
                    row ? irg_json_get_text(row, "name") : "it cannot tell");
      irg_table_add(
          &table, IRG_PLAIN,
          irg_measure_phrase(IRG_MEASURE_LATENCY, irg_json_get_number(row, "after_ns")).text);
    }
    json_decref(rows);
  }
  irg_table_flush(&table, console);
  fputc('\n', console->stream);
}
