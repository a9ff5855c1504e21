"""Evaluates the programs that `fuzz` generates in NumPy, apart from irgate's reference.

jaxlib only parses them.
"""

import inspect
import re
from collections import ChainMap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import stablehlo

from suites.generate import xla
from suites.generate.elements import SPELLED, Array, Element

from .elementwise import FUNCTIONS, TYPED_FUNCTIONS, Declared, UndecidedError, require
from .structured import OPS

TYPED_OPS = TYPED_FUNCTIONS | OPS
DIMENSION_NUMBERS = (
    stablehlo.ConvDimensionNumbers,
    stablehlo.DotDimensionNumbers,
    stablehlo.GatherDimensionNumbers,
    stablehlo.ScatterDimensionNumbers,
)
# A result that is right without these attributes is right with them.
HINTS = ("indices_are_sorted", "is_stable", "precision_config", "unique_indices")


def element_of(value: Any) -> Element:
    spelling = str(value.type.element_type)
    require(spelling in SPELLED, f"the type {spelling} is not covered")
    return SPELLED[spelling]


def read_number(word: str, scalar: Any) -> Any:
    if word.startswith("0x"):
        return np.array(int(word, 16), f"u{np.dtype(scalar).itemsize}").view(scalar)
    if word in ("true", "false"):
        return np.array(word == "true")
    return np.array(float(word) if "." in word else int(word)).astype(scalar)


def read_constant(op: Any) -> Array:
    """From its text, since the bindings give no data of narrow or complex types."""
    element, shape = element_of(op.result), op.result.type.shape
    literal = op.get_asm(use_local_scope=True).partition("dense<")[2].partition(">")[0]
    if literal.startswith('"0x'):
        data = np.frombuffer(bytes.fromhex(literal[3:-1]), element.scalar)
    else:
        part = element.limits.dtype if element.kind == "complex" else element.scalar
        words = re.findall(r"[-+.\w]+", literal)
        data = np.array([read_number(word, part) for word in words], part).view(element.scalar)
    return np.resize(data, shape)


def read_attribute(attribute: Any) -> Any:
    if isinstance(attribute, ir.BoolAttr | ir.IntegerAttr | ir.FloatAttr):
        return attribute.value
    if isinstance(attribute, ir.DenseI64ArrayAttr | ir.DenseElementsAttr):
        return np.array(attribute).tolist()
    for kind in DIMENSION_NUMBERS:
        if kind.isinstance(attribute):
            return kind(attribute)
    if enumerator := re.fullmatch(r"#stablehlo<\w+ (\w+)>", str(attribute)):
        return enumerator[1]
    raise UndecidedError(f"the attribute {attribute} is not covered")


def read_function(op: Any) -> Callable[..., Any]:
    """What computes the op from its regions and operands."""
    name = op.name.partition(".")[2]
    if name == "constant":
        data = read_constant(op)
        return lambda: data
    attributes = {
        key: read_attribute(op.attributes[key]) for key in op.attributes if key not in HINTS
    }
    if name in FUNCTIONS:
        return partial(FUNCTIONS[name], **attributes)
    require(name in TYPED_OPS, f"{op.name} is not covered")
    result = op.results[0]
    operand = op.operands[0] if op.operands else result
    types = Declared(element_of(operand), element_of(result), tuple(result.type.shape))
    try:
        inspect.signature(TYPED_OPS[name]).bind(types, *op.regions, *op.operands, **attributes)
    except TypeError as error:
        raise UndecidedError(f"this form of {op.name} is not covered: {error}") from error
    return partial(TYPED_OPS[name], types, **attributes)


@dataclass(frozen=True)
class Op:
    function: Callable[..., Any]
    regions: list["Block"]
    operands: list[Any]
    results: dict[Any, Element]


@dataclass(frozen=True)
class Block:
    parameters: dict[Any, Element]
    ops: list[Op]
    yields: list[Any]


def read_block(region: Any) -> Block:
    [block] = region.blocks
    *ops, terminator = (each.operation for each in block.operations)
    return Block(
        {value: element_of(value) for value in block.arguments},
        [read_op(op) for op in ops],
        list(terminator.operands),
    )


def read_op(op: Any) -> Op:
    return Op(
        read_function(op),
        [read_block(region) for region in op.regions],
        list(op.operands),
        {value: element_of(value) for value in op.results},
    )


Holder = Callable[[Any, Element], Array]


def as_declared(data: Any, element: Element) -> Array:
    """Rounds to the element. NumPy computes on narrow floats only once they are in float32."""
    rounded = np.asarray(data).astype(element.scalar)
    return rounded.astype(np.float32) if element.kind == "float" and element.bits < 32 else rounded


def as_float64(data: Any, element: Element) -> Array:
    wide = {"float": np.float64, "complex": np.complex128}
    return np.asarray(data).astype(wide.get(element.kind, element.scalar))


def run(block: Block, hold: Holder, outer: ChainMap[Any, Array], *arguments: Array) -> list[Array]:
    values = outer.new_child()

    def bind(elements: dict[Any, Element], data: Sequence[Any]) -> None:
        for (value, element), each in zip(elements.items(), data, strict=True):
            values[value] = hold(each, element)

    bind(block.parameters, arguments)
    for op in block.ops:
        regions = (partial(run, region, hold, values) for region in op.regions)
        results = op.function(*regions, *(values[operand] for operand in op.operands))
        bind(op.results, results if isinstance(results, list) else [results])
    return [values[value] for value in block.yields]


class Program:
    """The first function of a module."""

    def __init__(self, text: str) -> None:
        self.module = xla.parse(text)  # It owns the values that the blocks refer to.
        self.body = read_block(self.module.body.operations[0].regions[0])
        self.inputs = list(self.body.parameters.values())
        self.outputs = [element_of(value) for value in self.body.yields]

    def evaluate(self, inputs: Sequence[Array], hold: Holder) -> list[Array]:
        """`hold` is `as_declared` or `as_float64`."""
        with np.errstate(all="ignore"):
            return run(self.body, hold, ChainMap(), *inputs)
