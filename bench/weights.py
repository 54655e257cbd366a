"""Time `apply` on a module with 1 GiB of weights, beside a copy of the file: weights.py REWRIGHT [FOLDER]"""

from __future__ import annotations

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

T = "tensor<4096x4096xf32>"
LAYERS = 16
ROUNDS = 5


def write_module(path: Path) -> None:
    with path.open("w") as out:
        out.write(f"func.func @main(%y0: {T}) -> {T} {{\n")
        for i in range(LAYERS):
            mebibyte = random.Random(i).randbytes(1 << 20).hex().upper()
            out.write(f'%w{i} = stablehlo.constant dense<"0x')
            out.writelines([mebibyte] * 64)
            out.write(f'"> : {T}\n%y{i + 1} = stablehlo.dot_general %y{i}, %w{i}, ')
            out.write(f"contracting_dims = [1] x [0] : ({T}, {T}) -> {T}\n")
        out.write(f"return %y{LAYERS} : {T}\n}}\n")


def cost(command: list[str], output: Path) -> tuple[float, int]:
    """Seconds and peak MiB."""
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"{command[0]} failed")
    output.unlink()
    return seconds, usage.ru_maxrss >> 10


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory(dir=sys.argv[2] if len(sys.argv) > 2 else None) as folder:
        module, output = Path(folder, "in.mlir"), Path(folder, "out.mlir")
        write_module(module)
        apply = [sys.argv[1], "apply", "--quiet", str(module), "-o", str(output)]
        copy = ["dd", f"if={module}", f"of={output}", "bs=1M", "status=none"]
        applied, copied = zip(*[(cost(apply, output), cost(copy, output)) for _ in range(ROUNDS)], strict=True)
        ours, theirs = (statistics.median(seconds for seconds, _ in runs) for runs in (applied, copied))
        peak, size = max(peak for _, peak in applied), module.stat().st_size >> 20
    print(f"time against a copy: {ours:.2f} s / {theirs:.2f} s = {ours / theirs:.2f}")
    print(f"peak memory against the file: {peak} MiB / {size} MiB = {peak / size:.2f}")


if __name__ == "__main__":
    main()
