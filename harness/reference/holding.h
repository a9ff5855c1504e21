// A run holds floats in a storage type, which for a wide run has 8 bytes. Weights would not fit in
// that. So a value that is only moved or multiplied may be held in a narrower type that has all its
// elements exactly, and is widened piece by piece where it is used.
#ifndef IRGATE_REFERENCE_HOLDING_H
#define IRGATE_REFERENCE_HOLDING_H

#include "reference/reference.h"

// What the uses of a value allow. Each allows what those before it do.
typedef enum {
  IRG_HELD_IN_STORAGE,
  IRG_HELD_AS_GIVEN,     // Each use is a dot or only moves it.
  IRG_HELD_UNCONVERTED,  // And all of it ends up in dots, so a conversion can be left to those.
} irg_holding;

// One for each value, to free.
irg_holding *irg_find_holdings(const irg_function *function);

// Whether the options let values be held so, or compactly. Hooks expect storage types, but for the
// verdict's.
static inline bool irg_may_hold_narrow(const irg_reference_options *options) {
  return options->keeps_excess ||
         !(options->tamper.strike || options->watcher || options->observer);
}

// Whether converting between these types leaves every element as a dot would read it.
bool irg_only_widens(irg_element from, irg_element to);

#endif
