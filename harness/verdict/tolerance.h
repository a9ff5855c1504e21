// The tolerance of one output, derived from how far honest implementations fall from its truth.
// docs/reference/verdicts.md states the rule.
#ifndef IRGATE_VERDICT_TOLERANCE_H
#define IRGATE_VERDICT_TOLERANCE_H

#include "base/memory.h"
#include "tensor/tensor.h"
#include "verdict/bounds.h"
#include "verdict/verdict.h"

enum { IRG_MAX_VARIANTS = 64 };

typedef struct irg_tolerance irg_tolerance;

// A float tensor in another float type, rounded once; any tensor itself if it has that type.
IRG_MUST_USE irg_tensor *irg_tensor_rounded(irg_tensor *tensor, irg_element element,
                                            irg_error *error);

// `truth` is the wide result of an output whose declared type is `element`.
IRG_MUST_USE irg_tolerance *irg_tolerance_new(irg_tensor *truth, irg_element element,
                                              irg_error *error);
void irg_tolerance_free(irg_tolerance *tolerance);

// The truth in the declared type.
irg_tensor *irg_tolerance_expected(const irg_tolerance *tolerance);

// Takes in the result of one of at most IRG_MAX_VARIANTS honest variants. Fails on another shape.
// A variant that exaggerates its errors `gain` times has them scaled back.
IRG_MUST_USE bool irg_tolerance_observe(irg_tolerance *tolerance, const irg_tensor *variant,
                                        int gain, irg_error *error);

// Those variants take the truth's decisions. This takes in one that took its own, beside its twin.
IRG_MUST_USE bool irg_tolerance_observe_jumps(irg_tolerance *tolerance, const irg_tensor *variant,
                                              const irg_tensor *pinned, bool exaggerates,
                                              irg_error *error);

// And this one that gave other answers in open corners, beside its twin.
IRG_MUST_USE bool irg_tolerance_observe_corners(irg_tolerance *tolerance, const irg_tensor *other,
                                                const irg_tensor *usual, irg_error *error);

// Derives the bounds, after the last variant.
void irg_tolerance_settle(irg_tolerance *tolerance);

// Lets what is expected to be NaN or infinite be anything.
void irg_tolerance_open_nonfinite(irg_tolerance *tolerance);

bool irg_tolerance_is_exact(const irg_tolerance *tolerance);

// The norm of the worst variant's errors, as a share of the truth's.
double irg_tolerance_relative_noise(const irg_tolerance *tolerance);

// Puts the user's bounds in place of the derived ones, if they are given.
void irg_tolerance_override(irg_tolerance *tolerance, irg_bounds bounds);

// How many scalars flip between variants.
int64_t irg_tolerance_flip_count(const irg_tolerance *tolerance);

// Adds the outcome to `verdict`, which starts as a pass. The bounds lie around `stored`, which has
// the declared type and the truth's shape, or around the truth if that is NULL. Without a
// subject, there is no message, and the first miss ends it, so a failure has no figures.
void irg_tolerance_judge(const irg_tolerance *tolerance, const char *subject,
                         const irg_tensor *actual, const irg_tensor *stored, irg_verdict *verdict);

typedef IRG_VECTOR(irg_view) irg_byte_parts;

// Moves `length` bytes from the front of `bytes`, if it has so many.
IRG_MUST_USE bool irg_bytes_take(irg_view *bytes, void *out_data, size_t length);

int64_t irg_tolerance_nonfinite_count(const irg_tolerance *tolerance);  // Of the expected scalars.

// Appends views of a settled tolerance and of `arena`. Loading takes as much from the front of
// `bytes`, which lie in `entry` and are aligned to 8, or gives NULL. An override is not saved.
void irg_tolerance_save(const irg_tolerance *tolerance, irg_arena *arena, irg_byte_parts *parts);
IRG_MUST_USE irg_tolerance *irg_tolerance_load(irg_tensor *entry, irg_view *bytes);

#endif
