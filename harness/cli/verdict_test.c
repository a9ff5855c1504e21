// Verdicts as users meet them: planted faults, explicit bounds, and the cache.
#include "cli/testing/sandbox.h"

#include <sys/stat.h>

#include "base/file.h"

static const char model[] =
    "!q = tensor<32x16xf8E4M3FNUZ>\n!w = tensor<16x8xf8E4M3FNUZ>\n!t = tensor<32x8xf32>\n"
    "func.func @main(%a: !q, %b: !w, %c: !t) -> !t {\n"
    "  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!q, !w) -> !t\n"
    "  %1 = stablehlo.multiply %0, %c : !t\n"
    "  return %1 : !t\n}\n";

#define RUN "run", "--no-db", "--no-bench", "--json", "-"

static void each_fault_is_caught_and_described(void **state) {
  irg_sandbox *box = *state;
  irg_write_text("m.mlir", model);
  const char *const rows[][3] = {
      {"fault=none", "pass", ""},
      {"fault=slow,factor=1.1", "pass", ""},
      {"fault=zeros,op=convolution", "pass", ""},
      {"fault=crash,op=dot_general,line=6", "pass", ""},
      {"fault=scale", "fail", "a constant factor of 1.01"},
      {"fault=scale,line=5,factor=-1", "fail", "a constant factor of -1"},
      {"fault=zeros,op=stablehlo.multiply", "fail", "all zero"},
      {"fault=nan", "fail", "NaN: got 256, expected 0"},
      {"fault=drop_tail,op=dot_general", "fail", "only in the last rows (2 of 32)"},
      {"fault=swap", "fail", "only in rows 0 and 31\n  pattern: the right values in another order"},
      {"fault=bf16,op=multiply", "fail", "only the precision of bf16"},
      {"fault=fp8_flavour,op=dot_general", "fail", "the other fp8 flavour"},
      {"fault=nudge", "fail", "1 of 256"},
      {"fault=fp8_flavour,op=multiply,changes=bits", "unsupported", "changes no output"},
      {"fault=crash,line=6", "crash", "signal 11"},
  };
  for (int i = 0; i < IRG_COUNT_OF(rows); i++) {
    const char *status = rows[i][1];
    assert_irgate(box, strcmp(status, "pass") != 0, RUN, "m.mlir", "--backend",
                  irg_sandbox_format(box, "faulty:%s", rows[i][0]));
    bool has_run = strcmp(status, "pass") == 0 || strcmp(status, "fail") == 0;
    irg_assert_result(irg_sandbox_result(box, "m"), status, has_run ? "compare" : "execute",
                      rows[i][2]);
  }
  assert_irgate(box, 1, RUN, "m.mlir", "--backend", "faulty:fault=hang", "--timeout", "1");
  assert_string_equal(irg_json_get_text(irg_sandbox_result(box, "m"), "status"), "timeout");
  assert_irgate(box, 2, RUN, "m.mlir", "--backend", "faulty:fault=zero");
  assert_contains(box->err, "unknown fault 'zero'; the faults are none, scale");
}

static void explicit_bounds_replace_the_derived_ones(void **state) {
  irg_sandbox *box = *state;
  irg_write_text("s/m.mlir", model);
  assert_irgate(box, 0, RUN, "s", "--backend", "faulty:fault=scale", "--rtol", "0.011");
  assert_irgate(box, 1, RUN, "s", "--backend", "faulty:fault=scale", "--rtol", "0.009");
  irg_assert_result(irg_sandbox_result(box, "s/m"), "fail", "compare", "not within rtol 0.009");
  assert_irgate(box, 1, RUN, "s", "--backend", "faulty", "--atol", "1e6");
  irg_assert_result(irg_sandbox_result(box, "s/m"), "weak", "compare", "all zeros would pass");

  irg_write_text("s/suite.json",
                 "{\"format\": 1, \"cases\": [{\"path\": \"m.mlir\", \"rtol\": 0.011}]}");
  assert_irgate(box, 0, RUN, "s", "--backend", "faulty:fault=scale");
  assert_irgate(box, 1, RUN, "s", "--backend", "faulty:fault=scale", "--ulp", "4");
  irg_assert_result(irg_sandbox_result(box, "m"), "fail", "compare", "not within ulp 4");
}

static int count_cached(void) {
  irg_strings names = {0};
  irg_error error;
  int count = irg_folder_list(".cache/reference", &names, &error) ? names.count - 1 : 0;
  irg_strings_free(&names);
  return count;
}

// The same program under another build id, as after any change to its code.
static void rebuild(const char *path) {
  static const char note[] = "\3\0\0\0GNU";
  irg_error error;
  irg_text program = {0};
  assert_ok(irg_file_read(IRGATE_PROGRAM, &program, &error), error);
  char *found = memmem(program.data, program.length, note, sizeof note);
  if (!found) irg_test_fail("the program has no build id");
  found[sizeof note] ^= 1;
  assert_ok(irg_file_write(path, &(irg_view){program.data, program.length}, 1, &error), error);
  assert_int_equal(chmod(path, 0755), 0);
  free(program.data);
}

static void another_build_has_entries_of_its_own(void **state) {
  irg_sandbox *box = *state;
  irg_write_text("m.mlir", model);
  assert_irgate(box, 0, RUN, "m.mlir", "--no-cache");
  assert_int_equal(count_cached(), 0);
  for (int i = 0; i < 2; i++) assert_irgate(box, 0, RUN, "m.mlir");
  assert_int_equal(count_cached(), 1);

  rebuild("rebuilt");
  const char *cpu = "plugin:path=" IRGATE_BUILD_DIR "/backends/cpu.so";
  pid_t process = irg_sandbox_start("./rebuilt", IRG_WORDS(RUN, "m.mlir", "--backend", cpu));
  assert_int_equal(irg_sandbox_wait(box, process), 0);
  assert_int_equal(count_cached(), 2);

  setenv("IRGATE_CACHE_DIR", "m.mlir/cannot/be/made", 1);
  assert_irgate(box, 0, RUN, "m.mlir");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      irg_sandbox_test(each_fault_is_caught_and_described),
      irg_sandbox_test(explicit_bounds_replace_the_derived_ones),
      irg_sandbox_test(another_build_has_entries_of_its_own),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
