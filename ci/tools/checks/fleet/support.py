"""What the fleet's tests share: commands in a clean environment, and a small suite."""

import json
import os
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from ci.tools.program import PROGRAM, Argument, Checklist

Variables = Mapping[str, str]
Finished = subprocess.CompletedProcess[str]

PATIENCE_SECONDS = 120
OPS = ["add", "multiply", "subtract", "maximum", "minimum"]


def environment(variables: Variables | None = None) -> dict[str, str]:
    """Without the proxies, credentials and CI of whoever runs the tests."""
    kept = {name: os.environ[name] for name in ("HOME", "TMPDIR") if name in os.environ}
    return {**kept, "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}", **(variables or {})}


def attempt(*command: Argument, cwd: Path | None = None, env: Variables | None = None) -> Finished:
    """`stdout` also has standard error."""
    return subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=environment(env),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
        timeout=15 * PATIENCE_SECONDS,
    )


def output_of(*command: Argument, cwd: Path | None = None, env: Variables | None = None) -> str:
    done = attempt(*command, cwd=cwd, env=env)
    if done.returncode:
        sys.exit(f"{done.stdout[-4000:]}\n{command[0]}: exit code {done.returncode}")
    return done.stdout.strip()


def wait_until(holds: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not holds():
        if time.monotonic() > deadline:
            sys.exit(f"gave up waiting until {what}")
        time.sleep(0.05)


def free_ports(count: int) -> list[int]:
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [int(listener.getsockname()[1]) for listener in listeners]
    for listener in listeners:
        listener.close()
    return ports


def listening_addresses(process: int) -> list[str]:
    rows = output_of("ss", "--listening", "--tcp", "--numeric", "--processes").splitlines()
    return [row.split()[3] for row in rows if f"pid={process}," in row]


def query(history: Path, sql: str) -> list[tuple[Any, ...]]:
    with closing(sqlite3.connect(history)) as connection:
        return connection.execute(sql).fetchall()


def module(op: str) -> str:
    return (
        "func.func @main(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xf32> {\n"
        f"  %0 = stablehlo.{op} %a, %b : tensor<8xf32>\n"
        "  return %0 : tensor<8xf32>\n}\n"
    )


def write_suite(folder: Path) -> None:
    """A case for each of OPS, under its name."""
    folder.mkdir(parents=True)
    (folder / "suite.json").write_text(json.dumps({"format": 1}))
    for op in OPS:
        (folder / f"{op}.mlir").write_text(module(op))


class Checks(Checklist):
    def outcome(self, done: Finished, code: int, parts: Sequence[str], text: str) -> None:
        holds = done.returncode == code and all(part in done.stdout for part in parts)
        self.claim(holds, text, [f"exit code {done.returncode}", *done.stdout.splitlines()[-40:]])


def main(test: Callable[[Path, Checks], None]) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that servers are stopped.
    checks = Checks()
    with tempfile.TemporaryDirectory() as folder:
        test(Path(folder), checks)
    sys.exit(checks.exit_code)
