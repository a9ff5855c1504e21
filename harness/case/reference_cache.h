// Keeps what the reference found for a case, so that later runs do not pay for it again: how its
// data was made, its criterion, and its weakness. The data is cheaper to generate than to keep.
#ifndef IRGATE_CASE_REFERENCE_CACHE_H
#define IRGATE_CASE_REFERENCE_CACHE_H

#include "case/case_state.h"

// Sets `test->cache_key` from all that its trial depends on. It stays empty if there is no cache.
void irg_reference_cache_find_key(irg_case *test);

// Restores the trial and the fingerprint, or leaves the case as it was.
IRG_MUST_USE bool irg_reference_cache_recall(irg_case *test, const irg_recipe *recipe);
void irg_reference_cache_remember(const irg_case *test);

#endif
