// The ops by which processes learn who they are and exchange tensors.
#include <inttypes.h>

#include "reference/layout.h"
#include "reference/process/groups.h"
#include "reference/rounding.h"
#include "tensor/access.h"

// Zeros, or what stands for them in a quantized type.
static bool give_zeros(irg_step *step, int index) {
  const irg_type *type = step->result_types[index];
  if (!irg_shape_is_static(&type->shape)) {
    return irg_fail(step->error, "nobody sends the size of %s", irg_type_label(type).text);
  }
  irg_tensor *zeros = irg_tensor_zeros(irg_storage_element(step->options, type->element),
                                       &type->shape, step->error);
  const irg_quantization *quantization = type->quantization;
  if (zeros && quantization) {
    int64_t stride = irg_shape_product(&type->shape, quantization->axis + 1, type->shape.rank);
    for (int64_t i = 0; i < zeros->count; i++) {
      uint64_t zero_point = (uint64_t)quantization->zero_points[i / stride % quantization->count];
      irg_tensor_store_integers(zeros, i, 1, &zero_point);
    }
  }
  return irg_step_give(step, index, zeros);
}

static bool evaluate_id(irg_step *step) {
  irg_grid_place place = irg_grid_place_of(step);
  uint64_t id = (uint64_t)(step->op->opcode == IRG_OP_REPLICA_ID ? place.replica : place.partition);
  irg_tensor *result = irg_step_allocate(step, 0);
  if (result) irg_tensor_store_integers(result, 0, 1, &id);
  return result != NULL;
}

// What a group has brought to a collective for one of its results.
typedef struct {
  irg_step *step;
  int index;           // Of the result.
  irg_tensor **parts;  // By member. A collective may replace them.
  int count;
  int own;  // This process's place among the members.
} exchange;

static bool give_checked(const exchange *e, irg_tensor *result) {
  IRG_TRY(result && irg_step_give(e->step, e->index, result));
  const irg_type *type = e->step->result_types[e->index];
  if (irg_type_admits(type, &result->shape)) return true;
  return irg_fail(e->step->error, "a group of %d gives %s, but the result is %s", e->count,
                  irg_tensor_label(result).text, irg_type_label(type).text);
}

static bool give_concatenation(const exchange *e, irg_key dimension_key) {
  int dimension = (int)irg_op_integer(e->step->op, dimension_key);
  return give_checked(e, irg_concatenated(e->parts, e->count, dimension, e->step->error));
}

// Cuts each part into a share for each member, and keeps this process's.
static bool keep_own_shares(const exchange *e, irg_key dimension_key) {
  int dimension = (int)irg_op_integer(e->step->op, dimension_key);
  int64_t size = e->parts[0]->shape.dims[dimension], share = size / e->count;
  if (share * e->count != size) {
    return irg_fail(e->step->error,
                    "a dimension of %" PRId64 " does not divide among a group of %d", size,
                    e->count);
  }
  for (int m = 0; m < e->count; m++) {
    irg_tensor *kept =
        irg_sliced_along(e->parts[m], dimension, e->own * share, share, e->step->error);
    IRG_TRY(irg_replace(&e->parts[m], kept));
  }
  return true;
}

static bool all_reduce(const exchange *e) {
  irg_step *step = e->step;
  bool backwards = step->options->summation == IRG_SUM_BLOCKED_BACKWARDS;
  irg_element element = irg_storage_element(step->options, step->result_types[e->index]->element);
  irg_tensor *total = irg_converted(e->parts[backwards ? e->count - 1 : 0], element, step->error);
  for (int m = 1; total && m < e->count; m++) {
    irg_tensor *pair[] = {backwards ? e->parts[e->count - 1 - m] : total,
                          backwards ? total : e->parts[m]};
    irg_tensor *next = NULL;
    bool ok = irg_step_apply(step, &step->op->regions[0], pair, &total->shape, &next);
    irg_tensor_release(total);
    total = ok ? next : NULL;
  }
  return give_checked(e, total);
}

static bool all_gather(const exchange *e) { return give_concatenation(e, IRG_ATTR_ALL_GATHER_DIM); }

static bool all_to_all(const exchange *e) {
  int64_t split_count = irg_op_integer(e->step->op, IRG_ATTR_SPLIT_COUNT);
  if (split_count != e->count) {
    return irg_fail(e->step->error, "split_count is %" PRId64 ", but the group has %d members",
                    split_count, e->count);
  }
  return keep_own_shares(e, IRG_ATTR_SPLIT_DIMENSION) &&
         give_concatenation(e, IRG_ATTR_CONCAT_DIMENSION);
}

static bool reduce_scatter(const exchange *e) {
  return keep_own_shares(e, IRG_ATTR_SCATTER_DIMENSION) && all_reduce(e);
}

// The first member, unless a last operand names one for each result.
static bool find_root(const exchange *e, int *out_root) {
  const irg_op *op = e->step->op;
  int64_t root = 0;
  if (op->operand_count > op->result_count) {
    const irg_tensor *roots = e->step->operands[op->result_count];
    root = e->index < roots->count ? irg_tensor_index(roots, e->index) : -1;
  }
  if (root < 0 || root >= e->count) {
    return irg_fail(e->step->error, "root %" PRId64 " is outside a group of %d", root, e->count);
  }
  *out_root = (int)root;
  return true;
}

static bool broadcast_from_root(const exchange *e) {
  int root = 0;
  return find_root(e, &root) && give_checked(e, irg_tensor_retain(e->parts[root]));
}

static bool reduce_to_root(const exchange *e) {
  int root = 0;
  return find_root(e, &root) && (root == e->own ? all_reduce(e) : give_zeros(e->step, e->index));
}

typedef bool collective(const exchange *e);

static collective *collective_of(irg_opcode opcode) {
  switch (opcode) {
    case IRG_OP_ALL_GATHER: return all_gather;
    case IRG_OP_ALL_REDUCE: return all_reduce;
    case IRG_OP_ALL_TO_ALL: return all_to_all;
    case IRG_OP_REDUCE_SCATTER: return reduce_scatter;
    case IRG_OP_COLLECTIVE_BROADCAST: return broadcast_from_root;
    default: return reduce_to_root;
  }
}

static bool take_part(irg_step *step, const irg_process_group *group) {
  exchange e = {step, .count = group->count};
  while (group->items[e.own] != irg_process_number(irg_grid_place_of(step))) e.own++;
  irg_tensor **operands = NULL;
  IRG_TRY(irg_grid_meet(step, group, &operands));
  bool ok = true;
  for (; ok && e.index < step->op->result_count; e.index++) {
    e.parts = operands + e.index * group->count;
    ok = collective_of(step->op->opcode)(&e);
  }
  irg_tensors_free(operands, step->op->operand_count * group->count);
  return ok;
}

static bool stand_aside(irg_step *step) {
  irg_opcode opcode = step->op->opcode;
  if (opcode != IRG_OP_COLLECTIVE_BROADCAST && opcode != IRG_OP_COLLECTIVE_REDUCE) {
    return irg_fail(step->error, "this process is in none of the replica_groups");
  }
  for (int i = 0; i < step->op->result_count; i++) IRG_TRY(give_zeros(step, i));
  return true;
}

static bool evaluate_collective(irg_step *step) {
  irg_process_group group;
  bool ok = irg_find_group(step, &group) &&
            (group.count > 0 ? take_part(step, &group) : stand_aside(step));
  free(group.items);
  return ok;
}

// The queues that a point-to-point op reads and writes.
typedef struct {
  irg_route in, out;
} route_pair;

static bool find_routes(const irg_step *step, irg_opcode reader, route_pair *out_routes) {
  const irg_op *op = step->op;
  irg_route open = {reader, irg_op_integer(op, IRG_ATTR_CHANNEL_ID), IRG_ANY_PROCESS,
                    IRG_ANY_PROCESS};
  bool has_pairs = irg_op_list(op, IRG_ATTR_SOURCE_TARGET_PAIRS).count > 0;
  // As in upstream's interpreter, the host hands on what it is sent to whoever asks on the channel.
  if (reader == IRG_OP_RECV && (!has_pairs || irg_op_integer(op, IRG_ATTR_IS_HOST_TRANSFER))) {
    *out_routes = (route_pair){open, open};
    return true;
  }
  irg_neighbours neighbours;
  IRG_TRY(irg_find_neighbours(step, &neighbours));
  int self = irg_process_number(irg_grid_place_of(step));
  *out_routes = (route_pair){{reader, open.channel, neighbours.source, self},
                             {reader, open.channel, self, neighbours.target}};
  return true;
}

static bool receive_or_zero(irg_step *step, irg_route route, int index) {
  return route.source == IRG_NO_PROCESS ? give_zeros(step, index)
                                        : irg_grid_receive(step, route, index);
}

static bool evaluate_collective_permute(irg_step *step) {
  route_pair routes;
  IRG_TRY(find_routes(step, IRG_OP_COLLECTIVE_PERMUTE, &routes));
  if (routes.in.source == routes.in.target) {
    return irg_step_give(step, 0, irg_tensor_retain(step->operands[0]));
  }
  if (routes.out.target != IRG_NO_PROCESS) irg_grid_send(step, routes.out, step->operands[0]);
  return receive_or_zero(step, routes.in, 0);
}

// The last operand and the last result of these ops are tokens.
static bool pass_token(irg_step *step) {
  irg_tensor *token = step->operands[step->op->operand_count - 1];
  return irg_step_give(step, step->op->result_count - 1, irg_tensor_retain(token));
}

static bool evaluate_send(irg_step *step) {
  route_pair routes;
  IRG_TRY(find_routes(step, IRG_OP_RECV, &routes));
  for (int i = 0; routes.out.target != IRG_NO_PROCESS && i < step->op->operand_count - 1; i++) {
    irg_grid_send(step, routes.out, step->operands[i]);
  }
  return pass_token(step);
}

static bool receive_payload(irg_step *step, irg_route route) {
  for (int i = 0; i < step->op->result_count - 1; i++) IRG_TRY(receive_or_zero(step, route, i));
  return pass_token(step);
}

static bool evaluate_recv(irg_step *step) {
  route_pair routes;
  return find_routes(step, IRG_OP_RECV, &routes) && receive_payload(step, routes.in);
}

static bool evaluate_infeed(irg_step *step) { return receive_payload(step, irg_infeed_route()); }

irg_evaluator *const irg_process_evaluators[IRG_OP_COUNT] = {
    [IRG_OP_PROCESS_GRID] = irg_evaluate_process_grid,
    [IRG_OP_REPLICA_ID] = evaluate_id,
    [IRG_OP_PARTITION_ID] = evaluate_id,
    [IRG_OP_ALL_GATHER] = evaluate_collective,
    [IRG_OP_ALL_REDUCE] = evaluate_collective,
    [IRG_OP_ALL_TO_ALL] = evaluate_collective,
    [IRG_OP_COLLECTIVE_BROADCAST] = evaluate_collective,
    [IRG_OP_COLLECTIVE_REDUCE] = evaluate_collective,
    [IRG_OP_REDUCE_SCATTER] = evaluate_collective,
    [IRG_OP_COLLECTIVE_PERMUTE] = evaluate_collective_permute,
    [IRG_OP_SEND] = evaluate_send,
    [IRG_OP_RECV] = evaluate_recv,
    [IRG_OP_INFEED] = evaluate_infeed,
    [IRG_OP_OUTFEED] = pass_token,  // No host reads an outfeed.
};
