// The parent's side of a worker: this program run again, in a process group of its own, to answer
// requests one at a time. Whatever a worker does, the caller gets an answer within the time limit.
#ifndef IRGATE_RUN_WORKER_H
#define IRGATE_RUN_WORKER_H

#include <sys/types.h>

#include "result/status.h"
#include "run/message.h"

// The program's only argument when it is a worker, and the descriptor on which it is asked.
#define IRG_WORKER_ARGUMENT "--internal-worker"
enum { IRG_WORKER_SOCKET = 3 };

enum { IRG_OUTPUT_TAIL_BYTES = 1200 };

// Why a request came to nothing.
typedef struct {
  irg_status status;
  irg_error error;
} irg_failure;

// Gives a failure the status that its error calls for. Returns false.
bool irg_failure_from_error(irg_failure *failure);

// Zero-initialise it, then set the first four.
typedef struct {
  const char *name;    // For messages: "the backend".
  int64_t timeout_ns;  // For each request; 0 for none.
  bool shares_input;   // So that /dev/stdin means to it what it means to us.
  bool has_huge_heap;  // Not for one whose memory is measured.

  pid_t pid;  // 0 while there is no process.
  irg_channel channel;
  int output;                        // Its standard output and error, of which we keep
  char tail[IRG_OUTPUT_TAIL_BYTES];  // the end of what came during the latest request.
  size_t tail_length;
  char *reproduce;  // A command for the latest request's failure, if the worker gave one.
} irg_worker;

static inline bool irg_worker_is_running(const irg_worker *worker) { return worker->pid != 0; }

// Starts the process if there is none, and sends it the request `verb`. It takes over `arguments`,
// which may be NULL, and borrows `memfd`. `out_reply` may be NULL. After a crash or a time-out
// the process is gone, with all that it started.
IRG_MUST_USE bool irg_worker_ask(irg_worker *worker, const char *verb, json_t *arguments, int memfd,
                                 irg_message *out_reply, irg_failure *failure);

// The same for a request that may have a store.
IRG_MUST_USE bool irg_worker_send(irg_worker *worker, const char *verb, irg_message request,
                                  irg_message *out_reply, irg_failure *failure);

// Lets the process, if there is one, clean up and leave. Fails if it does not do so in good order;
// it is gone in either case.
IRG_MUST_USE bool irg_worker_stop(irg_worker *worker, irg_failure *failure);

#endif
