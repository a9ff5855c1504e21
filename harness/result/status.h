// The words in which a result is reported. Their spellings are part of the JSON and the history.
#ifndef IRGATE_RESULT_STATUS_H
#define IRGATE_RESULT_STATUS_H

#include <stdbool.h>

// From worst to best, which is the order of reports.
typedef enum {
  IRG_STATUS_FAIL,
  IRG_STATUS_CRASH,
  IRG_STATUS_TIMEOUT,
  IRG_STATUS_ERROR,
  IRG_STATUS_UNSUPPORTED,
  IRG_STATUS_WEAK,
  IRG_STATUS_COMPILED,
  IRG_STATUS_PASS,
  IRG_STATUS_COUNT,
} irg_status;

typedef enum {
  IRG_PHASE_READ,
  IRG_PHASE_REFERENCE,
  IRG_PHASE_COMPILE,
  IRG_PHASE_EXECUTE,
  IRG_PHASE_COMPARE,
} irg_phase;

static inline bool irg_status_is_failure(irg_status status) { return status < IRG_STATUS_WEAK; }

const char *irg_status_name(irg_status status);
bool irg_status_from_name(const char *name, irg_status *out_status);
const char *irg_phase_name(irg_phase phase);

#endif
