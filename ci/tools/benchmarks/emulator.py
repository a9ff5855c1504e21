"""MobileBERT on the gfx942 emulator, against XLA on the same cores."""

from ci.tools.benchmarks.timings import CORES, MOBILEBERT, Target, seconds, time_in_turns
from ci.tools.program import MOBILEBERT_DUMP, run


def whole_run_seconds(backend: str, status: str) -> float:
    """Of `irgate run` on one set of inputs, with the expected values in the cache."""
    outcome = run(
        MOBILEBERT_DUMP, "--backend", backend, "--input-sets=none", "--stages=none", "--no-bench"
    )
    return outcome.seconds if outcome.results[0]["status"] == status else float("inf")


def emulator_targets(xla: str, iree: str) -> list[Target]:
    """An emulated result has no latency. So irgate's own time counts, but not IREE's compile."""
    peer = seconds(
        time_in_turns({MOBILEBERT: MOBILEBERT_DUMP}, f"{xla},threads={CORES}")[MOBILEBERT]["xla"]
    )
    whole_run_seconds("cpu", "pass")
    times = {
        "hip": whole_run_seconds("hip:device=emulator", "pass"),
        "iree": whole_run_seconds(f"{iree},target=gfx942,device=emulator", "pass")
        - whole_run_seconds(f"{iree},target=gfx942,mode=compile", "compiled"),
    }
    return [
        Target(
            f"MobileBERT by `{name}` ({elapsed:.1f} s), to `xla` ({peer:.2f} s)",
            abs(elapsed) / peer,
            100,
            "times",
        )
        for name, elapsed in times.items()
    ]
