// Keeps what the reference found for a case, so that later runs do not pay for it again: how its
// data was made, its criterion, and its weakness. The data is cheaper to generate than to keep.
#ifndef IRGATE_CASE_REFERENCE_CACHE_H
#define IRGATE_CASE_REFERENCE_CACHE_H

#include "case/case_state.h"

// Sets `test->cache_key` from all that its trial depends on. It stays empty if there is no cache.
void irg_reference_cache_find_key(irg_case *test);

// Restores the trial and the fingerprint, or leaves the case as it was.
IRG_MUST_USE bool irg_reference_cache_recall(irg_case *test, const irg_generation *generation);
void irg_reference_cache_remember(const irg_case *test);

// The same for a criterion of one of the case's other exams. The key is to free, or NULL if the
// case has none.
char *irg_reference_cache_key_of(const char *case_key, const char *exam, irg_numerics numerics);
IRG_MUST_USE bool irg_reference_cache_recall_criterion(const char *key, int output_count,
                                                       irg_criterion *out_criterion);
void irg_reference_cache_remember_criterion(const char *key, const irg_criterion *criterion);

#endif
