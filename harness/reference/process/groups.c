#include "reference/process/groups.h"

#include <inttypes.h>

// The spec's four ways to read the ids that an op lists.
typedef enum { CROSS_REPLICA, CROSS_PARTITION, CROSS_REPLICA_AND_PARTITION, FLATTENED } strategy;

enum { PADDING_ID = -1 };  // Fills out the shorter groups.

static strategy strategy_of(const irg_op *op) {
  if (op->opcode == IRG_OP_SEND || op->opcode == IRG_OP_RECV) return FLATTENED;
  if (irg_op_integer(op, IRG_ATTR_CHANNEL_ID) <= 0) return CROSS_REPLICA;
  const irg_attribute *global = irg_op_attribute(op, IRG_ATTR_USE_GLOBAL_DEVICE_IDS);
  if (global) return FLATTENED;
  bool spans_partitions = op->opcode == IRG_OP_ALL_GATHER || op->opcode == IRG_OP_ALL_REDUCE ||
                          op->opcode == IRG_OP_REDUCE_SCATTER;
  return spans_partitions ? CROSS_REPLICA_AND_PARTITION : CROSS_PARTITION;
}

// Id i stands for process first + i * stride.
typedef struct {
  const char *noun;
  int own, count, first, stride;
} id_space;

static id_space id_space_of(const irg_step *step) {
  irg_grid_place place = irg_grid_place_of(step);
  switch (strategy_of(step->op)) {
    case CROSS_PARTITION:
      return (id_space){"partition", place.partition, place.partition_count,
                        place.replica * place.partition_count, 1};
    case FLATTENED:
      return (id_space){"device", irg_process_number(place),
                        place.replica_count * place.partition_count, 0, 1};
    default:
      return (id_space){"replica", place.replica, place.replica_count, place.partition,
                        place.partition_count};
  }
}

static bool check_ids(const id_space *space, irg_list ids, int64_t least, irg_error *error) {
  for (int i = 0; i < ids.count; i++) {
    if (ids.items[i] < least || ids.items[i] >= space->count) {
      return irg_fail(error, "it names %s %" PRId64 ", but the program runs on %d %s%s",
                      space->noun, ids.items[i], space->count, space->noun,
                      space->count == 1 ? "" : "s");
    }
  }
  return true;
}

static void add_members(const id_space *space, int first, irg_list ids, irg_process_group *group) {
  for (int i = 0; i < (ids.count ? ids.count : space->count); i++) {
    int id = ids.count ? (int)ids.items[i] : i;
    if (id != PADDING_ID) IRG_PUSH(*group, first + id * space->stride);
  }
}

bool irg_find_group(const irg_step *step, irg_process_group *out_group) {
  *out_group = (irg_process_group){0};
  id_space space = id_space_of(step);
  const irg_attribute *groups = irg_op_attribute(step->op, IRG_ATTR_REPLICA_GROUPS);
  irg_list ids = groups->list;
  IRG_TRY(check_ids(&space, ids, PADDING_ID, step->error));
  if (ids.count > 0) {
    int position = irg_list_find(ids, space.own);
    if (position < 0) return true;
    ids = (irg_list){groups->columns, ids.items + position - position % groups->columns};
  }
  for (int i = 0; i < ids.count; i++) {
    if (ids.items[i] != PADDING_ID && irg_list_find(ids, ids.items[i]) != i) {
      return irg_fail(step->error, "a group names %s %" PRId64 " twice", space.noun, ids.items[i]);
    }
  }
  if (strategy_of(step->op) != CROSS_REPLICA_AND_PARTITION) {
    add_members(&space, space.first, ids, out_group);
    return true;
  }
  for (int partition = 0; partition < irg_grid_place_of(step).partition_count; partition++) {
    add_members(&space, partition, ids, out_group);
  }
  return true;
}

bool irg_find_neighbours(const irg_step *step, irg_neighbours *out_neighbours) {
  id_space space = id_space_of(step);
  irg_list pairs = irg_op_list(step->op, IRG_ATTR_SOURCE_TARGET_PAIRS);
  IRG_TRY(check_ids(&space, pairs, 0, step->error));
  *out_neighbours = (irg_neighbours){IRG_NO_PROCESS, IRG_NO_PROCESS};
  for (int i = 0; i + 1 < pairs.count; i += 2) {
    int source = (int)pairs.items[i], target = (int)pairs.items[i + 1];
    if (source == space.own) out_neighbours->target = space.first + target * space.stride;
    if (target == space.own) out_neighbours->source = space.first + source * space.stride;
  }
  return true;
}
