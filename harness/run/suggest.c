#include "run/suggest.h"

#include <inttypes.h>
#include <string.h>

#include "result/filter.h"

void irg_append_bound_flags(irg_text *words, const irg_case_options *options,
                            const irg_backend_spec *spec) {
  if (options->bounds.given) {
    irg_text_format(words, " %s", irg_bounds_label(options->bounds, "--", " ").text);
  }
  if (options->numerics) {
    irg_text_format(words, " --numerics %s", irg_numerics_named(options->numerics, ",").text);
  }
  if (!spec->numerics) return;
  char *labelled = irg_format("%s=%s", spec->label, irg_numerics_named(spec->numerics, ",").text);
  irg_text_append(words, " --numerics ");
  irg_text_append_shell_word(words, labelled);
  free(labelled);
}

void irg_append_data_flags(irg_text *words, const irg_case_options *data,
                           const irg_backend_spec *spec) {
  if (data->seed) irg_text_format(words, " --seed %" PRIu64, data->seed);
  if (data->dim) irg_text_format(words, " --dim %" PRId64, data->dim);
  irg_append_bound_flags(words, data, spec);
  if (data->input_sets)
    irg_text_format(words, " --input-sets %s", irg_depth_name(data->input_sets));
  if (data->stages) irg_text_format(words, " --stages %s", irg_depth_name(data->stages));
}

static void append_joined(irg_text *words, const char *flag, const char *start, const char *value) {
  char *word = irg_format("%s%s", start, value);
  irg_append_flag(words, flag, word);
  free(word);
}

static void append_supplies(irg_text *words, const irg_case_options *flags,
                            const irg_result *result) {
  const irg_importers *importers = &flags->importers;
  bool is_imported = result->importer || result->phase == IRG_PHASE_READ;
  if (is_imported && importers->has_iree)
    append_joined(words, "importer", importers->iree_bin[0] ? "iree:bin=" : "iree",
                  importers->iree_bin);
  if (is_imported && importers->has_jaxlib)
    append_joined(words, "importer", "xla:python=", importers->python);
  for (int i = 0; flags->parameters[i]; i++)
    irg_append_flag(words, "parameters", flags->parameters[i]);
}

static char *arguments_for(const irg_run_options *options, const irg_source *source,
                           const irg_result *result) {
  irg_text words = {0};
  irg_append_case(&words, source->address, result->case_name + strlen(source->name));
  irg_text_append(&words, " --backend ");
  irg_text_append_shell_word(&words, options->backends[result->backend].text);
  irg_case_options data = irg_options_for_source(&options->cases, source);
  append_supplies(&words, &options->cases, result);
  if (result->oracle && strcmp(result->oracle, "backend") == 0) {
    const irg_backend_spec *oracle = &options->backends[options->oracle];
    if (result->backend != options->oracle) irg_append_flag(&words, "backend", oracle->text);
    irg_append_flag(&words, "oracle", oracle->label);
  }
  irg_append_data_flags(&words, &data, &options->backends[result->backend]);
  if (result->status == IRG_STATUS_TIMEOUT) {
    irg_text_format(&words, " --timeout %g", (double)options->timeout_ns * 1e-9);
  }
  return irg_text_take(&words);
}

void irg_suggest_commands(const irg_run_options *options, const irg_source *source,
                          irg_result *result) {
  if (result->status >= IRG_STATUS_COMPILED) return;
  char *arguments = arguments_for(options, source, result);
  if (!result->reproduce) result->reproduce = irg_format("irgate run %s --no-db", arguments);
  if (result->phase >= IRG_PHASE_COMPILE && result->status < IRG_STATUS_UNSUPPORTED &&
      !result->is_opaque) {
    result->localize = irg_format("irgate localize %s", arguments);
  }
  free(arguments);
}
