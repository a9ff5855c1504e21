"""Writes a kernel in MLIR's generic form, and its case folder."""

import json
import math
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from suites.generate.elements import SPELLED, Array, Shape, element_of

DYNAMIC = -(2**63)
GLOBAL = "#hal.descriptor_type<storage_buffer>"
SHARED = "#gpu.address_space<workgroup>"


@dataclass(frozen=True)
class Value:
    name: str
    type: str

    @property
    def element(self) -> str:
        shaped = self.type.partition("<")[2].partition(",")[0].rstrip(">") or self.type
        return "index" if shaped.endswith("index") else shaped.rpartition("x")[2]


Index = Value | int


def shaped(shape: Sequence[int | str], element: str) -> str:
    return "".join(f"{size}x" for size in shape) + element


def vector(shape: Shape, element: str) -> str:
    return f"vector<{shaped(shape, element)}>"


def array(items: Sequence[Index]) -> str:
    numbers = ", ".join(str(DYNAMIC if isinstance(item, Value) else item) for item in items)
    return f"array<i64: {numbers}>" if items else "array<i64>"


def dynamic(items: Sequence[Index]) -> list[Value]:
    return [item for item in items if isinstance(item, Value)]


def segments(*counts: int) -> str:
    return f"operandSegmentSizes = array<i32: {', '.join(map(str, counts))}>"


def cast(values: Any, element: str) -> Array:
    return SPELLED[element](values)


class Kernel:
    def __init__(self, name: str, purpose: str, threads: Shape = (64, 1, 1)) -> None:
        self.name, self.purpose, self.threads = name, purpose, threads
        self.random = np.random.default_rng(zlib.crc32(name.encode()))
        self.launch: dict[str, Any] = {"format": 1}
        self.files: dict[str, Array] = {}
        self.constants: list[str] = []
        self.lines: list[str] = []
        self.indices: dict[int, Value] = {}
        self.depth = 1
        self.value_count = 0

    def fresh(self, type_: str) -> Value:
        self.value_count += 1
        return Value(f"%{self.value_count - 1}", type_)

    def value(self, index: Index) -> Value:
        if isinstance(index, Value):
            return index
        if index not in self.indices:
            self.indices[index] = Value(f"%c{index}", "index")
            self.constants.append(
                f'  %c{index} = "arith.constant"() <{{value = {index} : index}}> : () -> index'
            )
        return self.indices[index]

    def ops(
        self,
        name: str,
        operands: Sequence[Index],
        types: Sequence[str],
        properties: str = "",
        regions: Sequence[str] = (),
    ) -> list[Value]:
        values = [self.value(operand) for operand in operands]
        results = [self.fresh(type_) for type_ in types]
        self.lines.append(
            "  " * self.depth
            + (", ".join(result.name for result in results) + " = " if results else "")
            + f'"{name}"({", ".join(value.name for value in values)})'
            + (f" <{{{properties}}}>" if properties else "")
            + (f" ({', '.join(regions)})" if regions else "")
            + f" : ({', '.join(value.type for value in values)}) -> "
            + (types[0] if len(types) == 1 else f"({', '.join(types)})")
        )
        return results

    def op(self, name: str, *operands: Index, to: str = "", properties: str = "") -> Value:
        """The result has the type `to`, or else that of the last operand."""
        return self.ops(name, operands, [to or self.value(operands[-1]).type], properties)[0]

    def constant(self, text: object, type_: str) -> Value:
        literal = f"dense<{text}>" if type_.startswith("vector") else text
        return self.op("arith.constant", to=type_, properties=f"value = {literal} : {type_}")

    def region(self, types: Sequence[str], body: Callable[..., Any], end: str = "scf.yield") -> str:
        """`body` takes the parameters, and returns the terminator's operands or None."""
        outer, self.lines = self.lines, []
        parameters = [self.fresh(type_) for type_ in types]
        indent = "  " * self.depth
        if parameters:
            listed = ", ".join(f"{each.name}: {each.type}" for each in parameters)
            self.lines.append(f"{indent}^bb0({listed}):")
        self.depth += 1
        inner = ["{\n" + "  " * self.depth + "^bb0:\n" + "  " * self.depth + "}"]
        self.ops(end, body(*parameters) or [], [], regions=inner if "parallel" in end else [])
        self.depth -= 1
        text, self.lines = "\n".join(["{", *self.lines, indent + "}"]), outer
        return text

    def loop(
        self, bounds: Sequence[Index], carried: Sequence[Value], body: Callable[..., Any]
    ) -> list[Value]:
        types = [each.type for each in carried]
        region = self.region(["index", *types], body)
        return self.ops("scf.for", [*bounds, *carried], types, regions=[region])

    def when(self, condition: Value, body: Callable[[], None]) -> None:
        self.ops("scf.if", [condition], [], regions=[self.region([], body), "{\n}"])

    def workgroups(self, ends: Sequence[Index], steps: Shape, body: Callable[..., None]) -> None:
        mapping = ", ".join(f"#iree_codegen.workgroup_mapping<{x}>" for x in "zyx"[-len(ends) :])
        properties = (
            f"mapping = [{mapping}], {segments(0, len(dynamic(ends)), 0, 0)}, "
            f"staticLowerBound = {array([0] * len(ends))}, staticStep = {array(steps)}, "
            f"staticUpperBound = {array(ends)}"
        )
        region = self.region(["index"] * len(ends), body, "scf.forall.in_parallel")
        self.ops("scf.forall", dynamic(ends), [], properties, [region])

    def barrier(self) -> None:
        self.ops("gpu.barrier", [], [])

    def place(self, name: str, axis: str = "") -> Value:
        return self.op(name, to="index", properties=axis and f"dimension = #gpu<dim {axis}>")

    def affine(self, expression: str, *operands: Index, op: str = "apply") -> Value:
        inputs = ", ".join(f"d{i}" for i in range(len(operands)))
        properties = f"map = affine_map<({inputs}) -> ({expression})>"
        return self.op(f"affine.{op}", *operands, to="index", properties=properties)

    def split(self, index: Value, *basis: int) -> list[Value]:
        properties = f"static_basis = {array(basis)}"
        return self.ops("affine.delinearize_index", [index], ["index"] * len(basis), properties)

    def compare(self, predicate: str, left: Index, right: Index) -> Value:
        number = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult"].index(predicate)
        return self.op("arith.cmpi", left, right, to="i1", properties=f"predicate = {number} : i64")

    def extract(self, source: Value, to: str, *position: Index) -> Value:
        properties = f"static_position = {array(position)}"
        return self.op("vector.extract", source, *dynamic(position), to=to, properties=properties)

    def allocate(self, shape: Shape, element: str, space: str = SHARED) -> Value:
        name = "memref.alloc" if space == SHARED else "memref.alloca"
        type_ = f"memref<{shaped(shape, element)}, {space}>"
        return self.op(name, to=type_, properties=segments(0, 0))

    def bind(
        self, role: str, data: Array, at: tuple[Value, int] | None, rows: Value | None
    ) -> Value:
        """Gives the data a binding of its own. `rows` makes its first size dynamic."""
        binding = len(self.files)
        entries = self.launch.setdefault(f"{role}s", [])
        file, element = f"{role}_{len(entries)}.npy", element_of(data).spelling
        self.files[file] = data
        what = {"value": f"@{file}"} if role == "input" else {"type": shaped(data.shape, element)}
        entries.append({"binding": binding, "offset": at[1] if at else 0, **what})
        sizes: list[int | str] = ["?", *data.shape[1:]] if rows else [*data.shape]
        strides = [math.prod(data.shape[d + 1 :]) for d in range(data.ndim)]
        layout = f"strided<{strides}, offset: ?>, " if at else ""
        return self.op(
            "hal.interface.binding.subspan",
            at[0] if at else 0,
            *([rows] if rows else []),
            to=f"memref<{shaped(sizes, element)}, {layout}{GLOBAL}>",
            properties=f"binding = {binding} : index, descriptor_flags = {int(role == 'input')} "
            f": i32, {segments(1, int(rows is not None))}",
        )

    def input(
        self, data: Array, at: tuple[Value, int] | None = None, rows: Value | None = None
    ) -> Value:
        return self.bind("input", data, at, rows)

    def output(self, expected: Array) -> Value:
        return self.bind("output", expected, None, None)

    def transfer(self, rank: int, dimensions: Sequence[int], in_bounds: bool) -> str:
        inputs = ", ".join(f"d{d}" for d in range(rank))
        results = ", ".join(f"d{d}" if d >= 0 else "0" for d in dimensions)
        flags = ", ".join(str(in_bounds or d < 0).lower() for d in dimensions)
        return f"in_bounds = [{flags}], permutation_map = affine_map<({inputs}) -> ({results})>"

    def read(
        self,
        source: Value,
        at: Sequence[Index],
        shape: Shape,
        dimensions: Sequence[int] = (),
        *,
        padding: Value | None = None,
        mask: Value | None = None,
    ) -> Value:
        """With a padding and no mask, it may stick out. A dimension of -1 is a broadcast."""
        dimensions = dimensions or range(len(at) - len(shape), len(at))
        masks = [mask] if mask else []
        properties = self.transfer(len(at), dimensions, bool(mask or not padding))
        return self.op(
            "vector.transfer_read",
            source,
            *at,
            padding or self.op("ub.poison", to=source.element, properties="value = #ub.poison"),
            *masks,
            to=vector(shape, source.element),
            properties=f"{properties}, {segments(1, len(at), 1, len(masks))}",
        )

    def write(
        self,
        data: Value,
        target: Value,
        at: Sequence[Index],
        dimensions: Sequence[int] = (),
        *,
        in_bounds: bool = True,
        mask: Value | None = None,
    ) -> None:
        masks = [mask] if mask else []
        rank = data.type.replace("index", "").count("x")
        properties = self.transfer(len(at), dimensions or range(len(at) - rank, len(at)), in_bounds)
        properties += f", {segments(1, 1, len(at), len(masks))}"
        self.ops("vector.transfer_write", [data, target, *at, *masks], [], properties)

    def load(self, source: Value, *at: Index) -> Value:
        return self.op("memref.load", source, *at, to=source.element)

    def store(self, data: Value, target: Value, *at: Index) -> None:
        self.ops("memref.store", [data, target, *at], [])

    def save(self, folder: Path) -> None:
        text = [
            f"// {self.purpose}",
            "// Written by suites/generate/kernels. The outputs are NumPy's.",
            f'"func.func"() <{{function_type = () -> (), sym_name = "{self.name}"}}> ({{',
            *self.constants,
            *self.lines,
            '  "func.return"() : () -> ()',
            "}) {translation_info = #iree_codegen.translation_info<pipeline = None "
            f"workgroup_size = {list(self.threads)} subgroup_size = 64>}} : () -> ()\n",
        ]
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "model.mlir").write_text("\n".join(text))
        (folder / "launch.json").write_text(json.dumps(self.launch, indent=2) + "\n")
        for name, data in self.files.items():
            np.save(folder / name, np.ascontiguousarray(data))
