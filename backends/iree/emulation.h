// IREE's HIP runtime on irgate's emulator, which tells of each run in a file.
#ifndef IRGATE_IREE_EMULATION_H
#define IRGATE_IREE_EMULATION_H

#include "backends/adapter/complaint.h"
#include "base/json.h"
#include "irgate/backend.h"

// Adds the flags that make the run-time tools load the emulator.
IRG_MUST_USE bool iree_choose_emulator(irg_strings *run_flags, irg_error *error);

// Whether the emulator is among the devices that a tool has listed.
bool iree_lists_emulator(irg_view devices);

// Has the emulator, if a tool loads it, write its report into this folder.
void iree_ask_for_report(const char *folder);

// Takes the latest tool's report out of the folder. NULL if the tool did not load the emulator.
json_t *iree_take_report(const char *folder);

// False if the report has a fault, which then is the complaint in place of the tool's own.
bool iree_check_report(const json_t *report, irg_complaint *complaint);

void iree_report_tally(const json_t *report, irg_backend_reporter *reporter);

#endif
