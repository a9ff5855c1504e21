// A review is what `irgate check` makes of a base and a head that ran the same cases in turns. What
// looks different is only a question until further takes have answered it. This judges them and
// says what to take next; it runs nothing itself. docs/guides/check.md explains the method.
#ifndef IRGATE_GATE_REVIEW_H
#define IRGATE_GATE_REVIEW_H

#include "gate/policy.h"
#include "gate/takes.h"
#include "result/result.h"

enum { IRG_BASE, IRG_HEAD, IRG_SIDE_COUNT };

// One measure of one case, or its status.
typedef struct {
  const irg_result *sides;  // Of the first take: base, head.
  irg_measure measure;
  const char *metric;
  irg_ruling ruling;

  int count;  // Of takes. That of a status is 1 if the head was worse, and -1 if better.
  int tries;  // At another, of which some may have failed.
  irg_take takes[IRG_MOST_TAKES];
  // Of a status: what the first take that differed gave, and the head's message and command.
  bool has_differed;
  irg_status statuses[IRG_SIDE_COUNT];
  char *message, *reproduce;

  double base;    // In the measure's unit, from the first take.
  double least;   // The smallest rise that matters, on the measure's scale.
  bool is_exact;  // It has no noise that is known of.
  bool has_same_code;
  irg_decision decision;
} irg_question;

// The head's value, from the base's and what the takes have shown.
double irg_question_head(const irg_question *question);

// A case that is worth another take.
typedef struct {
  int index;    // In the run.
  bool judges;  // A timing alone would not do.
  bool is_due;  // Its status or its error is in question, which no budget may leave open.
  double urgency;
} irg_wish;

typedef IRG_VECTOR(irg_wish) irg_wishes;
typedef IRG_VECTOR(const irg_question *) irg_question_list;

typedef struct {
  const irg_run *run;
  bool weighs_falls;
  IRG_VECTOR(irg_question) questions;  // By case.

  // As of the latest `irg_review_decide`. Lists of questions are by measure, the largest first.
  irg_question_list regressions, warnings, suspects, improvements;
  irg_question_list expected;  // Statuses that got worse, as the expectations say that they may.
  irg_result_list failing;     // The head's unexpected results that are no worse than the base's.
  irg_wishes wishes;           // For the next round, the most urgent first.

  int reached;     // Cases that were read, and that not both sides refused with an error.
  int working;     // Cases that work on either side.
  int muted;       // Worse statuses that a policy has turned off.
  int unreported;  // The base's metrics that the head lacks.
} irg_review;

// The run has the base and the head as its backends, and outlives the review.
irg_review irg_review_begin(const irg_run *run, const irg_policy *policy);

// Adds another take of a case: the base's result and the head's.
void irg_review_add(irg_review *review, const irg_wish *wish,
                    const irg_result sides[IRG_SIDE_COUNT]);

void irg_review_decide(irg_review *review);
void irg_review_free(irg_review *review);

#endif
