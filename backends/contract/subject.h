// A backend under test, called straight through its table.
#ifndef IRGATE_CONTRACT_SUBJECT_H
#define IRGATE_CONTRACT_SUBJECT_H

#include "base/testing.h"

#include "base/memory.h"
#include "tensor/tensor.h"

enum { MOST_INPUTS = 4 };

typedef struct {
  irg_backend_table table;  // What the library's lacks is NULL.
  IRG_VECTOR(const char *) keys, values;
  void *backend;
  irg_backend_description description;
  irg_backend_error error;  // Of the latest call.

  void *executable;
  bool is_compiled;
  irg_arena arena;
  IRG_VECTOR(irg_backend_tensor *) inputs;  // All that were made for this test.
} contract_subject;

// `options` are KEY=VALUE, and are split in place.
IRG_MUST_USE bool contract_load(const char *library, char **options, int option_count,
                                contract_subject *subject, irg_error *error);
irg_backend_code contract_open(contract_subject *subject, void **out_backend);

// Releases the program, and frees the inputs.
void contract_tidy(contract_subject *subject);

// Its data is a read-only copy, as in a worker.
const irg_backend_tensor *contract_input(contract_subject *subject, irg_element element,
                                         irg_shape shape, const void *data);

typedef struct {
  const char *text;
  int output_count;
  const irg_backend_tensor *inputs[MOST_INPUTS];  // The unused ones are NULL.
  unsigned weights;                               // Bit n stands for input n.
} contract_program;

irg_backend_code contract_try(contract_subject *subject, const contract_program *program);

// Whether it compiled. A backend may refuse anything, provided that it says why.
bool contract_compile(contract_subject *subject, const contract_program *program);

// Each of these fails the test if the backend does.
void contract_bind_and_execute(contract_subject *subject, const irg_backend_tensor *const *inputs);
void contract_execute(contract_subject *subject);
void contract_expect(contract_subject *subject, int index, irg_element element, irg_shape shape,
                     const void *data);

#endif
