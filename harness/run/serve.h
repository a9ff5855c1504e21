// The worker's side: it answers requests until it is told to quit, or its parent is gone.
#ifndef IRGATE_RUN_SERVE_H
#define IRGATE_RUN_SERVE_H

#include "run/message.h"

// All that a worker process does. Returns its exit status.
int irg_serve(void);

// Adds its answer to `reply`, whose body is an empty object, or refuses with an error.
typedef bool irg_handler(void *state, const irg_message *request, irg_message *reply,
                         irg_error *error);

typedef struct {
  const char *verb;
  irg_handler *handle;
} irg_verb;

// What a worker can be. Its first request decides, by the verb, and it never changes.
typedef struct {
  const irg_verb *verbs;  // The last has no name.
  size_t state_bytes;     // The state starts as zeros.
  void (*clean_up)(void *state);
} irg_role;

extern const irg_role irg_examiner_role;
extern const irg_role irg_host_role;

#endif
