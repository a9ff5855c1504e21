// The cpu backend's side of the ABI.
#include <cblas.h>
#include <string.h>

#include "backends/cpu/compiler/builder.h"
#include "backends/cpu/executable.h"
#include "base/memory.h"
#include "base/system.h"
#include "tensor/abi.h"

// OpenBLAS has room for only so many callers at a time.
enum { MOST_THREADS = 64 };

typedef struct {
  cpu_kernels kernels;
  cpu_pool *pool;
  unsigned disabled;
  char *version;
} cpu_backend;

static bool disable(cpu_backend *backend, const char *name, irg_error *error) {
  static const char *const names[CPU_OPTIMISATION_COUNT] = {
      [CPU_FOLDING] = "folding", [CPU_FUSION] = "fusion",   [CPU_BANDS] = "bands",
      [CPU_PACKING] = "packing", [CPU_LAYOUTS] = "layouts", [CPU_HOISTING] = "hoisting",
      [CPU_TAPES] = "tapes",     [CPU_REUSE] = "reuse",
  };
  unsigned named = 0;
  for (int i = 0; i < CPU_OPTIMISATION_COUNT; i++)
    named |= (unsigned)(!strcmp(name, names[i]) || !strcmp(name, "all")) << i;
  backend->disabled |= named;
  return named || irg_fail(error,
                           "disable must be folding, fusion, bands, packing, layouts, hoisting, "
                           "tapes, reuse or all, not \"%s\"",
                           name);
}

static bool configure(cpu_backend *backend, const irg_backend_options *options, irg_error *error) {
  int64_t thread_count = IRG_MIN(irg_core_count(), MOST_THREADS);
  const char *isa = NULL;
  for (size_t i = 0; i < options->count; i++) {
    const char *value = options->values[i];
    if (!strcmp(options->keys[i], "isa")) {
      isa = value;
    } else if (!strcmp(options->keys[i], "disable")) {
      IRG_TRY(disable(backend, value, error));
    } else if (strcmp(options->keys[i], "threads")) {
      return irg_fail(error, "unknown option \"%s\": cpu takes threads, isa and disable",
                      options->keys[i]);
    } else if (!irg_parse_integer(value, 1, MOST_THREADS, &thread_count)) {
      return irg_fail(error, "threads must be from 1 to %d, not \"%s\"", MOST_THREADS, value);
    }
  }
  IRG_TRY(cpu_kernels_load(isa, &backend->kernels, error));
  backend->pool = cpu_pool_new((int)thread_count, error);
  return backend->pool != NULL;
}

static void close_backend(void *handle) {
  cpu_backend *backend = handle;
  cpu_pool_free(backend->pool);
  free(backend->version);
  free(backend);
}

static irg_backend_code open_backend(const irg_backend_options *options, void **out_backend,
                                     irg_backend_error *out_error) {
  cpu_backend *backend = IRG_NEW(cpu_backend, 1);
  irg_error error;
  if (!configure(backend, options, &error)) {
    close_backend(backend);
    return irg_abi_answer(false, &error, out_error);
  }
  // Our pool divides the work, in a way that does not change results.
  openblas_set_num_threads(1);
  irg_view blas = irg_view_of(openblas_get_config());
  irg_view_consume(&blas, "OpenBLAS ");
  irg_view blas_version = irg_view_split(&blas, ' ');
  backend->version =
      irg_format("irgate %s, OpenBLAS %.*s (%s), %s", IRGATE_VERSION, IRG_VIEW_ARGS(blas_version),
                 openblas_get_corename(), backend->kernels.isa);
  *out_backend = backend;
  return IRG_BACKEND_OK;
}

static void describe(void *handle, irg_backend_description *out_description) {
  const cpu_backend *backend = handle;
  out_description->version = backend->version;
  out_description->emulated = 0;
}

static irg_backend_code compile(void *handle, const irg_backend_program *program,
                                void **out_executable, irg_backend_error *out_error) {
  const cpu_backend *backend = handle;
  irg_error error;
  *out_executable =
      cpu_compile(&backend->kernels, backend->pool, backend->disabled, program, &error);
  return irg_abi_answer(*out_executable != NULL, &error, out_error);
}

static irg_backend_code bind_inputs(void *executable, const irg_backend_tensor *const *inputs,
                                    irg_backend_error *out_error) {
  irg_error error;
  return irg_abi_answer(cpu_executable_bind(executable, inputs, &error), &error, out_error);
}

static irg_backend_code execute(void *executable, irg_backend_error *out_error) {
  irg_error error;
  return irg_abi_answer(cpu_executable_run(executable, &error), &error, out_error);
}

static irg_backend_code fetch(void *executable, size_t index, irg_backend_sink *sink,
                              irg_backend_error *out_error) {
  irg_error error;
  return irg_abi_answer(cpu_executable_fetch(executable, index, sink, &error), &error, out_error);
}

static void release(void *executable) { cpu_executable_free(executable); }

const irg_backend_table *irgate_backend(void) {
  static const irg_backend_table table = {
      .size = sizeof table,
      .open = open_backend,
      .describe = describe,
      .compile = compile,
      .bind = bind_inputs,
      .execute = execute,
      .fetch = fetch,
      .release = release,
      .close = close_backend,
  };
  return &table;
}
