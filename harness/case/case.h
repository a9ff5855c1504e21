// One case, from its file to its verdict: load, prepare, and judge any number of backends' outputs.
// This folder joins the reader, generated data and the verdict, so that `run`, `exec` and triage
// see the same program and data. It knows nothing of suites, backends or processes.
//
// Errors are explained already. One of the kind IRG_ERROR_UNSUPPORTED makes the case `unsupported`,
// and any other an `error`.
#ifndef IRGATE_CASE_CASE_H
#define IRGATE_CASE_CASE_H

#include "case/case_file.h"
#include "case/depth.h"
#include "case/original.h"
#include "case/weights.h"
#include "ir/program.h"
#include "verdict/bounds.h"
#include "verdict/verdict.h"

// For `exec`: a launch file, which makes the case a kernel's, and which kernel of the file is
// meant.
typedef struct {
  const char *launch, *function;
  bool has_module;
  int module;
} irg_kernel_choice;

typedef struct {
  const char *folder;  // The source's: where stored inputs and outputs are, or NULL.
  uint64_t seed;
  int64_t dim;            // `--dim`, else the source's, else 0 for the default.
  irg_bounds bounds;      // The flags', else the source's. A module's own checks ignore them.
  irg_numerics numerics;  // Declared for every backend, and for the stored outputs.
  irg_depth input_sets, stages;
  bool uses_cache;  // Of the reference's results: see reference_cache.h.
  irg_importers importers;
  const char *parameters[IRG_MOST_ARCHIVES + 1];  // See weights.h.
  bool has_oracle;  // A backend can supply the expected outputs of an opaque case.

  // For `exec`: data for the first arguments, in IREE's spellings, which overrides the folder's;
  // and no expected values, so that the case cannot be judged.
  const char *const *input_values;
  int input_value_count;
  bool without_oracle;
  irg_kernel_choice kernel;
} irg_case_options;

typedef struct {
  irg_opcode opcode;
  irg_element element;
} irg_op_use;

enum { IRG_FINGERPRINT_SIZE = 65 };

// What a backend needs to run the case, and what the history records of it. The case owns it all.
typedef struct {
  irg_view text;   // Terminated, with locations: the `text` of the backend ABI.
  bool is_kernel;  // The text is a GPU kernel and its launch, which only the reference runs.
  // Why irgate cannot interpret it, explained; or NULL. `text` then has only a signature.
  const char *opacity;
  const char *importer;  // That made text of the file, or NULL.
  irg_original original;
  const irg_program_input *input_facts;  // By input, where `original` names weights.
  int input_count;
  irg_tensor *const *inputs;
  const bool *is_weight;  // By input.
  int output_count;       // Of the program,
  int result_count;       // whose first outputs are the entry's own results, which `exec` shows.

  // SHA-256, in hex, of the text without locations, of all data, and of explicit bounds.
  char fingerprint[IRG_FINGERPRINT_SIZE];
  const char *oracle;     // "checks", "stored", "reference" or "backend"; "" without one.
  const char *note;       // Which data was generated, from what seed; "" if none was.
  int generator_version;  // 0 if no data was generated.
  bool is_cached;         // The expected values and bounds came from the cache.

  int use_count;
  const irg_op_use *uses;  // Each pair once, in order.
} irg_prepared;

typedef struct irg_case irg_case;

// The phase `read`: extracts the program, and reads stored data and `input_values`. `entry` is one
// of `file->cases`, or comes from `irg_case_file_select`. The file must outlive the case.
IRG_MUST_USE irg_case *irg_case_load(const irg_case_file *file, const irg_case_entry *entry,
                                     const irg_case_options *options, irg_error *error);
void irg_case_free(irg_case *test);

const irg_program *irg_case_program(const irg_case *test);

// For a case `without_oracle`: what any other would be refused with, for a file that it does not
// use; or NULL.
const char *irg_case_unused_data(const irg_case *test);

// The phase `reference`: generates missing data, and finds expected values and tolerances. Call it
// once.
IRG_MUST_USE const irg_prepared *irg_case_prepare(irg_case *test, irg_error *error);

// Gives a case whose oracle is "backend" its expected outputs.
IRG_MUST_USE bool irg_case_adopt(irg_case *test, irg_tensor *const *outputs, irg_error *error);

// What a verdict needs to know of a backend.
typedef struct {
  bool is_reference;
  bool reads_locations;   // So two texts that differ only in them are not one program to it.
  irg_numerics declared;  // For it alone.
  irg_numerics defaults;  // Those of its platform.
} irg_examinee;

// The name of the inputs of `irg_prepared`, among the input sets.
#define IRG_FIRST_SET "first"

// The phase `compare`, for `output_count` outputs of the prepared program: sitting.h has the rest
// of it. Their types and shapes are checked here; f64 in place of a narrower float is accepted only
// from the reference, for `precision=wide`. Against the oracle "reference", it is at best `weak`.
void irg_case_judge(irg_case *test, irg_tensor *const *outputs, irg_examinee examinee,
                    irg_verdict *out_verdict);

#endif
