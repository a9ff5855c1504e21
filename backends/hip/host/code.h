// The code objects that the build compiled from kernels/ and embedded.
#ifndef IRGATE_BACKENDS_HIP_HOST_CODE_H
#define IRGATE_BACKENDS_HIP_HOST_CODE_H

#include "base/text.h"

#define HIP_CODE_OBJECTS(X) X(attention) X(gemm) X(map) X(random) X(reduce) X(transpose)

typedef struct {
  const char *name;  // Of its source, without ".hip".
  const char *start, *end;
} hip_code_object;

// Ends with a row that has no name.
extern const hip_code_object hip_code_objects[];

#endif
