"""Rules from two JAX functions.

`sizes` finds which sizes of the examples can vary, `tracing` spells a function at some sizes, `formulas` explains the
numbers that differ between those spellings, `layers` adapts a function that is one layer, `arms` finds the forms to
match, and `text` writes the rule.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from .. import _native
from .._jax import supported_jax
from .._rules import Rules
from .._sources import Numerics, Rule
from .arms import arms_of
from .layers import layer_pairs
from .sizes import generalized
from .text import ATTRIBUTES, written
from .tracing import LAYERS, LITERAL_FORMS, ONE_LAYER, Pair, Traced


def replace(
    pattern: Callable[..., Any],
    replacement: Callable[..., Any],
    *examples: Any,
    numerics: Numerics = "rounding",
    name: str | None = None,
) -> Rule:
    """A rule that puts `replacement` wherever a program computes `pattern`, on arguments like `examples` of any size.

    `numerics` is how closely the two are said to agree, which `fuzz` holds them to.
    """
    jax = supported_jax()
    if numerics not in ATTRIBUTES:
        raise ValueError(f"numerics is exact, rounding or fast-math, not {numerics!r}")
    name = name or "replace_" + re.sub(r"[^A-Za-z0-9_]", "", getattr(pattern, "__name__", "function"))
    if not re.fullmatch(r"[a-z_][A-Za-z0-9_]*", name):
        raise ValueError(f"{name!r} cannot be the name of a rule")
    leaves, tree = jax.tree.flatten(examples)
    types = [jax.ShapeDtypeStruct(one.shape, one.dtype) for one in jax.eval_shape(lambda *all: all, *leaves)]

    def flat(function: Callable[..., Any]) -> Traced:
        return Traced(lambda *arrays: jax.tree.leaves(function(*jax.tree.unflatten(tree, arrays))))

    old, new = flat(pattern), flat(replacement)
    if old.results(types) != new.results(types):
        raise _native.Error(f"the pattern gives {old.results(types)}, and the replacement gives {new.results(types)}")
    example = new.module(types)
    pair = Pair(old, new, generalized([old, new], types))
    # Another spelling of a layer rounds differently, so an exact rule takes only the pattern's own ops.
    layered = [] if numerics == "exact" else layer_pairs(pair)
    arms = [arm for one in layered for arm in arms_of(one, [ONE_LAYER], numerics)]
    if not arms:
        arms = [arm for one in layered[:1] for arm in arms_of(one, [LAYERS], numerics)]
        arms += arms_of(pair, LITERAL_FORMS, numerics)
    if not arms:
        raise _native.Error(
            "no rule can match this pattern: it must compute each result from its arguments, use them all, "
            "and have no effect or complex constant"
        )
    rule = written(name, numerics, arms, is_sealed=False)
    built = [example, *(module.encode() for arm in arms if (module := arm.trace(arm.probes[0])))]
    return written(name, numerics, arms, is_sealed=True) if matches_again(rule, built) else rule


def matches_again(rule: Rule, replacements: list[bytes]) -> bool:
    runs = [Rules(rule), Rules(with_rules=rule), Rules(with_rules=rule, numerics="fast-math")]
    try:
        return any(rule.name in rules.rewrite(module, "text")[1] for rules in runs for module in replacements)
    except _native.CheckFailed:
        return True
