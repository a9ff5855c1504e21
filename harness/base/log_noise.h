// What terminals and loggers add to the text that passes through them.
#ifndef IRGATE_BASE_LOG_NOISE_H
#define IRGATE_BASE_LOG_NOISE_H

#include "base/text.h"

// Removes colour codes, and the timestamps that start lines. Every line keeps its number.
void irg_strip_log_noise(irg_text *text);

#endif
