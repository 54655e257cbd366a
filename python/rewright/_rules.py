"""The ways of naming rules."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

Source = str | os.PathLike[str]
Rules = Source | Sequence[Source]
"""A bundled name, a path ending in `.rw`, the text of a rule file, or a list of those."""


def listed(rules: Rules) -> list[str]:
    return [os.fspath(one) for one in ([rules] if isinstance(rules, str | os.PathLike) else rules)]


def is_text(source: str) -> bool:
    return ("{" in source or ";" in source) and not source.split(":")[0].endswith(".rw")


@contextmanager
def as_names(rules: Rules) -> Iterator[list[str]]:
    """Names that a command line accepts. Text lives in a temporary file for as long as they are in use."""
    with TemporaryDirectory() as folder:
        names = listed(rules)
        for index, source in enumerate(names):
            if is_text(source):
                names[index] = str(Path(folder, f"rules{index}.rw"))
                Path(names[index]).write_text(source, encoding="utf-8")
        yield names
