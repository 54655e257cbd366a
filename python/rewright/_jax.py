"""The versions of JAX that this package works with."""

from __future__ import annotations

from typing import Any

from ._native import Error

OLDEST, NEWEST = (0, 10, 2), (0, 12)


def supported_jax() -> Any:
    try:
        import jax
    except ImportError as error:
        raise ImportError("this function needs JAX: `pip install jax`") from error
    if jax.__version_info__ < OLDEST or jax.__version_info__[:2] > NEWEST:
        oldest, newest = (".".join(map(str, version)) for version in (OLDEST, NEWEST))
        raise Error(f"rewright works with JAX {oldest} to {newest}.x, and this is {jax.__version__}")
    return jax
