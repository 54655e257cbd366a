"""Explains the numbers in which spellings of one function differ by formulas in its sizes."""

from __future__ import annotations

import functools
import itertools
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from .sizes import Sizes, Variable

# A string is one token, so that digits in it count as text.
TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|(?<![\w.])(-?\d+(?:\.\d+)?(?:e-?\d+)?)(?![\w.])')
HOLE = "\0"
MOST_FACTORS = 4
POWERS = {1.0: "{}", -1.0: "1.0 / {}", 0.5: "{}.sqrt()", -0.5: "1.0 / {}.sqrt()", -0.25: "1.0 / {}.sqrt().sqrt()"}


@dataclass(frozen=True)
class Formula:
    text: str
    value: Callable[[Sizes], float]
    is_float: bool = False
    is_constant: bool = False


def split(text: str) -> tuple[str, list[str]]:
    """The text with a hole for each number, and the numbers."""
    numbers = [token[1] for token in TOKEN.finditer(text) if token[1]]
    return TOKEN.sub(lambda token: HOLE if token[1] else token[0], text), numbers


@dataclass(frozen=True)
class Template:
    skeleton: str
    formulas: list[Formula]
    tolerance: float

    def filled(self, spell: Callable[[Formula], str] = lambda formula: formula.text) -> str:
        texts = map(spell, self.formulas)
        return re.sub(HOLE, lambda _: next(texts), self.skeleton)

    def describes(self, text: str, sizes: Sizes) -> bool:
        skeleton, numbers = split(text)
        pairs = zip(self.formulas, numbers, strict=False)
        return skeleton == self.skeleton and all(gives(one, sizes, number, self.tolerance) for one, number in pairs)


def gives(formula: Formula, sizes: Sizes, number: str, tolerance: float) -> bool:
    if formula.is_constant:
        return formula.text == number
    return math.isclose(formula.value(sizes), float(number), rel_tol=tolerance if formula.is_float else 0)


def fitted(texts: Sequence[str], probes: Sequence[Sizes], tolerance: float) -> Template | None:
    """Nothing if the texts differ in more than numbers, or in one that no formula explains."""
    skeletons, numbers = zip(*map(split, texts), strict=True)
    if len(set(skeletons)) > 1:
        return None
    formulas = [explained(column, tuple(probes), tolerance) for column in zip(*numbers, strict=True)]
    found = [formula for formula in formulas if formula]
    return Template(skeletons[0], found, tolerance) if len(found) == len(formulas) else None


@functools.lru_cache(maxsize=1024)
def explained(numbers: tuple[str, ...], probes: tuple[Sizes, ...], tolerance: float) -> Formula | None:
    if len(set(numbers)) == 1:
        return Formula(numbers[0], lambda _: float(numbers[0]), is_constant=True)
    is_float = not all(re.fullmatch(r"-?\d+", number) for number in numbers)
    guess = scaled_powers if is_float else lines
    guesses = (one for term in terms(probes) for one in guess(term, probes, list(map(float, numbers)), tolerance))
    pairs = list(zip(probes, numbers, strict=True))
    return next((one for one in guesses if all(gives(one, *pair, tolerance) for pair in pairs)), None)


def terms(probes: Sequence[Sizes]) -> Iterator[Formula]:
    """Products and sums of the sizes that vary, the simplest first."""
    varying = [index for index, column in enumerate(zip(*probes, strict=True)) if len(set(column)) > 1]

    def joined(sign: str, combine: Callable[[Iterator[int]], int], chosen: tuple[int, ...]) -> Formula:
        text = sign.join(str(Variable(index)) for index in chosen)
        return Formula(f"({text})" if len(chosen) > 1 else text, lambda sizes: combine(sizes[at] for at in chosen))

    for count in range(1, MOST_FACTORS + 1):
        for chosen in itertools.combinations_with_replacement(varying, count):
            yield joined(" * ", math.prod, chosen)
            if count > 1 and len(set(chosen)) == count:
                yield joined(" + ", sum, chosen)


def lines(term: Formula, probes: Sequence[Sizes], values: list[float], _: float) -> Iterator[Formula]:
    points = {int(term.value(sizes)): int(value) for sizes, value in zip(probes, values, strict=True)}
    # Any two points lie on a line.
    if len(points) > 2:
        (x0, y0), (x1, y1) = list(points.items())[:2]
        slope = Fraction(y1 - y0, x1 - x0)
        times, parts, offset = slope.numerator, slope.denominator, int(y0 - slope * x0)
        text = term.text + (f" * {times}" if times != 1 else "") + (f" / {parts}" if parts != 1 else "")
        text += f" {'+' if offset > 0 else '-'} {abs(offset)}" if offset else ""
        yield Formula(text, lambda sizes: term.value(sizes) * times / parts + offset)


def scaled_powers(term: Formula, probes: Sequence[Sizes], values: list[float], tolerance: float) -> Iterator[Formula]:
    def formula(less: int, power: float) -> Formula:
        def bare(sizes: Sizes) -> float:
            return math.pow(term.value(sizes) - less, power) if term.value(sizes) > less else math.nan

        factor = values[0] / bare(probes[0])
        if math.isfinite(factor):
            simple = float(Fraction(factor).limit_denominator(16))
            factor = simple if math.isclose(simple, factor, rel_tol=tolerance) else factor
        text = POWERS[power].format(f"({term.text} - 1).float()" if less else f"{term.text}.float()")
        return Formula(
            text if factor == 1 else f"{factor!r} * {text}", lambda sizes: factor * bare(sizes), is_float=True
        )

    return itertools.starmap(formula, itertools.product((0, 1), POWERS))
