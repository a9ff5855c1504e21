// Runs the sections of testdata/faults.txt, whose head says how they are written.
#include "base/testing.h"

#include <glob.h>
#include <stdio.h>

#include "base/file.h"
#include "kernel/ops/ops.h"
#include "kernel/overflow.h"

#define FAULTS IRGATE_SOURCE_DIR "/harness/kernel/testdata/faults.txt"

// A section starts at line 16.
static const char head[] =
    "#mirror = affine_map<(d0) -> (127 - d0)>\n"
    "\"func.func\"() <{sym_name = \"test\"}> ({\n"
    "%t = \"gpu.thread_id\"() <{dimension = #gpu<dim x>}> : () -> index\n"
    "%w = \"gpu.subgroup_id\"() : () -> index\n"
    "%l = \"gpu.lane_id\"() : () -> index\n"
    "%c0 = \"arith.constant\"() <{value = 0 : index}> : () -> index\n"
    "%c1 = \"arith.constant\"() <{value = 1 : index}> : () -> index\n"
    "%c64 = \"arith.constant\"() <{value = 64 : index}> : () -> index\n"
    "%c127 = \"arith.constant\"() <{value = 127 : index}> : () -> index\n"
    "%c128 = \"arith.constant\"() <{value = 128 : index}> : () -> index\n"
    "%x = \"arith.uitofp\"(%t) : (index) -> f32\n"
    "%in = \"hal.interface.binding.subspan\"() {binding = 0, descriptor_flags = 1} : () -> "
    "memref<256xf32, 1>\n"
    "%out = \"hal.interface.binding.subspan\"() {binding = 1} : () -> memref<128xf32, 1>\n"
    "%lds = \"memref.alloc\"() : () -> memref<128xf32, 3>\n"
    "\n";
static const char tail[] =
    "\"func.return\"() : () -> ()\n"
    "}) {gpu.known_block_size = array<i32: 128, 1, 1>} : () -> ()\n";
static const char launch_text[] =
    "{\"inputs\": [{\"binding\": 0, \"value\": \"\"}],"
    " \"outputs\": [{\"binding\": 1, \"type\": \"128xf32\"}]}";

static void append_with_types(irg_view text, irg_text *kernel) {
  while (text.length) {
    if (irg_view_consume(&text, "GLOBAL")) {
      irg_text_append(kernel, "memref<128xf32, 1>");
    } else if (irg_view_consume(&text, "SHARED")) {
      irg_text_append(kernel, "memref<128xf32, 3>");
    } else {
      irg_text_append_view(kernel, (irg_view){text.data++, 1});
      text.length--;
    }
  }
}

static void list_warnings(const char *kind, irg_warnings *warnings, irg_text *report) {
  for (int i = 0; i < warnings->count; i++) {
    irg_text_format(report, "%d %s: %s\n", warnings->items[i].location.line, kind,
                    warnings->items[i].message);
  }
  free(warnings->items);
}

static bool run(const irg_dispatch *dispatch, irg_warnings *warnings, irg_error *error) {
  float values[128];
  for (int i = 0; i < 128; i++) values[i] = (float)i;
  irg_tensor *input = irg_tensor_borrow(IRG_F32, &(irg_shape){1, {128}}, values);
  irg_tensor *output = NULL;
  json_t *document = json_loads(launch_text, 0, NULL);
  irg_launch launch;
  bool ok = irg_launch_parse(document, &launch, error) &&
            irg_launch_check(&launch, dispatch, &input, error) &&
            irg_launch_run(&launch, dispatch, &input, 0, &output, warnings, error);
  irg_launch_free(&launch);
  json_decref(document);
  irg_tensor_release(input);
  irg_tensor_release(output);
  return ok;
}

// A line for each thing that is reported, as "LINE KIND: MESSAGE".
static char *report_on(const irg_text *kernel) {
  irg_dispatch_site site = {{kernel->data, kernel->length}, strchr(head, '"') - head, .line = 2};
  irg_text report = {0};
  irg_warnings of_run = {0}, of_inspection = {0};
  irg_error error;
  irg_dispatch *dispatch = irg_dispatch_read(&site, &error);
  if (dispatch) irg_find_dispatch_overflows(dispatch, &of_inspection);
  if (!dispatch || !run(dispatch, &of_run, &error)) {
    irg_text_format(&report, "%d %s: %s\n", error.location.line,
                    error.kind == IRG_ERROR_UNSUPPORTED ? "unsupported" : "error", error.message);
  }
  list_warnings("warning", &of_run, &report);
  list_warnings("inspect", &of_inspection, &report);
  irg_dispatch_free(dispatch);
  return irg_text_take(&report);
}

static bool is_as_expected(const char *kernel, const char *report) {
  const char *comment = strstr(kernel, "  // ");
  if (!comment) return !*report;
  int line = 1;
  for (const char *c = kernel; c < comment; c++) line += *c == '\n';
  irg_view rest = irg_view_of(comment + strlen("  // "));
  irg_view kind = irg_view_split(&rest, ' ');
  irg_view words = irg_view_split(&rest, '\n');
  char start[64];
  snprintf(start, sizeof start, "%d %.*s", line, IRG_VIEW_ARGS(kind));
  return irg_view_starts_with(irg_view_of(report), start) &&
         memmem(report, strlen(report), words.data, words.length) && !strchr(report, '\n')[1];
}

static void each_section_reports_what_it_says(void **state) {
  (void)state;
  static const char split[] = "// -----\n";
  irg_text file;
  irg_error error;
  assert_ok(irg_file_read_text(FAULTS, &file, &error), error);
  int sections = 0, wrong = 0;
  for (const char *next = strstr(file.data, split); next; sections++) {
    const char *body = next + strlen(split);
    next = strstr(body, split);
    irg_text kernel = {0};
    irg_text_append(&kernel, head);
    append_with_types(irg_view_between(body, next ? next : file.data + file.length), &kernel);
    irg_text_append(&kernel, tail);
    char *report = report_on(&kernel);
    if (!is_as_expected(kernel.data, report)) {
      fprintf(stderr, "%s\ngave: %s\n", kernel.data + strlen(head), report);
      wrong++;
    }
    free(report);
    free(kernel.data);
  }
  free(file.data);
  assert_true(sections > 0);
  assert_int_equal(wrong, 0);
}

static void every_op_has_a_test(void **state) {
  (void)state;
  glob_t files;
  assert_int_equal(glob(IRGATE_SOURCE_DIR "/suites/kernels/*/model.mlir", 0, NULL, &files), 0);
  irg_text all;
  irg_error error;
  assert_ok(irg_file_read_text(FAULTS, &all, &error), error);
  for (size_t i = 0; i < files.gl_pathc; i++) {
    irg_text model;
    assert_ok(irg_file_read_text(files.gl_pathv[i], &model, &error), error);
    irg_text_append(&all, model.data);
    free(model.data);
  }
  int missing = 0;
  for (int i = 0; gpu_op_at(i); i++) {
    char quoted[80];
    snprintf(quoted, sizeof quoted, "\"%s\"(", gpu_op_at(i)->name);
    if (strstr(all.data, quoted)) continue;
    print_error("%s has no test: add one in suites/generate/kernels\n", gpu_op_at(i)->name);
    missing++;
  }
  free(all.data);
  globfree(&files);
  assert_int_equal(missing, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_section_reports_what_it_says),
      cmocka_unit_test(every_op_has_a_test),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
