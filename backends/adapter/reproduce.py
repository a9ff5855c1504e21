"""Runs a module on input_N.npy through JAX, and compares the results with output_N.npy.

usage: reproduce.py MODULE LAST_STAGE OUTPUT ATOL STAGE_FILE INPUT_DTYPE...

The stages are compile, execute and compare. STAGE_FILE says which it is in, even after a crash.
OUTPUT is the index of the one to compare, or -1 for all. $IRGATE_DEVICES says over how many devices
the module is sharded.
"""

import importlib
import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import jax
import jax.extend
import numpy as np
from jaxlib import xla_client

SHOWN = 10
DEVICES = int(os.environ.get("IRGATE_DEVICES", "1"))


def load(name: str, dtype: Any) -> Any:
    """NumPy stores bfloat16 and the narrower types as raw bytes."""
    return np.load(name).view(dtype)


def differences(actual: Any, expected: Any, atol: float) -> list[str]:
    if actual.shape != expected.shape:
        return [f"the shape is {actual.shape}, not {expected.shape}"]
    agree = actual == expected
    if jax.numpy.issubdtype(actual.dtype, jax.numpy.inexact):
        wide = actual.astype(np.complex128), expected.astype(np.complex128)
        agree = np.isclose(*wide, rtol=0, atol=atol, equal_nan=True)
    places = [tuple(place.tolist()) for place in np.argwhere(~agree)[:SHOWN]]
    return [f"{list(place)} is {actual[place]}, not {expected[place]}" for place in places]


def find(*names: str) -> Any:
    """The first of these MODULE:ATTRIBUTE that exists. They move between releases."""
    for name in names:
        module, attribute = name.split(":")
        with suppress(ImportError, AttributeError):
            return getattr(importlib.import_module(module), attribute)
    raise ImportError(f"this jaxlib has no {names[0]}")


def without_doubled_shardings(text: str) -> str:
    """The importer would copy a root's old-style sharding to its function, and XLA would take that
    for a reason not to use Shardy. Shardy's own, which follows it, says the same."""
    doubled = r'(ROOT .*"Sharding"), sharding=\{[^{}]*\}(?=.*xla\.sdy\.sharding=)'
    return re.sub(doubled, r"\1", text)


def read(module: str) -> Any:
    text = Path(module).read_text()
    if not module.endswith(".hlo"):
        return text
    homes = "jaxlib._hlo", "jaxlib._jax", "jaxlib.xla_extension"
    parsed = find(*(f"{home}:hlo_module_from_text" for home in homes))(
        without_doubled_shardings(text)
    )
    converters = find(*(f"{home}:mlir" for home in homes))
    return converters.hlo_to_stablehlo(parsed.as_serialized_hlo_module_proto())


def options_for(source: str) -> Any:
    options = xla_client.CompileOptions()
    if DEVICES > 1:
        options.num_partitions = DEVICES
        ids = [device.id for device in jax.devices()[:DEVICES]]
        options.device_assignment = xla_client.DeviceAssignment.create(np.array([ids]))
        options.executable_build_options.use_spmd_partitioning = True
        if "sdy.mesh" in source:
            options.executable_build_options.use_shardy_partitioner = True
    return options


def execute(executable: Any, inputs: list[Any]) -> list[Any]:
    if DEVICES == 1:
        return list(executable.execute(jax.device_put(inputs)))

    def spread(sharding: Any) -> Any:
        return find("jax._src.sharding_impls:GSPMDSharding")(jax.devices()[:DEVICES], sharding)

    places = executable.get_parameter_shardings()
    buffers = [jax.device_put(array, spread(places[i])) for i, array in enumerate(inputs)]
    results = executable.execute_sharded(buffers).disassemble_into_single_device_arrays()
    outputs = []
    for i, parts in enumerate(results):
        sharding = executable.get_output_shardings()[i]
        tiles = sharding.tile_assignment_dimensions or [1] * parts[0].ndim
        shape = tuple(size * tiles[d] for d, size in enumerate(parts[0].shape))
        outputs.append(jax.make_array_from_single_device_arrays(shape, spread(sharding), parts))
    return outputs


def main(
    module: str, last_stage: str, chosen: str, atol: str, stage_file: str, *dtypes: str
) -> int:
    if DEVICES > 1:
        flag = f"--xla_force_host_platform_device_count={DEVICES}"
        os.environ["XLA_FLAGS"] = f"{flag} {os.environ.get('XLA_FLAGS', '')}"
    jax.config.update("jax_enable_x64", True)
    source = Path(module).read_text()
    if "lapack_" in source or "blas_" in source:
        find("jaxlib.cpu._lapack:initialize")()
    backend = jax.extend.backend.get_backend()
    text, options = read(module), options_for(source)
    Path(stage_file).write_text("compile")
    if hasattr(backend, "compile_and_load"):
        devices = xla_client.DeviceList(tuple(backend.devices()[:DEVICES]))
        executable = backend.compile_and_load(text, devices, options)
    else:
        executable = backend.compile(text, options)
    if last_stage == "compile":
        return 0

    inputs = [load(f"input_{i}.npy", dtype) for i, dtype in enumerate(dtypes)]
    Path(stage_file).write_text("execute")
    outputs = [np.asarray(output) for output in execute(executable, inputs)]
    if last_stage == "execute":
        return 0

    Path(stage_file).write_text("compare")
    wrong = [
        f"output {i}: {line}"
        for i, actual in enumerate(outputs)
        if int(chosen) in (i, -1) and Path(f"output_{i}.npy").exists()
        for line in differences(actual, load(f"output_{i}.npy", actual.dtype), float(atol))
    ]
    print("\n".join(wrong) or "The outputs are as expected.")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
