#include "base/sha256.h"

#include "base/memory.h"
#include "base/parallel.h"

enum { PIECE_BYTES = 1 << 18 };

typedef struct {
  const irg_view *parts;
  uint8_t *digests;
} pieces;

// The range is of all the parts, laid end to end.
static void hash_pieces(void *context, int64_t first, int64_t end) {
  const pieces *self = context;
  const irg_view *part = self->parts;
  int64_t part_start = 0;
  struct sha256_ctx hash;
  sha256_init(&hash);
  while (first < end) {
    while (part_start + (int64_t)part->length <= first) part_start += (int64_t)part++->length;
    int64_t piece = first / PIECE_BYTES, piece_end = IRG_MIN((piece + 1) * PIECE_BYTES, end);
    int64_t length = IRG_MIN(piece_end, part_start + (int64_t)part->length) - first;
    sha256_update(&hash, (size_t)length, (const uint8_t *)part->data + (first - part_start));
    first += length;
    if (first == piece_end)
      sha256_digest(&hash, SHA256_DIGEST_SIZE, self->digests + piece * SHA256_DIGEST_SIZE);
  }
}

void irg_hash_in_pieces(struct sha256_ctx *hash, const irg_view *parts, int count) {
  size_t bytes = 0;
  for (int i = 0; i < count; i++) bytes += parts[i].length;
  size_t digest_bytes = IRG_CEIL_DIV(bytes, PIECE_BYTES) * SHA256_DIGEST_SIZE;
  pieces all = {parts, IRG_NEW(uint8_t, digest_bytes)};
  irg_share_out((int64_t)bytes, PIECE_BYTES, hash_pieces, &all);
  sha256_update(hash, digest_bytes, all.digests);
  free(all.digests);
}
