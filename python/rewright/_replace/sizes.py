"""Which sizes of a function's arguments can vary, and which of them together."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .tracing import Traced

Sizes = tuple[int, ...]
"""A value for each variable."""
Axis = tuple[int, int]
"""An argument, and an axis of it."""

PRIMES = (3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59)
LARGE_PRIMES = (101, 103, 107, 109, 113, 127, 131, 137)
PROBES = 4
MOST_TRIALS = 200


@dataclass(frozen=True)
class Variable:
    index: int

    def __str__(self) -> str:
        return f"n{self.index}"


Shape = tuple[int | Variable, ...]


@dataclass(frozen=True)
class Signature:
    shapes: tuple[Shape, ...]
    dtypes: tuple[Any, ...]
    example: Sizes

    def types(self, sizes: Sizes) -> list[Any]:
        import jax

        shapes = [[sizes[one.index] if isinstance(one, Variable) else one for one in shape] for shape in self.shapes]
        return [jax.ShapeDtypeStruct(shape, dtype) for shape, dtype in zip(shapes, self.dtypes, strict=True)]

    def families(self) -> Iterator[list[Sizes]]:
        """Lists of sizes at which a function may well have one form. Powers of two and ones often give other forms."""
        variables, probes = range(len(self.example)), range(PROBES)

        def turn(variable: int, probe: int, count: int) -> int:
            return (variable * (2 * probe + 1) + probe * (probe + 2)) % count

        odd = [tuple(max(2, self.example[v]) * PRIMES[turn(v, p, len(PRIMES))] for v in variables) for p in probes]
        yield odd
        yield [tuple(4 << turn(v, p, 7) for v in variables) for p in probes]
        yield [tuple(4 << 2 * turn(v, p, 5) for v in variables) for p in probes]
        for ones in ({0}, {v for v in variables if self.example[v] == 1}):
            yield [tuple(1 if v in ones else sizes[v] for v in variables) for sizes in odd]
        yield [self.example]


def generalized(functions: Sequence[Traced], examples: Sequence[Any]) -> Signature:
    """Sizes that are equal in the examples are one variable only if a function needs that."""
    import jax

    shapes: list[list[int | Variable]] = [list(one.shape) for one in examples]
    values: list[int] = []
    tried: dict[Axis, int] = {}

    def accepts(sizes: dict[Axis, int]) -> bool:
        changed = [[sizes.get((at, i), size) for i, size in enumerate(one.shape)] for at, one in enumerate(examples)]
        types = [jax.ShapeDtypeStruct(shape, one.dtype) for shape, one in zip(changed, examples, strict=True)]
        return all(function.accepts(types) for function in functions)

    axes = [(at, axis) for at, one in enumerate(examples) for axis in range(len(one.shape))]
    for size in dict.fromkeys(size for one in examples for size in one.shape if size):
        left = [(at, axis) for at, axis in axes if examples[at].shape[axis] == size]
        while left:
            # Sizes of 1 broadcast, so any one of them alone would seem free.
            counts = range(len(left), 0, -1) if size == 1 else [*range(1, min(len(left), 5)), len(left)]
            groups = itertools.chain.from_iterable(itertools.combinations(left, count) for count in counts)
            candidates = [*itertools.islice(groups, MOST_TRIALS), tuple(left)]
            # A multiple comes second, or heads that are one size would pass for groups of another.
            others = (LARGE_PRIMES[len(values) % len(LARGE_PRIMES)], size * PRIMES[len(values) % len(PRIMES)])
            trials = (dict.fromkeys(group, other) for other in others for group in candidates)
            group = next((trial for trial in trials if accepts(tried | trial)), None)
            if group is None:
                break
            for at, axis in group:
                shapes[at][axis] = Variable(len(values))
            values.append(size)
            tried |= group
            left = [axis for axis in left if axis not in group]

    # The first variable is most often the batch.
    order = list(dict.fromkeys(one.index for shape in shapes for one in shape if isinstance(one, Variable)))
    renamed = (
        tuple(Variable(order.index(one.index)) if isinstance(one, Variable) else one for one in s) for s in shapes
    )
    return Signature(tuple(renamed), tuple(one.dtype for one in examples), tuple(values[index] for index in order))
