"""From a JAX function and the types of its arguments to text in the rule language."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, get_args

from .._native import Error
from .._rules import Rules
from .._sources import Numerics
from .sizes import Signature

Form = tuple[tuple[str, ...], Numerics]
"""Rules that a program may have been through, and their level."""

INLINED: Form = (("inline",), "exact")
LITERAL_FORMS: list[Form] = [INLINED, *((("optimize",), level) for level in get_args(Numerics))]
LAYERS: Form = (("composites",), "exact")
ONE_LAYER: Form = (("composites", "optimize"), "exact")
"""For a pattern of which nothing but a layer is left, once the moves around that have cancelled."""


@functools.cache
def rules_for(form: Form) -> Rules:
    return Rules(form[0], numerics=form[1])


class Traced:
    """A function from arrays to a list of arrays."""

    def __init__(self, function: Callable[..., list[Any]]) -> None:
        import jax

        self.function, self._jitted = function, jax.jit(function, keep_unused=True)
        # Later traces run on other threads, which do not share this setting.
        self._precision = functools.partial(jax.enable_x64, jax.config.jax_enable_x64)
        self._modules: dict[tuple[Any, ...], bytes] = {}

    def results(self, types: Sequence[Any]) -> list[str]:
        with self._precision():
            return [f"{one.dtype}{list(one.shape)}" for one in self._jitted.eval_shape(*types)]

    def accepts(self, types: Sequence[Any]) -> bool:
        try:
            self.results(types)
        except Exception:  # noqa: BLE001  A function refuses shapes in whatever way its author chose.
            return False
        return True

    def module(self, types: Sequence[Any]) -> bytes:
        if (key := tuple(types)) not in self._modules:
            with self._precision():
                text = self._jitted.lower(*types).compiler_ir().operation.get_asm(print_generic_op_form=True)
            if "_python_" in text and "callback" in text:
                raise Error("a function that calls back into Python cannot be part of a rule")
            self._modules[key] = rules_for(INLINED).rewrite(text.encode(), "text")[0]
        return self._modules[key]

    def expression(self, types: Sequence[Any]) -> str | None:
        spelling = rules_for(INLINED)._native.spell(self.module(types))
        return spelling and spelling[0]

    def spelled(self, types: Sequence[Any], form: Form) -> tuple[str, str] | None:
        """As an expression, and as a pattern with any clauses of its guard on further lines."""
        spelling = rules_for(form)._native.spell(self.module(types))
        if spelling is None or spelling[1] is None:
            return None
        return spelling[0], "\n".join([spelling[1][0], *spelling[1][1]])


@dataclass(frozen=True)
class Pair:
    pattern: Traced
    replacement: Traced
    signature: Signature

    def adapted(self, adapt: Callable[[Callable[..., list[Any]]], Callable[..., Any]], signature: Signature) -> Pair:
        """The same change to both functions keeps them equal."""
        return Pair(Traced(adapt(self.pattern.function)), Traced(adapt(self.replacement.function)), signature)
