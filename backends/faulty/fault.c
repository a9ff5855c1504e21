#include "backends/faulty/fault.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const kind_names[FAULT_KIND_COUNT] = {
    "none", "scale",       "zeros", "nan",   "drop_tail", "swap",
    "bf16", "fp8_flavour", "nudge", "crash", "hang",      "slow",
};

static bool parse_kind(const char *name, planted_fault *fault, irg_error *error) {
  for (fault->kind = FAULT_NONE; fault->kind < FAULT_KIND_COUNT; fault->kind++) {
    if (strcmp(name, kind_names[fault->kind]) == 0) return true;
  }
  irg_text names = {0};
  for (int i = 0; i < FAULT_KIND_COUNT; i++) {
    irg_text_format(&names, "%s%s", i ? ", " : "", kind_names[i]);
  }
  irg_fail(error, "unknown fault '%s'; the faults are %s", name, names.data);
  free(names.data);
  return false;
}

// Any dialect's prefix will do, since the program is in ours by now.
static irg_opcode opcode_named(const char *name) {
  const char *dot = strrchr(name, '.');
  if (dot) name = dot + 1;
  if (strcmp(name, "dot") == 0) return IRG_OP_DOT_GENERAL;
  irg_opcode opcode = 0;
  while (opcode < IRG_OP_COUNT && strcmp(name, irg_opcode_name(opcode)) != 0) opcode++;
  return opcode;
}

static bool parse_number(const char *key, const char *value, int least, int *out_number,
                         irg_error *error) {
  int64_t number = 0;
  bool ok = irg_parse_integer(value, least, INT32_MAX, &number);
  *out_number = (int)number;
  return ok || irg_fail(error, "%s must be a whole number from %d, not '%s'", key, least, value);
}

static bool parse_option(const char *key, const char *value, planted_fault *fault,
                         irg_error *error) {
  if (strcmp(key, "fault") == 0) return parse_kind(value, fault, error);
  if (strcmp(key, "op") == 0) {
    fault->names_op = true;
    fault->opcode = opcode_named(value);
    return value[0] || irg_fail(error, "op needs a name, such as dot_general");
  }
  if (strcmp(key, "line") == 0) return parse_number(key, value, 1, &fault->line, error);
  if (strcmp(key, "result") == 0) return parse_number(key, value, 0, &fault->result, error);
  if (strcmp(key, "changes") == 0) {
    fault->required = strcmp(value, "bits") == 0 ? FAULT_CHANGES_BITS : FAULT_CHANGES_TRUTH;
    return fault->required == FAULT_CHANGES_BITS || strcmp(value, "truth") == 0 ||
           irg_fail(error, "changes is 'bits' or 'truth', not '%s'", value);
  }
  if (strcmp(key, "factor") == 0) {
    char *end = NULL;
    fault->factor = strtod(value, &end);
    return (!*end && isnormal(fault->factor)) ||
           irg_fail(error, "factor must be a number other than 0, not '%s'", value);
  }
  return irg_fail(
      error, "unknown option '%s': faulty takes fault, op, line, result, factor and changes", key);
}

bool fault_parse(const irg_backend_options *options, planted_fault *out_fault, irg_error *error) {
  *out_fault = (planted_fault){.result = -1};
  for (size_t i = 0; i < options->count; i++) {
    IRG_TRY(parse_option(options->keys[i], options->values[i], out_fault, error));
  }
  fault_kind kind = out_fault->kind;
  if (out_fault->factor == 0 || kind == FAULT_SCALE || kind == FAULT_NUDGE) return true;
  if (kind != FAULT_SLOW) return irg_fail(error, "factor goes with scale, nudge and slow only");
  return out_fault->factor >= 1 ||
         irg_fail(error, "the factor of fault=slow must be at least 1: 1.1 is 10%% slower");
}
