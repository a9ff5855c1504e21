#include "cli/fuzz_report.h"

#include <inttypes.h>
#include <string.h>

enum { FORMAT = 1, INDENT = 4 };

int irg_fuzz_count_new(const irg_fuzz_report *report) {
  int count = 0;
  for (int i = 0; i < report->finding_count; i++) count += !report->findings[i].is_expected;
  return count;
}

// As "fft on complex<f64>".
static irg_strings list_gaps(const irg_gaps *gaps) {
  irg_strings list = {0};
  for (irg_opcode opcode = 0; opcode < IRG_OP_COUNT; opcode++) {
    irg_text text = {0};
    for (int element = 0; element < IRG_ELEMENT_COUNT; element++) {
      if (!(gaps->elements[opcode] >> element & 1)) continue;
      if (!text.length) irg_text_format(&text, "%s on", irg_opcode_name(opcode));
      irg_text_format(&text, " %s", irg_element_name((irg_element)element));
    }
    if (text.length) IRG_PUSH(list, text.data);
  }
  return list;
}

static json_t *finding_json(const irg_fuzz_group *group, const irg_fuzz_finding *own) {
  return json_pack("{ss ss ss sI so si so so so sI sb so}", "name", group->name, "status",
                   irg_status_name(group->symptom.status), "phase",
                   irg_phase_name(group->symptom.phase), "count", (json_int_t)group->count,
                   "folder", irg_json_text(own->folder), "op_count", own->op_count, "ops",
                   irg_json_text(group->ops), "pass", irg_json_text(group->pass), "message",
                   irg_json_text(group->symptom.detail.message), "program",
                   (json_int_t)group->first_program, "expected", own->is_expected, "expectation",
                   irg_json_text(own->expectation));
}

json_t *irg_fuzz_json(const irg_fuzz_report *report) {
  const irg_campaign *campaign = report->campaign;
  json_t *findings = json_array();
  json_t *statuses = json_object();
  for (int i = 0; i < report->finding_count; i++)
    json_array_append_new(findings, finding_json(&campaign->groups.items[i], &report->findings[i]));
  for (irg_status status = 0; status < IRG_STATUS_COUNT; status++)
    json_object_set_new(statuses, irg_status_name(status), json_integer(campaign->counts[status]));
  irg_strings gaps = list_gaps(&campaign->growth.gaps);
  json_t *avoided = irg_json_texts(&gaps);
  irg_strings_free(&gaps);
  json_t *left_out = irg_json_texts(report->omissions);
  return json_pack("{si so so ss sI sI so so so so sI sI sI}", "format", FORMAT, "backend",
                   irg_json_text(report->backend->spec->label), "version",
                   irg_json_text(report->backend->version), "execution",
                   report->backend->emulated ? "emulated" : "hardware", "seed",
                   (json_int_t)campaign->seed, "programs", (json_int_t)campaign->program_count,
                   "statuses", statuses, "findings", findings, "avoided", avoided, "left_out",
                   left_out, "duration_ns", (json_int_t)report->duration_ns, "backend_ns",
                   (json_int_t)campaign->backend_ns, "triage_ns", (json_int_t)campaign->triage_ns);
}

static void print_finding(const irg_console *console, const irg_fuzz_group *group,
                          const irg_fuzz_finding *own) {
  irg_console_write(console, own->is_expected ? IRG_DIM : irg_status_style(group->symptom.status),
                    irg_status_name(group->symptom.status));
  fputs("  ", console->stream);
  irg_console_write(console, IRG_BOLD, own->folder);
  irg_console_format(
      console, IRG_PLAIN, 2, "%s, in %s%s", irg_count_phrase(own->op_count, "op").text,
      irg_count_phrase(group->count, "program").text, own->is_expected ? "; expected" : "");
  const char *message = group->symptom.detail.message;
  irg_console_format(console, IRG_DIM, INDENT, "%.*s", (int)strcspn(message, "\n"), message);
}

void irg_report_fuzz(const irg_console *console, const irg_fuzz_report *report) {
  const irg_campaign *campaign = report->campaign;
  for (int i = 0; i < report->finding_count; i++)
    print_finding(console, &campaign->groups.items[i], &report->findings[i]);
  if (report->finding_count) fputc('\n', console->stream);
  irg_strings gaps = list_gaps(&campaign->growth.gaps);
  if (gaps.count) {
    irg_console_format(
        console, IRG_YELLOW, 0,
        "It came to avoid some types of %s, as unsupported or known to fail (--json has them).",
        irg_count_phrase(gaps.count, "op").text);
  }
  irg_strings_free(&gaps);
  if (report->omissions->count) {
    irg_console_format(console, IRG_YELLOW, 0, "It left out all or part of %s (see the warnings).",
                       irg_count_phrase(report->omissions->count, "model").text);
  }
  int counts[IRG_STATUS_COUNT];
  for (int i = 0; i < IRG_STATUS_COUNT; i++) counts[i] = (int)campaign->counts[i];
  irg_console_format(console, IRG_PLAIN, 0, "%s%s  %s  %s", report->backend->spec->label,
                     report->backend->emulated ? " (emulated)" : "", irg_tally_phrase(counts).text,
                     report->backend->version);
  int news = irg_fuzz_count_new(report);
  irg_console_format(console, news ? IRG_RED : IRG_GREEN, 0,
                     "%s: %s in %s of seed %" PRIu64 ", in %s%s.", news ? "FAILED" : "OK",
                     news ? irg_count_phrase(news, "new finding").text : "no new finding",
                     irg_count_phrase(campaign->program_count, "program").text, campaign->seed,
                     irg_duration_phrase(report->duration_ns).text,
                     irg_count_clause(report->finding_count - news, "expected finding").text);
}
