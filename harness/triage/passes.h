// Which pass of a compiler takes a result out of its bound. The IR after each pass runs on the
// reference, so the search needs no compiler that can resume from a pass, or leave one out.
// docs/guides/passes.md gives the method.
#ifndef IRGATE_TRIAGE_PASSES_H
#define IRGATE_TRIAGE_PASSES_H

#include "triage/tester.h"

typedef enum {
  IRG_DISABLING_UNTRIED,
  IRG_DISABLING_MENDS,
  IRG_DISABLING_CHANGES,  // It fails in another way.
  IRG_DISABLING_IS_IDLE,
} irg_disabling;

// It owns its strings, which are NULL where they do not apply.
typedef struct {
  char *pass, *place;
  char *message;    // How the result is wrong after it.
  char *input_set;  // On which, unless it is the first.
  char *diff;
  bool is_reduced;       // The diff is of the reduced case.
  bool follows_gap;      // Passes before it were not dumped, and may as well be at fault.
  bool has_failed;       // The pass itself did.
  bool recovers;         // A later pass brings the result back.
  bool only_rounds;      // In exact arithmetic, the result would be in its bound.
  bool strays;           // Its IR uses an index out of range, and no longer defines what that does.
  bool guesses_weights;  // Their data is elided, and MLIR gives them no names.
  irg_disabling disabling;

  int dump_count, checked_count;  // The second were run, and held against what came before.
  int foreign_count;              // Beyond those, of other modules.
  irg_strings unchecked;          // "PASS: CAUSE" for each of the others.
  irg_strings accomplices;        // The passes of those that directly precede the guilty one.
  char *last_pass;                // The last that was checked.
  // The first whose result is out of its bound only by roundings, in a program with narrow floats.
  char *narrowing;

  char *dispatch, *dispatch_message;
  int dispatch_count, untried_count;  // Of the places that call one.
} irg_pass_finding;

void irg_pass_finding_free(irg_pass_finding *finding);

// In a dump folder or a log, on generated data. Fails if it holds no two dumps that can be
// compared. Free the finding in either case.
IRG_MUST_USE bool irg_find_pass_in_dumps(const char *path, const irg_case_options *options,
                                         irg_pass_finding *out_finding, irg_error *error);

// In the tester's compiler, on its `whole`, which fails. `prepared` is that case, if its own text
// may be tried too. Fails if the backend cannot show its passes. Free the finding in either case.
IRG_MUST_USE bool irg_find_pass(irg_tester *tester, const irg_prepared *prepared,
                                irg_pass_finding *out_finding, irg_error *error);

// The same for any subgraph that fails, without confirming the pass or looking for a dispatch.
IRG_MUST_USE bool irg_name_pass(irg_tester *tester, const irg_subgraph *subgraph,
                                irg_pass_finding *out_finding, irg_error *error);

// If the same pass breaks this smaller program, its diff replaces the finding's.
void irg_illustrate_pass(irg_tester *tester, const irg_subgraph *reduced,
                         irg_pass_finding *finding);

#endif
