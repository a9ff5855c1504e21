#include "case/case.h"

#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "case/bundle.h"
#include "case/case_state.h"
#include "case/describe.h"
#include "case/opaque.h"
#include "case/reference_cache.h"
#include "case/stored.h"
#include "case/value.h"
#include "ir/census.h"
#include "ir/print.h"
#include "tensor/data_file.h"
#include "tensor/store.h"

static bool read_input_values(irg_case *test, const irg_case_options *options, irg_error *error) {
  const irg_program *program = &test->program;
  if (options->input_value_count > program->argument_count) {
    return irg_fail(error, "too many --input values: %d for a function that takes %d",
                    options->input_value_count, program->argument_count);
  }
  for (int i = 0; i < options->input_value_count; i++) {
    test->given[i] = irg_stored_value_for(program, options->input_values[i],
                                          irg_program_input_type(program, i), error);
    if (!test->given[i]) return irg_fail_within(error, "--input for argument %d", i);
  }
  return true;
}

static bool choose_oracle(irg_case *test, const char *folder, const irg_io_flags *flags,
                          irg_error *error) {
  const irg_program *program = &test->program;
  test->oracle = test->opacity           ? IRG_ORACLE_BACKEND
                 : program->checks.count ? IRG_ORACLE_CHECKS
                                         : IRG_ORACLE_REFERENCE;
  if (!folder || program->checks.count) return true;
  IRG_TRY(irg_stored_outputs(folder, flags, program, test->stored, error));
  bool has_any = false;
  for (int i = 0; i < program->result_count; i++) has_any |= test->stored[i] != NULL;
  if (!has_any) return true;
  test->oracle = IRG_ORACLE_STORED;
  for (int i = 0; i < program->inputs.count; i++) {
    if (test->given[i]) continue;
    if (i < program->argument_count) {
      return irg_fail(error, "%s/%s is missing, and the stored outputs depend on it", folder,
                      irg_data_name("input", i).text);
    }
    const char *key = program->inputs.items[i].name.key;
    if (key) {
      irg_fail(error,
               "the stored outputs depend on the weight \"%s\": give its archive with "
               "--parameters, or put that in the case's folder",
               key);
    } else {
      irg_fail(error, "this constant's data is elided, so the stored outputs cannot be reproduced");
    }
    return irg_fail_at(error, program->inputs.items[i].location);
  }
  return true;
}

static bool extract(irg_case *test, const irg_case_file *file, const irg_case_entry *entry,
                    irg_error *error) {
  const irg_found_module *found = &test->document->modules.items[entry->module];
  if (found->module && entry->function &&
      irg_program_extract(found->module, entry->function, &test->program, error))
    return true;
  if (!found->module) {
    *error = *found->failure;
  } else if (!entry->function) {
    irg_fail(error, "the module has no function to run");
    irg_error_locate(error, (irg_location){found->line, 1});
  }
  irg_document_explain(test->document, error);
  if (file->import.failure) *error = *file->import.failure;
  IRG_TRY(error->kind == IRG_ERROR_UNSUPPORTED && entry->function &&
          irg_opaque_program(found->module, entry->function, &test->program));
  test->opacity = irg_duplicate(error->message);
  return true;
}

static bool supply_weights(irg_case *test, const irg_case_options *options,
                           const irg_io_flags *flags, irg_error *error) {
  const char **listed = IRG_NEW(const char *, flags->parameters.count + 1);
  for (int i = 0; i < flags->parameters.count; i++) listed[i] = flags->parameters.items[i];
  bool ok =
      irg_supply_weights(&test->program, options->parameters[0] ? options->parameters : listed,
                         options->folder, test->document->path, error);
  free((void *)listed);
  return ok;
}

// Its inputs are formulas over NumPy's generator, and its outputs are at URLs.
static bool has_io_json(const char *module_path) {
  char *folder = irg_path_parent(module_path);
  char *path = irg_path_join(folder, "run_module_io.json");
  bool exists = irg_path_exists(path);
  free(path);
  free(folder);
  return exists;
}

static bool read_data(irg_case *test, const irg_case_options *options, const irg_io_flags *flags,
                      irg_error *error) {
  irg_program *program = &test->program;
  IRG_TRY(irg_program_check_memory(program, options->dim, error) &&
          supply_weights(test, options, flags, error));
  if (has_io_json(test->document->path)) program->omissions |= IRG_OMITS_IO_JSON;
  test->given = IRG_NEW(irg_tensor *, program->inputs.count);
  test->stored = IRG_NEW(irg_tensor *, program->result_count);
  for (int i = 0; i < program->inputs.count; i++) {
    irg_tensor *value = program->inputs.items[i].value;
    if (value) test->given[i] = irg_tensor_retain(value);
  }
  IRG_TRY(read_input_values(test, options, error));
  if (options->folder)
    IRG_TRY(irg_stored_inputs(options->folder, flags, program, test->given, error));
  IRG_TRY(irg_bundle_inputs(test->document->path, program, test->given, error));
  IRG_TRY(irg_store_gather(test->given, program->inputs.count, error));
  bool uses_all = !options->folder ||
                  irg_stored_check_all_used(options->folder, flags, program, test->given, error);
  if (options->without_oracle) {
    if (!uses_all) test->unused_data = irg_duplicate(error->message);
    return true;
  }
  IRG_TRY(uses_all);
  if (!program->checks.count) test->bounds = irg_bounds_or(options->bounds, flags->bounds);
  test->numerics = options->numerics;
  // The user's bounds are meant for the outputs of the whole program on its own data.
  test->sets_depth =
      test->bounds.given && !options->input_sets ? IRG_DEPTH_NONE : options->input_sets;
  test->stages_depth = test->bounds.given && !options->stages ? IRG_DEPTH_NONE : options->stages;
  return choose_oracle(test, options->folder, flags, error) &&
         irg_tensors_detach(test->stored, program->result_count, error);
}

// An opaque case is only worth having if a compiler can take it, and something can judge that.
static bool load(irg_case *test, const irg_case_file *file, const irg_case_entry *entry,
                 const irg_case_options *options, irg_error *error) {
  IRG_TRY(extract(test, file, entry, error));
  test->program.is_signless =
      strcmp(test->document->modules.items[entry->module].format, "hlo") != 0;
  if (file->import.is_lowered && !test->opacity) test->program.omissions |= IRG_OMITS_LOWERING;
  test->original = irg_original_of(file, entry, &test->program);
  irg_error opacity = *error;
  irg_io_flags flags = {0};
  bool is_of_use = !test->opacity || test->original.format;
  bool ok = is_of_use && irg_io_flags_read(options->folder, &flags, error) &&
            read_data(test, options, &flags, error);
  irg_io_flags_free(&flags);
  if (is_of_use && !ok) irg_document_explain(test->document, error);
  if (is_of_use && !(ok && test->oracle == IRG_ORACLE_BACKEND && !options->has_oracle)) return ok;
  *error = opacity;
  if (!is_of_use) return false;
  return irg_unsupported(error,
                         "%s\nWith stored outputs or --oracle, it runs on a compiler that takes it",
                         opacity.message);
}

irg_case *irg_case_load(const irg_case_file *file, const irg_case_entry *entry,
                        const irg_case_options *options, irg_error *error) {
  irg_case *test = IRG_NEW(irg_case, 1);
  if (irg_is_kernel_case(file, entry, options)) {
    if ((test->kernel = irg_kernel_case_load(&file->document, options, error))) return test;
    free(test);
    return NULL;
  }
  test->document = &file->document;
  test->seed = options->seed;
  test->dim = options->dim;
  test->uses_cache = options->uses_cache;
  test->clamps_indices = file->clamps_indices[entry->module];
  test->importer = file->import.importer;
  if (load(test, file, entry, options, error)) return test;
  irg_case_free(test);
  return NULL;
}

void irg_case_free(irg_case *test) {
  if (!test) return;
  irg_kernel_case_free(test->kernel);
  irg_stages_free(&test->stages);
  irg_sets_free(test->sets);
  irg_exam_free(&test->first);
  irg_trial_free(&test->trial);
  if (test->given) irg_tensors_free(test->given, test->program.inputs.count);
  if (test->stored) irg_tensors_free(test->stored, test->program.result_count);
  irg_program_free(&test->program);
  free(test->opacity);
  free(test->unused_data);
  free(test->text.data);
  free(test->note.data);
  free(test->is_weight);
  free(test->uses);
  free(test);
}

const irg_program *irg_case_program(const irg_case *test) { return &test->program; }

const char *irg_case_unused_data(const irg_case *test) { return test->unused_data; }

static irg_goal goal_of(const irg_case *test) {
  if (test->oracle == IRG_ORACLE_REFERENCE) return IRG_GOAL_PROOF;
  if (test->oracle == IRG_ORACLE_STORED) return IRG_GOAL_CRITERION;
  const irg_program *program = &test->program;
  for (int i = 0; test->oracle == IRG_ORACLE_CHECKS && i < program->checks.count; i++) {
    if (!program->checks.items[i].expected) return IRG_GOAL_CRITERION;
  }
  return program->checks.count ? IRG_GOAL_ANY_DATA : IRG_GOAL_GOOD_DATA;
}

static void write_note(irg_case *test) {
  const irg_program *program = &test->program;
  int arguments = 0, weights = 0;
  int64_t dynamic_size = -1;
  for (int i = 0; i < program->inputs.count; i++) {
    if (test->given[i]) continue;
    ++*(i < program->argument_count ? &arguments : &weights);
    const irg_shape *declared = &irg_program_input_type(program, i)->shape;
    for (int d = 0; d < declared->rank && dynamic_size < 0; d++) {
      if (declared->dims[d] == IRG_DYNAMIC) dynamic_size = test->trial.inputs[i]->shape.dims[d];
    }
  }
  if (!arguments && !weights) return;
  irg_text *note = &test->note;
  irg_text_append(note, "generated ");
  if (arguments) irg_text_format(note, "%d input%s", arguments, arguments > 1 ? "s" : "");
  if (arguments && weights) irg_text_append(note, " and ");
  if (weights) irg_text_format(note, "%d elided weight%s", weights, weights > 1 ? "s" : "");
  irg_text_format(note, " from seed %" PRIu64, test->seed);
  int attempt = test->trial.generation.attempt;
  if (attempt) irg_text_format(note, ", attempt %d", attempt + 1);
  if (dynamic_size >= 0) irg_text_format(note, ", with dynamic size %" PRId64, dynamic_size);
}

static void describe(irg_case *test) {
  static const char *const oracle_names[] = {"", "checks", "stored", "reference", "backend"};
  const irg_program *program = &test->program;
  irg_print_program(program->main, true, &test->text);
  write_note(test);
  test->is_weight = IRG_NEW(bool, program->inputs.count);
  for (int i = 0; i < program->inputs.count; i++) {
    irg_input_role role = program->inputs.items[i].role;
    test->is_weight[i] = role == IRG_INPUT_WEIGHT || role == IRG_INPUT_ELIDED;
  }
  int use_count;
  test->uses = irg_list_op_uses(program->main, &use_count);
  irg_prepared described = {
      .text = {test->text.data, test->text.length},
      .opacity = test->opacity,
      .importer = test->importer,
      .original = test->original,
      .input_facts = program->inputs.items,
      .input_count = program->inputs.count,
      .inputs = test->trial.inputs,
      .is_weight = test->is_weight,
      .output_count = program->main->body.yield_count,
      .result_count = program->result_count,
      .oracle = oracle_names[test->oracle],
      .note = test->note.length ? test->note.data : "",
      .generator_version = test->note.length ? IRG_GENERATOR_VERSION : 0,
      .use_count = test->opacity ? 0 : use_count,
      .uses = test->uses,
  };
  memcpy(described.fingerprint, test->prepared.fingerprint, sizeof described.fingerprint);
  test->prepared = described;
}

// Sets that of `prepared`, from the trial's data.
static void set_fingerprint(irg_case *test) {
  irg_text settings = {0};
  irg_text_append(&settings, irg_bounds_label(test->bounds, "", " ").text);
  if (test->opacity) {  // Its program says nothing of what it computes.
    irg_text_append(&settings, test->original.entry);
    irg_text_append_view(
        &settings, test->original.text.length ? test->original.text : test->original.iree_text);
  }
  irg_fingerprint(&test->program, test->trial.inputs, irg_case_stored(test), settings.data,
                  test->prepared.fingerprint);
  free(settings.data);
}

// The signature may leave a size open that the inputs then fix.
static bool check_stored_shapes(const irg_case *test, irg_error *error) {
  for (int i = 0; test->oracle == IRG_ORACLE_STORED && i < test->program.result_count; i++) {
    const irg_tensor *computed = irg_tolerance_expected(test->trial.criterion.tolerances[i]);
    if (irg_shape_equal(&computed->shape, &test->stored[i]->shape)) continue;
    return irg_fail(error, "%s is %s, but the stored inputs give %s",
                    irg_data_name("output", i).text, irg_tensor_label(test->stored[i]).text,
                    irg_tensor_label(computed).text);
  }
  return true;
}

// Those that the flags ignore are left to the reference.
static bool complete_stored_outputs(irg_case *test, irg_error *error) {
  int count = test->program.result_count;
  bool lacks_any = false;
  for (int i = 0; test->oracle == IRG_ORACLE_STORED && i < count; i++)
    lacks_any |= !test->stored[i];
  if (!lacks_any) return true;
  irg_tensor **outputs = IRG_NEW(irg_tensor *, count);
  irg_reference *reference = irg_reference_compile(test->program.main, error);
  bool ok = reference &&
            irg_reference_run(reference, &(irg_reference_options){.summation = IRG_SUM_BLOCKED},
                              test->given, outputs, error);
  for (int i = 0; ok && i < count; i++) {
    if (!test->stored[i]) test->stored[i] = irg_tensor_retain(outputs[i]);
  }
  irg_tensors_free(outputs, count);
  irg_reference_free(reference);
  return ok;
}

static const irg_prepared *prepare_opaque(irg_case *test, const irg_generation *generation,
                                          irg_error *error) {
  test->trial = irg_trial_new(generation);
  if (!irg_generate(generation, test->trial.inputs, error)) {
    irg_document_explain(test->document, error);
    return NULL;
  }
  set_fingerprint(test);
  describe(test);
  return &test->prepared;
}

bool irg_case_adopt(irg_case *test, irg_tensor *const *outputs, irg_error *error) {
  irg_tensors_release(test->stored, test->program.result_count);
  for (int i = 0; i < test->program.result_count; i++)
    IRG_TRY(test->stored[i] = irg_tensor_clone(outputs[i], error));
  return true;
}

static void find_fingerprint(void *test) { set_fingerprint(test); }

// The user's bounds come after the search, so that they never change the data.
static bool run_reference(irg_case *test, const irg_generation *generation, irg_error *error) {
  IRG_TRY(irg_trial_search(generation, goal_of(test), (irg_chore){find_fingerprint, test},
                           &test->trial, error) &&
          check_stored_shapes(test, error));
  irg_criterion_override(&test->trial.criterion, test->bounds);
  IRG_TRY(irg_case_find_weakness(test, error));
  irg_reference_cache_remember(test);
  return true;
}

const irg_prepared *irg_case_prepare(irg_case *test, irg_error *error) {
  if (test->kernel) return irg_kernel_case_prepared(test->kernel);
  irg_generation generation = {
      .program = &test->program, .given = test->given, .seed = test->seed, .dim = test->dim};
  if (test->opacity) return prepare_opaque(test, &generation, error);
  if (!complete_stored_outputs(test, error)) {
    irg_document_explain(test->document, error);
    return NULL;
  }
  irg_goal goal = goal_of(test);
  if (test->uses_cache && (goal == IRG_GOAL_CRITERION || goal == IRG_GOAL_PROOF)) {
    irg_reference_cache_find_key(test);
  }
  bool is_cached = irg_reference_cache_recall(test, &generation);
  if (!is_cached && !run_reference(test, &generation, error)) {
    irg_document_explain(test->document, error);
    return NULL;
  }
  describe(test);
  test->prepared.is_cached = is_cached;
  if (test->oracle == IRG_ORACLE_STORED || test->oracle == IRG_ORACLE_REFERENCE) {
    test->first = (irg_exam){.name = IRG_FIRST_SET,
                             .function = test->program.main,
                             .inputs = test->trial.inputs,
                             .stored = irg_case_stored(test),
                             .bounds = test->bounds,
                             .case_key = test->cache_key,
                             .least_work = test->trial.criterion.counted_work,
                             .strict = &test->trial.criterion};
  }
  return &test->prepared;
}

irg_sets *irg_case_sets(irg_case *test) {
  if (!test->sets) {
    test->sets = irg_sets_new((irg_sets_plan){&test->program, &test->first, test->given, test->seed,
                                              test->sets_depth, test->clamps_indices});
  }
  return test->sets;
}

bool irg_case_cut_stages(irg_case *test, irg_error *error) {
  if (test->has_stages) return true;
  irg_stages_free(&test->stages);
  test->has_stages = irg_stages_cut(&test->first, test->stages_depth, &test->stages, error);
  return test->has_stages;
}
