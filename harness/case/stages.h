// The stages of a deep program. Rounding errors pile up from layer to layer, until the bound on the
// whole would hide a layer that is plainly wrong. A stage ends at a contraction, or at a rounding
// to fp8, and is fed the reference's values, so its bound has only its own errors in it.
#ifndef IRGATE_CASE_STAGES_H
#define IRGATE_CASE_STAGES_H

#include "case/depth.h"
#include "case/exam.h"
#include "case/subgraph.h"

typedef struct {
  irg_exam exam;
  irg_subgraph subgraph;
  char *name;  // "stage 7 (lines 41 to 52, up to the dot_general at line 52)"
  int form;    // Stages of one form are the same program, but for their lines.
} irg_stage;

// Zero-initialise them.
typedef struct {
  IRG_VECTOR(irg_stage *) items;  // Form by form.
  int total;                      // With those that the budget left out.
  bool lacks_forms;               // It left out every stage of some form.
  char *case_key;
} irg_stages;

// Whether there is more than one stage to be had; and whether there are many.
typedef enum { IRG_ONE_STAGE, IRG_FEW_STAGES, IRG_MANY_STAGES } irg_stage_count;
irg_stage_count irg_count_stages(const irg_function *function);

// Finds the truth of each, which costs a wide run or two on the reference. `whole` must outlive
// them. Free them in either case.
IRG_MUST_USE bool irg_stages_cut(const irg_exam *whole, irg_depth depth, irg_stages *out_stages,
                                 irg_error *error);
void irg_stages_free(irg_stages *stages);

#endif
