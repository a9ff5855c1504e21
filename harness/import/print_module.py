"""Prints a binary module as text, with the jaxlib of whichever Python starts it. tool.c calls it.

It takes MLIR bytecode, an artifact of jax.export, and an HLO module, proto or snapshot.
"""

from __future__ import annotations

import os
import sys
from pathlib import Path

BYTECODE = b"ML\xefR"
SNAPSHOT = "// From a snapshot.\n"  # import.c looks for this.


def print_bytecode(data: bytes) -> str:
    from jax.interpreters import mlir
    from jaxlib.mlir import ir
    from jaxlib.mlir.dialects import stablehlo

    with mlir.make_ir_context() as context:
        if b"vhlo" in data:
            return str(stablehlo.deserialize_portable_artifact(context, data))
        return str(ir.Module.parse(data))


def print_exported(data: bytes) -> str:
    from jax import export

    return print_bytecode(export.deserialize(bytearray(data)).mlir_module_serialized)


def first_field(message: bytes) -> bytes:
    length, place = 0, 1
    while True:
        length |= (message[place] & 127) << 7 * (place - 1)
        place += 1
        if message[place - 1] < 128:
            return message[place : place + length]


def print_hlo(data: bytes) -> str:
    """A snapshot's first field is a proto, a proto's is its module, and a module's is its name."""
    from jaxlib import xla_client

    wrappers = 0
    while any(opcode in first_field(data) for opcode in (b"\x12\x09parameter", b"\x12\x08constant")):
        data, wrappers = first_field(data), wrappers + 1
    text: str = xla_client.XlaComputation(data).as_hlo_text(print_large_constants=True)
    return text + (SNAPSHOT if wrappers > 1 else "")


def main() -> None:
    os.environ["JAX_PLATFORMS"] = "cpu"
    source, _, target = sys.argv[1:]
    data = Path(source).read_bytes()
    if data.startswith(BYTECODE):
        text = print_bytecode(data)
    else:
        text = print_exported(data) if BYTECODE in data else print_hlo(data)
    Path(target).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
