// What `irgate fuzz` found, in the terminal and as JSON.
#ifndef IRGATE_CLI_FUZZ_REPORT_H
#define IRGATE_CLI_FUZZ_REPORT_H

#include "fuzz/campaign.h"
#include "reports/format/console.h"

// What became of one of the campaign's groups.
typedef struct {
  char *folder;
  int op_count;
  bool is_expected;
  char *expectation;
} irg_fuzz_finding;

typedef struct {
  const irg_backend *backend;
  const irg_campaign *campaign;
  const irg_fuzz_finding *findings;  // By group.
  int finding_count;
  const irg_strings *omissions;  // Of the models.
  int64_t duration_ns;
} irg_fuzz_report;

// How many of the findings are not expected.
int irg_fuzz_count_new(const irg_fuzz_report *report);

void irg_report_fuzz(const irg_console *console, const irg_fuzz_report *report);
json_t *irg_fuzz_json(const irg_fuzz_report *report);

#endif
