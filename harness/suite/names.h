// What a folder's sorted names, taken together, say of its cases. case/folder.h judges one name.
#ifndef IRGATE_SUITE_NAMES_H
#define IRGATE_SUITE_NAMES_H

#include <stdbool.h>

#include "base/memory.h"

// Each may be NULL.
typedef struct {
  const char *models[2];  // A second one is a fault.
  const char *data;       // A file that only a model could use.
} irg_case_names;

irg_case_names irg_find_case_names(const irg_strings *names);

// Whether any is meant as an input, an output, weights or flags.
bool irg_has_case_data(const irg_strings *names);

// Whether a file of a rarer extension has the stem of another module, that comes before it in
// `irg_extension` or in the folder.
bool irg_has_twin(const irg_strings *names, int index);

#endif
