// A failure's cause: the telling line of its message, with `*` for what varies, such as numbers.
#ifndef IRGATE_RESULT_CAUSE_H
#define IRGATE_RESULT_CAUSE_H

#include <stdbool.h>

typedef enum {
  // To store as its expectation: short, from the diagnosis wherever that is, and without paths.
  IRG_CAUSE_OF_ONE_CASE,
  // To tell whether two failures are one: the first line, without tensors' sizes. Unrelated
  // failures often end in the same "error: ...", and to join them would hide one.
  IRG_CAUSE_ACROSS_CASES,
} irg_cause_scope;

// Free it.
char *irg_cause_of(const char *message, irg_cause_scope scope);

// Whether the message holds the cause, in which `*` stands for any text.
bool irg_cause_matches(const char *cause, const char *message);

// As `irg_cause_matches`, for a message of another program. Words with digits, such as types and
// sizes, match anything. So does the first line of a mismatch, which describes only its own output.
bool irg_cause_matches_across_cases(const char *cause, const char *message);

#endif
