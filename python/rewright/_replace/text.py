"""Writes arms as a rule file: one that asks Python for each replacement, and one that stands alone."""

from __future__ import annotations

import json
import re

from .. import _native
from .._sources import NATIVE, Numerics, Rule
from .arms import Arm
from .sizes import Variable

ATTRIBUTES = {"exact": "", "rounding": "#[rounding]", "fast-math": "#[fast_math]"}


def written(name: str, numerics: Numerics, arms: list[Arm], *, is_sealed: bool) -> Rule:
    """A replacement that holds the pattern `is_sealed` in a composite, which rules do not enter."""
    names = ", ".join(arms[0].names)

    def composite(decomposition: str) -> str:
        return f'composite([{names}]){{name: "rewright.{name}", decomposition: {decomposition}}}'

    def built(expression: str) -> str:
        outlined = f'outline("{name}", region([{names}], |[{names}]| {expression}))'
        return composite(outlined) if is_sealed else expression

    def called(module: str) -> str:
        function = 'import(module, ["main"] ++ module.symbol_names().without(["main"]))[0]'
        return f"{{ let module = {module}; let f = {function}; {composite('f') if is_sealed else f'f({names})'} }}"

    def file(cases: list[tuple[Arm, str, str]], functions: list[str]) -> str:
        items = [
            "use stablehlo;" + "\nuse nn;" * any(arm.is_on_layers for arm, _, _ in cases) + '\nuse "inline.rw";',
            f"{ATTRIBUTES[numerics]}\nrule {name} {{\n{''.join(case for _, case, _ in cases)}}}",
            *functions,
            f"pipeline main {{ greedy([{name}, inline_call, erase_unused_symbols]); }}",
        ]
        tests = [(arm.test, expected) for arm, _, expected in cases if arm.test]
        for number, ((parameters, before), expected) in enumerate(tests, 1):
            items.append(f"test {name}_{number}({parameters}) by main {{ {before} => {expected} }}")
        text = "\n\n".join(items)
        return _native.format(text) or text

    live, fixed = [], []
    functions: dict[str, str] = {}
    for number, arm in enumerate(arms):
        traced = f"let traced = {NATIVE}({', '.join([str(number), *arm.sizes])})"
        # Only the fuzzer reads these tests, and only their inputs.
        live.append((arm, f"{arm.pattern} if {arm.guard} && {traced} => {called('traced')},\n", "unchanged"))
        if arm.stands_alone:
            body = built(arm.expression) if arm.expression else called(json.dumps(arm.trace(arm.probes[0])))
            function = functions.setdefault(with_sizes(arm, body), f"replacement_{len(functions) + 1}")
            call = f"{function}({names})"
            fixed.append((arm, f"{arm.pattern} if {arm.guard} => {call},\n", call))
    parameters = ", ".join(f"{one}: Value" for one in arms[0].names)
    definitions = [
        f"fn {function}({parameters}) -> any {{ {statements} }}" for statements, function in functions.items()
    ]
    return Rule(name, file(fixed, definitions), file(live, []), lambda at: arms[at[0]].trace(tuple(at[1:])))


def with_sizes(arm: Arm, expression: str) -> str:
    """Statements that read the sizes in `expression` from the arguments, and then give it."""
    reads: dict[Variable, str] = {}
    for name, shape in zip(arm.names, arm.pair.signature.shapes, strict=True):
        for axis, size in enumerate(shape):
            if isinstance(size, Variable) and re.search(rf"\b{size}\b", expression):
                reads.setdefault(size, f"let {size} = {name}.shape[{axis}]; ")
    return "".join(reads.values()) + (expression[1:-1] if expression.startswith("{") else expression)
