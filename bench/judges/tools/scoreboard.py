"""Run an optimizer over a folder of programs, judge each result, and compare it with the best peer.

    scoreboard.py bench/judges/corpus/models -- rewright apply {in}

COMMAND prints the rewritten module. The peers' figures come from peers.tsv in the folder, and only
their correct results count. Exits 1 when any result is wrong or missing.
"""

from __future__ import annotations

import argparse
import csv
import statistics
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import judge
import programs

FIGURES = ("ops", "transposed_elements", "xla_bytes", "xla_flops", "text_bytes")


def measure(program: Path, command: list[str], timed: bool) -> dict[str, float] | str:
    """The figures of the rewritten program, or what is wrong with it."""
    try:
        run = subprocess.run([word.replace("{in}", str(program)) for word in command],
                             capture_output=True, text=True, timeout=300, check=True)
        before, after = programs.compile_xla(programs.read(program)), programs.compile_xla(run.stdout)
    except subprocess.CalledProcessError as error:
        return f"exit status {error.returncode}"
    except Exception as error:  # noqa: BLE001 - MLIR and XLA raise types that they don't export.
        return " ".join(str(error).split())[:160]
    for seed in (1, 2):
        inputs = programs.make_inputs(program, seed)
        if problem := programs.difference(programs.execute(before, inputs), programs.execute(after, inputs)):
            return problem
    counts, cost = programs.count(run.stdout), after.cost_analysis()
    values = (counts.ops, counts.transposed_elements, cost.get("bytes accessed", 0), cost.get("flops", 0),
              len(run.stdout))
    figures = {name: int(value) for name, value in zip(FIGURES, values)}
    return figures | ({"run_time": judge.time_ratio(before, after, inputs)} if timed else {})


def recorded(table: Path, program: str, figure: str, original: bool) -> int:
    """The unoptimized program's figure, or the lowest that a correct peer reaches."""
    with table.open() as rows:
        return min(int(row[figure]) for row in csv.DictReader(rows, delimiter="\t")
                   if row["program"] == program and row["problem"] == ""
                   and (not original or row["peer"] == "original"))


def record(table: Path, peer: str, program: str, figures: Sequence[str], result: Mapping[str, float] | str) -> None:
    new = not table.exists()
    with table.open("a") as out:
        rows = csv.DictWriter(out, ["program", "peer", *figures, "problem"], delimiter="\t",
                              extrasaction="ignore", lineterminator="\n")
        if new:
            rows.writeheader()
        rows.writerow({"program": program, "peer": peer}
                      | ({"problem": result} if isinstance(result, str) else dict(result)))


def command_line(description: str) -> argparse.ArgumentParser:
    cli = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    cli.add_argument("folder", type=Path)
    cli.add_argument("command", nargs="+")
    cli.add_argument("--only", help="comma-separated program names")
    cli.add_argument("--record", metavar="PEER", help="append the figures to peers.tsv under this name")
    return cli


def programs_in(folder: Path, only: str | None) -> list[Path]:
    return [p for p in sorted(folder.glob("*.mlir")) if not only or p.stem in only.split(",")]


def main() -> int:
    cli = command_line(__doc__)
    cli.add_argument("--time", action="store_true", help="also compare run time under XLA with the original's")
    args = cli.parse_args()
    table, chosen = args.folder / "peers.tsv", programs_in(args.folder, args.only)
    ratios: dict[str, list[float]] = {}
    wrong = 0
    for program in chosen:
        result = measure(program, args.command, args.time)
        if args.record:
            record(table, args.record, program.stem, FIGURES, result)
        if isinstance(result, str):
            wrong += 1
            print(f"{program.stem}: WRONG, {result}", flush=True)
            continue
        cells = []
        for figure, value in result.items():
            if figure == "run_time":
                base = 1
                cells.append(f"run_time x{value:.2f}")
            else:
                against_peer = figure in ("ops", "transposed_elements")
                base = recorded(table, program.stem, figure, original=not against_peer)
                cells.append(f"{figure} {value} ({'best peer' if against_peer else 'original'} {base})")
            ratios.setdefault(figure, []).append(max(value, 1) / max(base, 1) if figure != "run_time" else value)
        print(f"{program.stem}: {', '.join(cells)}", flush=True)
    means = ", ".join(f"{figure} x{statistics.geometric_mean(values):.3f} (worst x{max(values):.2f})"
                      for figure, values in ratios.items())
    print(f"{len(chosen) - wrong} of {len(chosen)} correct; geometric means: {means}")
    return int(wrong > 0 or not chosen)


if __name__ == "__main__":
    sys.exit(main())
