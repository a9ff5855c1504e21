#include "base/launcher.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"

static bool is_pip_launcher(const char *path) {
  char head[1024] = {0};
  FILE *stream = fopen(path, "re");
  if (!stream) return false;
  bool is_script = fread(head, 1, sizeof head - 1, stream) > 2 && strncmp(head, "#!", 2) == 0;
  fclose(stream);
  return is_script && strstr(head, "\nfrom iree.") && strstr(head, ".__main__ import main");
}

char *irg_look_behind_launcher(const char *launcher, const char *within) {
  if (!is_pip_launcher(launcher)) return NULL;
  char *folder = irg_path_parent(launcher);
  irg_text pattern = {0};
  for (const char *at = folder; *at; at++) {
    irg_text_format(&pattern, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
  }
  irg_text_format(&pattern, "/../lib/python*/*-packages/%s", within);
  glob_t found = {0};
  bool is_sure = glob(pattern.data, 0, NULL, &found) == 0 && found.gl_pathc == 1;
  char *path = is_sure ? realpath(found.gl_pathv[0], NULL) : NULL;
  globfree(&found);
  free(pattern.data);
  free(folder);
  return path;
}
