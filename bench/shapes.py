"""Run rewright on programs and rules of extreme shapes, under caps on memory and time: shapes.py REWRIGHT [NAME...]"""

from __future__ import annotations

import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import model_shapes as models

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


def loops(count: int) -> str:
    def loop(i: int) -> str:
        return f"""%v{i + 1} = stablehlo.while(%a = %v{i}) : {INT}
            cond {{ %p = stablehlo.compare LT, %a, %x : ({INT}, {INT}) -> tensor<i1>  stablehlo.return %p : tensor<i1> }}
            do {{ %n = stablehlo.multiply %a, %a : {INT}  stablehlo.return %n : {INT} }}"""

    return function([f"%v0 = stablehlo.not %x : {INT}", *map(loop, range(count))], f"%v{count}", ty=INT)


def wide_concatenate(count: int, part: str) -> str:
    """`part` makes a 2x2 operand from `%v{i}`, which is one too, or from rows of `%tall`."""
    square, whole = "tensor<2x2xf32>", f"tensor<{2 * count}x2xf32>"
    body = [f'%tall = "my.make"() : () -> {whole}']
    for i in range(count):
        body += [f"%v{i} = stablehlo.tanh {f'%v{i - 1}' if i else '%x'} : {square}"]
        body += [f"%p{i} = stablehlo." + part.format(i=i, start=2 * i, end=2 * i + 2, square=square, whole=whole)]
    parts = ", ".join(f"%p{i}" for i in range(count))
    body += [
        f"%all = stablehlo.concatenate {parts}, dim = 0 : ({', '.join([square] * count)}) -> {whole}",
        f'%y = "my.pick"(%all) : ({whole}) -> {square}',
    ]
    return function(body, "%y", ty=square)


def growing_concatenate(count: int) -> str:
    def ty(i: int) -> str:
        return f"tensor<{4 * (i + 1)}xf32>"

    step = "%v{} = stablehlo.concatenate %v{}, %x, dim = 0 : ({}, {}) -> {}"
    body = [step.format(i + 1, i, ty(i), T, ty(i + 1)) for i in range(count)]
    return function([f"%v0 = stablehlo.tanh %x : {T}", *body, f'%y = "my.pick"(%v{count}) : ({ty(count)}) -> {T}'], "%y")


def parameters(count: int) -> str:
    body = "\n".join(f"%v{i + 1} = stablehlo.add %v{i}, %p{i} : {T}" for i in range(count))
    signature = ", ".join(f"%p{i}: {T}" for i in range(2 * count))
    inner = f"func.func private @f(%v0: {T}, {signature}) -> {T} attributes {{no_inline}} {{"
    call = f"%y = call @f({', '.join(['%x'] * (2 * count + 1))}) : ({', '.join([T] * (2 * count + 1))}) -> {T}"
    return function([call], "%y") + f"{inner}\n{body}\nreturn %v{count} : {T}\n}}"


def twins(count: int) -> str:
    body = [f"%v0 = stablehlo.tanh %x : {T}"]
    for i in range(count):
        body += [f"%t{i} = stablehlo.sine %x : {T}", f"%v{i + 1} = stablehlo.atan2 %v{i}, %t{i} : {T}"]
    return function(body, f"%v{count}")


def slices(count: int) -> str:
    whole, part = f"tensor<{count}xf32>", "tensor<1xf32>"
    body = [f"%v0 = stablehlo.slice %x [0:1] : ({whole}) -> {part}"]
    for i in range(1, count):
        body += [
            f"%s{i} = stablehlo.slice %x [{i}:{i + 1}] : ({whole}) -> {part}",
            f"%v{i} = stablehlo.atan2 %v{i - 1}, %s{i} : {part}",
        ]
    body += [f"%y = stablehlo.broadcast_in_dim %v{count - 1}, dims = [0] : ({part}) -> {whole}"]
    return function(body, "%y", ty=whole)


def many_rules(count: int) -> str:
    rule = "rule r{0} {{ tanh(x) * {0}.5 => x }}\n"
    return "use stablehlo;\n" + "".join(map(rule.format, range(count)))


def many_arms(count: int) -> str:
    return "use stablehlo; rule r {\n" + "".join(f"tanh(x) * {i}.5 => x,\n" for i in range(count)) + "}"


def misspelt_names(count: int) -> str:
    rule = "fn helper{0}(a: int) -> int {{ a }}\nrule r{0} {{ tanh(x) if helpr{0}(1) == 1 => x }}\n"
    return "use stablehlo;\n" + "".join(map(rule.format, range(count)))


def attribute(value: str, aliases: str = "") -> str:
    return f'{aliases}"my.op"() {{a = {value}}} : () -> ()'


def doubling_aliases(depth: int) -> str:
    return attribute(f"#a{depth}", "#a0 = 1\n" + "".join(f"#a{i + 1} = [#a{i}, #a{i}]\n" for i in range(depth)))


@dataclass
class Job:
    module: str
    #: The text of a rule file to use instead of `optimize`.
    rules: str = ""
    options: str = ""
    status: int = 0
    command: str = "apply"


# Each is a size, and the job of that size.
SHAPES: dict[str, tuple[int, Callable[[int], Job]]] = {
    "ops in a chain": (1_000_000, lambda n: Job(chain("tanh", n))),
    "ops that cancel": (1_000_000, lambda n: Job(chain("negate", n))),
    "ops in a chain, through the e-graph": (200_000, lambda n: Job(chain("tanh", n), options="--driver egraph")),
    "ops that a transpose sinks through": (100_000, lambda n: Job(transposed_chain(n))),
    "users of a value": (100_000, lambda n: Job(many_users(n))),
    "equal users of a value": (100_000, lambda n: Job(twins(n))),
    "slices of a value": (100_000, lambda n: Job(slices(n))),
    "dots of one operand": (10_000, lambda n: Job(many_dots(n))),
    "sines in a concatenation": (100_000, lambda n: Job(wide_concatenate(n, "sine %v{i} : {square}"))),
    "transposes in a concatenation": (
        20_000,
        lambda n: Job(wide_concatenate(n, "transpose %v{i}, dims = [1, 0] : ({square}) -> {square}")),
    ),
    "slices in a concatenation": (
        20_000,
        lambda n: Job(wide_concatenate(n, "slice %tall [{start}:{end}, 0:2] : ({whole}) -> {square}")),
    ),
    "concatenations that each add a part": (10_000, lambda n: Job(growing_concatenate(n))),
    "parameters of a function": (100_000, lambda n: Job(parameters(n // 2))),
    "functions in a row": (10_000, lambda n: Job(calls(n, 1))),
    "levels of calls that double": (40, lambda n: Job(calls(n, 2))),
    "carries of a loop": (1000, lambda n: Job(carries(n))),
    "loops in a row": (10_000, lambda n: Job(loops(n))),
    "loops lowered to branches": (10_000, lambda n: Job(loops(n), options="-r lower:cf")),
    "branches in a row": (20_000, lambda n: Job(models.branches_in_a_row(n))),
    "branches of a switch, lowered": (8000, lambda n: Job(models.switch(n), options="-r lower:cf")),
    "parts that are stacked and unstacked": (10_000, lambda n: Job(models.stacked_and_unstacked(n))),
    "dense heads": (4000, lambda n: Job(models.dense_heads(n))),
    "loops inside one another": (100, lambda n: Job(models.nested_loops(n))),
    "steps of an unrolled RNN": (40_000, lambda n: Job(models.unrolled_rnn(n))),
    "weights in a training loop": (20_000, lambda n: Job(models.training_loop(n))),
    "taps of a delay line": (20_000, lambda n: Job(models.delay_line(n))),
    "operands of a sort": (20_000, lambda n: Job(models.wide_sort(n))),
    "public functions, verified": (20_000, lambda n: Job(models.public_functions(n), options="--verify")),
    "modules in a file, searched": (
        20_000,
        lambda n: Job(models.public_functions(n, "// -----\n"), options="--split-input-file", command="find"),
    ),
    "comparisons that a fact decides": (20_000, lambda n: Job(models.decided_comparisons(n))),
    "rewrites that are proved": (8000, lambda n: Job(models.unrolled_rnn(n), options="--prove --solver none")),
    "matrices in a product, through the e-graph": (
        2000,
        lambda n: Job(models.matrix_chain(n), options="--driver egraph --numerics fast-math"),
    ),
    "steps of an unrolled RNN, through the e-graph": (
        4000,
        lambda n: Job(models.unrolled_rnn(n), options="--driver egraph --numerics fast-math"),
    ),
    "layers in TOSA": (20_000, lambda n: Job(models.tosa_layers(n), options="-r tosa/optimize")),
    "linalg ops that fuse": (8000, lambda n: Job(models.linalg_chain(n), options="-r linalg/optimize")),
    "arms of a rule": (10_000, lambda n: Job(chain("tanh", 4), many_arms(n))),
    "misspelt names": (10_000, lambda n: Job(chain("tanh", 4), misspelt_names(n), status=2)),
    "rows and columns of a splat": (1_000_000, lambda n: Job(splat(f"{n}x{n}"))),
    "rows and columns, whose product overflows": (2**62, lambda n: Job(splat(f"{n}x{n}"), status=2)),
    "levels of regions": (150, lambda n: Job(nested_branches(n))),
    "levels of regions, past the limit": (100_000, lambda n: Job(nested_branches(n), status=2)),
    "levels of attributes": (100_000, lambda n: Job(attribute("[" * n + "]" * n), status=2)),
    "levels of types": (100_000, lambda n: Job(attribute("tuple<" * n + ">" * n), status=2)),
    "levels of aliases that double": (160, lambda n: Job(doubling_aliases(n), status=2)),
    "items of a list": (1_000_000, lambda n: Job(attribute(str(list(range(n)))))),
    "rules in a file": (10_000, lambda n: Job(chain("tanh", 1000), many_rules(n))),
    "ops on which rules loop": (
        100_000,
        lambda n: Job(chain("tanh", n), "use stablehlo; rule r { tanh(x) => tanh(-x) }", status=1),
    ),
    "sums whose operand orders explode": (160, lambda n: Job(sums(n), doubling_pats(6), status=2)),
    "levels of pats that double": (160, lambda n: Job(sums(4), doubling_pats(n), status=2)),
    "levels of an expression": (100_000, lambda n: Job(sums(4), f"rule r {{ x => {'(' * n}x{')' * n} }}", status=2)),
}


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))


def run(rewright: str, job: Job, folder: Path) -> tuple[int, float, int]:
    """The exit status, seconds of CPU and peak MiB. GNU time keeps Python's own memory out of the peak."""
    (folder / "in.mlir").write_text(job.module)
    (folder / "my.rw").write_text(job.rules)
    rules = ["-r", str(folder / "my.rw")] if job.rules else []
    command = [rewright, job.command, str(folder / "in.mlir"), *rules, *job.options.split()]
    with (folder / "log").open("w") as log:
        timed = ["/usr/bin/time", "-f", "%U %S %M", *command]
        status = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=log, preexec_fn=cap, check=False).returncode
    user, system, kib = (folder / "log").read_text().split()[-3:]
    return status, float(user) + float(system), int(kib) >> 10


def holds(rewright: str, name: str, folder: Path) -> bool:
    size, make = SHAPES[name]
    job = make(size)
    _, quarter, _ = run(rewright, make(size // 4), folder)
    status, seconds, peak = run(rewright, job, folder)
    # Four times the size takes sixteen times as long if the cost is quadratic. Short times are too noisy to tell.
    is_steep = seconds > 1 and seconds > 8 * quarter
    verdict = f"WRONG, exit status {status}; " * (status != job.status) + "STEEP; " * is_steep
    said = (folder / "log").read_text().partition("\n")[0][:70]
    print(f"{size:,} {name}: {verdict}{seconds:.2f} s ({quarter:.2f} at a quarter), {peak} MiB; {said}", flush=True)
    return not verdict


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
