"""Verify and run TOSA and linalg programs with MLIR's own tools, which share no code with rewright."""

from __future__ import annotations

import json
import math
import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import programs

MLIR = Path(__file__).resolve().parent / "mlir"
LOWERING = (
    "builtin.module(func.func(tosa-optional-decompositions,tosa-to-scf,tosa-to-linalg-named,tosa-to-linalg,"
    "tosa-to-arith{include-apply-rescale},tosa-to-tensor,convert-elementwise-to-linalg),canonicalize,"
    "one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map "
    "allow-return-allocs-from-loops},convert-bufferization-to-memref,convert-linalg-to-loops,expand-strided-metadata,"
    "lower-affine,convert-scf-to-cf,arith-expand,convert-math-to-llvm,convert-math-to-libm,convert-to-llvm,"
    "reconcile-unrealized-casts)")
RUN = ('MALLOC_PERTURB_=128 exec mlir-runner "$0" -e judge --entry-point-result=void '
       '--shared-libs "$MLIR_HOME"/lib/libmlir_c_runner_utils.so.*.* <"$1" >"$2"')
MAIN = re.compile(r'function_type = \((.*?)\) -> (.*?), (?:\w+ = .*, )?sym_name = "main"')


class Tensor(NamedTuple):
    shape: list[int]
    element: str

    def spell(self, kind: str) -> str:
        return f"{kind}<{'x'.join([*map(str, self.shape), self.element])}>"

    def size(self) -> int:
        return math.prod(self.shape) * int(np.dtype(programs.DTYPES[self.element]).itemsize)


def output(command: list[str | Path], text: str = "") -> str:
    run = subprocess.run(command, input=text, capture_output=True, text=True, timeout=300, check=False)
    if run.returncode:
        raise ValueError(f"exit status {run.returncode}: {run.stderr.strip()}")
    return run.stdout


def generic(text: str, passes: Sequence[str] = ("--inline=default-pipeline=", "--symbol-dce")) -> str:
    """Verify, run `passes`, and print one op to a line. With calls inlined, outlining wins nothing in a count."""
    return output([MLIR, "mlir-opt", *passes, "--mlir-print-op-generic"], text)


def tensors(types: str) -> list[Tensor]:
    return [Tensor([int(n) for n in sizes.split("x")[:-1]], element)
            for sizes, element in re.findall(r"tensor<((?:\d+x)*)(\w+)>", types)]


def signature(text: str) -> tuple[list[Tensor], list[Tensor]]:
    if not (found := MAIN.search(text)):
        raise ValueError("there is no @main")
    return tensors(found[1]), tensors(found[2])


def draw_inputs(program: Path, types: list[Tensor], seed: int) -> list[np.ndarray]:
    specs = [{"normal": [0, 1]}] * len(types)
    if (sidecar := program.with_suffix(".inputs.json")).exists():
        specs = [s for s in json.loads(sidecar.read_text()) for _ in range(s.get("repeat", 1))]
    rng = np.random.default_rng(seed)
    return [programs.draw(rng, spec, t.shape, programs.DTYPES[t.element]) for spec, t in zip(specs, types, strict=True)]


def driver(arguments: list[Tensor], results: list[Tensor], runs: int) -> str:
    """Functions that call @main `runs` times, with raw arguments from standard input and results to standard output."""
    def transfer(call: str, file: int, name: str, t: Tensor) -> str:
        return (f"%file_{name} = arith.constant {file} : i32\n%size_{name} = arith.constant {t.size()} : index\n"
                f"%at_{name} = memref.extract_aligned_pointer_as_index %{name} : {t.spell('memref')} -> index\n"
                f"func.call @{call}(%file_{name}, %at_{name}, %size_{name}) : (i32, index, index) -> index")

    def types(values: list[Tensor]) -> str:
        return ", ".join(t.spell("tensor") for t in values)

    lines = [f"func.func private @{call}(i32, index, index) -> index" for call in ("read", "write")]
    lines += ["func.func @judge() {", *["func.call @judge_once() : () -> ()"] * runs, "func.return }"]
    lines += ["func.func @judge_once() {"]
    for i, t in enumerate(arguments):
        lines += [f"%in{i} = memref.alloc() : {t.spell('memref')}", transfer("read", 0, f"in{i}", t),
                  f"%a{i} = bufferization.to_tensor %in{i} restrict : {t.spell('memref')} to {t.spell('tensor')}"]
    operands = ", ".join(f"%a{i}" for i in range(len(arguments)))
    lines += [f"%r:{len(results)} = func.call @main({operands}) : ({types(arguments)}) -> ({types(results)})"]
    for i, t in enumerate(results):
        both = f"{t.spell('tensor')}, {t.spell('memref')}"
        lines += [f"%out{i} = memref.alloc() : {t.spell('memref')}",
                  f"bufferization.materialize_in_destination %r#{i} in writable %out{i} : ({both}) -> ()",
                  transfer("write", 1, f"out{i}", t)]
    return "\n".join([*lines, "func.return }"])


def execute(text: str, draws: list[list[np.ndarray]]) -> list[list[np.ndarray]]:
    """Lower a module in generic form to loops and run it. Fresh memory holds junk, so a dropped fill shows."""
    arguments, results = signature(text)
    driven = re.sub(r'(?m)^"builtin\.module".*\n', lambda m: m[0] + driver(arguments, results, len(draws)) + "\n", text)
    with tempfile.TemporaryDirectory() as folder:
        lowered, given, got = (Path(folder) / name for name in ("lowered.mlir", "given", "got"))
        output([MLIR, "mlir-opt", f"--pass-pipeline={LOWERING}", "-o", lowered], driven)
        given.write_bytes(b"".join(value.tobytes() for inputs in draws for value in inputs))
        output([MLIR, "bash", "-c", RUN, lowered, given, got])
        with got.open("rb") as data:
            return [[np.frombuffer(data.read(t.size()), programs.DTYPES[t.element]).reshape(t.shape) for t in results]
                    for _ in draws]
