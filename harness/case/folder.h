// What the files in a folder are, by their names.
#ifndef IRGATE_CASE_FOLDER_H
#define IRGATE_CASE_FOLDER_H

#include <stdbool.h>

#include "read/extension.h"

// Whether a file that is met in a tree is taken for a module or a log.
bool irg_name_is_module(const char *name);

// Whether it is `model.*`, and no archive.
bool irg_name_is_model(const char *name);

// Whether it is an archive that is not named as an input or an output.
bool irg_name_holds_weights(const char *name);

// Whether it is an input or an output of a case folder.
bool irg_name_is_data(const char *name);

// Whether it is of NumPy or raw elements, and no backup of such a file.
bool irg_name_is_array(const char *name);

// Whether someone may have meant it as an output, as either, or as any data at all: Output_0.npy,
// input0.bin and weights.npy, in turn. Each includes the names that are right.
bool irg_name_suggests_output(const char *name);
bool irg_name_suggests_case_data(const char *name);
bool irg_name_suggests_data(const char *name);

// Whether it is named as a checkpoint of any kind, read here or not.
bool irg_name_suggests_weights(const char *name);

#endif
