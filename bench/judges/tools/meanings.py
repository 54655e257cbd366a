"""Hold `rewright run` to mlir-runner, on whole programs and on each op of arith, math, tensor, linalg and TOSA.

    meanings.py target/release/rewright [PROGRAM...]

The fuzzer draws small programs around each op, and this script their inputs. A program counts if rewright says that its
result is specified and MLIR can lower it. Exits 1 on a difference, or if no program counts for an op that is not in
`UNCOMPARED`.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
import tempfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import programs
import upstream
from upstream import Tensor, output

DIALECTS = ("arith", "math", "tensor", "linalg", "tosa")
CORPUS = Path(__file__).resolve().parents[1] / "corpus/meanings"
# Terminators and shapes are compared within other ops. The rest have no result to compare.
UNCOMPARED = {"linalg.yield", "tensor.yield", "tosa.yield", "tosa.const_shape", "tensor.empty", "tosa.custom",
              "tosa.variable", "tosa.variable_read", "tosa.variable_write"}
# MLIR cannot lower these as they are. It decomposes the first, and folds the others.
PASSES = {"linalg.softmax": [f"--transform-preload-library=transform-library-paths={CORPUS}/decompose.mlir",
                             "--transform-interpreter"],
          **{op: ["--inline", "--symbol-dce"] for op in ("math.isinf", "math.isnormal")}}
# Relative to each element, and then absolute.
TOLERANCE = {"f16": (2e-2, 2e-2), "f32": (2e-4, 1e-5), "f64": (1e-9, 1e-12)}
ELEMENTS = (*TOLERANCE, "i1", "i8", "i16", "i32", "i64", "index")
TYPE = re.compile(rf"tensor<((?:[1-9]\d*x)*)({'|'.join(ELEMENTS)})>|({'|'.join(ELEMENTS)})")
FUNCTION = re.compile(r"func\.func @main\((.*?)\) -> \(?(.*?)\)? \{\n")


class Case(NamedTuple):
    """Functions, the last of which runs the program on constants and gives tensors of these types."""
    text: str
    entry: str
    results: list[Tensor]


def literal(rng: np.random.Generator, shape: list[int], element: str) -> str:
    if element in TOLERANCE:
        numbers = (rng.normal(0, 2, shape) if rng.random() < 0.6 else rng.uniform(0, 1.5, shape)).round(1)
    elif element == "i1":
        numbers = rng.random(shape) < 0.5
    else:
        low, high = [(0, 2), (0, 8), (-9, 10), (-128, 128)][rng.integers(2 if element == "index" else 4)]
        numbers = rng.integers(low, high, shape)
    # MLIR lowers a splat of -0.0 to zeros.
    return json.dumps(np.asarray(numbers + 0.0 if element in TOLERANCE else numbers).tolist())


def close_over_inputs(module: str, name: str, rng: np.random.Generator) -> Case | None:
    """Nothing if the program has a type that the runner's driver cannot pass, or is more than one function."""
    header = FUNCTION.search(module)
    if not header or module.count("func.func") > 1 or re.search(r"bf16|f[468]E|dense_resource|dense<-0\.0+e", module):
        return None
    takes, gives = re.findall(r": ([^,]+)", header[1]), header[2].split(", ")
    types = [found for spelling in takes + gives if (found := TYPE.fullmatch(spelling))]
    if len(types) < len(takes + gives):
        return None
    parsed = [Tensor([int(n) for n in (t[1] or "").split("x")[:-1]], t[2] or t[3]) for t in types]
    lines, results = [], []
    for i, (spelling, t) in enumerate(zip(takes, parsed)):
        value = literal(rng, t.shape, t.element)
        constant = f"dense<{value}> : {spelling}" if "<" in spelling else f"{value} : {spelling}".removesuffix(" : i1")
        lines.append(f"%a{i} = arith.constant {constant}")
    operands = ", ".join(f"%a{i}" for i in range(len(takes)))
    lines.append(f"%r:{len(gives)} = func.call @{name}({operands}) : ({', '.join(takes)}) -> ({', '.join(gives)})")
    for i, (spelling, t) in enumerate(zip(gives, parsed[len(takes):])):
        stored = Tensor(t.shape, {"i1": "i8", "index": "i64"}.get(t.element, t.element))
        whole = f"tensor.cast %r#{i} : {spelling} to" if "<" in spelling else f"tensor.from_elements %r#{i} :"
        cast = {"i1": "arith.extui", "index": "arith.index_cast"}.get(t.element, "tensor.cast")
        lines += [f"%t{i} = {whole} {t.spell('tensor')}",
                  f"%s{i} = {cast} %t{i} : {t.spell('tensor')} to {stored.spell('tensor')}"]
        results.append(stored)
    lines.append(f"func.return {', '.join(f'%s{i}' for i in range(len(results)))} : {spelled(results)}")
    body = module[header.start():module.rindex("}")].replace("@main", f"private @{name}")
    entry = f"{name}_on_constants"
    return Case(f"{body}func.func @{entry}() -> ({spelled(results)}) {{\n" + "\n".join(lines) + "\n}\n", entry, results)


def spelled(types: list[Tensor]) -> str:
    return ", ".join(t.spell("tensor") for t in types)


def ours(rewright: str, cases: list[Case]) -> dict[str, list[np.ndarray]]:
    """The results of the cases that run and are specified."""
    run = subprocess.run([rewright, "run", "--json", "--split-input-file"], capture_output=True, text=True, check=False,
                         input="// -----\n".join(case.text for case in cases))
    outcomes = [json.loads(line) for line in run.stdout.splitlines()]
    return {outcome["function"]: [np.array(result["elements"], object) for result in outcome["results"]]
            for outcome in outcomes if not (outcome["unspecified"] or outcome["opaque"] or outcome["effects"])}


def theirs(cases: list[Case], passes: list[str]) -> dict[str, list[np.ndarray]]:
    """The results of the cases that MLIR can run. They go together, unless one fails."""
    calls = [f"%r{i}:{len(case.results)} = func.call @{case.entry}() : () -> ({spelled(case.results)})"
             for i, case in enumerate(cases)]
    names = [f"%r{i}#{j}" for i, case in enumerate(cases) for j in range(len(case.results))]
    types = spelled([t for case in cases for t in case.results])
    text = "".join(case.text for case in cases) + f"func.func @main() -> ({types}) {{\n" + "\n".join(calls)
    try:
        module = upstream.generic(f"{text}\nfunc.return {', '.join(names)} : {types}\n}}", passes)
        results = iter(upstream.execute(module, [[]])[0])
    except ValueError:
        halves = [cases[:len(cases) // 2], cases[len(cases) // 2:]] if len(cases) > 1 else []
        return {entry: found for half in halves for entry, found in theirs(half, passes).items()}
    return {case.entry: [next(results) for _ in case.results] for case in cases}


def agrees(got: np.ndarray, want: np.ndarray, element: str) -> bool:
    if element not in TOLERANCE:
        return bool(got.tolist() == want.ravel().tolist())
    relative, absolute = TOLERANCE[element]
    return bool(np.allclose(got.astype(float), want.ravel().astype(float), relative, absolute, equal_nan=True))


def check_op(rewright: str, op: str, modules: list[str], count: int, seed: int) -> tuple[int, list[str]]:
    """How many programs were compared, and each that differs."""
    rng = np.random.default_rng([seed, zlib.crc32(op.encode())])
    cases = [case for i, module in enumerate(modules) if (case := close_over_inputs(module, f"case{i}", rng))]
    got = ours(rewright, cases)
    cases = [case for case in cases if case.entry in got]
    batches = (theirs(cases[at:at + count], PASSES.get(op, [])) for at in range(0, len(cases), count))
    want: dict[str, list[np.ndarray]] = next(filter(None, batches), {})
    return len(want), [f"{op} DIFFERS on\n{case.text}rewright: {g.tolist()}\nMLIR:     {w.ravel().tolist()}"
                       for case in cases if case.entry in want
                       for g, w, t in zip(got[case.entry], want[case.entry], case.results)
                       if not agrees(g, w, t.element)]


def bundled_ops(rewright: str) -> list[str]:
    sections = re.findall(r"(?ms)^## (\w+)\n(.*?)(?=^## |\Z)", output([rewright, "reference", "ops", "tosa/ops"]))
    return [f"{dialect}.{name}" for dialect, table in sections if dialect in DIALECTS
            for name in re.findall(r"(?m)^\| `([\w.]+)`", table)]


def samples(rewright: str, ops: list[str], count: int, seed: int) -> dict[str, list[str]]:
    """Programs around each op, from rules that only mark it, or else from the corpus."""
    rules = "".join(f"rule {op.replace('.', '_')} {{ op @ {op}(..){{..}} if op.attrs[\"mark\"] == none "
                    f"&& (op.operands ++ op.results).all(|v| !v.is_tensor() || v.is_static() && v.size <= 300) "
                    "=> { op.set_attr(\"mark\", unit()); op.results } }\n" for op in ops)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "marks.rw").write_text("use tosa;\n" + rules)
        printed = output([rewright, "samples", "--json", "--cases", str(count), "--seed", str(seed), path])
    found: dict[str, list[str]] = {op: [] for op in ops}
    for sample in map(json.loads, printed.splitlines()):
        found[sample["rule"].replace("_", ".", 1)].append(sample["before"])
    parts = re.findall(r"(?ms)^// (\w+\.\w+)\n(.*?^\})", (CORPUS / "ops.mlir").read_text())
    return found | {op: [f"module {{\n{function}\n}}"] * count for op, function in parts}


def check_program(rewright: str, program: Path) -> str | None:
    module = upstream.generic(program.read_text())
    inputs = upstream.draw_inputs(program, upstream.signature(module)[0], 1)
    with tempfile.TemporaryDirectory() as folder:
        given, got = Path(folder) / "given.npz", Path(folder) / "got.npz"
        np.savez(given, *inputs)
        output([rewright, "run", program, "--input", given, "-o", got])
        with np.load(got) as results:
            return programs.difference(upstream.execute(module, [inputs])[0], list(results.values()))


def main() -> int:
    cli = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    cli.add_argument("rewright")
    cli.add_argument("programs", nargs="*", type=Path, help="compare these, and not each op")
    cli.add_argument("--only", default="", help="a regular expression for the ops to compare")
    cli.add_argument("--count", type=int, default=6, help="programs for each op")
    cli.add_argument("--seed", type=int, default=0)
    args = cli.parse_args()

    if args.programs:
        problems = [check_program(args.rewright, program) for program in args.programs]
        for program, problem in zip(args.programs, problems):
            print(f"{program.parent.name}/{program.stem}: {problem or 'same results'}")
        print(f"{problems.count(None)} of {len(problems)} programs agree with mlir-runner")
        return int(any(problems))
    ops = [op for op in bundled_ops(args.rewright) if op not in UNCOMPARED and re.search(args.only, op)]
    drawn = samples(args.rewright, ops, 8 * args.count, args.seed)
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda op: check_op(args.rewright, op, drawn[op], args.count, args.seed), ops))
    for op, (count, differences) in zip(ops, results):
        for problem in differences[:1] if count else [f"{op}: NO PROGRAM was compared"]:
            print(problem)
    good = sum(count > 0 and not differences for count, differences in results)
    print(f"{good} of {len(ops)} ops agree with mlir-runner, on {sum(count for count, _ in results)} programs")
    return int(good < len(ops))


if __name__ == "__main__":
    sys.exit(main())
