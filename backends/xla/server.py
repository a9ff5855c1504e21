"""Compiles and runs programs with the jaxlib of whichever Python starts it. driver.c is its client.

Each message on descriptor 3 is a JSON object after its length in eight bytes. A program's text or
the elements of tensors follow it raw. A reply with "status" is a refusal, worded as XLA does.
"""

from __future__ import annotations

import gzip
import hashlib
import importlib
import json
import os
import re
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

try:
    import jax
    import jax.extend
    import jaxlib.version
    import numpy as np
    from jaxlib import xla_client
except ImportError as missing:
    sys.exit(f"error: {missing}")

CHANNEL = 3
PROFILED_NS = 200_000_000
DEVICE_COUNT_FLAG = "--xla_force_host_platform_device_count"
XLA_VARIABLES = ("XLA_", "JAX_", "TF_", "PJRT_", "LIBTPU_", "NPROC", "OMP_")

Message = dict[str, Any]

WARM_UP = """
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %y = stablehlo.add %x, %x : tensor<f32>
  return %y : tensor<f32>
}
"""


class UnreadableError(Exception):
    """XLA's front end does not take the text."""


def private(*names: str) -> Any:
    """The first of these MODULE:ATTRIBUTE... that exists. They move between releases of jaxlib."""
    for name in names:
        module, *attributes = name.split(":")
        with suppress(ImportError, AttributeError):
            found = importlib.import_module(module)
            for attribute in attributes:
                found = getattr(found, attribute)
            return found
    raise UnreadableError(f"this jaxlib has no {names[0]}")


def converter(name: str) -> Any:
    return private(f"jaxlib._jax:mlir:{name}", f"jaxlib.xla_extension:mlir:{name}")


def without_doubled_shardings(text: str) -> str:
    """The importer would copy a root's old-style sharding to its function, and XLA would take that
    for a reason not to use Shardy. Shardy's own, which follows it, says the same."""
    doubled = r'(ROOT .*"Sharding"), sharding=\{[^{}]*\}(?=.*xla\.sdy\.sharding=)'
    return re.sub(doubled, r"\1", text)


def from_hlo(text: bytes) -> Any:
    parse = private(
        "jaxlib._hlo:hlo_module_from_text",
        "jaxlib._jax:hlo_module_from_text",
        "jaxlib.xla_extension:hlo_module_from_text",
    )
    module = parse(without_doubled_shardings(text.decode()))
    return converter("hlo_to_stablehlo")(module.as_serialized_hlo_module_proto())


def with_static_shapes(text: bytes) -> Any:
    """Sizes that depend on data stay dynamic, for the compiler to take or refuse."""
    return converter("refine_polymorphic_shapes")(text, validate_static_shapes=False)


def ask_for_cpu_devices(count: int) -> None:
    flags = os.environ.get("XLA_FLAGS", "")
    if count > 1 and DEVICE_COUNT_FLAG not in flags:
        os.environ["XLA_FLAGS"] = f"{flags} {DEVICE_COUNT_FLAG}={count}"


def prepare_lapack() -> None:
    """JAX does this as it lowers a call of LAPACK. Without it, such a call crashes."""
    with suppress(UnreadableError):
        private("jax._src.lax.linalg")  # It registers the targets.
        private("jaxlib.cpu._lapack:initialize")()


def peak_memory_bytes() -> int:
    with suppress(OSError):
        for line in Path("/proc/self/status").read_text().splitlines():
            if line.startswith("VmHWM:"):
                return 1024 * int(line.split()[1])
    return 0


def forget_peak_memory() -> None:
    """The peak must not depend on the programs that came before."""
    with suppress(ImportError, OSError, AttributeError):
        importlib.import_module("ctypes").CDLL(None).malloc_trim(0)
    with suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")


def runtime_identity() -> str | None:
    """Of the loaded libraries, which are too large to read: jaxlib's has 350 MB."""
    with suppress(OSError):
        lines = Path("/proc/self/maps").read_text().splitlines()
        paths = sorted({line.split(maxsplit=5)[-1] for line in lines if ".so" in line})
        files = [(path, Path(path).stat().st_size, Path(path).stat().st_ctime_ns) for path in paths]
        settings = sorted(each for each in os.environ.items() if each[0].startswith(XLA_VARIABLES))
        return hashlib.sha256(repr((files, settings)).encode()).hexdigest()
    return None


def op_times(events: list[Message], enclosing: set[str]) -> dict[str, list[float]]:
    """Microseconds. An op that goes on in other threads has a second event, at its end."""
    times: dict[str, list[float]] = {}
    starts: dict[str, float] = {}
    for event in sorted((each for each in events if "dur" in each), key=lambda each: each["ts"]):
        name = event.get("args", {}).get("hlo_op")
        ended = event["name"].removeprefix("end: ")
        if name and name not in enclosing:
            times.setdefault(name, []).append(event["dur"])
            starts[name] = event["ts"]
        elif ended != event["name"] and ended in starts:
            times[ended][-1] = max(times[ended][-1], event["ts"] - starts.pop(ended))
    return times


class Server:
    def __init__(self) -> None:
        os.set_inheritable(CHANNEL, False)
        self.requests = os.fdopen(CHANNEL, "rb")
        self.replies = os.fdopen(os.dup(CHANNEL), "wb")
        self.backend: Any = None
        self.device: Any = None
        self.devices: list[Any] = []  # Those of the program at hand.
        self.uses_shardy = False
        self.imported: Any = None
        self.executable: Any = None
        self.inputs: list[Any] = []
        self.buffers: list[Any] = []
        self.outputs: list[Any] = []
        self.attachment: Any = b""

    def load(self, program: Any) -> Any:
        options = xla_client.CompileOptions()
        if self.devices != self.backend.devices()[:1]:
            options.device_assignment = xla_client.DeviceAssignment.create(
                np.array([[device.id for device in self.devices]])
            )
        if self.is_sharded():
            options.num_partitions = len(self.devices)
            options.executable_build_options.use_spmd_partitioning = True
            if self.uses_shardy:
                options.executable_build_options.use_shardy_partitioner = True
        if not hasattr(self.backend, "compile_and_load"):
            return self.backend.compile(program, options)
        devices = xla_client.DeviceList(tuple(self.devices))
        return self.backend.compile_and_load(program, devices, options)

    def is_sharded(self) -> bool:
        return len(self.devices) > 1

    def spread(self, sharding: Any) -> Any:
        """One of the executable's shardings, over the program's devices."""
        return private("jax._src.sharding_impls:GSPMDSharding")(self.devices, sharding)

    def do_open(self, request: Message) -> Message:
        ask_for_cpu_devices(request["devices"])
        jax.config.update("jax_enable_x64", True)
        self.backend = jax.extend.backend.get_backend()
        devices, index = self.backend.devices(), request.get("device", 0)
        if index >= len(devices):
            raise IndexError(f"there is no device {index}: jaxlib finds {len(devices)}")
        self.device = devices[index]
        self.devices = [self.device]
        self.load(WARM_UP)  # Or the first program would pay for starting LLVM.
        return {
            "version": jaxlib.version.__version__,
            "device": self.device.device_kind,
            "runtime": runtime_identity(),
        }

    def do_import(self, request: Message) -> Message:
        """A step of its own, so that the client can tell when it is the importer that aborts."""
        self.imported = self.requests.read(request["bytes"])
        count, found = request["devices"], self.backend.devices()
        if count > len(found):
            raise UnreadableError(f"it needs {count} devices, and jaxlib finds {len(found)}")
        self.devices = found[:count] if count > 1 else [self.device]
        self.uses_shardy = b"sdy.mesh" in self.imported
        if b"lapack_" in self.imported or b"blas_" in self.imported:
            prepare_lapack()
        forget_peak_memory()
        start = time.perf_counter_ns()
        if request["is_hlo"]:
            self.imported = from_hlo(self.imported)
        elif request["is_dynamic"]:
            self.imported = with_static_shapes(self.imported)
        return {"ns": time.perf_counter_ns() - start}

    def do_compile(self, _: Message) -> Message:
        start = time.perf_counter_ns()
        self.executable = self.load(self.imported)
        return {"ns": time.perf_counter_ns() - start}

    def do_bind(self, request: Message) -> Message:
        # All is read before anything can fail, to stay in step with the client.
        data = [self.requests.read(each["bytes"]) for each in request["inputs"]]
        self.inputs = [
            np.frombuffer(data[i], each["dtype"]).reshape(each["shape"])
            for i, each in enumerate(request["inputs"])
        ]
        self.buffers = [self.upload(i) for i in range(len(self.inputs))]
        return {}

    def upload(self, index: int) -> Any:
        place = self.device
        if self.is_sharded():
            place = self.spread(self.executable.get_parameter_shardings()[index])
        return jax.device_put(self.inputs[index], place).block_until_ready()

    def execute_sharded(self) -> list[Any]:
        """For each output, the part that each device has."""
        results = self.executable.execute_sharded(self.buffers)
        outputs: list[Any] = results.disassemble_into_single_device_arrays()
        for parts in outputs:
            for part in parts:
                part.block_until_ready()
        return outputs

    def assemble(self, index: int) -> Any:
        parts, sharding = self.outputs[index], self.executable.get_output_shardings()[index]
        tiles = sharding.tile_assignment_dimensions or [1] * parts[0].ndim
        shape = tuple(size * tiles[d] for d, size in enumerate(parts[0].shape))
        return jax.make_array_from_single_device_arrays(shape, self.spread(sharding), parts)

    def do_execute(self, request: Message) -> Message:
        total = 0
        for _ in range(request["count"]):
            self.outputs = []
            for i, buffer in enumerate(self.buffers):
                if buffer.is_deleted():  # The program asked for it to be donated.
                    self.buffers[i] = self.upload(i)
            start = time.perf_counter_ns()
            if self.is_sharded():
                self.outputs = self.execute_sharded()
            else:
                self.outputs = self.executable.execute(self.buffers)
                for output in self.outputs:
                    output.block_until_ready()
            total += time.perf_counter_ns() - start
        return {"ns": total, "outputs": len(self.outputs)}

    def do_fetch(self, request: Message) -> Message:
        index = request["index"]
        array = np.asarray(self.assemble(index) if self.is_sharded() else self.outputs[index])
        self.attachment = array.tobytes()
        return {"dtype": array.dtype.name, "shape": array.shape}

    def do_figures(self, _: Message) -> Message:
        figures = {"peak_memory_bytes": peak_memory_bytes()}
        with suppress(RuntimeError, AttributeError):  # Not every executable can be serialized.
            figures["artifact_bytes"] = len(self.backend.serialize_executable(self.executable))
        return figures

    def optimised_hlo(self) -> str:
        return "".join(module.to_string() for module in self.executable.hlo_modules())

    def do_listing(self, _: Message) -> Message:
        return {"text": self.optimised_hlo()}

    def do_profile(self, _: Message) -> Message:
        count = min(max(PROFILED_NS // max(self.do_execute({"count": 1})["ns"], 1), 3), 30)
        with tempfile.TemporaryDirectory() as folder:
            with jax.profiler.trace(folder):
                self.do_execute({"count": count})
            trace = json.loads(gzip.decompress(next(Path(folder).rglob("*.json.gz")).read_bytes()))
        # Their times are those of the ops within them.
        enclosing = re.findall(
            r"%(\S+) = .*[\])}] (?:while|call|conditional)\(", self.optimised_hlo()
        )
        return {
            "kernels": {
                name: {"calls": len(times) / count, "ns": 1000 * sum(times) / count}
                for name, times in op_times(trace["traceEvents"], set(enclosing)).items()
            }
        }

    def do_code(self, _: Message) -> Message:
        """The optimised HLO stands for the code: a serialized executable has a serial number in it.

        What makes machine code of the HLO is part of the runtime's identity.
        """
        text = self.optimised_hlo()
        counts = {
            name: len(re.findall(rf"[\])}}] {op}\(", text))
            for name, op in (("fusions", "fusion"), ("copies", "copy"))
        }
        if self.is_sharded():
            counts["devices"] = len(self.devices)
        with suppress(RuntimeError, AttributeError):
            statistics = self.executable.get_compiled_memory_stats()
            counts["temporary_bytes"] = statistics.temp_size_in_bytes
        return {"code": text and hashlib.sha256(text.encode()).hexdigest(), "counts": counts}

    def do_release(self, _: Message) -> Message:
        self.imported = self.executable = None
        self.inputs, self.buffers, self.outputs = [], [], []
        return {}

    def answer(self, request: Message) -> Message:
        try:
            reply: Message = getattr(self, "do_" + request["verb"])(request)
        except Exception as error:  # jaxlib raises several unrelated classes.
            return {"status": str(error) or repr(error)}
        return reply

    def serve(self) -> None:
        while length := int.from_bytes(self.requests.read(8), "little"):
            self.attachment = b""
            reply = json.dumps(self.answer(json.loads(self.requests.read(length)))).encode()
            self.replies.write(len(reply).to_bytes(8, "little") + reply)
            self.replies.write(self.attachment)
            self.replies.flush()


if __name__ == "__main__":
    Server().serve()
