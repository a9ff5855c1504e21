#include "bisect/journal.h"

#include <unistd.h>

#include "base/file.h"
#include "base/sha256.h"
#include "base/system.h"

bool irg_journal_open(irg_journal *journal, const irg_strings *identity, const char *folder,
                      irg_error *error) {
  struct sha256_ctx hash;
  sha256_init(&hash);
  irg_hash_text(&hash, IRGATE_VERSION);
  for (int i = 0; i < identity->count; i++) irg_hash_text(&hash, identity->items[i]);
  char key[2 * SHA256_DIGEST_SIZE + 1];
  irg_hash_finish(&hash, key);

  char *name = irg_format("bisect/%.16s", key);
  char *chosen = folder ? irg_duplicate(folder) : irg_cache_folder(name);
  free(name);
  if (!chosen) return irg_fail(error, "there is no cache folder; name one with --work-dir");
  journal->owns_folder = !folder;
  journal->folder = irg_path_absolute(chosen);
  journal->path = irg_format("%s/journal-%.16s.json", journal->folder, key);
  free(chosen);
  IRG_TRY(irg_make_directories(journal->folder, error) &&
          irg_file_check_writable(journal->path, error));
  char *lock = irg_path_join(journal->folder, "lock");
  journal->lock = irg_file_lock(lock, false);
  free(lock);
  return journal->lock >= 0 || irg_fail(error, "another bisect is at work in %s", journal->folder);
}

bool irg_journal_read(const irg_journal *journal, irg_evidence *evidence, irg_error *error) {
  if (!irg_path_exists(journal->path)) return true;
  json_t *records = irg_json_read(journal->path, error);
  bool ok = json_is_array(records);
  for (size_t i = 0; ok && i < json_array_size(records); i++)
    ok = irg_evidence_add(evidence, json_incref(json_array_get(records, i)));
  json_decref(records);
  return ok || irg_fail(error, "%s is damaged; give --restart", journal->path);
}

bool irg_journal_write(const irg_journal *journal, const irg_evidence *evidence, irg_error *error) {
  return irg_json_write(journal->path, json_incref(evidence->records), error);
}

void irg_journal_discard(const irg_journal *journal) {
  unlink(journal->path);
  if (journal->owns_folder) irg_remove_tree(journal->folder);
}

void irg_journal_close(irg_journal *journal) {
  if (journal->lock > 0) close(journal->lock);
  free(journal->folder);
  free(journal->path);
  *journal = (irg_journal){0};
}
