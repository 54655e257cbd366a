"""`jax.jit`, with rules applied between tracing and compiling."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, ParamSpec, Protocol, TypeVar, cast, overload, runtime_checkable

from . import _lowering
from ._jax import supported_jax
from ._rules import Rules, compiled
from ._sources import Options, Sources

P = ParamSpec("P")
R_co = TypeVar("R_co", covariant=True)


@runtime_checkable
class Jitted(Protocol[P, R_co]):
    """What `jax.jit` gives, with one more attribute."""

    rewrites: Counter[str]
    """How often each rule applied, over every program that it has been lowered in."""

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R_co: ...

    def lower(self, *args: P.args, **kwargs: P.kwargs) -> Any:
        """The rewritten program, as a JAX `Lowered`."""


@overload
def jit(function: Callable[P, R_co], rules: Rules | Sources = ..., **options: Any) -> Jitted[P, R_co]: ...
@overload
def jit(*, rules: Rules | Sources = ..., **options: Any) -> Callable[[Callable[P, R_co]], Jitted[P, R_co]]: ...
def jit(function: Callable[..., Any] | None = None, rules: Rules | Sources = "optimize", **options: Any) -> Any:
    """As `jax.jit`, and runs the rewritten program. It takes the `Options` of `apply`, and passes others on to JAX."""
    if function is None:
        return functools.partial(jit, rules=rules, **options)
    if not callable(function):
        raise TypeError(f"expected a function, not {type(function).__name__}")
    jax = supported_jax()
    _lowering.install()
    ours = cast(Options, {name: options.pop(name) for name in Options.__annotations__ if name in options})
    given = compiled(rules, ours)
    rewrites: Counter[str] = Counter()

    @functools.cache
    def without_target() -> Rules:
        return compiled(given, {"target": "none"})

    def rewrite(module: bytes, platforms: Sequence[str]) -> bytes:
        # The e-graph's default target is the CPU, whose forms may be slow elsewhere.
        is_chosen = "target" in given.options or given.options.get("driver") != "egraph"
        rewritten, counts = (given if is_chosen or tuple(platforms) == ("cpu",) else without_target()).rewrite(
            module, "generic"
        )
        rewrites.update(counts)
        return rewritten

    name = getattr(function, "__name__", "function")
    mark = _lowering.MarkedName(name, rewrite)

    @functools.wraps(function)
    def outer(*args: Any, **kwargs: Any) -> Any:
        # The outer `jit` has sorted out what is static, and JAX passes whatever a closure holds of the rest.
        def marked() -> Any:
            return function(*args, **kwargs)

        marked.__name__ = mark
        return jax.jit(marked)()

    # `wraps` copies the attributes of a function that is jitted already, and JAX would take those for its own.
    vars(outer).clear()
    vars(outer)["__wrapped__"] = function
    jitted = jax.jit(outer, **options)
    jitted.__wrapped__, jitted.rewrites = function, rewrites
    return jitted
