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
  HIP_F16,
  HIP_BF16,
  HIP_F32,
  HIP_F64,
} hip_format;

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
  uint32_t format;  // A hip_format.
  uint32_t bytes;
  uint32_t is_wide;  // A thread's elements are adjacent, and aligned to their total size.
} hip_operand;

typedef enum {
  // `move`
  HIP_COPY,
  HIP_SELECT,
  // `convert`
  HIP_CONVERT,
  HIP_IOTA,  // Converts the first operand's offsets, and reads no memory.
  // `map_real` and `map_integer`
  HIP_ADD,
  HIP_SUBTRACT,
  HIP_MULTIPLY,
  HIP_DIVIDE,
  HIP_MAXIMUM,
  HIP_MINIMUM,
  HIP_NEGATE,
  HIP_ABS,
  HIP_SIGN,
  HIP_COMPARE,
  // `map_real`
  HIP_FLOOR,
  HIP_CEIL,
  HIP_ROUND_EVEN,
  HIP_ROUND_AWAY,
  HIP_SQRT,
  HIP_IS_FINITE,
  // `map_integer`
  HIP_REMAINDER,
  HIP_AND,
  HIP_OR,
  HIP_XOR,
  HIP_NOT,
  HIP_SHIFT_LEFT,
  HIP_SHIFT_RIGHT_ARITHMETIC,
  HIP_SHIFT_RIGHT_LOGICAL,
  // `map_function`, which is accurate enough for f32 and no more
  HIP_RSQRT,
  HIP_EXP,
  HIP_EXPM1,
  HIP_LOG,
  HIP_LOG1P,
  HIP_LOGISTIC,
  HIP_TANH,
  HIP_SINE,
  HIP_COSINE,
  HIP_POWER,
  HIP_ERF,
} hip_operation;

// A comparison is the set of relations in which it holds.
enum { HIP_LESS = 1, HIP_EQUAL = 2, HIP_GREATER = 4, HIP_UNORDERED = 8 };

// The innermost axis of `space` counts threads, and `row_length` the elements that they share.
typedef struct {
  hip_space space;
  uint32_t row_length;
  uint32_t operation, relations, input_count;
  hip_operand output, inputs[3];
} hip_map_arguments;

// A copy whose output is adjacent along axis 0, and whose input is along axis 1. Along those two,
// `tiles` counts tiles and `sizes` elements. An element has at most 4 bytes.
typedef struct {
  hip_space tiles;
  uint32_t sizes[2];
  hip_operand output, input;
} hip_transpose_arguments;

// A group of 2^`group_shift` threads folds one segment of one output's terms. The output is dense,
// with the segments innermost.
typedef struct {
  hip_space outputs, terms;
  hip_operand input;  // Its strides are those of `outputs`.
  int32_t term_strides[HIP_MAX_RANK];
  uint32_t operation, group_shift, segment_length, has_initial;
  uint64_t identity;  // The bits of a double or of an integer.
  hip_operand initial, output;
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
