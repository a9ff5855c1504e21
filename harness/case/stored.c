#include "case/stored.h"

#include <string.h>

#include "base/file.h"
#include "case/folder.h"
#include "case/value.h"
#include "case/weights.h"
#include "tensor/data_file.h"

// The files of one role in a case folder, which are for the `noun`s of an `owner`.
typedef struct {
  const char *role, *owner, *noun;
  int count;
  const irg_program *program;  // It has their types,
  const irg_launch *launch;    // or else this has.
} file_set;

static bool are_inputs(const file_set *files) { return strcmp(files->role, "input") == 0; }

static bool read_member(const char *path, const file_set *files, int index, irg_tensor **out_tensor,
                        irg_error *error) {
  if (files->program) {
    const irg_type *type = (are_inputs(files) ? irg_program_input_type : irg_program_output_type)(
        files->program, index);
    char *spelling = irg_format("@%s", path);
    *out_tensor = irg_stored_value_for(files->program, spelling, type, error);
    free(spelling);
    return *out_tensor != NULL;
  }
  const irg_launch_output *output = &files->launch->outputs.items[index];
  IRG_TRY(*out_tensor = irg_data_read(path, output->element, NULL, error));
  return irg_shape_equal(&(*out_tensor)->shape, &output->shape) ||
         irg_fail(error, "%s is %s, but the launch has %s", path,
                  irg_tensor_label(*out_tensor).text,
                  irg_tensor_type_label(output->element, &output->shape).text);
}

// Gives each index its file's name, or leaves it NULL.
static bool match_files(const char *folder, const irg_strings *names, const file_set *wanted,
                        const char **out_files, irg_error *error) {
  int needed = 0;
  for (int i = 0; i < names->count; i++) {
    const char *name = names->items[i];
    int64_t index = irg_data_index(name, wanted->role);
    if (index < 0) continue;
    if (index >= wanted->count) {
      return irg_fail(error, "%s/%s is one too many: the %s has %d %s%s, counted from 0", folder,
                      name, wanted->owner, wanted->count, wanted->noun,
                      wanted->count == 1 ? "" : "s");
    }
    if (out_files[index]) {
      return irg_fail(error, "%s has both %s and %s", folder, out_files[index], name);
    }
    out_files[index] = name;
    needed = are_inputs(wanted) ? IRG_MAX(needed, (int)index + 1) : wanted->count;
  }
  for (int i = 0; i < needed; i++) {
    if (!out_files[i])
      return irg_fail(error, "%s/%s is missing", folder, irg_data_name(wanted->role, i).text);
  }
  return true;
}

static bool read_files(const char *folder, const file_set *wanted, irg_tensor **tensors,
                       irg_error *error) {
  irg_strings names;
  const char **files = IRG_NEW(const char *, wanted->count);
  bool ok =
      irg_folder_list(folder, &names, error) && match_files(folder, &names, wanted, files, error);
  for (int i = 0; ok && i < wanted->count; i++) {
    if (tensors[i] || !files[i]) continue;
    char *path = irg_path_join(folder, files[i]);
    ok = read_member(path, wanted, i, &tensors[i], error);
    free(path);
  }
  free(files);
  irg_strings_free(&names);
  return ok;
}

static bool read_listed(const irg_io_flags *flags, const file_set *wanted, irg_tensor **tensors,
                        irg_error *error) {
  const irg_strings *values = are_inputs(wanted) ? &flags->inputs : &flags->outputs;
  const char *flag = are_inputs(wanted) ? "--input" : "--expected_output";
  if (values->count && values->count != wanted->count) {
    return irg_fail(error, "%s has %s %d times, but the function has %d %s%s", flags->path, flag,
                    values->count, wanted->count, wanted->noun, wanted->count == 1 ? "" : "s");
  }
  for (int i = 0; i < values->count; i++) {
    if (tensors[i] || !values->items[i]) continue;
    const irg_type *type =
        (are_inputs(wanted) ? irg_program_input_type : irg_program_output_type)(wanted->program, i);
    tensors[i] = irg_stored_value_of_either_sign(values->items[i], type, error);
    if (!tensors[i])
      return irg_fail_within(error, "%s: %s for %s %d", flags->path, flag, wanted->noun, i);
  }
  return true;
}

bool irg_stored_inputs(const char *folder, const irg_io_flags *flags, const irg_program *program,
                       irg_tensor **inputs, irg_error *error) {
  file_set wanted = {"input", "function", "argument", program->argument_count, .program = program};
  return flags->inputs.count ? read_listed(flags, &wanted, inputs, error)
                             : read_files(folder, &wanted, inputs, error);
}

bool irg_stored_outputs(const char *folder, const irg_io_flags *flags, const irg_program *program,
                        irg_tensor **out_outputs, irg_error *error) {
  file_set wanted = {"output", "function", "result", program->result_count, .program = program};
  return flags->outputs.count ? read_listed(flags, &wanted, out_outputs, error)
                              : read_files(folder, &wanted, out_outputs, error);
}

static bool file_ends_with_file(const char *path, const char *tail_path) {
  irg_text whole = {0};
  irg_text tail = {0};
  bool ends = irg_file_read_raw(path, &whole, &(irg_error){0}) &&
              irg_file_read_raw(tail_path, &tail, &(irg_error){0}) && tail.length &&
              tail.length <= whole.length &&
              !memcmp(whole.data + whole.length - tail.length, tail.data, tail.length);
  free(tail.data);
  free(whole.data);
  return ends;
}

// Tools that cannot read .npy need raw copies. Those beside the script of `irgate reduce` may be
// packed.
static bool is_raw_copy(const char *folder, const char *path) {
  size_t stem = irg_stem_length(path);
  char *original = irg_format("%.*s.npy", (int)stem, path);
  char *script = irg_path_join(folder, "reproduce.sh");
  bool is_copy = irg_view_among(irg_view_of(path + stem), ".bin .raw") &&
                 irg_path_exists(original) &&
                 (irg_path_exists(script) || file_ends_with_file(original, path));
  free(script);
  free(original);
  return is_copy;
}

// A case that has all of its data cannot pass on other data. Only a rival to that data is suspect.
static bool is_passed_over(const char *name, bool has_all_data) {
  IRG_TRY(!irg_name_is_data(name));
  return has_all_data ? irg_name_is_array(name) && irg_name_suggests_case_data(name)
                      : irg_name_suggests_data(name);
}

// A flags file takes the place of the files that have the usual names.
static bool is_displaced(const char *folder, const irg_io_flags *flags, const char *name) {
  IRG_TRY((flags->inputs.count && irg_data_index(name, "input") >= 0) ||
          (flags->outputs.count && irg_data_index(name, "output") >= 0));
  char *raw = irg_format("%s/%.*s.bin", folder, (int)irg_stem_length(name), name);
  bool is_copy = is_raw_copy(folder, raw);
  free(raw);
  return !is_copy;
}

static bool is_stored_output(const char *name) { return irg_data_index(name, "output") >= 0; }

static bool refuse_name(const char *folder, const char *name, irg_error *error) {
  return irg_fail(error,
                  "%s/%s is data that the case does not use. Stored data is named %s, %s and so "
                  "on: rename it, or move it away",
                  folder, name, irg_data_name("input", 0).text, irg_data_name("output", 0).text);
}

// Such as ONNX's test_data_set_0. One with a module has cases of its own, and a walk reports one
// whose data has the right names.
static bool check_subfolder(const char *folder, irg_error *error) {
  irg_strings names;
  bool is_suspect = irg_folder_list(folder, &names, &(irg_error){0});
  const char *data = NULL;
  for (int i = 0; is_suspect && i < names.count; i++) {
    const char *name = names.items[i];
    is_suspect = !irg_name_is_module(name) && !irg_name_is_model(name) && !irg_name_is_data(name);
    if (!data && irg_name_suggests_case_data(name)) data = name;
  }
  bool ok = !is_suspect || !data || refuse_name(folder, data, error);
  irg_strings_free(&names);
  return ok;
}

bool irg_stored_check_all_used(const char *folder, const irg_io_flags *flags,
                               const irg_program *program, irg_tensor *const *inputs,
                               irg_error *error) {
  irg_strings names;
  bool ok = irg_folder_list(folder, &names, error);
  bool has_all_data = program->checks.count || flags->outputs.count;
  if (ok && program->checks.count && flags->outputs.count)
    ok = irg_fail(error, "%s has expected outputs, but the module's own checks judge it",
                  flags->path);
  for (int i = 0; i < names.count; i++) has_all_data |= is_stored_output(names.items[i]);
  for (int i = 0; i < program->inputs.count; i++) has_all_data &= inputs[i] != NULL;
  for (int i = 0; ok && i < names.count; i++) {
    const char *name = names.items[i];
    bool holds_weights = irg_program_names_weights(program) && irg_name_holds_weights(name);
    if (holds_weights || irg_io_flags_have_file(flags, name)) continue;
    char *path = irg_path_join(folder, name);
    if (program->checks.count && is_stored_output(name)) {
      ok = irg_fail(error, "%s is data that the case does not use: its own checks judge it", path);
    } else if (is_displaced(folder, flags, name)) {
      ok = irg_fail(error, "%s is data that the case does not use: %s lists other files", path,
                    IRG_IO_FLAGS_NAME);
    } else if (program->omissions & IRG_OMITS_WEIGHTS && irg_name_suggests_weights(name)) {
      ok = irg_fail(
          error, "%s may hold the weights, but irgate reads only IRPA, safetensors and npz", path);
    } else if (irg_path_is_directory(path)) {
      ok = has_all_data || check_subfolder(path, error);
    } else if (is_passed_over(name, has_all_data) && !is_raw_copy(folder, path)) {
      ok = refuse_name(folder, name, error);
    }
    free(path);
  }
  irg_strings_free(&names);
  return ok;
}

// A launch names its inputs as it likes, and may share a folder with other launches.
static bool check_launch_uses_outputs(const char *folder, const irg_launch *launch,
                                      irg_error *error) {
  irg_strings names;
  bool ok = irg_folder_list(folder, &names, error);
  for (int i = 0; ok && i < names.count; i++) {
    const char *name = names.items[i];
    bool is_used = !irg_name_suggests_output(name) || irg_name_is_data(name);
    for (int j = 0; !is_used && j < launch->inputs.count; j++) {
      is_used = strstr(launch->inputs.items[j].value, name) != NULL;
    }
    ok = is_used || refuse_name(folder, name, error);
  }
  irg_strings_free(&names);
  return ok;
}

bool irg_stored_launch_outputs(const char *folder, const irg_launch *launch,
                               irg_tensor **out_outputs, irg_error *error) {
  file_set wanted = {"output", "launch", "output", launch->outputs.count, .launch = launch};
  return check_launch_uses_outputs(folder, launch, error) &&
         read_files(folder, &wanted, out_outputs, error);
}
