// What a comparison of two builds may say of a measure.
#ifndef IRGATE_GATE_CONCLUSION_H
#define IRGATE_GATE_CONCLUSION_H

typedef enum {
  IRG_NOT_MEASURED,
  IRG_INCONCLUSIVE,
  IRG_UNCHANGED,  // Surely within IRG_UNCHANGED_MARGIN, or the least effect if that is larger.
  IRG_BETTER,
  IRG_WORSE,
} irg_conclusion;

#define IRG_UNCHANGED_MARGIN 0.05

#endif
