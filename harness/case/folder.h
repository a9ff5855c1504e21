// What the files in a folder are, by their names.
#ifndef IRGATE_CASE_FOLDER_H
#define IRGATE_CASE_FOLDER_H

#include "base/error.h"
#include "base/memory.h"

// The length of a path without its file's extension, and without a ".gz" after that.
size_t irg_stem_length(const char *path);

// Whether a file that is met in a tree is taken for a module or a log.
bool irg_name_is_module(const char *name);

// Whether it is `model.*`.
bool irg_name_is_model(const char *name);

// The N of "PREFIX_N.npy", or -1.
int64_t irg_name_data_index(const char *name, const char *prefix);

#endif
