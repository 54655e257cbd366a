"""Compiled rules, and what they do with one program."""

from __future__ import annotations

import functools
import os
import warnings
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _native
from ._results import Explanation, Match, Portable, Rewritten, exported_with
from ._sources import Options, Sources, native_options

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Rules:
    """Compiled rules. They can be applied to any number of programs, from any thread.

    Raises `Error`, whose message is the whole report, if the rules are wrong.
    """

    def __init__(self, rules: Sources = "optimize", **options: Unpack[Options]) -> None:
        self.sources, self.options = rules, options
        self._native = _native.Rules(native_options(rules, options))
        for remark in self._native.remarks():
            warnings.warn(remark, stacklevel=2)

    def apply(self, program: object, *, inline_resources: bool = False) -> Any:
        """Rewrite MLIR text, bytecode, a file, or a JAX `Lowered` or `Exported`.

        Gives a `Rewritten`. For an `Exported`, that is also an `Exported`.
        `inline_resources` makes `dense_resource` constants `dense`, which is all that XLA takes.
        """
        module = serialized(program)

        def as_text() -> Rewritten:
            text, rewrites = self.rewrite(module, "text", inline_resources=inline_resources)
            return Rewritten(text.decode(), rewrites, functools.partial(self._native.report, module))

        if not hasattr(program, "mlir_module_serialized"):
            return as_text()
        return exported_with(program, self.apply_portable(module), lambda: as_text().text)

    def apply_portable(self, program: object, *, target_version: str | None = None) -> Portable:
        """As `apply`, but gives a portable artifact. One keeps its version, unless `target_version` names another."""
        module = serialized(program)
        data, rewrites = self.rewrite(module, "portable", target_version=target_version)
        return Portable(data, rewrites, functools.partial(self._native.report, module))

    def find(self, program: object) -> list[Match]:
        """Each place where an arm would apply to the program as it stands."""
        found = self._native.find(serialized(program))
        return [Match(rule, arm, line, place, dict(bindings)) for rule, arm, line, place, bindings in found]

    def explain(self, program: object, rule: str | None = None) -> list[Explanation]:
        """What becomes of the rule of this name, or else of each that is not bundled."""
        return [Explanation(*row) for row in self._native.explain(serialized(program), rule)]

    def rewrite(
        self, module: bytes, form: str, *, target_version: str | None = None, inline_resources: bool = False
    ) -> tuple[bytes, Counter[str]]:
        output = {"form": form, "target_version": target_version, "inline_resources": inline_resources}
        rewritten, counts = self._native.apply(module, output)
        return rewritten, sum((Counter({rule: count}) for rule, count in counts), Counter())


def compiled(rules: Rules | Sources, options: Options) -> Rules:
    if not isinstance(rules, Rules):
        return Rules(rules, **options)
    return Rules(rules.sources, **rules.options | options) if options else rules


def serialized(program: object) -> bytes:
    if isinstance(program, str | Rewritten):
        return str(program).encode()
    if isinstance(program, bytes | bytearray | memoryview | Portable):
        return bytes(program)
    if isinstance(program, os.PathLike):
        return Path(program).read_bytes()
    if hasattr(program, "mlir_module_serialized"):
        return bytes(program.mlir_module_serialized)
    if hasattr(program, "as_text"):
        return str(program.as_text()).encode()
    raise TypeError(f"expected MLIR text, bytecode, a path, or a JAX Lowered or Exported, not {type(program).__name__}")


def apply(
    program: object, rules: Rules | Sources = "optimize", *, inline_resources: bool = False, **options: Unpack[Options]
) -> Any:
    """As `Rules.apply`."""
    return compiled(rules, options).apply(program, inline_resources=inline_resources)


def apply_portable(
    program: object,
    rules: Rules | Sources = "optimize",
    *,
    target_version: str | None = None,
    **options: Unpack[Options],
) -> Portable:
    """As `Rules.apply_portable`."""
    return compiled(rules, options).apply_portable(program, target_version=target_version)


def find(program: object, rules: Rules | Sources = "optimize", **options: Unpack[Options]) -> list[Match]:
    """As `Rules.find`."""
    return compiled(rules, options).find(program)


def explain(
    program: object, rules: Rules | Sources = "optimize", *, rule: str | None = None, **options: Unpack[Options]
) -> list[Explanation]:
    """As `Rules.explain`."""
    return compiled(rules, options).explain(program, rule)
