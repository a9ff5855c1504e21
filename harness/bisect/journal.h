// Where a bisection keeps its builds and its evidence, so that it can resume.
#ifndef IRGATE_BISECT_JOURNAL_H
#define IRGATE_BISECT_JOURNAL_H

#include "bisect/evidence.h"

// Zero-initialise it.
typedef struct {
  char *folder, *path;
  bool owns_folder;  // It is in the cache, and goes when the search is over.
  int lock;
} irg_journal;

// `identity` is all that the evidence depends on. `folder` is NULL for one in the cache. Fails if
// the same search is under way in another process. Close it in either case.
IRG_MUST_USE bool irg_journal_open(irg_journal *journal, const irg_strings *identity,
                                   const char *folder, irg_error *error);

// Adds what an interrupted search has left, if anything.
IRG_MUST_USE bool irg_journal_read(const irg_journal *journal, irg_evidence *evidence,
                                   irg_error *error);
IRG_MUST_USE bool irg_journal_write(const irg_journal *journal, const irg_evidence *evidence,
                                    irg_error *error);

// Forgets the evidence, so that the same command measures anew, and the builds if they are ours.
void irg_journal_discard(const irg_journal *journal);

void irg_journal_close(irg_journal *journal);

#endif
