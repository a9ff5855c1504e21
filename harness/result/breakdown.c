#include "result/breakdown.h"

#include <string.h>

#include "base/map.h"
#include "base/memory.h"

// A compiler numbers its kernels, so one more near the start renames all the others.
static char *stem_of(const char *name) {
  static const char digits[] = "0123456789";
  const char *counter = strstr(name, "dispatch_");
  if (counter) {
    counter += strlen("dispatch_");
    return irg_duplicate(counter + strspn(counter, digits));
  }
  const char *dot = strrchr(name, '.');
  bool is_numbered = dot && !dot[1 + strspn(dot + 1, digits)];
  return irg_format("%.*s", (int)(is_numbered ? (size_t)(dot - name) : strlen(name)), name);
}

static void add_side(json_t *row, const char *ns_key, const char *calls_key, const json_t *kernel) {
  json_object_set(row, ns_key, json_object_get(kernel, "ns"));
  json_object_set(row, calls_key, json_object_get(kernel, "calls"));
}

// Gives each row without a partner the first free kernel of `before` that has its key.
static void pair_by(char *(*key_of)(const char *name), const json_t *before, bool *is_paired,
                    json_t *rows) {
  int count = (int)json_array_size(before);
  int *next = IRG_NEW(int, count);
  irg_map firsts = {0};
  irg_arena keys = {0};
  for (int i = count - 1; i >= 0; i--) {
    if (is_paired[i]) continue;
    const char *name = irg_json_get_text(json_array_get(before, i), "name");
    irg_view key = irg_view_of(irg_arena_adopt(&keys, key_of(name)));
    next[i] = irg_map_get(&firsts, key);
    irg_map_put(&firsts, key, i);
  }
  for (size_t r = 0; r < json_array_size(rows); r++) {
    json_t *row = json_array_get(rows, r);
    const char *name = irg_json_get_text(row, "name");
    irg_view key = irg_view_of(irg_arena_adopt(&keys, key_of(name)));
    int found = json_object_get(row, "before_ns") ? IRG_ABSENT : irg_map_get(&firsts, key);
    if (found == IRG_ABSENT) continue;
    const json_t *kernel = json_array_get(before, found);
    irg_map_put(&firsts, key, next[found]);
    is_paired[found] = true;
    add_side(row, "before_ns", "before_calls", kernel);
    if (strcmp(name, irg_json_get_text(kernel, "name")) != 0)
      json_object_set(row, "before_name", json_object_get(kernel, "name"));
  }
  irg_map_free(&firsts);
  irg_arena_free(&keys);
  free(next);
}

static double loss_of(const json_t *row) {
  return json_number_value(json_object_get(row, "after_ns")) -
         json_number_value(json_object_get(row, "before_ns"));
}

static int greatest_loss_first(const void *left, const void *right) {
  const json_t *a = *(const json_t *const *)left;
  const json_t *b = *(const json_t *const *)right;
  if (loss_of(a) != loss_of(b)) return loss_of(a) < loss_of(b) ? 1 : -1;
  return strcmp(irg_json_get_text(a, "name"), irg_json_get_text(b, "name"));
}

static json_t *sorted(json_t *rows) {
  size_t count = json_array_size(rows);
  json_t **order = IRG_NEW(json_t *, count);
  for (size_t i = 0; i < count; i++) order[i] = json_array_get(rows, i);
  qsort((void *)order, count, sizeof(json_t *), greatest_loss_first);
  json_t *list = json_array();
  for (size_t i = 0; i < count; i++) json_array_append(list, order[i]);
  free((void *)order);
  json_decref(rows);
  return list;
}

static void add_row(json_t *rows, const char *ns_key, const char *calls_key, const json_t *kernel) {
  json_t *row = json_pack("{ss}", "name", irg_json_get_text(kernel, "name"));
  add_side(row, ns_key, calls_key, kernel);
  json_array_append_new(rows, row);
}

json_t *irg_breakdowns_side_by_side(const json_t *before, const json_t *after) {
  json_t *rows = json_array();
  for (size_t i = 0; i < json_array_size(after); i++)
    add_row(rows, "after_ns", "after_calls", json_array_get(after, i));
  bool *is_paired = IRG_NEW(bool, json_array_size(before));
  pair_by(irg_duplicate, before, is_paired, rows);
  pair_by(stem_of, before, is_paired, rows);
  for (size_t i = 0; i < json_array_size(before); i++) {
    if (!is_paired[i]) add_row(rows, "before_ns", "before_calls", json_array_get(before, i));
  }
  free(is_paired);
  return sorted(rows);
}
