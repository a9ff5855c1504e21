// The gate as a chat message.
#include "reports/gate/gate.h"

enum { REGRESSIONS_SHOWN = 15 };

char *irg_gate_notification(const irg_gate *gate) {
  const irg_past *past = gate->past;
  irg_text text = {0};
  irg_text_format(&text, "irgate on %s: %s", past->runs.items[past->runs.count - 1].branch,
                  irg_gate_headline(gate).text);
  for (int i = 0; i < IRG_MIN(gate->regressions.count, REGRESSIONS_SHOWN); i++) {
    const irg_change *change = &gate->regressions.items[i];
    const irg_past_run *since = &past->runs.items[change->first_after];
    char *title = irg_series_title(past, change->series);
    irg_text_format(&text, "\n• %s: %s, since %s", title, irg_change_phrase(change).text,
                    irg_run_phrase(since->id, since->commit).text);
    free(title);
  }
  if (gate->regressions.count > REGRESSIONS_SHOWN) {
    irg_text_format(&text, "\n• and %d more", gate->regressions.count - REGRESSIONS_SHOWN);
  }
  irg_remarks remarks = irg_gate_remarks(gate);
  for (int i = 0; i < remarks.count; i++) irg_text_format(&text, "\n%s", remarks.items[i].text);
  irg_remarks_free(&remarks);
  return irg_text_take(&text);
}
