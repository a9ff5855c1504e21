#include "case/weights.h"

#include <string.h>

#include "base/file.h"
#include "case/folder.h"
#include "ir/builder.h"
#include "tensor/archive/archive.h"

typedef struct {
  irg_view scope;  // Empty for all.
  irg_archive archive;
} scoped_archive;

typedef IRG_VECTOR(scoped_archive) archive_list;

const char *irg_parameters_file(const char *parameters) {
  const char *end = parameters + strcspn(parameters, "=/");
  return *end == '=' ? end + 1 : parameters;
}

bool irg_program_names_weights(const irg_program *program) {
  for (int i = 0; i < program->inputs.count; i++) {
    if (program->inputs.items[i].name.key) return true;
  }
  return false;
}

static bool add_archive(archive_list *archives, irg_view scope, const char *path,
                        irg_error *error) {
  IRG_PUSH(*archives, (scoped_archive){.scope = scope});
  return irg_archive_open(path, &archives->items[archives->count - 1].archive, error);
}

static bool is_shard_index(const char *name) {
  return irg_view_ends_with(irg_view_of(name), ".safetensors.index.json");
}

// An index stands for all the safetensors beside it, of which some may be copies.
static bool add_folder(archive_list *archives, const char *folder, irg_error *error) {
  irg_strings names;
  bool ok = irg_folder_list(folder, &names, error);
  bool has_index = false;
  for (int i = 0; i < names.count; i++) has_index |= is_shard_index(names.items[i]);
  for (int i = 0; ok && i < names.count; i++) {
    const char *name = names.items[i];
    if (has_index && strstr(name, ".safetensors") ? !is_shard_index(name)
                                                  : !irg_name_holds_weights(name))
      continue;
    char *path = irg_path_join(folder, name);
    ok = add_archive(archives, (irg_view){0}, path, error);
    free(path);
  }
  irg_strings_free(&names);
  return ok;
}

// Such as net.irpa beside net.mlir.
static bool add_namesakes(archive_list *archives, const char *module_path, irg_error *error) {
  bool ok = true;
  for (irg_view rest = irg_view_of("irpa safetensors npz"); ok && rest.length;) {
    irg_view extension = irg_view_split(&rest, ' ');
    char *path = irg_format("%.*s.%.*s", (int)irg_stem_length(module_path), module_path,
                            IRG_VIEW_ARGS(extension));
    ok = !irg_path_exists(path) || add_archive(archives, (irg_view){0}, path, error);
    free(path);
  }
  return ok;
}

// Of the files that were found, one that is named after a scope serves only that.
static void scope_by_name(archive_list *archives, const irg_program *program) {
  for (scoped_archive *each = archives->items; each < archives->items + archives->count; each++) {
    const char *name = irg_path_name(each->archive.path);
    irg_view stem = {name, strcspn(name, ".")};
    for (int i = 0; i < program->inputs.count; i++) {
      irg_weight_name weight = program->inputs.items[i].name;
      if (weight.key && irg_view_is(stem, weight.scope)) each->scope = stem;
    }
  }
}

static bool complain_of_absence(const archive_list *archives, irg_weight_name name,
                                irg_error *error) {
  const scoped_archive *first = archives->items;
  for (const scoped_archive *each = first; each < first + archives->count; each++) {
    if (!irg_archive_find(&each->archive, name.key)) continue;
    return irg_fail(error, "the weight \"%s\" has the scope \"%s\", but %s is given for \"%.*s\"",
                    name.key, name.scope, each->archive.path, IRG_VIEW_ARGS(each->scope));
  }
  return irg_fail(error, "the weight \"%s\" is not in %s%s", name.key, first->archive.path,
                  archives->count > 1 ? ", nor in the other archives" : "");
}

static bool supply(irg_program *program, int index, const archive_list *archives,
                   irg_error *error) {
  irg_program_input *input = &program->inputs.items[index];
  const irg_archive *holder = NULL;
  for (const scoped_archive *each = archives->items; each < archives->items + archives->count;
       each++) {
    bool serves = !each->scope.length || irg_view_is(each->scope, input->name.scope);
    if (!serves || !irg_archive_find(&each->archive, input->name.key)) continue;
    if (holder) {
      return irg_fail(error,
                      "the weight \"%s\" is in both %s and %s: give only one, with --parameters",
                      input->name.key, holder->path, each->archive.path);
    }
    holder = &each->archive;
  }
  if (!holder) return complain_of_absence(archives, input->name, error);
  const irg_type *type = irg_program_input_type(program, index);
  input->value = irg_archive_read(irg_archive_find(holder, input->name.key), type->element,
                                  &type->shape, error);
  if (!input->value)
    return irg_fail_within(error, "the weight \"%s\" in %s", input->name.key, holder->path);
  irg_module_keep(program->module, input->value);
  input->role = IRG_INPUT_WEIGHT;
  return true;
}

bool irg_supply_weights(irg_program *program, const char *const *parameters, const char *folder,
                        const char *module_path, irg_error *error) {
  if (!irg_program_names_weights(program)) {
    if (parameters[0]) program->omissions |= IRG_OMITS_PARAMETERS;
    return true;
  }
  archive_list archives = {0};
  bool ok = parameters[0] || (folder ? add_folder(&archives, folder, error)
                                     : add_namesakes(&archives, module_path, error));
  if (ok) scope_by_name(&archives, program);
  for (; ok && *parameters; parameters++) {
    const char *file = irg_parameters_file(*parameters);
    irg_view scope = irg_view_between(*parameters, file - (file > *parameters));
    ok = add_archive(&archives, scope, file, error);
  }
  for (int i = 0; ok && archives.count && i < program->inputs.count; i++) {
    const irg_program_input *input = &program->inputs.items[i];
    ok = !input->name.key || supply(program, i, &archives, error) ||
         irg_fail_at(error, input->location);
  }
  if (!archives.count) program->omissions |= IRG_OMITS_WEIGHTS;
  for (int i = 0; i < archives.count; i++) irg_archive_close(&archives.items[i].archive);
  free(archives.items);
  return ok;
}
