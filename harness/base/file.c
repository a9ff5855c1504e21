#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/limits.h"
#include "base/log_noise.h"
#include "base/memory.h"

// Deflate shrinks nothing by more than BEST_COMPRESSION.
enum { READ_CHUNK_BYTES = 1 << 16, BEST_COMPRESSION = 1032 };

// What is parsed from a file takes as much again.
static size_t room_in_memory(void) {
  return ((size_t)irg_limit_value(IRG_LIMIT_MEMORY_MIB) << 20) / 2;
}

static bool check_size(size_t bytes, irg_error *error) {
  if (bytes <= READ_CHUNK_BYTES) return true;
  if (bytes > (size_t)irg_limit_value(IRG_LIMIT_FILE_MIB) << 20) {
    return irg_past_limit(error, IRG_LIMIT_FILE_MIB, "the file");
  }
  return bytes <= room_in_memory() ||
         irg_past_limit(error, IRG_LIMIT_MEMORY_MIB, "the memory for reading the file");
}

// Makes room for one more chunk after `length` bytes.
static bool reserve(irg_text *bytes, size_t length, irg_error *error) {
  if (length + READ_CHUNK_BYTES < bytes->capacity) return true;
  size_t capacity = IRG_MAX(length + READ_CHUNK_BYTES + 1, bytes->capacity / 2 * 3);
  char *larger = realloc(bytes->data, capacity);
  if (!larger) return irg_fail(error, "no memory for %zu MiB of it", capacity >> 20);
  bytes->data = larger;
  bytes->capacity = capacity;
  return true;
}

// A file that is read as it is, or else through zlib.
typedef struct {
  int descriptor;
  gzFile unpacker;
} source;

static bool read_chunk(source from, char *chunk, size_t *out_count, irg_error *error) {
  ssize_t got = from.unpacker ? gzread(from.unpacker, chunk, READ_CHUNK_BYTES)
                              : read(from.descriptor, chunk, READ_CHUNK_BYTES);
  int code = got < 0 ? Z_ERRNO : Z_OK;
  if (from.unpacker) gzerror(from.unpacker, &code);
  if (code == Z_ERRNO) return irg_fail(error, "%s", strerror(errno));
  *out_count = IRG_MAX(got, 0);
  return code == Z_OK || irg_fail(error, "the gzip data is damaged or cut off");
}

// Without `keeps`, it only counts the bytes, in `bytes->length`.
static bool read_to_end(source from, bool keeps, irg_text *bytes, irg_error *error) {
  bytes->length = 0;
  for (size_t count = 1; count; bytes->length += count) {
    size_t offset = keeps ? bytes->length : 0;
    IRG_TRY(check_size(bytes->length, error) && reserve(bytes, offset, error) &&
            read_chunk(from, bytes->data + offset, &count, error));
    bytes->data[offset + count] = '\0';
  }
  return true;
}

static bool read_source(source from, irg_text *bytes, irg_error *error) {
  struct stat status;
  if (fstat(from.descriptor, &status) != 0) return irg_fail(error, "%s", strerror(errno));
  size_t size = status.st_size;
  IRG_TRY(check_size(size, error));
  // What may unpack to too much is measured first, so that refusing it takes no memory.
  if (from.unpacker && !check_size(size * BEST_COMPRESSION, error) && !gzdirect(from.unpacker)) {
    IRG_TRY(read_to_end(from, false, bytes, error));
    size = bytes->length;
    gzrewind(from.unpacker);
  }
  // Sized once, so that a large file is never held twice.
  IRG_TRY(reserve(bytes, size, error));
  irg_expect_filling(bytes->data, size);
  return read_to_end(from, true, bytes, error);
}

static bool read_file(const char *path, bool unpacks, irg_text *out_bytes, irg_error *error) {
  *out_bytes = (irg_text){0};
  source from = {open(path, O_RDONLY | O_CLOEXEC), NULL};
  if (from.descriptor < 0) return irg_fail(error, "%s: %s", path, strerror(errno));
  if (unpacks) from.unpacker = gzdopen(from.descriptor, "rb");
  bool ok = unpacks && !from.unpacker ? irg_fail(error, "no memory to unpack it")
                                      : read_source(from, out_bytes, error);
  if (from.unpacker) {
    gzclose(from.unpacker);
  } else {
    close(from.descriptor);
  }
  if (ok) return true;
  free(irg_text_take(out_bytes));
  return irg_fail_within(error, "%s", path);
}

bool irg_file_read(const char *path, irg_text *out_bytes, irg_error *error) {
  return read_file(path, true, out_bytes, error);
}

bool irg_file_read_raw(const char *path, irg_text *out_bytes, irg_error *error) {
  return read_file(path, false, out_bytes, error);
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
