#include "triage/dumps.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "read/line_prefix.h"
#include "triage/printed_ir.h"

#define DIGITS "0123456789"

static const char *keep(irg_dumps *self, irg_view text) {
  return irg_arena_text(&self->arena, text.data, text.length);
}

static void add_dump(irg_dumps *self, bool starts_pipeline, irg_dump dump) {
  if (starts_pipeline) IRG_PUSH(self->pipelines, (irg_pipeline){0});
  IRG_PUSH(self->pipelines.items[self->pipelines.count - 1], dump);
}

// ---- Logs

typedef struct {
  irg_view pass;
  bool is_before, has_failed;
} heading;

// Such as "After CSEPass: cse{options} ('func.func' operation: @f)" or "After CSE Failed (cse)".
static bool read_heading(irg_view line, heading *out_heading) {
  line = irg_view_trim(line);
  const char *comment = irg_view_find(line, "// ");  // A test runner's prefix may stand before it.
  if (comment) line = irg_view_between(comment + strlen("// "), line.data + line.length);
  IRG_TRY(irg_view_consume(&line, "-----// IR Dump ") || irg_view_consume(&line, "*** IR Dump "));
  *out_heading = (heading){.is_before = irg_view_consume(&line, "Before "),
                           .has_failed = irg_view_contains(line, " Failed")};
  IRG_TRY(out_heading->is_before || irg_view_consume(&line, "After "));
  irg_view_consume(&line, "(anonymous namespace)::");
  irg_view name = irg_view_split(&line, ' ');
  bool has_argument = irg_view_consume(&line, "Failed: ") || irg_view_ends_with(name, ":");
  irg_view_consume(&line, "Failed ");
  has_argument |= !irg_view_starts_with(line, "('") && irg_view_consume(&line, "(");
  size_t length = 0;
  while (length < line.length && !strchr(" {)", line.data[length])) length++;
  name.length -= irg_view_ends_with(name, ":");
  out_heading->pass = has_argument && length ? (irg_view){line.data, length} : name;
  return true;
}

static irg_view name_of_module(irg_view text) {
  while (text.length) {
    irg_view line = irg_view_split(&text, '\n');
    if (irg_view_starts_with(line, "module @")) return irg_symbol_in(line);
  }
  return irg_view_of("");
}

static bool has_stablehlo(irg_view text) {
  return irg_view_contains(text, "= stablehlo.") || irg_view_contains(text, "= \"stablehlo.");
}

// A log may hold several compiles. A new one has a module of another name, or is back at StableHLO.
static void add_compiles(irg_dumps *self, const irg_pipeline *all) {
  irg_view name = {0};
  bool is_lowered = false;
  for (const irg_dump *dump = all->items; dump < all->items + all->count; dump++) {
    irg_view own = name_of_module(dump->section);
    bool is_high = has_stablehlo(dump->section);
    bool is_new = dump == all->items || (is_lowered && is_high) ||
                  (name.length && own.length && !irg_view_equal(name, own));
    add_dump(self, is_new, *dump);
    if (is_new || own.length) name = own;
    if (is_new) is_lowered = false;
    is_lowered |= !is_high && irg_dump_is_module(dump) && irg_view_contains(dump->section, "func");
  }
}

static bool read_log(irg_dumps *self, const char *path, irg_error *error) {
  IRG_TRY(irg_file_read_text(path, &self->log, error));
  if (self->log.length && !memchr(self->log.data, '\0', self->log.length))
    irg_strip_line_prefixes(&self->log);
  irg_view rest = {self->log.data, self->log.length};
  const char *end = rest.data + rest.length;
  irg_pipeline all = {0};
  heading earlier = {0};
  for (int number = 1; rest.length; number++) {
    irg_view line = irg_view_split(&rest, '\n');
    heading own;
    if (!read_heading(line, &own)) continue;
    irg_view *open = all.count ? &all.items[all.count - 1].section : NULL;
    if (open) *open = irg_view_between(open->data, line.data);
    // What stands before a pass is the work of the one before that.
    irg_view pass = !own.is_before ? own.pass : earlier.is_before ? earlier.pass : irg_view_of("");
    IRG_PUSH(all, (irg_dump){keep(self, pass),
                             irg_arena_adopt(&self->arena, irg_format("%s:%d", path, number)),
                             .section = irg_view_between(end - rest.length, end),
                             .has_failed = own.has_failed});
    earlier = own;
  }
  add_compiles(self, &all);
  free(all.items);
  return all.count || irg_fail(error, "%s has no line with \"IR Dump After\"", path);
}

// ---- Folders

typedef struct {
  const char *name;
  irg_view module, pass, next_pass;
  long order;
} dump_file;

// module_0002.NAME.0008.PIPELINE.after_PASS.before_NEXT.txt, and the two around those.
static bool read_xla_name(dump_file *file) {
  const char *name = file->name;
  const char *module = strstr(name, "module_");
  const char *after = strstr(name, ".after_");
  const char *end = strstr(name, ".txt");
  IRG_TRY(module && end && irg_view_among(irg_view_of(end), ".txt .txt.gz"));
  file->module = irg_view_between(name, module + strcspn(module, "."));
  irg_view stem = irg_view_between(name, end);
  bool is_last = irg_view_ends_with(stem, "after_optimizations");
  if (is_last || irg_view_ends_with(stem, ".before_optimizations")) {
    file->pass = irg_view_of(is_last ? "optimizations" : "");
    file->order = is_last ? INT32_MAX : -1;
    return true;
  }
  IRG_TRY(after);
  // A pipeline's name may start so too.
  for (const char *next; (next = strstr(after + 1, ".after_"));) after = next;
  const char *before = strstr(after, ".before_");
  file->pass = irg_view_between(after + strlen(".after_"), before ? before : end);
  if (before) file->next_pass = irg_view_between(before + strlen(".before_"), end);
  file->order = -1;
  for (const char *dot = strchr(module, '.'); dot < after; dot = strchr(dot + 1, '.')) {
    size_t digits = strspn(dot + 1, DIGITS);
    if (digits >= 4 && dot[1 + digits] == '.') file->order = strtol(dot + 1, NULL, 10);
  }
  return file->order >= 0;
}

// NAME.6.PHASE.mlir, of --dump-compilation-phases-to.
static bool read_phase_name(dump_file *file) {
  irg_view stem = irg_view_of(file->name);
  IRG_TRY(irg_view_ends_with(stem, ".mlir"));
  stem.length -= strlen(".mlir");
  const char *phase = memrchr(stem.data, '.', stem.length);
  const char *number = phase ? memrchr(stem.data, '.', phase - stem.data) : NULL;
  IRG_TRY(number && isdigit((unsigned char)number[1]));
  file->module = irg_view_between(stem.data, number);
  file->pass = irg_view_between(phase + 1, stem.data + stem.length);
  file->order = strtol(number + 1, NULL, 10);
  return true;
}

static int in_order_of_writing(const void *left, const void *right) {
  const dump_file *a = left;
  const dump_file *b = right;
  if (!irg_view_equal(a->module, b->module)) return strverscmp(a->name, b->name);
  return (a->order > b->order) - (a->order < b->order);
}

// XLA leaves its options beside the dumps.
static bool dumps_only_some_passes(const char *folder, const irg_strings *names) {
  for (int i = 0; i < names->count; i++) {
    if (!irg_view_ends_with(irg_view_of(names->items[i]), ".debug_options")) continue;
    char *path = irg_path_join(folder, names->items[i]);
    irg_text options = {0};
    bool is_read = irg_file_read_text(path, &options, &(irg_error){0}) && options.length;
    bool has_all = !is_read || strstr(options.data, "xla_dump_hlo_pass_re: \".*\"") ||
                   strstr(options.data, "xla_dump_hlo_pass_re: \".+\"");
    free(options.data);
    free(path);
    return !has_all;
  }
  return false;
}

static bool add_file(irg_dumps *self, const char *folder, const dump_file *file,
                     const dump_file *earlier, bool has_gaps, irg_error *error) {
  if (earlier && !irg_view_equal(file->module, earlier->module)) earlier = NULL;
  if (earlier && earlier->order == file->order) {
    return irg_fail(error,
                    "%s mixes the dumps of two runs, as in %s and %s; dump into an empty folder",
                    folder, earlier->name, file->name);
  }
  bool follows_gap = earlier && (has_gaps ? !irg_view_equal(earlier->next_pass, file->pass)
                                          : earlier->order < 0 && file->order == INT32_MAX);
  add_dump(self, !earlier,
           (irg_dump){keep(self, file->pass),
                      irg_arena_adopt(&self->arena, irg_path_join(folder, file->name)),
                      .is_file = true, .follows_gap = follows_gap});
  return true;
}

static bool read_folder(irg_dumps *self, const char *path, irg_error *error) {
  irg_strings names;
  IRG_VECTOR(dump_file) files = {0};
  bool ok = irg_folder_list(path, &names, error);
  for (int i = 0; i < names.count; i++) {
    dump_file file = {names.items[i], .next_pass = irg_view_of("")};
    if (read_xla_name(&file) || read_phase_name(&file)) IRG_PUSH(files, file);
  }
  if (files.count) qsort(files.items, files.count, sizeof(dump_file), in_order_of_writing);
  bool has_gaps = dumps_only_some_passes(path, &names);
  for (int i = 0; ok && i < files.count; i++)
    ok = add_file(self, path, &files.items[i], i ? &files.items[i - 1] : NULL, has_gaps, error);
  free(files.items);
  irg_strings_free(&names);
  return ok && (self->pipelines.count ||
                irg_fail(error, "%s holds no dumps of --xla_dump_to or of MLIR's passes", path));
}

bool irg_dumps_read(const char *path, irg_dumps *out_dumps, irg_error *error) {
  *out_dumps = (irg_dumps){0};
  if (!irg_path_is_directory(path)) return read_log(out_dumps, path, error);
  char *log = irg_path_join(path, IRG_PASS_LOG);
  bool ok =
      irg_path_exists(log) ? read_log(out_dumps, log, error) : read_folder(out_dumps, path, error);
  free(log);
  return ok;
}

void irg_dumps_free(irg_dumps *dumps) {
  for (int i = 0; i < dumps->pipelines.count; i++) free(dumps->pipelines.items[i].items);
  free(dumps->pipelines.items);
  free(dumps->log.data);
  irg_arena_free(&dumps->arena);
}

// ---- One dump

bool irg_dump_is_module(const irg_dump *dump) {
  IRG_TRY(!dump->is_file);
  irg_view rest = irg_view_trim(dump->section);
  irg_view line = irg_view_split(&rest, '\n');
  irg_view kind = irg_view_split(&line, ' ');
  return !irg_view_contains(kind, ".") || irg_view_contains(kind, "module") ||
         !isalpha((unsigned char)kind.data[0]);
}

bool irg_dump_is_of(const irg_dump *dump, const char *function) {
  // To evaluate constants, IREE compiles a module within the program's, and prints those passes
  // too.
  IRG_TRY(!irg_view_contains(dump->section, "iree.consteval"));
  char *pretty = irg_format("@%s(", function);
  char *generic = irg_format("sym_name = \"%s\"", function);
  bool found =
      irg_view_contains(dump->section, pretty) || irg_view_contains(dump->section, generic);
  free(generic);
  free(pretty);
  return found;
}

bool irg_dump_apply(const irg_dump *dump, irg_text *module, irg_error *error) {
  if (dump->is_file) {
    free(module->data);
    *module = (irg_text){0};
    return irg_file_read_text(dump->place, module, error);
  }
  irg_view rest = irg_view_trim(dump->section);
  irg_view words = irg_view_split(&rest, '\n');
  irg_view kind = irg_view_split(&words, ' ');
  irg_view symbol = irg_symbol_in(words);
  bool is_part = !irg_dump_is_module(dump);
  if (is_part && symbol.length) {
    irg_replace_definition(module, kind, symbol, irg_find_definition(dump->section, kind, symbol));
  } else if (!is_part) {
    module->length = 0;
    irg_text_append_view(module, irg_view_trim(dump->section));
    irg_text_append(module, "\n");
  }
  return true;
}
