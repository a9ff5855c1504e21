// What the files that define kernels share.
#ifndef IRGATE_CPU_KERNELS_DEFINE_H
#define IRGATE_CPU_KERNELS_DEFINE_H

#include <math.h>
#include <string.h>

#include "backends/cpu/kernels/kernels.h"

// Each file adds its kernels to the table. A vector_*.c file does so under one name for each
// instruction set.
typedef void cpu_installer(cpu_kernels *kernels);
cpu_installer cpu_install_complex, cpu_install_special;
#define CPU_DECLARE_INSTALLERS(isa)                                                         \
  cpu_installer cpu_install_integer_##isa, cpu_install_float_##isa, cpu_install_math_##isa, \
      cpu_install_convert_##isa, cpu_install_reduce_##isa, cpu_install_tile_##isa,          \
      cpu_install_fitted_##isa, cpu_install_product_##isa
CPU_DECLARE_INSTALLERS(generic);
CPU_DECLARE_INSTALLERS(avx2);
CPU_DECLARE_INSTALLERS(avx512);

#define CPU_PASTE_EXPANDED(a, b) a##b
#define CPU_PASTE(a, b) CPU_PASTE_EXPANDED(a, b)
#define CPU_INSTALLER(family) CPU_PASTE(cpu_install_##family##_, CPU_ISA)

// The C type of each element type, for macros to paste.
typedef uint8_t cpu_BOOL;
typedef int32_t cpu_I32;
typedef uint32_t cpu_U32;
typedef int64_t cpu_I64;
typedef uint64_t cpu_U64;
typedef float cpu_F32;
typedef double cpu_F64;
typedef float _Complex cpu_C64;
typedef double _Complex cpu_C128;

#if defined(__AVX512F__)
enum { CPU_VECTOR_BYTES = 64 };
#elif defined(__AVX2__)
enum { CPU_VECTOR_BYTES = 32 };
#else
enum { CPU_VECTOR_BYTES = 16 };
#endif

// Makes a type a vector, which may lie anywhere in an array. A load that spans two recent stores
// must wait for them, so small arrays are best written as loops read them: in whole vectors, then
// a half, then singly.
#define CPU_VECTOR(bytes) __attribute__((vector_size(bytes), aligned(1), may_alias))

#define CPU_INLINED static inline __attribute__((always_inline))
#define CPU_UNUSED __attribute__((unused))
#define CPU_KERNEL(name)                                                                          \
  static void name(void *restrict out, const void *restrict first,                                \
                   CPU_UNUSED const void *restrict second, CPU_UNUSED const void *restrict third, \
                   int count, CPU_UNUSED int parameter)

// A loop of small ops calls kernels on single elements, which should not pay for a vector loop's
// setting up.
#define CPU_FOR_EACH(i, count, ...)   \
  if ((count) == 1) {                 \
    const int i = 0;                  \
    __VA_ARGS__                       \
    return;                           \
  }                                   \
  for (int i = 0; i < (count); i++) { \
    __VA_ARGS__                       \
  }

// Kernels that give `expression` of each element `a`, or of each pair `a` and `b`.
#define CPU_UNARY(name, In, Out, expression)                                                    \
  CPU_KERNEL(name) {                                                                            \
    CPU_FOR_EACH(i, count, In a = ((const In *)first)[i]; ((Out *)out)[i] = (Out)(expression);) \
  }
#define CPU_BINARY(name, In, Out, expression)                                             \
  CPU_KERNEL(name) {                                                                      \
    CPU_FOR_EACH(i, count, In a = ((const In *)first)[i]; In b = ((const In *)second)[i]; \
                 ((Out *)out)[i] = (Out)(expression);)                                    \
  }

// For lists of rows X(UNARY or BINARY, opcode, operand type, result type, expression).
#define CPU_DEFINE_OP(arity, opcode, T, R, expression) \
  CPU_##arity(opcode##_##T, cpu_##T, cpu_##R, expression)
#define CPU_INSTALL_OP(arity, opcode, T, R, expression) \
  kernels->op[IRG_OP_##opcode][IRG_##T] = opcode##_##T;
#define CPU_INSTALL_COMPARISON(arity, direction, T, R, expression) \
  kernels->compare[IRG_##direction][IRG_##T] = direction##_##T;

// clang-format off
#define CPU_COMPARISONS(X, T)    \
  X(BINARY, EQ, T, BOOL, a == b) \
  X(BINARY, NE, T, BOOL, a != b) \
  X(BINARY, GE, T, BOOL, a >= b) \
  X(BINARY, GT, T, BOOL, a > b)  \
  X(BINARY, LE, T, BOOL, a <= b) \
  X(BINARY, LT, T, BOOL, a < b)
// clang-format on

// The bits of a float and back, and IEEE 754's maximum and minimum: NaN wins, and -0 is below +0.
#define CPU_FLOAT_HELPERS(T, Bits)                                            \
  static inline Bits cpu_bits_##T(cpu_##T value) {                            \
    Bits bits;                                                                \
    memcpy(&bits, &value, sizeof bits);                                       \
    return bits;                                                              \
  }                                                                           \
  static inline cpu_##T cpu_from_bits_##T(Bits bits) {                        \
    cpu_##T value;                                                            \
    memcpy(&value, &bits, sizeof bits);                                       \
    return value;                                                             \
  }                                                                           \
  static inline cpu_##T cpu_maximum_##T(cpu_##T a, cpu_##T b) {               \
    Bits larger = cpu_bits_##T(a > b ? a : b) & cpu_bits_##T(b > a ? b : a);  \
    return isunordered(a, b) ? a + b : cpu_from_bits_##T(larger);             \
  }                                                                           \
  static inline cpu_##T cpu_minimum_##T(cpu_##T a, cpu_##T b) {               \
    Bits smaller = cpu_bits_##T(a < b ? a : b) | cpu_bits_##T(b < a ? b : a); \
    return isunordered(a, b) ? a + b : cpu_from_bits_##T(smaller);            \
  }
CPU_FLOAT_HELPERS(F32, uint32_t)
CPU_FLOAT_HELPERS(F64, uint64_t)

#endif
