// From a program that fails to the op at fault. docs/triage.md gives the method.
#ifndef IRGATE_TRIAGE_LOCALIZE_H
#define IRGATE_TRIAGE_LOCALIZE_H

#include "triage/probe.h"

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
  irg_piece piece;                       // The ops alone.
  irg_symptom symptom;                   // How that fails.
} irg_finding;

// The whole of a prepared case, which must outlive the piece.
void irg_piece_of_case(const irg_case *test, const irg_prepared *prepared, irg_piece *out_piece);

// Fails only if the reference does. Free the finding in either case.
IRG_MUST_USE bool irg_localize(irg_prober *prober, const irg_piece *whole, irg_finding *out_finding,
                               irg_error *error);
void irg_finding_free(irg_finding *finding);

#endif
