#include "backends/cpu/compiler/bands.h"

enum {
  BAND_BYTES = 128 << 10,     // What the widest buffer of a band should hold,
  MOST_BAND_BYTES = 4 << 20,  // and the most that it may.
  EVEN_ENOUGH = 4,            // With this many parts for each thread, one more hardly shows.
  GRAIN_BYTES = 256,          // Bands of single elements start on whole vectors.
  MOST_STEPS = 64,
};

typedef struct access {
  cpu_buffer *buffer;
  // The step and the buffer can be cut into this many equal pieces, such that each piece of the
  // step touches only its own piece of the buffer. So can they into any divisor of it.
  int64_t pieces;
  bool writes;
  struct access *next;
} access;

struct cpu_offer {
  cpu_step *step;
  int number;
  cpu_division division;
  access *accesses;
};
typedef struct cpu_offer offer;

void cpu_offer_step(cpu_builder *builder, cpu_division division) {
  builder->open_offer = NULL;
  if (builder->failed || builder->folding || builder->hoisting || division.units == 0 ||
      !cpu_may(builder, CPU_BANDS))
    return;
  offer made = {builder->sequence.last, builder->step_count - 1, division, NULL};
  builder->open_offer = IRG_ARENA_COPY(&builder->temporary, &made, 1);
  IRG_PUSH(builder->offers, builder->open_offer);
}

void cpu_offer_access(cpu_builder *builder, const cpu_stream *stream, int64_t count, bool writes) {
  cpu_buffer *buffer = cpu_buffer_of(stream->memory);
  if (!builder->open_offer || buffer->kind != CPU_BUFFER_PLANNED) return;
  access made = {buffer, cpu_stream_pieces(stream, count, (int64_t)buffer->lifetime.bytes), writes,
                 builder->open_offer->accesses};
  builder->open_offer->accesses = IRG_ARENA_COPY(&builder->temporary, &made, 1);
}

void cpu_offer_loads(cpu_builder *builder, const cpu_formula *formula, int64_t count) {
  for (int i = 0; i < formula->load_count; i++)
    cpu_offer_access(builder, &formula->loads[i].stream, count, false);
}

typedef struct {
  offer **members;
  int count;
  int64_t rows;
} group;

#define EACH_ACCESS(at, of)                \
  for (int m_ = 0; m_ < (of)->count; m_++) \
    for (const access *at = (of)->members[m_]->accesses; at; at = at->next)

static int64_t common_divisor(int64_t a, int64_t b) { return b ? common_divisor(b, a % b) : a; }

// How a group would be cut.
typedef struct {
  int64_t grain, least;  // In rows.
  int64_t row_bytes;     // Of the widest buffer that it writes.
  int64_t most_tasks;    // Of any of its steps, alone.
} measures;

static measures measure(const group *of) {
  measures found = {1, 1, 1, 1};
  for (int m = 0; m < of->count; m++) {
    const offer *member = of->members[m];
    if (!member->division.run) continue;
    int64_t units_per_row = IRG_MAX(member->division.units / of->rows, 1);
    found.grain = IRG_MAX(found.grain, IRG_CEIL_DIV(member->division.grain, units_per_row));
    found.least = IRG_MAX(found.least, IRG_CEIL_DIV(member->division.least, units_per_row));
    found.most_tasks = IRG_MAX(found.most_tasks, member->step->task_count);
    for (const access *at = member->accesses; at; at = at->next) {
      if (at->writes)
        found.row_bytes = IRG_MAX(found.row_bytes, (int64_t)at->buffer->lifetime.bytes / of->rows);
    }
  }
  found.grain *= IRG_CEIL_DIV(GRAIN_BYTES, found.grain * found.row_bytes);
  return found;
}

// Whether the bands stay small and several, and keep as many threads busy as the steps did.
static bool is_worthwhile(const group *joined, int thread_count) {
  measures found = measure(joined);
  int64_t busy = IRG_MIN(found.most_tasks, IRG_MAX(thread_count, 2));
  int64_t grains = IRG_CEIL_DIV(joined->rows, found.grain);
  return found.least * found.row_bytes <= MOST_BAND_BYTES &&
         (busy == 1 || (joined->rows / found.least >= busy &&
                        (grains % busy == 0 || grains >= EVEN_ENOUGH * busy)));
}

// Adds the offer that follows the group's last member, if it fits.
static bool extend(group *open, int thread_count) {
  const offer *added = open->members[open->count];
  IRG_TRY(open->count < MOST_STEPS && open->members[open->count - 1]->step->next == added->step);
  int64_t rows = common_divisor(open->rows, added->division.units);
  bool depends = false;
  for (int m = 0; m < open->count; m++) {
    if (!open->members[m]->division.run && added->division.run) continue;
    for (const access *earlier = open->members[m]->accesses; earlier; earlier = earlier->next) {
      for (const access *later = added->accesses; later; later = later->next) {
        if (earlier->buffer != later->buffer || !(earlier->writes || later->writes)) continue;
        depends = true;
        rows = common_divisor(rows, common_divisor(earlier->pieces, later->pieces));
      }
    }
  }
  group joined = {open->members, open->count + 1, added->division.run ? rows : open->rows};
  IRG_TRY(added->division.run
              ? (depends || rows == open->rows) && is_worthwhile(&joined, thread_count)
              : !depends);
  *open = joined;
  return true;
}

typedef struct {
  cpu_range_task *run;
  const void *context;
  int64_t units_per_row;
} stage;

typedef struct {
  const stage *stages;
  int stage_count;
  int64_t rows, grain, band_count;
  int64_t thread_bytes;  // From one thread's private buffers to the next one's.
} band_step;

static int64_t first_row(const band_step *step, int64_t band) {
  int64_t grains = IRG_CEIL_DIV(step->rows, step->grain);
  int64_t longer = grains % step->band_count;
  int64_t first = grains / step->band_count * band + longer * band / step->band_count;
  return IRG_MIN(first * step->grain, step->rows);
}

static void run_band(const void *context, int64_t task, const cpu_worker *worker) {
  const band_step *step = context;
  int64_t first = first_row(step, task);
  int64_t end = first_row(step, task + 1);
  cpu_worker banded = *worker;
  banded.band = (cpu_band){worker->index * step->thread_bytes, first};
  for (const stage *at = step->stages; at < step->stages + step->stage_count; at++)
    at->run(at->context, first * at->units_per_row, end * at->units_per_row, &banded);
}

static band_step divide(const group *whole, int thread_count) {
  measures found = measure(whole);
  int64_t band_rows = IRG_MAX(BAND_BYTES / found.row_bytes, found.least);
  int64_t count = IRG_CEIL_DIV(IRG_CEIL_DIV(whole->rows, band_rows), thread_count) * thread_count;
  int64_t most = IRG_MIN(IRG_CEIL_DIV(whole->rows, found.grain), whole->rows / found.least);
  if (count > most) count = most > thread_count ? most - most % thread_count : IRG_MAX(most, 1);
  return (band_step){.rows = whole->rows, .grain = found.grain, .band_count = count};
}

// Whether the group makes the buffer and is its only reader, and always by rows.
static bool is_private(const group *whole, const cpu_buffer *buffer) {
  IRG_TRY(buffer->lifetime.first_step >= whole->members[0]->number &&
          buffer->lifetime.last_step <= whole->members[whole->count - 1]->number &&
          !buffer->is_shared);
  EACH_ACCESS(at, whole) IRG_TRY(at->buffer != buffer || at->pieces % whole->rows == 0);
  return true;
}

// Private buffers share a block for each thread. The others must last as long as all the bands.
static void place_buffers(cpu_builder *builder, const group *whole, band_step *step) {
  int64_t grains = IRG_CEIL_DIV(step->rows, step->grain);
  int64_t band_rows = IRG_MIN(IRG_CEIL_DIV(grains, step->band_count) * step->grain, step->rows);
  int thread_count = cpu_pool_thread_count(builder->pool);
  cpu_buffer *block = cpu_buffer_new(builder, IRG_U8, &(irg_shape){0});
  block->used = true;
  block->lifetime.first_step = whole->members[0]->number;
  block->lifetime.last_step = whole->members[whole->count - 1]->number;

  IRG_VECTOR(cpu_lifetime *) lifetimes = {0};
  EACH_ACCESS(at, whole) {
    cpu_buffer *buffer = at->buffer;
    if (buffer->host || !at->writes || step->band_count < thread_count ||
        !is_private(whole, buffer))
      continue;
    cpu_note(builder, CPU_BANDS);
    buffer->host = block;
    buffer->memory.row_bytes = (int64_t)buffer->lifetime.bytes / step->rows;
    buffer->lifetime.bytes = buffer->memory.row_bytes * band_rows;
    IRG_PUSH(lifetimes, &buffer->lifetime);
  }
  step->thread_bytes = (int64_t)cpu_plan(lifetimes.items, lifetimes.count);
  block->lifetime.bytes = step->thread_bytes * thread_count;
  free(lifetimes.items);

  EACH_ACCESS(at, whole) {
    cpu_lifetime *lifetime = &at->buffer->lifetime;
    lifetime->first_step = IRG_MIN(lifetime->first_step, block->lifetime.first_step);
    lifetime->last_step = IRG_MAX(lifetime->last_step, block->lifetime.last_step);
  }
}

// The members' places in their sequence go to those that run early, and then to the bands.
static void join(cpu_builder *builder, const group *whole) {
  band_step step = divide(whole, cpu_pool_thread_count(builder->pool));
  stage *stages = IRG_ARENA_NEW(builder->arena, stage, whole->count);
  cpu_step *rest = whole->members[whole->count - 1]->step->next;
  cpu_step *place = whole->members[0]->step;
  for (int m = 0; m < whole->count; m++) {
    const offer *member = whole->members[m];
    cpu_step own = *member->step;
    if (member->division.run) {
      stages[step.stage_count++] =
          (stage){member->division.run, own.context, member->division.units / whole->rows};
    } else {
      *place = (cpu_step){own.run, own.context, own.task_count, place->next};
      place = place->next;
      for (const access *at = member->accesses; at; at = at->next) at->buffer->is_shared = true;
    }
  }
  step.stages = stages;
  place_buffers(builder, whole, &step);
  *place = (cpu_step){run_band, IRG_ARENA_COPY(builder->arena, &step, 1), step.band_count, rest};
}

void cpu_form_bands(cpu_builder *builder) {
  int thread_count = cpu_pool_thread_count(builder->pool);
  for (int first = 0; first < builder->offers.count;) {
    offer **members = builder->offers.items + first;
    group open = {members, 1, members[0]->division.units};
    while (members[0]->division.run && first + open.count < builder->offers.count &&
           extend(&open, thread_count)) {
    }
    while (open.count > 1 && !members[open.count - 1]->division.run) open.count--;
    if (open.count > 1 && measure(&open).most_tasks > 1) join(builder, &open);
    first += open.count;
  }
}
