// The gate as a CI's summary.
#include "reports/format/markdown.h"
#include "reports/gate/gate.h"

enum { ROWS_SHOWN = 100, MESSAGES_SHOWN = 10, DETAILS_SHOWN = 20 };

static void add_run(irg_markdown *markdown, const irg_past_run *run) {
  irg_markdown_cell(markdown, IRG_MARKDOWN_PLAIN, irg_run_phrase(run->id, run->commit).text);
}

static void add_group(irg_markdown *markdown, const irg_past *past, const irg_change_group *group,
                      int rows) {
  irg_markdown_heading(markdown, 3, irg_group_phrase(past, group).text);
  irg_strings notes = irg_group_notes(past, group);
  for (int i = 0; i < notes.count; i++) irg_markdown_code_block(markdown, notes.items[i]);
  irg_strings_free(&notes);
  irg_markdown_table(markdown, "lllll", "Case,Backend,Regression,Good in,Bad by");
  for (int i = 0; i < rows; i++) {
    const irg_change *change = group->changes.items[i];
    irg_markdown_cell(markdown, IRG_MARKDOWN_CODE, change->series->case_name);
    irg_markdown_cell(markdown, IRG_MARKDOWN_CODE, change->series->backend);
    irg_markdown_cell(markdown, IRG_MARKDOWN_PLAIN, irg_change_phrase(change).text);
    add_run(markdown, &past->runs.items[change->earliest]);
    add_run(markdown, &past->runs.items[change->latest]);
  }
}

static void add_regressions(irg_markdown *markdown, const irg_gate *gate) {
  int shown = 0;
  for (int i = 0; i < gate->groups.count && shown < ROWS_SHOWN; i++) {
    int rows = IRG_MIN(gate->groups.items[i].changes.count, ROWS_SHOWN - shown);
    add_group(markdown, gate->past, &gate->groups.items[i], rows);
    shown += rows;
  }
  int hidden = gate->regressions.count - shown;
  if (hidden > 0) irg_markdown_paragraph(markdown, irg_phrase_of("And %d more.", hidden).text);
}

static void add_remark(irg_markdown *markdown, const irg_remark *remark) {
  irg_markdown_paragraph(markdown, remark->text);
  irg_text lines = {0};
  for (int i = 0; i < IRG_MIN(remark->details.count, DETAILS_SHOWN); i++) {
    irg_text_format(&lines, "%s\n", remark->details.items[i]);
  }
  int hidden = remark->details.count - DETAILS_SHOWN;
  if (hidden > 0) irg_text_format(&lines, "and %d more\n", hidden);
  if (lines.data) irg_markdown_code_block(markdown, lines.data);
  free(lines.data);
}

static void add_messages(irg_markdown *markdown, const irg_gate *gate) {
  for (int i = 0; i < IRG_MIN(gate->regressions.count, MESSAGES_SHOWN); i++) {
    const irg_change *change = &gate->regressions.items[i];
    if (change->measure != IRG_MEASURE_STATUS || !change->series->message) continue;
    char *title = irg_series_title(gate->past, change->series);
    irg_markdown_span(markdown, IRG_MARKDOWN_CODE, title);
    irg_markdown_end_paragraph(markdown);
    irg_markdown_code_block(markdown, change->series->message);
    if (change->series->reproduce) irg_markdown_code_block(markdown, change->series->reproduce);
    free(title);
  }
}

static void add_suggestions(irg_markdown *markdown, const irg_gate *gate) {
  bool has_any = false;
  for (int i = 0; i < IRG_MIN(gate->regressions.count, MESSAGES_SHOWN); i++) {
    char *bisect = irg_bisect_suggestion(gate->past, &gate->regressions.items[i]);
    if (!bisect) continue;
    if (!has_any) irg_markdown_heading(markdown, 3, "To find the build");
    has_any = true;
    irg_markdown_code_block(markdown, bisect);
    free(bisect);
  }
}

char *irg_gate_markdown(const irg_gate *gate) {
  irg_markdown markdown = {0};
  irg_markdown_heading(&markdown, 2, irg_phrase_of("Gate %s", irg_gate_headline(gate).text).text);
  add_regressions(&markdown, gate);
  irg_remarks remarks = irg_gate_remarks(gate);
  for (int i = 0; i < remarks.count; i++) add_remark(&markdown, &remarks.items[i]);
  irg_remarks_free(&remarks);
  add_messages(&markdown, gate);
  add_suggestions(&markdown, gate);
  return irg_markdown_finish(&markdown);
}
