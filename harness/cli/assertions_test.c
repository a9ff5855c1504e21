// What a module asserts or assumes: data that breaks it is reported, and generated data keeps to
// it.
#include "cli/testing/sandbox.h"

#include "tensor/data_file.h"

// %tokens has four elements for each of two or three %pages, which must be rows of %cache.
static void write_paged_module(void) {
  irg_write_text(
      "a.mlir",
      "util.func public @main(%tokens: !hal.buffer_view, %pages: !hal.buffer_view,\n"
      "                       %unread: !hal.buffer_view) -> (tensor<?xi32>, tensor<?xi32>, "
      "tensor<6xi32>) {\n"
      "  %n = hal.buffer_view.dim<%tokens : !hal.buffer_view>[0] : index\n"
      "  %t = hal.tensor.import %tokens : !hal.buffer_view -> tensor<?xi32>{%n}\n"
      "  %m = hal.buffer_view.dim<%pages : !hal.buffer_view>[0] : index\n"
      "  %p = hal.tensor.import %pages : !hal.buffer_view -> tensor<?xi32>{%m}\n"
      "  %few = util.assume.int %m<umin = 2, umax = 3> : index\n"
      "  %c4 = arith.constant 4 : index\n"
      "  %length = arith.muli %few, %c4 : index\n"
      "  %tied = flow.tensor.tie_shape %t : tensor<?xi32>{%length}\n"
      "  %six = arith.constant 6 : i32\n"
      "  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>]} ins(%p : tensor<?xi32>) {\n"
      "  ^bb0(%page: i32):\n"
      "    %fits = arith.cmpi ult, %page, %six : i32\n"
      "    cf.assert %fits, \"no such page\"\n"
      "    linalg.yield\n"
      "  }\n"
      "  %cache = arith.constant dense<-1> : tensor<6xi32>\n"
      "  %new = iree_linalg_ext.scatter dimension_map = [0] unique_indices(true)\n"
      "      ins(%p, %p : tensor<?xi32>, tensor<?xi32>) outs(%cache : tensor<6xi32>) {\n"
      "  ^bb0(%update: i32, %old: i32):\n"
      "    iree_linalg_ext.yield %update : i32\n"
      "  } -> tensor<6xi32>\n"
      "  util.return %tied, %p, %new : tensor<?xi32>, tensor<?xi32>, tensor<6xi32>\n"
      "}\n");
}

static void data_that_a_module_rules_out_is_reported(void **state) {
  irg_sandbox *box = *state;
  write_paged_module();
  assert_irgate(box, 0, "exec", "a.mlir", "--input", "8xi32=1", "--input", "2xi32=5 0", "--input",
                "2xf32=1 2");
  assert_contains(box->out, "6xi32=0 -1 -1 -1 -1 5\n");
  assert_irgate(box, 2, "exec", "a.mlir", "--input", "8xi32=1", "--input", "2xi32=6 0");
  assert_contains(box->err, "a.mlir:15:5: error: ");
  assert_contains(box->err, "the assertion fails on this data");
  assert_contains(box->err, "no such page");
  assert_irgate(box, 2, "exec", "a.mlir", "--input", "4xi32=1", "--input", "1xi32=0");
  assert_contains(box->err, "the assumption is false on this data: the value is 1");
  assert_irgate(box, 2, "exec", "a.mlir", "--input", "7xi32=1", "--input", "2xi32=5 0");
  assert_contains(box->err, "a size of this data is 7, but the module ties it to 8");
}

static void generated_data_keeps_to_sizes_ranges_and_uniqueness(void **state) {
  irg_sandbox *box = *state;
  write_paged_module();
  for (int seed = 0; seed < 8; seed++) {
    assert_irgate(box, 0, "exec", "a.mlir", "--dim", "100", "--seed",
                  irg_sandbox_format(box, "%d", seed), "--output-dir",
                  irg_sandbox_format(box, "out%d", seed));
    assert_contains(box->out, "output 0: 12xi32=");
    irg_error error;
    irg_tensor *cache =
        irg_data_read(irg_sandbox_format(box, "out%d/output_2.npy", seed), IRG_I32, NULL, &error);
    assert_ok(cache, error);
    int written = 0;
    for (int i = 0; i < cache->count; i++) written += ((int32_t *)cache->data)[i] == i;
    assert_int_equal(written, 3);
    irg_tensor_release(cache);
  }
}

// No result needs the scatter, but a compiler that gets this text runs it.
static void indices_of_a_write_to_an_argument_are_valid_too(void **state) {
  irg_sandbox *box = *state;
  irg_write_text(
      "a.mlir",
      "util.func public @main(%p: tensor<2xi32>, %view: !hal.buffer_view) -> tensor<2xi32> {\n"
      "  %n = hal.buffer_view.dim<%view : !hal.buffer_view>[0] : index\n"
      "  %cache = hal.tensor.import %view : !hal.buffer_view -> tensor<?xi32>{%n}\n"
      "  %two = util.assume.int %n<umax = 2> : index\n"
      "  %new = iree_linalg_ext.scatter dimension_map = [0] unique_indices(true)\n"
      "      ins(%p, %p : tensor<2xi32>, tensor<2xi32>) outs(%cache : tensor<?xi32>) {\n"
      "  ^bb0(%update: i32, %old: i32):\n"
      "    iree_linalg_ext.yield %update : i32\n"
      "  } -> tensor<?xi32>\n"
      "  %kept = hal.tensor.alias %new : tensor<?xi32>{%n} to %view : !hal.buffer_view\n"
      "  util.return %p : tensor<2xi32>\n"
      "}\n");
  assert_irgate(box, 0, "exec", "a.mlir");
  assert_true(strstr(box->out, "2xi32=0 1\n") || strstr(box->out, "2xi32=1 0\n"));
}

static void a_view_that_is_only_returned_keeps_its_bytes(void **state) {
  irg_sandbox *box = *state;
  irg_write_doubling_case(box, "a", 3);
  irg_write_text("a/model.mlir",
                 "util.func public @main(%x: !hal.buffer_view) -> !hal.buffer_view {\n"
                 "  util.return %x : !hal.buffer_view\n}\n");
  assert_irgate(box, 1, "run", "a", "--no-db", "--no-bench");
  assert_contains(box->out, "output 0 (12xi8)");
  assert_irgate(box, 0, "exec", "a");
  assert_contains(box->out, "12xi8=0 0 -128 63 ");
}

static void a_view_that_is_only_written_has_the_type_of_what_is_written(void **state) {
  irg_sandbox *box = *state;
  irg_write_text(
      "a.mlir",
      "util.func public @main(%x: tensor<3x5xf32>, %out: !hal.buffer_view) -> tensor<3x5xf32> {\n"
      "  %y = hal.tensor.alias %x : tensor<3x5xf32> to %out : !hal.buffer_view\n"
      "  util.return %y : tensor<3x5xf32>\n}\n");
  assert_irgate(box, 0, "convert", "a.mlir", "--lifted");
  assert_contains(box->out, "%1: tensor<3x5xf32>)");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      irg_sandbox_test(data_that_a_module_rules_out_is_reported),
      irg_sandbox_test(generated_data_keeps_to_sizes_ranges_and_uniqueness),
      irg_sandbox_test(indices_of_a_write_to_an_argument_are_valid_too),
      irg_sandbox_test(a_view_that_is_only_returned_keeps_its_bytes),
      irg_sandbox_test(a_view_that_is_only_written_has_the_type_of_what_is_written),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
