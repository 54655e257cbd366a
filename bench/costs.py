"""Fit the `_ns` params of a target to the times that XLA takes on one core, and count the pairs that it ranks rightly.

    bench/judges/tools/python bench/costs.py target/release/rewright rules/targets/xla-cpu/costs.rw [--write]

A cost is linear in the params, so rewright gives each one's factor when it is 1 and the others are 0. The fit minimizes
relative errors. The machine should be otherwise idle.
"""

from __future__ import annotations

import argparse
import os
import re
import statistics
import subprocess
import tempfile
import time
from itertools import combinations
from pathlib import Path
from typing import Any

CORES = os.sched_getaffinity(0)
os.sched_setaffinity(0, {min(CORES)})  # Before XLA sizes its thread pool.

import jax
import numpy as np
from forms import FAMILIES
from jax.extend import backend
from jaxlib import xla_client
from scipy.optimize import least_squares

PARAM = re.compile(r"(?m)\bparam (\w+_ns) = ([\d.]+);")
# An e-graph that prices a program and changes nothing.
IDLE = "use stablehlo; rule idle { popcnt(x) if false => x } pipeline main { egraph([idle]); }"
# Forms that are closer than this are equally good.
TIE = 1.2


def nanoseconds(modules: list[str], shapes: list[tuple[int, ...]]) -> list[float]:
    """The lower quartiles of alternating runs."""
    cpu, rng = backend.get_backend("cpu"), np.random.default_rng(0)
    inputs = [jax.device_put(rng.uniform(0.5, 1.5, shape).astype(np.float32)) for shape in shapes]
    executables = [cpu.compile_and_load(text, cpu.local_devices()[:1], xla_client.CompileOptions()) for text in modules]

    def once(executable: Any) -> float:
        jax.block_until_ready(executable.execute(inputs))
        start = time.process_time_ns()
        jax.block_until_ready(executable.execute(inputs))
        return time.process_time_ns() - start

    return [statistics.quantiles(column)[0] for column in zip(*([once(e) for e in executables] for _ in range(21)))]


def factors(rewright: str, idle: Path, target: Path, names: list[str], module: str) -> list[float]:
    def cost(name: str) -> float:
        settings = [f"--set={other}={1e6 if other == name else 0.0}" for other in names]
        run = subprocess.run([rewright, "apply", "-", "-r", idle, "--target", target, "--stats", *settings],
                             input=module, capture_output=True, text=True, check=True)
        return float(re.findall(r"expected time: ([\d.]+)", run.stderr)[0]) / 1e3

    return [cost(name) for name in names]


def fit(rows: Any, times: Any, overhead: float, start: Any) -> Any:
    """The logarithms keep each rate positive, and one that no form decides stays where it was."""
    def errors(logs: Any) -> Any:
        return np.append(np.log((rows @ np.exp(logs) + overhead) / times), 0.1 * (logs - np.log(start)))

    return np.exp(least_squares(errors, np.log(start), loss="soft_l1", f_scale=0.5).x)


def ranked(groups: list[range], times: Any, costs: Any) -> tuple[int, int]:
    """Of the pairs of forms that are no tie, how many the costs put in the right order."""
    pairs = [pair for group in groups for pair in combinations(group, 2)
             if max(times[[*pair]]) > TIE * min(times[[*pair]])]
    return sum((costs[i] < costs[j]) == (times[i] < times[j]) for i, j in pairs), len(pairs)


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    cli.add_argument("rewright")
    cli.add_argument("target", type=Path)
    cli.add_argument("--write", action="store_true", help="put the fitted rates into the file")
    cli.add_argument("--verbose", action="store_true", help="show each form's time and cost")
    args = cli.parse_args()
    source = args.target.read_text()
    names, old = [name for name, _ in PARAM.findall(source)], np.array([float(n) for _, n in PARAM.findall(source)])

    def module(form: Any, shapes: list[tuple[int, ...]]) -> str:
        text = jax.jit(form, keep_unused=True).lower(*(jax.ShapeDtypeStruct(s, np.float32) for s in shapes)).as_text()
        return subprocess.check_output([str(args.rewright), "apply", "-q", "-"], input=str(text), text=True)

    modules: list[str] = []
    measured, groups = [], []
    for family in FAMILIES:
        forms = [module(form, family.shapes) for form in family.forms]
        groups.append(range(len(modules), len(modules) + len(forms)))
        modules += forms
        measured += nanoseconds(forms, family.shapes)
    os.sched_setaffinity(0, CORES)
    with tempfile.TemporaryDirectory() as folder:
        (idle := Path(folder) / "idle.rw").write_text(IDLE)
        rows = np.array([factors(args.rewright, idle, args.target, names, text) for text in modules])
    times = np.array(measured)
    # What a call costs whatever it does.
    overhead = float(np.quantile(times, 0.05))

    new, held_out = fit(rows, times, overhead, old), np.zeros(2, int)
    for half in (0, 1):
        seen = [form for group in groups[half::2] for form in group]
        held_out += ranked(groups[1 - half::2], times, rows @ fit(rows[seen], times[seen], overhead, old))
    for family, group in zip(FAMILIES, groups if args.verbose else []):
        print(family.name, family.shapes,
              *(f"{(times[i] - overhead) / 1e3:.0f}/{rows[i] @ new / 1e3:.0f}" for i in group))
    for name, before, after in zip(names, old, new):
        print(f"{name:20} {before:10.4g} -> {after:.3g}")
    for label, (right, count) in [("as in the file", ranked(groups, times, rows @ old)),
                                  ("fitted", ranked(groups, times, rows @ new)),
                                  ("fitted on the other half", held_out)]:
        print(f"{label}: {right} of {count} pairs ranked rightly")
    if args.write:
        rates = {name: np.format_float_positional(rate, 3, fractional=False, trim="0")
                 for name, rate in zip(names, new)}
        args.target.write_text(PARAM.sub(lambda found: f"param {found[1]} = {rates[found[1]]};", source))


if __name__ == "__main__":
    main()
