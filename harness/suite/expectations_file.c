// The file groups the cases that fail in one way, so that a reason is written once and a change
// to a case is one line of a diff.
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "suite/expectations_state.h"
#include "suite/iree_config.h"

enum { FORMAT = 1 };

// A member that is missing or null is "".
static bool read_text(const json_t *object, const char *key, const char **out_text,
                      irg_error *error) {
  const json_t *value = json_object_get(object, key);
  *out_text = irg_json_get_text(object, key);
  return !value || json_is_null(value) || json_is_string(value) ||
         irg_fail(error, "\"%s\" must be a string", key);
}

static bool read_status(const json_t *group, irg_status *out_status, irg_error *error) {
  const char *name = irg_json_get_text(group, "status");
  return (irg_status_from_name(name, out_status) && *out_status < IRG_STATUS_COMPILED) ||
         irg_fail(error,
                  "\"status\" must be fail, crash, timeout, error, unsupported or weak, "
                  "not \"%.200s\"",
                  name);
}

static bool read_phase(const json_t *group, irg_phase *out_phase, irg_error *error) {
  const char *name = irg_json_get_text(group, "phase");
  for (irg_phase phase = IRG_PHASE_READ; phase <= IRG_PHASE_COMPARE; phase++) {
    *out_phase = phase;
    if (strcmp(name, irg_phase_name(phase)) == 0) return true;
  }
  return irg_fail(error,
                  "\"phase\" must be read, reference, compile, execute or compare, not \"%.200s\"",
                  name);
}

static bool read_group(irg_expectations *expectations, const char *backend, json_t *group,
                       irg_error *error) {
  if (!json_is_object(group)) return irg_fail(error, "expected an object");
  irg_expectation entry = {.backend = backend, .is_flaky = irg_json_get_bool(group, "flaky")};
  IRG_TRY(irg_json_check_keys(group, "status phase cause reason flaky cases", error) &&
          read_status(group, &entry.status, error) && read_phase(group, &entry.phase, error) &&
          read_text(group, "cause", &entry.cause, error) &&
          read_text(group, "reason", &entry.reason, error));
  const json_t *flaky = json_object_get(group, "flaky");
  if (flaky && !json_is_null(flaky) && !json_is_boolean(flaky)) {
    return irg_fail(error, "\"flaky\" must be true or false");
  }
  const json_t *cases = json_object_get(group, "cases");
  if (!json_is_array(cases)) return irg_fail(error, "\"cases\" must be an array of names");
  for (size_t i = 0; i < json_array_size(cases); i++) {
    entry.case_name = json_string_value(json_array_get(cases, i));
    if (!entry.case_name) return irg_fail(error, "cases[%zu] must be a name", i);
    if (irg_expectations_find(expectations, backend, entry.case_name)) {
      return irg_fail(error, "the case \"%.200s\" is listed twice", entry.case_name);
    }
    irg_expectations_put(expectations, entry);
  }
  return true;
}

static bool read_document(irg_expectations *expectations, json_t *document, irg_error *error) {
  const json_t *format = json_object_get(document, "format");
  if (!json_is_number(format)) {
    return irg_fail(error, "not an expectations file: expected an object with \"format\": 1");
  }
  if (json_number_value(format) != FORMAT) {
    return irg_fail(error, "the file has format %g, and this irgate reads format %d",
                    json_number_value(format), FORMAT);
  }
  const char *description = NULL;
  IRG_TRY(irg_json_check_keys(document, "format description backends", error) &&
          read_text(document, "description", &description, error));
  expectations->description =
      irg_arena_text(&expectations->arena, description, strlen(description));
  json_t *backends = json_object_get(document, "backends");
  if (!json_is_object(backends)) {
    return irg_fail(error, "\"backends\" must be an object, with a member for each label");
  }
  const char *backend = NULL;
  json_t *groups = NULL;
  json_object_foreach(backends, backend, groups) {
    if (!json_is_array(groups)) return irg_fail(error, "backends.%.200s must be an array", backend);
    for (size_t i = 0; i < json_array_size(groups); i++) {
      if (read_group(expectations, backend, json_array_get(groups, i), error)) continue;
      return irg_fail_within(error, "backends.%.200s[%zu]", backend, i);
    }
  }
  return true;
}

static bool read_either(irg_expectations *expectations, json_t *document, bool to_update,
                        irg_error *error) {
  if (!irg_is_iree_config(document)) return read_document(expectations, document, error);
  if (to_update) return irg_fail(error, "irgate does not rewrite a config of iree-test-suites");
  return (expectations->iree_config = irg_iree_config_index(document, error)) != NULL;
}

irg_expectations *irg_expectations_read(const char *path, bool to_update, irg_error *error) {
  if (to_update && strcmp(path, "-") == 0) {
    irg_fail(error, "expectations to update must be in a file, not -");
    return NULL;
  }
  if (to_update && !irg_file_check_writable(path, error)) return NULL;
  irg_expectations *expectations = IRG_NEW(irg_expectations, 1);
  expectations->path = irg_arena_text(&expectations->arena, path, strlen(path));
  expectations->description = "";
  if (to_update && !irg_path_exists(path)) return expectations;
  json_t *document = irg_json_read(path, error);
  bool ok = document && (read_either(expectations, document, to_update, error) ||
                         irg_fail_within(error, "%s", path));
  json_decref(document);
  if (ok) return expectations;
  irg_expectations_free(expectations);
  return NULL;
}

static int compare_groups(const irg_expectation *a, const irg_expectation *b) {
  int order = strcmp(a->backend, b->backend);
  if (!order) order = (int)a->status - (int)b->status;
  if (!order) order = (int)a->phase - (int)b->phase;
  if (!order) order = strcmp(a->cause, b->cause);
  if (!order) order = strcmp(a->reason, b->reason);
  return order ? order : a->is_flaky - b->is_flaky;
}

static int compare_entries(const void *left, const void *right) {
  const irg_expectation *a = left;
  const irg_expectation *b = right;
  int order = compare_groups(a, b);
  return order ? order : strcmp(a->case_name, b->case_name);
}

// Returns the group's empty list of cases.
static json_t *add_group(json_t *backends, const irg_expectation *entry) {
  if (!json_object_get(backends, entry->backend)) {
    json_object_set_new(backends, entry->backend, json_array());
  }
  json_t *cases = json_array();
  json_array_append_new(
      json_object_get(backends, entry->backend),
      json_pack("{ss ss ss ss so* so}", "status", irg_status_name(entry->status), "phase",
                irg_phase_name(entry->phase), "cause", entry->cause, "reason", entry->reason,
                "flaky", entry->is_flaky ? json_true() : NULL, "cases", cases));
  return cases;
}

// Sorting spoils the index, so this is the last use of `expectations`.
static bool write_sorted(irg_expectations *expectations, irg_error *error) {
  irg_expectation *entries = expectations->entries.items;
  if (entries) qsort(entries, expectations->entries.count, sizeof *entries, compare_entries);
  json_t *backends = json_object();
  json_t *cases = NULL;
  for (int i = 0; entries && i < expectations->entries.count; i++) {
    if (entries[i].status == IRG_STATUS_PASS) continue;
    if (i == 0 || compare_groups(&entries[i - 1], &entries[i]))
      cases = add_group(backends, &entries[i]);
    json_array_append_new(cases, json_string(entries[i].case_name));
  }
  json_t *document = json_pack("{si ss* so}", "format", FORMAT, "description",
                               expectations->description[0] ? expectations->description : NULL,
                               "backends", backends);
  return irg_json_write(expectations->path, document, error);
}

static irg_expectation_changes apply_updates(const irg_expectations *from, irg_expectations *to) {
  irg_expectation_changes changes = {0};
  for (int i = 0; i < from->entries.count; i++) {
    const irg_expectation *entry = &from->entries.items[i];
    if (!entry->is_updated) continue;
    bool was_listed = irg_expectations_find(to, entry->backend, entry->case_name) != NULL;
    bool is_listed = entry->status != IRG_STATUS_PASS;
    changes.added += is_listed && !was_listed;
    changes.changed += is_listed && was_listed;
    changes.removed += !is_listed && was_listed;
    irg_expectations_put(to, *entry);
  }
  return changes;
}

// The file is replaced when it is written, so the lock is its folder's. Where the file system has
// no such locks, we go on without.
static int lock_folder_of(const char *path) {
  char *folder = irg_path_parent(path);
  int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  free(folder);
  if (descriptor >= 0) flock(descriptor, LOCK_EX);
  return descriptor;
}

bool irg_expectations_save(const irg_expectations *expectations,
                           irg_expectation_changes *out_changes, irg_error *error) {
  int lock = lock_folder_of(expectations->path);
  irg_expectations *current = irg_expectations_read(expectations->path, true, error);
  bool ok = current != NULL;
  if (ok) {
    *out_changes = apply_updates(expectations, current);
    bool is_changed = out_changes->added || out_changes->changed || out_changes->removed;
    if (is_changed || !irg_path_exists(current->path)) ok = write_sorted(current, error);
  }
  irg_expectations_free(current);
  if (lock >= 0) close(lock);
  return ok;
}
