"""Run an optimizer over a folder of TOSA or linalg programs, judge each result, and compare it with the best peer.

    dialect_board.py corpus/tosa -- rewright apply -r tosa/optimize {in}

COMMAND prints the rewritten module. It must pass mlir-opt's verifier, stay in the program's dialects, and give the
original's results on mlir-runner for two draws of inputs. The peers' figures come from peers.tsv in the folder, and
only their correct results count. Exits 1 when any result is wrong or missing.
"""

from __future__ import annotations

import math
import re
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import programs
import scoreboard
from upstream import draw_inputs, execute, generic, output, signature, tensors

FIGURES = {"tosa": ("ops", "transposes", "transposed_elements"), "linalg": ("ops", "linalg_ops")}
DIALECTS = {"tosa": {"tosa"}, "linalg": {"linalg", "tensor", "arith", "math"}}
NOT_WORK = {"builtin.module", "func.func", "func.return", "arith.constant", "tensor.empty", "scf.yield",
            "scf.condition", "tosa.const", "tosa.const_shape", "tosa.yield"}
OP = re.compile(r'^( *)(?:%\S+ = )?"(\w+\.[\w.]+)"\(.*', re.MULTILINE)
SEEDS = (1, 2)


def dialects(text: str) -> set[str]:
    return {op[2].partition(".")[0] for op in OP.finditer(text)}


def work(text: str) -> Iterator[tuple[str, str]]:
    """The name and line of each op that computes something, but for the scalar bodies of linalg and tensor ops."""
    body = math.inf
    for op in OP.finditer(text):
        if len(op[1]) <= body:
            body = len(op[1]) if op[2].startswith(("linalg.", "tensor.")) and op[0].endswith("({") else math.inf
            if op[2] not in NOT_WORK:
                yield op[2], op[0]


def count(text: str) -> dict[str, int]:
    ops = list(work(text))
    moved = [math.prod(tensors(line)[-1].shape) for name, line in ops if name == "tosa.transpose"]
    return {"ops": len(ops), "transposes": len(moved), "transposed_elements": sum(moved),
            "linalg_ops": sum(name.startswith("linalg.") for name, _ in ops)}


def measure(program: Path, original: str, dialect: str, command: list[str]) -> dict[str, int] | str:
    """The figures of the rewritten program, or what is wrong with it."""
    draws = [draw_inputs(program, signature(original)[0], seed) for seed in SEEDS]
    wanted = execute(original, draws)
    try:
        text = generic(output([word.replace("{in}", str(program)) for word in command]))
        if signature(text) != signature(original):
            return "@main has another type"
        if foreign := dialects(text) - dialects(original) - DIALECTS[dialect]:
            return f"uses {', '.join(sorted(foreign))}"
        problem = next(filter(None, map(programs.difference, wanted, execute(text, draws))), None)
    except (ValueError, OSError, subprocess.TimeoutExpired) as error:
        return " ".join(str(error).split())[:160]
    return problem or {figure: value for figure, value in count(text).items() if figure in FIGURES[dialect]}


def main() -> int:
    args = scoreboard.command_line(__doc__).parse_args()
    table, chosen = args.folder / "peers.tsv", scoreboard.programs_in(args.folder, args.only)
    ratios: dict[str, list[float]] = {}
    wrong = 0
    for program in chosen:
        original = generic(program.read_text())
        dialect = "tosa" if "tosa" in dialects(original) else "linalg"
        result = measure(program, original, dialect, args.command)
        if args.record:
            scoreboard.record(table, args.record, program.stem, FIGURES[dialect], result)
        if isinstance(result, str):
            wrong += 1
            print(f"{program.stem}: WRONG, {result}", flush=True)
            continue
        best = {figure: scoreboard.recorded(table, program.stem, figure, original=False) for figure in result}
        for figure, value in result.items():
            ratios.setdefault(figure, []).append(max(value, 1) / max(best[figure], 1))
        print(f"{program.stem}:", ", ".join(f"{f} {v} (best peer {best[f]})" for f, v in result.items()), flush=True)
    means = ", ".join(f"{figure} x{statistics.geometric_mean(values):.2f}" for figure, values in ratios.items())
    print(f"{len(chosen) - wrong} of {len(chosen)} correct; geometric means of the peer's: {means or 'none'}")
    return int(wrong > 0 or not chosen)


if __name__ == "__main__":
    sys.exit(main())
