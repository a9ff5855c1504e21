// Runs the kernel of ci/tools/studies/emulator/triton_kernel.py through HIP,
// and exits with 0 if every sum is exact.
//
// usage: irgate_triton_host CODE_OBJECT BLOCK_M BLOCK_N WAVES LDS_BYTES
#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

enum { M = 176, N = 208, K = 272 };

// The whole numbers from -4 to 4 in E4M3FNUZ.
static const unsigned char codes[] = {0xD0, 0xCC, 0xC8, 0xC0, 0x00, 0x40, 0x48, 0x4C, 0x50};

static int number_at(int seed, int index) {
  return (int)((unsigned)(index + seed) * 2654435761U % 4093 % 9) - 4;
}

static void check(hipError_t code) {
  if (code == hipSuccess) return;
  (void)fprintf(stderr, "%s\n", hipGetErrorName(code));
  exit(2);
}

static void *upload(int seed, int count) {
  unsigned char *buffer = NULL;
  check(hipMallocManaged((void **)&buffer, count, hipMemAttachGlobal));
  for (int i = 0; i < count; i++) buffer[i] = codes[number_at(seed, i) + 4];
  return buffer;
}

int main(int count, char **arguments) {
  if (count != 6) return 2;
  unsigned given[4];
  for (int i = 0; i < 4; i++) given[i] = (unsigned)strtoul(arguments[2 + i], NULL, 10);
  hipModule_t module = NULL;
  hipFunction_t kernel = NULL;
  check(hipModuleLoad(&module, arguments[1]));
  check(hipModuleGetFunction(&kernel, module, "matmul"));
  void *a = upload(1, M * K), *b = upload(M * K, K * N), *scratch = NULL;
  float *c = upload(0, 4 * M * N);
  int sizes[] = {M, N, K};
  void *parameters[] = {&a, &b, &c, &sizes[0], &sizes[1], &sizes[2], &scratch, &scratch};
  check(hipModuleLaunchKernel(kernel, (M + given[0] - 1) / given[0], (N + given[1] - 1) / given[1],
                              1, 64 * given[2], 1, 1, given[3], NULL, parameters, NULL));
  check(hipDeviceSynchronize());
  int wrong = 0;
  for (int i = 0; i < M * N; i++) {
    int sum = 0;
    for (int k = 0; k < K; k++)
      sum += number_at(1, i / N * K + k) * number_at(M * K, k * N + i % N);
    wrong += c[i] != (float)sum;
  }
  printf("%d of %d sums are wrong\n", wrong, M * N);
  return wrong != 0;
}
