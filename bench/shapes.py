"""Run `apply` on programs and rules of extreme shapes, under caps on memory and time: shapes.py REWRIGHT [NAME...]"""

from __future__ import annotations

import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

T = "tensor<4xf32>"
INT = "tensor<i32>"
MOST_SECONDS = 60
MOST_BYTES = 8 << 30


def function(body: Iterable[str], result: str, name: str = "@main", ty: str = T) -> str:
    return f"func.func {name}(%x: {ty}) -> {ty} {{\n" + "\n".join(body) + f"\nreturn {result} : {ty}\n}}\n"


def chain(op: str, length: int) -> str:
    return function(
        (f"%v{i} = stablehlo.{op} {f'%v{i - 1}' if i else '%x'} : {T}" for i in range(length)), f"%v{length - 1}"
    )


def transposed_chain(length: int) -> str:
    square = "tensor<4x4xf32>"
    flip = f"stablehlo.transpose {{}}, dims = [1, 0] : ({square}) -> {square}"
    body = [f"%v{i + 1} = stablehlo.tanh %v{i} : {square}" for i in range(length)]
    return function([f"%v0 = {flip.format('%x')}", *body, f"%y = {flip.format(f'%v{length}')}"], "%y", ty=square)


def many_users(count: int) -> str:
    body = [f"%s = stablehlo.negate %x : {T}", f"%v0 = stablehlo.tanh %x : {T}"]
    body += [f"%v{i + 1} = stablehlo.{'add' if i % 2 else 'multiply'} %v{i}, %s : {T}" for i in range(count)]
    return function(body, f"%v{count}")


def many_dots(count: int) -> str:
    square = "tensor<2x2xf32>"
    body = [f"%v0 = stablehlo.tanh %x : {square}"]
    for i in range(count):
        body += [
            f"%w{i} = stablehlo.constant dense<[[{i}.0, 1.0], [2.0, 3.0]]> : {square}",
            f"%d{i} = stablehlo.dot_general %x, %w{i}, contracting_dims = [1] x [0] : ({square}, {square}) -> {square}",
            f"%v{i + 1} = stablehlo.atan2 %v{i}, %d{i} : {square}",
        ]
    return function(body, f"%v{count}", ty=square)


def calls(depth: int, width: int) -> str:
    def level(i: int) -> list[str]:
        return [f"%v{j + 1} = call @f{i}(%v{j}) : ({T}) -> {T}" for j in range(width)]

    start = f"%v0 = stablehlo.tanh %x : {T}"
    inner = (function([start, *level(i + 1)], f"%v{width}", f"private @f{i}") for i in range(depth))
    return function([start, *level(0)], f"%v{width}") + "".join(inner) + function([start], "%v0", f"private @f{depth}")


def carries(count: int) -> str:
    types = ", ".join([INT] * count)
    steps = "\n".join(f"%n{i} = stablehlo.add %a{i}, %a{max(i - 1, 0)} : {INT}" for i in range(count))
    loop = f"""%c = stablehlo.constant dense<100> : {INT}
        %r:{count} = stablehlo.while({", ".join(f"%a{i} = %x" for i in range(count))}) : {types}
        cond {{ %p = stablehlo.compare LT, %a0, %c : ({INT}, {INT}) -> tensor<i1>  stablehlo.return %p : tensor<i1> }}
        do {{ {steps}  stablehlo.return {", ".join(f"%n{i}" for i in range(count))} : {types} }}"""
    return function([loop], f"%r#{count // 2}", ty=INT)


def splat(shape: str) -> str:
    ty = f"tensor<{shape}xf32>"
    body = [
        f"%c = stablehlo.constant dense<2.0> : {ty}",
        f"%d = stablehlo.multiply %c, %c : {ty}",
        f"%t = stablehlo.transpose %d, dims = [1, 0] : ({ty}) -> {ty}",
        f"%i = stablehlo.iota dim = 0 : {ty}",
        f"%e = stablehlo.add %t, %i : {ty}",
        f"%y = stablehlo.add %x, %e : {ty}",
    ]
    return function(body, "%y", ty=ty)


def nested_branches(depth: int) -> str:
    opening = f'%v{{}} = "stablehlo.case"(%x) ({{{{ stablehlo.return %x : {INT} }}}}, {{{{'
    closing = f"stablehlo.return %v{{}} : {INT} }}}}) : ({INT}) -> {INT}"
    lines = [*map(opening.format, range(depth)), f"%v{depth} = stablehlo.not %x : {INT}"]
    return function([*lines, *map(closing.format, range(depth, 0, -1))], "%v0", ty=INT)


def sums(depth: int) -> str:
    return function(
        (
            f"%v{i} = stablehlo.add {f'%v{i - 1}' if i else '%x'}, {f'%v{i - 2}' if i > 1 else '%x'} : {T}"
            for i in range(depth)
        ),
        f"%v{depth - 1}",
    )


def doubling_pats(depth: int) -> str:
    pats = "".join(f"pat p{i + 1}() = p{i}() + p{i}();\n" for i in range(depth))
    return f"use stablehlo; pat p0() = _;\n{pats}rule r {{ y @ p{depth}() if y.rank == 9 => y }}"


# Each is a module, rules to use instead of `optimize`, and the exit status that is right.
SHAPES: dict[str, Callable[[], tuple[str, str, int]]] = {
    "a chain of a million ops": lambda: (chain("tanh", 1_000_000), "", 0),
    "a million ops that cancel": lambda: (chain("negate", 1_000_000), "", 0),
    "a transpose sunk through 100,000 ops": lambda: (transposed_chain(100_000), "", 0),
    "a value with 100,000 users": lambda: (many_users(100_000), "", 0),
    "10,000 dots of one operand": lambda: (many_dots(10_000), "", 0),
    "10,000 functions in a row": lambda: (calls(10_000, 1), "", 0),
    "calls that double at 40 levels": lambda: (calls(40, 2), "", 0),
    "a loop with 1,000 carries": lambda: (carries(1000), "", 0),
    "a splat of 10^12 elements": lambda: (splat("1000000x1000000"), "", 0),
    "sizes whose product overflows": lambda: (splat(f"{2**62}x{2**62}"), "", 2),
    "regions 150 deep": lambda: (nested_branches(150), "", 0),
    "regions 100,000 deep": lambda: (nested_branches(100_000), "", 2),
    "rules that loop in 100,000 ops": lambda: (
        chain("tanh", 100_000),
        "use stablehlo; rule r { tanh(x) => tanh(-x) }",
        1,
    ),
    "operand orders that explode": lambda: (sums(40), doubling_pats(6), 2),
    "pats that double at 40 levels": lambda: (sums(4), doubling_pats(40), 2),
    "an expression 100,000 deep": lambda: (sums(4), f"rule r {{ x => {'(' * 100_000}x{')' * 100_000} }}", 2),
}


def cap(process: int) -> None:
    resource.prlimit(process, resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    resource.prlimit(process, resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))


def holds(rewright: str, name: str, folder: Path) -> bool:
    module, rules, wanted = SHAPES[name]()
    (folder / "in.mlir").write_text(module)
    (folder / "my.rw").write_text(rules)
    command = [rewright, "apply", str(folder / "in.mlir"), "-r", str(folder / "my.rw") if rules else "optimize"]
    with (folder / "log").open("w") as log:
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log)
        cap(child.pid)
        _, status, usage = os.wait4(child.pid, 0)
    found, said = os.waitstatus_to_exitcode(status), (folder / "log").read_text().partition("\n")[0][:90]
    verdict = "" if found == wanted else f"WRONG, exit status {found}; "
    print(f"{name}: {verdict}{usage.ru_utime + usage.ru_stime:.2f} s, {usage.ru_maxrss >> 10} MiB; {said}", flush=True)
    return found == wanted


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    names = [name for name in SHAPES if any(part in name for part in sys.argv[2:] or [""])]
    with tempfile.TemporaryDirectory() as folder:
        held = sum(holds(sys.argv[1], name, Path(folder)) for name in names)
    print(f"{held} of {len(names)} hold")
    return int(held < len(names))


if __name__ == "__main__":
    sys.exit(main())
