// Inside the expectations: what the files that read, judge and word them share.
#ifndef IRGATE_SUITE_EXPECTATIONS_STATE_H
#define IRGATE_SUITE_EXPECTATIONS_STATE_H

#include "base/json.h"
#include "base/map.h"
#include "base/memory.h"
#include "suite/expectations.h"

// What is expected of one case on one backend. No string is NULL, and all are valid UTF-8.
typedef struct {
  const char *backend, *case_name;
  irg_status status;  // `pass` once the entry is removed.
  irg_phase phase;
  const char *cause, *reason;
  bool is_flaky;
  bool is_updated;
} irg_expectation;

struct irg_expectations {
  irg_arena arena;
  const char *path, *description;
  IRG_VECTOR(irg_expectation) entries;
  irg_map index;
  json_t *iree_config;  // Its index, if the file is one. There are then no entries.
};

// NULL if the case is not listed.
const irg_expectation *irg_expectations_find(const irg_expectations *expectations,
                                             const char *backend, const char *case_name);

// Copies the entry, in place of the case's earlier one.
void irg_expectations_put(irg_expectations *expectations, irg_expectation entry);

#endif
