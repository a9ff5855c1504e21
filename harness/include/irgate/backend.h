// The irgate backend ABI. A backend is a shared library that exports `irgate_backend`.
//
// It is loaded into a worker process and called from one thread, in this order:
//
//   open  describe  ( compile  ( bind  execute  (execute | measure | fetch)* )*  release )*  close
//
// `report` may come at any time between `compile` and `release`, and `profile` like `measure`.
//
// Every struct begins with its size and only ever grows at the end. Before you read a field that a
// later release added, check that `size` covers it. Enumerators keep their numbers.
#ifndef IRGATE_BACKEND_H
#define IRGATE_BACKEND_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Elements are little-endian. Those of fewer than 8 bits take a byte each and use its low bits; the
// other bits are zero. A boolean is 0 or 1. A complex number is its real, then its imaginary part.
typedef enum {
  IRG_BOOL = 0,
  IRG_I2 = 1,
  IRG_I4 = 2,
  IRG_I8 = 3,
  IRG_I16 = 4,
  IRG_I32 = 5,
  IRG_I64 = 6,
  IRG_U2 = 7,
  IRG_U4 = 8,
  IRG_U8 = 9,
  IRG_U16 = 10,
  IRG_U32 = 11,
  IRG_U64 = 12,
  IRG_F4E2M1FN = 13,
  IRG_F6E2M3FN = 14,
  IRG_F6E3M2FN = 15,
  IRG_F8E3M4 = 16,
  IRG_F8E4M3 = 17,
  IRG_F8E4M3FN = 18,
  IRG_F8E4M3FNUZ = 19,
  IRG_F8E4M3B11FNUZ = 20,
  IRG_F8E5M2 = 21,
  IRG_F8E5M2FNUZ = 22,
  IRG_F8E8M0FNU = 23,
  IRG_BF16 = 24,
  IRG_F16 = 25,
  IRG_F32 = 26,
  IRG_F64 = 27,
  IRG_C64 = 28,
  IRG_C128 = 29,
} irg_element;

typedef enum {
  IRG_BACKEND_OK = 0,
  IRG_BACKEND_FAILED = 1,
  IRG_BACKEND_UNSUPPORTED = 2,  // Name the op or the type in the message.
  IRG_BACKEND_CRASHED = 3,      // A tool that the backend started did.
} irg_backend_code;

// Filled in by a call that does not return IRG_BACKEND_OK.
typedef struct {
  size_t size;
  int32_t line;  // Of the op at fault, from its `loc("<source>":LINE:COLUMN)`; 0 if unknown.
  int32_t column;
  char message[2048];
  char reproduce[2048];  // A shell command that shows the failure, or empty.
} irg_backend_error;

// The KEY=VALUE pairs of the backend's SPEC, in order. Refuse those that you do not know.
typedef struct {
  size_t size;
  size_t count;
  const char *const *keys;
  const char *const *values;
} irg_backend_options;

typedef struct {
  size_t size;
  const char *version;    // Recorded with every run. Valid until `close`.
  int32_t emulated;       // Nonzero if results do not come from the hardware that they stand for.
  int32_t compiles_only;  // Nonzero if nothing can be executed. The best status is then `compiled`.
  int32_t is_reference;   // Nonzero for irgate's reference engine, which cannot vouch for itself.

  // The rest came after release 0.1.0: set each only if `size` covers it.

  // The accelerator that executes, such as "AMD Instinct MI300X", or NULL for the host's CPU. It
  // joins the machine's name, and lowers the default of --jobs. Valid until `close`.
  const char *device;
  // What its platform does by design, as `--numerics` would name it: "tf32,truncating_dot"; or
  // NULL.
  const char *numerics;
  // Nonzero if a program's locations bear on what it computes. If not, texts that differ only in
  // them may be compiled once.
  int32_t reads_locations;
  // Names all that bears on how fast its compiled code runs, but for the machine and the options:
  // say, a hash of the runtime library. A release's number is not enough if it stays the same from
  // commit to commit. NULL if that is not known. Valid until `close`.
  const char *runtime;
  // Nonzero if it can run a module from its original text alone, so that it gets opaque cases.
  int32_t takes_opaque;
} irg_backend_description;

// A dense, row-major tensor. A quantized one crosses as its storage type.
typedef struct {
  size_t size;
  int32_t element;  // An irg_element.
  int32_t rank;
  const int64_t *dims;
  const void *data;  // Read-only, and aligned to 64 bytes.
  size_t byte_count;
} irg_backend_tensor;

// A weight that a module names, for an archive to supply.
typedef struct {
  size_t size;
  const char *scope, *key;
  int64_t input;      // Which of the program's has its data, or -1 if the entry does not use it.
  size_t byte_count;  // With elements of under a byte packed.
} irg_backend_named_weight;

typedef struct {
  size_t size;
  // A terminated StableHLO module in MLIR's generic form, with one function, `main`. It holds no
  // calls, and its arguments and results are tensors.
  const char *text;
  size_t text_length;
  // One for each argument, with its actual shape. `data` is set only for weights, which never
  // change, may be folded or packed now, and stay valid until `release`.
  size_t input_count;
  const irg_backend_tensor *const *inputs;
  size_t output_count;

  // The module as the user wrote it, terminated, or NULL if a compiler could not run that alone.
  // Its function `original_entry` takes the first `original_input_count` inputs, and its results,
  // with tuples flattened, are the outputs. Prefer it: irgate's reader then cannot hide a fault.
  const char *original_text;
  size_t original_length;
  const char *original_format;  // "mlir" or "hlo".
  const char *original_entry;
  size_t original_input_count;
  const char *original_path;  // The file that holds it,
  int32_t original_line;      // from this line on.

  // A shell command that prints `text`, for a message that shows how to reproduce; or NULL.
  const char *text_command;

  // The rest came after release 0.1.0: read each only if `size` covers it.

  // In place of `original_text`, a module that only IREE's front ends take: the torch dialect,
  // TOSA, or one with named weights. Terminated, or NULL. The other `original_` members describe
  // it.
  const char *iree_text;
  size_t iree_length;
  size_t named_weight_count;
  const irg_backend_named_weight *const *named_weights;
  // Nonzero if irgate cannot interpret the module. Of `text`, only the signature then means
  // anything.
  int32_t is_opaque;
} irg_backend_program;

// Where `fetch` puts an output.
typedef struct irg_backend_sink {
  size_t size;
  // Returns the memory to fill for an output of this type and shape, or NULL if it is too large.
  void *(*reserve)(struct irg_backend_sink *sink, int32_t element, int32_t rank,
                   const int64_t *dims);
} irg_backend_sink;

// Where `report` tells what else is known of a compiled program. The calls copy their strings.
typedef struct irg_backend_reporter {
  size_t size;
  // A figure for which lower is better, such as "artifact_bytes", for the history and the gate.
  // "compile_ns" and "peak_memory_bytes" replace irgate's own measurements of the worker.
  void (*metric)(struct irg_backend_reporter *reporter, const char *name, double value);
  // Which text was compiled: "original" or "converted".
  void (*source)(struct irg_backend_reporter *reporter, const char *which);
  // Something about the last execution that `irgate exec` should say. Line 0 is no place.
  void (*warning)(struct irg_backend_reporter *reporter, int32_t line, int32_t column,
                  const char *message);
  // The compiled code, in any number of pieces, which irgate hashes. Leave out what differs between
  // two compiles of one program, such as paths. The same code on the same `runtime` is never taken
  // to have got slower. It came after release 0.1.0: call it only if `size` covers it.
  void (*code)(struct irg_backend_reporter *reporter, const void *bytes, size_t count);
} irg_backend_reporter;

// Where `profile` tells what the time goes to. The calls copy their strings.
typedef struct irg_backend_profiler {
  size_t size;
  // A dispatch or a fusion: how often one execution runs it, and how long those runs take in all.
  void (*kernel)(struct irg_backend_profiler *profiler, const char *name, double calls, double ns);
  // The compiler's IR for them, in any number of pieces, for a diff. NULL if that is not wanted.
  void (*listing)(struct irg_backend_profiler *profiler, const char *text);
} irg_backend_profiler;

typedef struct {
  size_t size;
  irg_backend_code (*open)(const irg_backend_options *options, void **out_backend,
                           irg_backend_error *error);
  void (*describe)(void *backend, irg_backend_description *out_description);
  irg_backend_code (*compile)(void *backend, const irg_backend_program *program,
                              void **out_executable, irg_backend_error *error);
  // Takes all the inputs, weights too. Their data stays valid until the next `bind` or `release`.
  irg_backend_code (*bind)(void *executable, const irg_backend_tensor *const *inputs,
                           irg_backend_error *error);
  // Returns when the device is done. Without `measure`, this call alone counts as latency.
  irg_backend_code (*execute)(void *executable, irg_backend_error *error);
  // Copies out one output of the last `execute`. It is called more than once for each.
  irg_backend_code (*fetch)(void *executable, size_t index, irg_backend_sink *sink,
                            irg_backend_error *error);
  void (*release)(void *executable);
  void (*close)(void *backend);

  // The rest may be NULL.

  // Executes `count` times, and gives the total time by the backend's own clock. Latency is then
  // taken from this, for backends whose `execute` starts a process or waits for a queue.
  irg_backend_code (*measure)(void *executable, int64_t count, int64_t *out_ns,
                              irg_backend_error *error);
  void (*report)(void *executable, irg_backend_reporter *reporter);
  // `folder` holds model.mlir, input_N.npy and output_N.npy of a case that fails. Adds the script
  // reproduce.sh, which uses the vendor's tools alone, and exits with 1 while they fail or give an
  // element that is off by more than `atol`. If there is a failure.json, it tells the failure's
  // phase, and may stand beside a model.hlo.
  irg_backend_code (*write_reproducer)(void *backend, const char *folder, double atol,
                                       irg_backend_error *error);
  // As `length` calls of `measure` in a row, with a time for each, for a backend whose `measure`
  // starts a process. irgate takes ratios of the quickest, which a mean would hide. The first may
  // be cold. If it answers IRG_BACKEND_UNSUPPORTED, `measure` is used. It came after release 0.1.0.
  irg_backend_code (*measure_series)(void *executable, int64_t count, int64_t length,
                                     int64_t *out_ns, irg_backend_error *error);
  // Times the parts of the program, in as many executions as it likes. It may give a listing, and
  // still answer IRG_BACKEND_UNSUPPORTED. It came after release 0.1.0.
  irg_backend_code (*profile)(void *executable, irg_backend_profiler *profiler,
                              irg_backend_error *error);
} irg_backend_table;

__attribute__((visibility("default"))) const irg_backend_table *irgate_backend(void);

#ifdef __cplusplus
}
#endif

#endif
