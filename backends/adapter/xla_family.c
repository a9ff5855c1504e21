#include "backends/adapter/xla_family.h"

#include <stdio.h>
#include <string.h>

extern const char irg_jax_reproducer[];  // reproduce.py

#define PREALLOCATE "XLA_PYTHON_CLIENT_PREALLOCATE"

// XLA splits at white space, but for a value in quotes.
static void append_flag(irg_text *flags, const char *flag) {
  const char *equals = strchr(flag, '=');
  if (flags->length) irg_text_append(flags, " ");
  if (!equals || !strpbrk(equals, " \t\n\"'")) {
    irg_text_append(flags, flag);
    return;
  }
  irg_text_format(flags, "%.*s=\"", (int)(equals - flag), flag);
  for (const char *at = equals + 1; *at; at++) {
    irg_text_format(flags, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
  }
  irg_text_append(flags, "\"");
}

bool irg_xla_preallocates(void) {
  const char *setting = getenv(PREALLOCATE);
  return setting && setting[0] && !irg_view_among(irg_view_of(setting), "false False 0");
}

static void append_setting(irg_text *flags, const char *name, const char *value) {
  char *flag = irg_format("--%s=%s", name, value);
  append_flag(flags, flag);
  free(flag);
}

static void append_pass_flags(irg_text *flags, const irg_backend_options *options) {
  const char *folder = irg_setting(options, "dump", NULL);
  if (folder) {
    append_setting(flags, "xla_dump_to", folder);
    append_setting(flags, "xla_dump_hlo_pass_re", ".*");
    append_setting(flags, "xla_dump_hlo_as_text", "true");
    append_setting(flags, "xla_dump_large_constants", "true");
  }
  const char *pass = irg_setting(options, "disable_pass", NULL);
  if (pass) append_setting(flags, "xla_disable_hlo_passes", pass);
}

bool irg_xla_configure(const irg_backend_options *options, irg_text *inherited, irg_error *error) {
  int threads = 0;
  IRG_TRY(irg_setting_threads(options, &threads, error));
  irg_text flags = {0};
  if (!irg_xla_preallocates()) setenv(PREALLOCATE, "false", true);
  const char *earlier = getenv("XLA_FLAGS");
  if (earlier && earlier[0]) {
    irg_text_append(&flags, earlier);
    irg_text_format(inherited, ", XLA_FLAGS=%s", earlier);
  }
  if (threads == 1) append_flag(&flags, "--xla_cpu_multi_thread_eigen=false");
  if (threads) {
    char *count = irg_format("%d", threads);
    setenv("PJRT_NPROC", count, true);
    free(count);
  }
  bool ok = true;
  for (size_t i = 0; ok && i < options->count; i++) {
    const char *flag = options->values[i];
    if (strcmp(options->keys[i], "flag") != 0) continue;
    // XLA would take anything else for the name of a file of flags.
    ok = flag[0] == '-' || irg_fail(error, "a flag of XLA's starts with --, unlike '%s'", flag);
    append_flag(&flags, flag);
  }
  append_pass_flags(&flags, options);
  if (flags.length) setenv("XLA_FLAGS", flags.data, true);
  free(flags.data);
  return ok;
}

const char *irg_xla_objection_to(const irg_submission *original) {
  if (strcmp(original->entry, "main") != 0) return "its entry is not called main";
  if (original->is_dynamic) return "its arguments have dynamic sizes";
  return irg_view_contains(irg_submission_text(original), "tuple<") ? "it has tuples" : NULL;
}

static const char *const numpy_names[IRG_ELEMENT_COUNT] = {
    [IRG_BOOL] = "bool",
    [IRG_I2] = "int2",
    [IRG_I4] = "int4",
    [IRG_I8] = "int8",
    [IRG_I16] = "int16",
    [IRG_I32] = "int32",
    [IRG_I64] = "int64",
    [IRG_U2] = "uint2",
    [IRG_U4] = "uint4",
    [IRG_U8] = "uint8",
    [IRG_U16] = "uint16",
    [IRG_U32] = "uint32",
    [IRG_U64] = "uint64",
    [IRG_F4E2M1FN] = "float4_e2m1fn",
    [IRG_F6E2M3FN] = "float6_e2m3fn",
    [IRG_F6E3M2FN] = "float6_e3m2fn",
    [IRG_F8E3M4] = "float8_e3m4",
    [IRG_F8E4M3] = "float8_e4m3",
    [IRG_F8E4M3FN] = "float8_e4m3fn",
    [IRG_F8E4M3FNUZ] = "float8_e4m3fnuz",
    [IRG_F8E4M3B11FNUZ] = "float8_e4m3b11fnuz",
    [IRG_F8E5M2] = "float8_e5m2",
    [IRG_F8E5M2FNUZ] = "float8_e5m2fnuz",
    [IRG_F8E8M0FNU] = "float8_e8m0fnu",
    [IRG_BF16] = "bfloat16",
    [IRG_F16] = "float16",
    [IRG_F32] = "float32",
    [IRG_F64] = "float64",
    [IRG_C64] = "complex64",
    [IRG_C128] = "complex128",
};

const char *irg_numpy_name(irg_element element) { return numpy_names[element]; }

bool irg_element_from_numpy(const char *name, irg_element *out_element) {
  for (int element = 0; element < IRG_ELEMENT_COUNT; element++) {
    if (strcmp(name, numpy_names[element]) != 0) continue;
    *out_element = element;
    return true;
  }
  return false;
}

static void export(irg_text *script, const char *variable, const char *value) {
  irg_text_format(script, "export %s=", variable);
  irg_text_append_shell_word(script, value);
  irg_text_append(script, "\n");
}

bool irg_xla_write_reproducer(irg_reproducer *reproducer, const char *python, const char *platform,
                              const char *plugin, irg_error *error) {
  export(&reproducer->script, "JAX_PLATFORMS", platform);
  if (getenv("XLA_FLAGS")) export(&reproducer->script, "XLA_FLAGS", getenv("XLA_FLAGS"));
  export(&reproducer->script, PREALLOCATE, irg_xla_preallocates() ? "true" : "false");
  if (plugin) {
    char *named = irg_format("%s:%s", platform, plugin);
    export(&reproducer->script, "PJRT_NAMES_AND_LIBRARY_PATHS", named);
    free(named);
  }
  irg_strings arguments = {0};
  irg_argv_add(&arguments, "reproduce.py");
  irg_argv_add(&arguments, "%s", reproducer->module);
  static const char *const stages[] = {"compile", "execute", "compare"};
  irg_argv_add(&arguments, "%s", stages[reproducer->stage]);
  irg_argv_add(&arguments, "%d", reproducer->output);
  irg_argv_add(&arguments, "%.17g", reproducer->atol);
  irg_argv_add(&arguments, "$work/stage");
  for (int i = 0; i < reproducer->inputs.count; i++) {
    irg_argv_add(&arguments, "%s", irg_numpy_name(reproducer->inputs.items[i]->element));
  }
  irg_reproducer_add_program(reproducer, "PYTHON", python);
  irg_reproducer_add_command(reproducer, "PYTHON", &arguments, true);
  irg_text_format(&reproducer->script,
                  " && exit 0\n"
                  "[ \"$(cat \"$work/stage\" 2>/dev/null)\" = %s ] || exit 125\n"
                  "exit 1\n",
                  stages[reproducer->stage]);
  irg_strings_free(&arguments);
  return irg_reproducer_add_file(reproducer, "reproduce.py", irg_view_of(irg_jax_reproducer),
                                 error);
}

const char *irg_xla_numerics(const char *platform) {
  static const char nvidia[] = "tf32,truncating_dot,fast_convolution";
  static const char amd[] = "truncating_dot,fast_convolution";
  static const char *const platforms[][2] = {
      {"nvidia", nvidia},
      {"cuda", nvidia},
      {"amd", amd},
      {"rocm", amd},
      {"tpu", "bf16_passes,approximate_math"},
  };
  for (int i = 0; platform && i < IRG_COUNT_OF(platforms); i++) {
    if (strcasestr(platform, platforms[i][0])) return platforms[i][1];
  }
  return NULL;
}
