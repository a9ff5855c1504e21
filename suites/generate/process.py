"""Ops that communicate, on a simulated grid of processes. Expected values come from NumPy."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .case import Case, Cases, define, function, generic, operand_names, parameters
from .elements import BF16, F32, I32, I64, U32, Array
from .mlir import applying, dense, type_of, types_of
from .operands import counting

TOKEN = "!stablehlo.token"
ByProcess = Sequence[Sequence[Array]]


def channel(handle: int, kind: int = 1) -> str:
    return f"#stablehlo.channel_handle<handle = {handle}, type = {kind}>"


def program(name: str, inputs: Sequence[Array], outputs: Sequence[Array], *lines: str) -> str:
    results = "%r" if len(outputs) == 1 else ", ".join(f"%r#{i}" for i in range(len(outputs)))
    last = f"return {results} : {types_of(outputs)}" if outputs else "return"
    return function(f"private @{name}({parameters(inputs)}) -> ({types_of(outputs)})", *lines, last)


def run_parallel(
    grid: list[list[str]], inputs: Sequence[Array], outputs: Sequence[Array], extra: str = ""
) -> str:
    """`grid` has a row of programs for each replica."""
    programs = ", ".join("[" + ", ".join(f"@{name}" for name in row) + "]" for row in grid)
    return (
        f'{define(len(outputs))} = "interpreter.run_parallel"'
        f"({', '.join(operand_names(len(inputs)))}) {{{extra}programs = [{programs}]}}"
        f" : ({types_of(inputs)}) -> ({types_of(outputs)})"
    )


def collective(
    op: str,
    name: str,
    inputs: ByProcess,
    outputs: ByProcess,
    partitions: int = 1,
    regions: Sequence[str] = (),
    **attributes: Any,
) -> Case:
    """Every process runs the one op."""
    callee = f"{name}_process"
    helper = program(
        callee, inputs[0], outputs[0], generic(op, inputs[0], outputs[0], regions, **attributes)
    )
    operands, expected = ([x for each in side for x in each] for side in (inputs, outputs))
    grid = [[callee] * partitions] * (len(inputs) // partitions)
    return Case(
        op, name, operands, run_parallel(grid, operands, expected), expected, helpers=helper
    )


def one_each(*arrays: Array) -> ByProcess:
    return [[array] for array in arrays]


A, B, C, D = (I32(counting(2, 2) * 10**power) for power in range(4))
ZERO = 0 * A
TWO, FOUR = one_each(A, B), one_each(A, B, C, D)
BOTH = I64([[0, 1]])
ADD = [applying("add", I32)]


def identities() -> Cases:
    for op, ids in (("replica_id", [0, 0, 0, 1, 1, 1]), ("partition_id", [0, 1, 2, 0, 1, 2])):
        yield collective(op, "grid", [[]] * 6, one_each(*map(U32, ids)), partitions=3)
        yield Case(op, "alone", [], f"%r = stablehlo.{op} : tensor<ui32>", [U32(0)])


def gathers() -> Cases:
    op, wide = "all_gather", np.hstack([A, B])
    yield collective(
        op, "replicas", TWO, one_each(wide, wide), all_gather_dim=1, replica_groups=BOTH
    )
    ca, bd = np.vstack([C, A]), np.vstack([B, D])
    groups = I64([[2, 0], [1, 3]])
    yield collective(
        op, "group_order", FOUR, one_each(ca, bd, ca, bd), all_gather_dim=0, replica_groups=groups
    )
    yield collective(
        op,
        "global_ids",
        FOUR,
        one_each(ca, bd, ca, bd),
        2,
        all_gather_dim=0,
        replica_groups=groups,
        channel_handle=channel(1),
        use_global_device_ids="unit",
    )
    joined = [wide, F32(np.hstack([C, D]))]
    yield collective(
        op,
        "two_operands",
        [[A, F32(C)], [B, F32(D)]],
        [joined, joined],
        all_gather_dim=1,
        replica_groups=BOTH,
    )

    swapped = one_each(np.vstack([A[:, :1], B[:, :1]]), np.vstack([A[:, 1:], B[:, 1:]]))
    split: dict[str, Any] = {
        "split_dimension": 1,
        "concat_dimension": 0,
        "split_count": 2,
        "replica_groups": BOTH,
    }
    yield collective("all_to_all", "replicas", TWO, swapped, **split)
    yield collective(
        "all_to_all", "partitions", TWO, swapped, 2, channel_handle=channel(1), **split
    )


def reductions() -> Cases:
    op = "all_reduce"
    yield collective(op, "replicas", TWO, one_each(A + B, A + B), 1, ADD, replica_groups=BOTH)
    uneven = one_each(A + C + D, B, A + C + D, A + C + D)
    yield collective(
        op, "uneven_groups", FOUR, uneven, 1, ADD, replica_groups=I64([[0, 2, 3], [1, -1, -1]])
    )
    apart = one_each(A + C, B + D, A + C, B + D)
    yield collective(op, "each_partition_apart", FOUR, apart, 2, ADD, replica_groups=BOTH)
    total = [[A + B + C + D]] * 4
    yield collective(
        op,
        "replicas_and_partitions",
        FOUR,
        total,
        2,
        ADD,
        replica_groups=BOTH,
        channel_handle=channel(1),
    )
    inputs, sums = one_each(BF16([256]), BF16([1])), [[F32([257])]] * 2
    yield collective(op, "promoted", inputs, sums, 1, [applying("add", F32)], replica_groups=BOTH)
    nothing = one_each(A[:0], A[:0])
    yield collective(op, "empty", nothing, nothing, 1, ADD, replica_groups=BOTH)

    halves = one_each(*np.hsplit(A + B, 2))
    yield collective(
        "reduce_scatter", "replicas", TWO, halves, 1, ADD, scatter_dimension=1, replica_groups=BOTH
    )
    yield collective(
        "reduce_scatter",
        "group_order",
        TWO,
        halves[::-1],
        1,
        ADD,
        scatter_dimension=1,
        replica_groups=I64([[1, 0]]),
    )

    op = "collective_reduce"
    yield collective(op, "first_is_root", TWO, one_each(A + B, ZERO), 1, ADD, replica_groups=BOTH)
    rooted = [[A, I32([1])], [B, I32([1])]]
    yield collective(
        op,
        "dynamic_root",
        rooted,
        one_each(ZERO, A + B),
        1,
        ADD,
        replica_groups=BOTH,
        has_dynamic_root=True,
    )
    op = "collective_broadcast"
    yield collective(
        op, "outsiders_get_zeros", FOUR, one_each(ZERO, C, C, ZERO), replica_groups=I64([[2, 1]])
    )
    yield collective(
        op, "dynamic_root", rooted, one_each(B, B), replica_groups=BOTH, has_dynamic_root=True
    )


def permutations() -> Cases:
    op = "collective_permute"
    ring, chain = I64([[0, 1], [1, 2], [2, 3], [3, 0]]), I64([[0, 1], [1, 2]])
    yield collective(op, "ring", FOUR, one_each(D, A, B, C), source_target_pairs=ring)
    yield collective(
        op, "no_source_gives_zeros", FOUR, one_each(ZERO, A, B, ZERO), source_target_pairs=chain
    )
    yield collective(
        op,
        "partitions",
        FOUR,
        one_each(ZERO, A, ZERO, C),
        2,
        source_target_pairs=BOTH,
        channel_handle=channel(1),
    )


def transfers() -> Cases:
    tensor, start = type_of(A), f"%t0 = stablehlo.after_all : {TOKEN}"

    def put(op: str, index: int, attributes: str = "") -> str:
        operands = f"(%x{index}, %t{index}){attributes}"
        return f'%t{index + 1} = "stablehlo.{op}"{operands} : ({tensor}, {TOKEN}) -> {TOKEN}'

    def take(op: str, index: int, attributes: str = "") -> str:
        types = f"({TOKEN}) -> ({tensor}, {TOKEN})"
        return f'%v{index}, %t{index + 1} = "stablehlo.{op}"(%t{index}){attributes} : {types}'

    def over(handle: int, kind: int) -> str:
        return f" {{channel_handle = {channel(handle, kind)}, is_host_transfer = true}}"

    difference = f"%r = stablehlo.subtract %v0, %v1 : {tensor}"
    for file, name, sent, received, expected in (
        ("send", "in_order", (1, 1), (1, 1), A - B),
        ("recv", "by_channel", (1, 2), (2, 1), B - A),
    ):
        sends = [put("send", index, over(handle, 2)) for index, handle in enumerate(sent)]
        receives = [take("recv", index, over(handle, 3)) for index, handle in enumerate(received)]
        helpers = program("sender", [A, B], [], start, *sends)
        helpers += program("receiver", [], [A], start, *receives, difference)
        body = run_parallel([["receiver"], ["sender"]], [A, B], [A])
        yield Case(file, name, [A, B], body, [expected], helpers=helpers)

    helpers = program("reader", [], [A], start, take("infeed", 0), take("infeed", 1), difference)
    for name, array in (("first", A), ("second", B)):
        helpers += program(name, [], [array], f"%r = stablehlo.constant {dense(array)}")
    body = run_parallel([["reader"]], [], [A], "infeed = [@first, @second], ")
    yield Case("infeed", "in_order", [], body, [A - B], helpers=helpers)

    negate = f"%r = stablehlo.negate %x0 : {tensor}"
    helpers = program("writer", [A], [A], start, put("outfeed", 0), negate)
    body = run_parallel([["writer"]], [A], [A])
    note = "No check can see the feed: this shows only that the op runs and spares its operand."
    yield Case("outfeed", "spares_its_operand", [A], body, [-A], helpers=helpers, note=note)


def cases() -> Cases:
    yield from identities()
    yield from gathers()
    yield from reductions()
    yield from permutations()
    yield from transfers()
