#include "base/sha256.h"

#include "base/memory.h"
#include "base/parallel.h"

enum { PIECE_BYTES = 1 << 20 };

typedef struct {
  const uint8_t *bytes;
  uint8_t *digests;
} pieces;

static void hash_piece(void *context, int64_t first, int64_t end) {
  const pieces *self = context;
  struct sha256_ctx hash;
  sha256_init(&hash);
  sha256_update(&hash, (size_t)(end - first), self->bytes + first);
  sha256_digest(&hash, SHA256_DIGEST_SIZE,
                self->digests + first / PIECE_BYTES * SHA256_DIGEST_SIZE);
}

void irg_hash_in_pieces(struct sha256_ctx *hash, const void *bytes, size_t count) {
  size_t digest_bytes = IRG_CEIL_DIV(count, PIECE_BYTES) * SHA256_DIGEST_SIZE;
  pieces all = {bytes, IRG_NEW(uint8_t, digest_bytes)};
  irg_share_out((int64_t)count, PIECE_BYTES, hash_piece, &all);
  sha256_update(hash, digest_bytes, all.digests);
  free(all.digests);
}
