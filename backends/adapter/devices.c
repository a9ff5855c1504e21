#include "backends/adapter/devices.h"

#include <string.h>

#include "read/xla/mesh.h"

// Moves behind the next `mark`.
static bool seek(mlir_cursor *text, const char *mark) {
  const char *found = irg_view_find(irg_view_between(text->at, text->end), mark);
  if (found) text->at = found + strlen(mark);
  return found != NULL;
}

// Of the numbers of a list such as `2,1,2`.
static int take_product(mlir_cursor *text) {
  int64_t product = 1;
  do {
    irg_view digits = mlir_take_number(text);
    int64_t number = digits.length ? strtoll(digits.data, NULL, 10) : 1;
    product = IRG_MIN(product * IRG_CLAMP(number, 1, XLA_MOST_DEVICES), XLA_MOST_DEVICES);
  } while (mlir_accept(text, ","));
  return (int)product;
}

// HLO that JAX prints before it compiles has no `num_partitions`, so the shardings must tell.
int irg_submission_device_count(const irg_submission *submission) {
  if (!submission->is_original) return 1;
  mlir_cursor whole = mlir_cursor_on(irg_submission_text(submission));
  int most = 1;
  for (mlir_cursor text = whole; seek(&text, "{devices=[");) {
    int count = take_product(&text);
    most = IRG_MAX(most, count);
  }
  irg_arena arena = {0};
  for (mlir_cursor text = whole; seek(&text, "sdy.mesh");) {
    xla_mesh mesh;
    mlir_take_name(&text, '@');
    mlir_accept(&text, "=");
    if (mlir_accept(&text, "<") && xla_take_mesh(&text, &arena, &mesh))
      most = IRG_MAX(most, mesh.device_count);
  }
  irg_arena_free(&arena);
  return most;
}
