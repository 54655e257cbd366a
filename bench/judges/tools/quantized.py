"""Apply each pipeline of `quantize` to StableHLO's quantized test programs, which are not in this repository.

The programs check their own results. A result runs on StableHLO's interpreter if jaxlib can read it, which rules out
quantized types and the `check` dialect, and otherwise on `rewright run`. Those programs are fused already, so `fuse`
is also given each with its quantized ops spelled as dequantize, op, quantize.
"""

from __future__ import annotations

import argparse
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

import evaluators
import numpy as np
from conformance import call, programs
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import stablehlo

PROGRAM = re.compile(r"(^|/)(testdata/quantized/[^/]*|interpret/quantized_ops)\.mlir$")
CHECK = re.compile(r"(%\w+) = stablehlo.custom_call @check\.eq\((%\w+), (%\w+)\) : \((tensor<\w+>), .*")
PROBES = r"""%expected = interpreter.probe \2, probe_id = "expected" : \4
%found = interpreter.probe \3, probe_id = "found" : \4
\1 = stablehlo.constant dense<true> : tensor<i1>"""
TOLERANCE = 1e-4  # That of `check.eq`.
# Each job's name, and the items that it applies in turn. The last is the one that is judged.
JOBS = {
    "fuse": ["fuse"],
    "unfuse, fuse": ["unfuse", "fuse"],
    "lower": ["lower"],
    "lower_signatures": ["lower_signatures"],
    "lower_fixed_point": ["lower_fixed_point"],
}


class Disagreement(Exception):
    pass


def output(rewright: str, text: str, *words: str) -> str:
    done = call(rewright, text, *words)
    if done.returncode:
        raise Disagreement(f"{words[0]}: {done.stderr}")
    return done.stdout


def interpret(text: str) -> None:
    """jaxlib's build of the interpreter lacks `check.eq`, so its operands are probed and compared here."""
    with evaluators.CONTEXT, ir.Location.unknown(), tempfile.TemporaryDirectory() as folder:
        try:
            stablehlo.eval_module(evaluators.parse(CHECK.sub(PROBES, text)), [], folder)
        except (ir.MLIRError, ValueError) as error:
            raise Disagreement(f"StableHLO: {error}") from error
        expected, found = (np.load(path) for path in sorted(Path(folder).glob("*.npy")))
    if wrong := np.count_nonzero(~np.isclose(found, expected, rtol=0, atol=TOLERANCE)):
        raise Disagreement(f"{wrong} of {found.size} elements differ, by up to {np.abs(found - expected).max():.3g}")


def judge(rewright: str, text: str, rules: list[str], numerics: str, tally: Counter[str]) -> None:
    for rule in ["none", *rules]:
        before, text = text, output(rewright, text, "apply", "-r", rule, "--numerics", numerics)
    tally["changed"] += text != before
    tally["quantized"] += "!quant." in text
    if "!quant." not in text and "check.expect" not in text and len(CHECK.findall(text)) == 1:
        tally["outside"] += 1
        interpret(text)
    else:
        output(rewright, text, "run")
    tally["agree"] += 1


def main() -> int:
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("rewright")
    cli.add_argument("tests", type=Path, help="stablehlo/tests in a clone of StableHLO, or a tar archive of it")
    cli.add_argument("--rules", default="quantize", help="a path to use in place of the bundled rules")
    args = cli.parse_args()
    texts = {path.stem: text for path, text in programs(args.tests).items() if PROGRAM.search(path.as_posix())}
    lines, failures = [], 0
    for job, items in JOBS.items():
        for numerics in ("exact", "rounding"):
            tally: Counter[str] = Counter()
            for name, text in sorted(texts.items()):
                try:
                    judge(args.rewright, text, [f"{args.rules}:{item}" for item in items], numerics, tally)
                except Disagreement as why:
                    failures += 1
                    print(f"{job} at {numerics}: {name}: {' '.join(str(why).split())[:160]}")
            left = f"{tally['quantized']} still quantized, " if job.startswith("lower") else ""
            lines.append(f"{job} at {numerics}: {tally['changed']} changed, {left}"
                         f"{tally['agree']} of {len(texts)} agree ({tally['outside']} run by StableHLO)")
    print(*lines, sep="\n")
    return int(bool(failures) or not texts)


if __name__ == "__main__":
    sys.exit(main())
