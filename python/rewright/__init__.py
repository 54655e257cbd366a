"""Apply, fuzz and prove rewrite rules for MLIR and JAX programs."""

from ._checks import Proof, Verdict, fuzz, prove
from ._jit import Jitted, jit
from ._native import CheckFailed, Error
from ._replace import replace
from ._results import Explanation, Match, Portable, Rewritten
from ._rules import Rules, apply, apply_portable, explain, find
from ._sources import Options, Rule
from ._tune import Tuned, tune

__all__ = [
    "CheckFailed",
    "Error",
    "Explanation",
    "Jitted",
    "Match",
    "Options",
    "Portable",
    "Proof",
    "Rewritten",
    "Rule",
    "Rules",
    "Tuned",
    "Verdict",
    "apply",
    "apply_portable",
    "explain",
    "find",
    "fuzz",
    "jit",
    "prove",
    "replace",
    "tune",
]
