"""Operands and attributes that several families of ops use."""

import math
from collections.abc import Iterator

import numpy as np

from .elements import I32, WIDTHS, Array, Element


def counting(*shape: int) -> Array:
    """Every element differs, so that any wrong move shows."""
    return I32(np.arange(1, math.prod(shape) + 1).reshape(shape))


def each_width(*shape: int) -> Iterator[tuple[str, Element, Array]]:
    return ((element.name, element, element.sample(*shape)) for element in WIDTHS)


def padding(*pairs: tuple[int, int]) -> Array:
    return np.array(pairs, np.int64)
