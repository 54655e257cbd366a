"""Choosing between a function and its rewrites by timing them."""

from __future__ import annotations

import statistics
import time
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ._jax import supported_jax
from ._jit import jit
from ._rules import Rules
from ._sources import Options, Sources

ORIGINAL = "original"
CANDIDATES: dict[str, Options] = {
    "greedy": {"driver": "greedy"},
    "egraph": {"driver": "egraph"},
    "egraph without a target": {"driver": "egraph", "target": "none"},
}
FEWEST_ROUNDS, MOST_ROUNDS = 9, 200
SECONDS_OF_A_SAMPLE = 0.002
LEAST_GAIN, LEAST_SHARE_OF_ROUNDS = 1.03, 0.75
"""A candidate must be this much faster than the original, and faster in this share of the rounds. Less is noise."""


@dataclass(frozen=True, repr=False)
class Tuned:
    """The fastest form of a function. It is called, and has attributes, as that jitted function does."""

    function: Any
    chosen: str
    times: Mapping[str, float]
    """The median seconds of a call, for `original` and each candidate."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "function"), name)

    def __hash__(self) -> int:
        return hash(self.function)

    def __repr__(self) -> str:
        width = max(map(len, self.times))
        return "\n".join(
            f"{name:{width}}  {seconds * 1e3:10.3f} ms  x{self.times[ORIGINAL] / seconds:.2f}"
            + ("  chosen" if name == self.chosen else "")
            for name, seconds in self.times.items()
        )


def tune(
    function: Callable[..., Any], *args: Any, rules: Rules | Sources = "optimize", seconds: float = 1.0, **options: Any
) -> Tuned:
    """Time `function` and a few rewrites of it on these arguments, for about so many `seconds`, and keep the fastest.

    The options are those of `jit`. A candidate that contradicts one of them is left out.
    """
    jax = supported_jax()
    original = jax.jit(function, **{name: v for name, v in options.items() if name not in Options.__annotations__})
    original.rewrites = Counter()
    functions, programs = {ORIGINAL: original}, []
    for name, own in CANDIDATES.items():
        if all(options.get(option, value) == value for option, value in own.items()):
            candidate = jit(function, rules, **options | own)
            program = candidate.lower(*args).as_text()
            if candidate.rewrites and program not in programs:
                functions[name] = candidate
                programs.append(program)

    donates = any(one.donated for one in jax.tree.leaves(original.lower(*args).args_info))
    samples = race({name: timer(jax, one, args, donates) for name, one in functions.items()}, seconds)
    times = {name: statistics.median(own) for name, own in samples.items()}

    def is_better(name: str) -> bool:
        gains = [before / after for before, after in zip(samples[ORIGINAL], samples[name], strict=True)]
        wins = sum(gain > 1 for gain in gains)
        return statistics.median(gains) >= LEAST_GAIN and wins >= LEAST_SHARE_OF_ROUNDS * len(gains)

    chosen = min(filter(is_better, times), key=times.__getitem__, default=ORIGINAL)
    return Tuned(functions[chosen], chosen, times)


def timer(jax: Any, function: Any, args: tuple[Any, ...], donates: bool) -> Callable[[], float]:
    """Compiles `function`, and gives what measures the seconds of one call."""

    def once() -> float:
        # A donated buffer serves once, and the caller keeps theirs.
        own = jax.tree.map(lambda x: x.copy() if isinstance(x, jax.Array) else x, args) if donates else args
        jax.block_until_ready(own)
        started = time.perf_counter()
        jax.block_until_ready(function(*own))
        return time.perf_counter() - started

    once()
    calls = max(1, int(SECONDS_OF_A_SAMPLE / once()))
    return lambda: statistics.fmean(once() for _ in range(calls))


def race(timers: Mapping[str, Callable[[], float]], seconds: float) -> dict[str, list[float]]:
    """All take turns, in an order that rotates, so that a busy spell slows each alike."""
    names, deadline = list(timers), time.perf_counter() + seconds
    samples: dict[str, list[float]] = {name: [] for name in names}
    for turn in range(MOST_ROUNDS):
        if turn >= FEWEST_ROUNDS and time.perf_counter() > deadline:
            break
        first = turn % len(names)
        for name in names[first:] + names[:first]:
            samples[name].append(timers[name]())
    return samples
