#include "cli/fuzz_models.h"

#include <string.h>

#include "cli/selection.h"
#include "ir/refine.h"
#include "reports/format/console.h"

typedef struct irg_model_file {
  irg_case_file file;
  IRG_VECTOR(irg_case *) cases;
  irg_module *static_twins;  // Of their functions, for the shapes of their data.
} model_file;

static void omit(irg_fuzz_models *self, const char *path, const char *reason) {
  IRG_PUSH(self->omissions, irg_format("%s: %.*s", path, (int)strcspn(reason, "\n"), reason));
  char *warning =
      irg_format("warning: left out of %s", self->omissions.items[self->omissions.count - 1]);
  irg_warn(warning);
  free(warning);
}

static const irg_function *static_twin(model_file *from, const irg_function *function,
                                       irg_tensor *const *inputs) {
  irg_arena *arena = &from->static_twins->arena;
  irg_function *twin = IRG_ARENA_COPY(arena, function, 1);
  irg_shape *shapes = IRG_ARENA_NEW(arena, irg_shape, function->body.parameter_count);
  for (int i = 0; i < function->body.parameter_count; i++) shapes[i] = inputs[i]->shape;
  irg_refine_shapes(from->static_twins, twin, shapes);
  return twin;
}

static bool add_model(irg_fuzz_models *self, model_file *from, const irg_case_entry *entry,
                      const irg_case_options *options, irg_error *error) {
  irg_case *test = irg_case_load(&from->file, entry, options, error);
  IRG_TRY(test);
  IRG_PUSH(from->cases, test);
  const irg_prepared *prepared = irg_case_prepare(test, error);
  IRG_TRY(prepared);
  if (prepared->is_kernel || prepared->opacity)
    return irg_fail(error, "irgate cannot cut it into ops");
  const irg_function *function = static_twin(from, irg_case_program(test)->main, prepared->inputs);
  irg_scope model = irg_scope_on(function, prepared->inputs);
  irg_cuttable ops = irg_count_cuttable(&model);
  if (ops.usable) {
    IRG_PUSH(self->models, model);
  } else {
    irg_scope_free(&model);
  }
  return ops.usable == ops.total || irg_fail(error, "%d of %s, as %s", ops.total - ops.usable,
                                             irg_count_phrase(ops.total, "op").text, ops.obstacle);
}

static void add_source(irg_fuzz_models *self, const irg_source *source,
                       const irg_case_options *flags) {
  model_file *from = IRG_NEW(model_file, 1);
  from->static_twins = irg_module_new();
  IRG_PUSH(self->files, from);
  irg_case_options options = irg_options_for_source(flags, source);
  options.without_oracle = true;
  irg_error error;
  if (source->failure || !irg_open_source(source, &options.importers, &from->file, &error)) {
    omit(self, source->path, source->failure ? source->failure : error.message);
    return;
  }
  for (int i = 0; i < from->file.cases.count; i++) {
    if (!add_model(self, from, &from->file.cases.items[i], &options, &error))
      omit(self, source->path, error.message);
  }
}

bool irg_fuzz_models_read(irg_fuzz_models *self, const irg_arguments *arguments,
                          const irg_case_options *options, irg_error *error) {
  irg_words paths = irg_flag_values(arguments, "from");
  irg_sources sources = {0};
  bool ok = !paths.count || irg_discover(paths.items, paths.count, &sources, error);
  for (int i = 0; ok && i < sources.count; i++) add_source(self, &sources.items[i], options);
  if (ok && paths.count && !self->models.count)
    ok = irg_fail(error, "--from: %s",
                  sources.count ? "no op is left to cut out" : "no case was found");
  irg_sources_free(&sources);
  free(paths.items);
  return ok;
}

void irg_fuzz_models_free(irg_fuzz_models *self) {
  for (int i = 0; i < self->models.count; i++) irg_scope_free(&self->models.items[i]);
  free(self->models.items);
  for (int i = 0; i < self->files.count; i++) {
    model_file *from = self->files.items[i];
    irg_module_free(from->static_twins);
    for (int k = 0; k < from->cases.count; k++) irg_case_free(from->cases.items[k]);
    free((void *)from->cases.items);
    irg_case_file_close(&from->file);
    free(from);
  }
  free((void *)self->files.items);
  irg_strings_free(&self->omissions);
}
