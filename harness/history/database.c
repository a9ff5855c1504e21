#include "history/database.h"

#include <string.h>

bool irg_database_fail(const irg_history *history, irg_error *error) {
  const char *cause = sqlite3_errmsg(history->connection);
  int system_cause = sqlite3_system_errno(history->connection);
  switch (sqlite3_errcode(history->connection)) {
    case SQLITE_NOTADB: return irg_fail(error, "%s is not an irgate history", history->path);
    case SQLITE_CORRUPT: return irg_fail(error, "%s is damaged: %s", history->path, cause);
    case SQLITE_CANTOPEN:
    case SQLITE_IOERR:
      if (system_cause) cause = strerror(system_cause);
      break;
    default: break;
  }
  return irg_fail(error, "cannot use the history %s: %s", history->path, cause);
}

bool irg_database_script(irg_history *history, const char *sql, irg_error *error) {
  return sqlite3_exec(history->connection, sql, NULL, NULL, NULL) == SQLITE_OK ||
         irg_database_fail(history, error);
}

static sqlite3_stmt *compile(irg_history *history, const char *sql) {
  for (int i = 0; i < history->statements.count; i++) {
    if (history->statements.items[i].sql == sql) return history->statements.items[i].statement;
  }
  sqlite3_stmt *statement = NULL;
  if (sqlite3_prepare_v2(history->connection, sql, -1, &statement, NULL) != SQLITE_OK) return NULL;
  IRG_PUSH(history->statements, (struct irg_cached_statement){sql, statement});
  return statement;
}

static int bind(sqlite3_stmt *statement, int position, const irg_sql_value *value) {
  switch (value->type) {
    case SQLITE_INTEGER: return sqlite3_bind_int64(statement, position, value->integer);
    case SQLITE_FLOAT: return sqlite3_bind_double(statement, position, value->real);
    case SQLITE_TEXT: return sqlite3_bind_text(statement, position, value->text, -1, SQLITE_STATIC);
    default: return sqlite3_bind_null(statement, position);
  }
}

bool irg_database_query(irg_history *history, const char *sql, const irg_sql_value *values,
                        int count, irg_row_reader *read, void *context, irg_error *error) {
  sqlite3_stmt *statement = compile(history, sql);
  if (!statement) return irg_database_fail(history, error);
  int code = SQLITE_OK;
  for (int i = 0; code == SQLITE_OK && i < count; i++) code = bind(statement, i + 1, &values[i]);
  if (code == SQLITE_OK) {
    while ((code = sqlite3_step(statement)) == SQLITE_ROW) read(statement, context);
  }
  bool ok = code == SQLITE_DONE || irg_database_fail(history, error);
  sqlite3_reset(statement);
  sqlite3_clear_bindings(statement);
  return ok;
}

const char *irg_column_text(irg_arena *arena, sqlite3_stmt *row, int column) {
  const char *text = (const char *)sqlite3_column_text(row, column);
  return text ? irg_arena_text(arena, text, sqlite3_column_bytes(row, column)) : NULL;
}

irg_status irg_column_status(sqlite3_stmt *row, int column) {
  const char *name = (const char *)sqlite3_column_text(row, column);
  irg_status status = IRG_STATUS_ERROR;
  if (name && strcmp(name, "pass") == 0) return IRG_STATUS_PASS;
  return name && irg_status_from_name(name, &status) ? status : IRG_STATUS_ERROR;
}

static void read_integer(sqlite3_stmt *row, void *out_integer) {
  if (out_integer) *(int64_t *)out_integer = sqlite3_column_int64(row, 0);
}

bool irg_database_run(irg_history *history, const char *sql, const irg_sql_value *values, int count,
                      int64_t *out_integer, irg_error *error) {
  return irg_database_query(history, sql, values, count, read_integer, out_integer, error);
}

bool irg_database_begin(irg_history *history, irg_error *error) {
  return irg_database_run(history, "BEGIN IMMEDIATE", NULL, 0, NULL, error);
}

bool irg_database_end(irg_history *history, bool ok, irg_error *error) {
  if (ok && irg_database_run(history, "COMMIT", NULL, 0, NULL, error)) return true;
  sqlite3_exec(history->connection, "ROLLBACK", NULL, NULL, NULL);
  return false;
}
