// What the comparisons of a bisection have shown so far. Each is a review of two builds, as
// `irgate check` makes it. They are kept as JSON, so that a search can resume from a file.
#ifndef IRGATE_BISECT_EVIDENCE_H
#define IRGATE_BISECT_EVIDENCE_H

#include "base/map.h"
#include "gate/review.h"

// Builds are known by their places in the row.
typedef struct {
  int before, after;
} irg_build_pair;

// What one comparison said of one measure.
typedef struct {
  irg_build_pair builds;
  irg_conclusion conclusion;  // Inconclusive only if it may be a change that matters.
  double change;              // On the measure's scale.
  double from, to;            // In its unit, or statuses.
  int takes;
  bool is_exact;
  const char *message;  // Of the worse status; else "".
} irg_opinion;

// One measure of one case, along the builds.
typedef struct irg_trail {
  const char *case_name, *metric;
  irg_measure measure;
  const struct irg_trail *status;  // That of the same case.
  double *values;                  // By build: the first that was measured, or NaN.
  IRG_VECTOR(irg_opinion) opinions;
} irg_trail;

// Which builds to compare, and in what.
typedef struct {
  irg_build_pair builds;
  unsigned measures;  // Bit `1 << measure` for each.
  // NULL for all cases. Else a --filter, to free.
  char *filter;
} irg_bisect_request;

// Zero-initialise it, and set the first two.
typedef struct {
  int build_count;
  unsigned measures;  // Those that are sought.

  json_t *records;  // One for each comparison.
  IRG_VECTOR(irg_trail *) trails;
  IRG_VECTOR(irg_build_pair) surveyed;  // Compared in all cases.
  irg_map places;                       // Of the trails.
  irg_arena arena;
} irg_evidence;

json_t *irg_evidence_record(const irg_bisect_request *request, const irg_review *review);

// Takes over the record. Fails, and adds nothing, if it is none of such a row.
IRG_MUST_USE bool irg_evidence_add(irg_evidence *evidence, json_t *record);

// Whether any case has been tried on the build.
bool irg_evidence_has_build(const irg_evidence *evidence, int build);

void irg_evidence_free(irg_evidence *evidence);

#endif
