"""Prints a binary module as text, with the jaxlib of whichever Python starts it. tool.c calls it.

It takes MLIR bytecode, an artifact of jax.export, and an HLO module, proto or snapshot.
"""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Any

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


def restore_arguments(entry: Any, exported: Any) -> None:
    """JAX drops those that are not used, but `Exported.call` takes them, so users store them."""
    from jax.interpreters import mlir
    from jaxlib.mlir import ir

    block = entry.regions[0].blocks[0]
    old, kept = list(block.arguments), list(exported.module_kept_var_idx)
    hidden = len(old) - len(kept)  # Tokens, and the index of the platform.
    has_attributes = "arg_attrs" in entry.attributes
    attributes = []
    for index, value in enumerate(exported.in_avals):
        place = hidden + kept.index(index) if index in kept else None
        unknown = ir.ShapedType.get_dynamic_size()
        sizes = [size if isinstance(size, int) else unknown for size in value.shape]
        if place is None:
            element = mlir.dtype_to_ir_type(value.dtype)
            block.add_argument(ir.RankedTensorType.get(sizes, element), entry.location)
        else:
            old[place].replace_all_uses_with(block.add_argument(old[place].type, entry.location))
        is_kept = has_attributes and place is not None
        attributes.append(entry.attributes["arg_attrs"][place] if is_kept else ir.DictAttr.get({}))
    for _ in kept:
        block.erase_argument(hidden)
    signature = ir.FunctionType.get([each.type for each in block.arguments], entry.type.results)
    entry.attributes["function_type"] = ir.TypeAttr.get(signature)
    if has_attributes:
        leading = list(entry.attributes["arg_attrs"])[:hidden]
        entry.attributes["arg_attrs"] = ir.ArrayAttr.get(leading + attributes)


def print_exported(data: bytes) -> str:
    from jax import export
    from jax.interpreters import mlir
    from jaxlib.mlir import ir

    exported = export.deserialize(bytearray(data))
    text = print_bytecode(exported.mlir_module_serialized)
    if len(exported.module_kept_var_idx) == len(exported.in_avals):
        return text
    with mlir.make_ir_context(), ir.Location.unknown():
        module = ir.Module.parse(text)
        restore_arguments(ir.SymbolTable(module.operation)["main"], exported)
        return str(module)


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
    while any(
        opcode in first_field(data) for opcode in (b"\x12\x09parameter", b"\x12\x08constant")
    ):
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
