"""Programs as models have them, at any size, for shapes.py."""

from __future__ import annotations

import struct
from collections.abc import Sequence

ROW, SQUARE, SCALAR, INT, BOOL = "tensor<4xf32>", "tensor<4x4xf32>", "tensor<f32>", "tensor<i32>", "tensor<i1>"


class Function:
    """Writes ops, and keeps the type of each value."""

    def __init__(self, name: str = "main", **arguments: str) -> None:
        self.types = {f"%{argument}": ty for argument, ty in arguments.items()}
        self.head = f"func.func @{name}({', '.join(f'{value}: {ty}' for value, ty in self.types.items())})"
        self.lines: list[str] = []

    def value(self, text: str, ty: str) -> str:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        self.types[name] = ty
        return name

    def op(self, name: str, *operands: str, fields: str = "", ty: str = "") -> str:
        ty = ty or self.types[operands[0]]
        name = name if "." in name else f"stablehlo.{name}"
        return self.value(f"{name} {', '.join(operands)}{fields} : ({self.types_of(operands)}) -> {ty}", ty)

    def types_of(self, values: Sequence[str]) -> str:
        return ", ".join(self.types[value] for value in values)

    def constant(self, elements: object, ty: str) -> str:
        return self.value(f"stablehlo.constant dense<{elements}> : {ty}", ty)

    def transpose(self, x: str) -> str:
        return self.op("transpose", x, fields=", dims = [1, 0]")

    def dot(self, x: str, w: str, ty: str = "") -> str:
        return self.op("dot_general", x, w, fields=", contracting_dims = [1] x [0]", ty=ty)

    def open_loop(self, name: str, starts: Sequence[str]) -> list[str]:
        """Three trips. Gives the carries, which are also known as the results `%NAME#1` and so on."""
        zero, limit, carries = (
            self.constant(0, INT),
            self.constant(3, INT),
            [f"%{name}_{i}" for i in range(len(starts))],
        )
        for index, (carry, start) in enumerate(zip(carries, starts, strict=True), 1):
            self.types[carry] = self.types[f"%{name}#{index}"] = self.types[start]
        self.types[f"%{name}_i"] = INT
        pairs = ", ".join(f"{carry} = {start}" for carry, start in zip(carries, starts, strict=True))
        self.lines.append(
            f"%{name}:{len(starts) + 1} = stablehlo.while(%{name}_i = {zero}, {pairs}) : {INT}, {self.types_of(starts)}\n"
            f"cond {{ %go = stablehlo.compare LT, %{name}_i, {limit} : ({INT}, {INT}) -> {BOOL}\n"
            f"stablehlo.return %go : {BOOL} }} do {{"
        )
        return carries

    def close_loop(self, name: str, yields: Sequence[str]) -> list[str]:
        passed = [self.op("add", f"%{name}_i", self.constant(1, INT)), *yields]
        self.lines.append(f"stablehlo.return {', '.join(passed)} : {self.types_of(passed)} }}")
        return [f"%{name}#{index + 1}" for index in range(len(yields))]

    def giving(self, *results: str) -> str:
        body, types = "\n".join(self.lines), self.types_of(results)
        return f"{self.head} -> ({types}) {{\n{body}\nreturn {', '.join(results)} : {types}\n}}\n"


def branches_in_a_row(count: int) -> str:
    f, x = Function(p=BOOL, x=ROW), "%x"
    for _ in range(count):
        taken = f"%a = stablehlo.sine {x} : {ROW}\nstablehlo.return %a : {ROW}"
        x = f.value(f'"stablehlo.if"(%p) ({{ {taken} }}, {{ stablehlo.return {x} : {ROW} }}) : ({BOOL}) -> {ROW}', ROW)
    return f.giving(x)


def switch(count: int) -> str:
    f = Function(i=INT, x=ROW)
    branch = (
        "{{ %c = stablehlo.constant dense<{0}.5> : {1}\n%y = stablehlo.add %x, %c : {1}\nstablehlo.return %y : {1} }}"
    )
    branches = ", ".join(branch.format(index, ROW) for index in range(count))
    return f.giving(f.value(f'"stablehlo.case"(%i) ({branches}) : ({INT}) -> {ROW}', ROW))


def stacked_and_unstacked(count: int) -> str:
    f, parts = Function(x="tensor<1xf32>"), ["%x"]
    for _ in range(count - 1):
        parts.append(f.op("atan2", parts[-1], "%x"))
    stack = f.op("concatenate", *parts, fields=", dim = 0", ty=f"tensor<{count}xf32>")
    return f.giving(*(f.op("slice", stack, fields=f" [{i}:{i + 1}]", ty="tensor<1xf32>") for i in range(count)))


def dense_heads(count: int) -> str:
    f, out = Function(x="tensor<2x64xf32>"), "tensor<2x16xf32>"

    def head(index: int) -> str:
        weights = f.constant(f'"0x{(struct.pack("<2f", index, 0.5) * 512).hex().upper()}"', "tensor<64x16xf32>")
        bias = f.constant([index + 0.5 + feature for feature in range(16)], "tensor<16xf32>")
        return f.op("add", f.dot("%x", weights, out), f.op("broadcast_in_dim", bias, fields=", dims = [1]", ty=out))

    return f.giving(*map(head, range(count)))


def nested_loops(depth: int) -> str:
    f, x = Function(x=INT), "%x"
    for level in range(depth):
        [x] = f.open_loop(f"l{level}", [x])
        for step in range(10):
            x = f.op("xor", x, f.constant(10 * level + step, INT))
    for level in reversed(range(depth)):
        [x] = f.close_loop(f"l{level}", [x])
    return f.giving(x)


def unrolled_rnn(steps: int) -> str:
    f, state = Function(x=SQUARE, w=SQUARE), "%x"
    for _ in range(steps):
        state = f.op("tanh", f.op("add", f.dot(state, f.transpose("%w")), "%x"))
    return f.giving(state)


def training_loop(count: int) -> str:
    f = Function(**{f"p{i}": SQUARE for i in range(count)})
    weights = f.open_loop("train", [f"%p{i}" for i in range(count)])
    return f.giving(*f.close_loop("train", [f.transpose(f.op("sine", f.transpose(one))) for one in weights]))


def delay_line(length: int) -> str:
    f = Function(x=ROW)
    taps = f.open_loop("delay", [f.constant(0.0, ROW)] * length)
    return f.giving(f.close_loop("delay", [taps[0], *taps[:-1]])[-1])


def wide_sort(count: int) -> str:
    f, types = Function(**{f"p{i}": ROW for i in range(count)}), ", ".join([ROW] * count)
    pairs = ", ".join(f"%a{i}: {SCALAR}" for i in range(2 * count))
    less = f"%c = stablehlo.compare LT, %a0, %a1 : ({SCALAR}, {SCALAR}) -> {BOOL}\nstablehlo.return %c : {BOOL}"
    sort = f'"stablehlo.sort"({", ".join(f.types)}) <{{dimension = 0 : i64}}> ({{ ^b({pairs}): {less} }})'
    f.lines.append(f"%sorted:{count} = {sort} : ({types}) -> ({types})")
    f.types["%sorted#1"] = ROW
    return f.giving("%sorted#1")


def public_functions(count: int, between: str = "") -> str:
    def one(index: int) -> str:
        f = Function(f"f{index}", x=ROW)
        return f.giving(f.op("negate", f.op("negate", f.op("add", "%x", f.constant(index + 0.5, ROW)))))

    return between.join(map(one, range(count)))


def decided_comparisons(count: int) -> str:
    f = Function(x=INT)
    x, bound = "%x", f.constant(1000, INT)
    for step in range(count):
        small = f.op("and", x, f.constant(step % 900 + 7, INT))
        is_less = f.value(f"stablehlo.compare LT, {small}, {bound} : ({INT}, {INT}) -> {BOOL}", BOOL)
        x = f.op("xor", f.op("select", is_less, small, x, ty=INT), "%x")
    return f.giving(x)


def matrix_chain(length: int) -> str:
    matrix = "tensor<64x64xf32>"
    f, product = Function(a=matrix, b=matrix, x="tensor<64x1xf32>"), "%a"
    for step in range(length):
        product = f.dot(product, "%b" if step % 3 else "%a")
    return f.giving(f.dot(product, "%x", "tensor<64x1xf32>"))


def tosa_layers(count: int) -> str:
    f, x = Function(x=SQUARE), "%x"
    for _ in range(count):
        turned = f.op("tosa.transpose", x, fields=" {perms = array<i32: 1, 0>}")
        x = f.op("tosa.add", f.op("tosa.tanh", turned), "%x")
    return f.giving(x)


def linalg_chain(length: int) -> str:
    f, x = Function(x=ROW), "%x"
    empty = f.value(f"tensor.empty() : {ROW}", ROW)
    for _ in range(length):
        x = f.value(f"linalg.mul ins({x}, %x : {ROW}, {ROW}) outs({empty} : {ROW}) -> {ROW}", ROW)
    return f.giving(x)
