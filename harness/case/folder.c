#include "case/folder.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "case/io_flags.h"
#include "tensor/archive/archive.h"
#include "tensor/data_file.h"

// XLA writes these reports beside each module that it dumps.
static bool is_side_file_of_dump(const char *name) {
  static const char *const kinds[] = {
      "-buffer-assignment", "-live-range", "-memory-usage-report", "thunk_sequence",
      "thunk_schedule",     "mlir-passes", "gpu_target_config",    "-per-iteration-timings"};
  for (int i = 0; strstr(name, "module_") && i < IRG_COUNT_OF(kinds); i++) {
    if (strstr(name, kinds[i])) return true;
  }
  return false;
}

bool irg_name_is_module(const char *name) {
  return irg_extension_of(name) != IRG_EXTENSION_NONE && !is_side_file_of_dump(name) &&
         !irg_view_among(
             irg_view_of(name),
             "CMakeLists.txt LICENSE.txt README.txt requirements.txt " IRG_IO_FLAGS_NAME);
}

bool irg_name_is_model(const char *name) {
  return !strncmp(name, "model.", strlen("model.")) && !irg_name_is_archive(name);
}

bool irg_name_holds_weights(const char *name) {
  return irg_name_is_archive(name) && !irg_name_suggests_case_data(name);
}

bool irg_name_is_data(const char *name) {
  return irg_data_index(name, "input") >= 0 || irg_data_index(name, "output") >= 0;
}

// Whether the text ends in one of these, or goes on as a backup's or an archive's name does.
static bool has_extension(const char *name, const char *extensions) {
  for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.')) {
    for (irg_view rest = irg_view_of(extensions); rest.length;) {
      irg_view extension = irg_view_split(&rest, ' ');
      if (strncasecmp(dot, extension.data, extension.length) != 0) continue;
      if (!isalnum((unsigned char)dot[extension.length])) return !irg_name_is_module(name);
    }
  }
  return false;
}

#define ARRAY_EXTENSIONS ".npy .npz .bin .raw"

bool irg_name_is_array(const char *name) {
  return !irg_name_is_model(name) &&
         has_extension(name + irg_stem_length(name), ARRAY_EXTENSIONS) &&
         !irg_view_ends_with(irg_view_of(name), "~");
}

static bool is_binary_named_as(const char *name, const char *role) {
  return strcasestr(name, role) && !irg_name_is_model(name) &&
         has_extension(name, ARRAY_EXTENSIONS " .dat .pb .pt .pth .pkl .h5 .safetensors");
}

// Such as output.csv and output_0.json, but not output.json, which may be a report.
static bool is_text_named_as(const char *name, const char *role) {
  IRG_TRY(strncasecmp(name, role, strlen(role)) == 0);
  const char *separator = name + strlen(role);
  const char *number = separator + strspn(separator, "s_-");
  const char *end = number + strspn(number, "0123456789");
  bool is_indexed = *separator == '_' && end > number;
  if (!*end) return is_indexed;
  return *end == '.' && has_extension(end, is_indexed ? ".csv .tsv .json" : ".csv .tsv");
}

static bool is_named_as(const char *name, const char *role) {
  return is_binary_named_as(name, role) || is_text_named_as(name, role);
}

// Text that is named "result" is more often a report.
bool irg_name_suggests_output(const char *name) {
  return is_named_as(name, "output") || is_named_as(name, "expected") ||
         is_named_as(name, "golden") || is_binary_named_as(name, "result");
}

bool irg_name_suggests_case_data(const char *name) {
  return is_named_as(name, "input") || irg_name_suggests_output(name);
}

bool irg_name_suggests_weights(const char *name) {
  return has_extension(name, ".irpa .safetensor .safetensors .gguf .pt .pth .ckpt .pkl .h5");
}

bool irg_name_suggests_data(const char *name) {
  return irg_name_suggests_case_data(name) || irg_name_is_array(name);
}
