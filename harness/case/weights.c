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

static bool add_folder(archive_list *archives, const char *folder, irg_error *error) {
  irg_strings names;
  bool ok = irg_folder_list(folder, &names, error);
  for (int i = 0; ok && i < names.count; i++) {
    if (!irg_name_holds_weights(names.items[i])) continue;
    char *path = irg_path_join(folder, names.items[i]);
    ok = add_archive(archives, (irg_view){0}, path, error);
    free(path);
  }
  irg_strings_free(&names);
  return ok;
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
      return irg_fail(error, "the weight \"%s\" is in both %s and %s; --parameters chooses",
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
                        irg_error *error) {
  if (!irg_program_names_weights(program)) return true;
  archive_list archives = {0};
  bool ok = parameters[0] || !folder || add_folder(&archives, folder, error);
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
  for (int i = 0; i < archives.count; i++) irg_archive_close(&archives.items[i].archive);
  free(archives.items);
  return ok;
}
