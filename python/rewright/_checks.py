"""Fuzzing and proving rules, so that one call is a test."""

from __future__ import annotations

import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from . import _native
from ._rules import Rules
from ._sources import Rule, Sources, listed, native_options

STRENGTHS = ["counterexample", "unknown", "bounded", "proved"]
TRACED_CASES = 100
"""The default for a `Rule`, which has JAX trace each new shape."""


@dataclass(frozen=True)
class Verdict:
    """What the fuzzer made of one rule: `ok`, `unchecked`, `never-fired` or `counterexample`."""

    rule: str
    verdict: str
    fired: int
    generated: int
    passes: bool = True
    findings: list[str] = field(default_factory=list, hash=False)


@dataclass(frozen=True)
class Proof:
    """What the prover made of one rule: `proved`, `bounded`, `unknown` or `counterexample`."""

    rule: str
    verdict: str
    arms: list[tuple[str, str]]
    """The verdict of each arm, with what that covers and why it is no stronger."""
    passes: bool
    findings: list[str]


def fuzz(rules: Rules | Sources, *, seed: int | None = None, cases: int | None = None) -> list[Verdict]:
    """Search for a program whose meaning a rule changes.

    Raises `CheckFailed`, with the counterexample as its message, if there is one, if an arm never fires, or if a
    rule cannot be compared and does not say why. Raises `Error` if `rules` holds no rule.
    """
    verdicts = [Verdict(*row) for row in _native.fuzz(*arguments(rules, seed, cases, None))]
    require_all(verdicts, [])
    return verdicts


def prove(
    rules: Rules | Sources,
    *,
    require: Literal["proved", "bounded"] | None = None,
    seed: int | None = None,
    cases: int | None = None,
    timeout: float | None = None,
) -> list[Proof]:
    """Fuzz rules, and then prove each arm. Raises as `fuzz` does, and for a verdict that is weaker than `require`."""
    if require not in (None, "proved", "bounded"):
        raise ValueError(f"require is proved or bounded, not {require!r}")
    proofs = [Proof(*row) for row in _native.prove(*arguments(rules, seed, cases, timeout))]
    weak = [proof for proof in proofs if proof.verdict in STRENGTHS[1 : STRENGTHS.index(require or "unknown")]]
    require_all(proofs, [f"`{proof.rule}` is {proof.verdict}, which is weaker than {require}" for proof in weak])
    return proofs


def arguments(
    rules: Rules | Sources, seed: int | None, cases: int | None, timeout: float | None
) -> tuple[dict[str, object], dict[str, object]]:
    sources, options = (rules.sources, rules.options) if isinstance(rules, Rules) else (rules, {})
    if cases is not None and cases < 1:
        raise _native.Error("cases must be at least 1")
    if any(isinstance(one, Rule) for one in listed(sources) + listed(options.get("with_rules", ()))):
        cases = cases or TRACED_CASES
    # The `prove` extra puts z3 among the scripts, which are not on the PATH unless the environment is active.
    checking = {
        "seed": seed or 0,
        "cases": cases,
        "timeout": timeout,
        "solver_folders": [sysconfig.get_path("scripts")],
    }
    return native_options(sources, options), dict(checking)


def require_all(verdicts: Sequence[Verdict | Proof], complaints: list[str]) -> None:
    failed = [one for one in verdicts if not one.passes]
    if failed or complaints:
        error = _native.CheckFailed("\n".join([finding for one in failed for finding in one.findings] + complaints))
        error.verdicts = list(verdicts)
        raise error
