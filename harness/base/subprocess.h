// Other programs, run as children. Arguments reach them as they are, with no shell in between.
//
// A worker's child needs no time limit of its own: it ends with the worker.
#ifndef IRGATE_BASE_SUBPROCESS_H
#define IRGATE_BASE_SUBPROCESS_H

#include <sys/types.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"

// `argv` is a program and its arguments.
#define irg_argv_add(argv, ...) IRG_PUSH(*(argv), irg_format(__VA_ARGS__))
void irg_argv_extend(irg_strings *argv, const irg_strings *more);

// Makes the program add its standard output and error to a file, for a log that is wanted whole.
void irg_argv_log_to(irg_strings *argv, const char *path);

// Appends each word after a space, quoted for a shell if need be.
void irg_argv_print(const irg_strings *argv, irg_text *text);

// The path of an executable file, to free, or NULL. A name without a slash is looked up in PATH.
char *irg_find_executable(const char *name);

// The child's end of its channel.
enum { IRG_SUBPROCESS_CHANNEL = 3 };

// Zero-initialise it. Starting it again forgets the earlier child.
typedef struct {
  pid_t pid;  // 0 once it has ended.
  int output, channel;
  int64_t start_ns;
  irg_text log;  // Its standard output and error. Of a flood, only the start and the end are kept.

  // Once it has ended:
  int exit_code, signal;  // One of them is 0.
  int64_t elapsed_ns;
  int64_t peak_memory_bytes;  // Of it or of its largest descendant.
} irg_subprocess;

// With a channel, the child has a socket to us as descriptor IRG_SUBPROCESS_CHANNEL.
IRG_MUST_USE bool irg_subprocess_start(irg_subprocess *process, const irg_strings *argv,
                                       bool with_channel, irg_error *error);

// These fail only once the child has ended or hung up.
IRG_MUST_USE bool irg_subprocess_send(irg_subprocess *process, const void *bytes, size_t count);
IRG_MUST_USE bool irg_subprocess_receive(irg_subprocess *process, void *out_bytes, size_t count);

// Hangs up, waits for the child's end, and tells whether it exited with 0.
bool irg_subprocess_wait(irg_subprocess *process);

// Kills the child if it runs for longer than this from its start, and then fails. 0 is no limit.
IRG_MUST_USE bool irg_subprocess_wait_within(irg_subprocess *process, int64_t limit_ns);

// Leaves the child unreaped, so that its id, and its group's, cannot be reused yet.
bool irg_child_has_ended(pid_t pid);

// Kills the child if it still runs.
void irg_subprocess_free(irg_subprocess *process);

static inline irg_view irg_subprocess_log(const irg_subprocess *process) {
  return irg_text_view(&process->log);
}

#endif
