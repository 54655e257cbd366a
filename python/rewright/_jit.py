"""`jax.jit`, with rules applied between tracing and compiling."""

from __future__ import annotations

import dataclasses
import functools
from collections import Counter
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar, cast

from ._apply import Options, rewrite
from ._rules import Rules

P = ParamSpec("P")
R = TypeVar("R")


class Jitted(Generic[P, R]):
    """A function that runs as its rewritten program."""

    rewrites: Counter[str]
    """How often each rule applied, over every shape that it has been compiled for."""

    def __init__(self, function: Callable[P, R], rules: Rules, options: Options, jit_options: dict[str, Any]) -> None:
        import jax

        @functools.wraps(function)
        def traced(*args: Any, **kwargs: Any) -> Any:
            leaves, tree = jax.tree.flatten((args, kwargs))
            # What jax.jit did not trace is static, and stays out of the program's arguments.
            dynamic = {index: leaf for index, leaf in enumerate(leaves) if isinstance(leaf, jax.core.Tracer)}

            def flat(*arrays: Any) -> R:
                given = dict(zip(dynamic, arrays, strict=True))
                args, kwargs = jax.tree.unflatten(tree, [given.get(index, leaf) for index, leaf in enumerate(leaves)])
                return function(*args, **kwargs)

            shapes = [
                jax.ShapeDtypeStruct(x.shape, x.dtype, weak_type=jax.typeof(x).weak_type) for x in dynamic.values()
            ]
            exported = jax.export.export(jax.jit(flat))(*shapes)
            module, rewrites = rewrite(exported.mlir_module_serialized, rules, options, portable=True)
            self.rewrites += rewrites
            return dataclasses.replace(exported, mlir_module_serialized=module).call(*dynamic.values())

        functools.update_wrapper(self, function)
        self.rewrites = Counter()
        self._jitted = jax.jit(traced, **jit_options)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return cast(R, self._jitted(*args, **kwargs))

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else functools.partial(cast(Any, self), instance)

    def lower(self, *args: P.args, **kwargs: P.kwargs) -> Any:
        """The rewritten program, as a JAX `Lowered`."""
        return self._jitted.lower(*args, **kwargs)


def jit(function: Callable[P, R], rules: Rules = "optimize", **options: Any) -> Jitted[P, R]:
    """As `jax.jit`, and runs the rewritten program. It takes the `Options` of `apply`, and passes others on to JAX."""
    ours = {name: options.pop(name) for name in Options.__annotations__ if name in options}
    return Jitted(function, rules, cast(Options, ours), options)
