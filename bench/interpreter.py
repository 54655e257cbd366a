"""Time `rewright run` and StableHLO's reference interpreter on the same programs and arguments.

Needs jaxlib and NumPy. Both figures are processor time. Ours is that of the whole process, with reading and writing
files, and the reference's is that of evaluation alone. Arguments must be f32 or i32, and the reference knows no CHLO.
"""

from __future__ import annotations

import argparse
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from jax.interpreters.mlir import make_ir_context
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import stablehlo

GOAL = 20


def draw_arguments(module: ir.Module) -> list[np.ndarray]:
    """Positive vectors and small matrices, which keep a network's results finite."""
    main = next(op for op in module.body.operations if op.attributes["sym_name"] == ir.StringAttr.get("main"))
    rng = np.random.default_rng(0)
    arguments = []
    for argument in main.regions[0].blocks[0].arguments:
        tensor = ir.RankedTensorType(argument.type)
        dtype = {"f32": np.float32, "i32": np.int32}[str(tensor.element_type)]
        low, high = (0, 4) if dtype is np.int32 else (0.25, 1) if tensor.rank < 2 else (-0.1, 0.1)
        arguments.append(np.asarray(rng.uniform(low, high, tensor.shape)).astype(dtype))
    return arguments


def time_reference(module: ir.Module, arguments: list[np.ndarray]) -> tuple[float, list[np.ndarray]]:
    attributes = [ir.DenseElementsAttr.get(argument) for argument in arguments]
    started = time.process_time()
    results = stablehlo.eval_module(module, attributes)
    return time.process_time() - started, [np.array(result) for result in results]


def time_rewright(rewright: str, program: Path, arguments: list[np.ndarray]) -> tuple[float, list[np.ndarray]]:
    def children() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    with tempfile.TemporaryDirectory() as folder:
        inputs, outputs = Path(folder, "in.npz"), Path(folder, "out.npz")
        np.savez(inputs, *arguments)
        started = children()
        subprocess.run([rewright, "run", program, "--input", inputs, "--output", outputs], check=True)
        return children() - started, list(np.load(outputs).values())


def main() -> int:
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("rewright")
    cli.add_argument("programs", nargs="+", type=Path)
    args = cli.parse_args()
    ratios = []
    print("| Program | Reference, s | rewright, s | Ratio |\n|---|--:|--:|--:|")
    for program in args.programs:
        with make_ir_context(), ir.Location.unknown():
            module = ir.Module.parse(program.read_text())
            arguments = draw_arguments(module)
            theirs, expected = time_reference(module, arguments)
        ours, found = time_rewright(args.rewright, program, arguments)
        for want, got in zip(expected, found, strict=True):
            np.testing.assert_allclose(got, want, rtol=1e-3, atol=1e-4, equal_nan=False)
        ratios.append(theirs / ours)
        print(f"| {program.stem} | {theirs:.2f} | {ours:.3f} | {ratios[-1]:.0f} |", flush=True)
    print(f"\n{statistics.geometric_mean(ratios):.0f} times as fast, and at least {min(ratios):.0f}")
    return int(min(ratios) < GOAL)


if __name__ == "__main__":
    sys.exit(main())
