#include "cli/report_files.h"

#include <string.h>
#include <unistd.h>

#include "base/json.h"
#include "reports/format/junit.h"
#include "reports/format/markdown.h"

static const char *const flag_names[] = {"json", "junit", "markdown"};

bool irg_report_files_spare(const irg_report_files *files, const char *path, const char *what,
                            irg_error *error) {
  const char *paths[] = {files->json, files->junit, files->markdown};
  for (int i = 0; i < IRG_COUNT_OF(paths); i++) {
    if (!paths[i]) continue;
    int descriptor = irg_file_descriptor(path);
    bool is_same = irg_paths_are_one_file(paths[i], path) ||
                   (descriptor >= 0 && descriptor == irg_file_descriptor(paths[i]));
    if (!is_same) continue;
    return irg_fail(error, "--%s %s would overwrite %s", flag_names[i], paths[i], what);
  }
  return true;
}

bool irg_report_files_read(const irg_arguments *arguments, irg_report_files *out_files,
                           irg_error *error) {
  *out_files = (irg_report_files){.console = irg_console_on(stdout)};
  const char **paths[] = {&out_files->json, &out_files->junit, &out_files->markdown};
  for (int i = 0; i < IRG_COUNT_OF(paths); i++) {
    const char *path = irg_flag_text(arguments, flag_names[i], NULL);
    if (!path) continue;
    IRG_TRY(irg_output_check(arguments, flag_names[i], IRG_HOLDS_IR, error) &&
            irg_report_files_spare(out_files, path, "another report", error));
    *paths[i] = path;
    if (irg_file_descriptor(path) == STDOUT_FILENO) out_files->console = irg_console_on(stderr);
  }
  return true;
}

bool irg_report_files_spare_sources(const irg_arguments *arguments, const irg_sources *sources,
                                    irg_error *error) {
  for (int i = 0; i < IRG_COUNT_OF(flag_names); i++) {
    IRG_TRY(irg_output_spares_sources(arguments, flag_names[i], sources, error));
  }
  return true;
}

char *irg_markdown_notice(const char *title, const char *reason) {
  irg_markdown markdown = {0};
  irg_markdown_heading(&markdown, 2, irg_phrase_of("❌ %s did not finish its job", title).text);
  irg_markdown_code_block(&markdown, reason);
  return irg_markdown_finish(&markdown);
}

static bool write_notice(const char *path, irg_contents kind, const char *title, const char *reason,
                         irg_error *error) {
  if (kind == IRG_HOLDS_JSON_REPORT) {
    return irg_json_write(path, json_pack("{si so}", "format", 1, "error", irg_json_text(reason)),
                          error);
  }
  if (kind == IRG_HOLDS_JUNIT) {
    irg_junit junit = {0};
    irg_junit_add_trouble(&junit, reason);
    return irg_file_write_text(path, irg_junit_finish(&junit, title), error);
  }
  return irg_file_write_text(path, irg_markdown_notice(title, reason), error);
}

static const irg_contents flag_kinds[] = {IRG_HOLDS_JSON_REPORT, IRG_HOLDS_JUNIT,
                                          IRG_HOLDS_MARKDOWN};

static void withdraw(const char *path, int index, const char *command, const char *reason) {
  irg_phrase title = irg_phrase_of("irgate %s", command);
  // A full disk must not keep the old report alive.
  if (!write_notice(path, flag_kinds[index], title.text, reason, &(irg_error){0})) {
    (void)!truncate(path, 0);
  }
}

static bool is_operand(const irg_arguments *arguments, const char *path) {
  for (int i = 0; i < arguments->operands.count; i++) {
    if (irg_paths_are_one_file(path, arguments->operands.items[i])) return true;
  }
  return false;
}

irg_withdrawal irg_reports_withdraw(const irg_arguments *arguments, const char *command) {
  irg_withdrawal withdrawal = {.command = command};
  for (int i = 0; i < IRG_COUNT_OF(flag_names); i++) {
    const char *path = irg_flag_text(arguments, flag_names[i], NULL);
    if (!path || is_operand(arguments, path) || irg_contents_of(path) != flag_kinds[i] ||
        !irg_file_check_writable(path, &(irg_error){0})) {
      continue;
    }
    withdraw(path, i, command, "It was stopped, or is still running.");
    if (stat(path, &withdrawal.notices[i]) == 0) withdrawal.paths[i] = path;
  }
  return withdrawal;
}

void irg_withdrawal_explain(const irg_withdrawal *withdrawal, const char *reason) {
  for (int i = 0; i < IRG_COUNT_OF(flag_names); i++) {
    struct stat now;
    // A report that has been written since is a new file.
    if (withdrawal->paths[i] && stat(withdrawal->paths[i], &now) == 0 &&
        now.st_ino == withdrawal->notices[i].st_ino) {
      withdraw(withdrawal->paths[i], i, withdrawal->command, reason);
    }
  }
}
