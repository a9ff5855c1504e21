#include "cli/localize_report.h"

#include <inttypes.h>

#include "cli/pass_report.h"
#include "cli/side_by_side.h"
#include "read/op_name.h"

enum { FORMAT = 1, INDENT = 4 };

// The op of a group that gives its result.
static const irg_op *blamed_op(const irg_culprit *culprit) {
  return culprit->ops.count ? culprit->ops.items[culprit->ops.count - 1] : NULL;
}

// Where no part fails alone, a compiler's error may still point at an op's line.
static const irg_op *accused_op(const irg_localization *self) {
  const irg_symptom *outcome = &self->triage.tester.sought;
  if (self->culprit.ops.count || !irg_symptom_is_failure(outcome) ||
      outcome->phase != IRG_PHASE_COMPILE || !outcome->detail.location.line)
    return NULL;
  const irg_region *body = &self->triage.whole.function->body;
  for (int i = body->op_count - 1; i >= 0; i--) {
    if (body->ops[i].location.line == outcome->detail.location.line) return &body->ops[i];
  }
  return NULL;
}

// As the user's file has it, without the dialect.
static irg_phrase name_of(const irg_localization *self, const irg_op *op) {
  const irg_text *text = &self->triage.file.document.text;
  irg_view name = irg_lowered_op_at(irg_text_view(text), op->location);
  if (!name.length) return irg_phrase_of("%s", irg_opcode_name(op->opcode));
  irg_view_split(&name, '.');
  return irg_phrase_of("%.*s", IRG_VIEW_ARGS(name));
}

// "(4x8xf32, 8xf32) -> (4xf32)". Free it.
static char *signature_of(const irg_localization *self, const irg_op *op) {
  const irg_type *const *types = self->triage.whole.function->types;
  irg_text text = {0};
  irg_text_append(&text, "(");
  for (int i = 0; i < op->operand_count; i++) {
    irg_text_format(&text, "%s%s", i ? ", " : "", irg_type_label(types[op->operands[i]]).text);
  }
  irg_text_append(&text, ") -> (");
  for (int i = 0; i < op->result_count; i++) {
    irg_text_format(&text, "%s%s", i ? ", " : "", irg_type_label(types[op->first_result + i]).text);
  }
  irg_text_append(&text, ")");
  return irg_text_take(&text);
}

static json_t *op_json(const irg_localization *self, const irg_op *op) {
  if (!op) return json_pack("{sn sn}", "op", "line");
  char *signature = signature_of(self, op);
  json_t *object = json_pack("{ss si si ss}", "op", name_of(self, op).text, "line",
                             op->location.line, "column", op->location.column, "types", signature);
  free(signature);
  return object;
}

static json_t *enclosure_json(const irg_localization *self, const irg_enclosure *enclosure) {
  json_t *object = op_json(self, enclosure->op);
  json_object_set_new(object, "region", json_integer(enclosure->region));
  if (enclosure->op->opcode == IRG_OP_WHILE && enclosure->trip >= 0) {
    json_object_set_new(object, "trip", json_integer(enclosure->trip + 1));
  }
  return object;
}

static json_t *rivalry_json(const irg_localization *self) {
  const irg_triage *triage = &self->triage;
  const irg_rivalry *rivalry = &triage->rivalry;
  json_t *object =
      json_pack("{so ss sb so so}", "backend", irg_json_text(triage->specs[IRG_RIVAL].label),
                "kind", irg_measure_name(rivalry->measure), "worse", triage->tester.rivalry != NULL,
                "before", irg_json_number(rivalry->whole.values[IRG_RIVAL]), "after",
                irg_json_number(rivalry->whole.values[IRG_SUSPECT]));
  json_object_update(object, self->sides);
  return object;
}

json_t *irg_localization_json(const irg_localization *self) {
  const irg_triage *triage = &self->triage;
  const irg_culprit *culprit = &self->culprit;
  const irg_op *op = blamed_op(culprit);
  json_t *group = json_array();
  json_t *within = json_array();
  for (int i = 0; i < culprit->ops.count; i++)
    json_array_append_new(group, op_json(self, culprit->ops.items[i]));
  for (int i = 0; i < culprit->enclosures.count; i++) {
    json_array_append_new(within, enclosure_json(self, &culprit->enclosures.items[i]));
  }
  json_t *document =
      json_pack("{si so so so ss ss}", "format", FORMAT, "case", irg_json_text(triage->name),
                "file", irg_json_text(triage->file.document.path), "backend",
                irg_json_text(triage->specs->label), "status", irg_status_name(triage->status),
                "phase", irg_phase_name(triage->tester.sought.phase));
  // Where the backend is not at fault, a NaN of the program's own is the culprit.
  const irg_op *named = op ? op : self->birth.op;
  json_object_update_new(document, op_json(self, named ? named : accused_op(self)));
  json_object_update_new(
      document,
      json_pack("{so so so si}", "group", group, "within", within, "message",
                irg_json_text((op ? &culprit->symptom : &triage->tester.sought)->detail.message),
                "backend_runs", triage->tester.run_count));
  if (triage->tester.input_set[0]) {
    json_object_set_new(document, "input_set", json_string(triage->tester.input_set));
  }
  if (self->birth.what) {
    json_t *birth = op_json(self, self->birth.op);
    json_object_set_new(birth, "value",
                        json_string(self->birth.what[0] == 'N' ? "nan" : "infinity"));
    json_object_set_new(document, "nonfinite", birth);
  }
  if (self->has_finding) json_object_update_new(document, irg_pass_json(&self->finding));
  if (self->sides) json_object_set_new(document, "against", rivalry_json(self));
  return document;
}

json_t *irg_dumps_json(const char *path, const irg_pass_finding *finding) {
  json_t *document = json_pack("{si so}", "format", FORMAT, "file", irg_json_text(path));
  json_object_update_new(document, irg_pass_json(finding));
  return document;
}

static void print_op(const irg_localization *self, const irg_console *console, const irg_op *op) {
  char *signature = signature_of(self, op);
  char *heading = irg_format("%s:%d:%d: %s %s", self->triage.file.document.path, op->location.line,
                             op->location.column, name_of(self, op).text, signature);
  char *excerpt = irg_document_excerpt(&self->triage.file.document, op->location);
  irg_console_lines(console, IRG_BOLD, 0, heading);
  irg_console_lines(console, IRG_PLAIN, 0, excerpt);
  free(excerpt);
  free(heading);
  free(signature);
}

static irg_phrase enclosure_phrase(const irg_enclosure *enclosure) {
  int line = enclosure->op->location.line;
  if (enclosure->op->opcode != IRG_OP_WHILE) {
    return irg_phrase_of("in branch %d of the %s at line %d", enclosure->region,
                         irg_opcode_name(enclosure->op->opcode), line);
  }
  if (enclosure->region == 0) return irg_phrase_of("in the condition of the loop at line %d", line);
  return irg_phrase_of("in trip %" PRId64 " of the loop at line %d", enclosure->trip + 1, line);
}

static void print_culprit(const irg_localization *self, const irg_console *console) {
  const irg_culprit *culprit = &self->culprit;
  bool has_rival = self->triage.tester.rivalry;
  if (culprit->ops.count == 1) {
    fprintf(console->stream, "This op %s alone, on the reference's own operands:\n\n",
            has_rival ? "does worse" : "fails");
  } else {
    fprintf(console->stream, "These %d ops %s together, and none can be left out:\n\n",
            culprit->ops.count, has_rival ? "do worse" : "fail");
  }
  for (int i = 0; i < culprit->ops.count; i++) print_op(self, console, culprit->ops.items[i]);
  for (int i = culprit->enclosures.count - 1; i >= 0; i--) {
    irg_console_lines(console, IRG_DIM, INDENT,
                      enclosure_phrase(&culprit->enclosures.items[i]).text);
  }
  fputc('\n', console->stream);
  irg_console_lines(console, IRG_PLAIN, INDENT, culprit->symptom.detail.message);
  if (culprit->symptom.born) {
    irg_console_format(console, IRG_PLAIN, INDENT,
                       "The backend makes %s here, and the reference does not.",
                       culprit->symptom.born);
  }
  if (blamed_op(culprit)->opcode == IRG_OP_WHILE && culprit->ops.count == 1) {
    irg_console_lines(console, IRG_PLAIN, INDENT,
                      "Alone, its condition and the trips that were tried do not fail.");
  }
}

void irg_report_localization(const irg_console *console, const irg_localization *self) {
  const irg_triage *triage = &self->triage;
  const irg_symptom *outcome = &triage->tester.sought;
  const irg_rivalry *rivalry = triage->tester.rivalry;
  irg_console_write(console, irg_status_style(outcome->status),
                    !rivalry                                  ? irg_status_name(outcome->status)
                    : rivalry->measure == IRG_MEASURE_LATENCY ? "slower"
                                                              : "less accurate");
  fputs("  ", console->stream);
  irg_console_write(console, IRG_BOLD, triage->name);
  fputs("  on ", console->stream);
  irg_console_write(console, IRG_PLAIN, triage->specs->label);
  bool fails = irg_symptom_is_failure(outcome);
  if (rivalry) {
    fputs(": ", console->stream);
    irg_console_line(console, IRG_PLAIN, 0, outcome->detail.message);
  } else {
    fprintf(console->stream, ", in %s%s\n", irg_phase_name(outcome->phase),
            fails && triage->tester.repeats ? ", after repeated executions" : "");
  }
  if (self->culprit.ops.count) {
    irg_console_lines(console, IRG_PLAIN, INDENT, triage->tester.where);
    print_culprit(self, console);
  } else {
    if (!rivalry) irg_console_lines(console, IRG_PLAIN, INDENT, outcome->detail.message);
    char *acquittal = irg_triage_acquittal(triage);
    irg_console_lines(console, IRG_PLAIN, 0,
                      fails ? irg_triage_why_no_part_fails(triage) : acquittal);
    free(acquittal);
  }
  if (accused_op(self)) {
    fputs("\nThe compiler's error points at this op:\n\n", console->stream);
    print_op(self, console, accused_op(self));
  }
  if (self->birth.what) {
    fprintf(console->stream, "\nThe program itself gives %s, on the reference too. It %s\n",
            self->birth.what, self->birth.op ? "is born here:\n" : "comes with an input.");
    if (self->birth.op) print_op(self, console, self->birth.op);
  }
  if (self->sides) irg_report_side_by_side(console, &triage->rivalry, self->sides);
  if (self->has_finding && fails) {
    fputc('\n', console->stream);
    irg_report_pass(console, &self->finding);
  }
  fprintf(console->stream, "\n%s.\n",
          irg_count_phrase(triage->tester.run_count, "backend run").text);
}
