#include "backends/cpu/testing/trial.h"

#include <dlfcn.h>
#include <stdio.h>

#include "backends/cpu/executable.h"
#include "base/testing.h"
#include "tensor/access.h"
#include "verdict/mismatch.h"

void cpu_trial_free(cpu_trial *trial) {
  free(trial->text);
  irg_tensors_release(trial->inputs, trial->input_count);
}

void cpu_outcome_free(cpu_outcome *outcome) {
  irg_tensors_free(outcome->outputs.items, outcome->outputs.count);
}

// A trial in the ABI's terms.
typedef struct {
  irg_backend_sink sink;
  cpu_outcome outcome;
  irg_backend_program program;
  irg_backend_tensor tensors[2][CPU_TRIAL_MOST_INPUTS];
  const irg_backend_tensor *declared[CPU_TRIAL_MOST_INPUTS], *bound[CPU_TRIAL_MOST_INPUTS];
} exchange;

static void *reserve(irg_backend_sink *sink, int32_t element, int32_t rank, const int64_t *dims) {
  cpu_outcome *outcome = &((exchange *)sink)->outcome;
  irg_shape shape = {0};
  for (int d = 0; d < rank; d++) irg_shape_append(&shape, dims[d]);
  irg_tensor *output = irg_tensor_new((irg_element)element, &shape, &outcome->error);
  if (!output) return NULL;
  IRG_PUSH(outcome->outputs, output);
  return output->data;
}

static void open_exchange(const cpu_trial *trial, exchange *out) {
  *out = (exchange){.sink = {sizeof out->sink, reserve}};
  out->program = (irg_backend_program){.size = sizeof out->program,
                                       .text = trial->text,
                                       .text_length = strlen(trial->text),
                                       .input_count = trial->input_count,
                                       .inputs = out->declared,
                                       .output_count = trial->output_count};
  for (int i = 0; i < trial->input_count; i++) {
    const irg_tensor *input = trial->inputs[i];
    out->tensors[0][i] = out->tensors[1][i] =
        (irg_backend_tensor){sizeof(irg_backend_tensor), input->element, input->shape.rank,
                             input->shape.dims,          input->data,    irg_tensor_bytes(input)};
    if (!trial->is_weight[i]) out->tensors[0][i].data = NULL;
    out->declared[i] = &out->tensors[0][i];
    out->bound[i] = &out->tensors[1][i];
  }
}

cpu_outcome cpu_trial_run(const cpu_trial *trial, cpu_setup setup) {
  exchange e;
  open_exchange(trial, &e);
  irg_error *error = &e.outcome.error;
  cpu_kernels kernels;
  assert_ok(cpu_kernels_load(setup.isa, &kernels, error), e.outcome.error);
  cpu_pool *pool = cpu_pool_new(setup.thread_count, error);
  assert_ok(pool, e.outcome.error);
  cpu_executable *executable = cpu_compile(&kernels, pool, setup.disabled, &e.program, error);
  bool ok = executable && cpu_executable_bind(executable, e.bound, error);
  for (int run = 0; run < 2; run++) ok = ok && cpu_executable_run(executable, error);
  for (int i = 0; i < trial->output_count; i++)
    ok = ok && cpu_executable_fetch(executable, i, &e.sink, error);
  e.outcome.ok = ok;
  if (ok) e.outcome.applied = cpu_executable_applied(executable);
  cpu_executable_free(executable);
  cpu_pool_free(pool);
  return e.outcome;
}

static const irg_backend_table *reference_table(void) {
  void *library = dlopen(IRGATE_BUILD_DIR "/backends/reference.so", RTLD_NOW);
  if (!library) irg_test_fail("%s", dlerror());
  void *symbol = dlsym(library, "irgate_backend");
  const irg_backend_table *(*entry)(void) = NULL;
  memcpy(&entry, &symbol, sizeof entry);
  return entry();
}

cpu_outcome cpu_trial_run_reference(const cpu_trial *trial) {
  exchange e;
  open_exchange(trial, &e);
  const irg_backend_table *table = reference_table();
  irg_backend_error error = {.size = sizeof error};
  void *backend = NULL;
  void *executable = NULL;
  assert_ok(
      !table->open(&(irg_backend_options){.size = sizeof(irg_backend_options)}, &backend, &error),
      error);
  bool ok = !table->compile(backend, &e.program, &executable, &error) &&
            !table->bind(executable, e.bound, &error) && !table->execute(executable, &error);
  for (int i = 0; i < trial->output_count; i++)
    ok = ok && !table->fetch(executable, i, &e.sink, &error);
  e.outcome.ok = ok;
  if (!ok) irg_error_set(&e.outcome.error, IRG_ERROR_INVALID, "the reference: %s", error.message);
  if (executable) table->release(executable);
  table->close(backend);
  return e.outcome;
}

static bool agree(const irg_tensor *actual, const irg_tensor *expected, irg_error *error) {
  if (actual->element != expected->element || !irg_shape_equal(&actual->shape, &expected->shape))
    return irg_fail(error, "it is %s, not %s", irg_tensor_label(actual).text,
                    irg_tensor_label(expected).text);
  for (int64_t i = 0; i < irg_tensor_scalar_count(actual); i++) {
    if (irg_scalar_distance(actual, expected, i) != 0)
      return irg_fail(error, "element %lld is %.17g, not %.17g", (long long)i,
                      irg_tensor_number(actual, i), irg_tensor_number(expected, i));
  }
  return true;
}

void cpu_expect_outcome(const cpu_trial *trial, cpu_outcome actual, const cpu_outcome *expected,
                        const char *context) {
  bool ok = actual.ok && expected->ok;
  int output = 0;
  while (ok && output < trial->output_count) {
    ok = agree(actual.outputs.items[output], expected->outputs.items[output], &actual.error);
    output += ok;
  }
  cpu_outcome_free(&actual);
  if (ok) return;
  fputs(trial->text, stderr);
  irg_test_fail("%s, output %d: %s", context, output,
                (expected->ok ? &actual : expected)->error.message);
}
