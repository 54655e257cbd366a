"""Adapts a pattern that is one layer of a network to the layout and the ranks in which models have that layer."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .sizes import Shape, Signature, Variable
from .tracing import LAYERS, Pair, rules_for

MOST_RANK = 4
MOVES = ("stablehlo.transpose", "stablehlo.reshape")


@dataclass(frozen=True)
class Move:
    """Each axis of the result is an axis of the operand, or `None` for a new one of size 1. The others have size 1."""

    sources: tuple[int | None, ...]
    rank: int

    def inverse(self) -> Move:
        sources = tuple(self.sources.index(axis) if axis in self.sources else None for axis in range(self.rank))
        return Move(sources, len(self.sources))

    def then(self, other: Move) -> Move:
        return Move(tuple(None if axis is None else self.sources[axis] for axis in other.sources), self.rank)

    def of_shape(self, shape: Shape) -> Shape:
        return tuple(1 if axis is None else shape[axis] for axis in self.sources)

    def of_array(self, array: Any) -> Any:
        kept = [axis for axis in self.sources if axis is not None]
        moved = array.transpose(kept + [axis for axis in range(self.rank) if axis not in kept])
        return moved.reshape(self.of_shape(array.shape))


def layer_pairs(pair: Pair) -> list[Pair]:
    """Nothing if the pattern has no layer in it."""
    types = pair.signature.types(next(pair.signature.families())[0])
    if not pair.pattern.accepts(types):
        types = pair.signature.types(pair.signature.example)
    module = rules_for(LAYERS).rewrite(pair.pattern.module(types), "generic")[0]
    if b'"nn.' not in module:
        return []
    bare = without_moves(pair, module)
    # Attention has one rank in normal form.
    return [bare] if b'"nn.attention"' in module else [bare, *other_ranks(bare)]


def move_of(op: Any) -> Move | None:
    if op.operation.name not in MOVES:
        return None
    before, after = op.operands[0].type.shape, op.results[0].type.shape
    if op.operation.name == MOVES[0]:
        return Move(tuple(op.attributes["permutation"]), len(before))
    wide = [axis for axis, size in enumerate(before) if size != 1]
    if [before[axis] for axis in wide] != [size for size in after if size != 1]:
        return None
    return Move(tuple(None if size == 1 else wide.pop(0) for size in after), len(before))


def without_moves(pair: Pair, module: bytes) -> Pair:
    """The pair on the layer's own operands and results. A model has other transposes around the layer, or none."""
    from jax.extend.mlir import ir
    from jax.interpreters.mlir import make_ir_context

    def still(value: Any) -> Move:
        return Move(tuple(range(value.type.rank)), value.type.rank)

    def after(value: Any) -> Move:
        users = [use.owner for use in value.uses]
        move = move_of(users[0]) if len(users) == 1 else None
        return move.then(after(users[0].results[0])) if move else still(value)

    def before(value: Any) -> Move:
        move = None if isinstance(value.owner, ir.Block) else move_of(value.owner)
        return before(value.owner.operands[0]).then(move) if move else still(value)

    with make_ir_context():
        parsed = ir.Module.parse(module)
        body = ir.SymbolTable(parsed.operation)["main"].regions[0].blocks[0]
        inward = [after(argument) for argument in body.arguments]
        outward = [before(result) for result in list(body.operations)[-1].operands]

    def adapt(function: Callable[..., list[Any]]) -> Callable[..., list[Any]]:
        def adapted(*arrays: Any) -> list[Any]:
            results = function(*(move.inverse().of_array(one) for move, one in zip(inward, arrays, strict=True)))
            return [move.inverse().of_array(one) for move, one in zip(outward, results, strict=True)]

        return adapted

    old = pair.signature
    shapes = tuple(move.of_shape(shape) for move, shape in zip(inward, old.shapes, strict=True))
    return pair.adapted(adapt, Signature(shapes, old.dtypes, old.example))


def other_ranks(pair: Pair) -> list[Pair]:
    """With more or fewer leading axes on the first argument, which the functions need know nothing of."""
    import jax

    def mapped(pair: Pair) -> Pair:
        (first, *rest), example = pair.signature.shapes, pair.signature.example
        signature = Signature(((Variable(len(example)), *first), *rest), pair.signature.dtypes, (*example, 2))
        return pair.adapted(lambda function: jax.vmap(function, (0, *[None] * len(rest))), signature)

    def unbatched(pair: Pair) -> Pair:
        (first, *rest), example = pair.signature.shapes, pair.signature.example

        def adapt(function: Callable[..., list[Any]]) -> Callable[..., list[Any]]:
            return lambda x, *others: [one.reshape(one.shape[1:]) for one in function(x.reshape(1, *x.shape), *others)]

        return pair.adapted(adapt, Signature((first[1:], *rest), pair.signature.dtypes, example))

    found, higher, lower = [], pair, pair
    while len(higher.signature.shapes[0]) < MOST_RANK:
        found.append(higher := mapped(higher))
    while len(lower.signature.shapes[0]) > 2:
        found.append(lower := unbatched(lower))
    return found
