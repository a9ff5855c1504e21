// irgate convert
#include "base/file.h"
#include "cli/case_flags.h"
#include "cli/overwrite.h"
#include "cli/selection.h"
#include "ir/decompose.h"
#include "ir/print.h"
#include "ir/program.h"
#include "reports/format/console.h"

static bool lacks_weights(const irg_program *program) {
  for (int i = 0; i < program->inputs.count; i++) {
    if (program->inputs.items[i].role == IRG_INPUT_ELIDED) return true;
  }
  return false;
}

// They are the weights that `run` and `exec` generate from the same seed.
static bool embed_generated_weights(const irg_case_file *file, const irg_case_entry *entry,
                                    const irg_case_options *options, irg_program *program,
                                    irg_error *error) {
  irg_case *test = irg_case_load(file, entry, options, error);
  const irg_prepared *prepared = test ? irg_case_prepare(test, error) : NULL;
  if (prepared) {
    irg_program_embed_data(program, prepared->inputs);
    if (lacks_weights(irg_case_program(test)))
      irg_warn(irg_phrase_of("The module's elided weights are generated, from seed %llu.",
                             (unsigned long long)options->seed)
                   .text);
  }
  if (test) irg_case_free(test);
  return prepared;
}

static bool convert_entry(const irg_arguments *arguments, const irg_case_file *file,
                          const irg_case_options *options, irg_program *program, irg_error *error) {
  irg_case_entry entry;
  IRG_TRY(irg_select_function(arguments, file, &entry, error));
  const irg_found_module *found = &file->document.modules.items[entry.module];
  if (file->import.failure) {
    *error = *file->import.failure;
    return false;
  }
  if (!entry.function) *error = *found->failure;
  if (!entry.function || !irg_program_extract(found->module, entry.function, program, error) ||
      !irg_make_stablehlo(program->module, program->module->functions.items[0],
                          irg_flag_text(arguments, "for-iree", NULL), error)) {
    irg_document_explain(&file->document, error);
    return false;
  }
  if (irg_flag_text(arguments, "lifted", NULL)) return true;
  if (lacks_weights(program) && !irg_flag_text(arguments, "keep-elided", NULL)) {
    return embed_generated_weights(file, &entry, options, program, error);
  }
  irg_program_embed_data(program, NULL);
  return true;
}

static bool write_module(const irg_arguments *arguments, const char *path,
                         const irg_program *program, irg_error *error) {
  irg_text text = {0};
  bool for_iree = irg_flag_text(arguments, "for-iree", NULL);
  bool with_locations = irg_flag_text(arguments, "lifted", NULL);
  (for_iree ? irg_print_for_iree : irg_print_program)(program->main, with_locations, &text);
  irg_view parts[] = {irg_view_of("module {\n"), {text.data, text.length}, irg_view_of("}\n")};
  bool ok = irg_file_write(path, parts, IRG_COUNT_OF(parts), error);
  free(text.data);
  return ok;
}

static bool write_original(const irg_arguments *arguments, const irg_case_file *file,
                           const char *path, irg_error *error) {
  irg_case_entry entry;
  IRG_TRY(irg_select_function(arguments, file, &entry, error));
  const irg_found_module *found = &file->document.modules.items[entry.module];
  if (!found->module) {
    *error = *found->failure;
    irg_document_explain(&file->document, error);
    return false;
  }
  irg_view parts[] = {irg_view_trim(found->text), irg_view_of("\n")};
  return irg_file_write(path, parts, IRG_COUNT_OF(parts), error);
}

static irg_exit convert(const irg_arguments *arguments, irg_error *error) {
  const char *output = irg_flag_text(arguments, "output", "-");
  irg_sources sources = {0};
  irg_case_file file = {0};
  irg_program program = {0};
  irg_case_options options = {.without_oracle = true};
  bool lifted = irg_flag_text(arguments, "lifted", NULL);
  bool original = irg_flag_text(arguments, "original", NULL);
  bool ok =
      (!lifted || !original || irg_fail(error, "--lifted and --original exclude each other")) &&
      irg_data_flags(arguments, &options, error) &&
      irg_output_check(arguments, "output", IRG_HOLDS_DATA, error) &&
      irg_find_one_source(arguments, &sources, error) &&
      irg_open_source(sources.items, &options.importers, &file, error);
  if (ok && original) {
    ok = write_original(arguments, &file, output, error);
  } else if (ok) {
    options = irg_options_for_source(&options, sources.items);
    ok = convert_entry(arguments, &file, &options, &program, error) &&
         write_module(arguments, output, &program, error);
  }
  irg_program_free(&program);
  irg_case_file_close(&file);
  irg_sources_free(&sources);
  return ok ? IRG_EXIT_OK : IRG_EXIT_UNABLE;
}

static const irg_flag flags[] = {
    IRG_MODULE_FLAG,
    IRG_FUNCTION_FLAG,
    {"output", "FILE", "Where to write; also -o (default: standard output)", false},
    {"keep-elided", NULL, "Leave elided weights elided, in place of generating them", false},
    {"lifted", NULL, "Print what backends get: test data and weights are arguments", false},
    {"for-iree", NULL, "Keep attention as IREE's op, in place of spelling it out", false},
    {"original", NULL, "Print the module as it is written, without the log around it", false},
    IRG_SEED_FLAG,
    IRG_DIM_FLAG,
    IRG_SUPPLY_FLAGS,
    {0},
};

const irg_command irg_convert_command = {
    .name = "convert",
    .operands = "FILE",
    .summary = "Print a module as today's StableHLO",
    .details =
        "The result is one function, main, with calls inlined and tuples flattened. The values "
        "that\na module's checks test become its last results.",
    .flags = flags,
    .examples = "irgate convert dump.txt --module 2 -o model.mlir",
    .run = convert,
};
