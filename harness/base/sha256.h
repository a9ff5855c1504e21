// Fingerprints and downloads are both named by SHA-256.
#ifndef IRGATE_BASE_SHA256_H
#define IRGATE_BASE_SHA256_H

#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <string.h>

#include "base/text.h"

// With its terminator, so that where one part ends is hashed too.
static inline void irg_hash_text(struct sha256_ctx *hash, const char *text) {
  sha256_update(hash, strlen(text) + 1, (const uint8_t *)text);
}

static inline void irg_hash_finish(struct sha256_ctx *hash,
                                   char out_hex[2 * SHA256_DIGEST_SIZE + 1]) {
  uint8_t digest[SHA256_DIGEST_SIZE];
  sha256_digest(hash, sizeof digest, digest);
  base16_encode_update(out_hex, sizeof digest, digest);
  out_hex[2 * sizeof digest] = '\0';
}

// Hashes the digests of pieces of the parts, laid end to end, which all cores can work on.
// Fingerprints, which are stored, must stay as they are and cannot use it.
void irg_hash_in_pieces(struct sha256_ctx *hash, const irg_view *parts, int count);

#endif
