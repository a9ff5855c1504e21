#include "case/describe.h"

#include <inttypes.h>
#include <string.h>

#include "base/sha256.h"
#include "ir/print.h"

typedef IRG_VECTOR(irg_view) views;

// With `later`, its data is only listed there.
static void hash_tensor(struct sha256_ctx *hash, const irg_tensor *tensor, views *later) {
  irg_hash_text(hash, tensor ? irg_tensor_label(tensor).text : "absent");
  if (!tensor || !tensor->count) return;
  if (later) {
    IRG_PUSH(*later, (irg_view){tensor->data, irg_tensor_bytes(tensor)});
  } else {
    sha256_update(hash, irg_tensor_bytes(tensor), tensor->data);
  }
}

static void hash_check(struct sha256_ctx *hash, const irg_check *check) {
  char *rule = irg_format("check %d %d %d %a %a %" PRIu64 " %" PRIu64, check->rule,
                          check->actual_output, check->expected ? -1 : check->expected_output,
                          check->atol, check->rtol, check->min_ulp, check->max_ulp);
  irg_hash_text(hash, rule);
  free(rule);
  if (check->expected) hash_tensor(hash, check->expected, NULL);
}

static void hash_case(const irg_program *program, irg_tensor *const *inputs,
                      irg_tensor *const *stored, const char *settings, views *later,
                      char out_hex[IRG_FINGERPRINT_SIZE]) {
  struct sha256_ctx hash;
  sha256_init(&hash);
  irg_text text = {0};
  irg_print_program(program->main, false, &text);
  irg_hash_text(&hash, text.data);
  free(text.data);
  for (int i = 0; i < program->inputs.count; i++) hash_tensor(&hash, inputs[i], later);
  for (int i = 0; i < program->checks.count; i++) hash_check(&hash, &program->checks.items[i]);
  for (int i = 0; stored && i < program->result_count; i++) hash_tensor(&hash, stored[i], later);
  if (later) irg_hash_in_pieces(&hash, later->items, later->count);
  if (settings[0]) irg_hash_text(&hash, settings);
  irg_hash_finish(&hash, out_hex);
}

void irg_fingerprint(const irg_program *program, irg_tensor *const *inputs,
                     irg_tensor *const *stored, const char *settings,
                     char out_hex[IRG_FINGERPRINT_SIZE]) {
  hash_case(program, inputs, stored, settings, NULL, out_hex);
}

void irg_cache_key(const irg_program *program, irg_tensor *const *inputs, irg_tensor *const *stored,
                   const char *settings, char out_hex[IRG_FINGERPRINT_SIZE]) {
  views data = {0};
  hash_case(program, inputs, stored, settings, &data, out_hex);
  free(data.items);
}

typedef struct {
  const irg_function *function;
  bool seen[IRG_OP_COUNT][IRG_ELEMENT_COUNT];
} census;

static void count_value(census *self, const irg_op *op, irg_value value) {
  const irg_type *type = self->function->types[value];
  if (type->kind == IRG_TYPE_TENSOR) self->seen[op->opcode][type->element] = true;
}

// An op works on the type of its first operand, unless that only steers it. Those that change the
// type work on both.
static bool count_op(const irg_op *op, void *context) {
  census *self = context;
  irg_opcode code = op->opcode;
  bool by_result = !op->operand_count || code == IRG_OP_SELECT || code == IRG_OP_DYNAMIC_IOTA ||
                   irg_opcode_has(code, IRG_TRAIT_PASSES);
  bool converts = code == IRG_OP_CONVERT || code == IRG_OP_BITCAST_CONVERT;
  for (int k = 0; (by_result || converts) && k < op->result_count; k++) {
    count_value(self, op, op->first_result + k);
  }
  if (!by_result) count_value(self, op, op->operands[0]);
  return true;
}

irg_op_use *irg_list_op_uses(const irg_function *function, int *out_count) {
  census self = {.function = function};
  irg_region_walk(&function->body, count_op, &self);
  IRG_VECTOR(irg_op_use) uses = {0};
  for (int opcode = 0; opcode < IRG_OP_COUNT; opcode++) {
    for (int element = 0; element < IRG_ELEMENT_COUNT; element++) {
      if (!self.seen[opcode][element]) continue;
      IRG_PUSH(uses, (irg_op_use){(irg_opcode)opcode, (irg_element)element});
    }
  }
  *out_count = uses.count;
  return uses.items;
}
