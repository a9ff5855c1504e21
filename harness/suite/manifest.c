#include "suite/manifest.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "base/json.h"
#include "base/map.h"
#include "case/weights.h"
#include "net/url.h"

#define BOUND_KEYS "atol rtol ulp numerics"
#define REMOTE_KEYS "sha256 headers unpack root"

typedef struct {
  irg_manifest *manifest;
  irg_map mounts;  // By their paths.
  irg_map files;   // The paths of the remote ones.
  irg_error *error;
} reader;

static bool read_bounds(json_t *object, irg_bounds *bounds, irg_error *error) {
  for (void *it = json_object_iter(object); it; it = json_object_iter_next(object, it)) {
    const char *key = json_object_iter_key(it);
    IRG_TRY(!irg_bounds_has_key(key) ||
            irg_bounds_read(bounds, key, json_object_iter_value(it), error));
  }
  return true;
}

// A list of names, or one string of them as `--numerics` takes it.
static bool read_numerics(const json_t *object, irg_numerics *numerics, irg_error *error) {
  const json_t *value = json_object_get(object, "numerics");
  size_t count = json_is_array(value) ? json_array_size(value) : value != NULL;
  for (size_t i = 0; i < count; i++) {
    const json_t *names = json_is_array(value) ? json_array_get(value, i) : value;
    if (!json_is_string(names))
      return irg_fail(error, "\"numerics\" must be a name, or a list of names");
    if (!irg_numerics_parse(irg_view_of(json_string_value(names)), numerics, error)) {
      return irg_fail_within(error, "\"numerics\"");
    }
  }
  return true;
}

// A manifest that was written on Windows means the same here.
static char *with_slashes(const char *written) {
  char *path = irg_duplicate(written);
  for (char *c = strchr(path, '\\'); c; c = strchr(c, '\\')) *c = '/';
  return path;
}

static bool read_parameters(const json_t *object, irg_strings *parameters, irg_error *error) {
  const json_t *value = json_object_get(object, "parameters");
  size_t count = json_is_array(value) ? json_array_size(value) : value != NULL;
  for (size_t i = 0; i < count; i++) {
    const json_t *item = json_is_array(value) ? json_array_get(value, i) : value;
    if (!json_string_length(item) || count > IRG_MOST_ARCHIVES) {
      return irg_fail(error, "\"parameters\" must be [SCOPE=]FILE, or a list of at most %d such",
                      IRG_MOST_ARCHIVES);
    }
    if (strstr(json_string_value(item), "://"))
      return irg_fail(error, "\"parameters\" takes no URL: give the file an entry with a \"url\"");
    IRG_PUSH(*parameters, with_slashes(json_string_value(item)));
  }
  return true;
}

// The path without "." and doubled slashes; NULL if it is empty, absolute or has a "..".
static char *inner_path(const json_t *value) {
  char *written = with_slashes(json_is_string(value) ? json_string_value(value) : "");
  irg_text plain = {0};
  bool is_inside = written[0] != '/';
  for (irg_view rest = irg_view_of(written); rest.length;) {
    irg_view part = irg_view_split(&rest, '/');
    is_inside &= !irg_view_is(part, "..");
    if (!part.length || irg_view_is(part, ".")) continue;
    if (plain.length) irg_text_append(&plain, "/");
    irg_text_append_view(&plain, part);
  }
  free(written);
  if (is_inside) return plain.data;
  free(plain.data);
  return NULL;
}

static bool read_digest(const json_t *item, irg_digest *out_digest, irg_error *error) {
  irg_view digits = irg_view_trim(irg_view_of(irg_json_get_text(item, "sha256")));
  if (digits.length + 1 != sizeof out_digest->text ||
      strspn(digits.data, "0123456789abcdefABCDEF") != digits.length) {
    return irg_fail(error, "a \"url\" needs a \"sha256\" of 64 hexadecimal digits, from sha256sum");
  }
  for (size_t i = 0; i < digits.length; i++) out_digest->text[i] = (char)tolower(digits.data[i]);
  return true;
}

static bool read_headers(json_t *headers, irg_remote *remote, irg_error *error) {
  bool is_valid = !headers || json_is_object(headers);
  for (void *it = json_object_iter(headers); it; it = json_object_iter_next(headers, it)) {
    const char *value = json_string_value(json_object_iter_value(it));
    is_valid &= value != NULL;
    if (value) IRG_PUSH(remote->headers, irg_format("%s: %s", json_object_iter_key(it), value));
  }
  return is_valid || irg_fail(error, "\"headers\" must be an object of strings");
}

static bool looks_like_archive(const char *url) {
  irg_view path = {url, strcspn(url, "?#")};
  for (irg_view endings = irg_view_of("tar tgz zip tar.gz tar.bz2 tar.xz tar.zst");
       endings.length;) {
    irg_view ending = irg_view_split(&endings, ' ');
    if (path.length <= ending.length) continue;
    irg_view tail = {path.data + path.length - ending.length, ending.length};
    if (tail.data[-1] == '.' && irg_view_equal(tail, ending)) return true;
  }
  return false;
}

static bool read_remote(const json_t *item, irg_remote *remote, irg_error *error) {
  irg_view url = irg_view_trim(irg_view_of(irg_json_get_text(item, "url")));
  remote->url = irg_view_duplicate(url);
  // With variables, it can be checked only when it is needed: an offline run has no secrets.
  if (!strstr(remote->url, "${") && !irg_url_check(remote->url, error)) {
    return irg_fail_within(error, "\"url\"");
  }
  const json_t *unpack = json_object_get(item, "unpack");
  if (unpack ? !json_is_boolean(unpack) : looks_like_archive(remote->url)) {
    return irg_fail(error, "for an archive, give \"unpack\": true");
  }
  remote->is_archive = json_is_true(unpack);
  return read_digest(item, &remote->sha256, error) &&
         read_headers(json_object_get(item, "headers"), remote, error);
}

// Adds one, unless the file joins others of its case folder.
static irg_mount *find_mount(reader *self, const irg_mounted_file *file) {
  const char *slash = strrchr(file->path, '/');
  irg_mount mount = {.kind = IRG_MOUNT_MODULE};
  if (irg_name_is_case_file(slash ? slash + 1 : file->path)) mount.kind = IRG_MOUNT_CASE_FILES;
  if (file->remote.is_archive) mount.kind = IRG_MOUNT_ARCHIVE;
  bool is_shared = mount.kind == IRG_MOUNT_CASE_FILES;
  mount.path = is_shared ? irg_path_parent(file->path) : irg_duplicate(file->path);

  int index = irg_map_get(&self->mounts, irg_view_of(mount.path));
  if (index == IRG_ABSENT) {
    irg_map_put(&self->mounts, irg_view_of(mount.path), self->manifest->mounts.count);
    IRG_PUSH(self->manifest->mounts, mount);
    return &self->manifest->mounts.items[self->manifest->mounts.count - 1];
  }
  free(mount.path);
  irg_mount *earlier = &self->manifest->mounts.items[index];
  bool is_new = irg_map_get(&self->files, irg_view_of(file->path)) == IRG_ABSENT;
  if (is_new && is_shared && earlier->kind == IRG_MOUNT_CASE_FILES) return earlier;
  irg_fail(self->error, "an earlier \"url\" already supplies %s",
           is_new ? earlier->path : file->path);
  return NULL;
}

static const irg_mount *read_mount(reader *self, const json_t *item) {
  irg_mounted_file file = {.path = inner_path(json_object_get(item, "path"))};
  bool ok = file.path ? read_remote(item, &file.remote, self->error)
                      : irg_fail(self->error,
                                 "with a \"url\", \"path\" must be a name within the "
                                 "manifest's folder");
  irg_mount *mount = ok ? find_mount(self, &file) : NULL;
  if (!mount) {
    irg_remote_free(&file.remote);
    free(file.path);
    return NULL;
  }
  IRG_PUSH(mount->files, file);
  irg_map_put(&self->files, irg_view_of(file.path), 0);
  const json_t *root = json_object_get(item, "root");
  if (root && !(file.remote.is_archive && (mount->root = inner_path(root)))) {
    irg_fail(self->error, "\"root\" must name a folder within an archive");
    return NULL;
  }
  return mount;
}

static bool check_is_local(json_t *item, const char *path, irg_error *error) {
  for (void *it = json_object_iter(item); it; it = json_object_iter_next(item, it)) {
    const char *key = json_object_iter_key(it);
    if (irg_view_among(irg_view_of(key), REMOTE_KEYS)) {
      return irg_fail(error, "\"%s\" needs a \"url\"", key);
    }
  }
  return !irg_is_url(path) ||
         irg_fail(error, "a URL goes in \"url\", beside a \"path\" to name it and its \"sha256\"");
}

static bool read_entry(reader *self, json_t *item) {
  irg_error *error = self->error;
  IRG_TRY(irg_json_check_keys(item, "path dim parameters " BOUND_KEYS " url " REMOTE_KEYS, error));
  const json_t *path = json_is_object(item) ? json_object_get(item, "path") : item;
  if (!json_string_length(path)) {
    return irg_fail(error, "expected a path, or an object with a \"path\"");
  }
  const json_t *dim = json_object_get(item, "dim");
  double size = json_number_value(dim);
  if (dim && !(size >= 1 && size <= INT32_MAX && size == (double)(int64_t)size)) {
    return irg_fail(error, "\"dim\" must be a whole number from 1 to %d", INT32_MAX);
  }
  irg_manifest_entry entry = {.dim = (int64_t)size};
  IRG_TRY(read_bounds(item, &entry.bounds, error) && read_numerics(item, &entry.numerics, error));
  entry.has_numerics = json_object_get(item, "numerics") != NULL;
  if (json_object_get(item, "url")) {
    const irg_mount *mount = read_mount(self, item);
    IRG_TRY(mount);
    entry.path = irg_duplicate(mount->path);
  } else {
    IRG_TRY(check_is_local(item, json_string_value(path), error));
    entry.path = with_slashes(json_string_value(path));
  }
  irg_manifest *manifest = self->manifest;
  IRG_PUSH(manifest->entries, entry);
  return read_parameters(item, &manifest->entries.items[manifest->entries.count - 1].parameters,
                         error);
}

static bool read_document(reader *self, json_t *document) {
  irg_error *error = self->error;
  const json_t *format = json_object_get(document, "format");
  if (format && !json_is_number(format)) return irg_fail(error, "\"format\" must be the number 1");
  if (!format) {
    return irg_fail(error, "not a suite manifest: expected an object with \"format\": 1");
  }
  if (json_number_value(format) != 1) {
    return irg_fail(error, "the manifest has format %g, and this irgate reads format 1",
                    json_number_value(format));
  }
  IRG_TRY(irg_json_check_keys(document, "format description cases parameters " BOUND_KEYS, error));
  IRG_TRY(read_bounds(document, &self->manifest->bounds, error) &&
          read_numerics(document, &self->manifest->numerics, error) &&
          read_parameters(document, &self->manifest->parameters, error));
  const json_t *description = json_object_get(document, "description");
  if (description && !json_is_string(description)) {
    return irg_fail(error, "\"description\" must be a string");
  }
  const json_t *cases = json_object_get(document, "cases");
  if (!cases) {
    IRG_PUSH(self->manifest->entries, (irg_manifest_entry){.path = irg_duplicate(".")});
    return true;
  }
  if (!json_is_array(cases)) return irg_fail(error, "\"cases\" must be an array");
  for (size_t i = 0; i < json_array_size(cases); i++) {
    if (!read_entry(self, json_array_get(cases, i))) return irg_fail_within(error, "cases[%zu]", i);
  }
  return true;
}

// Jansson quotes the text around a syntax error, which may be a URL with its secrets.
static void drop_quoted_string(irg_error *error) {
  char *quote = strstr(error->message, " near '\"");
  if (quote) *quote = '\0';
}

bool irg_manifest_read(const char *path, irg_manifest *out_manifest, irg_error *error) {
  *out_manifest = (irg_manifest){0};
  json_t *document = irg_json_read(path, error);
  if (!document) {
    drop_quoted_string(error);
    return false;
  }
  reader self = {.manifest = out_manifest, .error = error};
  bool ok = read_document(&self, document);
  irg_map_free(&self.mounts);
  irg_map_free(&self.files);
  json_decref(document);
  return ok || irg_fail_within(error, "%s", path);
}

void irg_manifest_free(irg_manifest *manifest) {
  for (int i = 0; i < manifest->entries.count; i++) {
    free(manifest->entries.items[i].path);
    irg_strings_free(&manifest->entries.items[i].parameters);
  }
  irg_strings_free(&manifest->parameters);
  for (int i = 0; i < manifest->mounts.count; i++) irg_mount_free(&manifest->mounts.items[i]);
  free(manifest->entries.items);
  free(manifest->mounts.items);
  *manifest = (irg_manifest){0};
}
