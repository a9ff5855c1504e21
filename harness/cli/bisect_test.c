// irgate bisect, on backends whose clocks are scripted, so that no test depends on the machine.
#include "cli/testing/sandbox.h"

// As "latency worse a..b".
static const char *steps_of(irg_sandbox *box) {
  const json_t *steps = json_object_get(box->report, "steps");
  const char *list = "";
  for (size_t i = 0; i < json_array_size(steps); i++) {
    const json_t *step = json_array_get(steps, i);
    list = irg_sandbox_format(box, "%s%s%s %s %s..%s", list, i ? ", " : "",
                              irg_json_get_text(step, "kind"), irg_json_get_text(step, "direction"),
                              irg_json_get_text(step, "before"), irg_json_get_text(step, "after"));
  }
  return list;
}

static const char *build(irg_sandbox *box, const char *label, const char *options) {
  return irg_sandbox_format(box, "--backend=%s=%s", label, irg_paced(box, options));
}

static void given_builds_have_each_step_named(void **state) {
  irg_sandbox *box = *state;
  irg_write_doubling_case(box, "s", 8);
  const char *builds[] = {build(box, "a", "clock=1e6"), build(box, "b", "clock=3e6"),
                          "--backend=c=plugin:path=./none.so",
                          build(box, "d", "clock=3e6,fault=zeros"),
                          build(box, "e", "clock=2.7e6,compile=3e8")};
  assert_irgate(box, 0, "bisect", "s", builds[0], builds[1], builds[2], builds[3], builds[4],
                "--json", "-");
  assert_string_equal(steps_of(box),
                      "status worse b..d, status better d..e, latency worse a..b, "
                      "latency better b..e, compile_time worse b..e");
  assert_int_equal(irg_json_get_integer(box->report, "runs"), 4);
  assert_contains(box->err, "Skipped c: it does not start");
  assert_contains(box->err, "s: latency rose 200.0%, from 1.00 ms to 3.00 ms");
  assert_contains(box->err, "irgate localize s --backend ");

  assert_irgate(box, 0, "bisect", "s", builds[1], builds[3], builds[4], "--kind=latency",
                "--json=-");
  assert_string_equal(steps_of(box), "latency better b..e");
  assert_null(strstr(box->err, "in every build"));

  assert_irgate(box, 0, "bisect", "s", builds[3], build(box, "f", "clock=1e6,fault=zeros"),
                "--kind=status");
  assert_contains(box->out, "s: its status is fail in every build that ran");
  assert_irgate(box, 0, "bisect", "s", builds[1], builds[3], "--kind=latency");
  assert_contains(box->out, "s: fewer than two builds gave its latency");
  assert_irgate(box, 2, "bisect", "s", builds[1], builds[2]);
  assert_contains(box->err, "fewer than two builds work");
}

#define GIT "git -C 'my repo' -c user.name=test -c user.email=test@example.invalid"

// Commit 5 is slower, 6 does not build, and from 11 on the result is wrong.
static void write_repository(irg_sandbox *box) {
  irg_write_doubling_case(box, "s", 8);
  assert_shell(box, 0,
               "mkdir 'my repo' && " GIT
               " init -q && for i in $(seq 0 15); do "
               "  echo clock=$((i < 5 ? 1000000 : 1100000)) > 'my repo/source';"
               "  [ $i -lt 11 ] || echo fault=zeros >> 'my repo/source';"
               "  [ $i != 6 ] || rm 'my repo/source'; echo $i > 'my repo/number';"
               "  " GIT " add -A && " GIT " commit -qm \"Change $i\" && " GIT
               " tag c$i || exit 1; "
               "done; echo unsaved > 'my repo/number'");
}

static const char *commit(irg_sandbox *box, int number) {
  assert_shell(box, 0, GIT " rev-parse c%d | tr -d '\\n'", number);
  return box->out;
}

static const char *snapshot(irg_sandbox *box) {
  assert_shell(box, 0, "find 'my repo' -type f -exec cksum {} + | sort");
  return box->out;
}

#define assert_bisect(box, code, settings, ...)                                     \
  assert_irgate(box, code, "bisect", "s", "--git=my repo", "--json=-", "--backend", \
                irg_paced(box, irg_sandbox_format(box, "settings=%s", settings)), __VA_ARGS__)

static void commits_are_built_apart_from_the_checkout(void **state) {
  irg_sandbox *box = *state;
  write_repository(box);
  const char *before = snapshot(box);
  const char *expected =
      irg_sandbox_format(box, "status worse %s..%s, latency worse %s..%s", commit(box, 10),
                         commit(box, 11), commit(box, 4), commit(box, 5));
  assert_bisect(box, 0, "made", "--good=c0", "--bad=HEAD", "--build=cp source made");
  assert_string_equal(steps_of(box), expected);
  assert_contains(box->err, "Change 11");
  assert_true(irg_json_get_integer(box->report, "runs") < 12);

  // However the user spells the place of what is built.
  const char *slower =
      irg_sandbox_format(box, "latency worse %s..%s", commit(box, 4), commit(box, 5));
  const char *outside = irg_sandbox_format(box, "%s/outside", box->folder);
  const char *places[][2] = {{"{build}/made", "made"},
                             {"my repo/made", "made"},
                             {irg_sandbox_format(box, "%s/my repo/made", box->folder), "made"},
                             {outside, outside}};
  for (int i = 0; i < IRG_COUNT_OF(places); i++) {
    assert_bisect(box, 0, places[i][0], "--good=c4", "--bad=c6", "--build",
                  irg_sandbox_format(box, "cp source '%s'", places[i][1]));
    assert_string_equal(steps_of(box), slower);
    assert_contains(box->err, "it does not build");
  }
  assert_string_equal(snapshot(box), before);
}

static void an_interrupted_search_resumes(void **state) {
  irg_sandbox *box = *state;
  write_repository(box);
  const char *command = irg_sandbox_format(
      box,
      "--build=cat number >> '%s/built'; if [ $(cat number) = 5 ] && mkdir '%s/once'; then "
      "kill -KILL $PPID; sleep 60; fi; cp source made",
      box->folder, box->folder);
  assert_bisect(box, -9, "made", "--good=c0", "--bad=c8", command);
  assert_string_equal(irg_sandbox_read(box, "built"), "0\n2\n4\n6\n5\n");
  assert_bisect(box, 0, "made", "--good=c0", "--bad=c8", command);
  assert_contains(box->err, "Resuming after 2 comparisons");
  assert_contains(steps_of(box), "latency worse");
  assert_string_equal(irg_sandbox_read(box, "built"), "0\n2\n4\n6\n5\n6\n5\n8\n");
  assert_bisect(box, 0, "made", "--good=c0", "--bad=c8", command);
  assert_null(strstr(box->err, "Resuming"));
}

static void slips_are_not_taken_for_no_step(void **state) {
  irg_sandbox *box = *state;
  write_repository(box);
  assert_irgate(box, 2, "bisect", "s", "--git=my repo", "--good=c0", "--bad=c9", "--build=true",
                "--backend=cpu");
  assert_contains(box->err, "all builds would be the same");
  assert_irgate(box, 2, "bisect", "s", "--git=my repo", "--good=c0", "--bad=c9", "--build=true",
                "--backend=plugin:path=out/mine.so");
  assert_contains(box->err, "its build leaves no out/mine.so");
  assert_bisect(box, 2, "made", "--good=c0", "--bad=c15", "--build=mkae");
  assert_contains(box->err, "mkae");
  assert_bisect(box, 2, "made", "--good=c9", "--bad=c0", "--build=true");
  assert_contains(box->err, "--bad c0 does not come after --good c9");
  assert_bisect(box, 2, "made", "--good=v7", "--bad=c0", "--build=true");
  assert_contains(box->err, "--good v7: my repo has no such commit");
  assert_bisect(box, 2, "made", "--good=c0", "--bad=c2", "--build=cp source made", "--filter=t");
  assert_contains(box->err, "no case matches");
  assert_irgate(box, 2, "bisect", "s", "--backend=cpu");
  assert_irgate(box, 2, "bisect", "s", "--backend=cpu", "--backend=cpu");
  assert_irgate(box, 2, "bisect", "s", "--releases=iree==3.2-3.4");
  assert_contains(box->err, "iree==FROM..TO");
}

static void builds_that_may_not_be_the_commits_are_doubted(void **state) {
  irg_sandbox *box = *state;
  write_repository(box);
  irg_write_text("steady", "clock=1e6\n");
  const char *script = irg_sandbox_format(box, "--build=sh '%s/script'", box->folder);
  irg_write_text("script", irg_sandbox_format(box, "cp '%s/steady' made", box->folder));
  assert_bisect(box, 0, "made", "--good=c4", "--bad=c5", script, "--work-dir=w");
  assert_true(irg_json_get_bool(box->report, "identical"));
  irg_write_text("script", "cp source made");
  assert_bisect(box, 0, "made", "--good=c4", "--bad=c5", script, "--work-dir=w");
  assert_contains(box->err, "it is there already");
  assert_bisect(box, 0, "made", "--good=c4", "--bad=c5", script, "--work-dir=w", "--restart");
  assert_contains(steps_of(box), "latency worse");

  irg_write_text("script", irg_sandbox_format(box, "ln -s '%s/steady' made", box->folder));
  assert_bisect(box, 2, "made", "--good=c4", "--bad=c5", script);
  assert_contains(box->err, "which all builds would share");
  assert_bisect(box, 0, "made", "--good=c0", "--bad=c15",
                "--build=[ $(cat number) -lt 4 ] && cp source made");
  assert_contains(box->err, "No step in what could be measured");
  const json_t *gap = json_array_get(json_object_get(box->report, "unmeasured"), 0);
  const char *last = irg_sandbox_format(box, "%s", irg_json_get_text(gap, "last"));
  assert_string_equal(last, commit(box, 3));
}

static void a_partial_clone_is_built_whole(void **state) {
  irg_sandbox *box = *state;
  write_repository(box);
  assert_shell(box, 0,
               GIT
               " config uploadpack.allowFilter true && mv 'my repo' whole && "
               "git clone -q --filter=blob:none \"file://$PWD/whole\" 'my repo'");
  assert_bisect(box, 0, "made", "--good=c4", "--bad=c5", "--build=cp source made");
  assert_contains(steps_of(box), "latency worse");
}

// In place of Python, a script that lists versions and notes what it is to install.
static void releases_are_chosen_by_number(void **state) {
  irg_sandbox *box = *state;
  irg_write_doubling_case(box, "s", 8);
  irg_write_text(
      "bin/python3",
      "#!/bin/sh\ncase \"$*\" in\n"
      "  *' venv '*) mkdir -p \"$4/bin\" && cp \"$0\" \"$4/bin/python\" ;;\n"
      "  *' index '*) echo 'Available versions: 3.11.0, 3.10.2, 3.10.1, 3.10.0, 3.9.0, 3.1.0' ;;\n"
      "  *) echo \"$6\" >> installed; echo 'no wheel'; exit 1 ;;\nesac\n");
  assert_shell(
      box, 2,
      "chmod +x bin/python3; PATH=$PWD/bin:$PATH irgate bisect s --releases iree==3.2..3.10");
  assert_contains(box->err, "3.9.0: it does not install:\nno wheel");
  assert_string_equal(irg_sandbox_read(box, "installed"),
                      "iree-base-compiler==3.9.0\niree-base-compiler==3.10.0\n"
                      "iree-base-compiler==3.10.1\niree-base-compiler==3.10.2\n");
}

static void the_gate_gives_a_command_that_finds_the_step(void **state) {
  irg_sandbox *box = *state;
  irg_write_doubling_case(box, "s/it's", 8);
  assert_irgate(box, 0, "run", "s", "--branch=main", "--seed=3", build(box, "a", "clock=1e6"));
  assert_irgate(box, 1, "run", "s", "--branch=main", "--seed=3", build(box, "a", "fault=zeros"));
  assert_irgate(box, 1, "gate", "--json=-");
  const json_t *regression = json_array_get(json_object_get(box->report, "regressions"), 0);
  const char *command = irg_sandbox_format(box, "%s", irg_json_get_text(regression, "bisect"));
  assert_contains(box->err, command);
  assert_contains(command, "--kind status --seed 3");
  assert_shell(box, 0, "%s", command);
  assert_contains(box->out, "pass became fail");

  irg_sandbox_sql(box, "irgate.db", "UPDATE runs SET commit_id = 'abc' || id");
  irg_sandbox_sql(box, "irgate.db", "UPDATE backends SET kind = 'iree', options = 'bin=b,flag=-x'");
  assert_irgate(box, 1, "gate");
  assert_contains(box->out,
                  "--git . --good abc1 --bad abc2 --build \"$BUILD\" --backend iree:bin=b,");
  irg_sandbox_sql(box, "irgate.db",
                  "UPDATE backends SET version = 'IREE 3.' || (8 + shard) || '.0rc1'");
  assert_irgate(box, 1, "gate");
  assert_contains(box->out, "--releases iree==3.9.0..3.10.0 --backend iree:flag=-x --kind");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      irg_sandbox_test(given_builds_have_each_step_named),
      irg_sandbox_test(commits_are_built_apart_from_the_checkout),
      irg_sandbox_test(an_interrupted_search_resumes),
      irg_sandbox_test(slips_are_not_taken_for_no_step),
      irg_sandbox_test(builds_that_may_not_be_the_commits_are_doubted),
      irg_sandbox_test(a_partial_clone_is_built_whole),
      irg_sandbox_test(releases_are_chosen_by_number),
      irg_sandbox_test(the_gate_gives_a_command_that_finds_the_step),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
