#include "base/workspace.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

enum { REMOVAL_ATTEMPTS = 20, REMOVAL_PAUSE_US = 10000 };

// The janitor's one message.
typedef struct {
  int cause;  // An errno value, or 0.
  char path[PATH_MAX];
} news;

// It keeps the standard output open, by which irgate can tell when the folder is gone.
_Noreturn static void be_janitor(int lifeline, news *folder) {
  setsid();
  prctl(PR_SET_NAME, IRG_JANITOR_NAME);
  dup2(lifeline, STDIN_FILENO);
  closefrom(STDERR_FILENO + 1);
  folder->cause = mkdtemp(folder->path) ? 0 : errno;
  send(STDIN_FILENO, folder, sizeof *folder, MSG_NOSIGNAL);
  while (read(STDIN_FILENO, &(char){0}, 1) < 0 && errno == EINTR) continue;
  // A compiler that is being killed may yet finish creating a file.
  for (int attempt = 0; !folder->cause && attempt < REMOVAL_ATTEMPTS; attempt++) {
    irg_empty_folder(folder->path);
    if (rmdir(folder->path) == 0 || errno != ENOTEMPTY) break;
    usleep(REMOVAL_PAUSE_US);
  }
  _exit(0);
}

// Returns an errno value.
static int hire_janitor(irg_workspace *workspace, news *folder) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return errno;
  pid_t janitor = fork();
  if (janitor == 0) be_janitor(ends[1], folder);
  int cause = errno;
  close(ends[1]);
  if (janitor < 0) {
    close(ends[0]);
    return cause;
  }
  *workspace = (irg_workspace){.janitor = janitor, .lifeline = ends[0]};
  return recv(ends[0], folder, sizeof *folder, MSG_WAITALL) == sizeof *folder ? folder->cause : EIO;
}

bool irg_workspace_open(irg_workspace *out_workspace, irg_error *error) {
  *out_workspace = (irg_workspace){0};
  const char *parent = getenv("TMPDIR");
  if (!parent || !parent[0]) parent = "/tmp";
  char *absolute = realpath(parent, NULL);
  int cause = errno;
  news folder = {0};
  if (absolute) {
    snprintf(folder.path, sizeof folder.path, "%s/irgate-XXXXXX", absolute);
    cause = hire_janitor(out_workspace, &folder);
  }
  free(absolute);
  if (cause) {
    irg_workspace_close(out_workspace);
    return irg_fail(error, "cannot make a temporary folder in %s: %s", parent, strerror(cause));
  }
  out_workspace->path = irg_duplicate(folder.path);
  return true;
}

void irg_workspace_empty(const irg_workspace *workspace) { irg_empty_folder(workspace->path); }

void irg_workspace_close(irg_workspace *workspace) {
  if (!workspace->janitor) return;
  shutdown(workspace->lifeline, SHUT_WR);
  waitpid(workspace->janitor, NULL, 0);
  close(workspace->lifeline);
  free(workspace->path);
  *workspace = (irg_workspace){0};
}
