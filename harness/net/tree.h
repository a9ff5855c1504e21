// Inside net: digests of files and of trees of them.
#ifndef IRGATE_NET_TREE_H
#define IRGATE_NET_TREE_H

#include "base/error.h"
#include "base/text.h"

// A SHA-256 in lower-case hexadecimal.
typedef struct {
  char text[65];
} irg_digest;

irg_digest irg_digest_bytes(irg_view bytes);

// Of a file, that is its SHA-256. Of a folder, it covers all names, contents and links within.
IRG_MUST_USE bool irg_digest_path(const char *path, irg_digest *out_digest, irg_error *error);

#endif
