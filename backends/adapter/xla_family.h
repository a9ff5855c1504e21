// What the two ways to XLA share: jaxlib, and PJRT plugins.
#ifndef IRGATE_ADAPTER_XLA_FAMILY_H
#define IRGATE_ADAPTER_XLA_FAMILY_H

#include "backends/adapter/reproducer.h"
#include "backends/adapter/settings.h"
#include "backends/adapter/submission.h"

// Puts the options `flag`, `threads`, `dump` and `disable_pass` in the environment, where XLA reads
// them. What XLA_FLAGS held before is appended to `inherited`, for the version, since the SPEC does
// not record it.
IRG_MUST_USE bool irg_xla_configure(const irg_backend_options *options, irg_text *inherited,
                                    irg_error *error);

// Why XLA cannot take this MLIR module as it stands, or NULL.
const char *irg_xla_objection_to(const irg_submission *original);

// The name that NumPy or ml_dtypes has for a type, and back.
const char *irg_numpy_name(irg_element element);
bool irg_element_from_numpy(const char *name, irg_element *out_element);

// Reproduces through JAX, on one of its own platforms or, if `plugin` is set, on that library.
IRG_MUST_USE bool irg_xla_write_reproducer(irg_reproducer *reproducer, const char *python,
                                           const char *platform, const char *plugin,
                                           irg_error *error);

// Left alone, each client of a GPU takes 75% of its memory, and a second one finds none. So they
// take what they need, unless the user has set XLA_PYTHON_CLIENT_PREALLOCATE.
bool irg_xla_preallocates(void);

// What XLA does by design on a platform or a device of this name, as `--numerics` has it; NULL for
// nothing.
const char *irg_xla_numerics(const char *platform);

#endif
