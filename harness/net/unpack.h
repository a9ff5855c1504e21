// Archives: tar, plain or with gzip, bzip2, xz or zstd, and zip.
#ifndef IRGATE_NET_UNPACK_H
#define IRGATE_NET_UNPACK_H

#include "base/error.h"

// Creates `folder` and fills it with read-only files. Nothing is written elsewhere, and no link
// leads elsewhere: such an archive is refused, as is one with a device or a pipe. After a failure,
// the caller removes the folder.
IRG_MUST_USE bool irg_unpack_archive(const char *archive_path, const char *folder,
                                     irg_error *error);

#endif
