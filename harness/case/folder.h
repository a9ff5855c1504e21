// What the files in a folder are, by their names.
#ifndef IRGATE_CASE_FOLDER_H
#define IRGATE_CASE_FOLDER_H

#include <stdbool.h>
#include <stddef.h>

// The length of a path without its file's extension, and without a ".gz" after that.
size_t irg_stem_length(const char *path);

// Whether a file that is met in a tree is taken for a module or a log.
bool irg_name_is_module(const char *name);

// Whether it is `model.*`.
bool irg_name_is_model(const char *name);

// Whether it is an input or an output of a case folder.
bool irg_name_is_data(const char *name);

#endif
