// The history: every run's results in one SQLite file, which many processes may write at once. It
// holds all of irgate's SQL and judges nothing, so that a better gate needs no migration.
// docs/reference/history.md describes the tables. A handle is for one thread at a time.
#ifndef IRGATE_HISTORY_HISTORY_H
#define IRGATE_HISTORY_HISTORY_H

#include "result/result.h"

typedef struct irg_history irg_history;

typedef enum {
  IRG_HISTORY_READ,   // The file must exist.
  IRG_HISTORY_WRITE,  // Creates it if need be, and first checks all of it for damage.
} irg_history_access;

// Writing brings an older file up to date; reading leaves it as it is. A damaged, foreign or newer
// one is refused and not touched.
IRG_MUST_USE irg_history *irg_history_open(const char *path, irg_history_access access,
                                           irg_error *error);
void irg_history_close(irg_history *history);

// Each of these is committed when it returns. Beginning sets `run->id`; a shard joins the run that
// has its key. A run that is never finished keeps its results, and is listed as unfinished.
// `listing` is a digest of the files that all shards dealt, or NULL if that is not known.
IRG_MUST_USE bool irg_history_begin_shard(irg_history *history, irg_run *run, const char *listing,
                                          irg_error *error);
IRG_MUST_USE bool irg_history_add_result(irg_history *history, const irg_run *run,
                                         const irg_result *result, irg_error *error);
// For one that has been timed again.
IRG_MUST_USE bool irg_history_replace_result(irg_history *history, const irg_run *run,
                                             const irg_result *result, irg_error *error);
IRG_MUST_USE bool irg_history_set_calibration(irg_history *history, int64_t calibration_ns,
                                              irg_error *error);
IRG_MUST_USE bool irg_history_finish_run(irg_history *history, irg_error *error);

// Records a finished run with all its results, or nothing.
IRG_MUST_USE bool irg_history_add_run(irg_history *history, irg_run *run, irg_error *error);

// For a history that has no run of `usual`: the branch of run `run_id`, or for 0 of the latest, if
// it has other runs too. Otherwise `usual`. Free it in either case.
IRG_MUST_USE bool irg_history_find_trunk(irg_history *history, const char *usual, int64_t run_id,
                                         char **out_branch, irg_error *error);

// Whether any series is of this backend label on this machine.
IRG_MUST_USE bool irg_history_has_testbed(irg_history *history, const char *label,
                                          const char *machine, bool *out_has, irg_error *error);

// One result in full: its columns and measures that are not NULL, under their names, its program's
// `fingerprint` and `ops`, and its shard's `seed` and `dim`. It is empty if the result is gone.
IRG_MUST_USE json_t *irg_history_read_detail(irg_history *history, int64_t shard_id,
                                             int64_t series_id, irg_error *error);

typedef struct {
  int64_t id;
  const char *time, *commit, *branch, *machine;  // `commit` is "" if not known.
  const char *backends;                          // Their labels, with commas between.
  bool finished;
  int counts[IRG_STATUS_COUNT];
} irg_run_summary;

typedef struct {
  irg_arena arena;
  IRG_VECTOR(irg_run_summary) runs;  // Oldest first.
} irg_run_list;

// Free the list in either case.
IRG_MUST_USE bool irg_history_list_runs(irg_history *history, irg_run_list *out_list,
                                        irg_error *error);
void irg_run_list_free(irg_run_list *list);

#endif
