// A failure's cause: the telling line of its message, with `*` for what changes from night to
// night, such as paths, lines, counts and addresses.
#ifndef IRGATE_RESULT_CAUSE_H
#define IRGATE_RESULT_CAUSE_H

#include <stdbool.h>

typedef enum {
  IRG_CAUSE_OF_ONE_CASE,   // To store as its expectation: short, and with its tensors' sizes.
  IRG_CAUSE_ACROSS_CASES,  // To tell whether two failures are one: whole, and without the sizes.
} irg_cause_scope;

// Free it.
char *irg_cause_of(const char *message, irg_cause_scope scope);

// Whether the message holds the cause, in which `*` stands for any text.
bool irg_cause_matches(const char *cause, const char *message);

#endif
