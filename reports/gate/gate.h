// The gate's verdict, for people and for programs. Its sentences are made once, in words.c, so that
// the terminal, a CI's summary, a chat and the dashboard cannot disagree.
#ifndef IRGATE_REPORTS_GATE_GATE_H
#define IRGATE_REPORTS_GATE_GATE_H

#include "gate/gate.h"
#include "reports/format/console.h"

// "latency rose 15.2%, from 1.20 ms to 1.38 ms", "pass became fail".
irg_phrase irg_change_phrase(const irg_change *change);

// "latency, compile time", for bit `1 << measure` of each.
irg_phrase irg_measures_phrase(unsigned measures);

// "run 31 (5d41402abc4b)".
irg_phrase irg_run_phrase(int64_t id, const char *commit);

// "FAILED: 2 regressions in run 31" and the like.
irg_phrase irg_gate_headline(const irg_gate *gate);

// Red, green, or yellow for a pass that leaves something open.
irg_style irg_gate_style(const irg_gate *gate);

// "between run 30 (5d41402abc4b) and run 31 (7d793037a076)".
irg_phrase irg_between_phrase(const irg_past *past, int before, int after);

// "New: 3 regressions between run 30 and run 31". Others are "Standing" or "Already on 'main'".
irg_phrase irg_group_phrase(const irg_past *past, const irg_change_group *group);

// What became of the version and options of each of its backends between those runs.
irg_strings irg_group_notes(const irg_past *past, const irg_change_group *group);

// Where a change lies: the runs and commits around it, and what became of the backend's version and
// options between them. One or more lines; free them.
char *irg_change_place(const irg_past *past, const irg_change *change);

// The `irgate bisect` that narrows a standing regression down, to free. NULL if the history shows
// no difference between the builds around it.
char *irg_bisect_suggestion(const irg_past *past, const irg_change *change);

// The backend of a series as a run recorded it, or NULL.
const irg_backend_record *irg_backend_in_run(const irg_past *past, const irg_series *series,
                                             int run);

// All that there is to say of the last run besides its regressions, most pressing first.
typedef struct {
  irg_style style;
  char *text;
  irg_strings details;  // Such as the series that it is about.
} irg_remark;

typedef IRG_VECTOR(irg_remark) irg_remarks;

irg_remarks irg_gate_remarks(const irg_gate *gate);
void irg_remarks_free(irg_remarks *remarks);

// "ops/add on cpu", with the machine if the last run has several. Free it.
char *irg_series_title(const irg_past *past, const irg_series *series);

void irg_report_gate(const irg_console *console, const irg_gate *gate);

// Each run's verdict, and every change in the past.
void irg_report_replay(const irg_console *console, const irg_gate *gate);

// The document of `gate --json`, and what `--replay` adds to it.
json_t *irg_gate_json(const irg_gate *gate);
void irg_gate_json_add_replay(json_t *document, const irg_gate *gate);

// These return text to free.
char *irg_gate_junit(const irg_gate *gate);
char *irg_gate_markdown(const irg_gate *gate);
char *irg_gate_notification(const irg_gate *gate);

#endif
