"""Measure rewright's parser and verifier on the `syntax` folder of StableHLO's tests.

Each file is cut at its `// -----` lines. A part with an `expected-error` comment must be refused, and any other part
accepted. The exit status is 1 if a valid part is refused, a run crashes, or too few invalid parts are refused.
"""

from __future__ import annotations

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

SEPARATOR = re.compile(r"^// -----.*\n?", re.MULTILINE)
EXPECTED_ERROR = re.compile(r"//\s*@?expected-error[^{\n]*(?:\{\{(.*)\}\})?")
SYMBOL = re.compile(r"func\.func\s+(?:\w+\s+)?(@[\w.$]+)")
LEAST_REFUSED = 0.95
SECONDS_PER_PART = 60


class Verdict(Enum):
    ACCEPTED = "accepted"
    REFUSED = "refused"
    CRASHED = "crashed"


@dataclass(frozen=True)
class Part:
    place: str
    text: str

    @property
    def expected_errors(self) -> list[str]:
        return EXPECTED_ERROR.findall(self.text)


def parts(path: Path) -> Iterator[Part]:
    line = 1
    for text in SEPARATOR.split(path.read_text(encoding="utf-8")):
        symbol = SYMBOL.search(text)
        yield Part(f"{path.name}:{line} {symbol[1] if symbol else ''}".strip(), text)
        line += text.count("\n") + 1


def judge(rewright: Path, part: Part) -> tuple[Verdict, str]:
    """What rewright makes of a part, and the start of what it says."""
    command = [str(rewright.absolute()), "apply", "-r", "none", "-"]
    try:
        run = subprocess.run(
            command, input=part.text, capture_output=True, encoding="utf-8", timeout=SECONDS_PER_PART, check=False
        )
    except subprocess.TimeoutExpired:
        return Verdict.CRASHED, f"took over {SECONDS_PER_PART} s"
    lines = run.stderr.strip().splitlines()
    if run.returncode < 0 or "panicked at" in run.stderr:
        return Verdict.CRASHED, " ".join(lines[:2]) or f"signal {-run.returncode}"
    return (Verdict.REFUSED if run.returncode else Verdict.ACCEPTED), " ".join(lines[:1])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the syntax folder, or one file of it")
    parser.add_argument("rewright", type=Path, help="the binary to measure")
    parser.add_argument("--only", metavar="REGEX", default="", help="run only the parts whose text matches")
    args = parser.parse_args()

    files = sorted(args.folder.glob("*.mlir")) if args.folder.is_dir() else [args.folder]
    chosen = [part for path in files for part in parts(path) if part.text.strip() and re.search(args.only, part.text)]
    if not chosen:
        parser.error("there is no part to run")

    accepted = refused = crashed = 0
    for part in chosen:
        verdict, message = judge(args.rewright, part)
        errors = part.expected_errors
        if verdict is Verdict.CRASHED:
            crashed += 1
            print(f"CRASH {part.place}: {message}")
        elif verdict is Verdict.ACCEPTED and errors:
            print(f"wrongly accepted {part.place}: {errors[-1]}")
        elif verdict is Verdict.REFUSED and not errors:
            print(f"wrongly refused {part.place}: {message}")
        elif errors:
            refused += 1
        else:
            accepted += 1

    invalid = sum(1 for part in chosen if part.expected_errors)
    valid = len(chosen) - invalid
    print(f"valid parts accepted: {accepted} of {valid}")
    print(f"invalid parts refused: {refused} of {invalid}")
    print(f"crashes: {crashed}")
    return int(accepted < valid or refused < LEAST_REFUSED * invalid or crashed > 0)


if __name__ == "__main__":
    sys.exit(main())
