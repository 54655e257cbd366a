"""Fuzzing rules from a test suite."""

from __future__ import annotations

import json
import subprocess
import sys
from dataclasses import dataclass

from ._native import CheckFailed, Error
from ._rules import Rules, as_names


@dataclass(frozen=True)
class Verdict:
    """What became of one rule: `ok`, or `unchecked` if it says why it cannot be compared."""

    rule: str
    verdict: str
    fired: int
    generated: int


def fuzz(rules: Rules, *, seed: int | None = None, cases: int | None = None) -> list[Verdict]:
    """Search for a program whose meaning a rule changes.

    Raises `CheckFailed`, with the counterexample as its message, if there is one, if an arm never fires, or if a
    rule cannot be compared and does not say why. Raises `Error` if `rules` holds no rule.
    """
    options = [f"--{name}={value}" for name, value in (("seed", seed), ("cases", cases)) if value is not None]
    with as_names(rules) as names:
        if not names:
            raise Error("nothing was checked: the list of rules is empty")
        command = [sys.executable, "-m", "rewright", "fuzz", "--json", *options, "--", *names]
        run = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if run.returncode:
        raise (CheckFailed if run.returncode == 1 else Error)(run.stderr)
    reports = [report for report in map(json.loads, run.stdout.splitlines()) if "rule" in report]
    return [Verdict(r["rule"], r["verdict"], r["fired"], r["generated"]) for r in reports]
