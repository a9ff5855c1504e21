#include "run/fetch.h"

#include <inttypes.h>
#include <string.h>

enum { FIRST_POISON = 0xA5, SECOND_POISON = 0x5A };

bool irg_backend_call_ok(irg_backend_code code, const irg_backend_error *report, irg_error *error) {
  if (code == IRG_BACKEND_OK) return true;
  irg_error_set(error, code == IRG_BACKEND_UNSUPPORTED ? IRG_ERROR_UNSUPPORTED : IRG_ERROR_INVALID,
                "%.*s", (int)sizeof report->message,
                report->message[0] ? report->message : "the backend failed and gave no reason");
  if (report->line > 0) error->location = (irg_location){report->line, IRG_MAX(report->column, 0)};
  return false;
}

typedef struct {
  irg_backend_sink sink;  // First, so that `reserve` finds the rest.
  int poison;
  irg_tensor *tensor;
  bool refused;
  irg_error refusal;
} poisoned_sink;

static bool read_shape(int32_t rank, const int64_t *dims, irg_shape *out_shape) {
  IRG_TRY(rank >= 0 && rank <= IRG_MAX_RANK && (dims || rank == 0));
  for (int d = 0; d < rank; d++) irg_shape_append(out_shape, dims[d]);
  return irg_shape_is_sane(out_shape) && irg_shape_is_static(out_shape);
}

static void *reserve(irg_backend_sink *sink, int32_t element, int32_t rank, const int64_t *dims) {
  poisoned_sink *target = (poisoned_sink *)sink;
  irg_tensors_release(&target->tensor, 1);
  irg_shape shape = {0};
  if (element >= 0 && element < IRG_ELEMENT_COUNT && read_shape(rank, dims, &shape)) {
    target->tensor = irg_tensor_new(element, &shape, &target->refusal);
  } else {
    irg_fail(&target->refusal, "its type or shape is impossible");
  }
  target->refused = !target->tensor;
  if (target->refused) return NULL;
  return memset(target->tensor->data, target->poison, irg_tensor_bytes(target->tensor));
}

static irg_fetch_outcome fetch_over(int poison, const irg_backend_table *table, void *executable,
                                    int index, irg_tensor **out_tensor, irg_error *error) {
  poisoned_sink target = {.sink = {sizeof target.sink, reserve}, .poison = poison};
  irg_backend_error report = {.size = sizeof report};
  irg_backend_code code = table->fetch(executable, index, &target.sink, &report);
  *out_tensor = target.tensor;
  if (target.refused) {
    irg_fail(error, "output %d: %s", index, target.refusal.message);
    return IRG_FETCH_REFUSED;
  }
  if (!irg_backend_call_ok(code, &report, error)) return IRG_FETCH_REFUSED;
  if (target.tensor) return IRG_FETCH_WHOLE;
  irg_fail(error, "the backend wrote nothing to output %d", index);
  return IRG_FETCH_DEFECTIVE;
}

static bool is_unwritten(const irg_tensor *first, const irg_tensor *second, int64_t position) {
  const unsigned char *a = (const unsigned char *)irg_tensor_at(first, position);
  const unsigned char *b = (const unsigned char *)irg_tensor_at(second, position);
  for (int i = 0; i < irg_element_bytes(first->element); i++) {
    if (a[i] == FIRST_POISON && b[i] == SECOND_POISON) return true;
  }
  return false;
}

static bool check_same(const irg_tensor *first, const irg_tensor *second, int index,
                       irg_error *error) {
  bool same_type =
      first->element == second->element && irg_shape_equal(&first->shape, &second->shape);
  if (same_type && memcmp(first->data, second->data, irg_tensor_bytes(first)) == 0) return true;
  int64_t unwritten = 0;
  int64_t earliest = 0;
  for (int64_t position = 0; same_type && position < first->count; position++) {
    if (is_unwritten(first, second, position) && unwritten++ == 0) earliest = position;
  }
  if (unwritten == 0) {
    return irg_fail(error, "output %d changed between two fetches of one execution", index);
  }
  if (unwritten == first->count) {
    return irg_fail(error, "the backend wrote nothing to output %d (%s)", index,
                    irg_tensor_label(first).text);
  }
  return irg_fail(error,
                  "the backend left %" PRId64 " of the %" PRId64
                  " elements of output %d (%s) unwritten, the first at %s",
                  unwritten, first->count, index, irg_tensor_label(first).text,
                  irg_position_label(&first->shape, earliest).text);
}

irg_fetch_outcome irg_fetch_output(const irg_backend_table *table, void *executable, int index,
                                   irg_tensor **out_tensor, irg_error *error) {
  irg_tensor *again = NULL;
  irg_fetch_outcome outcome = fetch_over(FIRST_POISON, table, executable, index, out_tensor, error);
  if (outcome == IRG_FETCH_WHOLE) {
    outcome = fetch_over(SECOND_POISON, table, executable, index, &again, error);
  }
  if (outcome == IRG_FETCH_WHOLE && !check_same(*out_tensor, again, index, error)) {
    outcome = IRG_FETCH_DEFECTIVE;
  }
  irg_tensor_release(again);
  return outcome;
}
