// The search for data that makes a real test of a program, and for the criterion that goes with it.
#ifndef IRGATE_CASE_TRIAL_H
#define IRGATE_CASE_TRIAL_H

#include "generate/generate.h"
#include "verdict/criterion.h"

typedef enum {
  IRG_GOAL_ANY_DATA,   // Inputs: the first that come.
  IRG_GOAL_GOOD_DATA,  // Inputs: those of IRG_GOAL_PROOF, unless the program is dear to run.
  IRG_GOAL_CRITERION,  // The first inputs, and their criterion, taken as it is.
  IRG_GOAL_PROOF,      // Inputs with a criterion that can fail, if there are any.
} irg_goal;

typedef struct {
  irg_generation generation;  // With the `attempt` and `dim` that made the data.
  irg_tensor **inputs;        // One for each of the program's.
  double *factors;            // By input: those of `irg_find_weight_factors`.
  irg_criterion criterion;
  const char *weakness;  // Why the criterion proves nothing, or NULL.
} irg_trial;

// One with room for data, and none yet.
irg_trial irg_trial_new(const irg_generation *generation);

// Work that only reads the trial's inputs, and can go on beside the reference's runs.
typedef struct {
  void (*run)(void *context);
  void *context;
} irg_chore;

// Does the chore on the data that it settles on, and perhaps on others before. Free the trial in
// either case.
IRG_MUST_USE bool irg_trial_search(const irg_generation *generation, irg_goal goal, irg_chore chore,
                                   irg_trial *out_trial, irg_error *error);
void irg_trial_free(irg_trial *trial);

// Finds the weakness of the trial's criterion anew, around `stored` outputs unless that is NULL.
IRG_MUST_USE bool irg_trial_prove(irg_trial *trial, irg_tensor *const *stored, irg_error *error);

#endif
