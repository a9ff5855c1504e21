// Tensors and times as IREE's tools spell them. Tensors cross as raw files, since IREE's .npy code
// lacks bf16 and fp8.
#ifndef IRGATE_IREE_VALUES_H
#define IRGATE_IREE_VALUES_H

#include "base/json.h"
#include "base/subprocess.h"
#include "tensor/tensor.h"

// Writes `folder`/`name`, and adds "--FLAG=2x4xf32=@`name`". The folder may be NULL.
IRG_MUST_USE bool iree_pass_tensor(const irg_tensor *tensor, const char *flag, const char *folder,
                                   const char *name, irg_strings *arguments, irg_error *error);

// Reads an output of this type and shape into the sink.
IRG_MUST_USE bool iree_read_output(const char *path, irg_element element, const irg_shape *shape,
                                   irg_backend_sink *sink, irg_error *error);

// The shape of a result, from what iree-run-module prints.
IRG_MUST_USE bool iree_find_shape(irg_view printed, int index, irg_shape *out_shape,
                                  irg_error *error);

// The time of `count` iterations in each repetition of a Google Benchmark report. Its last
// repetition fills the end of the `length` places, however many it has.
IRG_MUST_USE bool iree_read_latencies(const json_t *report, int64_t count, int64_t length,
                                      int64_t *out_ns, irg_error *error);

#endif
