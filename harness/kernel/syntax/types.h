// The types of kernel IR: scalars, vectors and strided memrefs.
#ifndef IRGATE_KERNEL_SYNTAX_TYPES_H
#define IRGATE_KERNEL_SYNTAX_TYPES_H

#include "kernel/program.h"

// `text` is one whole type.
IRG_MUST_USE bool gpu_parse_type(irg_view text, gpu_type *out_type, irg_error *error);

// "2x?x4xf32", or an element type alone.
IRG_MUST_USE bool gpu_parse_shaped(irg_view text, irg_element *out_element, irg_shape *out_shape,
                                   irg_error *error);

#endif
