// Runs grown programs on a backend, and sorts those that fail into groups of one cause.
#ifndef IRGATE_FUZZ_CAMPAIGN_H
#define IRGATE_FUZZ_CAMPAIGN_H

#include "fuzz/grow.h"
#include "triage/tester.h"

typedef struct {
  char *name;  // Says its cause, so it is the same from night to night. It suits a file.
  char *ops;   // Those at fault, as "pad, reduce"; or NULL if the failure came and went.
  char *pass;  // Or NULL.
  irg_symptom symptom;
  int64_t count, first_program;
} irg_fuzz_group;

// Set the first four, and zero the rest.
typedef struct {
  irg_tester tester;
  uint64_t seed;
  irg_growth growth;  // It learns the gaps, and does not own the models.
  struct {
    void *context;
    // Whether the user knows that name for another cause. The finding then gets a name of its own.
    bool (*has_other_cause)(void *context, const irg_fuzz_group *found);
    // Gets each new group, with the few ops that fail.
    void (*on_group)(void *context, int index, const irg_subgraph *culprit);
  } observer;

  IRG_VECTOR(irg_fuzz_group) groups;
  int64_t program_count;
  int64_t counts[IRG_STATUS_COUNT];
  int64_t triage_ns, backend_ns;  // The second is outside the first.
  int pack_size;
  bool shows_no_passes;
} irg_campaign;

// Runs the next programs, from one to `most`, in one compile. False if none will grow.
IRG_MUST_USE bool irg_campaign_advance(irg_campaign *campaign, int64_t most);

void irg_campaign_free(irg_campaign *campaign);

#endif
