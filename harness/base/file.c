#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <iconv.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/limits.h"
#include "base/log_noise.h"
#include "base/memory.h"

enum { READ_CHUNK_BYTES = 1 << 16 };

static bool check_size(size_t bytes, irg_error *error) {
  return bytes <= (size_t)irg_limit_value(IRG_LIMIT_FILE_MIB) << 20 ||
         irg_past_limit(error, IRG_LIMIT_FILE_MIB, "the file");
}

static bool read_stream(gzFile stream, irg_text *bytes, irg_error *error) {
  for (int got = READ_CHUNK_BYTES; got == READ_CHUNK_BYTES;) {
    got = gzread(stream, irg_text_extend(bytes, READ_CHUNK_BYTES), READ_CHUNK_BYTES);
    bytes->length -= READ_CHUNK_BYTES - IRG_MAX(got, 0);
    bytes->data[bytes->length] = '\0';
    IRG_TRY(check_size(bytes->length, error));
  }
  int code = Z_OK;
  gzerror(stream, &code);
  if (code == Z_ERRNO) return irg_fail(error, "%s", strerror(errno));
  return code == Z_OK || irg_fail(error, "the gzip data is damaged or cut off");
}

bool irg_file_read(const char *path, irg_text *out_bytes, irg_error *error) {
  *out_bytes = (irg_text){0};
  struct stat status;
  if (stat(path, &status) != 0) return irg_fail(error, "%s: %s", path, strerror(errno));
  if (!check_size(status.st_size, error)) return irg_fail_within(error, "%s", path);
  gzFile stream = gzopen(path, "rbe");
  if (!stream) return irg_fail(error, "%s: %s", path, strerror(errno));

  // Sized once, so that a large plain file is never held twice.
  irg_text_extend(out_bytes, (size_t)status.st_size + READ_CHUNK_BYTES);
  out_bytes->length = 0;
  bool ok = read_stream(stream, out_bytes, error);
  gzclose(stream);
  if (ok) return true;
  free(irg_text_take(out_bytes));
  return irg_fail_within(error, "%s", path);
}

static bool convert_utf16(irg_text *text) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if ((intptr_t)converter == -1) return false;
  irg_text converted = {0};
  char *input = text->data;
  size_t input_left = text->length;
  size_t output_left = 2 * text->length;
  char *output = irg_text_extend(&converted, output_left);
  bool ok = iconv(converter, &input, &input_left, &output, &output_left) != (size_t)-1;
  iconv_close(converter);
  converted.length -= output_left;
  converted.data[converted.length] = 0;
  free(text->data);
  *text = converted;
  return ok;
}

static bool read_as_utf8(const char *path, irg_text *out_text, irg_error *error) {
  IRG_TRY(irg_file_read(path, out_text, error));
  irg_view view = {out_text->data, out_text->length};
  if (irg_view_consume(&view, "\xEF\xBB\xBF")) {
    memmove(out_text->data, view.data, view.length + 1);
    out_text->length = view.length;
  } else if (irg_view_starts_with(view, "\xFF\xFE") || irg_view_starts_with(view, "\xFE\xFF")) {
    if (convert_utf16(out_text)) return true;
    free(irg_text_take(out_text));
    return irg_fail(error, "%s: starts like UTF-16 text, but is not", path);
  }
  return true;
}

// Beside line feeds, a lone carriage return is a progress bar's, and must not move line numbers.
static void convert_bare_carriage_returns(irg_text *text) {
  if (!text->length || memchr(text->data, '\n', text->length)) return;
  for (size_t i = 0; i < text->length; i++) {
    if (text->data[i] == '\r') text->data[i] = '\n';
  }
}

bool irg_file_read_text(const char *path, irg_text *out_text, irg_error *error) {
  IRG_TRY(read_as_utf8(path, out_text, error));
  convert_bare_carriage_returns(out_text);
  irg_strip_log_noise(out_text);
  return true;
}

static bool write_path(const char *path, const char *shown, irg_file_writer *write,
                       const void *context, irg_error *error) {
  bool is_output = strcmp(path, "-") == 0;
  FILE *stream = is_output ? stdout : fopen(path, "wbe");
  bool ok = !stream || write(context, stream, error);
  bool is_whole = stream && !ferror(stream);
  if (stream) is_whole &= (is_output ? fflush(stream) : fclose(stream)) == 0;
  return ok && (is_whole || irg_fail(error, "cannot write %s: %s", shown, strerror(errno)));
}

bool irg_file_stream(const char *path, irg_file_writer *write, const void *context,
                     irg_error *error) {
  struct stat status;
  // A rename would replace a link or a device.
  if (strcmp(path, "-") == 0 || (lstat(path, &status) == 0 && !S_ISREG(status.st_mode))) {
    return write_path(path, path, write, context, error);
  }
  char *partial = irg_format("%s.%d.partial", path, (int)getpid());
  bool ok =
      write_path(partial, path, write, context, error) &&
      (rename(partial, path) == 0 || irg_fail(error, "cannot write %s: %s", path, strerror(errno)));
  if (!ok) unlink(partial);
  free(partial);
  return ok;
}

static bool write_parts(const void *context, FILE *stream, irg_error *error) {
  (void)error;
  const irg_view *const *range = context;
  for (const irg_view *part = range[0]; part < range[1] && !ferror(stream); part++) {
    if (part->length) fwrite(part->data, part->length, 1, stream);
  }
  return true;
}

bool irg_file_write(const char *path, const irg_view *parts, int part_count, irg_error *error) {
  return irg_file_stream(path, write_parts, (const irg_view *[]){parts, parts + part_count}, error);
}

bool irg_file_write_text(const char *path, char *text, irg_error *error) {
  irg_view whole = irg_view_of(text);
  bool ok = irg_file_write(path, &whole, 1, error);
  free(text);
  return ok;
}

bool irg_file_check_writable(const char *path, irg_error *error) {
  if (strcmp(path, "-") == 0) return true;
  if (irg_path_is_directory(path)) return irg_fail(error, "cannot write %s: it is a folder", path);
  char *parent = irg_path_parent(path);
  bool ok = access(irg_path_exists(path) ? path : parent, W_OK) == 0 ||
            irg_fail(error, "cannot write %s: %s", path, strerror(errno));
  free(parent);
  return ok;
}

bool irg_make_directories(const char *path, irg_error *error) {
  if (irg_path_is_directory(path)) return true;
  char *parent = irg_path_parent(path);
  bool ok = strcmp(parent, path) == 0 || irg_make_directories(parent, error);
  free(parent);
  IRG_TRY(ok);
  if (mkdir(path, 0777) == 0 || (errno == EEXIST && irg_path_is_directory(path))) return true;
  return irg_fail(error, "cannot create the folder %s: %s", path, strerror(errno));
}

bool irg_path_exists(const char *path) { return access(path, F_OK) == 0; }

bool irg_path_is_directory(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool irg_paths_are_one_file(const char *a, const char *b) {
  struct stat left;
  struct stat right;
  if (stat(a, &left) != 0 || stat(b, &right) != 0) return strcmp(a, b) == 0;
  return S_ISREG(left.st_mode) && left.st_dev == right.st_dev && left.st_ino == right.st_ino;
}

char *irg_path_join(const char *directory, const char *name) {
  if (name[0] == '/' || strcmp(directory, ".") == 0) return irg_duplicate(name);
  bool has_slash = irg_view_ends_with(irg_view_of(directory), "/");
  return irg_format("%s%s%s", directory, has_slash ? "" : "/", name);
}

char *irg_path_parent(const char *path) {
  char *scratch = irg_duplicate(path);
  char *parent = irg_duplicate(dirname(scratch));
  free(scratch);
  return parent;
}

static int compare_names(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

bool irg_folder_list(const char *path, irg_strings *out_names, irg_error *error) {
  *out_names = (irg_strings){0};
  struct dirent **entries;
  int count = scandir(path, &entries, NULL, NULL);
  if (count < 0) return irg_fail(error, "%s: cannot list the folder: %s", path, strerror(errno));
  for (int i = 0; i < count; i++) {
    if (entries[i]->d_name[0] != '.') IRG_PUSH(*out_names, irg_duplicate(entries[i]->d_name));
    free(entries[i]);
  }
  free(entries);
  if (out_names->count) qsort(out_names->items, out_names->count, sizeof(char *), compare_names);
  return true;
}

static void resolve_links(irg_text *path) {
  char *real = realpath(path->length ? path->data : ".", NULL);
  if (!real) return;
  path->length = 0;
  irg_text_append(path, real);
  free(real);
}

char *irg_path_absolute(const char *path) {
  irg_text absolute = {0};
  if (path[0] == '/') {
    irg_text_append(&absolute, "/");
  } else {
    resolve_links(&absolute);
  }
  for (irg_view rest = irg_view_of(path); rest.length;) {
    irg_view part = irg_view_split(&rest, '/');
    if (!part.length || irg_view_is(part, ".")) continue;
    if (absolute.length != 1) irg_text_append(&absolute, "/");
    irg_text_append_view(&absolute, part);
    if (irg_view_is(part, "..")) resolve_links(&absolute);
  }
  return irg_text_take(&absolute);
}
