"""Case folders of what JAX and XLA emit beyond StableHLO: Shardy, LAPACK, cuBLAS and the like.

Sharded programs work on small whole numbers, so that XLA's answers on four devices are exact. The
others are computed by NumPy and SciPy in double precision.
"""

import io
import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import scipy.linalg
from jax import lax
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from .elements import Array

jax.config.update("jax_num_cpu_devices", 4)

Files = Iterator[tuple[str, bytes]]
P: Any = PartitionSpec


def whole(*shape: int, seed: int = 0) -> Array:
    return np.random.default_rng(seed).integers(-4, 5, shape).astype(np.float32)


def folder(name: str, text: str, inputs: Sequence[Array], outputs: Sequence[Any]) -> Files:
    yield f"{name}/model.{'hlo' if text.startswith('HloModule') else 'mlir'}", text.encode()
    for role, arrays in (("input", inputs), ("output", outputs)):
        for i, array in enumerate(arrays):
            saved = io.BytesIO()
            np.save(saved, np.array(array, order="C"))
            yield f"{name}/{role}_{i}.npy", saved.getvalue()


def in_both_forms(
    name: str, function: Any, inputs: Sequence[Array], outputs: Sequence[Any]
) -> Files:
    lowered = function.lower(*inputs)
    yield from folder(name, lowered.as_text(), inputs, outputs)
    yield from folder(f"{name}_hlo", lowered.as_text("hlo").rstrip() + "\n", inputs, outputs)


def collectives(a: Any) -> Any:
    shifted = lax.ppermute(a, "y", [(0, 1)]) + lax.axis_index(("y", "x")).astype(a.dtype)
    exchanged = lax.all_to_all(a, "x", 0, 1, tiled=True).reshape(a.shape)
    scattered = lax.psum_scatter(lax.all_gather(a, ("y", "x"), tiled=True), "y", tiled=True)
    return jnp.concatenate([shifted, exchanged, scattered, lax.pmax(a, "x")]), lax.psum(a, "y")


def control_flow(a: Any) -> Any:
    """Each row of the mesh loops as often as it likes, and takes its own branch."""
    row = lax.axis_index("x")

    def step(_: Any, b: Any) -> Any:
        return 2 * lax.ppermute(b, "y", [(0, 1), (1, 0)]) + a

    b = lax.fori_loop(0, 3, step, a)
    b = lax.fori_loop(0, 1 + row, lambda _, c: lax.psum(c, "y") + a, b)
    return lax.cond(row == 0, lambda c: c + lax.psum(c, "y"), lambda c: -c, b)


def sharded() -> Files:
    mesh = Mesh(np.array(jax.devices()).reshape(2, 2), ("x", "y"))
    blocks = P("x", "y")

    def mapped(body: Any, outs: Any, ins: Any = blocks, **options: Any) -> Any:
        return jax.jit(jax.shard_map(body, mesh=mesh, in_specs=ins, out_specs=outs, **options))

    def layer(a: Any, b: Any) -> Any:
        return lax.with_sharding_constraint(jnp.maximum(a @ b, 0), NamedSharding(mesh, P("y"))) @ a

    def nested(a: Any) -> Any:
        def inner(b: Any) -> Any:
            return b + 2 * lax.psum(b, "y")

        columns = P(None, "y")
        b = jax.shard_map(inner, in_specs=columns, out_specs=P("y"), axis_names={"y"})(a)
        return b - 3 * lax.psum(b, "x")

    programs = {
        "nested": (mapped(nested, P("x"), P("x"), axis_names={"x"}), 1),
        "collectives": (mapped(collectives, (P(("y", "x")), P("x"))), 1),
        "control_flow": (mapped(control_flow, blocks), 1),
        "one_manual_axis": (
            mapped(
                lambda a, b: lax.psum(a @ b, "y"), P(), (P(None, "y"), P("y")), axis_names={"y"}
            ),
            2,
        ),
        "constraints": (
            jax.jit(
                layer,
                in_shardings=(NamedSharding(mesh, blocks), NamedSharding(mesh, P("y"))),
                out_shardings=NamedSharding(mesh, P(None, "x")),
            ),
            2,
        ),
    }
    for name, (function, count) in programs.items():
        inputs = [whole(8, 8, seed=seed) for seed in range(count)]
        outputs = jax.tree.leaves(function(*inputs))
        yield from in_both_forms(f"sharded/{name}", function, inputs, outputs)


def lapack() -> Files:
    def case(name: str, function: Callable[..., Any], inputs: list[Array], *outputs: Any) -> Files:
        narrow = {"f": np.float32, "c": np.complex64, "i": np.int32}
        rounded = [np.round(each, 10).astype(narrow[each.dtype.kind]) + 0 for each in outputs]
        yield from folder(
            f"lapack/{name}", jax.jit(function).lower(*inputs).as_text(), inputs, rounded
        )

    def wide(a: Array) -> Array:
        return a.astype(np.result_type(a, np.float64))

    a, b = whole(2, 5, 5), whole(2, 5, 3, seed=1)
    z = (a + 1j * whole(2, 5, 5, seed=2)).astype(np.complex64)
    gram = z @ z.conj().mT + 30 * np.eye(5, dtype=np.float32)
    yield from case("cholesky", jnp.linalg.cholesky, [gram], np.linalg.cholesky(wide(gram)))
    one_fails = np.array([[[4, 2], [2, 10]], [[1, 2], [2, 1]]], np.float32)
    factors = np.array([[[2, 0], [1, 3]], [[np.nan, 0], [np.nan, np.nan]]])
    yield from case("not_definite", jnp.linalg.cholesky, [one_fails], factors)

    def triangular(t: Any, c: Any) -> Any:
        solve = lax.linalg.triangular_solve
        return (
            solve(t, c, left_side=True, lower=True, transpose_a=True, conjugate_a=True),
            solve(t / 64, c, unit_diagonal=True),
        )

    left = np.linalg.solve(np.tril(wide(gram)).conj().mT, z)
    right = z @ np.linalg.inv(np.triu(wide(gram) / 64, 1) + np.eye(5))
    yield from case("triangular_solve", triangular, [gram, z], left, right)

    # Without ties, so that the pivots are beyond doubt.
    jitter = np.random.default_rng(3).integers(0, 256, a.shape).astype(np.float32) / 512
    a, tall = a + jitter, (z + jitter)[0, :, :3]
    lu, pivots = scipy.linalg.lu_factor(wide(tall))
    yield from case("lu", lambda m: lax.linalg.lu(m)[:2], [tall], lu, pivots)
    singular = np.array([[0, 1, 2], [0, 4, 4], [0, 2, 6]], np.float32)
    lu = np.array([[0, 1, 2], [0, 4, 4], [0, 0.5, 4]])
    yield from case("singular", lambda m: lax.linalg.lu(m)[:2], [singular], lu, np.arange(3))
    solution = np.linalg.solve(wide(a), b).round(10).astype(np.float32)
    yield from in_both_forms("lapack/solve", jax.jit(jnp.linalg.solve), [a, b], [solution])
    text = jax.jit(jnp.linalg.cholesky).lower(a).as_text()
    yield from folder("lapack/generated_input", text, [], [])


def others() -> Files:
    a = np.random.default_rng(0).permutation(96).reshape(32, 3).astype(np.float32)
    text = jax.jit(lambda x: lax.approx_min_k(x, 4, reduction_dimension=0)).lower(a).as_text()
    order = np.argsort(a, axis=0)[:4].astype(np.int32)
    yield from folder("approx_top_k", text, [a], [np.sort(a, axis=0)[:4], order])

    def talkative(x: Any) -> Any:
        jax.debug.print("{}", x)
        jax.debug.print("{}", x, ordered=True)
        return 2 * x

    yield from in_both_forms("debug_print", jax.jit(talkative), [a], [2 * a])

    x, w = whole(4, 8), whole(8, 3, seed=1)
    dot = jax.jit(lambda p, q: jnp.dot(p, q, precision="BF16_BF16_F32_X3"))
    yield from folder(
        "dot_algorithm_hlo", dot.lower(x, w).as_text("hlo").rstrip() + "\n", [x, w], [x @ w]
    )


def gemm(name: str, target: str, inputs: list[Array], outputs: list[Array], **config: Any) -> Files:
    """The first operands of an fp8 call are converted in the module, and its result back."""

    def shape(array: Array, element: str = "f32") -> str:
        return f"{element}[{','.join(map(str, array.shape))}]"

    narrow = "f8e4m3fn" if target.endswith("f8") else "f32"
    layout = config.pop("layout", "")
    config = {
        "alpha_real": 1,
        "beta": 0,
        "dot_dimension_numbers": {
            "lhs_contracting_dimensions": ["1"],
            "rhs_contracting_dimensions": ["0"],
        },
        **config,
    }
    lines = []
    for i, array in enumerate(inputs):
        lines.append(f"p{i} = {shape(array)} parameter({i})")
        lines.append(f"x{i} = {shape(array, narrow if i < 2 else 'f32')} convert(p{i})")
    results = [shape(outputs[0], narrow) + layout, *map(shape, outputs[1:])]
    lines.append(
        f"call = ({', '.join(results)}, s8[64]) "
        f"custom-call({', '.join(f'x{i}' for i in range(len(inputs)))}), "
        f'custom_call_target="__cublas${target}", '
        f"backend_config={json.dumps({'gemm_backend_config': config}, separators=(',', ':'))}"
    )
    for i, array in enumerate(outputs):
        lines.append(f"r{i} = {results[i]} get-tuple-element(call), index={i}")
        lines.append(f"y{i} = {shape(array)} convert(r{i})")
    names = ", ".join(f"y{i}" for i in range(len(outputs)))
    lines.append(f"ROOT all = ({', '.join(map(shape, outputs))}) tuple({names})")
    body = "".join(f"  {line}\n" for line in lines)
    text = f"HloModule {name}, is_scheduled=true\n\nENTRY main {{\n{body}}}\n"
    yield from folder(f"gemm/{name}", text, inputs, [each.astype(np.float32) for each in outputs])


def gemms() -> Files:
    a, b, c, bias = whole(4, 6), whole(6, 4, seed=1), whole(4, 4, seed=2), whole(4, seed=3)
    product = (a @ b).astype(np.float64)
    yield from gemm("alpha_beta", "gemm", [a, b, c], [2 * product - c], alpha_real=2, beta=-1)
    by_rows = np.maximum(product + bias[:, None], 0)
    yield from gemm(
        "column_major", "lt$matmul", [a, b, bias], [by_rows], epilogue="BIAS_RELU", layout="{0,1}"
    )
    x = product / 16 + bias / 4
    gelu = x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))
    yield from gemm(
        "gelu",
        "lt$matmul",
        [a, b, bias / 4],
        [gelu, x],
        epilogue="BIAS_GELU_AUX",
        alpha_real=1 / 16,
    )
    scales = [np.array(scale, np.float32) for scale in (2, 0.25, 64)]
    exact = product / 2 + bias
    saturated = np.clip(64 * exact, -448, 448).astype(ml_dtypes.float8_e4m3fn)
    yield from gemm(
        "fp8",
        "lt$matmul$f8",
        [a, b, *scales[:2], bias, scales[2]],
        [saturated, np.abs(exact).max()],
        epilogue="BIAS",
        damax_output=True,
    )


def emitted_files() -> dict[str, bytes]:
    with jax.enable_x64(False):
        return dict((*sharded(), *lapack(), *others(), *gemms()))
