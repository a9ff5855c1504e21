// libFuzzer's entry point, which each foo_fuzz.c defines.
#ifndef IRGATE_BASE_FUZZING_H
#define IRGATE_BASE_FUZZING_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
