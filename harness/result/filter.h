// `--filter`. A run, its shards, triage, an export and the gate all ask here, because the gate
// calls a case missing if it thinks that the run asked for it. A NULL filter takes everything.
#ifndef IRGATE_RESULT_FILTER_H
#define IRGATE_RESULT_FILTER_H

#include "base/text.h"

// A filter is one or more globs, and takes what any of them does.
enum { IRG_FILTER_SEPARATOR = '\n' };

// Whether it takes a case: by its name, or by that of its file, which precedes a "#".
bool irg_filter_selects(const char *filter, const char *case_name);

// Whether it asks for a file whose cases are not known, by its name or that of a case in it.
bool irg_filter_names_file(const char *filter, const char *file_name);

// False only if it takes no case that a file of this name could hold, which then need not be read.
bool irg_filter_may_select_in(const char *filter, const char *file_name);

// Appends a glob that matches `name` and nothing else.
void irg_filter_append_literal(irg_text *filter, const char *name);

// Appends " --FLAG WORD", quoted for the shell.
void irg_append_flag(irg_text *words, const char *flag, const char *word);

// Appends the words that name one case to a command: its PATH, and a --filter if it has a suffix. A
// case's name depends on the PATH that it was found from, but its suffix does not.
void irg_append_case(irg_text *words, const char *path, const char *suffix);

#endif
