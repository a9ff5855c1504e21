#include "backends/adapter/reproducer.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/json.h"
#include "ir/decompose.h"
#include "ir/print.h"
#include "ir/program.h"
#include "ir/refine.h"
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
  if (is_dynamic || irg_decomposing_wants_sizes(program->main, false))
    irg_refine_shapes(program->module, program->module->functions.items[0], shapes);
  return is_dynamic;
}

// As irgate prints them, structured ops are in a dialect of its own. XLA needs static shapes too.
static bool convert_if_needed(irg_reproducer *reproducer, irg_program *program, bool for_iree,
                              irg_error *error) {
  bool was_dynamic = (!for_iree || irg_decomposing_wants_sizes(program->main, true)) &&
                     fix_dynamic_arguments(reproducer, program);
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

static bool read_program(const irg_document *document, const char *entry, irg_program *out_program,
                         irg_error *error) {
  const irg_module *module = document->modules.items[0].module;
  const irg_function *main = module ? irg_module_find(module, entry) : NULL;
  if (!main || main->failure)
    return irg_fail(error, "%s has no readable %s", document->path, entry);
  IRG_TRY(irg_program_extract(module, main, out_program, error));
  irg_program_embed_data(out_program, NULL);
  return true;
}

static bool has_file(const irg_reproducer *reproducer, const char *name) {
  char *path = irg_path_join(reproducer->folder, name);
  bool exists = irg_path_exists(path);
  free(path);
  return exists;
}

// Without the file, it is a wrong output of `main`.
static bool read_failure(irg_reproducer *reproducer, bool *out_is_original, irg_error *error) {
  char *path = irg_path_join(reproducer->folder, "failure.json");
  json_t *failure = irg_path_exists(path) ? irg_json_read(path, error) : json_object();
  free(path);
  IRG_TRY(failure);
  const char *phase = irg_json_get_text(failure, "phase");
  const char *entry = irg_json_get_text(failure, "entry");
  reproducer->entry = irg_duplicate(entry[0] ? entry : "main");
  reproducer->stage = strcmp(phase, "compile") == 0   ? IRG_STAGE_COMPILE
                      : strcmp(phase, "execute") == 0 ? IRG_STAGE_EXECUTE
                                                      : IRG_STAGE_COMPARE;
  if (strcmp(irg_json_get_text(failure, "status"), "timeout") == 0) {
    reproducer->timeout_seconds = irg_json_get_number(failure, "timeout_seconds");
  }
  if (json_object_get(failure, "output")) {
    reproducer->output = (int)irg_json_get_integer(failure, "output");
    reproducer->atol = irg_json_get_number(failure, "atol");
  }
  *out_is_original = strcmp(irg_json_get_text(failure, "text"), "original") == 0;
  json_decref(failure);
  return true;
}

bool irg_reproducer_start(const char *folder, double atol, bool for_iree,
                          irg_reproducer *out_reproducer, irg_error *error) {
  *out_reproducer = (irg_reproducer){.folder = folder, .output = -1, .atol = atol};
  out_reproducer->module = has_file(out_reproducer, "model.hlo") ? "model.hlo" : "model.mlir";
  irg_text_append(
      &out_reproducer->script,
      "#!/bin/sh\n"
      "# Exits with 1 while the failure shows, and with 0 once it is gone. If something\n"
      "# else goes wrong first, it exits with 125, which `git bisect run` skips.\n"
      "start=$PWD\n"
      "CDPATH='' cd -- \"$(dirname -- \"$0\")\" || exit 125\n"
      "work=$(mktemp -d) || exit 125\n"
      "trap 'rm -rf \"$work\"' EXIT\n"
      "trap 'exit 130' HUP INT TERM\n");
  char *path = irg_path_join(folder, out_reproducer->module);
  irg_document document = {0};
  irg_program program = {0};
  bool is_original = false;
  bool ok = read_failure(out_reproducer, &is_original, error) &&
            irg_document_read(path, &document, error) &&
            read_program(&document, out_reproducer->entry, &program, error) &&
            read_data(out_reproducer, program.main, error) &&
            (is_original || convert_if_needed(out_reproducer, &program, for_iree, error));
  irg_program_free(&program);
  irg_document_free(&document);
  free(path);
  return ok;
}

void irg_reproducer_add_program(irg_reproducer *reproducer, const char *variable,
                                const char *program) {
  irg_text *script = &reproducer->script;
  // Not realpath: a virtual environment's python is a link, and must be run as that.
  char *here = strchr(program, '/') && program[0] != '/' ? realpath(".", NULL) : NULL;
  char *absolute = here ? irg_path_join(here, program) : irg_duplicate(program);
  irg_text_format(script, "\n[ -n \"$%s\" ] || %s=", variable, variable);
  irg_text_append_shell_word(script, absolute);
  // A path that the user gives is from where the user stands.
  irg_text_format(script, "\ncase $%s in [!/]*/*) %s=$start/$%s ;; esac", variable, variable,
                  variable);
  irg_text_format(script,
                  "\ncommand -v \"$%s\" >/dev/null || { echo \"Set %s.\" >&2; exit 125; }\n",
                  variable, variable);
  free(absolute);
  free(here);
}

static void append_argument(irg_text *script, const char *argument) {
  const char *work = strstr(argument, "$work/");
  if (!work) {
    irg_text_append_shell_word(script, argument);
    return;
  }
  char *before = irg_format("%.*s", (int)(work - argument), argument);
  if (before[0]) irg_text_append_shell_word(script, before);
  irg_text_append(script, "\"$work\"");
  irg_text_append_shell_word(script, work + strlen("$work"));
  free(before);
}

void irg_reproducer_add_command(irg_reproducer *reproducer, const char *variable,
                                const irg_strings *arguments, bool may_hang) {
  irg_text *script = &reproducer->script;
  if (may_hang && reproducer->timeout_seconds > 0) {
    irg_text_format(script, "timeout -s KILL %g ", reproducer->timeout_seconds);
  }
  irg_text_format(script, "\"$%s\"", variable);
  for (int i = 0; i < arguments->count; i++) {
    irg_text_append(script, i && arguments->items[i][0] == '-' ? " \\\n  " : " ");
    append_argument(script, arguments->items[i]);
  }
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
  free(reproducer->entry);
}
