#include "run/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/subprocess.h"
#include "base/system.h"

// A worker's children can keep its socket open after its death, so silence is checked this often.
enum { LIVENESS_CHECK_MS = 100 };
enum { TAIL_LINES = 12 };

// How long a worker that has hung up may take to exit, and one that was told to quit.
#define EXIT_GRACE_NS INT64_C(2000000000)
#define QUIT_GRACE_NS INT64_C(10000000000)

bool irg_failure_from_error(irg_failure *failure) {
  bool unsupported = failure->error.kind == IRG_ERROR_UNSUPPORTED;
  failure->status = unsupported ? IRG_STATUS_UNSUPPORTED : IRG_STATUS_ERROR;
  return false;
}

// Ours, to free, and a setting that makes glibc ask for huge pages: tensors of a few MB would else
// cost more to fault in than to fill. A user's own settings come later, and so prevail.
static char **with_huge_heap(void) {
  static char setting[] = "GLIBC_TUNABLES=glibc.malloc.hugetlb=1";
  size_t count = 0;
  while (environ[count]) count++;
  char **environment = IRG_NEW(char *, count + 2);
  environment[0] = setting;
  memcpy(environment + 1, environ, count * sizeof *environ);
  return environment;
}

// Returns an errno value.
static int spawn(irg_worker *worker, int socket, int output) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, socket, IRG_WORKER_SOCKET);
  // Outside the foreground group, reading a terminal would stop the process.
  if (!worker->shares_input || isatty(STDIN_FILENO)) {
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  }

  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

  // This path is the running program even once a rebuild has replaced its file.
  char *arguments[] = {(char[]){"irgate"}, (char[]){IRG_WORKER_ARGUMENT}, NULL};
  char **environment = worker->has_huge_heap ? with_huge_heap() : NULL;
  int cause = posix_spawn(&worker->pid, "/proc/self/exe", &actions, &attributes, arguments,
                          environment ? environment : environ);
  free(environment);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return cause;
}

static bool start(irg_worker *worker, irg_error *error) {
  int sockets[2] = {-1, -1};
  int output[2] = {-1, -1};
  bool connected = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) == 0 &&
                   pipe2(output, O_CLOEXEC) == 0 && fcntl(output[0], F_SETFL, O_NONBLOCK) == 0;
  int cause = connected ? spawn(worker, sockets[1], output[1]) : errno;
  for (int end = cause ? 0 : 1; end < 2; end++) {
    if (sockets[end] >= 0) close(sockets[end]);
    if (output[end] >= 0) close(output[end]);
  }
  if (cause) {
    worker->pid = 0;
    return irg_fail(error, "cannot start a process for %s: %s", worker->name, strerror(cause));
  }
  worker->channel = irg_channel_on(sockets[0]);
  worker->output = output[0];
  return true;
}

// Takes one pipeful, so that a flood cannot keep us from the deadline.
static void read_output(irg_worker *worker) {
  if (worker->output < 0) return;
  char bytes[1 << 16];
  ssize_t count = read(worker->output, bytes, sizeof bytes);
  if (count == 0) {
    close(worker->output);
    worker->output = -1;
  }
  if (count <= 0) return;
  size_t added = IRG_MIN((size_t)count, sizeof worker->tail);
  size_t kept = IRG_MIN(worker->tail_length, sizeof worker->tail - added);
  memmove(worker->tail, worker->tail + worker->tail_length - kept, kept);
  memcpy(worker->tail + kept, bytes + count - added, added);
  worker->tail_length = kept + added;
}

static bool await_exit(irg_worker *worker, int64_t grace_ns) {
  int64_t deadline = irg_now_ns() + grace_ns;
  while (!irg_child_has_ended(worker->pid)) {
    if (irg_now_ns() > deadline) return false;
    read_output(worker);
    nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
  }
  return true;
}

// Returns the wait status.
static int destroy(irg_worker *worker) {
  kill(worker->pid, SIGTERM);  // It is the keeper, which ends all the others.
  // One that is stuck in a driver cannot die, and must not take the run with it.
  int status = 0;
  if (await_exit(worker, QUIT_GRACE_NS)) {
    waitpid(worker->pid, &status, 0);
  } else {
    kill(worker->pid, SIGKILL);
  }
  // A backend's clean-up process, outside the group, holds the pipe until it has done its work.
  for (int64_t deadline = irg_now_ns() + EXIT_GRACE_NS;
       worker->output >= 0 && irg_now_ns() < deadline;) {
    poll(&(struct pollfd){worker->output, POLLIN, 0}, 1, LIVENESS_CHECK_MS);
    read_output(worker);
  }
  if (worker->output >= 0) close(worker->output);
  irg_channel_close(&worker->channel);
  worker->pid = 0;
  return status;
}

static void append_tail(const irg_worker *worker, irg_error *error) {
  irg_view tail = irg_view_trim((irg_view){worker->tail, worker->tail_length});
  if (tail.length == 0) return;
  const char *end = tail.data + tail.length;
  const char *begin = end;
  for (int lines = 1; begin > tail.data; begin--) {
    if (begin[-1] == '\n' && ++lines > TAIL_LINES) break;
  }
  irg_text message = {0};
  irg_text_format(&message, "%s. Its last output:", error->message);
  for (irg_view rest = irg_view_between(begin, end); rest.length;) {
    irg_text_append(&message, "\n  ");
    irg_text_append_printable(&message, irg_view_split(&rest, '\n'));
  }
  irg_fail(error, "%s", message.data);
  free(message.data);
}

static void describe_exit(const irg_worker *worker, int status, irg_error *error) {
  if (!WIFSIGNALED(status)) {
    irg_fail(error, "%s exited with status %d", worker->name, WEXITSTATUS(status));
    return;
  }
  int number = WTERMSIG(status);
  irg_fail(error, "%s crashed with signal %d (%s)%s", worker->name, number, strsignal(number),
           number == SIGKILL ? ", perhaps for lack of memory" : "");
}

// Ends the process after a request that stopped at `transfer`.
static bool give_up(irg_worker *worker, irg_transfer transfer, irg_failure *failure) {
  bool exited = transfer == IRG_TRANSFER_CLOSED && await_exit(worker, EXIT_GRACE_NS);
  int status = destroy(worker);
  failure->status = transfer == IRG_TRANSFER_PENDING ? IRG_STATUS_TIMEOUT : IRG_STATUS_CRASH;
  if (transfer == IRG_TRANSFER_PENDING) {
    irg_fail(&failure->error, "%s timed out after %g s", worker->name,
             (double)worker->timeout_ns * 1e-9);
  } else if (exited) {
    describe_exit(worker, status, &failure->error);
  } else {
    irg_fail(&failure->error, "%s %s descriptor %d, which is irgate's", worker->name,
             transfer == IRG_TRANSFER_CLOSED ? "closed" : "wrote to", IRG_WORKER_SOCKET);
  }
  append_tail(worker, &failure->error);
  return false;
}

// Sends what is posted and waits for the reply. It is still pending if the time runs out.
static irg_transfer await_reply(irg_worker *worker, irg_message *out_reply) {
  int64_t start_ns = irg_now_ns();
  for (;;) {
    irg_transfer sending = irg_channel_flush(&worker->channel);
    if (sending == IRG_TRANSFER_CLOSED) return sending;
    struct pollfd watched[] = {
        {worker->channel.socket, sending == IRG_TRANSFER_DONE ? POLLIN : POLLOUT, 0},
        {worker->output, POLLIN, 0},
    };
    poll(watched, IRG_COUNT_OF(watched), LIVENESS_CHECK_MS);
    if (watched[1].revents) read_output(worker);
    bool exited = !watched[0].revents && irg_child_has_ended(worker->pid);
    irg_transfer receiving = irg_channel_receive(&worker->channel, out_reply);
    if (receiving != IRG_TRANSFER_PENDING) return receiving;
    if (exited) return IRG_TRANSFER_CLOSED;
    if (worker->timeout_ns && irg_now_ns() - start_ns > worker->timeout_ns) return receiving;
  }
}

static void post(irg_worker *worker, const char *verb, irg_message request) {
  if (!request.body) request.body = json_object();
  json_object_set_new(request.body, "verb", json_string(verb));
  irg_channel_post(&worker->channel, &request);
  json_decref(request.body);
  worker->tail_length = 0;
  free(worker->reproduce);
  worker->reproduce = NULL;
}

bool irg_worker_ask(irg_worker *worker, const char *verb, json_t *arguments, int memfd,
                    irg_message *out_reply, irg_failure *failure) {
  return irg_worker_send(worker, verb, (irg_message){arguments, memfd, IRG_NO_MEMFD}, out_reply,
                         failure);
}

bool irg_worker_send(irg_worker *worker, const char *verb, irg_message request,
                     irg_message *out_reply, irg_failure *failure) {
  if (out_reply) *out_reply = IRG_NO_MESSAGE;
  if (!irg_worker_is_running(worker) && !start(worker, &failure->error)) {
    json_decref(request.body);
    return irg_failure_from_error(failure);
  }
  post(worker, verb, request);
  irg_message reply = IRG_NO_MESSAGE;
  irg_transfer transfer = await_reply(worker, &reply);
  if (transfer != IRG_TRANSFER_DONE) return give_up(worker, transfer, failure);

  const json_t *refusal = json_object_get(reply.body, "refusal");
  bool granted = refusal == NULL;
  if (refusal) {
    irg_wire_take_error(refusal, &failure->error);
    irg_failure_from_error(failure);
    if (irg_json_get_bool(reply.body, "crashed")) failure->status = IRG_STATUS_CRASH;
    if (irg_json_get_text(reply.body, "reproduce")[0]) {
      worker->reproduce = irg_wire_take_bytes(json_object_get(reply.body, "reproduce"));
    }
  }
  if (granted && out_reply) {
    *out_reply = reply;
  } else {
    irg_message_free(&reply);
  }
  return granted;
}

bool irg_worker_stop(irg_worker *worker, irg_failure *failure) {
  if (!irg_worker_is_running(worker)) return true;
  post(worker, "quit", IRG_NO_MESSAGE);
  irg_channel_flush(&worker->channel);
  int64_t grace_ns =
      worker->timeout_ns ? IRG_MIN(worker->timeout_ns, QUIT_GRACE_NS) : QUIT_GRACE_NS;
  bool exited = await_exit(worker, grace_ns);
  int status = destroy(worker);
  if (exited && status == 0) return true;
  failure->status = exited ? IRG_STATUS_CRASH : IRG_STATUS_TIMEOUT;
  if (exited) {
    describe_exit(worker, status, &failure->error);
  } else {
    irg_fail(&failure->error, "%s had to be killed", worker->name);
  }
  append_tail(worker, &failure->error);
  return false;
}
