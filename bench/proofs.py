"""Prove the bundled rules, and count the verdicts of their arms.

    proofs.py REWRIGHT [RULES...] --record  updates rules/verdicts.tsv, which `rewright reference rules` shows
    proofs.py REWRIGHT [RULES...]           fails if a rule's verdict is weaker than the recorded one

It needs z3 on the PATH. Fuzzing is left out, as it adds nothing to a verdict but counterexamples.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

RECORD = Path(__file__).parent.parent / "rules" / "verdicts.tsv"
WEAKEST_FIRST = ["counterexample", "unknown", "bounded", "proved"]


def key(report: dict[str, Any]) -> tuple[str, str]:
    return (report["file"] or "").removeprefix("<bundled>/").removesuffix(".rw"), report["rule"]


def counted(what: str, arms: list[dict[str, Any]]) -> str:
    counts = Counter(arm["verdict"] for arm in arms)
    shares = (f"{counts[it]} {it} ({counts[it] / len(arms):.1%})" for it in reversed(WEAKEST_FIRST) if counts[it])
    return f"{len(arms)} {what}: {', '.join(shares)}"


def main() -> int:
    cli = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    cli.add_argument("rewright")
    cli.add_argument("rules", nargs="*")
    cli.add_argument("--record", action="store_true")
    cli.add_argument("--timeout", default="10", help="seconds for one question")
    args = cli.parse_intermixed_args()

    options = ["--json", "--no-fuzz", "--no-save", "--solver", "z3", "--timeout", args.timeout]
    run = subprocess.run([args.rewright, "prove", *args.rules, *options], stdout=subprocess.PIPE, text=True, check=False)
    reports = [json.loads(line) for line in run.stdout.splitlines()]
    if run.returncode != 0:
        return run.returncode
    rows = (line.split("\t") for line in RECORD.read_text().splitlines())
    recorded = {(file, rule): verdict for file, rule, verdict in rows}
    if args.record:
        recorded = (recorded if args.rules else {}) | {key(it): it["verdict"] for it in reports if it["file"]}
        RECORD.write_text("".join(sorted("\t".join([*rule, verdict]) + "\n" for rule, verdict in recorded.items())))

    weaker = [
        report
        for report in reports
        if WEAKEST_FIRST.index(report["verdict"]) < WEAKEST_FIRST.index(recorded.get(key(report), "unknown"))
    ]
    for report in weaker:
        print(f"{report['rule']} is {report['verdict']}, but recorded as {recorded[key(report)]}")

    def arms(is_fact: bool, in_tf: bool) -> list[dict[str, Any]]:
        chosen = (it for it in reports if it["is_fact"] == is_fact and key(it)[0].startswith("tf") == in_tf)
        return [arm for report in chosen for arm in report["arms"]]

    print(counted("arms in tf/", arms(False, True)))
    print(counted("cases of facts", arms(True, False)))
    print(counted("arms outside tf/", arms(False, False)))
    print(counted("of them elementwise", [arm for arm in arms(False, False) if arm["elementwise"]]))
    return int(bool(weaker))


if __name__ == "__main__":
    sys.exit(main())
