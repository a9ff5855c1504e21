#include "reference/process/grid.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <semaphore.h>
#include <string.h>

#include "reference/rounding.h"

enum { STACK_BYTES = 8 << 20 };

typedef struct {
  irg_route route;
  IRG_VECTOR(irg_tensor *) tensors;
  int next;  // Those before it have been received.
} queue;

typedef struct {
  const irg_step *step;
  const irg_process_group *group;
  irg_tensor **operands;
} meeting;

typedef struct {
  irg_step *step;
  irg_process *processes;
  int count;
  IRG_VECTOR(queue *) queues;
  bool failed;  // The step has the first error. Processes then stop when their turn comes.
} process_grid;

struct irg_process {
  process_grid *grid;
  irg_grid_place place;
  const irg_region *region;
  irg_frame *frame;
  irg_tensor **arguments, **yields;
  pthread_t thread;
  sem_t turn;
  bool live;
  // What it waits for, if anything. Whoever brings that about clears it.
  const meeting *meeting;
  const queue *queue;
};

irg_grid_place irg_grid_place_of(const irg_step *step) {
  return step->process ? step->process->place : (irg_grid_place){0, 0, 1, 1};
}

static bool is_waiting(const irg_process *process) { return process->meeting || process->queue; }

// Gives the turn to the first process from `first` on that can go on. If none can, a waiting one
// gets it, and finds that it waits in vain.
static void pass_turn(process_grid *grid, int first) {
  irg_process *stuck = NULL;
  for (int i = 0; i < grid->count; i++) {
    irg_process *process = &grid->processes[(first + i) % grid->count];
    if (!process->live) continue;
    if (!is_waiting(process)) {
      sem_post(&process->turn);
      return;
    }
    if (!stuck || process < stuck) stuck = process;
  }
  if (stuck) sem_post(&stuck->turn);
}

static void await_turn(irg_process *process) {
  while (sem_wait(&process->turn) != 0 && errno == EINTR) continue;
}

// False if what the process waits for will never come.
static bool wait_for_others(irg_process *process) {
  pass_turn(process->grid, irg_process_number(process->place) + 1);
  await_turn(process);
  bool came = !is_waiting(process) && !process->grid->failed;
  process->meeting = NULL;
  process->queue = NULL;
  return came;
}

static bool is_same_meeting(const meeting *a, const meeting *b) {
  const irg_op *op = a->step->op, *other = b->step->op;
  return op->opcode == other->opcode && op->operand_count == other->operand_count &&
         irg_op_integer(op, IRG_ATTR_CHANNEL_ID) == irg_op_integer(other, IRG_ATTR_CHANNEL_ID) &&
         a->group->count == b->group->count &&
         memcmp(a->group->items, b->group->items, a->group->count * sizeof(int)) == 0;
}

// The last member that has not come, or NULL.
static const irg_process *find_absent(const irg_process *self, const meeting *mine) {
  for (int m = mine->group->count - 1; m >= 0; m--) {
    const irg_process *member = &self->grid->processes[mine->group->items[m]];
    if (member != self && !(member->meeting && is_same_meeting(mine, member->meeting))) {
      return member;
    }
  }
  return NULL;
}

static void take_operands(const meeting *into, int member, const irg_step *from) {
  for (int i = 0; i < from->op->operand_count; i++) {
    into->operands[i * into->group->count + member] = irg_tensor_retain(from->operands[i]);
  }
}

static bool attend(irg_process *self, const meeting *mine, irg_error *error) {
  irg_process *processes = self->grid->processes;
  const irg_process_group *group = mine->group;
  self->meeting = mine;
  if (!find_absent(self, mine)) {
    for (int to = 0; to < group->count; to++) {
      for (int from = 0; from < group->count; from++) {
        take_operands(processes[group->items[to]].meeting, from,
                      processes[group->items[from]].meeting->step);
      }
    }
    for (int m = 0; m < group->count; m++) processes[group->items[m]].meeting = NULL;
    return true;
  }
  if (wait_for_others(self)) return true;
  const irg_process *absent = find_absent(self, mine);
  if (!absent) return irg_fail(error, "another process failed");
  return irg_fail(error, "deadlock: it waits for replica %d, partition %d, which %s",
                  absent->place.replica, absent->place.partition,
                  absent->live ? "waits elsewhere" : "has ended");
}

static bool check_operands_agree(const meeting *mine) {
  const irg_step *step = mine->step;
  for (int i = 0; i < step->op->operand_count * mine->group->count; i++) {
    const irg_tensor *own = step->operands[i / mine->group->count], *other = mine->operands[i];
    if (own->element != other->element || !irg_shape_equal(&own->shape, &other->shape)) {
      return irg_fail(step->error, "an operand is %s here, but %s in another process of the group",
                      irg_tensor_label(own).text, irg_tensor_label(other).text);
    }
  }
  return true;
}

bool irg_grid_meet(irg_step *step, const irg_process_group *group, irg_tensor ***out_operands) {
  int count = step->op->operand_count * group->count;
  meeting mine = {step, group, IRG_NEW(irg_tensor *, count)};
  if (!step->process) {
    take_operands(&mine, 0, step);
  } else if (!attend(step->process, &mine, step->error) || !check_operands_agree(&mine)) {
    irg_tensors_free(mine.operands, count);
    return false;
  }
  *out_operands = mine.operands;
  return true;
}

static queue *queue_for(process_grid *grid, irg_route route) {
  for (int i = 0; i < grid->queues.count; i++) {
    const irg_route *known = &grid->queues.items[i]->route;
    if (known->opcode == route.opcode && known->channel == route.channel &&
        known->source == route.source && known->target == route.target) {
      return grid->queues.items[i];
    }
  }
  queue *added = IRG_NEW(queue, 1);
  added->route = route;
  IRG_PUSH(grid->queues, added);
  return added;
}

static void enqueue(process_grid *grid, irg_route route, irg_tensor *tensor) {
  queue *line = queue_for(grid, route);
  IRG_PUSH(line->tensors, irg_tensor_retain(tensor));
  for (int i = 0; i < grid->count; i++) {
    if (grid->processes[i].queue == line) grid->processes[i].queue = NULL;
  }
}

void irg_grid_send(irg_step *step, irg_route route, irg_tensor *tensor) {
  if (step->process) enqueue(step->process->grid, route, tensor);
}

// NULL if nothing will ever come.
static irg_tensor *dequeue(irg_process *process, irg_route route) {
  queue *line = queue_for(process->grid, route);
  while (line->next == line->tensors.count) {
    line->next = line->tensors.count = 0;
    process->queue = line;
    if (!wait_for_others(process)) return NULL;
  }
  irg_tensor *tensor = line->tensors.items[line->next];
  line->tensors.items[line->next++] = NULL;
  return tensor;
}

bool irg_grid_receive(irg_step *step, irg_route route, int index) {
  irg_tensor *tensor = step->process ? dequeue(step->process, route) : NULL;
  if (!tensor && route.opcode == IRG_OP_INFEED) {
    return irg_fail(step->error, "the infeed queue is empty");
  }
  if (!tensor) {
    return irg_fail(step->error, "deadlock: no process is left to send on channel %" PRId64,
                    route.channel);
  }
  step->results[index] = tensor;
  const irg_type *type = step->result_types[index];
  if (tensor->element != irg_storage_element(step->options, type->element) ||
      !irg_type_admits(type, &tensor->shape)) {
    return irg_fail(step->error, "it expects %s, but received %s", irg_type_label(type).text,
                    irg_tensor_label(tensor).text);
  }
  return true;
}

static void *run_process(void *context) {
  irg_process *process = context;
  process_grid *grid = process->grid;
  await_turn(process);
  irg_error error = {0};
  if (!grid->failed &&
      !irg_frame_run(process->frame, process->region, process->arguments, process->yields,
                     &error) &&
      !grid->failed) {
    irg_error_prefix(&error, "replica %d, partition %d", process->place.replica,
                     process->place.partition);
    *grid->step->error = error;
    grid->failed = true;
  }
  process->live = false;
  pass_turn(grid, irg_process_number(process->place) + 1);
  return NULL;
}

// Returns how many threads were started.
static int start_threads(process_grid *grid) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  int started = 0;
  for (; started < grid->count; started++) {
    irg_process *process = &grid->processes[started];
    int failure = pthread_create(&process->thread, &attributes, run_process, process);
    if (failure) {
      irg_fail(grid->step->error, "cannot start process %d of %d: %s", started + 1, grid->count,
               strerror(failure));
      grid->failed = true;
      break;
    }
    process->live = true;
  }
  pthread_attr_destroy(&attributes);
  return started;
}

static void free_grid(process_grid *grid) {
  for (int i = 0; i < grid->count; i++) {
    irg_frame_free(grid->processes[i].frame);
    sem_destroy(&grid->processes[i].turn);
  }
  for (int i = 0; i < grid->queues.count; i++) {
    irg_tensors_free(grid->queues.items[i]->tensors.items, grid->queues.items[i]->tensors.count);
    free(grid->queues.items[i]);
  }
  free(grid->queues.items);
  free(grid->processes);
}

bool irg_evaluate_process_grid(irg_step *step) {
  const irg_op *op = step->op;
  int replicas = (int)irg_op_integer(op, IRG_ATTR_REPLICA_COUNT);
  int partitions = (int)irg_op_integer(op, IRG_ATTR_PARTITION_COUNT);
  process_grid grid = {step, IRG_NEW(irg_process, op->region_count), .count = op->region_count};
  int operand = 0, result = 0;
  for (int i = 0; i < grid.count; i++) {
    irg_process *process = &grid.processes[i];
    *process = (irg_process){
        .grid = &grid,
        .place = {i / partitions, i % partitions, replicas, partitions},
        .region = &op->regions[i],
        .frame = irg_frame_fork(step->frame, process),
        .arguments = step->operands + operand,
        .yields = step->results + result,
    };
    sem_init(&process->turn, 0, 0);
    operand += process->region->parameter_count;
    result += process->region->yield_count;
  }
  while (operand < op->operand_count) enqueue(&grid, irg_infeed_route(), step->operands[operand++]);

  int started = start_threads(&grid);
  pass_turn(&grid, 0);
  for (int i = 0; i < started; i++) pthread_join(grid.processes[i].thread, NULL);
  free_grid(&grid);
  return !grid.failed;
}
