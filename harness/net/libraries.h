// Inside net: libcurl and libarchive, which are loaded when they are first needed. They bring some
// forty other libraries, and every worker is this program: linked, they would slow each one's start
// and add to the memory that it reports.
#ifndef IRGATE_NET_LIBRARIES_H
#define IRGATE_NET_LIBRARIES_H

#include <archive.h>
#include <archive_entry.h>
#include <curl/curl.h>

#include "base/error.h"

// clang-format off
#define IRG_CURL_FUNCTIONS(X) \
  X(easy_cleanup) \
  X(easy_getinfo) \
  X(easy_init) \
  X(easy_perform) \
  X(easy_setopt) \
  X(easy_strerror) \
  X(free) \
  X(slist_append) \
  X(slist_free_all) \
  X(url) \
  X(url_cleanup) \
  X(url_get) \
  X(url_set)

#define IRG_ARCHIVE_FUNCTIONS(X) \
  X(entry_filetype) \
  X(entry_hardlink) \
  X(entry_pathname) \
  X(entry_symlink) \
  X(error_string) \
  X(read_data) \
  X(read_free) \
  X(read_new) \
  X(read_next_header) \
  X(read_open_filename) \
  X(read_support_filter_bzip2) \
  X(read_support_filter_gzip) \
  X(read_support_filter_xz) \
  X(read_support_filter_zstd) \
  X(read_support_format_tar) \
  X(read_support_format_zip)
// clang-format on

// Each member is the library's function of that name, without the prefix.
#define IRG_CURL_MEMBER(name) __typeof__(curl_##name) *name;
#define IRG_ARCHIVE_MEMBER(name) __typeof__(archive_##name) *name;

typedef struct {
  IRG_CURL_FUNCTIONS(IRG_CURL_MEMBER)
} irg_libcurl;

typedef struct {
  IRG_ARCHIVE_FUNCTIONS(IRG_ARCHIVE_MEMBER)
} irg_libarchive;

// A library stays loaded, so that later calls are cheap.
IRG_MUST_USE bool irg_libcurl_load(irg_libcurl *out_library, irg_error *error);
IRG_MUST_USE bool irg_libarchive_load(irg_libarchive *out_library, irg_error *error);

#endif
