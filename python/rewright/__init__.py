"""Apply and fuzz rewrite rules for MLIR and JAX programs."""

from ._apply import Options, Rewritten, apply
from ._fuzz import Verdict, fuzz
from ._jit import Jitted, jit
from ._native import CheckFailed, Error

__all__ = ["CheckFailed", "Error", "Jitted", "Options", "Rewritten", "Verdict", "apply", "fuzz", "jit"]
