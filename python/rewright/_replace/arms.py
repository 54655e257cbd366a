"""One arm for each form that a pattern takes."""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Sequence
from typing import Any

from .._native import Error
from .._rules import Rules
from .._sources import Numerics
from .formulas import Formula, Template, fitted
from .sizes import Sizes, Variable
from .tracing import INLINED, LAYERS, ONE_LAYER, Form, Pair

MOST_TESTED_ELEMENTS = 4096


class Arm:
    """Matches the pattern in one form, at the sizes that `probes` stand for."""

    def __init__(self, pair: Pair, forms: Sequence[Form], template: Template, probes: list[Sizes], exact: bool) -> None:
        self.pair, self.forms, self.template, self.probes = pair, forms, template, probes
        self.names = [f"x{index}" for index in range(len(pair.signature.shapes))]
        self.is_on_layers = INLINED not in forms
        self.trace = functools.cache(self._trace)
        varying = [index for index, column in enumerate(zip(*probes, strict=True)) if len(set(column)) > 1]
        seen = {one.index for shape in pair.signature.shapes for one in shape if isinstance(one, Variable)}
        self.sizes = [str(Variable(i) if i in varying and i in seen else size) for i, size in enumerate(probes[0])]
        self.pattern, self.guard = self._condition(exact)

    def _condition(self, exact: bool) -> tuple[str, str]:
        checks: list[str] = []

        def spell(formula: Formula) -> str:
            if formula.is_constant or formula.text in self.sizes:
                return formula.text
            name = f"k{len(checks)}"
            if not formula.is_float:
                checks.append(f"{name}.int() == {formula.text}")
            elif exact:
                checks.append(f"{name} == ({formula.text}).to({name}.type)")
            else:
                checks.append(f"({name}.float() / ({formula.text}) - 1.0).abs() <= {self.template.tolerance!r}")
            return name

        pattern, *clauses = self.template.filled(spell).split("\n")
        signature, typed = self.pair.signature, []
        for name, shape, dtype in zip(self.names, signature.shapes, signature.dtypes, strict=True):
            sizes = ", ".join(self.sizes[one.index] if isinstance(one, Variable) else str(one) for one in shape)
            typed.append(f"let tensor([{sizes}], {element(dtype)}) = {name}.type")
        typed.append(f"[{', '.join(self.names)}].all(|x| x.is_static())")
        return pattern, " && ".join(typed + clauses + checks)

    def _trace(self, sizes: Sizes) -> str | None:
        """The replacement, if the pattern does have this form at these sizes, and the replacement takes them."""
        types = self.pair.signature.types(sizes)
        if not self.spelled(sizes) or not self.pair.replacement.accepts(types):
            return None
        if self.pair.replacement.results(types) != self.pair.pattern.results(types):
            return None
        return self.pair.replacement.module(types).decode()

    def takes(self, pattern: str, sizes: Sizes) -> bool:
        is_allowed = all(not own.isdigit() or int(own) == size for own, size in zip(self.sizes, sizes, strict=True))
        return is_allowed and self.template.describes(pattern, sizes)

    def spelled(self, sizes: Sizes) -> str | None:
        """The pattern as an expression, if it has this arm's form at these sizes."""
        types = self.pair.signature.types(sizes)
        if not self.pair.pattern.accepts(types):
            return None
        spellings = filter(None, (self.pair.pattern.spelled(types, form) for form in self.forms))
        return next((built for built, matched in spellings if self.takes(matched, sizes)), None)

    @functools.cached_property
    def expression(self) -> str | None:
        """The replacement in the rule language, if formulas can give its numbers."""
        replacement, types = self.pair.replacement, [self.pair.signature.types(sizes) for sizes in self.probes]
        texts = [text for one in types if replacement.accepts(one) and (text := replacement.expression(one))]
        template = fitted(texts, self.probes, self.template.tolerance) if len(texts) == len(types) else None
        parameters = [f"{name}: Value" for name in self.names] + [f"n{at}: int" for at in range(len(self.sizes))]
        text = template.filled() if template else None
        return text if text and is_valid(f"fn f({', '.join(parameters)}) -> any {{ {text} }}") else None

    @property
    def stands_alone(self) -> bool:
        """Whether it can be written down. For one size alone, a module's text will do."""
        return bool(self.expression or len(self.probes) == 1 and self.trace(self.probes[0]))

    @functools.cached_property
    def test(self) -> tuple[str, str] | None:
        """The parameters and the input of a test. Its sizes are small, as the fuzzer starts from it."""
        count, example = len(self.sizes), self.pair.signature.example
        for wanted in ([3, 5, 2, 6, 7] * count, [2, 4, 8] * count, [2, 4] * count, [4] * count, example):
            sizes = tuple(int(own) if own.isdigit() else size for own, size in zip(self.sizes, wanted, strict=False))
            types = self.pair.signature.types(sizes)
            if max(math.prod(one.shape) for one in types) <= MOST_TESTED_ELEMENTS and self.trace(sizes):
                parameters = (
                    f"{name}: tensor<{'x'.join([*map(str, one.shape), element(one.dtype)])}>"
                    for name, one in zip(self.names, types, strict=True)
                )
                return ", ".join(parameters), str(self.spelled(sizes))
        return None


def is_valid(item: str) -> bool:
    """The language has no place for a formula inside an attribute that is written as MLIR writes it."""
    try:
        Rules(f"use stablehlo; use nn; {item}", numerics="fast-math")
    except Error:
        return False
    return True


def element(dtype: Any) -> str:
    from jax.interpreters import mlir

    with mlir.make_ir_context():
        return str(mlir.dtype_to_ir_type(dtype))


def arms_of(pair: Pair, forms: Sequence[Form], numerics: Numerics) -> list[Arm]:
    import jax.numpy as jnp

    floats = [dtype for dtype in pair.signature.dtypes if jnp.issubdtype(dtype, jnp.floating)]
    tolerance = 2 * max((float(jnp.finfo(dtype).eps) for dtype in floats), default=float(jnp.finfo("float32").eps))
    arms: list[Arm] = []
    for probes in pair.signature.families():
        types = [pair.signature.types(sizes) for sizes in probes]
        if not all(map(pair.pattern.accepts, types)):
            continue
        # The example gets an arm of its own if no other can be written down for it.
        others = [arm for arm in arms if len(probes) > 1 or arm.stands_alone]
        for form in forms:
            texts = [spelling[1] for one in types if (spelling := pair.pattern.spelled(one, form))]
            pairs = list(zip(texts, probes, strict=False))
            if len(texts) < len(probes) or any(all(arm.takes(*one) for one in pairs) for arm in others):
                continue
            names_all = all(re.search(rf"\bx{index}\b", texts[0]) for index in range(len(types[0])))
            template = fitted(texts, probes, tolerance)
            suits = {LAYERS: "nn." in texts[0], ONE_LAYER: texts[0].startswith("nn.") and texts[0].count("(") == 1}
            if template and names_all and suits.get(form, True):
                arm = Arm(pair, forms, template, probes, numerics == "exact")
                if is_valid(f'rule r {{ {arm.pattern} if {arm.guard} => fail("") }}'):
                    arms.append(arm)
                    others.append(arm)
    return arms
