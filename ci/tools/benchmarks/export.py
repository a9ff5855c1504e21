"""Writes the benchmark's own programs. It needs JAX, so it runs in the xla backend's Python.

Usage: python export.py FOLDER
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

Array = Any
HEAD = 64


def tensor(*shape: int, element: str = "float32") -> Array:
    return jax.ShapeDtypeStruct(shape, element)


def layer_norm(x: Array, gain: Array) -> Array:
    centred = x - x.mean(-1, keepdims=True)
    return centred * lax.rsqrt((centred * centred).mean(-1, keepdims=True) + 1e-5) * gain


def layer_weights(width: int) -> list[Array]:
    matrices = [(width, 3 * width), (width, width), (width, 4 * width), (4 * width, width)]
    return [tensor(width), tensor(width), *(tensor(*shape) for shape in matrices)]


def split_heads(x: Array) -> list[Array]:
    parts = x.reshape(len(x), 3, -1, HEAD).transpose(1, 2, 0, 3)
    return [parts[0], parts[1], parts[2]]


def attend(queries: Array, keys: Array, values: Array, mask: Array = 0) -> Array:
    weights = jax.nn.softmax(jnp.einsum("htd,hsd->hts", queries, keys) / HEAD**0.5 + mask)
    return jnp.einsum("hts,hsd->thd", weights, values).reshape(queries.shape[1], -1)


def encoder(x: Array, layers: list[list[Array]]) -> Array:
    for first_gain, second_gain, inward, outward, up, down in layers:
        x += attend(*split_heads(layer_norm(x, first_gain) @ inward)) @ outward
        x += jax.nn.gelu(layer_norm(x, second_gain) @ up, approximate=False) @ down
    return x


def decode_step(token: Array, place: Array, table: Array, layers: Array, caches: Array) -> Array:
    x, updated = table[token], []
    for (first_gain, second_gain, inward, outward, up, down), cache in zip(
        layers, caches, strict=True
    ):
        query, *fresh = split_heads(layer_norm(x, first_gain) @ inward)
        keys, values = (
            lax.dynamic_update_slice(old, new, (0, place, 0))
            for old, new in zip(cache, fresh, strict=True)
        )
        mask = jnp.where(jnp.arange(keys.shape[1]) <= place, 0, -1e9)
        x += attend(query, keys, values, mask) @ outward
        x += jax.nn.gelu(layer_norm(x, second_gain) @ up) @ down
        updated += [keys, values]
    return x @ table.T, updated


def embedding_gradient(table: Array, tokens: Array, targets: Array) -> Array:
    return jax.grad(lambda table: (jnp.tanh(table[tokens]) * targets).sum())(table)


def pooling(x: Array) -> Array:
    padding = ((0, 0), (0, 0), (1, 1), (1, 1))
    peaks = lax.reduce_window(x, -jnp.inf, lax.max, (1, 1, 3, 3), (1, 1, 2, 2), padding)
    return peaks, lax.reduce_window(x, 0.0, lax.add, (1, 1, 2, 2), (1, 1, 2, 2), "VALID") / 4


def pendulum(start: Array) -> Array:
    def slope(y: Array) -> Array:
        return jnp.stack([y[1], -jnp.sin(y[0]) - 0.1 * y[1]])

    def step(y: Array, _: None) -> Array:
        first = slope(y)
        second = slope(y + 0.005 * first)
        third = slope(y + 0.005 * second)
        y += 0.01 / 6 * (first + 2 * second + 2 * third + slope(y + 0.01 * third))
        return y, y

    return lax.scan(step, start, length=1000)[1]


PROGRAMS: dict[str, tuple[Callable[..., Array], list[Array]]] = {
    "encoder": (encoder, [tensor(1500, 384), [layer_weights(384)] * 5]),
    "decode_step": (
        decode_step,
        [
            tensor(1, element="int32"),
            tensor(element="int32"),
            tensor(50257, 768),
            [layer_weights(768)] * 6,
            [[tensor(12, 128, HEAD)] * 2] * 6,
        ],
    ),
    "embedding_gradient": (
        embedding_gradient,
        [tensor(32000, 256), tensor(16, 256, element="int32"), tensor(16, 256, 256)],
    ),
    "argmax": (lambda x: x.argmax(-1), [tensor(64, 50257)]),
    "nchw_pooling": (pooling, [tensor(8, 64, 112, 112)]),
    "exact_gelu": (lambda x: jax.nn.gelu(x, approximate=False), [tensor(1024, 3072)]),
    "pendulum": (pendulum, [tensor(2)]),
}


def main() -> None:
    jax.config.update("jax_traceback_in_locations_limit", 0)
    for name, (function, arguments) in PROGRAMS.items():
        text = jax.jit(function).lower(*arguments).as_text()
        (Path(sys.argv[1]) / f"{name}.mlir").write_text(text)


if __name__ == "__main__":
    main()
