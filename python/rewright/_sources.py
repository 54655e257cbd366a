"""The ways of naming rules, and the options that go with them."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypedDict

Numerics = Literal["exact", "rounding", "fast-math"]

NATIVE = "traced_replacement"
"""What the live text of a `Rule` calls its `trace`."""


@dataclass(frozen=True, eq=False)
class Rule:
    """A rule that `replace` made. `str` of it is a rule file."""

    name: str
    text: str = field(repr=False)
    live_text: str = field(repr=False)
    """The same, but it asks `trace` for the replacement of each match."""
    trace: Callable[[list[int]], str | None] = field(repr=False)

    def __str__(self) -> str:
        return self.text


Path = str | os.PathLike[str]
Source = Path | Rule
Sources = Source | Sequence[Source]
"""A bundled name, a path ending in `.rw`, the text of a rule file, a `Rule`, or a list of those."""


class Options(TypedDict, total=False):
    """As the command's `--numerics`, `--driver`, `--target`, `--with`, `--skip`, `--set` and `--link`."""

    numerics: Numerics
    driver: Literal["greedy", "egraph"]
    target: str
    with_rules: Sources
    skip: Sequence[str]
    params: Mapping[str, object]
    link: Path | Sequence[Path]


def listed(sources: Sources) -> list[str | Rule]:
    several = [sources] if isinstance(sources, str | os.PathLike | Rule) else sources
    return [one if isinstance(one, Rule) else os.fspath(one) for one in several]


def is_text(source: str) -> bool:
    return ("{" in source or ";" in source) and not source.split(":")[0].endswith(".rw")


def native_options(rules: Sources, options: Options) -> dict[str, object]:
    if unknown := sorted(options.keys() - Options.__annotations__.keys()):
        raise TypeError(f"unknown options: {', '.join(unknown)}")
    own = listed(rules)
    sources = own + listed(options.get("with_rules", ()))
    traced = {f"{NATIVE}_{index}": one for index, one in enumerate(sources) if isinstance(one, Rule)}

    def named(index: int, one: str | Rule) -> tuple[str, str | None]:
        if isinstance(one, Rule):
            return f"rules{index}.rw", one.live_text.replace(NATIVE, f"{NATIVE}_{index}")
        return (f"rules{index}.rw", one) if is_text(one) else (one, None)

    names = [named(index, one) for index, one in enumerate(sources)]
    params = options.get("params", {})
    return {
        "rules": names[: len(own)],
        "with_rules": names[len(own) :],
        "skip": listed(options.get("skip", ())),
        # Whoever passes their own kernel wants it used, unless they also name a level.
        "allow": [] if "numerics" in options else [rule.name for rule in traced.values()],
        "link": listed(options.get("link", ())),
        "params": [(name, str(v).lower() if isinstance(v, bool) else str(v)) for name, v in params.items()],
        "functions": [(name, rule.trace) for name, rule in traced.items()],
        "numerics": options.get("numerics", "exact"),
        "driver": options.get("driver", "greedy"),
        "target": options.get("target"),
    }
