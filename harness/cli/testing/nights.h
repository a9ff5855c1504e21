// For tests of the commands that read a history. Times are set in it afterwards, or imported, so
// that no test depends on the machine's speed.
#ifndef IRGATE_CLI_TESTING_NIGHTS_H
#define IRGATE_CLI_TESTING_NIGHTS_H

#include "cli/testing/sandbox.h"

#define RUN "run", "s", "--branch", "main", "--no-bench"

static inline void write_suite(irg_sandbox *box) {
  irg_write_doubling_case(box, "s/one", 8);
  irg_write_doubling_case(box, "s/two", 16);
}

static inline void sql(irg_sandbox *box, const char *script) {
  irg_sandbox_sql(box, "irgate.db", script);
}

// Every result of a run gets steady times around `ns`.
static inline void set_times(irg_sandbox *box, int run, const char *where, int ns) {
  sql(box, irg_sandbox_format(box,
                              "UPDATE results SET latency_quartile_ns = %d + shard %% 3 * 1000,"
                              " samples_ns = json_array(%d, %d + 900, %d + 300, %d + 600, %d * 3) "
                              "WHERE shard = %d AND series IN (SELECT id FROM series WHERE %s)",
                              ns, ns, ns, ns, ns, ns, run, where));
}

// One benchmark, in a run of the same date as all others.
static inline void import_time(irg_sandbox *box, const char *label, const char *branch, int ns) {
  irg_write_text(
      "b.json",
      irg_sandbox_format(box, "{\"benchmarks\": [{\"name\": \"dot\", \"real_time\": %d}]}", ns));
  assert_irgate(box, 0, "history", "import", "b.json", "--time", "2026-03-01", "--label", label,
                "--branch", branch);
}

static inline void import_a_step(irg_sandbox *box, const char *branch) {
  for (int i = 0; i < 8; i++) import_time(box, "a", branch, 100000 + i);
  import_time(box, "a", branch, 150000);
}

#endif
