#include "base/subprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/system.h"

enum { LOG_HEAD_BYTES = 1 << 18, LOG_TAIL_BYTES = 1 << 16 };

// A child's own children can hold its pipe open after its death, so silence is checked this often.
enum { LIVENESS_CHECK_MS = 50 };

void irg_argv_extend(irg_strings *argv, const irg_strings *more) {
  for (int i = 0; i < more->count; i++) IRG_PUSH(*argv, irg_duplicate(more->items[i]));
}

void irg_argv_log_to(irg_strings *argv, const char *path) {
  irg_strings whole = {0};
  const char *words[] = {"sh", "-c", "log=$1; shift; exec \"$@\" >>\"$log\" 2>&1", "sh", path};
  for (int i = 0; i < IRG_COUNT_OF(words); i++) irg_argv_add(&whole, "%s", words[i]);
  irg_argv_extend(&whole, argv);
  irg_strings_free(argv);
  *argv = whole;
}

void irg_argv_print(const irg_strings *argv, irg_text *text) {
  for (int i = 0; i < argv->count; i++) {
    irg_text_append(text, " ");
    irg_text_append_shell_word(text, argv->items[i]);
  }
}

static bool is_executable(const char *path) {
  return access(path, X_OK) == 0 && !irg_path_is_directory(path);
}

char *irg_find_executable(const char *name) {
  if (strchr(name, '/')) return is_executable(name) ? irg_duplicate(name) : NULL;
  const char *folders = getenv("PATH");
  for (irg_view rest = irg_view_of(folders ? folders : ""); rest.length;) {
    irg_view folder = irg_view_split(&rest, ':');
    char *path = irg_format("%.*s/%s", (int)folder.length, folder.data, name);
    if (folder.length && is_executable(path)) return path;
    free(path);
  }
  return NULL;
}

static void close_once(int *descriptor) {
  if (*descriptor >= 0) close(*descriptor);
  *descriptor = -1;
}

// Returns an errno value.
static int spawn(irg_subprocess *process, const irg_strings *argv, int output, int channel) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  if (channel >= 0) posix_spawn_file_actions_adddup2(&actions, channel, IRG_SUBPROCESS_CHANNEL);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  char **words = IRG_NEW(char *, argv->count + 1);
  memcpy(words, argv->items, argv->count * sizeof *words);
  process->start_ns = irg_now_ns();
  int cause = posix_spawnp(&process->pid, words[0], &actions, NULL, words, environ);
  free(words);
  posix_spawn_file_actions_destroy(&actions);
  return cause;
}

bool irg_subprocess_start(irg_subprocess *process, const irg_strings *argv, bool with_channel,
                          irg_error *error) {
  irg_subprocess_free(process);
  int output[2] = {-1, -1};
  int channel[2] = {-1, -1};
  bool connected =
      pipe2(output, O_CLOEXEC) == 0 && fcntl(output[0], F_SETFL, O_NONBLOCK) == 0 &&
      (!with_channel || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) == 0);
  int cause = connected ? spawn(process, argv, output[1], channel[1]) : errno;
  for (int end = cause ? 0 : 1; end < 2; end++) {
    close_once(&output[end]);
    close_once(&channel[end]);
  }
  process->output = output[0];
  process->channel = channel[0];
  if (cause) process->pid = 0;
  return !cause || irg_fail(error, "cannot run %s: %s", argv->items[0], strerror(cause));
}

// Takes at most one pipeful.
static void read_output(irg_subprocess *process) {
  if (process->output < 0) return;
  char bytes[LOG_TAIL_BYTES];
  ssize_t count = read(process->output, bytes, sizeof bytes);
  if (count == 0) close_once(&process->output);
  if (count <= 0) return;
  irg_text *log = &process->log;
  if (log->length > LOG_HEAD_BYTES + 2 * LOG_TAIL_BYTES) {
    memmove(log->data + LOG_HEAD_BYTES, log->data + log->length - LOG_TAIL_BYTES, LOG_TAIL_BYTES);
    log->data[LOG_HEAD_BYTES] = '\n';
    log->length = LOG_HEAD_BYTES + LOG_TAIL_BYTES;
  }
  irg_text_append_view(log, (irg_view){bytes, count});
}

bool irg_child_has_ended(pid_t pid) {
  siginfo_t news = {0};
  return waitid(P_PID, pid, &news, WEXITED | WNOHANG | WNOWAIT) != 0 || news.si_pid != 0;
}

static void reap(irg_subprocess *process) {
  int status = 0;
  struct rusage usage = {0};
  pid_t ended = wait4(process->pid, &status, 0, &usage);
  if (ended < 0 && errno == EINTR) return;
  process->pid = 0;
  process->elapsed_ns = irg_now_ns() - process->start_ns;
  process->peak_memory_bytes = INT64_C(1024) * usage.ru_maxrss;
  process->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  process->exit_code = ended < 0 ? -1 : WIFEXITED(status) ? WEXITSTATUS(status) : 0;
  read_output(process);
  close_once(&process->output);
  close_once(&process->channel);
}

// Waits a while for these events on the channel. The log is read meanwhile, or the child would
// block on it.
static void attend(irg_subprocess *process, short events) {
  struct pollfd watched[] = {{process->channel, events, 0}, {process->output, POLLIN, 0}};
  poll(watched, IRG_COUNT_OF(watched), LIVENESS_CHECK_MS);
  if (watched[1].revents) read_output(process);
  // Reaping closes the channel, where what the child sent just before its end may still wait.
  if (!watched[0].revents && irg_child_has_ended(process->pid) && poll(watched, 1, 0) == 0)
    reap(process);
}

static bool must_retry(ssize_t moved) { return moved < 0 && (errno == EAGAIN || errno == EINTR); }

bool irg_subprocess_send(irg_subprocess *process, const void *bytes, size_t count) {
  for (size_t done = 0; done < count;) {
    IRG_TRY(process->pid);
    ssize_t moved = send(process->channel, (const char *)bytes + done, count - done,
                         MSG_DONTWAIT | MSG_NOSIGNAL);
    IRG_TRY(moved > 0 || must_retry(moved));
    if (moved < 0) attend(process, POLLOUT);
    done += IRG_MAX(moved, 0);
  }
  return true;
}

bool irg_subprocess_receive(irg_subprocess *process, void *out_bytes, size_t count) {
  for (size_t done = 0; done < count;) {
    IRG_TRY(process->pid);
    ssize_t moved = recv(process->channel, (char *)out_bytes + done, count - done, MSG_DONTWAIT);
    IRG_TRY(moved > 0 || must_retry(moved));
    if (moved < 0) attend(process, POLLIN);
    done += IRG_MAX(moved, 0);
  }
  return true;
}

bool irg_subprocess_wait(irg_subprocess *process) {
  if (process->pid) close_once(&process->channel);
  while (process->pid && process->output >= 0) attend(process, 0);
  while (process->pid) reap(process);
  return process->exit_code == 0 && process->signal == 0;
}

bool irg_subprocess_wait_within(irg_subprocess *process, int64_t limit_ns) {
  while (limit_ns && process->pid && irg_now_ns() - process->start_ns < limit_ns) {
    if (irg_child_has_ended(process->pid)) break;
    if (process->output >= 0) {
      attend(process, 0);
    } else {
      poll(NULL, 0, 1);
    }
  }
  bool is_late = limit_ns && process->pid && !irg_child_has_ended(process->pid);
  if (is_late) kill(process->pid, SIGKILL);
  irg_subprocess_wait(process);
  return !is_late;
}

void irg_subprocess_free(irg_subprocess *process) {
  if (process->pid) kill(process->pid, SIGKILL);
  while (process->pid) reap(process);
  free(process->log.data);
  *process = (irg_subprocess){0};
}
