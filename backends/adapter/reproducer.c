#include "backends/adapter/reproducer.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "backends/adapter/refine.h"
#include "base/file.h"
#include "ir/decompose.h"
#include "ir/print.h"
#include "ir/program.h"
#include "read/read.h"
#include "tensor/data_file.h"

#define SCRIPT "reproduce.sh"

static bool read_tensors(const char *folder, const char *stem, const irg_function *function,
                         const irg_value *values, int count, irg_stored_tensors *tensors,
                         irg_error *error) {
  bool ok = true;
  for (int i = 0; ok && i == tensors->count && i < count; i++) {
    char *path = irg_path_join(folder, irg_data_name(stem, i).text);
    if (irg_path_exists(path)) {
      irg_tensor *tensor = irg_data_read(path, function->types[values[i]]->element, NULL, error);
      ok = tensor != NULL;
      if (ok) IRG_PUSH(*tensors, tensor);
    }
    free(path);
  }
  return ok;
}

static bool read_data(irg_reproducer *reproducer, const irg_function *main, irg_error *error) {
  const irg_region *body = &main->body;
  return read_tensors(reproducer->folder, "input", main, body->parameters, body->parameter_count,
                      &reproducer->inputs, error) &&
         read_tensors(reproducer->folder, "output", main, body->yields, body->yield_count,
                      &reproducer->outputs, error);
}

static bool is_unstructured(const irg_op *op, void *unused) {
  (void)unused;
  return !irg_op_attribute(op, IRG_ATTR_INDEXING_MAPS);
}

// Returns whether there were any to fix.
static bool fix_dynamic_arguments(const irg_reproducer *reproducer, irg_program *program) {
  int count = program->main->body.parameter_count;
  IRG_TRY(reproducer->inputs.count == count);
  irg_shape *shapes = IRG_ARENA_NEW(&program->module->arena, irg_shape, count);
  bool is_dynamic = false;
  for (int i = 0; i < count; i++) {
    shapes[i] = reproducer->inputs.items[i]->shape;
    is_dynamic |= !irg_shape_is_static(&irg_program_input_type(program, i)->shape);
  }
  if (is_dynamic) irg_refine_shapes(program->module, program->module->functions.items[0], shapes);
  return is_dynamic;
}

// As irgate prints them, structured ops are in a dialect of its own. XLA needs static shapes too.
static bool convert_if_needed(irg_reproducer *reproducer, irg_program *program, bool for_iree,
                              irg_error *error) {
  bool was_dynamic = !for_iree && fix_dynamic_arguments(reproducer, program);
  if (!was_dynamic && irg_region_walk(&program->main->body, is_unstructured, NULL)) return true;
  IRG_TRY(
      irg_make_stablehlo(program->module, program->module->functions.items[0], for_iree, error));
  irg_text text = {0};
  (for_iree ? irg_print_for_iree : irg_print_program)(program->main, false, &text);
  reproducer->module = "converted.mlir";
  bool ok = irg_reproducer_add_file(reproducer, reproducer->module, irg_view_of(text.data), error);
  free(text.data);
  return ok;
}

static bool read_program(const irg_document *document, irg_program *out_program, irg_error *error) {
  const irg_module *module = document->modules.items[0].module;
  const irg_function *main = module ? irg_module_find(module, "main") : NULL;
  if (!main || main->failure) return irg_fail(error, "%s has no readable main", document->path);
  IRG_TRY(irg_program_extract(module, main, out_program, error));
  irg_program_embed_data(out_program, NULL);
  return true;
}

bool irg_reproducer_start(const char *folder, double atol, bool for_iree,
                          irg_reproducer *out_reproducer, irg_error *error) {
  *out_reproducer = (irg_reproducer){.folder = folder, .module = "model.mlir", .atol = atol};
  irg_text_append(&out_reproducer->script,
                  "#!/bin/sh\n"
                  "# Exits with 1 while the failure shows, and with 0 once it is gone.\n"
                  "cd \"$(dirname \"$0\")\" || exit 2\n");
  char *path = irg_path_join(folder, out_reproducer->module);
  irg_document document;
  irg_program program = {0};
  bool ok = irg_document_read(path, &document, error) && read_program(&document, &program, error) &&
            read_data(out_reproducer, program.main, error) &&
            convert_if_needed(out_reproducer, &program, for_iree, error);
  irg_program_free(&program);
  irg_document_free(&document);
  free(path);
  return ok;
}

void irg_reproducer_add_step(irg_reproducer *reproducer, const char *variable, const char *program,
                             const irg_strings *arguments) {
  irg_text *script = &reproducer->script;
  // Not realpath: a virtual environment's python is a link, and must be run as that.
  char *here = strchr(program, '/') && program[0] != '/' ? realpath(".", NULL) : NULL;
  char *absolute = here ? irg_path_join(here, program) : irg_duplicate(program);
  irg_text_format(script, "\n[ -n \"$%s\" ] || %s=", variable, variable);
  irg_text_append_shell_word(script, absolute);
  irg_text_format(script, "\ncommand -v \"$%s\" >/dev/null || { echo \"Set %s.\" >&2; exit 2; }\n",
                  variable, variable);
  irg_text_format(script, "\"$%s\"", variable);
  for (int i = 0; i < arguments->count; i++) {
    irg_text_append(script, i && arguments->items[i][0] == '-' ? " \\\n  " : " ");
    irg_text_append_shell_word(script, arguments->items[i]);
  }
  irg_text_append(script, " || exit 1\n");
  free(absolute);
  free(here);
}

bool irg_reproducer_add_file(const irg_reproducer *reproducer, const char *name, irg_view bytes,
                             irg_error *error) {
  char *path = irg_path_join(reproducer->folder, name);
  bool ok = irg_file_write(path, &bytes, 1, error);
  free(path);
  return ok;
}

bool irg_reproducer_finish(const irg_reproducer *reproducer, irg_error *error) {
  IRG_TRY(irg_reproducer_add_file(reproducer, SCRIPT, irg_view_of(reproducer->script.data), error));
  char *path = irg_path_join(reproducer->folder, SCRIPT);
  bool ok = chmod(path, 0755) == 0 || irg_fail(error, "%s: %s", path, strerror(errno));
  free(path);
  return ok;
}

void irg_reproducer_free(irg_reproducer *reproducer) {
  irg_tensors_free(reproducer->inputs.items, reproducer->inputs.count);
  irg_tensors_free(reproducer->outputs.items, reproducer->outputs.count);
  free(reproducer->script.data);
}
