#include "backends/pjrt/plugin.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <string.h>

#include "backends/adapter/xla_family.h"
#include "backends/pjrt/options.h"

static const char *code_name(int code) {
  static const char *const names[] = {"OK",
                                      "CANCELLED",
                                      "UNKNOWN",
                                      "INVALID_ARGUMENT",
                                      "DEADLINE_EXCEEDED",
                                      "NOT_FOUND",
                                      "ALREADY_EXISTS",
                                      "PERMISSION_DENIED",
                                      "RESOURCE_EXHAUSTED",
                                      "FAILED_PRECONDITION",
                                      "ABORTED",
                                      "OUT_OF_RANGE",
                                      "UNIMPLEMENTED",
                                      "INTERNAL",
                                      "UNAVAILABLE",
                                      "DATA_LOSS",
                                      "UNAUTHENTICATED"};
  return code >= 0 && code < IRG_COUNT_OF(names) ? names[code] : "UNKNOWN";
}

static void complain(const pjrt_api *api, void *error, irg_complaint *complaint) {
  pjrt_get_enumerator code = PJRT_ARGUMENTS(pjrt_get_enumerator, .object = error);
  pjrt_get_array message = PJRT_ARGUMENTS(pjrt_get_array, .object = error);
  api->functions[PJRT_ERROR_GET_CODE](&code);
  api->functions[PJRT_ERROR_MESSAGE](&message);
  irg_text status = {0};
  irg_text_format(&status, "%s: ", code_name(code.out_enumerator));
  if (message.out_count)
    irg_text_append_view(&status, (irg_view){message.out_items, message.out_count});
  irg_complain_of_status(complaint, irg_text_view(&status));
  free(status.data);
}

bool pjrt_call(const pjrt_plugin *plugin, pjrt_function function, void *arguments,
               irg_complaint *complaint) {
  const pjrt_api *api = plugin->api;
  if (!api->functions[function]) {
    return complaint &&
           irg_fail(&complaint->error, "the plugin lacks function %d of the PJRT API", function);
  }
  void *error = api->functions[function](arguments);
  if (!error) return true;
  if (complaint) complain(api, error, complaint);
  api->functions[PJRT_ERROR_DESTROY](&PJRT_ARGUMENTS(pjrt_on_object, .object = error));
  return false;
}

void pjrt_destroy(const pjrt_plugin *plugin, pjrt_function destructor, void **object) {
  if (*object)
    pjrt_call(plugin, destructor, &PJRT_ARGUMENTS(pjrt_on_object, .object = *object), NULL);
  *object = NULL;
}

bool pjrt_await(const pjrt_plugin *plugin, void *event, irg_complaint *complaint) {
  bool ok = !event || pjrt_call(plugin, PJRT_EVENT_AWAIT,
                                &PJRT_ARGUMENTS(pjrt_on_object, .object = event), complaint);
  pjrt_destroy(plugin, PJRT_EVENT_DESTROY, &event);
  return ok;
}

static bool load(const char *path, pjrt_plugin *plugin, irg_error *error) {
  void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);  // Never closed: it has threads.
  if (!library) return irg_fail(error, "%s", dlerror());
  const pjrt_api *(*entry)(void) = NULL;
  *(void **)&entry = dlsym(library, "GetPjrtApi");
  if (!entry) return irg_fail(error, "%s is not a PJRT plugin: it exports no GetPjrtApi", path);
  const pjrt_api *api = entry();
  if (!api || api->head.size < sizeof *api || !api->functions[PJRT_ERROR_DESTROY] ||
      !api->functions[PJRT_ERROR_MESSAGE] || !api->functions[PJRT_ERROR_GET_CODE]) {
    return irg_fail(error, "%s has no whole table of PJRT functions", path);
  }
  if (api->major_version != 0) {
    return irg_fail(error, "%s has PJRT %d.%d, and irgate knows only 0.x", path, api->major_version,
                    api->minor_version);
  }
  plugin->api = api;
  return true;
}

static bool try_create(const pjrt_named_value *values, int count, pjrt_plugin *plugin,
                       irg_complaint *complaint) {
  pjrt_client_create create =
      PJRT_ARGUMENTS(pjrt_client_create, .options = values, .option_count = count);
  IRG_TRY(pjrt_call(plugin, PJRT_CLIENT_CREATE, &create, complaint));
  plugin->client = create.out_client;
  return true;
}

// A plugin tells what it is only once it has a client, so each is asked not to preallocate. One
// that does not know that option is asked again without it.
static bool create_client(const irg_strings *options, pjrt_plugin *plugin,
                          irg_complaint *complaint) {
  irg_arena arena = {0};
  pjrt_named_value *values = IRG_ARENA_NEW(&arena, pjrt_named_value, options->count + 1);
  bool is_settled = irg_xla_preallocates();
  bool ok =
      pjrt_read_option("preallocate=false", &arena, &values[options->count], &complaint->error);
  for (int i = 0; ok && i < options->count; i++) {
    ok = pjrt_read_option(options->items[i], &arena, &values[i], &complaint->error);
    is_settled |=
        ok && irg_view_is((irg_view){values[i].name, values[i].name_length}, "preallocate");
  }
  ok = ok && ((!is_settled && try_create(values, options->count + 1, plugin, NULL)) ||
              try_create(values, options->count, plugin, complaint));
  irg_arena_free(&arena);
  return ok;
}

static irg_view ask_text(const pjrt_plugin *plugin, pjrt_function function, void *object) {
  pjrt_get_array text = PJRT_ARGUMENTS(pjrt_get_array, .object = object);
  bool told = pjrt_call(plugin, function, &text, NULL) && text.out_count;
  return told ? irg_view_trim((irg_view){text.out_items, text.out_count}) : irg_view_of("");
}

// The first device needs neither its id nor its kind, so a plugin may keep them to itself.
static bool choose_device(int index, pjrt_plugin *plugin, irg_complaint *complaint) {
  pjrt_get_array devices = PJRT_ARGUMENTS(pjrt_get_array, .object = plugin->client);
  IRG_TRY(pjrt_call(plugin, PJRT_CLIENT_ADDRESSABLE_DEVICES, &devices, complaint));
  if (devices.out_count == 0) return irg_fail(&complaint->error, "the plugin finds no device");
  if ((size_t)index >= devices.out_count) {
    return irg_fail(&complaint->error, "there is no device %d: the plugin finds %zu", index,
                    devices.out_count);
  }
  plugin->device = ((void *const *)devices.out_items)[index];
  pjrt_get_object get = PJRT_ARGUMENTS(pjrt_get_object, .object = plugin->device);
  bool is_described =
      pjrt_call(plugin, PJRT_DEVICE_GET_DESCRIPTION, &get, index ? complaint : NULL);
  irg_view platform = ask_text(plugin, PJRT_CLIENT_PLATFORM_NAME, plugin->client);
  irg_view kind = is_described ? ask_text(plugin, PJRT_DESCRIPTION_KIND, get.out_object) : platform;
  plugin->platform = irg_format("%.*s", IRG_VIEW_ARGS(platform));
  if (!irg_view_contains(platform, "cpu")) {
    plugin->accelerator = irg_format("%.*s", IRG_VIEW_ARGS(kind.length ? kind : platform));
  }
  if (index == 0) return true;
  pjrt_get_enumerator id = PJRT_ARGUMENTS(pjrt_get_enumerator, .object = get.out_object);
  IRG_TRY(is_described && pjrt_call(plugin, PJRT_DESCRIPTION_ID, &id, complaint));
  plugin->is_device_assigned = true;
  plugin->device_id = id.out_enumerator;
  return true;
}

bool pjrt_plugin_open(const char *path, const irg_strings *options, int device_index,
                      pjrt_plugin *plugin, irg_complaint *complaint) {
  return load(path, plugin, &complaint->error) &&
         pjrt_call(plugin, PJRT_PLUGIN_INITIALIZE, &(pjrt_head){.size = sizeof(pjrt_head)},
                   complaint) &&
         create_client(options, plugin, complaint) &&
         choose_device(device_index, plugin, complaint);
}

void pjrt_plugin_close(pjrt_plugin *plugin) {
  pjrt_destroy(plugin, PJRT_CLIENT_DESTROY, &plugin->client);
  free(plugin->accelerator);
  free(plugin->platform);
}

void pjrt_plugin_describe(const pjrt_plugin *plugin, irg_text *version) {
  irg_view name = ask_text(plugin, PJRT_CLIENT_PLATFORM_NAME, plugin->client);
  irg_view details = ask_text(plugin, PJRT_CLIENT_PLATFORM_VERSION, plugin->client);
  irg_text_format(version, "PJRT %d.%d on %.*s", plugin->api->major_version,
                  plugin->api->minor_version, IRG_VIEW_ARGS(name));
  for (irg_view rest = details; rest.length && !irg_view_equal(details, name);) {
    irg_view line = irg_view_split(&rest, '\n');
    irg_text_format(version, ", %.*s", IRG_VIEW_ARGS(line));
  }
  pjrt_plugin_attributes listed = PJRT_ARGUMENTS(pjrt_plugin_attributes, .out_count = 0);
  if (!pjrt_call(plugin, PJRT_PLUGIN_ATTRIBUTES, &listed, NULL)) return;
  for (size_t i = 0; i < listed.out_count; i++) {
    const pjrt_named_value *each = &listed.out_attributes[i];
    if (each->type != PJRT_INTEGERS ||
        !irg_view_is((irg_view){each->name, each->name_length}, "stablehlo_current_version"))
      continue;
    for (size_t part = 0; part < each->count; part++) {
      irg_text_format(version, "%s%" PRId64, part ? "." : ", StableHLO ", each->integers[part]);
    }
  }
}
