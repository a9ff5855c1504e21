// Whole-file input and output, paths and folders. Errors name the path and the cause.
#ifndef IRGATE_BASE_FILE_H
#define IRGATE_BASE_FILE_H

#include <stdio.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"

// Reads a file, and unpacks it if it is gzip.
IRG_MUST_USE bool irg_file_read(const char *path, irg_text *out_bytes, irg_error *error);

// Reads it as it is: raw data may begin with any bytes, even those of gzip.
IRG_MUST_USE bool irg_file_read_raw(const char *path, irg_text *out_bytes, irg_error *error);

// Reads and unpacks text: converts UTF-16 to UTF-8, and drops a byte order mark, colour codes and
// the timestamps that start lines.
IRG_MUST_USE bool irg_file_read_text(const char *path, irg_text *out_text, irg_error *error);

// The open descriptor that a path to write stands for, or -1. "-", /dev/stdout and the file that
// standard output goes to are all 1.
int irg_file_descriptor(const char *path);

// Writes the parts in order. An open descriptor gets them after what it has. A regular file, be it
// behind links, is replaced only once the new one is whole, and keeps its permissions.
IRG_MUST_USE bool irg_file_write(const char *path, const irg_view *parts, int part_count,
                                 irg_error *error);

// The same for one string, which it frees.
IRG_MUST_USE bool irg_file_write_text(const char *path, char *text, irg_error *error);

// The same for what is too large to hold. The writer need not check the stream for errors.
typedef bool irg_file_writer(const void *context, FILE *stream, irg_error *error);
IRG_MUST_USE bool irg_file_stream(const char *path, irg_file_writer *write, const void *context,
                                  irg_error *error);

// Tells before a long job whether `irg_file_write` has a chance at its end.
IRG_MUST_USE bool irg_file_check_writable(const char *path, irg_error *error);

IRG_MUST_USE bool irg_make_directories(const char *path, irg_error *error);

// Both remove what they can, and follow no link.
void irg_empty_folder(const char *path);
void irg_remove_tree(const char *path);

// Holds a lock on the file, which it creates, until the descriptor is closed. -1 if it cannot.
int irg_file_lock(const char *path, bool waits);

bool irg_path_exists(const char *path);
bool irg_path_is_directory(const char *path);
bool irg_path_is_regular(const char *path);
bool irg_paths_are_one_file(const char *a, const char *b);

// What follows its last slash, or all of it.
const char *irg_path_name(const char *path);

// These return strings to free.
char *irg_path_join(const char *directory, const char *name);
char *irg_path_parent(const char *path);

// Without "." and "..". Links keep their names unless a ".." follows.
char *irg_path_absolute(const char *path);

// The names that are not hidden, in byte order. Free them in either case.
IRG_MUST_USE bool irg_folder_list(const char *path, irg_strings *out_names, irg_error *error);

#endif
