#include "backends/iree/parameters.h"

#include <string.h>

#include "backends/adapter/elements.h"
#include "base/file.h"
#include "base/map.h"
#include "tensor/archive/irpa.h"

enum { ENTRY_BYTES = 96, DATA_ALIGNMENT = 64 };

typedef struct {
  const irg_backend_program *program;
  IRG_VECTOR(const irg_backend_named_weight *) weights;
} archive;

static void put(char *fields, int place, uint64_t number, size_t width) {
  memcpy(fields + place, &number, width);
}

static void put_range(char *fields, int place, uint64_t offset, uint64_t length) {
  put(fields, place, offset, 8);
  put(fields, place + 8, length, 8);
}

static uint64_t aligned(uint64_t offset) {
  return IRG_CEIL_DIV(offset, DATA_ALIGNMENT) * DATA_ALIGNMENT;
}

static void pad(FILE *stream, uint64_t written) {
  static const char zeros[DATA_ALIGNMENT];
  fwrite(zeros, 1, aligned(written) - written, stream);
}

static void write_data(const irg_backend_tensor *tensor, size_t byte_count, FILE *stream) {
  void *packed = byte_count < tensor->byte_count ? IRG_NEW(char, byte_count) : NULL;
  if (packed) irg_pack(tensor->element, tensor->data, (int64_t)tensor->byte_count, packed);
  fwrite(packed ? packed : tensor->data, 1, byte_count, stream);
  pad(stream, byte_count);
  free(packed);
}

// IREE loads all of a module's weights. Those that the entry does not use are zeros.
static bool write_archive(const void *context, FILE *stream, irg_error *error) {
  (void)error;
  const archive *self = context;
  uint64_t count = self->weights.count;
  uint64_t entries_start = aligned(IRPA_HEADER_BYTES);
  uint64_t names_start = entries_start + count * ENTRY_BYTES;
  char *head = IRG_NEW(char, names_start);
  irg_text names = {0};
  uint64_t stored = 0;
  for (uint64_t i = 0; i < count; i++) {
    const irg_backend_named_weight *weight = self->weights.items[i];
    char *entry = head + entries_start + i * ENTRY_BYTES;
    put(entry, 0, ENTRY_BYTES, 8);
    put(entry, IRPA_ENTRY_TYPE, weight->input < 0 ? IRPA_IS_SPLAT : IRPA_IS_DATA, 4);
    put_range(entry, IRPA_NAME, names.length, strlen(weight->key));
    irg_text_append(&names, weight->key);
    if (weight->input < 0) {
      put(entry, IRPA_SPLAT_LENGTH, weight->byte_count, 8);
      put(entry, IRPA_PATTERN_LENGTH, 1, 1);
    } else {
      put_range(entry, IRPA_DATA, stored, weight->byte_count);
      stored += aligned(weight->byte_count);
    }
  }
  put(head, 0, IRPA_MAGIC, 4);
  put(head, IRPA_HEADER_SIZE, IRPA_HEADER_BYTES, 8);
  put(head, IRPA_ENTRY_COUNT, count, 8);
  put_range(head, IRPA_ENTRIES, entries_start, count * ENTRY_BYTES);
  put_range(head, IRPA_METADATA, names_start, names.length);
  put_range(head, IRPA_STORAGE, aligned(names_start + names.length), stored);
  fwrite(head, 1, names_start, stream);
  fwrite(names.data, 1, names.length, stream);
  pad(stream, names_start + names.length);
  for (uint64_t i = 0; i < count; i++) {
    const irg_backend_named_weight *weight = self->weights.items[i];
    if (weight->input >= 0)
      write_data(self->program->inputs[weight->input], weight->byte_count, stream);
  }
  free(names.data);
  free(head);
  return true;
}

// A weight that the module names twice is stored once.
static archive weights_of(const irg_backend_program *program, const char *scope) {
  archive self = {.program = program};
  irg_map seen = {0};
  for (size_t i = 0; i < program->named_weight_count; i++) {
    const irg_backend_named_weight *weight = program->named_weights[i];
    if (strcmp(weight->scope, scope) != 0 ||
        irg_map_get(&seen, irg_view_of(weight->key)) != IRG_ABSENT)
      continue;
    irg_map_put(&seen, irg_view_of(weight->key), true);
    IRG_PUSH(self.weights, weight);
  }
  irg_map_free(&seen);
  return self;
}

bool iree_write_parameters(const irg_backend_program *program, const char *folder,
                           irg_strings *flags, irg_error *error) {
  irg_map scopes = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < program->named_weight_count; i++) {
    const char *scope = program->named_weights[i]->scope;
    if (irg_map_get(&scopes, irg_view_of(scope)) != IRG_ABSENT) continue;
    irg_map_put(&scopes, irg_view_of(scope), true);
    archive own = weights_of(program, scope);
    char *path = irg_format("%s/parameters_%zu.irpa", folder, i);
    ok = irg_file_stream(path, write_archive, &own, error);
    irg_argv_add(flags, "--parameters=%s%s%s", scope, scope[0] ? "=" : "", path);
    free(path);
    free((void *)own.weights.items);
  }
  irg_map_free(&scopes);
  return ok;
}
