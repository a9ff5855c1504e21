"""ci/slurm, on a real Slurm of one node that lasts as long as the test."""

import getpass
import ipaddress
import json
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ci.tools.checks.fleet.support import (
    Checks,
    Finished,
    Variables,
    attempt,
    environment,
    free_ports,
    listening_addresses,
    main,
    output_of,
    query,
    wait_until,
    write_suite,
)
from ci.tools.program import PROGRAM, ROOT, Argument

# With NoInAddrAny the daemons bind to the address of the host's name.
CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SlurmUser={user}
SlurmdUser={user}
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=1
PartitionName=test Nodes={host} Default=YES State=UP
"""

VERDICTS = "SELECT case_name, backend, status, fingerprint, max_abs FROM measurements ORDER BY 1, 2"


@contextmanager
def cluster(folder: Path, checks: Checks) -> Iterator[Variables]:
    for part in ("state", "spool"):
        (folder / part).mkdir(parents=True)
    host = socket.gethostname().partition(".")[0]
    text = CONFIGURATION.format(
        host=host, ports=free_ports(2), user=getpass.getuser(), folder=folder
    )
    (folder / "slurm.conf").write_text(text)
    variables = {"SLURM_CONF": str(folder / "slurm.conf")}
    with ExitStack() as stack:
        log = stack.enter_context((folder / "log").open("w"))
        daemons = []
        for name in ("slurmctld", "slurmd"):
            daemon = subprocess.Popen(
                [f"/usr/sbin/{name}", "-D"], env=environment(variables), stdout=log, stderr=log
            )
            stack.enter_context(daemon)
            stack.callback(daemon.terminate)
            daemons.append(daemon)

        def is_ready() -> bool:
            if any(daemon.poll() is not None for daemon in daemons):
                raise RuntimeError((folder / "log").read_text())
            return "idle\n" in attempt("sinfo", "--noheader", "--format=%t", env=variables).stdout

        wait_until(is_ready, "Slurm's node is idle")
        addresses = [each for daemon in daemons for each in listening_addresses(daemon.pid)]
        is_private = len(addresses) == 2 and all(each.startswith("127.") for each in addresses)
        checks.claim(is_private, "Slurm listens on loopback only", addresses)
        if is_private:
            stack.callback(attempt, "scancel", "--partition=test", env=variables)
            yield variables


def lose_shard(folder: Path, number: int) -> str:
    """A PATH with an irgate that is killed, as by a node's failure, in that task of the array."""
    folder.mkdir()
    script = (
        f'#!/bin/sh\n[ "$SLURM_ARRAY_TASK_ID" != {number} ] || kill -9 $$\nexec {PROGRAM} "$@"\n'
    )
    (folder / "irgate").write_text(script)
    (folder / "irgate").chmod(0o755)
    return f"{folder}:{environment()['PATH']}"


def test(folder: Path, checks: Checks) -> None:
    if not ipaddress.ip_address(socket.gethostbyname(socket.gethostname())).is_loopback:
        print("SKIPPED Slurm: it would listen on this host's address, which is not loopback")
        sys.exit(0)
    write_suite(folder / "ops")
    (folder / "ops" / "broken.mlir").write_text("func.func @main(")
    run: list[Argument] = [
        "ops",
        ROOT / "suites" / "dialects",
        "--no-bench",
        "--branch=main",
        "--commit=same",
    ]
    run += ["--backend=cpu", "--backend=faulty:fault=scale,op=multiply"]
    run += ["--allow=fail", "--allow=error", "--allow=unsupported"]
    shared = folder / "shared folder"
    history = shared / "irgate.db"
    cache = {"IRGATE_CACHE_DIR": str(folder / "cache")}

    with cluster(folder / "slurm", checks) as slurm:

        def submit(*words: Argument, **variables: str) -> tuple[Finished, Path]:
            command = (ROOT / "ci" / "slurm" / "submit", "--wait", *words)
            done = attempt(*command, cwd=folder, env={**slurm, **cache, **variables})
            night = Path(done.stdout.partition("\n")[0])
            done.stdout += "".join(log.read_text() for log in sorted(night.glob("*.log"))[::-1])
            return done, night

        done, yesterday = submit(shared, "3", *run)
        checks.outcome(
            done, 0, ["3 of 3"], "three shards run, merge into one run, and pass the gate"
        )
        checks.claim((shared / "dashboard" / "index.html").exists(), "the dashboard is written")
        output_of("irgate", "run", *run, "--db=whole.db", cwd=folder, env=cache)
        whole = query(folder / "whole.db", VERDICTS)
        has_variety = {"pass", "fail", "error"} <= {row[2] for row in whole}
        same = query(history, VERDICTS) == whole
        checks.claim(same and has_variety, f"its {len(whole)} verdicts are those of one run")

        before = history.read_bytes()
        output_of("irgate", "history", "merge", *yesterday.glob("*.db"), "--db", history)
        checks.claim(history.read_bytes() == before, "merging again changes no byte")

        done, today = submit(shared, "3", *run, PATH=lose_shard(folder / "bin", 2))
        checks.outcome(done, 1, ["2 of 3"], "a night that loses shard 2 fails the gate")
        done, _ = submit(folder / "new", "1", "ops/broken.mlir")
        checks.outcome(done, 1, ["unexpected"], "so does a first night with a case that fails")

    for target in (history, folder / "fresh.db"):
        shards = [*today.glob("*.db"), yesterday / "shard-2.db"]
        output_of("irgate", "history", "merge", *shards, "--db", target)
        done = attempt("irgate", "gate", "--db", target, "--json", folder / "gate.json")
        missing = json.loads((folder / "gate.json").read_text())["missing_shards"]
        holds = done.returncode == 1 and [shard["shard"] for shard in missing] == [2]
        checks.claim(holds, f"yesterday's cannot stand in for it in {target.name}", [done.stdout])


if __name__ == "__main__":
    main(test)
