"""Run StableHLO's self-checking programs, which are not in this repository, on rewright's interpreter.

Each must pass as it is and again after `rewright apply`. Where an expected value is easy to change, such a copy
must fail both times, which shows that the checks are kept and made. Left out are programs that upstream
disables, that need several processes or its interpreter's own dialect, and quantized ones. `--rest` runs just
the quantized ones and those with several processes.
"""

from __future__ import annotations

import argparse
import re
import subprocess
import sys
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

LEFT_OUT = re.compile(r"RUN-DISABLED|interpreter\.|stablehlo\.(infeed|outfeed)|!quant\.")
REST = re.compile(r"interpreter\.run_parallel|!quant\.")
NEVER = re.compile(r"RUN-DISABLED|interpreter\.(probe|print)|stablehlo\.(infeed|outfeed)")
EXPECTED_BY_NAME = re.compile(r'((%\w+) = stablehlo.constant dense<"0x)[0-9A-F]{32}(?=[\s\S]*@check\.eq\(\2,)')
EXPECTED_HEX = re.compile(r'(private @expected\(.*\n.*dense<"0x)([0-9A-F]{32})(?=[0-9A-F]*"> : tensor<[^>]*(?<!i1)>)')
EXPECTED_NUMBER = re.compile(r"^( *check\.expect_\w+_const %\w+, dense<[\[\s]*)-?\d+(\.\d+)?"
                             r"(?=[,\]>][^:]*: tensor<(?:\d+x)*[if](?:32|64)>)", re.MULTILINE)


def call(rewright: str, text: str, *words: str) -> subprocess.CompletedProcess[str]:
    command = [rewright, *words, "--split-input-file", "-"]
    try:
        return subprocess.run(command, input=text, capture_output=True, text=True, timeout=60, check=False)
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, 124, "", "took over 60 s")


def problem(rewright: str, text: str) -> str | None:
    if (run := call(rewright, text, "run")).returncode:
        return f"run: {run.stderr}"
    if (applied := call(rewright, text, "apply")).returncode:
        return f"apply: {applied.stderr}"
    if (run := call(rewright, applied.stdout, "run")).returncode:
        return f"run after apply: {run.stderr}"
    changed = EXPECTED_HEX.sub(lambda m: m[1] + "47" * 16, text, count=1)
    changed = EXPECTED_BY_NAME.sub(lambda m: m[1] + "47" * 16, changed, count=1)
    changed = EXPECTED_NUMBER.sub(lambda m: m[1] + ("7777.0" if m[2] else "7777"), changed, count=1)
    if changed != text:
        for form in (changed, call(rewright, changed, "apply").stdout):
            if call(rewright, form, "run").returncode != 1:
                return "a wrong expected value goes unnoticed"
    return None


def programs(tests: Path) -> dict[Path, str]:
    """The test programs in a folder, or in a tar archive of one."""
    with tempfile.TemporaryDirectory() as folder:
        root = tests
        if not root.is_dir():
            with tarfile.open(tests) as archive:
                archive.extractall(folder, filter="data")
            root = Path(folder)
        paths = [p for part in ("testdata", "testdata/quantized", "interpret") for p in root.glob(f"**/{part}/*.mlir")]
        return {p: p.read_text() for p in sorted(paths)}


def main() -> int:
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("rewright")
    cli.add_argument("tests", type=Path, help="stablehlo/tests in a clone of StableHLO, or a tar archive of it")
    cli.add_argument("--rest", action="store_true", help="the quantized programs, and those with several processes")
    args = cli.parse_args()
    texts = {p: text for p, text in programs(args.tests).items()
             if (REST.search(text) and not NEVER.search(text) if args.rest else not LEFT_OUT.search(text))}
    with ThreadPoolExecutor(2) as pool:
        found = pool.map(lambda text: problem(args.rewright, text), texts.values())
    failures = [f"{p.parent.name}/{p.name}: {' '.join(f.split())[:160]}" for p, f in zip(texts, found) if f]
    print(*failures, f"{len(texts) - len(failures)} of {len(texts)} pass", sep="\n")
    return int(bool(failures) or not texts)


if __name__ == "__main__":
    sys.exit(main())
