#include "fuzz/campaign.h"

#include <ctype.h>
#include <string.h>

#include "base/statistics.h"
#include "base/system.h"
#include "fuzz/graft.h"
#include "result/cause.h"
#include "triage/localize.h"
#include "triage/passes.h"
#include "verdict/weakness.h"

enum {
  MOST_ATTEMPTS = 200,
  MOST_PACKED = 16,
  // After so many, one more of a group only costs time, and hides what else its program holds.
  ENOUGH_OF_A_GROUP = 3,
  LONGEST_NAME = 72,
};

typedef struct {
  int64_t number;
  irg_subgraph program;
  irg_criterion criterion;
} candidate;

static void candidate_free(candidate *self) {
  irg_criterion_free(&self->criterion);
  irg_subgraph_free(&self->program);
}

static bool grow_candidate(const irg_campaign *self, int64_t number, candidate *out_candidate) {
  for (uint64_t attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    *out_candidate = (candidate){.number = number};
    irg_random random = irg_random_stream(self->seed, (uint64_t)number * MOST_ATTEMPTS + attempt);
    irg_error ignored;
    const char *weakness = NULL;
    if (irg_grow_program(random, &self->growth, &out_candidate->program) &&
        irg_tester_find_criterion(&self->tester, &out_candidate->program, &out_candidate->criterion,
                                  &ignored) &&
        irg_stays_on_defined_ground(out_candidate->criterion.corners) &&
        irg_criterion_find_weakness(&out_candidate->criterion, NULL, &weakness, &ignored) &&
        !weakness)
      return true;
    candidate_free(out_candidate);
  }
  return false;
}

// ---- Groups

// Each once, and without constants, which say nothing of a cause.
static char *list_ops(const irg_culprit *culprit) {
  const char **names = IRG_NEW(const char *, culprit->ops.count);
  int count = 0;
  for (int i = 0; i < culprit->ops.count; i++) {
    if (culprit->ops.items[i]->opcode != IRG_OP_CONSTANT || culprit->ops.count == 1)
      names[count++] = irg_opcode_name(culprit->ops.items[i]->opcode);
  }
  qsort((void *)names, count, sizeof *names, irg_ascending_strings);
  irg_text list = {0};
  for (int i = 0; i < count; i++) {
    if (i == 0 || strcmp(names[i], names[i - 1]) != 0)
      irg_text_format(&list, "%s%s", i ? ", " : "", names[i]);
  }
  free((void *)names);
  return irg_text_take(&list);
}

// As "f32" or "ui8". One gap has a diagnostic for each type.
static bool is_type(const char *word, size_t length) {
  return strcspn(word, "0123456789") < IRG_MIN(length, 3);
}

static void append_words(irg_text *name, const char *words) {
  static const char letters[] = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  while (words && *(words += strcspn(words, letters))) {
    size_t length = strspn(words, letters);
    if (name->length + length >= LONGEST_NAME) break;
    if (!is_type(words, length)) {
      if (name->length) irg_text_append(name, "-");
      for (size_t i = 0; i < length; i++)
        *irg_text_extend(name, 1) = (char)tolower((unsigned char)words[i]);
    }
    words += length;
  }
}

// A diagnostic says more than the ops that happened to provoke it.
static char *name_of(const irg_fuzz_group *group) {
  irg_text name = {0};
  append_words(&name, irg_status_name(group->symptom.status));
  if (group->symptom.status == IRG_STATUS_ERROR) {
    char *cause = irg_cause_of(group->symptom.detail.message, IRG_CAUSE_ACROSS_CASES);
    cause[strcspn(cause, "%")] = '\0';  // From here on, it quotes the program.
    append_words(&name, cause);
    free(cause);
  } else {
    append_words(&name, group->ops ? group->ops : "not repeated");
    append_words(&name, group->pass);
  }
  return irg_text_take(&name);
}

static char *find_pass(irg_campaign *self, irg_subgraph *culprit) {
  if (self->shows_no_passes || self->tester.sought.status != IRG_STATUS_FAIL) return NULL;
  irg_tester own = irg_tester_aside(&self->tester);
  irg_pass_finding finding;
  self->shows_no_passes = !irg_name_pass(&own, culprit, &finding, &(irg_error){0});
  char *pass = finding.pass ? irg_duplicate(finding.pass) : NULL;
  irg_pass_finding_free(&finding);
  return pass;
}

static void avoid(irg_campaign *self, const irg_subgraph *program, const irg_culprit *culprit) {
  if (culprit->ops.count)
    irg_gaps_add(&self->growth.gaps, program->function, culprit->ops.items[culprit->ops.count - 1]);
}

static void group_free(irg_fuzz_group *group) {
  free(group->name);
  free(group->ops);
  free(group->pass);
}

// Takes over `found`. Gives how many programs its group has now.
static int64_t join_group(irg_campaign *self, irg_fuzz_group found, const irg_subgraph *example) {
  found.name = name_of(&found);
  if (self->observer.has_other_cause(self->observer.context, &found)) {
    char *known = found.name;
    found.name = irg_format("%s-of-another-cause", known);
    free(known);
  }
  int index = 0;
  while (index < self->groups.count && strcmp(self->groups.items[index].name, found.name) != 0)
    index++;
  if (index < self->groups.count) {
    group_free(&found);
  } else {
    IRG_PUSH(self->groups, found);
    self->observer.on_group(self->observer.context, index, example);
  }
  return ++self->groups.items[index].count;
}

// A fault in folding an op shows whatever constant ops lead up to it. They are not its cause.
static void drop_constant_ancestors(irg_campaign *self, irg_culprit *culprit) {
  if (culprit->ops.count < 2) return;
  irg_subgraph last;
  if (!irg_last_op_on_constants(&culprit->subgraph, &last) ||
      !irg_tester_try(&self->tester, &last)) {
    irg_subgraph_free(&last);
    return;
  }
  irg_subgraph_free(&culprit->subgraph);
  culprit->subgraph = last;
  culprit->symptom = self->tester.latest;
  culprit->ops.items[0] = culprit->ops.items[culprit->ops.count - 1];
  culprit->ops.count = 1;
}

static void add_finding(irg_campaign *self, const candidate *failed, irg_culprit *culprit) {
  drop_constant_ancestors(self, culprit);
  irg_fuzz_group found = {.ops = list_ops(culprit),
                          .pass = find_pass(self, &culprit->subgraph),
                          .symptom = culprit->symptom,
                          .first_program = failed->number};
  // An op that does not compile on a type is a gap, and one example says all about it.
  bool is_gap = found.symptom.phase == IRG_PHASE_COMPILE && culprit->ops.count == 1 &&
                !irg_opcode_has(culprit->ops.items[0]->opcode, IRG_TRAIT_PASSES);
  if (join_group(self, found, &culprit->subgraph) >= ENOUGH_OF_A_GROUP || is_gap)
    avoid(self, &failed->program, culprit);
}

// A race shows like this, so it must not go for a pass.
static void add_lapse(irg_campaign *self, const candidate *failed, const irg_symptom *symptom) {
  if (symptom->status == IRG_STATUS_UNSUPPORTED) return;
  join_group(self, (irg_fuzz_group){.symptom = *symptom, .first_program = failed->number},
             &failed->program);
}

// ---- Running

static irg_status try_alone(irg_campaign *self, const candidate *each) {
  irg_tester *tester = &self->tester;
  int64_t start_ns = irg_now_ns();
  irg_tester_seek(tester, &each->program, &each->criterion);
  irg_symptom symptom = tester->sought;
  if (irg_symptom_is_failure(&symptom)) {
    irg_culprit culprit = {0};
    if (!irg_localize(tester, &each->program, &culprit, &(irg_error){0}) || !culprit.ops.count) {
      add_lapse(self, each, &symptom);
    } else if (symptom.status == IRG_STATUS_UNSUPPORTED) {
      avoid(self, &each->program, &culprit);
    } else {
      add_finding(self, each, &culprit);
    }
    irg_culprit_free(&culprit);
  }
  self->triage_ns += irg_now_ns() - start_ns;
  return symptom.status;
}

// Gives each its symptom in the pack, and whether that ran. A failure of the whole is everybody's.
static bool try_pack(irg_campaign *self, const candidate *all, int count, const irg_subgraph *pack,
                     irg_symptom *out_symptoms) {
  irg_shared_tensors outputs = {0};
  int64_t start_ns = irg_now_ns();
  irg_symptom whole = irg_tester_execute(&self->tester, pack, &outputs);
  self->backend_ns += irg_now_ns() - start_ns;
  for (int i = 0, first = 0; i < count; first += all[i++].criterion.output_count) {
    out_symptoms[i] = whole;
    if (whole.status == IRG_STATUS_PASS)
      irg_judge_subgraph(&all[i].program, &all[i].criterion, outputs.tensors + first,
                         &out_symptoms[i]);
  }
  irg_shared_tensors_free(&outputs);
  return whole.status == IRG_STATUS_PASS;
}

// A fault may need the company of other programs, as one in sharing buffers does.
static irg_status try_pack_as_one(irg_campaign *self, irg_subgraph pack, int64_t number,
                                  const irg_symptom *first) {
  candidate whole = {number, .program = pack};
  irg_status status = IRG_STATUS_PASS;
  if (irg_tester_find_criterion(&self->tester, &pack, &whole.criterion, &(irg_error){0}))
    status = try_alone(self, &whole);
  if (!irg_status_is_failure(status)) add_lapse(self, &whole, first);
  irg_criterion_free(&whole.criterion);
  return irg_status_is_failure(status) ? status : first->status;
}

// Gives whether any failed.
static bool run_candidates(irg_campaign *self, const candidate *all, int count,
                           irg_status *out_statuses) {
  const irg_subgraph *programs[MOST_PACKED];
  for (int i = 0; i < count; i++) programs[i] = &all[i].program;
  irg_subgraph pack = irg_join_programs(programs, count);
  irg_symptom *in_pack = IRG_NEW(irg_symptom, count);
  bool has_run = try_pack(self, all, count, &pack, in_pack);
  bool is_halved = !has_run && count > 1;
  bool has_failure = !has_run;
  if (is_halved) {
    int half = count / 2;
    run_candidates(self, all, half, out_statuses);
    run_candidates(self, all + half, count - half, out_statuses + half);
    bool is_explained = false;
    for (int i = 0; i < count; i++) is_explained |= out_statuses[i] == in_pack->status;
    if (!is_explained) out_statuses[0] = try_pack_as_one(self, pack, all->number, in_pack);
  }
  for (int i = 0; !is_halved && i < count; i++) {
    out_statuses[i] = in_pack[i].status;
    if (!irg_status_is_failure(out_statuses[i])) continue;
    has_failure = true;
    out_statuses[i] = try_alone(self, &all[i]);
    if (!irg_status_is_failure(out_statuses[i]))
      out_statuses[i] = try_pack_as_one(self, pack, all[i].number, &in_pack[i]);
  }
  free(in_pack);
  irg_subgraph_free(&pack);
  return has_failure;
}

bool irg_campaign_advance(irg_campaign *campaign, int64_t most) {
  candidate all[MOST_PACKED];
  int count = 0;
  while (count < IRG_CLAMP(campaign->pack_size, 1, most) &&
         grow_candidate(campaign, campaign->program_count + count, &all[count]))
    count++;
  IRG_TRY(count > 0);
  irg_status statuses[MOST_PACKED];
  // A pack that fails is compiled again in parts, so packs shrink while that is common.
  campaign->pack_size = run_candidates(campaign, all, count, statuses)
                            ? count / 2
                            : IRG_MIN(campaign->pack_size + 2, MOST_PACKED);
  for (int i = 0; i < count; i++) campaign->counts[statuses[i]]++;
  campaign->program_count += count;
  for (int i = 0; i < count; i++) candidate_free(&all[i]);
  return true;
}

void irg_campaign_free(irg_campaign *campaign) {
  for (int i = 0; i < campaign->groups.count; i++) group_free(&campaign->groups.items[i]);
  free(campaign->groups.items);
}
