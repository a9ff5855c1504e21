#include "case/reference_cache.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/limits.h"
#include "base/lru.h"
#include "base/sha256.h"
#include "base/system.h"
#include "case/describe.h"
#include "case/engine_identity.h"
#include "verdict/sharpness.h"

// Then come a factor for each input, and a criterion.
typedef struct {
  int64_t attempt, dim;
  char fingerprint[IRG_FINGERPRINT_SIZE], sample[IRG_FINGERPRINT_SIZE];
  char weakness[IRG_WEAKNESS_SIZE];
} header;

static irg_lru lru_at(const char *folder) {
  return (irg_lru){folder, irg_limit_value(IRG_LIMIT_CACHE_MIB) << 20};
}

void irg_reference_cache_find_key(irg_case *test) {
  const irg_program *program = &test->program;
  irg_text settings = {0};
  irg_text_format(&settings, "seed %" PRIu64 " dim %" PRId64 " oracle %d bounds %s roles ",
                  test->seed, test->dim, test->oracle,
                  irg_bounds_label(test->bounds, "", " ").text);
  for (int i = 0; i < program->inputs.count; i++) {
    irg_text_format(&settings, "%d", program->inputs.items[i].role);
  }
  if (irg_engine_identity(&settings)) {
    irg_cache_key(program, test->given, irg_case_stored(test), settings.data, test->cache_key);
  }
  free(settings.data);
}

// Then comes a tolerance for each output.
typedef struct {
  uint64_t trip_count, corners;
  double counted_work;
} criterion_header;

static void save_criterion(const irg_criterion *criterion, irg_arena *arena,
                           irg_byte_parts *parts) {
  criterion_header *head = IRG_ARENA_NEW(arena, criterion_header, 1);
  *head = (criterion_header){criterion->trip_count, criterion->corners, criterion->counted_work};
  IRG_PUSH(*parts, (irg_view){(const char *)head, sizeof *head});
  for (int i = 0; i < criterion->output_count; i++) {
    irg_tolerance_save(criterion->tolerances[i], arena, parts);
  }
}

static bool load_criterion(irg_tensor *entry, irg_view *bytes, int output_count,
                           irg_criterion *out_criterion) {
  criterion_header head;
  IRG_TRY(irg_bytes_take(bytes, &head, sizeof head));
  *out_criterion = (irg_criterion){.output_count = output_count,
                                   .tolerances = IRG_NEW(irg_tolerance *, output_count),
                                   .trip_count = head.trip_count,
                                   .counted_work = head.counted_work,
                                   .corners = (unsigned)head.corners};
  for (int i = 0; i < output_count; i++) {
    IRG_TRY(out_criterion->tolerances[i] = irg_tolerance_load(entry, bytes));
  }
  return true;
}

// Its bytes, or NULL. The truths stay where they lie in it.
static irg_tensor *fetch(const char *key) {
  char *folder = key[0] ? irg_cache_folder("reference") : NULL;
  irg_text bytes;
  bool ok = folder && irg_lru_get(lru_at(folder), key, &bytes);
  free(folder);
  return ok ? irg_tensor_adopt_text(bytes) : NULL;
}

// Adds the criterion to `parts`, and frees them and the arena.
static void store(const char *key, const irg_criterion *criterion, irg_arena *arena,
                  irg_byte_parts parts) {
  char *folder = key[0] ? irg_cache_folder("reference") : NULL;
  save_criterion(criterion, arena, &parts);
  if (folder) irg_lru_put(lru_at(folder), key, parts.items, parts.count);
  free(folder);
  free(parts.items);
  irg_arena_free(arena);
}

// The key settles the data, so both ends of each input are enough to show that it came out the
// same.
static void hash_sample(const irg_case *test, char out_hex[IRG_FINGERPRINT_SIZE]) {
  enum { END_BYTES = 1 << 14 };
  struct sha256_ctx hash;
  sha256_init(&hash);
  for (int i = 0; i < test->program.inputs.count; i++) {
    const irg_tensor *input = test->trial.inputs[i];
    size_t bytes = irg_tensor_bytes(input), length = IRG_MIN(bytes, END_BYTES);
    irg_hash_text(&hash, irg_tensor_label(input).text);
    if (!length) continue;
    sha256_update(&hash, length, input->data);
    sha256_update(&hash, length, (const uint8_t *)input->data + bytes - length);
  }
  irg_hash_finish(&hash, out_hex);
}

static bool restore(irg_case *test, irg_tensor *entry) {
  irg_view bytes = irg_bytes_of(entry);
  irg_trial *trial = &test->trial;
  int input_count = test->program.inputs.count, output_count = test->program.main->body.yield_count;
  header head;
  IRG_TRY(irg_bytes_take(&bytes, &head, sizeof head) &&
          irg_bytes_take(&bytes, trial->factors, input_count * sizeof *trial->factors));
  IRG_TRY(load_criterion(entry, &bytes, output_count, &trial->criterion));
  irg_criterion_override(&trial->criterion, test->bounds);
  memcpy(test->recalled_weakness, head.weakness, sizeof head.weakness - 1);
  trial->weakness = head.weakness[0] ? test->recalled_weakness : NULL;

  trial->generation.attempt = (int)head.attempt;
  trial->generation.dim = head.dim;
  irg_error ignored;
  IRG_TRY(irg_generate(&trial->generation, trial->inputs, &ignored));
  irg_rescale_weights(trial->inputs, trial->factors, input_count);
  // The criterion holds for the data that it was found on, and for no other.
  char sample[IRG_FINGERPRINT_SIZE];
  hash_sample(test, sample);
  memcpy(test->prepared.fingerprint, head.fingerprint, sizeof head.fingerprint);
  return memcmp(head.sample, sample, sizeof sample) == 0;
}

bool irg_reference_cache_recall(irg_case *test, const irg_generation *generation) {
  irg_tensor *entry = fetch(test->cache_key);
  IRG_TRY(entry);
  test->trial = irg_trial_new(generation);
  bool ok = restore(test, entry);
  if (!ok) irg_trial_free(&test->trial);
  irg_tensor_release(entry);
  return ok;
}

void irg_reference_cache_remember(const irg_case *test) {
  if (!test->cache_key[0]) return;
  const irg_trial *trial = &test->trial;
  for (int i = 0; test->oracle == IRG_ORACLE_REFERENCE && i < trial->criterion.output_count; i++)
    irg_tolerance_learn_sharpness(trial->criterion.tolerances[i]);
  irg_arena arena = {0};
  header *head = IRG_ARENA_NEW(&arena, header, 1);
  head->attempt = trial->generation.attempt;
  head->dim = trial->generation.dim;
  memcpy(head->fingerprint, test->prepared.fingerprint, sizeof head->fingerprint);
  hash_sample(test, head->sample);
  if (trial->weakness) (void)snprintf(head->weakness, sizeof head->weakness, "%s", trial->weakness);

  irg_byte_parts parts = {0};
  IRG_PUSH(parts, (irg_view){(const char *)head, sizeof *head});
  IRG_PUSH(parts, (irg_view){(const char *)trial->factors,
                             test->program.inputs.count * sizeof *trial->factors});
  store(test->cache_key, &trial->criterion, &arena, parts);
}

char *irg_reference_cache_key_of(const char *case_key, const char *exam, irg_numerics numerics) {
  if (!case_key[0]) return NULL;
  struct sha256_ctx hash;
  sha256_init(&hash);
  irg_hash_text(&hash, case_key);
  irg_hash_text(&hash, exam);
  irg_hash_text(&hash, irg_numerics_named(numerics, ",").text);
  char *key = IRG_NEW(char, IRG_FINGERPRINT_SIZE);
  irg_hash_finish(&hash, key);
  return key;
}

bool irg_reference_cache_recall_criterion(const char *key, int output_count,
                                          irg_criterion *out_criterion) {
  irg_tensor *entry = fetch(key);
  irg_view bytes = entry ? irg_bytes_of(entry) : (irg_view){0};
  bool ok = entry && load_criterion(entry, &bytes, output_count, out_criterion);
  if (!ok) irg_criterion_free(out_criterion);
  irg_tensor_release(entry);
  return ok;
}

void irg_reference_cache_remember_criterion(const char *key, const irg_criterion *criterion) {
  store(key, criterion, &(irg_arena){0}, (irg_byte_parts){0});
}
