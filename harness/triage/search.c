#include "triage/search.h"

// Consecutive ops from one place in the source, which a reader spelled out: [first, end).
typedef struct {
  int first, end;
} unit;

typedef struct {
  IRG_VECTOR(unit) units;
  bool *is_live;
} suspects;

static suspects suspects_of(const irg_scope *scope, bool joins_places) {
  const irg_op *ops = scope->region->ops;
  suspects all = {.is_live = irg_scope_live_ops(scope)};
  for (int i = 0; i < scope->region->op_count; i++) {
    if (!all.is_live[i]) continue;
    unit *last = all.units.count ? &all.units.items[all.units.count - 1] : NULL;
    if (joins_places && last && ops[last->first].location.line == ops[i].location.line &&
        ops[last->first].location.column == ops[i].location.column) {
      last->end = i + 1;
    } else {
      IRG_PUSH(all.units, (unit){i, i + 1});
    }
  }
  return all;
}

static void suspects_free(suspects *all) {
  free(all->units.items);
  free(all->is_live);
}

void irg_search_free(irg_search *search) {
  free(search->culprits.items);
  irg_subgraph_free(&search->subgraph);
}

// Tries the units of `range`, but for those of `gap`.
static bool fails_without(irg_search *search, const suspects *all, unit range, unit gap) {
  if (search->is_broken) return false;
  int op_count = search->scope->region->op_count;
  bool *chosen = IRG_NEW(bool, op_count);
  for (int u = range.first; u < range.end; u++) {
    if (u >= gap.first && u < gap.end) continue;
    for (int i = all->units.items[u].first; i < all->units.items[u].end; i++)
      chosen[i] = all->is_live[i];
  }
  irg_subgraph subgraph;
  search->is_broken = !irg_scope_cut(search->scope, chosen, &subgraph, search->error);
  bool failed = !search->is_broken && irg_tester_try(search->tester, &subgraph);
  irg_subgraph_free(failed ? &search->subgraph : &subgraph);
  if (failed) {
    search->subgraph = subgraph;
    search->culprits.count = 0;
    for (int i = 0; i < op_count; i++) {
      if (chosen[i]) IRG_PUSH(search->culprits, i);
    }
  }
  free(chosen);
  return failed;
}

static bool fails(irg_search *search, const suspects *all, unit range) {
  return fails_without(search, all, range, (unit){0});
}

static void remove_units(suspects *all, unit gap) {
  for (int u = gap.end; u < all->units.count; u++) {
    all->units.items[u - (gap.end - gap.first)] = all->units.items[u];
  }
  all->units.count -= gap.end - gap.first;
}

static void keep_units(suspects *all, unit range) {
  all->units.count = range.end;
  remove_units(all, (unit){0, range.first});
}

// Delta debugging. Later units go first, so that the earliest of several faults is what remains.
static void spare_units(irg_search *search, suspects *all) {
  for (int size = all->units.count; size > 1;) {
    size = IRG_CEIL_DIV(size, 2);
    for (int end = all->units.count; end > 0; end -= size) {
      unit gap = {IRG_MAX(end - size, 0), end};
      if (gap.end - gap.first == all->units.count) break;
      if (fails_without(search, all, (unit){0, all->units.count}, gap)) remove_units(all, gap);
    }
  }
}

// When the first half passes, the second is taken to fail, which halves the runs. A last run tests
// that guess; if it was wrong, the failure needs ops on both sides of some cut.
static bool bisect(irg_search *search, suspects *all) {
  unit suspected = {0, all->units.count};
  unit proven = {0};
  while (suspected.end - suspected.first > 1) {
    unit half = {suspected.first, (suspected.first + suspected.end) / 2};
    if (fails(search, all, half)) {
      proven = suspected = half;
    } else {
      suspected.first = half.end;
    }
  }
  if (proven.end - proven.first == 1 || fails(search, all, suspected)) {
    keep_units(all, suspected);
    return true;
  }
  if (proven.end) {
    keep_units(all, proven);
  } else {
    IRG_TRY(all->units.count > 1 && fails(search, all, (unit){0, all->units.count}));
  }
  spare_units(search, all);
  return true;
}

// Of the ops that spell out one source op, the last stands for it, so it is tried first.
static void split_unit(irg_search *search, suspects *all) {
  all->units.count = 0;
  for (int i = 0; i < search->culprits.count; i++) {
    IRG_PUSH(all->units, (unit){search->culprits.items[i], search->culprits.items[i] + 1});
  }
  int count = all->units.count;
  if (count > 1 && !fails(search, all, (unit){count - 1, count})) spare_units(search, all);
}

bool irg_search_whole(irg_search *search) {
  suspects all = suspects_of(search->scope, false);
  bool failed = all.units.count && fails(search, &all, (unit){0, all.units.count});
  suspects_free(&all);
  return failed;
}

void irg_search_narrow(irg_search *search) {
  suspects all = suspects_of(search->scope, true);
  if (all.units.count && bisect(search, &all) && all.units.count == 1) split_unit(search, &all);
  suspects_free(&all);
}

void irg_search_thin(irg_search *search) {
  suspects all = suspects_of(search->scope, false);
  spare_units(search, &all);
  suspects_free(&all);
}
