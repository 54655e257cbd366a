"""Families of JAX programs that compute the same in different forms, each at several sizes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import reduce
from itertools import product
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import lax

Array = Any


class Family(NamedTuple):
    name: str
    shapes: list[tuple[int, ...]]
    forms: list[Callable[..., Any]]


def total(terms: list[Array]) -> Array:
    return reduce(jnp.add, terms)


def products() -> Iterator[Family]:
    for m, k, n in [(32, 32, 8), (64, 512, 1), (384, 16, 384), (640, 640, 4), (200, 200, 200), (16, 900, 900)]:
        yield Family("chain", [(m, k), (k, m), (m, n)], [lambda a, b, c: a @ b @ c, lambda a, b, c: a @ (b @ c)])
        yield Family("scale", [(m, k), (k, n), (m, 1)], [lambda a, b, s: (a * s) @ b, lambda a, b, s: (a @ b) * s])
        yield Family("transposed", [(m, k), (k, n), (n, m)], [
            lambda a, b, c: (a @ b).T + c, lambda a, b, c: b.T @ a.T + c])
        yield Family("joined", [(m, k), (m, k), (2 * k, n)], [
            lambda a, b, w: jnp.concatenate([a, b], 1) @ w, lambda a, b, w: a @ w[:len(w) // 2] + b @ w[len(w) // 2:]])
    for batch, n in [(50_000, 2), (20_000, 4), (3_000, 8), (600, 6), (200_000, 3), (9_000, 5)]:
        yield Family("tiny", [(batch, n, n), (batch, n)], [
            lambda a, v: jnp.einsum("bij,bj->bi", a, v), lambda a, v: (a * v[:, None]).sum(2),
            lambda a, v: total([a[:, :, j] * v[:, j, None] for j in range(v.shape[1])])])


def sums() -> Iterator[Family]:
    for m, n in [(16, 32), (64, 64), (40, 700), (2_000, 48), (900, 900), (6_000, 300)]:
        yield Family("row sums", [(m, n)], [lambda x: x.sum(1), lambda x: x @ jnp.ones(x.shape[1])])
        yield Family("column sums", [(m, n)], [lambda x: (x * 3).sum(0), lambda x: x.sum(0) * 3])
        yield Family("inner", [(m, n), (m, n)], [
            lambda a, b: ((a + 1) * b).sum(1), lambda a, b: jnp.einsum("ij,ij->i", a + 1, b)])
    for m, n in [(40, 40), (100, 3), (600, 2), (200, 90), (400, 20), (500, 4), (320, 100), (700, 24)]:
        yield Family("pairs", [(m, n), (m, n)], [
            lambda x, y: ((x[:, None] - y) ** 2).sum(2), lambda x, y: (x[:, None] - y) ** 2 @ jnp.ones(x.shape[1]),
            lambda x, y: jnp.einsum("ijk,ijk->ij", *[x[:, None] - y] * 2),
            lambda x, y: (x * x).sum(1)[:, None] + (y * y).sum(1) - 2 * x @ y.T])
    for m, n in [(24, 24), (100, 400), (700, 60), (1500, 8)]:
        yield Family("running", [(m, n)], [lambda x: jnp.cumsum(x, 0), lambda x: jnp.tri(len(x)) @ x])


def repeated(step: Callable[..., Array]) -> Callable[..., Array]:
    return lambda x, *others: reduce(lambda y, _: step(y, *others), range(60), x)


def launches() -> Iterator[Family]:
    """Long chains of small kernels, whose time is mostly that of starting them."""
    for m, n in [(4, 8), (16, 16), (32, 24), (48, 64)]:
        yield Family("small means", [(m, n)], [
            repeated(lambda x: x - x.sum(1, keepdims=True) / 99),
            repeated(lambda x: x - (x @ jnp.ones(x.shape[1]))[:, None] / 99)])
        yield Family("small layers", [(m, n), (n, n), (n, n)], [
            repeated(lambda x, a, b: jnp.tanh(x @ a + x @ b)), repeated(lambda x, a, b: jnp.tanh(x @ (a + b)))])
        yield Family("small turns", [(m, n), (n, n)], [
            repeated(lambda x, w: jnp.tanh(jnp.concatenate([x[:, 1:], x[:, :1]], 1) @ w)),
            repeated(lambda x, w: jnp.tanh(x @ jnp.concatenate([w[-1:], w[:-1]])))])


def elementwise() -> Iterator[Family]:
    for n in [500, 20_000, 300_000, 2_000_000]:
        yield Family("power", [(n,)], [lambda x: x ** 5.0, lambda x: (x * x) * (x * x) * x])
        yield Family("quotient", [(n,), (n,)], [
            lambda x, s: total([(x + k) / (s + k) + (x - k) / (s + k) for k in range(1, 7)]),
            lambda x, s: total([((x + k) + (x - k)) / (s + k) for k in range(1, 7)])])
        yield Family("polynomial", [(n,)], [
            lambda x: total([x ** k * (k + 0.5) for k in range(1, 9)]),
            lambda x: reduce(lambda y, k: (y + k + 0.5) * x, range(8, 0, -1), 0 * x)])
        yield Family("function", [(n,)], [
            lambda x: total([jnp.exp(x + k) for k in range(1, 7)]),
            lambda x: jnp.exp(x) * total([jnp.exp(k) for k in range(1, 7)])])
    for m, n in [(60, 50), (300, 500), (1000, 900), (40, 9_000)]:
        yield Family("turned", [(m, n), (n, m), (n, m)], [
            lambda a, b, c: a.T * (b + c), lambda a, b, c: ((b + c).T * a).T])


def depthwise(x: Array, w: Array) -> Array:
    numbers = ("NHWC", "HWIO", "NHWC")
    return lax.conv_general_dilated(x, w, (1, 1), "VALID", dimension_numbers=numbers, feature_group_count=x.shape[3])


def shifted(x: Array, w: Array) -> Array:
    k, n = len(w), x.shape[1] - len(w) + 1
    return total([x[:, i:i + n, j:j + n] * w[i, j, 0] for i, j in product(range(k), repeat=2)])


def dense(x: Array, w: Array) -> Array:
    return lax.conv_general_dilated(x, w, (1, 1), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC"))


def by_patches(x: Array, w: Array) -> Array:
    n, padded = x.shape[1], jnp.pad(x, ((0, 0), (1, 1), (1, 1), (0, 0)))
    patches = jnp.concatenate([padded[:, i:i + n, j:j + n] for i, j in product(range(3), repeat=2)], 3)
    return patches @ w.reshape(-1, w.shape[3])


def pool(x: Array) -> Array:
    return lax.reduce_window(x, -jnp.inf, lax.max, (2, 2, 1), (2, 2, 1), "VALID")


def pool_by_slices(x: Array) -> Array:
    quads = x.reshape(len(x) // 2, 2, -1, 2, x.shape[2])
    return reduce(jnp.maximum, [quads[:, i, :, j] for i, j in product(range(2), repeat=2)])


def pool_gradient_by_masks(x: Array) -> Array:
    quads = x.reshape(len(x) // 2, 2, -1, 2, x.shape[2])
    most = pool_by_slices(x)[:, None, :, None]
    return jnp.where(quads == most, 2 * most, 0).reshape(x.shape)


def windows() -> Iterator[Family]:
    for n, k, c in [(12, 3, 16), (300, 3, 1), (120, 5, 1), (40, 3, 96), (20, 7, 32), (64, 2, 8)]:
        yield Family("depthwise", [(1, n, n, c), (k, k, 1, c)], [depthwise, shifted])
    for batch, n, c, o in [(4, 40, 1, 12), (1, 100, 3, 16), (2, 14, 6, 12), (1, 200, 2, 4), (3, 9, 4, 40),
                           (8, 3, 96, 96), (2, 7, 256, 256), (3, 5, 40, 40), (1, 3, 48, 48), (1, 12, 24, 24), (1, 6, 12, 20)]:
        yield Family("dense", [(batch, n, n, c), (3, 3, c, o)], [dense, by_patches])
    for n, c in [(16, 8), (48, 24), (100, 64), (300, 4)]:
        yield Family("pool", [(n, n, c)], [pool, pool_by_slices])
        yield Family("pool gradient", [(n, n, c)], [jax.grad(lambda x: (pool(x) ** 2).sum()), pool_gradient_by_masks])


def selections() -> Iterator[Family]:
    def ids(x: Array, count: int) -> Array:
        return (x * count / 2).astype(jnp.int32)

    for m, n in [(16, 64), (300, 40), (60, 1024), (900, 512)]:
        yield Family("least", [(m, n)], [lambda x: jnp.sort(x)[:, :4], lambda x: -lax.top_k(-x, 4)[0]])
        yield Family("spectrum", [(m, n)], [
            lambda x: jnp.fft.fft(x)[:, :x.shape[1] // 2].real, lambda x: jnp.fft.rfft(x)[:, :-1].real])
        yield Family("lookup", [(m,), (n, 32)], [
            lambda x, t: jax.nn.one_hot(ids(x, len(t)), len(t)) @ t,
            lambda x, t: t.at[ids(x, len(t))].get(mode="clip")])
        yield Family("segments", [(m,), (m, 8), (n,)], [
            lambda x, v, bins: jax.nn.one_hot(ids(x, len(bins)), len(bins)).T @ v + bins[:, None],
            lambda x, v, bins: jax.ops.segment_sum(v, ids(x, len(bins)), len(bins)) + bins[:, None]])


FAMILIES = [*products(), *sums(), *launches(), *elementwise(), *windows(), *selections()]
