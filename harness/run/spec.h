// A backend as users name it: [LABEL=]KIND[:KEY=VALUE,...].
#ifndef IRGATE_RUN_SPEC_H
#define IRGATE_RUN_SPEC_H

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "reference/numerics.h"

typedef struct {
  char *text;  // All of it, as given.
  char *label, *kind;
  char *options;  // What follows the colon, as given.
  char *library;  // The shared module to load.
  // The backend's own options, which a plugin's `path` is not.
  irg_strings keys, values;
  irg_numerics numerics;  // Those that the user declared under its label.
} irg_backend_spec;

// Does not look whether the library exists. Free the spec in either case.
IRG_MUST_USE bool irg_backend_spec_parse(const char *text, irg_backend_spec *out_spec,
                                         irg_error *error);
void irg_backend_spec_free(irg_backend_spec *spec);

// ---- For making one SPEC from another, which parses.

const char *irg_spec_without_label(const char *text);

// All its options, a plugin's `path` too.
typedef struct {
  irg_strings keys, values;
} irg_spec_options;

irg_spec_options irg_spec_options_of(const char *text);
void irg_spec_options_free(irg_spec_options *options);

void irg_spec_append_option(irg_text *text, const char *key, const char *value);

// ----

// Sets what the library reads from the environment as it is loaded.
void irg_backend_spec_set_environment(const irg_backend_spec *spec);

// The kinds whose modules lie beside the program, sorted.
irg_strings irg_installed_backends(void);

// Fails, with the alternatives, if the library is not there.
IRG_MUST_USE bool irg_backend_spec_check_installed(const irg_backend_spec *spec, irg_error *error);

#endif
