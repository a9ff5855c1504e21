// A dump as a program that the reference runs, on the data of the program that it was made from.
#ifndef IRGATE_TRIAGE_DUMP_PROGRAM_H
#define IRGATE_TRIAGE_DUMP_PROGRAM_H

#include "case/subgraph.h"
#include "ir/program.h"
#include "read/read.h"
#include "reference/reference.h"

// The program before the passes.
typedef struct {
  const irg_subgraph *subgraph;
  const char *entry;  // Its name in the compiler.
  // By input: what `irg_weight_key` gives for a weight that dumps have no data for; else NULL. The
  // array may be NULL too.
  char *const *weight_keys;
} irg_forebear;

typedef struct {
  irg_document document;
  const irg_function *entry;
  irg_program program;
  irg_subgraph subgraph;  // Once it is bound.
} irg_dump_program;

// Errors are one line. Free it in either case.
IRG_MUST_USE bool irg_dump_program_read(irg_view text, const char *entry,
                                        irg_dump_program *out_self, irg_error *error);

// Fails if the pass has changed what the program takes or gives.
IRG_MUST_USE bool irg_dump_program_bind(irg_dump_program *self, const irg_forebear *forebear,
                                        irg_error *error);

// The outputs have the types of the forebear's.
IRG_MUST_USE bool irg_dump_program_run(const irg_dump_program *self, const irg_forebear *forebear,
                                       const irg_reference_options *options,
                                       irg_tensor **out_outputs, irg_error *error);

void irg_dump_program_free(irg_dump_program *self);

// What an input without data is known by from dump to dump: its name, in an archive or in HLO, and
// its type. MLIR renumbers its values, so there all elided constants of a type count as one. Free
// it.
char *irg_weight_key(const irg_document *document, const irg_program *program, int input);
char *irg_named_weight_key(irg_weight_name name, const irg_type *type);

#endif
