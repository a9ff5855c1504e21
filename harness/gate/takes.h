// Deciding by measuring again. Samples from one process cannot show what differs from one process
// to the next, such as where its memory and its threads lie, and one burst of a neighbour can cover
// them all. So a case is timed in takes, each in fresh processes, and after each take the answer is
// "the same", "different" or "take another". docs/guides/check.md explains the method.
#ifndef IRGATE_GATE_TAKES_H
#define IRGATE_GATE_TAKES_H

#include <stdbool.h>

#include "gate/conclusion.h"

// The logarithm of a ratio, and the variance that its own samples leave it with.
typedef struct {
  double value, variance;
} irg_take;

// Sizes are logarithms too.
typedef struct {
  double least;   // A smaller change is never one.
  double margin;  // It is the same if it is surely within this.
  // How much takes are expected to differ beyond their own variance, and how many takes' worth of
  // trust that deserves. Without any, they are expected to agree exactly.
  double deviation, freedom;
  // At least this much is expected before anything is called the same, which one take may do. A
  // change needs several, whose scatter speaks for itself.
  double wary_deviation;
  double common_variance;  // Of what they are all held against, which no take reduces.
  double chance;           // That one look finds a rise where there is none.
  int fewest;              // Takes, for a change. A small one in what is noisy needs one more.
  bool weighs_falls;       // A fall deserves as many takes as a rise.
} irg_take_rule;

typedef struct {
  irg_conclusion conclusion;
  double value;
  double low, high;  // It is between these 95 times in 100.
  bool wants_more;   // It is inconclusive, and another take is worth its time.
} irg_decision;

// There are from 1 to IRG_MOST_TAKES.
irg_decision irg_decide(const irg_take *takes, int count, const irg_take_rule *rule);

#endif
