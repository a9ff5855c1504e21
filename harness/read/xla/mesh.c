#include "read/xla/mesh.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/limits.h"

// Which block of a tensor lies at a place in the mesh.
typedef struct {
  xla_mesh mesh;
  int cut_count;
  struct {
    xla_axis axis;
    int dimension;
  } cuts[XLA_MOST_AXES];  // Those of one dimension go from major to minor.
} sharding;

static bool take_count(mlir_cursor *text, int *out_count) {
  IRG_TRY(isdigit((unsigned char)mlir_peek(text)));
  for (*out_count = 0; text->at < text->end && isdigit((unsigned char)*text->at); text->at++) {
    *out_count = 10 * *out_count + (*text->at - '0');
    IRG_TRY(*out_count <= XLA_MOST_DEVICES);
  }
  return true;
}

// HLO has single quotes, or double ones behind a backslash.
static bool take_quoted(mlir_cursor *text, irg_view *out_name) {
  bool is_escaped = mlir_accept(text, "\\");
  char quote = mlir_peek(text);
  IRG_TRY(quote == '"' || quote == '\'');
  const char *end = memchr(text->at + 1, quote, text->end - text->at - 1);
  IRG_TRY(end && end - is_escaped > text->at);
  *out_name = irg_view_between(text->at + 1, end - is_escaped);
  text->at = end + 1;
  return true;
}

static bool take_devices(mlir_cursor *text, irg_arena *arena, xla_mesh *mesh) {
  int64_t *devices = IRG_ARENA_NEW(arena, int64_t, mesh->device_count);
  bool *seen = IRG_ARENA_NEW(arena, bool, mesh->device_count);
  IRG_TRY(mlir_accept_word(text, "device_ids") && mlir_accept(text, "=") && mlir_accept(text, "["));
  for (int place = 0, device = 0; place < mesh->device_count; place++) {
    IRG_TRY((place == 0 || mlir_accept(text, ",")) && take_count(text, &device));
    if (mesh->axis_count == 0) device = 0;  // It stands for any one device.
    IRG_TRY(device < mesh->device_count && !seen[device]);
    seen[device] = true;
    devices[place] = device;
  }
  mesh->devices = devices;
  return mlir_accept(text, "]");
}

bool xla_take_mesh(mlir_cursor *text, irg_arena *arena, xla_mesh *out_mesh) {
  *out_mesh = (xla_mesh){.device_count = 1};
  IRG_TRY(mlir_accept(text, "["));
  while (!mlir_accept(text, "]")) {
    xla_axis axis = {.stride = 1};
    IRG_TRY((out_mesh->axis_count == 0 || mlir_accept(text, ",")) &&
            take_quoted(text, &axis.name) && mlir_accept(text, "=") &&
            take_count(text, &axis.size) && axis.size > 0 && out_mesh->axis_count < XLA_MOST_AXES);
    out_mesh->device_count *= axis.size;
    IRG_TRY(out_mesh->device_count <= XLA_MOST_DEVICES);
    for (int i = 0; i < out_mesh->axis_count; i++) out_mesh->axes[i].stride *= axis.size;
    out_mesh->axes[out_mesh->axis_count++] = axis;
  }
  return !mlir_accept(text, ",") || take_devices(text, arena, out_mesh);
}

bool xla_take_axis(mlir_cursor *text, const xla_mesh *mesh, xla_axis *out_axis) {
  irg_view name;
  IRG_TRY(take_quoted(text, &name));
  int found = 0;
  while (found < mesh->axis_count && !irg_view_equal(mesh->axes[found].name, name)) found++;
  IRG_TRY(found < mesh->axis_count);
  *out_axis = mesh->axes[found];
  if (!mlir_accept(text, ":")) return true;
  int before = 0, size = 0;
  IRG_TRY(mlir_accept(text, "(") && take_count(text, &before) && mlir_accept(text, ")") &&
          take_count(text, &size) && before * size > 0 && out_axis->size % (before * size) == 0);
  out_axis->stride *= out_axis->size / (before * size);
  out_axis->size = size;
  return true;
}

static int device_at(const xla_mesh *mesh, int place) {
  return mesh->devices ? (int)mesh->devices[place] : place;
}

bool xla_group_devices(const xla_mesh *mesh, const xla_axis *axes, int axis_count, irg_arena *arena,
                       irg_attribute *out_groups) {
  int size = 1, count = 0;
  for (int a = 0; a < axis_count; a++) {
    size *= axes[a].size;
    IRG_TRY(size <= mesh->device_count);
  }
  int64_t *ids = IRG_ARENA_NEW(arena, int64_t, mesh->device_count);
  for (int first = 0; first < mesh->device_count; first++) {
    bool leads = true;
    for (int a = 0; a < axis_count; a++) leads &= first / axes[a].stride % axes[a].size == 0;
    for (int member = 0; leads && member < size; member++) {
      int place = first;
      for (int a = axis_count - 1, left = member; a >= 0; left /= axes[a--].size)
        place += left % axes[a].size * axes[a].stride;
      IRG_TRY(count < mesh->device_count && place < mesh->device_count);
      ids[count++] = device_at(mesh, place);
    }
  }
  *out_groups = (irg_attribute){IRG_ATTR_REPLICA_GROUPS, {count, ids}, .columns = size};
  return count == mesh->device_count;
}

// What follows the first of these brackets.
static mlir_cursor inside(irg_view text, char bracket) {
  irg_view_split(&text, bracket);
  return mlir_cursor_on(text);
}

static bool is_manual(xla_boundary boundary, irg_view name) {
  mlir_cursor text = inside(boundary.manual_axes, '{');
  for (irg_view each; take_quoted(&text, &each); mlir_accept(&text, ",")) {
    if (irg_view_equal(each, name)) return true;
  }
  return false;
}

static bool take_own_mesh(irg_composer *composer, const xla_meshes *meshes, mlir_cursor *text,
                          xla_mesh *out_mesh) {
  if (mlir_accept_word(text, "mesh")) {
    return mlir_accept(text, "<") &&
           xla_take_mesh(text, &composer->builder->module->arena, out_mesh) &&
           mlir_accept(text, ">");
  }
  irg_view name = mlir_take_name(text, '@');
  for (int i = 0; i < meshes->count; i++) {
    *out_mesh = meshes->items[i];
    if (irg_view_equal(out_mesh->name, name)) return true;
  }
  return false;
}

// `{"x", "y", ?}p1`
static bool take_cuts(xla_boundary boundary, mlir_cursor *text, int dimension, sharding *laid) {
  IRG_TRY(mlir_accept(text, "{"));
  for (; !mlir_accept(text, "}"); mlir_accept(text, ",")) {
    if (mlir_accept(text, "?")) continue;
    xla_axis axis;
    IRG_TRY(xla_take_axis(text, &laid->mesh, &axis));
    if (!is_manual(boundary, axis.name)) continue;
    for (int i = 0; i < laid->cut_count; i++)
      IRG_TRY(!irg_view_equal(laid->cuts[i].axis.name, axis.name));
    laid->cuts[laid->cut_count].axis = axis;
    laid->cuts[laid->cut_count++].dimension = dimension;
  }
  mlir_take_word(text);
  return true;
}

// `<@mesh, [{"x"}, {}], replicated={"y"}>`
static bool take_parts(irg_composer *composer, xla_boundary boundary, mlir_cursor *text,
                       sharding *out_sharding, int *out_rank) {
  out_sharding->cut_count = 0;
  IRG_TRY(mlir_accept(text, "<") &&
          take_own_mesh(composer, boundary.meshes, text, &out_sharding->mesh) &&
          mlir_accept(text, ",") && mlir_accept(text, "["));
  for (*out_rank = 0; !mlir_accept(text, "]"); mlir_accept(text, ","))
    IRG_TRY(take_cuts(boundary, text, (*out_rank)++, out_sharding));
  if (mlir_accept(text, ","))
    IRG_TRY(mlir_accept_word(text, "replicated") && mlir_accept(text, "=") &&
            mlir_skip_group(text));
  IRG_TRY(mlir_accept(text, ">"));
  mlir_accept(text, ",");
  return true;
}

static bool refuse(irg_composer *composer, xla_boundary boundary) {
  return irg_unsupported(composer->error, "a shard_map with the shardings %.*s is not supported",
                         IRG_VIEW_ARGS(boundary.shardings));
}

bool xla_find_devices(irg_composer *composer, xla_boundary boundary, xla_devices *out_devices) {
  mlir_cursor text = inside(boundary.shardings, '[');
  sharding first;
  *out_devices = (xla_devices){0};
  if (mlir_peek(&text) != '<') return true;
  if (!take_parts(composer, boundary, &text, &first, &(int){0})) return refuse(composer, boundary);
  xla_axis manual[XLA_MOST_AXES];
  int count = 0;
  for (int i = 0; i < first.mesh.axis_count; i++) {
    if (is_manual(boundary, first.mesh.axes[i].name)) manual[count++] = first.mesh.axes[i];
  }
  out_devices->count = first.mesh.device_count;
  return xla_group_devices(&first.mesh, manual, count, &composer->builder->module->arena,
                           &out_devices->groups) ||
         refuse(composer, boundary);
}

static bool take_sharding(irg_composer *composer, xla_boundary boundary, mlir_cursor *text,
                          const irg_type *type, int device_count, sharding *out_sharding) {
  int rank = 0;
  if (mlir_peek(text) != '<')
    return irg_fail(composer->error, "shard_map: a value has no sharding");
  if (!take_parts(composer, boundary, text, out_sharding, &rank) ||
      out_sharding->mesh.device_count != device_count) {
    return refuse(composer, boundary);
  }
  if (type->kind != IRG_TYPE_TOKEN && !compose_takes(type)) {
    return irg_unsupported(composer->error, "a shard_map of %s is not supported",
                           irg_type_label(type).text);
  }
  return rank == type->shape.rank ||
         irg_fail(composer->error, "shard_map: a sharding of rank %d does not fit %s", rank,
                  irg_type_label(type).text);
}

static bool has_room(irg_composer *composer, int64_t values) {
  return composer->builder->types.count + values <= irg_limit_value(IRG_LIMIT_VALUES) ||
         irg_past_limit(composer->error, IRG_LIMIT_VALUES,
                        "with a copy for each device, the program");
}

bool xla_cut_blocks(irg_composer *composer, xla_boundary boundary, const irg_values *wholes,
                    int device_count, irg_values *blocks) {
  mlir_cursor text = inside(boundary.shardings, '[');
  IRG_TRY(has_room(composer, (int64_t)wholes->count * device_count));
  for (int i = 0; i < wholes->count * device_count; i++) IRG_PUSH(*blocks, IRG_ABSENT);
  for (int k = 0; k < wholes->count; k++) {
    sharding laid;
    IRG_TRY(take_sharding(composer, boundary, &text, compose_type(composer, wholes->items[k]),
                          device_count, &laid));
    for (int place = 0; place < device_count; place++) {
      irg_value block = wholes->items[k];
      for (int i = 0; i < laid.cut_count; i++) {
        xla_axis axis = laid.cuts[i].axis;
        int64_t size = compose_shape(composer, block)->dims[laid.cuts[i].dimension];
        if (size % axis.size) {
          return irg_fail(composer->error,
                          "shard_map: the axis %.*s of %d does not divide a size of %" PRId64,
                          IRG_VIEW_ARGS(axis.name), axis.size, size);
        }
        size /= axis.size;
        block = compose_slice(composer, block, laid.cuts[i].dimension,
                              place / axis.stride % axis.size * size, size);
      }
      blocks->items[device_at(&laid.mesh, place) * wholes->count + k] = block;
    }
  }
  return !composer->failed;
}

// Along an axis that cuts nothing, the first device speaks for all.
static irg_value join(irg_composer *composer, const sharding *laid, int cut, int place,
                      const irg_value *blocks, int step) {
  if (cut == laid->cut_count) return blocks[(int64_t)device_at(&laid->mesh, place) * step];
  xla_axis axis = laid->cuts[cut].axis;
  irg_value *parts = IRG_NEW(irg_value, axis.size);
  for (int i = 0; i < axis.size; i++)
    parts[i] = join(composer, laid, cut + 1, place + i * axis.stride, blocks, step);
  irg_value whole = compose_concatenate(composer, parts, axis.size, laid->cuts[cut].dimension);
  free(parts);
  return whole;
}

bool xla_join_blocks(irg_composer *composer, xla_boundary boundary, const irg_values *blocks,
                     int device_count, irg_values *wholes) {
  mlir_cursor text = inside(boundary.shardings, '[');
  int count = blocks->count / device_count;
  for (int k = 0; k < count; k++) {
    sharding laid;
    IRG_TRY(take_sharding(composer, boundary, &text, compose_type(composer, blocks->items[k]),
                          device_count, &laid));
    IRG_PUSH(*wholes, join(composer, &laid, 0, 0, blocks->items + k, count));
  }
  return !composer->failed;
}

bool xla_run_on_devices(irg_composer *composer, const irg_region *region, const irg_values *blocks,
                        xla_devices devices, irg_values *results) {
  int device_count = devices.count;
  if (blocks->count != (int64_t)region->parameter_count * device_count) {
    return irg_fail(composer->error, "shard_map: its body takes %d values, not %d",
                    region->parameter_count, blocks->count / device_count);
  }
  for (int i = 0; i < region->parameter_count; i++) {
    const irg_type *block = compose_type(composer, blocks->items[i]);
    const irg_type *wanted = compose_type(composer, region->parameters[i]);
    if (irg_types_agree(block, wanted)) continue;
    return irg_fail(composer->error, "shard_map: a device gets %s, but the body takes %s",
                    irg_type_label(block).text, irg_type_label(wanted).text);
  }
  IRG_TRY(has_room(composer, (int64_t)region->yield_count * device_count));
  irg_types types = {0};
  for (int i = 0; i < region->yield_count * device_count; i++)
    IRG_PUSH(types, compose_type(composer, region->yields[i % region->yield_count]));
  irg_module *module = composer->builder->module;
  irg_attribute attributes[] = {irg_module_integer(module, IRG_ATTR_PARTITION_COUNT, device_count),
                                devices.groups};
  irg_op op = {IRG_OP_ON_DEVICES,
               composer->location,
               blocks->count,
               types.count,
               .attribute_count = devices.groups.key ? 2 : 1,
               .region_count = 1,
               .operands = blocks->items,
               .attributes = attributes,
               .regions = region};
  irg_value first = irg_builder_add(composer->builder, &op, types.items);
  for (int i = 0; i < types.count; i++) IRG_PUSH(*results, first + i);
  free(types.items);
  if (device_count > 1) module->omissions |= IRG_OMITS_SHARDINGS;
  return true;
}
