#include "cli/case_flags.h"

#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/subprocess.h"

void irg_offer_importer(irg_importers *importers, const irg_backend_spec *spec) {
  bool is_iree = strcmp(spec->kind, "iree") == 0;
  bool *has = is_iree ? &importers->has_iree : &importers->has_jaxlib;
  if (*has || (!is_iree && strcmp(spec->kind, "xla") != 0)) return;
  const char *place = is_iree ? "" : "python3";
  for (int i = 0; i < spec->keys.count; i++) {
    if (strcmp(spec->keys.items[i], is_iree ? "bin" : "python") == 0) place = spec->values.items[i];
  }
  (void)snprintf(is_iree ? importers->iree_bin : importers->python, IRG_IMPORTER_PATH_SIZE, "%s",
                 place);
  *has = true;
}

static bool check_importer(const irg_importers *importers, const irg_backend_spec *spec,
                           irg_error *error) {
  bool is_iree = strcmp(spec->kind, "iree") == 0;
  if (!is_iree && strcmp(spec->kind, "xla") != 0)
    return irg_fail(error, "an importer is an iree or an xla, as in iree:bin=venv/bin");
  if (is_iree ? importers->has_iree : importers->has_jaxlib)
    return irg_fail(error, "give one importer of each kind");
  irg_importers own = {0};
  irg_offer_importer(&own, spec);
  char *tool = !is_iree          ? irg_duplicate(own.python)
               : own.iree_bin[0] ? irg_path_join(own.iree_bin, "iree-compile")
                                 : irg_duplicate("iree-compile");
  char *found = irg_find_executable(tool);
  bool ok = found || irg_fail(error, "there is no program %s", tool);
  free(found);
  free(tool);
  return ok;
}

static bool importer_flags(const irg_arguments *arguments, irg_importers *importers,
                           irg_error *error) {
  irg_words values = irg_flag_values(arguments, "importer");
  bool ok = true;
  for (int i = 0; ok && i < values.count; i++) {
    irg_backend_spec spec;
    ok = (irg_backend_spec_parse(values.items[i], &spec, error) &&
          check_importer(importers, &spec, error)) ||
         irg_fail_within(error, "--importer %s", values.items[i]);
    if (ok) irg_offer_importer(importers, &spec);
    irg_backend_spec_free(&spec);
  }
  free(values.items);
  return ok;
}

static bool parameters_flags(const irg_arguments *arguments, irg_case_options *options,
                             irg_error *error) {
  irg_words values = irg_flag_values(arguments, "parameters");
  bool ok = values.count <= IRG_MOST_ARCHIVES ||
            irg_fail(error, "give --parameters at most %d times", IRG_MOST_ARCHIVES);
  for (int i = 0; ok && i < values.count; i++) {
    const char *file = irg_parameters_file(options->parameters[i] = values.items[i]);
    if (strstr(file, "://")) {
      ok = irg_fail(error, "--parameters takes no URL: pin it in a manifest, by its SHA-256");
    } else if (!irg_path_exists(file)) {
      ok = irg_fail(error, "--parameters %s: there is no such file", values.items[i]);
    }
  }
  free(values.items);
  return ok;
}

bool irg_data_flags(const irg_arguments *arguments, irg_case_options *options, irg_error *error) {
  int64_t seed = 0;
  IRG_TRY(irg_flag_integer(arguments, "seed", 0, INT64_MAX, &seed, error));
  options->seed = seed;
  return irg_flag_integer(arguments, "dim", 1, INT32_MAX, &options->dim, error) &&
         importer_flags(arguments, &options->importers, error) &&
         parameters_flags(arguments, options, error) &&
         irg_timeout_flag(arguments, &options->importers.timeout_ns, error);
}

static bool depth_flag(const irg_arguments *arguments, const char *name, irg_depth *out_depth,
                       irg_error *error) {
  if (irg_depth_parse(irg_flag_text(arguments, name, "auto"), out_depth, error)) return true;
  irg_error cause = *error;
  return irg_fail(error, "--%s %s", name, cause.message);
}

// Reads the values that have a label into their `specs`, or else those without into `unlabelled`.
static bool numerics_flags(const irg_arguments *arguments, irg_backend_spec *specs, int count,
                           irg_numerics *unlabelled, irg_error *error) {
  irg_words values = irg_flag_values(arguments, "numerics");
  bool ok = true;
  for (int i = 0; ok && i < values.count; i++) {
    const char *value = values.items[i], *equals = strchr(value, '=');
    if (!equals == !unlabelled) continue;
    irg_view label = {value, equals ? (size_t)(equals - value) : 0};
    irg_numerics *numerics = unlabelled;
    for (int k = 0; k < count; k++) {
      if (irg_view_is(label, specs[k].label)) numerics = &specs[k].numerics;
    }
    ok = numerics ? irg_numerics_parse(irg_view_of(equals ? equals + 1 : value), numerics, error)
                  : irg_fail(error, "no backend is labelled '%.*s'", IRG_VIEW_ARGS(label));
    if (!ok) irg_fail_within(error, "--numerics %s", value);
  }
  free(values.items);
  return ok;
}

bool irg_labelled_numerics_flags(const irg_arguments *arguments, irg_backend_spec *specs, int count,
                                 irg_error *error) {
  return numerics_flags(arguments, specs, count, NULL, error);
}

bool irg_case_flags(const irg_arguments *arguments, irg_case_options *out_options,
                    irg_error *error) {
  *out_options = (irg_case_options){.uses_cache = !irg_flag_text(arguments, "no-cache", NULL)};
  out_options->importers.skips_cache = !out_options->uses_cache;
  for (int i = 0; i < arguments->flag_names.count; i++) {
    const char *name = arguments->flag_names.items[i];
    if (!irg_bounds_has_key(name) ||
        irg_bounds_parse(&out_options->bounds, name, arguments->flag_values.items[i], error)) {
      continue;
    }
    irg_error cause = *error;
    return irg_fail(error, "--%s", cause.message);
  }
  return numerics_flags(arguments, NULL, 0, &out_options->numerics, error) &&
         depth_flag(arguments, "input-sets", &out_options->input_sets, error) &&
         depth_flag(arguments, "stages", &out_options->stages, error) &&
         irg_data_flags(arguments, out_options, error);
}

bool irg_timeout_flag(const irg_arguments *arguments, int64_t *out_ns, irg_error *error) {
  double seconds = 300;
  IRG_TRY(irg_flag_number(arguments, "timeout", "seconds", 1e-3, &seconds, error));
  *out_ns = (int64_t)(seconds * 1e9);
  return true;
}
