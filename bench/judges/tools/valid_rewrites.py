"""Hold the programs that the fuzzer generates for some rules, and their rewrites, to mlir-opt's verifier.

    valid_rewrites.py target/release/rewright tosa/layout linalg/fusion
"""

from __future__ import annotations

import argparse
import bisect
import itertools
import json
import re
import subprocess
import sys

from upstream import MLIR, output

MARKER = "// -----\n"
# A type and the rounding modes of arithmetic, which came after this release of MLIR.
NEWER = re.compile(r"f8E5M3FNU|arith\.(add|sub|mul|div)f %\w+, %\w+ (to|upward|downward)")


def complaints(modules: list[str]) -> dict[int, str]:
    """The first error in each module that mlir-opt refuses, by position."""
    run = subprocess.run([MLIR, "mlir-opt", "--split-input-file", "--allow-unregistered-dialect", "-o", "/dev/null"],
                         input=MARKER.join(modules), capture_output=True, text=True, timeout=60, check=False)
    if run.returncode < 0:
        if (half := len(modules) // 2) == 0:
            return {0: "mlir-opt crashes"}
        return complaints(modules[:half]) | {half + at: why for at, why in complaints(modules[half:]).items()}
    ends = list(itertools.accumulate(module.count("\n") + 1 for module in modules))
    found: dict[int, str] = {}
    for start, line, message in re.findall(r"(?m)^within split at <stdin>:(\d+) offset :(\d+):\d+: error: (.*)",
                                           run.stderr):
        found.setdefault(bisect.bisect_left(ends, int(start) + int(line) - 1), message)
    if bool(run.returncode) != bool(found):
        sys.exit(f"mlir-opt failed with status {run.returncode}: {run.stderr[-2000:]}")
    return found


def main() -> int:
    cli = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    cli.add_argument("rewright")
    cli.add_argument("rules", nargs="+")
    cli.add_argument("--cases", default="40", help="programs for each arm")
    cli.add_argument("--seed", default="0")
    args = cli.parse_args()

    printed = output([args.rewright, "samples", "--json", "--cases", args.cases, "--seed", args.seed, *args.rules])
    samples = [json.loads(line) for line in printed.splitlines() if not NEWER.search(line)]
    sides = [(sample, side) for sample in samples for side in ("before", "after")]
    refused = complaints([sample[side] for sample, side in sides])
    for position, message in refused.items():
        sample, side = sides[position]
        if side == "before" or position - 1 not in refused:
            print(f"{sample['rule']}, arm {sample['arm'] + 1}, {side}: {message}\n{sample[side]}")
    arms = len({(sample["rule"], sample["arm"]) for sample in samples})
    print(f"{len(sides) - len(refused)} of {len(sides)} modules are valid, from {arms} arms")
    return int(bool(refused))


if __name__ == "__main__":
    sys.exit(main())
