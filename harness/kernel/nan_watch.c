#include "kernel/nan_watch.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>

#include "tensor/access.h"

enum { BLOCK = 512, MOST_SOURCES = 3 };

typedef struct {
  irg_warnings *warnings;
  pthread_mutex_t lock;  // The processes of a grid are threads.
} watch;

static int parts_of(const irg_tensor *tensor) {
  return irg_element_is(tensor->element, IRG_KIND_COMPLEX) ? 2 : 1;
}

static bool holds_nan(const irg_tensor *tensor) {
  int64_t count =
      irg_element_is(tensor->element, IRG_KIND_INEXACT) ? irg_tensor_scalar_count(tensor) : 0;
  for (int64_t first = 0; first < count; first += BLOCK) {
    double values[BLOCK];
    int64_t length = IRG_MIN(count - first, BLOCK);
    irg_tensor_load_reals(tensor, first, length, values);
    int found = 0;
    for (int64_t i = 0; i < length; i++) found |= values[i] != values[i];
    if (found) return true;
  }
  return false;
}

// An operand of an elementwise op may be one scalar for all.
static bool is_nan_at(const irg_tensor *tensor, int64_t element) {
  int parts = parts_of(tensor);
  int64_t first = tensor->count == 1 ? 0 : element * parts;
  return isnan(irg_tensor_number(tensor, first)) ||
         isnan(irg_tensor_number(tensor, first + parts - 1));
}

// Gives how many elements are new NaNs. Only an elementwise op is followed element by element; any
// other is innocent if an operand holds a NaN anywhere.
static int64_t count_new_nans(const irg_op *op, irg_tensor *const *operands,
                              const irg_tensor *result, int64_t *out_first) {
  bool is_elementwise = irg_opcode_has(op->opcode, IRG_TRAIT_ELEMENTWISE);
  for (int i = 0; !is_elementwise && i < op->operand_count; i++) {
    if (holds_nan(operands[i])) return 0;
  }
  int64_t count = 0;
  for (int64_t element = 0; element < result->count; element++) {
    bool is_new = is_nan_at(result, element);
    for (int i = 0; is_new && is_elementwise && i < op->operand_count; i++) {
      is_new = !is_nan_at(operands[i], element);
    }
    if (is_new && count++ == 0) *out_first = element;
  }
  return count;
}

static void describe(const irg_op *op, irg_tensor *const *operands, const irg_tensor *result,
                     int64_t element, irg_text *text) {
  double sources[MOST_SOURCES];
  if (!irg_opcode_has(op->opcode, IRG_TRAIT_ELEMENTWISE) || op->operand_count > MOST_SOURCES)
    return;
  for (int i = 0; i < op->operand_count; i++) {
    if (parts_of(operands[i]) > 1) return;
    sources[i] = irg_tensor_number(operands[i], operands[i]->count == 1 ? 0 : element);
  }
  bool converts = op->opcode == IRG_OP_CONVERT && parts_of(result) == 1;
  irg_describe_nan_source(sources, op->operand_count, converts, result->element, text);
}

static void look(void *context, const irg_op *op, irg_tensor *const *operands,
                 irg_tensor *const *results) {
  watch *self = context;
  for (int i = 0; i < op->result_count; i++) {
    int64_t first = 0;
    int64_t count = holds_nan(results[i]) ? count_new_nans(op, operands, results[i], &first) : 0;
    if (count == 0) continue;
    irg_text text = {0};
    irg_text_format(&text, "%s makes NaN", irg_ops[op->opcode].name);
    describe(op, operands, results[i], first, &text);
    if (results[i]->count > 1) {
      irg_text_format(&text, " (in %" PRId64 " of %" PRId64 " elements, first at %s)", count,
                      results[i]->count, irg_position_label(&results[i]->shape, first).text);
    }
    pthread_mutex_lock(&self->lock);
    irg_warnings_add(self->warnings, op->location, "%s", text.data);
    pthread_mutex_unlock(&self->lock);
    free(text.data);
  }
}

bool irg_run_watching_nans(const irg_reference *reference, const irg_reference_options *options,
                           irg_tensor *const *inputs, irg_tensor **out_outputs,
                           irg_warnings *warnings, irg_error *error) {
  watch self = {warnings, PTHREAD_MUTEX_INITIALIZER};
  irg_reference_options watched = *options;
  watched.watcher = look;
  watched.watcher_context = &self;
  bool ok = irg_reference_run(reference, &watched, inputs, out_outputs, error);
  pthread_mutex_destroy(&self.lock);
  return ok;
}
