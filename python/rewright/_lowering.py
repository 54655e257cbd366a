"""Rewrites a marked `jit` while JAX lowers it. All use of JAX's internals is here.

JAX keeps the name of a `jit` through batching, differentiation and every other transformation, so the name is the mark.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from typing_extensions import Self

Rewrite = Callable[[bytes, Sequence[str]], bytes]
"""Takes a module and the platforms that it is for."""


class MarkedName(str):
    """Equals only itself, so that no cache of JAX's takes the rewritten function for the plain one."""

    rewrite: Rewrite

    def __new__(cls, name: str, rewrite: Rewrite) -> Self:
        marked = super().__new__(cls, name)
        marked.rewrite = rewrite
        return marked

    def __eq__(self, other: object) -> bool:
        return self is other

    def __ne__(self, other: object) -> bool:
        return self is not other

    def __hash__(self) -> int:
        return id(self)


@functools.cache
def install() -> None:
    """Makes JAX's lowering of `jit` look for the mark. A function without one is lowered as before."""
    from jax._src import pjit
    from jax._src.interpreters import mlir

    plain = mlir._lowerings[pjit.jit_p].rule

    def lower(ctx: Any, *args: Any, name: str, **params: Any) -> Any:
        if isinstance(name, MarkedName):
            return lower_marked(plain, ctx, args, name, params)
        return plain(ctx, *args, name=name, **params)

    mlir.register_lowering(pjit.jit_p, lower, cacheable=pjit.jit_p not in mlir._uncacheable_primitives)


def lower_marked(plain: Any, ctx: Any, args: Sequence[Any], name: MarkedName, params: dict[str, Any]) -> Any:
    """JAX writes the call where it belongs, and the function into a module of its own, where the rules see only it."""
    from jax._src.interpreters import mlir
    from jax._src.lib.mlir import ir

    outer = ctx.module_context
    # It holds the function's symbols too, so that a second call costs no second rewrite.
    key = (name, params["jaxpr"], outer.axis_context)
    if key not in outer.cached_primitive_lowerings:
        module = ir.Module.create()
        for attribute in ("mhlo.num_replicas", "mhlo.num_partitions"):
            if attribute in outer.module.operation.attributes:
                module.operation.attributes[attribute] = outer.module.operation.attributes[attribute]
        apart = outer.replace(
            module=module,
            ip=ir.InsertionPoint(module.body),
            symbol_table=ir.SymbolTable(module.operation),
            cached_primitive_lowerings={},
            lowering_cache={},
        )
        outer.cached_primitive_lowerings[key] = apart, {}
    apart, symbols = outer.cached_primitive_lowerings[key]

    inner = ctx.replace(module_context=apart)
    results = plain(inner, *args, name=str(name), **params)
    if inner.tokens_out is not None:
        ctx.set_tokens_out(inner.tokens_out)
    call = last_call(ir.InsertionPoint.current.block)
    callee = call.attributes["callee"].value
    if callee not in symbols:
        rewritten = ir.Module.parse(name.rewrite(with_main(apart.module, callee), outer.platforms))
        symbols[callee] = mlir.merge_mlir_modules(outer.module, callee, rewritten, outer.symbol_table)
    call.attributes["callee"] = ir.FlatSymbolRefAttr.get(symbols[callee])
    return results


def last_call(block: Any) -> Any:
    ops = block.operations
    return next(ops[index] for index in reversed(range(len(ops))) if ops[index].operation.name == "func.call")


def with_main(module: Any, callee: str) -> bytes:
    """The module's text, with `callee` as its public `@main`. The generic form is the same in every version of JAX."""
    from jax._src.lib.mlir import ir

    copy = module.operation.clone(ip=False)
    table = ir.SymbolTable(copy.operation)
    if callee != "main" and "main" in table:
        other = table["main"]
        table.set_symbol_name(other, f"main_in_{callee}")
        for function in copy.operation.regions[0].blocks[0].operations:
            table.replace_all_symbol_uses("main", f"main_in_{callee}", function)
    main = table[callee]
    table.set_symbol_name(main, "main")
    table.set_visibility(main, "public")
    return bytes(copy.operation.get_asm(binary=True, print_generic_op_form=True, enable_debug_info=True))
