"""Run sharded JAX functions on four CPU devices, before and after rewriting: collectives.py REWRIGHT.

Each must give the same results, and be left with the collectives that its case names. The inputs are small whole
numbers, so that a sum is the same in any order.
"""

from __future__ import annotations

import dataclasses
import os
import re
import sys
from collections.abc import Callable
from typing import Any

os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=4"

import jax
import jax.numpy as jnp
import numpy as np
from exports import rewrite
from jax import export, lax
from jax.sharding import Mesh, NamedSharding
from jax.sharding import PartitionSpec as P

MESH = Mesh(np.array(jax.devices()).reshape(2, 2), ("a", "b"))
BOTH = ("a", "b")
OPTIONS = "-r optimize -r collectives --numerics rounding"
Function = Callable[[Any, Any], Any]


def share(x: Any, axes: Any, index: Any, dimension: int = 0) -> Any:
    size = x.shape[dimension] // lax.axis_size(axes)
    return lax.dynamic_slice_in_dim(lax.psum(x, axes), index * size, size, dimension)


def per_device(function: Function) -> Function:
    mapped: Function = jax.shard_map(function, mesh=MESH, in_specs=P(BOTH), out_specs=P(BOTH), check_vma=False)
    return mapped


def constrained(x: Any, y: Any) -> Any:
    turned = lax.with_sharding_constraint(x.reshape(4, 8, 4).transpose(1, 2, 0), NamedSharding(MESH, P("a", "b")))
    return turned.transpose(2, 0, 1).reshape(y.shape) + y


def gathered(x: Any, axes: Any = BOTH) -> Any:
    return lax.all_gather(x, axes, tiled=True)


# Each function, with what is left of its collectives and transposes.
CASES: dict[str, tuple[Function, str]] = {
    "sum_of_sums": (per_device(lambda x, y: lax.psum(x, BOTH) + lax.psum(y, BOTH)), "all_reduce"),
    "three_sums": (per_device(lambda x, y: lax.psum(x, "a") - lax.psum(y, "a") + lax.psum(x * y, "a")), "all_reduce"),
    "other_groups": (per_device(lambda x, y: lax.psum(x, "a") + lax.psum(y, "b")), "all_reduce all_reduce"),
    "maxima": (per_device(lambda x, y: jnp.maximum(lax.pmax(x, "b"), lax.pmax(y, "b"))), "all_reduce"),
    "sum_of_maxima": (per_device(lambda x, y: lax.pmax(x, "b") + lax.pmax(y, "b")), "all_reduce all_reduce"),
    "scattered_sums": (
        per_device(lambda x, y: lax.psum_scatter(x, "a", tiled=True) + lax.psum_scatter(y, "a", tiled=True)),
        "reduce_scatter",
    ),
    "own_rows": (per_device(lambda x, y: share(x * y, BOTH, lax.axis_index(BOTH))), "reduce_scatter"),
    "own_columns": (per_device(lambda x, y: share(x * y, "a", lax.axis_index("a"), 1)), "reduce_scatter"),
    "own_half": (per_device(lambda x, y: share(x * y, "b", lax.axis_index("b"))), "reduce_scatter"),
    "half_by_the_other_axis": (per_device(lambda x, y: share(x * y, "a", lax.axis_index("b"))), "all_reduce"),
    "the_others_half": (per_device(lambda x, y: share(x * y, "b", 1 - lax.axis_index("b"))), "all_reduce"),
    "two_gathers": (per_device(lambda x, y: jnp.abs(gathered(x) * 2) - gathered(y)), "all_gather"),
    "other_gathers": (per_device(lambda x, y: gathered(x, "a") * gathered(y, "b")), "all_gather all_gather"),
    "constraint": (constrained, ""),
}


def problem(rewright: str, function: Function, expected: str) -> str | None:
    sharding, rng = NamedSharding(MESH, P(BOTH)), np.random.default_rng(0)
    inputs = [jax.device_put(rng.integers(-50, 50, (16, 8)).astype(np.float32), sharding) for _ in range(2)]
    before = export.export(jax.jit(function))(*inputs)
    module = rewrite(rewright, before.mlir_module_serialized, f"{OPTIONS} --emit portable")
    text = rewrite(rewright, module, "-r none").decode()
    left = " ".join(re.findall(r"stablehlo\.(all_reduce|all_gather|reduce_scatter|transpose)", text))
    after = dataclasses.replace(before, mlir_module_serialized=module)
    if not np.array_equal(jax.jit(before.call)(*inputs), jax.jit(after.call)(*inputs)):
        return "the results differ"
    return None if left == expected else f"left {left or 'nothing'}, and not {expected or 'nothing'}"


def main() -> int:
    problems = {name: problem(sys.argv[1], *case) for name, case in CASES.items()}
    for name, found in problems.items():
        print(f"{name:24} {found or 'ok'}")
    passed = sum(found is None for found in problems.values())
    print(f"{passed} of {len(CASES)} hold on {jax.device_count()} devices")
    return int(passed < len(CASES))


if __name__ == "__main__":
    sys.exit(main())
