// The difference of two texts, by the system's `diff`.
#ifndef IRGATE_BASE_DIFF_H
#define IRGATE_BASE_DIFF_H

#include "base/text.h"

// The hunks of a unified diff, with long lines cut, or "" if the texts are equal. If there can be
// none, it says why. Free it.
char *irg_diff(irg_view before, irg_view after);

// The first `count` lines, and how many follow. Free it.
char *irg_first_lines(const char *text, int count);

#endif
