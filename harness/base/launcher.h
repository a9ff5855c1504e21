// pip installs a Python script in front of each of IREE's tools, whose start would count as compile
// time and which hides signals.
#ifndef IRGATE_BASE_LAUNCHER_H
#define IRGATE_BASE_LAUNCHER_H

// The tool behind such a script, to free; NULL if it is none. `within` is the tool's path in its
// package, such as "iree/_runtime_libs/iree-run-module".
char *irg_look_behind_launcher(const char *launcher, const char *within);

#endif
