// What the host passes to each kernel. Both the C compiler and the HIP compiler read this file.
// Addresses are those of the device, and strides count elements unless they say otherwise.
#ifndef IRGATE_BACKENDS_HIP_KERNELS_ARGUMENTS_H
#define IRGATE_BACKENDS_HIP_KERNELS_ARGUMENTS_H

#include <stdint.h>

enum {
  HIP_THREADS = 256,  // Of every workgroup: four waves.
  HIP_MAX_RANK = 5,
  HIP_MAP_WIDTH = 4,     // The elements of a row that one thread maps.
  HIP_CHUNK_BYTES = 16,  // The widest load. The rows of a matrix are whole, aligned chunks.
  HIP_GEMM_TILE = 128,   // The rows, and the columns, that one workgroup computes.
  HIP_GEMM_BLOCK = 32,   // Those that one wave of a thin product computes.
  HIP_QUERY_TILE = 128,
  HIP_TRANSPOSE_TILE = 64,
  HIP_MASK_RUN = 16,  // The keys whose mask a lane loads at once. Rows hold whole runs.
};

typedef enum {
  HIP_BOOL,
  HIP_UNSIGNED,
  HIP_SIGNED,
  HIP_E4M3,  // FNUZ, as is the next.
  HIP_E5M2,
  HIP_OCP_E4M3,  // The card has no instructions for these two.
  HIP_OCP_E5M2,
  HIP_F16,
  HIP_BF16,
  HIP_F32,
  HIP_F64,
} hip_format;

typedef struct {
  uint16_t format : 8, bits : 8;
} hip_type;

// For n below 2^31, n / size is (n + mulhi(n, multiplier)) >> shift.
typedef struct {
  uint32_t size, multiplier, shift;
} hip_axis;

// A space of fewer than 2^31 indices, innermost axis first.
typedef struct {
  uint32_t rank, count;
  hip_axis axes[HIP_MAX_RANK];
} hip_space;

typedef struct {
  uint64_t address;
  int32_t strides[HIP_MAX_RANK];
  int32_t output_strides[HIP_MAX_RANK];  // In a reduction, whose `strides` are those of its terms.
  uint32_t bytes;
  uint32_t is_wide;  // A thread's elements are adjacent, and aligned to their total size.
} hip_operand;

// What a step of a program does. Its sources are a, b and c.
typedef enum {
  // These take codes as they are. All but the first have the number of an operand as `detail`.
  HIP_NUMBER,   // `detail` itself.
  HIP_OFFSETS,  // Where the operand's elements would be, counted from its `address`, as i32.
  HIP_LOAD,
  HIP_TAKE,    // The element at offset a.
  HIP_STORE,   // Of a.
  HIP_PUT,     // Of a, at offset b unless that is negative.
  HIP_REPEAT,  // Goes back to step `detail`, if a is true anywhere in the wave.
  HIP_COPY,
  HIP_SELECT,

  HIP_CONVERT,
  // For floats and integers
  HIP_ADD,
  HIP_SUBTRACT,
  HIP_MULTIPLY,
  HIP_DIVIDE,
  HIP_REMAINDER,
  HIP_MAXIMUM,
  HIP_MINIMUM,
  HIP_NEGATE,
  HIP_ABS,
  HIP_SIGN,
  HIP_COMPARE,  // `detail` is the set of relations in which it holds.
  // For floats
  HIP_FLOOR,
  HIP_CEIL,
  HIP_ROUND_EVEN,
  HIP_ROUND_AWAY,
  HIP_SQRT,
  // For integers
  HIP_AND,
  HIP_OR,
  HIP_XOR,
  HIP_NOT,
  HIP_SHIFT_LEFT,
  HIP_SHIFT_RIGHT_ARITHMETIC,
  HIP_SHIFT_RIGHT_LOGICAL,
  HIP_COUNT_ONES,
  HIP_COUNT_LEADING_ZEROS,
  HIP_MULTIPLY_HIGH,
  // Functions, which are accurate enough for f32 and no more
  HIP_POWER,  // Also for integers.
  HIP_RSQRT,
  HIP_CBRT,
  HIP_EXP,
  HIP_EXPM1,
  HIP_LOG,
  HIP_LOG1P,
  HIP_LOGISTIC,
  HIP_SINE,
  HIP_COSINE,
  HIP_TAN,
  HIP_ASIN,
  HIP_ACOS,
  HIP_ATAN,
  HIP_ATAN2,
  HIP_SINH,
  HIP_COSH,
  HIP_TANH,
  HIP_ASINH,
  HIP_ACOSH,
  HIP_ATANH,
  HIP_ERF,
  HIP_ERFC,
  HIP_ERF_INV,
  HIP_LGAMMA,
  HIP_DIGAMMA,
} hip_operation;

enum { HIP_LESS = 1, HIP_EQUAL = 2, HIP_GREATER = 4, HIP_UNORDERED = 8 };

// A thread holds the codes of its elements in slots. Each step reads some and writes one, rounded
// to its type, so a chain of ops gives the same bits in one launch as in many.
enum { HIP_SLOTS = 16, HIP_MOST_STEPS = 144, HIP_MOST_OPERANDS = 24 };

typedef struct {
  uint32_t operation : 8, result : 6, a : 6, b : 6, c : 6;
  hip_type from, to;
  uint64_t detail;
} hip_step;

// Elementwise ops, fused. The innermost axis of `space` counts threads, and `row_length` the
// elements that they share.
typedef struct {
  hip_space space;
  uint32_t row_length, step_count;
  hip_operand operands[HIP_MOST_OPERANDS];
  hip_step steps[HIP_MOST_STEPS];
} hip_program;

// A copy whose output is adjacent along axis 0, and whose input is along axis 1. Along those two,
// `tiles` counts tiles and `sizes` elements. An element has at most 4 bytes.
typedef struct {
  hip_space tiles;
  uint32_t sizes[2];
  hip_operand output, input;
} hip_transpose_arguments;

// A group of 2^`group_shift` threads folds one segment of one output's terms, which are the results
// of the program's last step. A segment is so many indices of the program's space. The output is
// dense, with the segments innermost.
typedef struct {
  hip_space outputs;
  uint32_t operation, group_shift, segment_length, segment_count;
  hip_type term_type, output_type;
  uint64_t identity;            // The bits of a double or of an integer.
  hip_operand initial, output;  // The first has the terms' type, or no address.
  hip_program terms;
} hip_reduce_arguments;

// A matrix for each index of a batch. All strides are in bytes.
typedef struct {
  uint64_t address;
  int64_t batch_strides[HIP_MAX_RANK];
  uint64_t pitch;
} hip_matrices;

// output[i][j] is the sum over k of a[i][k] * b[j][k]. It is dense, and of f32 or i32.
typedef struct {
  hip_space batch;
  uint32_t rows, columns, depth_bytes;
  hip_matrices a, b;
  uint64_t output;
} hip_gemm_arguments;

// A block is four words of 32 bits from Philox, or two from ThreeFry. A state has two or three
// of 64.
typedef struct {
  uint64_t state, next_state, blocks;
  uint32_t state_words, block_count, is_philox;
} hip_random_arguments;

typedef enum { HIP_NO_MASK, HIP_BIT_MASK, HIP_FP8_MASK, HIP_F32_MASK } hip_mask_kind;

// The output is dense f32. A mask in fp8 has the format of the other operands.
typedef struct {
  hip_space batch;
  uint32_t query_count, key_count, mask_kind;
  hip_matrices queries, keys, values, mask;
  uint64_t scale;  // The address of an f32.
  uint64_t output;
} hip_attention_arguments;

#endif
