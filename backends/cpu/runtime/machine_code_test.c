// Machine code against the kernels that it stands for, which kernels_test.c holds to known values.
#include "backends/cpu/runtime/machine_code.h"

#include "base/random.h"
#include "base/testing.h"

enum { MOST_COUNT = 9, BYTES = MOST_COUNT * CPU_WIDEST_ELEMENT, ROUNDS = 40 };

typedef struct {
  cpu_kernels kernels;
  irg_random random;
  // One lies on the stack and the rest in static memory, so that some addresses are far.
  char *operands[3];
} bench;

static void fill(bench *self, char *data, irg_element element) {
  static const int64_t edges[] = {0,  1,  -1,        2,         31,        32,
                                  63, 64, INT32_MIN, INT32_MAX, INT64_MIN, INT64_MAX};
  size_t bytes = irg_element_bytes(element);
  for (char *at = data; at + bytes <= data + BYTES; at += bytes) {
    int64_t pick = irg_random_between(&self->random, 0, IRG_COUNT_OF(edges) + 3);
    int64_t number =
        pick < IRG_COUNT_OF(edges) ? edges[pick] : (int64_t)irg_random_bits(&self->random);
    if (element == IRG_BOOL) number &= 1;
    if (element == IRG_F32) memcpy(&number, &(float){(float)number / 3}, sizeof(float));
    if (element == IRG_F64) memcpy(&number, &(double){(double)number / 3}, sizeof(double));
    memcpy(at, &number, bytes);
  }
}

static void expect_same(const bench *self, cpu_kernel *kernel, int count, int parameter) {
  _Alignas(16) static char actual[BYTES], expected[BYTES];
  memset(actual, 0xA5, BYTES);
  memset(expected, 0xA5, BYTES);
  char *const *in = self->operands;
  kernel(expected, in[0], in[1], in[2], count, parameter);
  cpu_bound_call call = {kernel, {actual, in[0], in[1], in[2]}, count, parameter, NULL};
  cpu_machine_code code = cpu_translate(&self->kernels, &call);
  if (code.run) {
    code.run();
  } else {
    skip();
  }
  cpu_machine_code_free(&code);
  assert_memory_equal(actual, expected, BYTES);
}

static void check_arithmetic(bench *self, irg_element element, int count) {
  const cpu_kernels *kernels = &self->kernels;
  for (int k = 0; k < 3; k++) fill(self, self->operands[k], element);
  for (irg_opcode opcode = 0; opcode <= IRG_OP_ABS; opcode++) {
    cpu_kernel *kernel = kernels->op[opcode][element];
    if (kernel) expect_same(self, kernel, count, element);
  }
  if (element == IRG_U32) expect_same(self, kernels->op[IRG_OP_SHIFT_LEFT][element], count, IRG_U8);
  for (int direction = 0; direction < CPU_DIRECTION_COUNT; direction++)
    expect_same(self, kernels->compare[direction][element], count, 0);
  for (int to = 0; to < IRG_ELEMENT_COUNT; to++) {
    if (kernels->convert[element][to] && cpu_wide_element((irg_element)to) == (irg_element)to)
      expect_same(self, kernels->convert[element][to], count, element);
  }
}

static void check_movement(bench *self, int bytes, int count) {
  for (int k = 0; k < 3; k++) fill(self, self->operands[k], IRG_U64);
  expect_same(self, self->kernels.copy, count, bytes);
  for (int i = 0; i < count; i++)
    ((int64_t *)self->operands[1])[i] = irg_random_between(&self->random, 0, MOST_COUNT - 1);
  expect_same(self, self->kernels.take, count, bytes);
  fill(self, self->operands[0], IRG_BOOL);
  expect_same(self, self->kernels.select[bytes], count, 0);
}

static void every_kernel_gives_the_same_bits(void **state) {
  (void)state;
  static const irg_element elements[] = {IRG_BOOL, IRG_I32, IRG_U32, IRG_I64,
                                         IRG_U64,  IRG_F32, IRG_F64};
  _Alignas(16) static char near[2][BYTES];
  _Alignas(16) char far[BYTES];
  static bench self;
  irg_error error;
  assert_ok(cpu_kernels_load(NULL, &self.kernels, &error), error);
  self.random = irg_random_stream(1, 0);
  for (int round = 0; round < ROUNDS; round++) {
    for (int k = 0; k < 3; k++) self.operands[(k + round) % 3] = k < 2 ? near[k] : far;
    int count = 1 + round % MOST_COUNT;
    for (int i = 0; i < IRG_COUNT_OF(elements); i++) check_arithmetic(&self, elements[i], count);
    for (int bytes = 1; bytes <= CPU_WIDEST_ELEMENT; bytes *= 2)
      check_movement(&self, bytes, count);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_kernel_gives_the_same_bits)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
