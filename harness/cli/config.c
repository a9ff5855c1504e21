#include "cli/config.h"

#include <string.h>

#include "base/file.h"
#include "base/json.h"
#include "result/result.h"

enum { FORMAT = 1 };

struct irg_config {
  json_t *document;  // NULL if there is no file.
  const char *folder;
  irg_arena arena;
  IRG_VECTOR(irg_policy_rule) rules;
  irg_gate_options gate;
};

typedef enum { TEXT, PATH, NUMBER } value_kind;

// A key that is the default of a flag.
typedef struct {
  const char *key;
  const char *flag;  // NULL for the operands.
  value_kind kind;
  bool is_list;
  const char *commands;  // Those that take it; NULL for all that have the flag.
} default_key;

static const default_key defaults[] = {
    {"suites", NULL, PATH, true, "run check"},
    {"backends", "backend", TEXT, true, "run"},
    {"control", "control", TEXT, false, NULL},
    {"base", "base", TEXT, false, NULL},
    {"head", "head", TEXT, false, NULL},
    {"history", "db", PATH, false, "run gate compare report history"},
    {"baseline", "baseline", TEXT, false, NULL},
    {"expectations", "expect", PATH, false, NULL},
    {"machine", "machine", TEXT, false, "run check"},
    {"numerics", "numerics", TEXT, true, "run check"},
    {"importers", "importer", TEXT, true, NULL},
    {"allow", "allow", TEXT, true, NULL},
    {"timeout", "timeout", NUMBER, false, NULL},
    {"budget", "budget", NUMBER, false, "run check"},
    {"least_effect", "least-effect", NUMBER, false, NULL},
};

// One that is null is as good as absent.
static json_t *member(const json_t *object, const char *key) {
  json_t *value = json_object_get(object, key);
  return json_is_null(value) ? NULL : value;
}

static bool is_text(const json_t *value) { return json_string_length(value) > 0; }

// Where a list belongs, one item may stand alone.
static size_t item_count(const json_t *value) {
  return json_is_array(value) ? json_array_size(value) : value != NULL;
}

static const json_t *item_at(const json_t *value, size_t index) {
  return json_is_array(value) ? json_array_get(value, index) : value;
}

static bool check_texts(const json_t *object, const char *key, bool is_list, irg_error *error) {
  const json_t *value = member(object, key);
  bool ok = !json_is_array(value) || (is_list && json_array_size(value));
  for (size_t i = 0; ok && i < item_count(value); i++) ok = is_text(item_at(value, i));
  return ok || irg_fail(error, "\"%s\" must be a string%s, and not empty", key,
                        is_list ? " or an array of strings" : "");
}

static bool read_percent(const json_t *object, double *out_share, irg_error *error) {
  const json_t *value = member(object, "least_effect");
  double percent = json_number_value(value);
  *out_share = percent / 100;
  return !value || (percent >= 0.1 && percent <= 1000) ||
         irg_fail(error, "\"least_effect\" must be a percentage from 0.1 to 1000, as a number");
}

static bool read_action(const json_t *object, const char *key, irg_action *out_action,
                        irg_error *error) {
  if (!member(object, key)) return true;
  for (*out_action = 0; *out_action < IRG_ACTION_COUNT; ++*out_action) {
    if (strcmp(irg_json_get_text(object, key), irg_action_name(*out_action)) == 0) return true;
  }
  return irg_fail(error, "\"%s\" must be \"fail\", \"warn\" or \"off\"", key);
}

static bool read_kinds(const json_t *kinds, unsigned *out_measures, irg_error *error) {
  for (size_t i = 0; i < item_count(kinds); i++) {
    const char *name = json_string_value(item_at(kinds, i));
    irg_measure measure = IRG_MEASURE_STATUS;
    if (!irg_measure_from_name(name, &measure))
      return irg_fail(error, "\"kind\" must be among " IRG_MEASURE_NAMES "; not \"%.200s\"", name);
    *out_measures |= 1U << measure;
  }
  return true;
}

// It becomes a rule for each of its globs of cases.
static bool read_policy(irg_config *self, json_t *policy, irg_error *error) {
  if (!json_is_object(policy)) return irg_fail(error, "expected an object");
  irg_policy_rule rule = {.backend = json_string_value(member(policy, "backend")),
                          .metric = json_string_value(member(policy, "metric")),
                          .sets_action = member(policy, "action") != NULL};
  IRG_TRY(
      irg_json_check_keys(policy, "kind cases backend metric least_effect action reason", error) &&
      check_texts(policy, "kind", true, error) && check_texts(policy, "cases", true, error) &&
      check_texts(policy, "backend", false, error) && check_texts(policy, "metric", false, error) &&
      read_kinds(member(policy, "kind"), &rule.measures, error) &&
      read_percent(policy, &rule.least_effect, error) &&
      read_action(policy, "action", &rule.action, error));
  if (!rule.sets_action && rule.least_effect == 0)
    return irg_fail(error, "give an \"action\", a \"least_effect\" or both");
  if (rule.metric && rule.measures && rule.measures != 1U << IRG_MEASURE_METRIC)
    return irg_fail(error, "\"metric\" goes only with the kind \"metric\"");
  const json_t *cases = member(policy, "cases");
  for (size_t i = 0; i < IRG_MAX(item_count(cases), 1); i++) {
    rule.cases = json_string_value(item_at(cases, i));
    IRG_PUSH(self->rules, rule);
  }
  return true;
}

static bool read_gate_options(irg_config *self, irg_error *error) {
  const json_t *policies = member(self->document, "policies");
  if (policies && !json_is_array(policies)) return irg_fail(error, "\"policies\" must be an array");
  for (size_t i = 0; i < json_array_size(policies); i++) {
    if (!read_policy(self, json_array_get(policies, i), error))
      return irg_fail_within(error, "policies[%zu]", i);
  }
  const json_t *required = member(self->document, "require_history");
  self->gate.excuses_new_cases =
      strcmp(irg_json_get_text(self->document, "require_history"), "except_new_cases") == 0;
  self->gate.requires_history = json_is_true(required) || self->gate.excuses_new_cases;
  if (required && !json_is_boolean(required) && !self->gate.excuses_new_cases)
    return irg_fail(error, "\"require_history\" must be true, false or \"except_new_cases\"");
  const json_t *carries = member(self->document, "carry_acceptances");
  self->gate.carries_acceptances = json_is_true(carries);
  if (carries && !json_is_boolean(carries))
    return irg_fail(error, "\"carry_acceptances\" must be true or false");
  return read_action(self->document, "inherited", &self->gate.inherited, error);
}

static bool check_shared_expectations(json_t *shared, irg_error *error) {
  if (shared && !json_is_object(shared))
    return irg_fail(error,
                    "\"shared_expectations\" must be an object, with a member for each label");
  const char *label = NULL;
  const json_t *users = NULL;
  json_object_foreach(shared, label, users) {
    if (!check_texts(shared, label, true, error))
      return irg_fail_within(error, "shared_expectations");
  }
  return true;
}

// The flags would refuse these too, but in their own name, and only where they are used.
static bool check_defaults(const json_t *document, irg_error *error) {
  const json_t *allowed = member(document, "allow");
  for (size_t i = 0; i < item_count(allowed); i++) {
    const char *name = json_string_value(item_at(allowed, i));
    if (!irg_status_from_name(name, &(irg_status){0}))
      return irg_fail(error, "\"allow\" must name statuses, such as \"weak\"; not \"%.200s\"",
                      name);
  }
  const json_t *timeout = member(document, "timeout");
  return !timeout || json_number_value(timeout) > 0 ||
         irg_fail(error, "\"timeout\" must be more than 0");
}

// All of it is checked, whatever the command, so that a slip shows where it is made.
static bool read_document(irg_config *self, irg_error *error) {
  json_t *document = self->document;
  const json_t *format = json_object_get(document, "format");
  if (!json_is_number(format))
    return irg_fail(error, "not a configuration: expected an object with \"format\": 1");
  if (json_number_value(format) != FORMAT) {
    return irg_fail(error, "the file has format %g, and this irgate reads format %d",
                    json_number_value(format), FORMAT);
  }
  IRG_TRY(irg_json_check_keys(document, IRG_CONFIG_KEYS, error));
  for (const default_key *each = defaults; each < defaults + IRG_COUNT_OF(defaults); each++) {
    const json_t *value = member(document, each->key);
    if (each->kind != NUMBER) {
      IRG_TRY(check_texts(document, each->key, each->is_list, error));
    } else if (value && !(json_is_number(value) && json_number_value(value) >= 0)) {
      return irg_fail(error, "\"%s\" must be a number, and not negative", each->key);
    }
  }
  return check_defaults(document, error) && read_percent(document, &(double){0}, error) &&
         read_gate_options(self, error) &&
         check_shared_expectations(member(document, "shared_expectations"), error);
}

static const char *text_of(irg_config *self, const json_t *value, value_kind kind) {
  if (kind == NUMBER)
    return irg_arena_adopt(&self->arena, irg_format("%.12g", json_number_value(value)));
  const char *text = json_string_value(value);
  bool is_relative = kind == PATH && text[0] != '/' && !strstr(text, "://");
  return is_relative && strcmp(self->folder, ".") != 0
             ? irg_arena_adopt(&self->arena, irg_path_join(self->folder, text))
             : text;
}

static bool is_wanted(const default_key *key, const irg_command *command,
                      const irg_arguments *arguments) {
  irg_view name = irg_view_of(command->name);
  IRG_TRY(!key->commands || irg_view_among(irg_view_split(&name, ' '), key->commands));
  if (!key->flag) return arguments->operands.count == 0;
  bool has_flag = false;
  for (const irg_flag *flag = command->flags; flag->name; flag++)
    has_flag |= strcmp(flag->name, key->flag) == 0;
  bool is_turned_off =
      (strcmp(key->flag, "db") == 0 && irg_flag_text(arguments, "no-db", NULL)) ||
      (strcmp(key->flag, "control") == 0 && irg_flag_text(arguments, "no-bench", NULL));
  return has_flag && !is_turned_off && !irg_flag_text(arguments, key->flag, NULL);
}

static void add_defaults(irg_config *self, const irg_command *command, irg_arguments *arguments) {
  for (int i = 0; irg_flag_text(arguments, "least-effect", NULL) && i < self->rules.count; i++)
    self->rules.items[i].least_effect = 0;
  for (const default_key *key = defaults; key < defaults + IRG_COUNT_OF(defaults); key++) {
    const json_t *value =
        is_wanted(key, command, arguments) ? member(self->document, key->key) : NULL;
    for (size_t i = 0; i < item_count(value); i++) {
      irg_words *words = key->flag ? &arguments->flag_values : &arguments->operands;
      IRG_PUSH(*words, text_of(self, item_at(value, i), key->kind));
      if (key->flag) IRG_PUSH(arguments->flag_names, key->flag);
    }
  }
}

bool irg_config_apply(const irg_command *command, irg_arguments *arguments, irg_error *error) {
  irg_config *self = arguments->config = IRG_NEW(irg_config, 1);
  const char *path = irg_flag_text(arguments, "config", getenv("IRGATE_CONFIG"));
  if (!path || !path[0]) path = irg_path_exists(IRG_DEFAULT_CONFIG) ? IRG_DEFAULT_CONFIG : NULL;
  if (!path) return true;
  self->document = irg_json_read(path, error);
  IRG_TRY(self->document);
  if (!read_document(self, error)) return irg_fail_within(error, "%s", path);
  self->folder = irg_arena_adopt(&self->arena, irg_path_parent(path));
  add_defaults(self, command, arguments);
  return true;
}

void irg_config_free(irg_config *config) {
  if (!config) return;
  json_decref(config->document);
  irg_arena_free(&config->arena);
  free(config->rules.items);
  free(config);
}

irg_gate_options irg_config_gate_options(const irg_config *config) {
  irg_gate_options options = config->gate;
  options.policy = (irg_policy){IRG_DEFAULT_LEAST_EFFECT, config->rules.items,
                                .rule_count = config->rules.count};
  return options;
}

const char *irg_config_expectations_label(const irg_config *config, const char *label) {
  const char *shared = NULL;
  const json_t *users = NULL;
  json_object_foreach(member(config->document, "shared_expectations"), shared, users) {
    for (size_t i = 0; i < item_count(users); i++) {
      if (irg_glob_matches(json_string_value(item_at(users, i)), label)) return shared;
    }
  }
  return label;
}
