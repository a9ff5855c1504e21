// Taking cases again, in fresh processes, until what looks different is confirmed or ruled out.
#ifndef IRGATE_CLI_SECOND_TAKES_H
#define IRGATE_CLI_SECOND_TAKES_H

#include "cli/session.h"
#include "gate/review.h"

// For a nightly. The gate itself says what is out of line with the history, so the two cannot
// disagree. Changes the run's results, and their rows in the history. Without one it does nothing.
void irg_retake_what_is_out_of_line(irg_session *session);

// Takes cases again on both builds until the review is decided, or the budget is spent.
void irg_retake_until_decided(irg_session *session, irg_review *review);

#endif
