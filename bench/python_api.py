"""Time the Python package beside `jax.jit`: the cost of a call, and what `tune` keeps. It needs JAX and rewright."""

from __future__ import annotations

import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import rewright


def normal(*shape: int) -> Any:
    return jax.random.normal(jax.random.key(sum(shape)), shape)


def gp_variance(k: Any, a: Any) -> Any:
    return jnp.diag(k.T @ a @ k)


def householder(v: Any, a: Any) -> Any:
    return (jnp.eye(len(v)) - 2 * jnp.outer(v, v)) @ a


def low_rank(u: Any, v: Any, x: Any) -> Any:
    return (u @ v) @ x


def nearest(x: Any, y: Any) -> Any:
    return jnp.argsort(((x[:, None] - y[None]) ** 2).sum(-1), axis=1)[:, :5]


def one_hot_loss(logits: Any, labels: Any) -> Any:
    return -(jax.nn.one_hot(labels, logits.shape[1]) * jax.nn.log_softmax(logits)).sum()


def dense(x: Any, w: Any) -> Any:
    return jnp.tanh(x @ w)


PROGRAMS: list[tuple[Callable[..., Any], tuple[Any, ...]]] = [
    (gp_variance, (normal(128, 1024), normal(128, 128))),
    (householder, (normal(512), normal(512, 512))),
    (low_rank, (normal(1024, 8), normal(8, 1024), normal(1024, 16))),
    (nearest, (normal(128, 16), normal(1024, 16))),
    (one_hot_loss, (normal(256, 2048), jnp.arange(256))),
    (dense, (normal(256, 256), normal(256, 256))),
]


def speed_up(before: Callable[..., Any], after: Callable[..., Any], args: tuple[Any, ...], rounds: int) -> float:
    def seconds(function: Callable[..., Any]) -> float:
        jax.block_until_ready(function(*args))
        started = time.perf_counter()
        jax.block_until_ready(function(*args))
        return time.perf_counter() - started

    return statistics.median(seconds(before) / seconds(after) for _ in range(rounds))


def main() -> int:
    def add_one(leaves: list[Any]) -> list[Any]:
        return [leaf + 1 for leaf in leaves]

    cost = 1 / speed_up(jax.jit(add_one), rewright.jit(add_one), ([jnp.ones(2) * i for i in range(1000)],), 100)
    print(f"a call with 1,000 leaves takes {cost:.2f} of the time under jax.jit")
    gains = []
    for function, args in PROGRAMS:
        tuned = rewright.tune(function, *args, numerics="fast-math")
        gains.append(speed_up(jax.jit(function), tuned, args, 41))
        untuned = speed_up(jax.jit(function), rewright.jit(function, driver="egraph", numerics="fast-math"), args, 41)
        print(
            f"{function.__name__}: x{gains[-1]:.2f} with {tuned.chosen}; x{untuned:.2f} with the e-graph and no tuning"
        )
    print(f"the worst speed-up after tune is x{min(gains):.2f}")
    return int(cost > 1.1 or min(gains) < 0.95)


if __name__ == "__main__":
    sys.exit(main())
