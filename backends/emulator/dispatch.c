// Workgroups run side by side on the host's cores. Within one, each wave runs alone as far as the
// next barrier. That order hides no race on LDS, because every access is checked against those of
// other waves since the last barrier.
#include <limits.h>
#include <stdatomic.h>

#include "backends/emulator/issue.h"
#include "base/parallel.h"
#include "base/system.h"

enum { MOST_JOBS = 4096, LEAST_WAVES_A_THREAD = 8 };

const gfx_range *gfx_range_near(const gfx_range *ranges, int count, uint64_t address) {
  while (count > 1) {
    int half = count / 2;
    bool is_later = (uintptr_t)ranges[half].start <= address;
    ranges += is_later ? half : 0;
    count = is_later ? count - half : half;
  }
  return ranges;
}

static uint32_t thread_count(const gfx_dispatch *dispatch) {
  return dispatch->threads[0] * dispatch->threads[1] * dispatch->threads[2];
}

static int wave_count(const gfx_dispatch *dispatch) {
  return (int)IRG_CEIL_DIV(thread_count(dispatch), GFX_LANES);
}

static void set_first_sgprs(gfx_wave *wave, const uint32_t *group_index) {
  const gfx_dispatch *dispatch = wave->group->dispatch;
  const gfx_kernel *kernel = dispatch->kernel;
  const struct {
    int words;
    uint64_t value;
  } fields[GFX_USER_FIELD_COUNT] = {
      {4, 0}, {2, (uintptr_t)dispatch->packet}, {2, 0}, {2, (uintptr_t)dispatch->arguments}, {2, 0},
      {2, 0}, {1, kernel->scratch_bytes}};
  uint32_t *next = wave->sgprs;
  for (int i = 0; i < GFX_USER_FIELD_COUNT; i++) {
    if (!(kernel->user_fields >> i & 1)) continue;
    memcpy(next, &fields[i].value, 4 * (size_t)IRG_MIN(fields[i].words, 2));
    next += fields[i].words;
  }
  memcpy(next, (const uint32_t *)dispatch->arguments + kernel->first_preloaded,
         4 * (size_t)kernel->preloaded_count);
  next = wave->sgprs + kernel->user_sgpr_count;
  for (int i = 0; i < 3; i++) {
    if (kernel->takes_group_index[i]) *next++ = group_index[i];
  }
}

// The three indices of a thread share its first register, with ten bits each.
static void set_thread_indices(gfx_wave *wave) {
  const gfx_dispatch *dispatch = wave->group->dispatch;
  const uint32_t *size = dispatch->threads;
  uint32_t first = (uint32_t)wave->index * GFX_LANES;
  uint32_t count = IRG_MIN(thread_count(dispatch) - first, GFX_LANES);
  uint32_t x = first % size[0], y = first / size[0] % size[1], z = first / size[0] / size[1];
  uint32_t wanted = ~(~0U << 10 * dispatch->kernel->thread_index_count);
  for (uint32_t lane = 0; lane < count; lane++) {
    wave->vgprs[0][lane] = (x | y << 10 | z << 20) & wanted;
    if (++x < size[0]) continue;
    x = 0;
    y = y + 1 < size[1] ? y + 1 : 0;
    z += y == 0;
  }
  gfx_write_scalar(wave, &(gfx_operand){.code = GFX_EXEC, .words = 2},
                   count < GFX_LANES ? (UINT64_C(1) << count) - 1 : UINT64_MAX);
}

static void start_wave(gfx_group *group, int index, const uint32_t *group_index) {
  const gfx_kernel *kernel = group->dispatch->kernel;
  gfx_wave *wave = &group->waves[index];
  memset(wave->sgprs, GFX_POISON_BYTE, sizeof wave->sgprs);
  memset(wave->vgprs, GFX_POISON_BYTE, kernel->vgpr_count * sizeof(gfx_register));
  memset(wave->vgprs + (GFX_FIRST_AGPR - GFX_FIRST_VGPR), GFX_POISON_BYTE,
         kernel->agpr_count * sizeof(gfx_register));
  memset(wave->scratch, GFX_POISON_BYTE, (size_t)GFX_LANES * kernel->scratch_bytes);
  memcpy(wave->completed, wave->issued, sizeof wave->issued);
  wave->scc = wave->is_indexing = false;
  wave->flushes_singles = kernel->flushes_singles;
  wave->group = group;
  wave->error = &group->error;
  wave->index = index;
  wave->next = kernel->entry;
  wave->state = GFX_RUNNING;
  set_first_sgprs(wave, group_index);
  set_thread_indices(wave);
}

static void forget_accesses(gfx_lds *lds, size_t size) {
  if (!lds->is_touched) return;
  memset(lds->writers, 0, size * sizeof *lds->writers);
  memset(lds->readers, 0, size * sizeof *lds->readers);
  lds->is_touched = false;
}

static bool run_group(gfx_group *group, const uint32_t *index) {
  const gfx_dispatch *dispatch = group->dispatch;
  int count = wave_count(dispatch);
  memset(group->lds.bytes, GFX_POISON_BYTE, dispatch->lds_bytes);
  memset(group->lds.is_written, false, dispatch->lds_bytes);
  for (int i = 0; i < count; i++) start_wave(group, i, index);
  bool ok = true;
  for (bool is_done = false; ok && !is_done;) {
    is_done = true;
    for (gfx_wave *wave = group->waves; ok && wave < group->waves + count; wave++) {
      if (wave->state == GFX_AT_BARRIER) wave->state = GFX_RUNNING;
      ok = gfx_run_to_barrier(wave);
      is_done &= wave->state == GFX_ENDED;
    }
    forget_accesses(&group->lds, dispatch->lds_bytes);
  }
  return ok ||
         irg_fail_within(&group->error, "%s %s in workgroup (%u, %u, %u)", dispatch->kernel->name,
                         group->error.kind == IRG_ERROR_UNSUPPORTED ? "stops" : "faults", index[0],
                         index[1], index[2]);
}

typedef struct {
  gfx_group **units;
  uint64_t group_count, groups_a_job;
  atomic_int failed_job;  // Any that has failed.
} grid;

// Only jobs after a failed one are left out, so the first fault is always found.
static void run_job(void *context, int job, int thread) {
  grid *self = context;
  gfx_group *group = self->units[thread];
  const uint32_t *size = group->dispatch->groups;
  if (job > self->failed_job || group->failed_job != INT_MAX) return;
  uint64_t end = IRG_MIN((job + 1) * self->groups_a_job, self->group_count);
  for (uint64_t i = job * self->groups_a_job; i < end; i++) {
    uint32_t index[] = {(uint32_t)(i % size[0]), (uint32_t)(i / size[0] % size[1]),
                        (uint32_t)(i / size[0] / size[1])};
    if (run_group(group, index)) continue;
    self->failed_job = group->failed_job = job;
    return;
  }
}

static bool prepare_units(gfx_compute_units *units, int count, const gfx_dispatch *dispatch,
                          irg_error *error) {
  while (units->groups.count < count) {
    gfx_group *group = aligned_alloc(_Alignof(gfx_group), sizeof *group);
    if (!group) return irg_fail(error, "out of memory");
    IRG_PUSH(units->groups, memset(group, 0, sizeof *group));
  }
  for (int i = 0; i < count; i++) {
    gfx_group *group = units->groups.items[i];
    group->dispatch = dispatch;
    group->tally = (gfx_tally){0};
    group->last_range = dispatch->ranges;
    group->failed_job = INT_MAX;
    for (int w = 0; w < wave_count(dispatch); w++)
      group->waves[w].scratch = irg_allocate(GFX_LANES, dispatch->kernel->scratch_bytes + 1);
  }
  return true;
}

bool gfx_run(gfx_compute_units *units, const gfx_dispatch *dispatch, gfx_tally *tally,
             irg_error *error) {
  grid all = {
      .group_count = (uint64_t)dispatch->groups[0] * dispatch->groups[1] * dispatch->groups[2],
      .failed_job = INT_MAX};
  all.groups_a_job = IRG_CEIL_DIV(all.group_count, MOST_JOBS);
  int jobs = (int)IRG_CEIL_DIV(all.group_count, all.groups_a_job);
  // Atomics on one thread keep their order, so that results and counts never vary.
  int worthwhile =
      dispatch->kernel->has_atomics ? 1 : jobs * wave_count(dispatch) / LEAST_WAVES_A_THREAD;
  if (units->core_count == 0) units->core_count = irg_core_count();
  int threads = IRG_CLAMP(IRG_MIN(worthwhile, jobs), 1, units->core_count);
  IRG_TRY(prepare_units(units, threads, dispatch, error));
  all.units = units->groups.items;
  irg_parallel_for(jobs, threads, run_job, &all);
  const gfx_group *first_failed = units->groups.items[0];
  for (int i = 0; i < threads; i++) {
    const gfx_group *group = units->groups.items[i];
    if (group->failed_job < first_failed->failed_job) first_failed = group;
    tally->instructions += group->tally.instructions;
    tally->matrix_instructions += group->tally.matrix_instructions;
    tally->bytes_moved += group->tally.bytes_moved;
    for (int w = 0; w < wave_count(dispatch); w++) free(group->waves[w].scratch);
  }
  tally->launches++;
  tally->vector_registers = IRG_MAX(tally->vector_registers, dispatch->kernel->used_registers);
  tally->lds_bytes = IRG_MAX(tally->lds_bytes, dispatch->lds_bytes);
  tally->spills = IRG_MAX(tally->spills, dispatch->kernel->spills);
  if (all.failed_job != INT_MAX) *error = first_failed->error;
  return all.failed_job == INT_MAX;
}
