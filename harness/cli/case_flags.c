#include "cli/case_flags.h"

bool irg_data_flags(const irg_arguments *arguments, irg_case_options *options, irg_error *error) {
  int64_t seed = 0;
  IRG_TRY(irg_flag_integer(arguments, "seed", 0, INT64_MAX, &seed, error));
  options->seed = seed;
  return irg_flag_integer(arguments, "dim", 1, INT32_MAX, &options->dim, error);
}

bool irg_case_flags(const irg_arguments *arguments, irg_case_options *out_options,
                    irg_error *error) {
  *out_options = (irg_case_options){.uses_cache = !irg_flag_text(arguments, "no-cache", NULL)};
  for (int i = 0; i < arguments->flag_names.count; i++) {
    const char *name = arguments->flag_names.items[i];
    if (!irg_bounds_has_key(name) ||
        irg_bounds_parse(&out_options->bounds, name, arguments->flag_values.items[i], error)) {
      continue;
    }
    irg_error cause = *error;
    return irg_fail(error, "--%s", cause.message);
  }
  return irg_data_flags(arguments, out_options, error);
}

bool irg_timeout_flag(const irg_arguments *arguments, int64_t *out_ns, irg_error *error) {
  const char *text = irg_flag_text(arguments, "timeout", "300");
  char *end = NULL;
  double seconds = strtod(text, &end);
  if (*end || !(seconds >= 1e-3 && seconds <= 1e9)) {
    return irg_fail(error, "--timeout takes a number of seconds, at least 0.001, not '%s'", text);
  }
  *out_ns = (int64_t)(seconds * 1e9);
  return true;
}
