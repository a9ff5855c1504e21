#include "triage/case_folder.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/system.h"
#include "case/folder.h"
#include "ir/builder.h"
#include "ir/print.h"
#include "tensor/data_file.h"
#include "verdict/criterion.h"

static const char staging_name[] = ".next";

static int is_entry(const struct dirent *entry) {
  return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int goes_with_model(const struct dirent *entry) {
  irg_view name = irg_view_of(entry->d_name);
  return irg_view_among(name, "reproduce.sh reproduce.py compare.py " IRG_FAILURE_FILE) ||
         irg_view_starts_with(name, "input_") || irg_view_starts_with(name, "output_");
}

// Moves the entries that pass the filter to `target`, or removes them if that is NULL.
static bool move_entries(const char *folder, int (*filter)(const struct dirent *),
                         const char *target) {
  struct dirent **entries = NULL;
  int count = scandir(folder, &entries, filter, NULL);
  bool ok = count >= 0;
  for (int i = 0; i < count; i++) {
    char *from = irg_path_join(folder, entries[i]->d_name);
    char *to = target ? irg_path_join(target, entries[i]->d_name) : NULL;
    ok &= (to ? rename(from, to) : unlink(from)) == 0;
    free(from);
    free(to);
    free(entries[i]);
  }
  free(entries);
  return ok;
}

bool irg_case_folder_claim(const char *folder, irg_error *error) {
  IRG_TRY(irg_make_directories(folder, error));
  struct dirent **entries = NULL;
  int count = scandir(folder, &entries, is_entry, NULL);
  if (count < 0) return irg_fail(error, "%s: %s", folder, strerror(errno));
  for (int i = 0; i < count; i++) free(entries[i]);
  free(entries);
  return count == 0 || irg_fail(error, "%s is not empty; name a new folder", folder);
}

static int is_model(const struct dirent *entry) { return irg_name_is_model(entry->d_name); }

void irg_case_folder_clear(const char *folder) {
  move_entries(folder, is_model, NULL);
  move_entries(folder, goes_with_model, NULL);
}

char *irg_case_folder_model(const char *folder, const irg_original *original) {
  bool is_hlo = original && strcmp(original->format, "hlo") == 0;
  return irg_path_join(folder, is_hlo ? "model.hlo" : "model.mlir");
}

static bool write_original(const char *folder, const irg_subgraph *subgraph,
                           const irg_original *original, irg_error *error) {
  for (int i = 0; i < original->input_count; i++) {
    IRG_TRY(irg_data_write(folder, "input", i, subgraph->inputs.items[i], error));
  }
  char *path = irg_case_folder_model(folder, original);
  irg_view parts[] = {irg_view_trim(original->text), irg_view_of("\n")};
  bool ok = irg_file_write(path, parts, IRG_COUNT_OF(parts), error);
  free(path);
  return ok;
}

// Weights become constants again, since a fault may depend on a compiler's seeing them.
static bool write_program(const char *folder, const irg_subgraph *subgraph, irg_error *error) {
  irg_function function = *subgraph->function;
  irg_attribute *values = IRG_NEW(irg_attribute, subgraph->inputs.count);
  irg_values parameters = {0};
  irg_op_vector ops = {0};
  bool ok = true;
  for (int i = 0; ok && i < subgraph->inputs.count; i++) {
    irg_value parameter = function.body.parameters[i];
    values[i] = (irg_attribute){IRG_ATTR_VALUE, .tensor = subgraph->inputs.items[i]};
    if (subgraph->is_weight.items[i]) {
      IRG_PUSH(ops, (irg_op){IRG_OP_CONSTANT, .result_count = 1, .attribute_count = 1,
                             .first_result = parameter, .attributes = &values[i]});
    } else {
      ok = irg_data_write(folder, "input", parameters.count, values[i].tensor, error);
      IRG_PUSH(parameters, parameter);
    }
  }
  for (int i = 0; i < function.body.op_count; i++) IRG_PUSH(ops, function.body.ops[i]);
  function.body = (irg_region){parameters.count, ops.count, function.body.yield_count,
                               parameters.items, ops.items, function.body.yields};
  irg_text text = {0};
  irg_print_program(&function, true, &text);
  char *path = irg_case_folder_model(folder, NULL);
  ok = ok && irg_file_write(path, &(irg_view){text.data, text.length}, 1, error);
  free(path);
  free(text.data);
  free(ops.items);
  free(parameters.items);
  free(values);
  return ok;
}

static bool write_files(const char *folder, const irg_subgraph *subgraph,
                        const irg_original *original, const irg_criterion *criterion,
                        irg_error *error) {
  char *staging = irg_path_join(folder, staging_name);
  bool ok = irg_make_directories(staging, error) &&
            (original ? write_original(staging, subgraph, original, error)
                      : write_program(staging, subgraph, error));
  for (int i = 0; ok && i < criterion->output_count; i++) {
    ok = irg_data_write(staging, "output", i, irg_tolerance_expected(criterion->tolerances[i]),
                        error);
  }
  if (ok) {
    irg_case_folder_clear(folder);
    ok = (move_entries(staging, goes_with_model, folder) &&
          move_entries(staging, is_entry, folder)) ||
         irg_fail(error, "%s: %s", folder, strerror(errno));
  }
  move_entries(staging, is_entry, NULL);
  rmdir(staging);
  free(staging);
  return ok;
}

bool irg_case_folder_write(const char *folder, const irg_subgraph *subgraph,
                           const irg_original *original, irg_error *error) {
  irg_criterion criterion = {0};
  irg_reference *reference = irg_reference_compile(subgraph->function, error);
  bool ok = reference && irg_criterion_find_truth(&criterion, subgraph->function, reference,
                                                  subgraph->inputs.items, error);
  irg_reference_free(reference);

  sigset_t before = irg_hold_interruptions();
  ok = ok && write_files(folder, subgraph, original, &criterion, error);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  irg_criterion_free(&criterion);
  return ok;
}
