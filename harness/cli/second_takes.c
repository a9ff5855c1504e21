#include "cli/second_takes.h"

#include <string.h>

#include "base/map.h"

// Of the series' result among the run's, or -1 if it is another shard's.
static int index_of(const irg_run *run, const irg_map *first_results, const irg_series *series) {
  int first = irg_map_get(first_results, irg_view_of(series->case_name));
  if (first == IRG_ABSENT || strcmp(series->machine, run->machine) != 0) return -1;
  for (int i = 0; i < run->backends.count; i++) {
    if (strcmp(run->backends.items[i].label, series->backend) == 0) return first + i;
  }
  return -1;
}

static void choose_doubts(const irg_run *run, const irg_gate *gate, bool *chosen) {
  irg_map first_results = {0};
  for (int i = 0; i < run->results.count; i += run->backends.count)
    irg_map_put(&first_results, irg_view_of(run->results.items[i].case_name), i);
  for (int i = 0; i < gate->doubts.count; i++) {
    const irg_doubt *doubt = &gate->doubts.items[i];
    int index = index_of(run, &first_results, doubt->series);
    if (index >= 0)
      chosen[index] = irg_result_take_count(&run->results.items[index]) < doubt->most_takes;
  }
  irg_map_free(&first_results);
}

// Marks the results that are worth another take.
static bool choose(const irg_session *session, bool *chosen, irg_error *error) {
  irg_past past = {0};
  char *baseline = NULL;
  bool ok = irg_baseline_or_trunk(session->arguments, session->history, session->run.id, &baseline,
                                  error) &&
            irg_history_read_past(session->history, session->run.id, baseline, &past, error);
  if (ok) {
    irg_gate gate = irg_gate_judge(&past, session->gate_options);
    choose_doubts(&session->run, &gate, chosen);
    irg_gate_free(&gate);
  }
  irg_past_free(&past);
  free(baseline);
  return ok;
}

// A backend that goes wrong now has gone wrong in this run. Trouble of irgate's own only costs the
// take.
static void take_in(irg_session *session, irg_result *result, irg_result *take) {
  if (!irg_status_is_failure(take->status)) {
    irg_result_add_take(result, take);
  } else if (take->phase >= IRG_PHASE_COMPILE) {
    irg_result first = *result;
    *result = *take;
    *take = first;
    irg_progress_result(&session->progress, &session->run, result);
  }
  irg_error error;
  if (!irg_history_replace_result(session->history, &session->run, result, &error))
    irg_session_note_history_failure(session, &error);
}

static bool any_of(const bool *flags, int count) {
  for (int i = 0; i < count; i++) {
    if (flags[i]) return true;
  }
  return false;
}

// Tells whether there was anything to take.
static bool take_round(irg_session *session, const bool *chosen) {
  irg_results *results = &session->run.results;
  int width = session->run.backends.count;
  int count = 0;
  for (int first = 0; first < results->count; first += width)
    count += any_of(chosen + first, width);
  IRG_TRY(count > 0);
  irg_session_begin_round(session, count);
  for (int first = 0; first < results->count && irg_session_has_budget(session); first += width) {
    if (!any_of(chosen + first, width)) continue;
    irg_results takes =
        irg_session_retake(session, (irg_retake_request){first / width, .chosen = chosen + first});
    for (int i = 0; i < width; i++) {
      if (chosen[first + i]) take_in(session, &results->items[first + i], &takes.items[i]);
    }
    irg_results_free(&takes);
  }
  return true;
}

void irg_retake_what_is_out_of_line(irg_session *session) {
  bool goes_on = session->history && session->options.bench;
  while (goes_on && !session->history_failed && session->rounds + 1 < IRG_MOST_TAKES &&
         irg_session_affords_round(session)) {
    bool *chosen = IRG_NEW(bool, session->run.results.count);
    irg_error error;
    if (choose(session, chosen, &error)) {
      goes_on = take_round(session, chosen);
    } else {
      irg_session_note_history_failure(session, &error);
    }
    free(chosen);
  }
}

// A verdict that is due is taken again whatever the budget, or a small one would let a wrong result
// through.
void irg_retake_until_decided(irg_session *session, irg_review *review) {
  static const bool both[IRG_SIDE_COUNT] = {true, true};
  while (review->wishes.count &&
         (review->wishes.items[0].is_due || irg_session_affords_round(session))) {
    irg_session_begin_round(session, review->wishes.count);
    for (int i = 0; i < review->wishes.count; i++) {
      const irg_wish *wish = &review->wishes.items[i];
      if (i && !wish->is_due && !irg_session_has_budget(session)) break;
      irg_results sides =
          irg_session_retake(session, (irg_retake_request){wish->index, both, wish->judges});
      irg_review_add(review, wish, sides.items);
      irg_results_free(&sides);
    }
    irg_review_decide(review);
  }
}
