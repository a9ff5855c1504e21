#include "cli/overwrite.h"

#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/json.h"
#include "case/folder.h"
#include "cli/config.h"
#include "read/line_prefix.h"

// Users' own files have no keys but these, and every report has another.
#define SETTINGS_KEYS                                                           \
  "format description cases atol rtol ulp backends module function workgroups " \
  "workgroup_size constants inputs outputs"

static irg_contents contents_of_json(json_t *document) {
  bool has_format = json_object_get(document, "format") != NULL;
  bool is_settings = (has_format || json_object_get(document, "outputs")) &&
                     irg_json_check_keys(document, SETTINGS_KEYS, &(irg_error){0});
  is_settings |= has_format && irg_json_check_keys(document, IRG_CONFIG_KEYS, &(irg_error){0});
  // A manifest with a misspelt key is one too. Of the reports, only a comparison lists "cases".
  is_settings |= has_format && json_is_array(json_object_get(document, "cases")) &&
                 !json_object_get(document, "summary");
  json_decref(document);
  return is_settings ? IRG_HOLDS_SETTINGS : has_format ? IRG_HOLDS_JSON_REPORT : IRG_HOLDS_TEXT;
}

// A module on one line, or an op of a fragment.
static bool is_other_ir(irg_view line) {
  irg_view rest = line;
  irg_view first = irg_view_split(&rest, ' ');
  if (irg_view_among(first, "module func.func")) return irg_view_contains(rest, "{");
  return irg_view_starts_with(first, "%") && irg_view_starts_with(rest, "= ");
}

// Reports quote lines of IR, but only within a line or indented.
static bool holds_module(irg_view text, bool may_quote) {
  while (text.length) {
    irg_view line = irg_view_split(&text, '\n');
    irg_view rest = line;
    bool is_quoted =
        may_quote && !irg_view_among(irg_view_split(&rest, ' '), "module func.func HloModule");
    if (!is_quoted && irg_line_opens_module(line)) return true;
    if (!may_quote && is_other_ir(irg_view_trim(line))) return true;
  }
  return false;
}

// A manifest or expectations with a slip in them, as against a report that was cut off.
static bool is_broken_settings(irg_view text) {
  return irg_view_contains(text, "\"format\":") && !irg_view_contains(text, "\"results\"") &&
         !irg_view_contains(text, "\"summary\"");
}

static irg_contents contents_of_text(irg_view text) {
  if (memchr(text.data, '\0', text.length)) return IRG_HOLDS_DATA;
  json_t *document = json_loadb(text.data, text.length, JSON_ALLOW_NUL, NULL);
  if (document) return contents_of_json(document);
  if (irg_view_starts_with(text, "<") && irg_view_contains(text, "<testsuite")) {
    return IRG_HOLDS_JUNIT;
  }
  bool is_markdown = irg_view_starts_with(text, "## ");
  bool is_export = irg_view_starts_with(text, "run,");
  if (holds_module(text, is_markdown || is_export)) return IRG_HOLDS_IR;
  if (is_markdown) return IRG_HOLDS_MARKDOWN;
  return !is_export && is_broken_settings(text) ? IRG_HOLDS_SETTINGS : IRG_HOLDS_TEXT;
}

static bool starts_like_history(const char *path) {
  char head[sizeof "SQLite format 3"] = {0};
  FILE *stream = fopen(path, "re");
  IRG_TRY(stream);
  bool is_read = fread(head, sizeof head - 1, 1, stream) == 1;
  fclose(stream);
  return is_read && strcmp(head, "SQLite format 3") == 0;
}

irg_contents irg_contents_of(const char *path) {
  struct stat status;
  if (irg_file_descriptor(path) >= 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
      status.st_size == 0) {
    return IRG_HOLDS_NOTHING;
  }
  if (irg_extension_of(path) > IRG_EXTENSION_LOG) return IRG_HOLDS_IR;
  if (starts_like_history(path)) return IRG_HOLDS_HISTORY;
  irg_text text;
  if (!irg_file_read_text(path, &text, &(irg_error){0})) return IRG_HOLDS_DATA;
  irg_contents contents = contents_of_text(irg_text_view(&text));
  free(text.data);
  // Raw elements need hold no zero.
  bool is_raw = irg_name_suggests_data(irg_path_name(path)) &&
                !irg_view_ends_with(irg_view_of(path), ".csv") &&
                !irg_view_ends_with(irg_view_of(path), ".json");
  return contents == IRG_HOLDS_TEXT && is_raw ? IRG_HOLDS_DATA : contents;
}

static bool refuse(const char *flag, const char *path, const char *what, irg_error *error) {
  return irg_fail(error, "--%s %s would overwrite %s; name another file after --%s", flag, path,
                  what, flag);
}

bool irg_output_check(const irg_arguments *arguments, const char *flag, irg_contents least_kept,
                      irg_error *error) {
  static const char *const descriptions[] = {
      [IRG_HOLDS_IR] = "IR",
      [IRG_HOLDS_DATA] = "stored data",
      [IRG_HOLDS_HISTORY] = "the history",
      [IRG_HOLDS_SETTINGS] = "the expectations, a manifest or a launch",
  };
  const char *path = irg_flag_text(arguments, flag, NULL);
  if (!path || strcmp(path, "-") == 0) return true;
  IRG_TRY(irg_file_check_writable(path, error));
  for (int i = 0; i < arguments->operands.count; i++) {
    if (irg_path_exists(path) && irg_paths_are_one_file(path, arguments->operands.items[i])) {
      return refuse(flag, path, "an input", error);
    }
  }
  irg_contents contents = irg_contents_of(path);
  return contents < least_kept || refuse(flag, path, descriptions[contents], error);
}

bool irg_output_spares_sources(const irg_arguments *arguments, const char *flag,
                               const irg_sources *sources, irg_error *error) {
  const char *path = irg_flag_text(arguments, flag, NULL);
  // A walk also comes by the file that the shell has just made for our output.
  if (!path || irg_contents_of(path) == IRG_HOLDS_NOTHING) return true;
  for (int i = 0; i < sources->count; i++) {
    if (irg_paths_are_one_file(path, sources->items[i].path)) {
      return refuse(flag, path, "an input", error);
    }
  }
  return true;
}
