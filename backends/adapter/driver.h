// What a backend for an outside compiler provides. backend.c makes the ABI's table of it, and does
// what is the same for all: common options, the choice of text, and the wording of failures.
#ifndef IRGATE_ADAPTER_DRIVER_H
#define IRGATE_ADAPTER_DRIVER_H

#include "backends/adapter/complaint.h"
#include "backends/adapter/reproducer.h"
#include "backends/adapter/settings.h"
#include "backends/adapter/submission.h"
#include "base/workspace.h"

// Each is 0 if it is not known.
typedef struct {
  int64_t compile_ns, artifact_bytes, peak_memory_bytes;
} irg_figures;

// `self` is `state_bytes` of zeros at first. It holds one program at a time. `close` follows even
// an `open` that failed, and `release` a `compile` that failed.
typedef struct {
  const char *options;  // Its own keys, separated by spaces.
  size_t state_bytes;
  irg_conversion conversion;  // What it needs of our text.

  // The workspace is $TMPDIR already, so that what a compiler leaves there is removed too.
  bool (*open)(void *self, const irg_backend_options *options, const irg_workspace *workspace,
               irg_backend_description *out_description, irg_complaint *complaint);
  // NULL if the user's own text is worth a try, or else why it is not.
  const char *(*objection_to)(const irg_submission *original);
  // The submission stays valid until `release`.
  bool (*compile)(void *self, const irg_submission *submission, irg_complaint *complaint);
  // One tensor for each of the submission's arguments.
  bool (*bind)(void *self, const irg_backend_tensor *const *arguments, irg_complaint *complaint);
  bool (*execute)(void *self, irg_complaint *complaint);
  bool (*measure)(void *self, int64_t count, int64_t *out_ns, irg_complaint *complaint);
  bool (*fetch)(void *self, int index, irg_backend_sink *sink, irg_complaint *complaint);
  irg_figures (*figures)(void *self);
  void (*release)(void *self);
  void (*close)(void *self);

  // Appends a shell command that compiles the submission from its standard input, after a space, if
  // there is one. It may be NULL.
  bool (*print_compile_command)(void *self, irg_text *command);
  // As in the ABI. It may be NULL.
  bool (*measure_series)(void *self, int64_t count, int64_t length, int64_t *out_ns,
                         irg_complaint *complaint);
  // As in the ABI. It may be NULL.
  bool (*profile)(void *self, irg_backend_profiler *profiler, irg_complaint *complaint);
  // Reports the compiled code and the compiler's counts, as far as it can. It may be NULL.
  void (*report_code)(void *self, irg_backend_reporter *reporter);
  bool (*write_reproducer)(void *self, irg_reproducer *reproducer, irg_error *error);
} irg_driver;

// Each backend defines it.
extern const irg_driver irg_the_driver;

#endif
