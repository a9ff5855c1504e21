"""The cpu backend beside XLA:CPU, on kinds of programs that the workloads lack."""

import tempfile
from pathlib import Path

from ci.tools.benchmarks.timings import CORES, Target, export_programs, seconds, time_in_turns
from ci.tools.program import SHARED

FIELD = SHARED / "field" / "xla_benchmarks"


def kind_targets(xla: str) -> list[Target]:
    with tempfile.TemporaryDirectory() as folder:
        own = export_programs(xla, Path(folder))
        kinds = {
            "Decode step with a KV cache": (own["decode_step"], 1.0),
            "Embedding gradient": (own["embedding_gradient"], 1.25),
            "Argmax": (own["argmax"], 1.25),
            "NCHW pooling": (own["nchw_pooling"], 1.25),
            "Exact GELU": (own["exact_gelu"], 1.25),
            "Row means": (FIELD / "mean_axis_1x4096x1024_bf16.hlo", 1.25),
            "Updates in place": (FIELD / "in_place_dynamic_update_slice_fusion.hlo", 1.25),
            "Loop of small ops, a pendulum": (own["pendulum"], 4),
            "Loop of small ops, Diffrax": (SHARED / "corpus/wild/xla_bench_diffrax.hlo", 4),
        }
        results = time_in_turns(
            {name: path for name, (path, _) in kinds.items()},
            f"cpu:threads={CORES}",
            f"{xla},threads={CORES}",
        )
    return [
        Target(
            f"{name}, to `xla`",
            seconds(each["cpu"]) / seconds(each["xla"]),
            kinds[name][1],
            "times",
        )
        for name, each in results.items()
    ]
