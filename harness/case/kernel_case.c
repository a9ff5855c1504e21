#include "case/kernel_case.h"

#include <string.h>

#include "base/file.h"
#include "base/sha256.h"
#include "case/folder.h"
#include "case/kernel_verdict.h"
#include "case/launch_data.h"
#include "case/stored.h"
#include "verdict/mismatch.h"

struct irg_kernel_case {
  char *launch_path;
  irg_launch launch;
  irg_dispatch_site site;
  irg_dispatch *dispatch;
  irg_bounds bounds;
  irg_tensor **inputs, **stored;  // The second holds NULLs if the folder has no outputs.
  bool *is_weight;
  irg_text text;
  irg_prepared prepared;
};

char *irg_launch_beside(const char *model_path) {
  const char *name = irg_path_name(model_path);
  if (!irg_name_is_model(name)) return NULL;
  char *path = irg_format("%.*s" IRG_LAUNCH_NAME, (int)(name - model_path), model_path);
  if (irg_path_exists(path)) return path;
  free(path);
  return NULL;
}

bool irg_is_kernel_case(const irg_case_file *file, const irg_case_entry *entry,
                        const irg_case_options *options) {
  char *beside = irg_launch_beside(file->document.path);
  bool is_kernel = options->kernel.launch || beside;
  free(beside);
  if (is_kernel || (entry->function && !entry->function->failure)) return is_kernel;
  irg_dispatch_sites sites = file->dispatches;
  for (int i = 0; i < sites.count; i++) {
    is_kernel |= sites.items[i].module == entry->module &&
                 (!entry->function || irg_view_is(sites.items[i].name, entry->function->name));
  }
  return is_kernel;
}

void irg_forgive_fragments(irg_document *document) {
  int kept = 0;
  for (int i = 0; i < document->warnings.count; i++) {
    char *warning = document->warnings.items[i];
    if (strstr(warning, ": warning: this is a fragment")) {
      free(warning);
    } else {
      document->warnings.items[kept++] = warning;
    }
  }
  document->warnings.count = kept;
}

// The command line's choice, else the launch's, else the first.
static bool choose_site(irg_kernel_case *test, const irg_document *document,
                        const irg_kernel_choice *choice, irg_error *error) {
  int module = choice->has_module ? choice->module : test->launch.module;
  const char *name = choice->function ? choice->function : test->launch.function;
  irg_dispatch_sites sites = irg_find_dispatches(document);
  irg_text known = {0};
  bool found = false;
  for (int i = 0; i < sites.count && !found; i++) {
    irg_dispatch_site site = test->site = sites.items[i];
    found = (module < 0 || site.module == module) &&
            (!name || irg_view_is(site.name, name + (name[0] == '@')));
    if (known.length < 400) {
      irg_text_format(&known, "%s@%.*s in module %d", i ? ", " : "", IRG_VIEW_ARGS(site.name),
                      site.module);
    }
  }
  if (!found && sites.count) irg_fail(error, "no such kernel; there are: %s", known.data);
  if (!sites.count) {
    irg_fail(error,
             "there is a launch, but no GPU kernel: no complete function takes a memref "
             "from hal.interface.binding.subspan");
  }
  free(known.data);
  free(sites.items);
  return found;
}

static bool read_launch(irg_kernel_case *test, irg_error *error) {
  json_t *document = irg_json_read(test->launch_path, error);
  IRG_TRY(document);
  bool ok = irg_launch_parse(document, &test->launch, error);
  json_decref(document);
  return ok || irg_fail_within(error, "%s: error", test->launch_path);
}

static bool read_kernel(irg_kernel_case *test, const irg_document *document,
                        const irg_case_options *options, irg_error *error) {
  if (!test->launch_path) {
    return irg_unsupported(
        error,
        "this is a GPU kernel, which needs a launch: give `irgate exec` one with "
        "--launch, or make a case folder with " IRG_LAUNCH_NAME);
  }
  if (options->input_value_count) {
    return irg_fail(error, "a kernel takes its data from its launch, not from --input");
  }
  return choose_site(test, document, &options->kernel, error) &&
         (test->dispatch = irg_dispatch_read(&test->site, error)) != NULL;
}

static void hash_tensors(struct sha256_ctx *hash, irg_tensor *const *tensors, int count) {
  for (int i = 0; i < count && tensors[i]; i++) {
    irg_hash_text(hash, irg_tensor_label(tensors[i]).text);
    sha256_update(hash, irg_tensor_bytes(tensors[i]), tensors[i]->data);
  }
}

static void find_fingerprint(irg_kernel_case *test) {
  irg_text text = {0};
  irg_dispatch_digest(test->dispatch, &text);
  irg_launch_digest(&test->launch, &text);
  irg_text_append(&text, irg_bounds_label(test->bounds, "", " ").text);
  struct sha256_ctx hash;
  sha256_init(&hash);
  sha256_update(&hash, text.length, (const uint8_t *)text.data);
  hash_tensors(&hash, test->inputs, test->launch.inputs.count);
  hash_tensors(&hash, test->stored, test->launch.outputs.count);
  irg_hash_finish(&hash, test->prepared.fingerprint);
  free(text.data);
}

static bool load(irg_kernel_case *test, const irg_document *document,
                 const irg_case_options *options, irg_error *error) {
  const irg_launch *launch = &test->launch;
  IRG_TRY(!test->launch_path || read_launch(test, error));
  if (!read_kernel(test, document, options, error)) {
    irg_document_explain(document, error);
    return false;
  }
  test->inputs = IRG_NEW(irg_tensor *, launch->inputs.count);
  test->stored = IRG_NEW(irg_tensor *, launch->outputs.count);
  test->is_weight = IRG_NEW(bool, launch->inputs.count);
  char *folder = irg_path_parent(test->launch_path);
  bool ok = (irg_launch_read_inputs(launch, test->dispatch, folder, test->inputs, error) &&
             irg_launch_check(launch, test->dispatch, test->inputs, error)) ||
            irg_fail_within(error, "%s: error", test->launch_path);
  ok = ok &&
       (options->without_oracle || irg_stored_launch_outputs(folder, launch, test->stored, error));
  free(folder);
  IRG_TRY(ok);

  irg_launch_pack(launch, &test->site, &test->text);
  test->prepared = (irg_prepared){
      .text = {test->text.data, test->text.length},
      .is_kernel = true,
      .input_count = launch->inputs.count,
      .inputs = test->inputs,
      .is_weight = test->is_weight,
      .output_count = launch->outputs.count,
      .result_count = launch->outputs.count,
      .oracle = options->without_oracle ? ""
                : test->stored[0]       ? "stored"
                                        : "reference",
      .note = "",
  };
  find_fingerprint(test);
  return true;
}

irg_kernel_case *irg_kernel_case_load(const irg_document *document, const irg_case_options *options,
                                      irg_error *error) {
  irg_kernel_case *test = IRG_NEW(irg_kernel_case, 1);
  const char *given = options->kernel.launch;
  test->launch_path = given ? irg_duplicate(given) : irg_launch_beside(document->path);
  test->bounds = options->bounds;
  if (load(test, document, options, error)) return test;
  irg_kernel_case_free(test);
  return NULL;
}

void irg_kernel_case_free(irg_kernel_case *test) {
  if (!test) return;
  if (test->inputs) irg_tensors_free(test->inputs, test->launch.inputs.count);
  if (test->stored) irg_tensors_free(test->stored, test->launch.outputs.count);
  irg_dispatch_free(test->dispatch);
  irg_launch_free(&test->launch);
  free(test->launch_path);
  free(test->is_weight);
  free(test->text.data);
  free(test);
}

const irg_prepared *irg_kernel_case_prepared(const irg_kernel_case *test) {
  return &test->prepared;
}

void irg_kernel_case_judge(const irg_kernel_case *test, irg_tensor *const *outputs,
                           irg_verdict *out_verdict) {
  if (test->stored[0]) {
    irg_judge_launch(&test->launch, test->bounds, outputs, test->stored, out_verdict);
    return;
  }
  *out_verdict = (irg_verdict){.status = IRG_STATUS_WEAK};
  irg_verdict_say(out_verdict,
                  "the kernel ran without a fault, but the folder has no output_0.npy");
}
