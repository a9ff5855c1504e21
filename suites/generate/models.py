"""Whole models, written in JAX and lowered to StableHLO. They hold no data: irgate generates it."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from .elements import E4M3FNUZ, F32, Array

Weights = Sequence[jax.Array]


@dataclass(frozen=True)
class Model:
    """`function` takes the inputs, then the weights. Only the types of both reach the text."""

    name: str
    description: str
    function: Callable[..., Any]
    inputs: list[Array]
    weights: list[Array]

    def text(self) -> str:
        lowered = jax.jit(self.function).lower(*self.inputs, *self.weights).as_text()
        module, signature, body = lowered.split("\n", 2)

        # The weights were arguments of @main: make them constants whose data is elided.
        constants = []
        for name, tensor in re.findall(r"(%arg\d+): (tensor<\w+>)", signature)[len(self.inputs) :]:
            signature = signature.replace(f", {name}: {tensor}", "")
            constants.append(
                f"    {name} = stablehlo.constant dense_resource<__elided__> : {tensor}"
            )
        return "\n".join([f"// {self.description}", module, signature, *constants, body])


class Data:
    """Seeded values that keep a model's activations near 1, for runs outside irgate."""

    def __init__(self) -> None:
        self.random = np.random.default_rng(0)

    def normal(self, *shape: int, deviation: float = 1) -> Array:
        return F32(self.random.normal(0, deviation, shape))

    def indices(self, limit: int, *shape: int) -> Array:
        return self.random.integers(0, limit, shape, np.int32)

    def dense(self, fan_in: int, fan_out: int) -> list[Array]:
        kernel = self.normal(fan_in, fan_out, deviation=fan_in**-0.5)
        return [kernel, self.normal(fan_out, deviation=0.02)]

    def normed(self, fan_in: int, fan_out: int) -> list[Array]:
        gain = F32(0.8 + self.normal(fan_out, deviation=0.02))
        return [*self.dense(fan_in, fan_out), gain, self.normal(fan_out, deviation=0.02)]


def softmax(scores: jax.Array) -> jax.Array:
    powers = jnp.exp(scores - scores.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def rows(table: jax.Array, indices: jax.Array) -> jax.Array:
    return table.at[indices].get(mode="promise_in_bounds", wrap_negative_indices=False)


LAYERS, FEED_FORWARDS, HEADS = 24, 4, 4
TOKENS, VOCABULARY, POSITIONS = 128, 30522, 512
WIDE, NARROW = 512, 128


@jax.jit
def encoder_layer(hidden: jax.Array, mask_bias: jax.Array, weights: Weights) -> jax.Array:
    remaining = iter(weights)

    def dense(x: jax.Array) -> jax.Array:
        return x @ next(remaining) + next(remaining)

    def no_norm(x: jax.Array) -> jax.Array:
        return x * next(remaining) + next(remaining)

    def heads(x: jax.Array) -> jax.Array:
        return x.reshape(TOKENS, HEADS, -1).transpose(1, 0, 2)

    narrowed = no_norm(dense(hidden))
    shared = no_norm(dense(hidden))
    query, key, value = heads(dense(shared)), heads(dense(shared)), heads(dense(hidden))
    scores = jnp.einsum("hqd,hkd->hqk", query, key) / math.sqrt(NARROW / HEADS) + mask_bias
    context = (softmax(scores) @ value).transpose(1, 0, 2).reshape(TOKENS, NARROW)
    x = no_norm(dense(context) + narrowed)
    for _ in range(FEED_FORWARDS):
        x = no_norm(dense(jnp.maximum(dense(x), 0)) + x)
    return no_norm(dense(x) + hidden)


def mobilebert(data: Data) -> Model:
    def layer_weights() -> list[Array]:
        weights = data.normed(WIDE, NARROW) + data.normed(WIDE, NARROW)
        weights += data.dense(NARROW, NARROW) + data.dense(NARROW, NARROW)
        weights += data.dense(WIDE, NARROW) + data.normed(NARROW, NARROW)
        for _ in range(FEED_FORWARDS):
            weights += data.dense(NARROW, WIDE) + data.normed(WIDE, NARROW)
        return weights + data.normed(NARROW, WIDE)

    def mobilebert(
        tokens: jax.Array, segments: jax.Array, mask: jax.Array, *weights: jax.Array
    ) -> tuple[jax.Array, jax.Array]:
        word_table, segment_table, position_table, kernel, bias, gain, shift, *encoder = weights
        *encoder, span_kernel, span_bias = encoder

        # Each token is embedded together with its two neighbours.
        words = rows(word_table, tokens)
        following = lax.pad(words[1:], np.float32(0), [(0, 1, 0), (0, 0, 0)])
        preceding = lax.pad(words[:-1], np.float32(0), [(1, 0, 0), (0, 0, 0)])
        hidden = jnp.concatenate([following, words, preceding], 1) @ kernel + bias
        hidden = (hidden + rows(segment_table, segments) + position_table[:TOKENS]) * gain + shift

        mask_bias = (1 - mask.astype(jnp.float32)) * -10000
        step = len(encoder) // LAYERS
        for start in range(0, len(encoder), step):
            hidden = encoder_layer(hidden, mask_bias, encoder[start : start + step])
        logits = hidden @ span_kernel + span_bias
        return logits[:, 0], logits[:, 1]

    inputs = [
        data.indices(VOCABULARY, TOKENS),
        data.indices(2, TOKENS),
        data.indices(4, TOKENS) > 0,
    ]
    weights = [data.normal(VOCABULARY, NARROW), data.normal(2, WIDE), data.normal(POSITIONS, WIDE)]
    weights += data.normed(3 * NARROW, WIDE)
    weights += [weight for _ in range(LAYERS) for weight in layer_weights()]
    weights += data.dense(WIDE, 2)
    description = f"MobileBERT for question answering: {LAYERS} layers, {TOKENS} tokens."
    return Model("mobilebert", description, mobilebert, inputs, weights)


def sampled_softmax_step(data: Data) -> Model:
    vocabulary, width, batch, noise = 8192, 128, 512, 500

    def loss(table: jax.Array, users: jax.Array, items: jax.Array, others: jax.Array) -> jax.Array:
        queries = rows(table, users)
        positive = (queries * rows(table, items)).sum(1, keepdims=True)
        logits = jnp.concatenate([positive, queries @ rows(table, others).T], 1) / math.sqrt(width)
        return (jax.nn.logsumexp(logits, 1) - logits[:, 0]).mean()

    def sampled_softmax_step(table: jax.Array, *indices: jax.Array) -> tuple[jax.Array, jax.Array]:
        value, gradient = jax.value_and_grad(loss)(table, *indices)
        return value, table - batch / 8 * gradient

    inputs = [data.normal(vocabulary, width)]
    inputs += [data.indices(vocabulary, count) for count in (batch, batch, noise)]
    description = "A step of gradient descent on an embedding table, with a sampled softmax loss."
    return Model("sampled_softmax_step", description, sampled_softmax_step, inputs, [])


def linear_loop(data: Data) -> Model:
    steps, width = 1000, 20

    def linear_loop(kernel: jax.Array, bias: jax.Array, drive: jax.Array) -> Any:
        # The mean depends on every step, where the state soon forgets the early ones.
        def step(index: jax.Array, carry: tuple[jax.Array, jax.Array]) -> Any:
            state, total = carry
            row = lax.dynamic_index_in_dim(drive, index, 0, False, allow_negative_indices=False)
            state = jnp.tanh(0.5 * state @ kernel + bias + row)
            return state, total + state

        zeros = jnp.zeros(width, jnp.float32)
        state, total = lax.fori_loop(np.int32(0), np.int32(steps), step, (zeros, zeros))
        return state, total / steps

    inputs = [*data.dense(width, width), data.normal(steps, width)]
    description = f"A small linear layer in a loop of {steps} steps, where overhead is everything."
    return Model("linear_loop", description, linear_loop, inputs, [])


def attention_fp8(data: Data) -> Model:
    heads, length, depth = 8, 256, 128

    def attention_fp8(query: jax.Array, key: jax.Array, value: jax.Array) -> jax.Array:
        scores = jnp.einsum("hqd,hkd->hqk", query, key, preferred_element_type=jnp.float32)
        causal = jnp.tri(length, dtype=bool)
        scores = jnp.where(causal, scores / math.sqrt(depth), np.float32(-np.inf))
        return softmax(scores) @ value.astype(jnp.float32)

    inputs = [E4M3FNUZ(data.normal(heads, length, depth)) for _ in range(3)]
    description = f"Causal attention on fp8 with sums in f32: {heads} heads, {length} tokens."
    return Model("attention_fp8", description, attention_fp8, inputs, [])


def models() -> list[Model]:
    builders = (mobilebert, sampled_softmax_step, linear_loop, attention_fp8)
    return [build(Data()) for build in builders]
