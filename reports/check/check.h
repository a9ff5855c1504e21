// What `irgate check` found. Its sentences are made once, in words.c.
#ifndef IRGATE_REPORTS_CHECK_CHECK_H
#define IRGATE_REPORTS_CHECK_CHECK_H

#include "gate/review.h"
#include "reports/format/console.h"

// "FAILED: 1 regression in 6 cases, 1 suspect" and the like.
irg_phrase irg_review_headline(const irg_review *review);

// "pass became fail", "latency rose 10.2%, from 1.00 ms to 1.10 ms".
irg_phrase irg_question_phrase(const irg_question *question);

// "+8.1% to +12.3%, in 4 takes", "in 2 of 2 takes".
irg_phrase irg_evidence_phrase(const irg_question *question);

// A review's lists of questions, in the order of reports.
typedef struct {
  const irg_question_list *questions;
  const char *key, *title;  // For JSON, and for a heading.
  irg_style style;
} irg_review_section;

enum { IRG_REVIEW_SECTIONS = 5 };
irg_review_section irg_review_section_at(const irg_review *review, int index);

// "head: iree, IREE 3.14.0, bin=topic/bin". Free it.
char *irg_review_side_title(const irg_review *review, int side);

// A sentence for each measure that was compared: what became of its cases. Then, what was not.
irg_strings irg_review_tallies(const irg_review *review);

void irg_report_review(const irg_console *console, const irg_review *review);
json_t *irg_review_json(const irg_review *review);

// These return text to free.
char *irg_review_markdown(const irg_review *review);
char *irg_review_junit(const irg_review *review);

#endif
