"""Runs a module on input_N.npy through JAX, and compares the results with output_N.npy.

usage: reproduce.py MODULE ATOL INPUT_DTYPE...
"""

import sys
from pathlib import Path
from typing import Any

import jax
import jax.extend
import numpy as np
from jaxlib import xla_client

SHOWN = 10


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


def main(module: str, atol: str, *dtypes: str) -> int:
    jax.config.update("jax_enable_x64", True)
    backend = jax.extend.backend.get_backend()
    text, options = Path(module).read_text(), xla_client.CompileOptions()
    if hasattr(backend, "compile_and_load"):
        devices = xla_client.DeviceList(tuple(backend.devices()[:1]))
        executable = backend.compile_and_load(text, devices, options)
    else:
        executable = backend.compile(text, options)

    inputs = [load(f"input_{i}.npy", dtype) for i, dtype in enumerate(dtypes)]
    outputs = [np.asarray(output) for output in executable.execute(jax.device_put(inputs))]
    wrong = [
        f"output {i}: {line}"
        for i, actual in enumerate(outputs)
        if Path(f"output_{i}.npy").exists()
        for line in differences(actual, load(f"output_{i}.npy", actual.dtype), float(atol))
    ]
    print("\n".join(wrong) or "The outputs are as expected.")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
