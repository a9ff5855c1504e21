#include "cli/bug_report.h"

#include <string.h>

#include "base/diff.h"
#include "base/file.h"
#include "base/system.h"
#include "cli/pass_report.h"
#include "reports/format/markdown.h"
#include "tensor/access.h"
#include "triage/printed_ir.h"

enum { LONGEST_MODULE = 20000, DIFF_LINES = 80, MOST_ELEMENTS_SHOWN = 64 };

static const char *trouble_of(const irg_bug *bug) {
  const irg_rivalry *rivalry = bug->triage->tester.rivalry;
  if (rivalry) return rivalry->measure == IRG_MEASURE_LATENCY ? "Slowdown" : "Loss of accuracy";
  bool is_compiling = bug->symptom->phase == IRG_PHASE_COMPILE;
  switch (bug->symptom->status) {
    case IRG_STATUS_FAIL: return "Wrong result";
    case IRG_STATUS_CRASH: return is_compiling ? "Crash of the compiler" : "Crash at run time";
    case IRG_STATUS_TIMEOUT: return is_compiling ? "Hang of the compiler" : "Hang at run time";
    default: return is_compiling ? "Compile error" : "Error at run time";
  }
}

static void add_row(irg_markdown *markdown, const char *name, const char *value) {
  if (!value || !value[0]) return;
  irg_markdown_cell(markdown, IRG_MARKDOWN_PLAIN, name);
  irg_markdown_cell(markdown, IRG_MARKDOWN_CODE, value);
}

static void add_facts(irg_markdown *markdown, const irg_bug *bug) {
  const irg_triage *triage = bug->triage;
  const irg_backend *suspect = &triage->backends[IRG_SUSPECT];
  char *machine = irg_machine_description();
  irg_markdown_table(markdown, "ll", "What,Which");
  add_row(markdown, "Version", suspect->version);
  add_row(markdown, "Build", irg_spec_without_label(suspect->spec->text));
  if (triage->tester.rivalry) {
    add_row(markdown, "Version that does better", triage->backends[IRG_RIVAL].version);
    add_row(markdown, "Its build", irg_spec_without_label(triage->specs[IRG_RIVAL].text));
  }
  add_row(markdown, "Pass", bug->finding->pass);
  add_row(markdown, "Dispatch", bug->finding->dispatch);
  add_row(markdown, "Device",
          suspect->emulated ? "irgate's emulator, not a card" : suspect->device);
  add_row(markdown, "Machine", machine);
  add_row(markdown, "Reduced from", triage->name);
  add_row(markdown, "Failed on", triage->tester.where);
  add_row(markdown, "Found with", "irgate " IRGATE_VERSION);
  free(machine);
}

static void add_module(irg_markdown *markdown, const irg_bug *bug) {
  irg_text text = {0};
  irg_markdown_heading(markdown, 2, "The module");
  if (irg_file_read_raw(bug->model, &text, &(irg_error){0}) && text.length <= LONGEST_MODULE) {
    char *plain = irg_without_places(irg_text_view(&text));
    irg_markdown_listing(markdown, plain);
    free(plain);
  } else {
    irg_markdown_paragraph(markdown, "It is too long to show, and is in the attached folder.");
  }
  free(text.data);
}

static void add_inputs(irg_markdown *markdown, const irg_subgraph *reduced) {
  irg_text text = {0};
  for (int i = 0; i < reduced->inputs.count; i++) {
    const irg_tensor *input = reduced->inputs.items[i];
    if (input->count > MOST_ELEMENTS_SHOWN) continue;
    irg_text_format(&text, "%sinput %d (%s):", text.length ? "\n" : "", i,
                    irg_tensor_label(input).text);
    for (int64_t at = 0; at < input->count; at++)
      irg_text_format(&text, "%s %s", at ? "," : "", irg_tensor_element_label(input, at).text);
  }
  if (text.length) irg_markdown_code_block(markdown, text.data);
  free(text.data);
}

static void add_commands(irg_markdown *markdown, const irg_bug *bug) {
  irg_markdown_heading(markdown, 2, "To reproduce");
  if (bug->has_script) {
    irg_markdown_paragraph(markdown,
                           "In the attached folder, this needs only the compiler. It exits with 1 "
                           "while the fault is there. The variables at its top, such as "
                           "IREE_COMPILE or PYTHON, name the tools: set them to yours.");
    irg_markdown_code_block(markdown, "./reproduce.sh");
  }
  irg_markdown_paragraph(markdown, bug->has_script ? "With irgate:" : "In the attached folder:");
  irg_markdown_code_block(markdown, bug->command);
}

static void add_cause(irg_markdown *markdown, const irg_pass_finding *finding) {
  if (!finding->pass && !finding->checked_count) return;
  irg_markdown_heading(markdown, 2, "Where it goes wrong");
  char *story = irg_pass_story(finding);
  for (char *at = story; (at = strchr(at, '\n'));) *at = at[1] ? ' ' : '\0';
  irg_markdown_paragraph(markdown, story);
  free(story);
  if (!finding->diff) return;
  char *diff = irg_first_lines(finding->diff, DIFF_LINES);
  irg_markdown_listing(markdown, diff);
  free(diff);
}

static void add_sides(irg_markdown *markdown, const json_t *sides) {
  const json_t *rows = json_object_get(sides, "breakdown");
  if (json_array_size(rows)) {
    irg_markdown_heading(markdown, 2, "Where the time goes");
    irg_markdown_table(markdown, "lrr", "Kernel,The better build,This build");
  }
  for (size_t i = 0; i < json_array_size(rows); i++) {
    const json_t *row = json_array_get(rows, i);
    const double times[] = {irg_json_get_number(row, "before_ns"),
                            irg_json_get_number(row, "after_ns")};
    irg_markdown_cell(markdown, IRG_MARKDOWN_CODE, irg_json_get_text(row, "name"));
    for (int side = 0; side < IRG_COUNT_OF(times); side++)
      irg_markdown_cell(markdown, IRG_MARKDOWN_PLAIN,
                        irg_measure_phrase(IRG_MEASURE_LATENCY, times[side]).text);
  }
  char *diff = irg_first_lines(irg_json_get_text(sides, "diff"), DIFF_LINES);
  if (diff[0]) {
    irg_markdown_heading(markdown, 2, "How the IR differs");
    irg_markdown_listing(markdown, diff);
  }
  free(diff);
}

char *irg_bug_report(const irg_bug *bug) {
  const char *place = bug->finding->pass ? bug->finding->pass : bug->finding->dispatch;
  bool is_wrong = !bug->triage->tester.rivalry && bug->symptom->status == IRG_STATUS_FAIL;
  irg_markdown markdown = {0};
  irg_markdown_heading(
      &markdown, 1,
      irg_phrase_of("%s%s%s, on %s (%s)", trouble_of(bug), place ? " in " : "", place ? place : "",
                    bug->triage->specs->kind, bug->triage->backends[IRG_SUSPECT].version)
          .text);
  add_facts(&markdown, bug);
  add_module(&markdown, bug);
  irg_markdown_heading(&markdown, 2, is_wrong ? "Expected against actual" : "What happens");
  if (is_wrong) {
    irg_markdown_paragraph(&markdown,
                           "The expected values are those of irgate's reference interpreter. The "
                           "attached folder has them, and the inputs.");
    if (bug->reduced) add_inputs(&markdown, bug->reduced);
  }
  irg_markdown_code_block(&markdown, bug->symptom->detail.message);
  add_commands(&markdown, bug);
  add_cause(&markdown, bug->finding);
  add_sides(&markdown, bug->sides);
  return irg_markdown_finish(&markdown);
}
