#include <string.h>

#include "base/file.h"
#include "result/cause.h"
#include "suite/expectations_state.h"
#include "suite/iree_config.h"

// Names and messages are compared in the form in which JSON can hold them.
static char *printable(const char *text) {
  irg_text result = {0};
  irg_text_append_printable(&result, irg_view_of(text ? text : ""));
  return irg_text_take(&result);
}

static char *key_of(const char *backend, const char *case_name) {
  char *joined = irg_format("%s\n%s", backend, case_name);
  char *key = printable(joined);
  free(joined);
  return key;
}

static const char *keep(irg_expectations *expectations, const char *text) {
  return irg_arena_text(&expectations->arena, text, strlen(text));
}

const irg_expectation *irg_expectations_find(const irg_expectations *expectations,
                                             const char *backend, const char *case_name) {
  char *key = key_of(backend, case_name);
  int position = irg_map_get(&expectations->index, irg_view_of(key));
  free(key);
  if (position == IRG_ABSENT) return NULL;
  const irg_expectation *entry = &expectations->entries.items[position];
  return entry->status == IRG_STATUS_PASS ? NULL : entry;
}

void irg_expectations_put(irg_expectations *expectations, irg_expectation entry) {
  entry.backend = keep(expectations, entry.backend);
  entry.case_name = keep(expectations, entry.case_name);
  entry.cause = keep(expectations, entry.cause);
  entry.reason = keep(expectations, entry.reason);
  char *key = key_of(entry.backend, entry.case_name);
  int position = irg_map_get(&expectations->index, irg_view_of(key));
  if (position == IRG_ABSENT) {
    irg_map_put(&expectations->index, irg_view_of(keep(expectations, key)),
                expectations->entries.count);
    IRG_PUSH(expectations->entries, entry);
  } else {
    expectations->entries.items[position] = entry;
  }
  free(key);
}

void irg_expectations_free(irg_expectations *expectations) {
  if (!expectations) return;
  json_decref(expectations->iree_config);
  irg_map_free(&expectations->index);
  irg_arena_free(&expectations->arena);
  free(expectations->entries.items);
  free(expectations);
}

typedef enum { UNTESTED, MET, MENDED, OTHER_CAUSE, OTHER_FAILURE } comparison;

static comparison compare(const irg_expectation *entry, const irg_case_outcome *outcome) {
  if (!entry) return UNTESTED;
  // A backend that only compiles says nothing of a failure that comes later.
  if (outcome->status == IRG_STATUS_COMPILED && entry->phase > IRG_PHASE_COMPILE) return UNTESTED;
  if (outcome->status >= IRG_STATUS_COMPILED) return entry->is_flaky ? MET : MENDED;
  if (outcome->status != entry->status || outcome->phase != entry->phase) return OTHER_FAILURE;
  char *message = printable(outcome->message);
  bool matches = irg_cause_matches(entry->cause, message);
  free(message);
  return matches ? MET : OTHER_CAUSE;
}

static char *describe_departure(const irg_expectation *entry, const irg_case_outcome *outcome,
                                comparison how) {
  irg_text note = {0};
  irg_text_format(&note, "expected %s in %s", irg_status_name(entry->status),
                  irg_phase_name(entry->phase));
  if (how == MENDED) {
    irg_text_format(&note, ", but it %s: remove it from the expectations",
                    outcome->status == IRG_STATUS_PASS ? "passed" : "compiled");
  } else if (how == OTHER_CAUSE) {
    irg_text_format(&note, " with \"%s\", but the cause is another", entry->cause);
  } else {
    irg_text_format(&note, ", but got %s in %s", irg_status_name(outcome->status),
                    irg_phase_name(outcome->phase));
  }
  if (entry->reason[0]) irg_text_format(&note, " (listed for: %s)", entry->reason);
  return irg_text_take(&note);
}

bool irg_expectations_judge(const irg_expectations *expectations, const irg_case_outcome *outcome,
                            bool is_allowed, char **out_note) {
  if (expectations->iree_config)
    return irg_iree_config_judge(expectations->iree_config, outcome, is_allowed, out_note);
  const irg_expectation *entry =
      irg_expectations_find(expectations, outcome->backend, outcome->case_name);
  comparison how = compare(entry, outcome);
  *out_note = NULL;
  if (how == UNTESTED) return is_allowed;
  *out_note = how == MET ? irg_duplicate(entry->reason) : describe_departure(entry, outcome, how);
  return how == MET || (is_allowed && how != MENDED);
}

const char *irg_expectations_name_for(const irg_expectations *expectations, const char *backend,
                                      const char *name) {
  for (int i = 0; i < expectations->entries.count; i++) {
    const irg_expectation *entry = &expectations->entries.items[i];
    if (!strcmp(entry->backend, backend) && !strcmp(irg_path_name(entry->case_name), name))
      return entry->case_name;
  }
  return name;
}

irg_listed_failure irg_expectations_listed(const irg_expectations *expectations,
                                           const irg_case_outcome *outcome) {
  const irg_expectation *entry =
      irg_expectations_find(expectations, outcome->backend, outcome->case_name);
  bool is_listed = entry && entry->status == outcome->status && entry->phase == outcome->phase;
  return is_listed ? (irg_listed_failure){entry->cause, entry->reason} : (irg_listed_failure){0};
}

// A reason for another failure is not lost, but neither does it pass for this one's.
static char *carried_reason(const irg_expectation *entry, comparison how) {
  if (!entry) return irg_duplicate("");
  if (how != OTHER_FAILURE || !entry->reason[0]) return irg_duplicate(entry->reason);
  return irg_format("was %s in %s: %s", irg_status_name(entry->status),
                    irg_phase_name(entry->phase), entry->reason);
}

void irg_expectations_update(irg_expectations *expectations, const irg_case_outcome *outcome,
                             bool is_allowed) {
  const irg_expectation *old =
      irg_expectations_find(expectations, outcome->backend, outcome->case_name);
  comparison how = compare(old, outcome);
  bool needs_entry = outcome->status < IRG_STATUS_COMPILED && !is_allowed;
  if (how == MET || (how == UNTESTED && !needs_entry)) return;
  char *backend = printable(outcome->backend);
  char *case_name = printable(outcome->case_name);
  char *message = printable(outcome->message);
  char *cause = irg_cause_of(message, IRG_CAUSE_OF_ONE_CASE);
  char *reason = carried_reason(old, how);
  irg_status status = how == MENDED ? IRG_STATUS_PASS : outcome->status;
  irg_expectations_put(expectations,
                       (irg_expectation){backend, case_name, status, outcome->phase, cause, reason,
                                         .is_flaky = old && old->is_flaky, .is_updated = true});
  free(backend);
  free(case_name);
  free(message);
  free(cause);
  free(reason);
}
