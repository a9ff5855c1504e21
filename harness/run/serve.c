#include "run/serve.h"

#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "run/keeper.h"
#include "run/worker.h"

// However the parent ends, its end of the socket closes. Nothing that we started may outlive that.
static void *watch_parent(void *unused) {
  (void)unused;
  struct pollfd socket = {IRG_WORKER_SOCKET, POLLRDHUP, 0};
  while (poll(&socket, 1, -1) <= 0) continue;
  kill(0, SIGKILL);
  return NULL;
}

static bool set_up_process(void) {
  struct stat status;
  IRG_TRY(fstat(IRG_WORKER_SOCKET, &status) == 0 && S_ISSOCK(status.st_mode));
  IRG_TRY(getpgrp() == getpid() && fcntl(IRG_WORKER_SOCKET, F_SETFD, FD_CLOEXEC) == 0);
  IRG_TRY(irg_start_kept());
  prctl(PR_SET_NAME, "irgate-worker");
  signal(SIGXFSZ, SIG_IGN);  // A limit on file sizes is an error to handle, like a full disk.
  setvbuf(stdout, NULL, _IOLBF, 0);  // So that last words are not lost in a crash.

  // Freed tensors stay in the heap. Otherwise each execution pays to fault their pages in again.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);

  pthread_t watchdog;
  return pthread_create(&watchdog, NULL, watch_parent, NULL) == 0 && pthread_detach(watchdog) == 0;
}

static bool receive(irg_channel *channel, irg_message *out_request) {
  irg_transfer transfer = IRG_TRANSFER_PENDING;
  while (transfer == IRG_TRANSFER_PENDING) {
    poll(&(struct pollfd){channel->socket, POLLIN, 0}, 1, -1);
    transfer = irg_channel_receive(channel, out_request);
  }
  return transfer == IRG_TRANSFER_DONE;
}

static void send_reply(irg_channel *channel, const irg_message *reply) {
  irg_channel_post(channel, reply);
  while (irg_channel_flush(channel) == IRG_TRANSFER_PENDING) {
    poll(&(struct pollfd){channel->socket, POLLOUT, 0}, 1, -1);
  }
}

static irg_handler *find_handler(const irg_role *role, const char *verb) {
  const irg_verb *candidate = role->verbs;
  while (candidate->verb && strcmp(candidate->verb, verb) != 0) candidate++;
  return candidate->handle;
}

static void answer(const irg_role *role, void *state, const irg_message *request,
                   irg_channel *channel) {
  const char *verb = irg_json_get_text(request->body, "verb");
  irg_handler *handle = find_handler(role, verb);
  irg_message reply = IRG_MESSAGE(json_object());
  irg_error error;
  bool ok = handle ? handle(state, request, &reply, &error)
                   : irg_fail(&error, "a worker cannot do '%s'", verb);
  if (!ok) json_object_set_new(reply.body, "refusal", irg_wire_error(&error));
  send_reply(channel, &reply);
  irg_message_free(&reply);
}

int irg_serve(void) {
  if (!set_up_process()) {
    fputs("irgate: " IRG_WORKER_ARGUMENT " is for irgate's own use\n", stderr);
    return 2;
  }
  irg_channel channel = irg_channel_on(IRG_WORKER_SOCKET);
  irg_message request = IRG_NO_MESSAGE;
  const irg_role *role = NULL;
  void *state = NULL;
  while (receive(&channel, &request)) {
    const char *verb = irg_json_get_text(request.body, "verb");
    if (strcmp(verb, "quit") == 0) break;
    if (!role) {
      role = find_handler(&irg_host_role, verb) ? &irg_host_role : &irg_examiner_role;
      state = irg_allocate(1, role->state_bytes);
    }
    answer(role, state, &request, &channel);
    irg_message_free(&request);
  }
  // Unless we were told to quit, the parent is gone, and we must not leave before the watchdog
  // acts.
  if (!request.body) kill(0, SIGKILL);
  irg_message_free(&request);
  if (role) role->clean_up(state);
  free(state);
  channel.socket = -1;  // The watchdog still looks at it.
  irg_channel_close(&channel);
  return 0;
}
