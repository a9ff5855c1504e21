// Opening a history: nothing is written until the file is known to be ours and sound.
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "history/database.h"

enum { BUSY_TIMEOUT_MS = 120000, RETRY_MS = 5, SMALLEST_DATABASE_BYTES = 512 };

static bool has_pending_log(const irg_history *history) {
  char *log = irg_format("%s-wal", history->path);
  struct stat status;
  bool pending = stat(log, &status) == 0 && status.st_size > 0;
  free(log);
  return pending;
}

// A write-ahead log needs a writable folder even to read. Without one, and with no log left to
// apply, the file alone is the history.
static bool is_archived(const irg_history *history) {
  char *folder = irg_path_parent(history->path);
  bool archived = access(folder, W_OK) != 0 && !has_pending_log(history);
  free(folder);
  return archived;
}

// Escaped, so that no name means anything special to SQLite, as ":memory:" would.
static char *file_uri(const char *path, bool immutable) {
  irg_text uri = {0};
  irg_text_append(&uri, path[0] == '/' ? "file:" : "file:./");
  for (const char *byte = path; *byte; byte++) irg_text_format(&uri, "%%%02X", *byte & 0xFF);
  if (immutable) irg_text_append(&uri, "?immutable=1");
  return irg_text_take(&uri);
}

static bool connect(irg_history *history, irg_history_access access, irg_error *error) {
  bool writes = access == IRG_HISTORY_WRITE;
  struct stat status;
  if (stat(history->path, &status) != 0) {
    if (!writes)
      return irg_fail(error, "cannot read the history %s: %s", history->path, strerror(errno));
  } else if (!S_ISREG(status.st_mode) ||
             (status.st_size > 0 && status.st_size < SMALLEST_DATABASE_BYTES)) {
    // SQLite would take a file of one byte for an empty database.
    return irg_fail(error, "%s is not an irgate history", history->path);
  }
  char *uri = file_uri(history->path, !writes && is_archived(history));
  int flags = SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_READWRITE |
              (writes ? SQLITE_OPEN_CREATE : 0);
  int code = sqlite3_open_v2(uri, &history->connection, flags, NULL);
  free(uri);
  if (code != SQLITE_OK) return irg_database_fail(history, error);
  sqlite3_busy_timeout(history->connection, BUSY_TIMEOUT_MS);
  return true;
}

typedef struct {
  int application, version, object_count;
} identity;

static void read_identity(sqlite3_stmt *row, void *out_identity) {
  *(identity *)out_identity = (identity){sqlite3_column_int(row, 0), sqlite3_column_int(row, 1),
                                         sqlite3_column_int(row, 2)};
}

static bool identify(irg_history *history, int *out_version, irg_error *error) {
  identity file = {0};
  IRG_TRY(irg_database_query(history,
                             "SELECT application_id, user_version, (SELECT count(*) FROM "
                             "sqlite_master) FROM pragma_application_id, pragma_user_version",
                             NULL, 0, read_identity, &file, error));
  *out_version = file.version;
  if (file.application == 0 && file.version == 0 && file.object_count == 0) return true;
  if (file.application != IRG_HISTORY_APPLICATION_ID || file.version < 1) {
    return irg_fail(error, "%s is not an irgate history, but another program's database",
                    history->path);
  }
  return file.version <= irg_schema_version() ||
         irg_fail(
             error,
             "%s was written by a newer irgate: it has version %d, and this one reads up to %d",
             history->path, file.version, irg_schema_version());
}

bool irg_database_check(irg_history *history, irg_error *error) {
  int64_t sound = 0;
  IRG_TRY(irg_database_run(history, "SELECT quick_check = 'ok' FROM pragma_quick_check(1)", NULL, 0,
                           &sound, error));
  return sound || irg_fail(error, "%s is damaged: it fails SQLite's quick_check", history->path);
}

// With a write-ahead log, a commit costs no flush, survives a kill, and cannot corrupt the file.
static bool start_logging(irg_history *history, irg_error *error) {
  // SQLite does not wait for other connections when it changes the journal mode.
  for (int waited = 0; !irg_database_script(history, "PRAGMA journal_mode = WAL", error);
       waited += RETRY_MS) {
    IRG_TRY(sqlite3_errcode(history->connection) == SQLITE_BUSY && waited < BUSY_TIMEOUT_MS);
    sqlite3_sleep(RETRY_MS);
  }
  return irg_database_script(history, "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON",
                             error);
}

static bool set_up(irg_history *history, irg_history_access access, irg_error *error) {
  int version = 0;
  IRG_TRY(identify(history, &version, error));
  if (access == IRG_HISTORY_READ && version == 0) {
    return irg_fail(error, "%s is empty: no run has been recorded in it", history->path);
  }
  bool current = version == irg_schema_version();
  if (access == IRG_HISTORY_READ && current) return true;
  IRG_TRY(irg_database_check(history, error) && start_logging(history, error));
  if (current) return true;

  // Another process may have migrated it meanwhile.
  IRG_TRY(irg_database_begin(history, error));
  bool ok = identify(history, &version, error) && irg_schema_migrate(history, version, error);
  return irg_database_end(history, ok, error);
}

irg_history *irg_history_open(const char *path, irg_history_access access, irg_error *error) {
  irg_history *history = IRG_NEW(irg_history, 1);
  history->path = irg_duplicate(path);
  if (connect(history, access, error) && set_up(history, access, error)) return history;
  if (history->connection && has_pending_log(history)) {
    // Closing would copy the log into the file that we have just refused.
    sqlite3_db_config(history->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
  }
  irg_history_close(history);
  return NULL;
}

void irg_history_close(irg_history *history) {
  if (!history) return;
  for (int i = 0; i < history->statements.count; i++) {
    sqlite3_finalize(history->statements.items[i].statement);
  }
  sqlite3_close(history->connection);
  free(history->statements.items);
  free(history->path);
  free(history);
}
