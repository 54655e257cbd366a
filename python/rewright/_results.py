"""What applying and inspecting rules gives."""

from __future__ import annotations

import dataclasses
import functools
import html
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


class Pictured:
    """Shows the page of `apply --report` in a notebook."""

    report: Callable[[], str]

    def _repr_html_(self) -> str:
        # A frame keeps the page's style out of the notebook.
        return f'<iframe sandbox srcdoc="{html.escape(self.report())}" style="width: 100%; height: 40em"></iframe>'


@dataclass(frozen=True)
class Rewritten(Pictured):
    """A rewritten module. `str` of it is its text."""

    text: str
    rewrites: Counter[str]
    """How often each rule applied."""
    report: Callable[[], str] = field(repr=False, compare=False)
    """Gives the report as an HTML page."""

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Portable(Pictured):
    """A rewritten module as a portable artifact or, if it came in a serialized JAX export, as one of those."""

    data: bytes
    rewrites: Counter[str]
    report: Callable[[], str] = field(repr=False, compare=False)

    def __bytes__(self) -> bytes:
        return self.data


@dataclass(frozen=True)
class Match:
    """One place where an arm would apply."""

    rule: str
    arm: int
    line: int | None
    place: str
    bindings: dict[str, str]


@dataclass(frozen=True)
class Explanation:
    """How often a rule fires, or why it does not. The nearest miss comes first."""

    rule: str
    rewrites: int
    reports: list[str]

    def __str__(self) -> str:
        return "".join(self.reports)


def exported_with(original: Any, rewritten: Portable, text: Callable[[], str]) -> Any:
    """A JAX `Exported` that runs the rewritten module, and has all that a `Rewritten` has."""
    fields = {one.name: getattr(original, one.name) for one in dataclasses.fields(original)}
    exported = exported_class()(**fields | {"mlir_module_serialized": rewritten.data})
    vars(exported).update(rewrites=rewritten.rewrites, report=rewritten.report, _text=functools.cache(text))
    return exported


@functools.cache
def exported_class() -> Any:
    import jax

    members = {"text": property(lambda self: self._text()), "__str__": lambda self: self.text}
    return type("RewrittenExport", (Pictured, jax.export.Exported), members)
