"""Rewriting one program."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypedDict

from . import _native
from ._rules import Rules, as_names, is_text, listed

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Options(TypedDict, total=False):
    """As the command's `--numerics`, `--driver`, `--target`, `--with`, `--skip` and `--set`."""

    numerics: Literal["exact", "rounding", "fast-math"]
    driver: Literal["greedy", "egraph"]
    target: str
    with_rules: Rules
    skip: Sequence[str]
    params: Mapping[str, object]


@dataclass(frozen=True)
class Rewritten:
    """A rewritten module. `str` of it is its text."""

    text: str
    rewrites: Counter[str]
    """How often each rule applied."""

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Portable:
    """A rewritten module as a portable artifact or, if it came in a serialized JAX export, as one of those."""

    data: bytes
    rewrites: Counter[str]
    """How often each rule applied."""

    def __bytes__(self) -> bytes:
        return self.data


def apply(
    program: object, rules: Rules = "optimize", *, inline_resources: bool = False, **options: Unpack[Options]
) -> Rewritten:
    """Rewrite MLIR text, bytecode, a file, or a JAX `Lowered` or `Exported`.

    `inline_resources` makes `dense_resource` constants `dense`, which is all that XLA takes.
    Raises `Error`, whose message is the whole report, if the program or the rules are wrong.
    """
    module, rewrites = rewrite(serialized(program), rules, options, portable=False, inline_resources=inline_resources)
    return Rewritten(module.decode(), rewrites)


def apply_portable(
    program: object, rules: Rules = "optimize", *, target_version: str | None = None, **options: Unpack[Options]
) -> Portable:
    """As `apply`, but gives a portable artifact. One keeps its version, unless `target_version` names another."""
    return Portable(*rewrite(serialized(program), rules, options, portable=True, target_version=target_version))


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


def rewrite(
    module: bytes,
    rules: Rules,
    options: Options,
    *,
    portable: bool,
    target_version: str | None = None,
    inline_resources: bool = False,
) -> tuple[bytes, Counter[str]]:
    if unknown := sorted(options.keys() - Options.__annotations__.keys()):
        raise TypeError(f"unknown options: {', '.join(unknown)}")
    named = [(f"rules{index}.rw", one) if is_text(one) else (one, None) for index, one in enumerate(listed(rules))]
    params = options.get("params", {})
    with as_names(options.get("with_rules", ())) as with_rules:
        native = {
            "rules": named,
            "with_rules": with_rules,
            "skip": listed(options.get("skip", ())),
            "params": [(name, str(v).lower() if isinstance(v, bool) else str(v)) for name, v in params.items()],
            "numerics": options.get("numerics", "exact"),
            "driver": options.get("driver", "greedy"),
            "target": options.get("target"),
        }
        output = {"portable": portable, "target_version": target_version, "inline_resources": inline_resources}
        rewritten, counts = _native.apply(module, native, output)
    return rewritten, sum((Counter({rule: count}) for rule, count in counts), Counter())
