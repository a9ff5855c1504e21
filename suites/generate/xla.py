"""XLA:CPU through jaxlib: a source of expected values, and a second opinion on the others."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import jax
import jax.extend
import numpy as np
from jax.interpreters import mlir as jax_mlir
from jaxlib import xla_client
from jaxlib.mlir import ir

from .case import Case
from .elements import Array, Shape

jax.config.update("jax_platforms", "cpu")
jax.config.update("jax_enable_x64", True)


def parse(text: str) -> Any:
    """A verified module. Raises `ir.MLIRError`."""
    return ir.Module.parse(text, jax_mlir.make_ir_context())


def fill_elided(module: Any, values: Callable[[Shape], Array]) -> None:
    """Gives data to each constant that lacks it, in the order of the text."""

    def visit(op: Any) -> Any:
        if op.name == "stablehlo.constant" and "__elided__" in str(op.attributes["value"]):
            array = values(tuple(op.result.type.shape))
            op.attributes["value"] = ir.DenseElementsAttr.get(array, context=module.context)
        return ir.WalkResult.ADVANCE

    module.operation.walk(visit)


def run(module: Any, inputs: Sequence[Array]) -> list[Array]:
    """Compiles and executes @main."""
    backend = jax.extend.backend.get_backend()
    devices = xla_client.DeviceList(tuple(backend.devices()[:1]))
    executable = backend.compile_and_load(module, devices, xla_client.CompileOptions())
    return [np.asarray(each) for each in executable.execute([*map(jax.device_put, inputs)])]


def answered(case: Case) -> Case:
    """The case with XLA's results as its expected values, which until now only gave their types."""
    return replace(case, expected=run(parse(case.as_program()), case.inputs))
