// From a program that fails to the op at fault, and on to a small case (reduce.h). It only runs
// subgraphs through the ABI, so it works on any backend. docs/guides/triage.md gives the method.
#ifndef IRGATE_TRIAGE_LOCALIZE_H
#define IRGATE_TRIAGE_LOCALIZE_H

#include "triage/tester.h"

// A loop or a branch that the search went into.
typedef struct {
  const irg_op *op;
  int region;
  int64_t trip;  // Of a loop, from 0; -1 for the test that ends it.
} irg_enclosure;

// It points into the program that was searched.
typedef struct {
  IRG_VECTOR(const irg_op *) ops;        // One, or a group that fails only together; or none.
  IRG_VECTOR(irg_enclosure) enclosures;  // Outermost first.
  irg_subgraph subgraph;                 // The ops alone.
  irg_symptom symptom;                   // How that fails.
} irg_culprit;

// Fails only if the reference does. Free the culprit in either case.
IRG_MUST_USE bool irg_localize(irg_tester *tester, const irg_subgraph *whole,
                               irg_culprit *out_culprit, irg_error *error);
void irg_culprit_free(irg_culprit *culprit);

#endif
