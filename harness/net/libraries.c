#include "net/libraries.h"

#include <dlfcn.h>
#include <string.h>

typedef struct {
  const char *name;
  void *member;
} symbol;

static bool load(const char *file, const symbol *symbols, int count, irg_error *error) {
  void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  bool ok = library != NULL;
  for (int i = 0; ok && i < count; i++) {
    void *address = dlsym(library, symbols[i].name);
    memcpy(symbols[i].member, &address, sizeof address);
    ok = address != NULL;
  }
  if (!ok) irg_fail(error, "this needs %s: %s", file, dlerror());
  if (library) dlclose(library);
  return ok;
}

#define CURL_SYMBOL(name) {"curl_" #name, &out_library->name},
#define ARCHIVE_SYMBOL(name) {"archive_" #name, &out_library->name},

bool irg_libcurl_load(irg_libcurl *out_library, irg_error *error) {
  const symbol symbols[] = {IRG_CURL_FUNCTIONS(CURL_SYMBOL)};
  return load("libcurl.so.4", symbols, IRG_COUNT_OF(symbols), error);
}

bool irg_libarchive_load(irg_libarchive *out_library, irg_error *error) {
  const symbol symbols[] = {IRG_ARCHIVE_FUNCTIONS(ARCHIVE_SYMBOL)};
  return load("libarchive.so.13", symbols, IRG_COUNT_OF(symbols), error);
}
