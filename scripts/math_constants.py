"""Derives the tables and polynomials of the transcendental functions, and writes core/kernels/math/constants.h."""
# mypy: disable-error-code="import-not-found, import-untyped"

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from mpmath import mp

HEADER = Path(__file__).resolve().parent.parent / "core/kernels/math/constants.h"
PREAMBLE = """\
/* Written by scripts/math_constants.py. A HEAD and its TAIL add up to the value. A short head has at most 26 bits, and
 * a coarse one is a multiple of 2^-40, so that sums of such heads and of their small multiples are exact. A series is
 * a polynomial fitted at Chebyshev's nodes, with its lowest term first. */
#pragma once

#include <stdint.h>

// clang-format off"""
ENTRIES = range(16)
TURN_WORDS = 20  # a word of zeros, then enough for 192 bits past the greatest exponent
NODES, ROUNDS = 40, 4  # of a fit by least squares

Real = Any  # mpmath has no types


def leading(value: Real, bits: int) -> Real:
    with mp.workprec(bits):
        return +value


def short(value: Real) -> Real:
    return leading(value, 26)


def coarse(value: Real) -> Real:
    return mp.nint(value * 2**40) / 2**40


def literal(value: Real) -> str:
    return float(leading(value, 53)).hex()


def scalar(name: str, value: Real) -> str:
    return f"static const double {name} = {literal(value)};"


def array(declaration: str, literals: list[str]) -> str:
    rows = (", ".join(literals[start : start + 4]) for start in range(0, len(literals), 4))
    return f"static const {declaration}[] = {{\n" + "".join(f"    {row},\n" for row in rows) + "};"


def table(name: str, values: Iterable[Real]) -> str:
    return array(f"double {name}", [literal(value) for value in values])


def split_scalar(name: str, value: Real, head: Callable[[Real], Real]) -> str:
    return scalar(f"{name}_HEAD", head(value)) + "\n" + scalar(f"{name}_TAIL", value - head(value))


def split_table(name: str, values: list[Real], head: Callable[[Real], Real]) -> str:
    tails = (value - head(value) for value in values)
    return table(f"{name}_HEADS", map(head, values)) + "\n" + table(f"{name}_TAILS", tails)


def series(name: str, term: Callable[[int], Real], low: Real, high: Real, count: int) -> str:
    """Fits `count` coefficients to the power series whose nth one is term(n)."""
    taylor = [term(n) for n in reversed(range(60))]
    return table(name, reversed(mp.chebyfit(lambda x: mp.polyval(taylor, x), [low, high], count)))


def fitted(
    function: Callable[[Real], Real], low: Real, high: Real, degrees: tuple[int, int], weight: Callable[[Real], Real]
) -> tuple[list[Real], list[Real]]:
    """A numerator and a denominator with the least weighted squares of relative errors, at Chebyshev's nodes.

    The problem is made linear by dividing by the denominator of the round before.
    """
    nodes = [low + (high - low) * (1 - mp.cospi(mp.mpf(2 * i + 1) / (2 * NODES))) / 2 for i in range(NODES)]
    points = [(t, function(t), weight(t)) for t in nodes]
    above, below = degrees
    denominator = [mp.one]
    for _ in range(ROUNDS):
        rows, targets = [], []
        for t, value, importance in points:
            scale = importance / mp.polyval(denominator[::-1], t)
            rows.append([scale / value * t**i for i in range(above + 1)] + [-scale * t**i for i in range(1, below + 1)])
            targets.append(scale)
        solution = list(mp.lu_solve(mp.matrix(rows), mp.matrix(targets)))
        numerator, denominator = solution[: above + 1], [mp.one, *solution[above + 1 :]]
    return numerator, denominator


def ratio(
    name: str, function: Callable[[Real], Real], high: Real, degree: int, weight: Callable[[Real], Real] = lambda _: 1
) -> str:
    numerator, denominator = fitted(function, 0, high, (degree, degree), weight)
    return table(f"{name}_NUMERATOR", numerator) + "\n" + table(f"{name}_DENOMINATOR", denominator)


def alternating(n: int, divisor: Real) -> Real:
    return mp.mpf(-1) ** n / divisor


def exponential() -> Iterator[str]:
    powers = [mp.mpf(2) ** (mp.mpf(j) / 16) for j in ENTRIES]
    reach = mp.ln2 / 32
    yield "\n/* log(2) / 16, with a coarse head */"
    yield split_scalar("EXP_STEP", mp.ln2 / 16, coarse)
    yield "/* 2^(j/16), whole and with short heads */"
    yield table("POWERS", powers)
    yield split_table("POWER", powers, short)
    yield "/* (exp r - 1 - r) / r^2 */"
    for name, count in ("EXP_SERIES", 7), ("NARROW_EXP_SERIES", 4):
        yield series(name, lambda n: 1 / mp.factorial(n + 2), -reach, reach, count)


def logarithm() -> Iterator[str]:
    centres = [mp.mpf(24 + j) / 32 if j < 8 else mp.mpf(8 + j) / 16 for j in ENTRIES]
    inverses = [short(1 / centre) for centre in centres]
    logs = [-mp.log(inverse) for inverse in inverses]
    reach = mp.mpf(1) / 32
    yield "\n/* log 2, with a coarse head; 1 / log 2, 1 / log 10 and 1 / 3, with short ones */"
    yield split_scalar("LN2", mp.ln2, coarse)
    yield split_scalar("LOG2_E", 1 / mp.ln2, short)
    yield split_scalar("LOG10_E", 1 / mp.ln10, short)
    yield split_scalar("THIRD", mp.mpf(1) / 3, short)
    yield "/* Short inverses of the 16 numbers from 3/4 up that have five bits */"
    yield table("INVERSES", inverses)
    yield "/* -log of those inverses, whole and with coarse heads */"
    yield table("LOGS", logs)
    yield split_table("LOG", logs, coarse)
    for name, first, count, formula in (
        ("NARROW_LOG_SERIES", 2, 6, "(log(1 + r) - r) / r^2"),
        ("LOG_SERIES", 3, 8, "(log(1 + r) - r + r^2/2) / r^3"),
        ("POW_LOG_SERIES", 4, 9, "(log(1 + r) - r + r^2/2 - r^3/3) / r^4"),
    ):
        yield f"/* {formula} */"
        terms = [-alternating(n, n) for n in range(first, first + 60)]
        yield series(name, terms.__getitem__, -reach, reach, count)


def circular() -> Iterator[str]:
    pieces: list[Real] = []
    for bits in 30, 30, 30, 53:
        pieces.append(leading(mp.pi / 16 - sum(pieces), bits))
    with mp.workprec(64 * TURN_WORDS + 64):
        turns = int(mp.floor(mp.ldexp(1 / (2 * mp.pi), 64 * (TURN_WORDS - 1))))
    words = [f"0x{turns >> 64 * place & 2**64 - 1:016x}" for place in reversed(range(TURN_WORDS))]

    yield "\n/* pi / 16, as three pieces of 30 bits and the rest; pi, with a head of 30 bits */"
    yield table("ANGLE_STEP_PIECES", pieces)
    yield split_scalar("PI", mp.pi, lambda value: leading(value, 30))
    yield "/* 1 / (2 pi) in binary, with the point after the first word */"
    yield array("uint64_t TURNS_PER_RADIAN", words)
    yield "/* sin and cos of j pi / 16, with short heads */"
    yield split_table("SINE", [mp.sinpi(mp.mpf(j) / 16) for j in ENTRIES], short)
    yield split_table("COSINE", [mp.cospi(mp.mpf(j) / 16) for j in ENTRIES], short)
    yield "/* (sin r - r) / r^3, in r^2 */"
    for name, reach, count in ("SIN_SERIES", mp.pi / 32, 4), ("NARROW_SIN_SERIES", mp.pi / 2, 6):
        yield series(name, lambda n: -alternating(n, mp.factorial(2 * n + 3)), 0, reach**2, count)
    yield "/* (cos r - 1) / r^2, in r^2 */"
    yield series("COS_SERIES", lambda n: -alternating(n, mp.factorial(2 * n + 2)), 0, (mp.pi / 32) ** 2, 5)


def inverse_circular() -> Iterator[str]:
    yield "\n/* pi / 2 and atan(j / 16), with coarse heads */"
    yield split_scalar("RIGHT_ANGLE", mp.pi / 2, coarse)
    yield split_table("ARCTANGENT", [mp.atan(mp.mpf(j) / 16) for j in ENTRIES], coarse)
    yield "/* (atan u - u) / u^3, in u^2 */"
    for name, reach, count in ("ATAN_SERIES", mp.mpf(1) / 31, 5), ("NARROW_ATAN_SERIES", mp.sqrt(2) - 1, 7):
        yield series(name, lambda n: -alternating(n, 2 * n + 3), 0, reach**2, count)


def quantile_at_depth(depth: Real) -> Real:
    """It is solved in logarithms, which suit the far tail."""
    return mp.findroot(lambda x: mp.log(mp.ncdf(-x)) + depth**2, mp.sqrt(2 * (depth**2 - mp.ln2)))


def normal() -> Iterator[str]:
    reach, tail, far, deepest = mp.mpf(7) / 16, mp.mpf(13) / 8, mp.mpf(49) / 8, mp.sqrt(1074 * mp.ln2)

    def centre(t: Real) -> Real:
        q = mp.sqrt(reach**2 - t)
        return mp.sqrt(2) * mp.erfinv(2 * q) / q

    def erf_term(n: int) -> Real:
        return 2 / mp.sqrt(mp.pi) * alternating(n, mp.factorial(n) * (2 * n + 1)) - (n == 0)

    yield "\n/* erf(x) / x - 1, in x^2 */"
    yield series("ERF_SERIES", erf_term, 0, 1, 13)
    yield "/* erfc(x) exp(x^2), in x - 1; it counts for as much as erfc does */"
    yield ratio("ERFC", lambda t: mp.erfc(t + 1) * mp.exp((t + 1) ** 2), 5, 6, lambda t: mp.erfc(t + 1))
    yield "/* ndtri(1/2 + q) / q, in REACH^2 - q^2 */"
    yield scalar("NDTRI_REACH", reach)
    yield ratio("NDTRI_CENTRE", centre, reach**2, 8)
    yield "/* -ndtri(p), in sqrt(-log p) - START; FAR_SHARE is the p at FAR_START */"
    yield scalar("NDTRI_TAIL_START", tail)
    yield ratio("NDTRI_TAIL", lambda t: quantile_at_depth(tail + t), far - tail, 8)
    yield scalar("NDTRI_FAR_START", far)
    yield scalar("NDTRI_FAR_SHARE", mp.exp(-(far**2)))
    yield ratio("NDTRI_FAR", lambda t: quantile_at_depth(far + t), deepest - far, 8)


def softmax() -> Iterator[str]:
    yield "\n/* (2^t - 1) / t, for floats */"
    terms, _ = fitted(lambda t: (2**t - 1) / t, -0.5, 0.5, (4, 0), lambda t: abs(1 - 2**-t))
    yield table("SINGLE_EXP2_SERIES", terms)


def header() -> str:
    with mp.workprec(256):
        parts = [*exponential(), *logarithm(), *circular(), *inverse_circular(), *normal(), *softmax()]
    return "\n".join([PREAMBLE, *parts, "// clang-format on\n"])


if __name__ == "__main__":
    HEADER.write_text(header())
