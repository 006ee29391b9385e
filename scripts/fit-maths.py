#!/usr/bin/env python3
"""Prints src/lang/math/constants.hpp. It needs mpmath and numpy:

    scripts/fit-maths.py | clang-format-22 --assume-filename=constants.hpp > src/lang/math/constants.hpp

Each polynomial has the least greatest error, weighted by its effect on the function's result, over Chebyshev points
(Lawson's iteration). Coefficients are rounded lowest first, and the rest are fitted again to absorb each rounding.
"""

from collections.abc import Callable

import mpmath as mp
import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

Function = Callable[[mp.mpf], mp.mpf]

mp.mp.prec = 240
POINTS = 400
ERFC_PIVOT = 3


def rounded(x: mp.mpf, bits: int, towards: Function = mp.nint) -> mp.mpf:
    if x == 0:
        return x
    unit = mp.ldexp(1, mp.frexp(x)[1] - bits)
    return towards(x / unit) * unit


def pieces(x: mp.mpf, *widths: int) -> list[mp.mpf]:
    """Positive numbers of so many bits each, whose sum is nearly x."""
    parts: list[mp.mpf] = []
    for width in widths[:-1]:
        parts.append(rounded(x - sum(parts), width, mp.floor))
    return parts + [rounded(x - sum(parts), widths[-1])]


def pair(x: mp.mpf, bits: int) -> list[mp.mpf]:
    return [rounded(x, bits), rounded(x - rounded(x, bits), bits)]


def least_maximum(basis: np.ndarray, target: np.ndarray) -> np.ndarray:
    share = np.ones(len(target))
    for _ in range(100):
        root = np.sqrt(share)
        solution = np.linalg.lstsq(basis * root[:, None], target * root, rcond=None)[0]
        share *= np.abs(basis @ solution - target)
        share = share / share.max() + 1e-12
    return solution


def fit(
    function: Function, weight: Function, low: mp.mpf, high: mp.mpf, terms: int, bits: int
) -> tuple[list[mp.mpf], float]:
    """Gives the coefficients, lowest first, and the greatest weighted error."""
    xs = [low + (high - low) * (1 - mp.cospi(mp.mpf(2 * i + 1) / (2 * POINTS))) / 2 for i in range(POINTS)]
    samples = [(x, function(x), abs(weight(x))) for x in xs]
    x64 = np.array(xs, float)
    weights = np.array([w for _, _, w in samples], float)
    domain = [float(low), float(high)]
    coefficients = [mp.mpf(0)] * terms

    def errors() -> np.ndarray:
        return np.array([(y - mp.polyval(coefficients[::-1], x)) * w for x, y, w in samples], float)

    # Errors are worked out exactly, so corrections to the coefficients need only double precision.
    for fixed in range(terms):
        free = range(terms - fixed)
        basis = np.stack([Chebyshev.basis(j, domain)(x64) * x64**fixed * weights for j in free], 1)
        for _ in range(3 if fixed == 0 else 1):
            correction = Chebyshev(least_maximum(basis, errors()), domain).convert(kind=Polynomial)
            for j, step in enumerate(correction.coef):
                coefficients[fixed + j] += mp.mpf(step)
        coefficients[fixed] = rounded(coefficients[fixed], bits)
    return coefficients, np.abs(errors()).max()


def per_ulp(y: mp.mpf) -> mp.mpf:
    """As 1 / y, but in steps, as the spacing of floats is."""
    return mp.ldexp(1, 1 - mp.frexp(y)[1])


def odd_tail(function: Function) -> tuple[Function, Function]:
    """P and its weight, for function(x) = x + x z P(z) with z = x * x."""
    return (lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z), (lambda z: z * mp.sqrt(z) / function(mp.sqrt(z)))


def scaled_erfc(q: mp.mpf) -> mp.mpf:
    a = ERFC_PIVOT * (0.5 + q) / (0.5 - q)
    return mp.erfc(a) * mp.exp(a * a) * (a + ERFC_PIVOT)


def polynomials(single: bool) -> list[tuple[str, str, Function, Function, mp.mpf, mp.mpf, int, int]]:
    """Name, meaning, P, weight, interval, and the counts of terms for f32 and f64."""
    r = mp.ln2 / 2 * 1.0002
    erf_end, erfc_end = (4, 10.1) if single else (6, 27.3)
    # Where erf is all but 1 the weight vanishes, and without a floor the fit runs wild there.
    erf_floor = 1e-6 if single else 1e-11
    eighth_turn = (mp.pi / 4 * 1.006) ** 2
    s = (3 - 2 * mp.sqrt(2)) ** 2 * 1.0001
    return [
        ("exp", "e^r = 1 + r P(r)", lambda x: mp.expm1(x) / x, lambda x: x * per_ulp(mp.exp(x)), -r, r, 5, 11),
        ("exp2", "2^r = 1 + r P(r)", lambda x: (2**x - 1) / x, lambda x: x * per_ulp(2**x), -0.5, 0.5, 5, 11),
        (
            "expm1",
            "e^r - 1 = r + r^2 P(r)",
            lambda x: (mp.expm1(x) - x) / x**2,
            lambda x: x * x / mp.expm1(x),
            -r,
            r,
            5,
            11,
        ),
        ("tanh", "tanh r = r + r^3 P(r^2)", *odd_tail(mp.tanh), 0, r * r / 4, 2, 6),
        (
            "log",
            "log(1 + f) = f + f^2 P(f)",
            lambda x: (mp.log1p(x) - x) / x**2,
            lambda x: x * x / mp.log1p(x),
            mp.sqrt(0.5) - 1,
            mp.sqrt(2) - 1,
            8,
            20,
        ),
        (
            "atanh",
            "2 atanh s = 2 s + 2/3 s^3 + s^5 P(s^2)",
            lambda z: (2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 2 - 2 * z / 3) / z**2,
            lambda z: z * z / 2,
            0,
            s,
            3,
            7,
        ),
        ("sin", "sin r = r + r^3 P(r^2)", *odd_tail(mp.sin), 0, eighth_turn, 3, 6),
        (
            "cos",
            "cos r = 1 + r^2 P(r^2)",
            lambda z: (mp.cos(mp.sqrt(z)) - 1) / z,
            lambda z: 2 * z,
            0,
            eighth_turn,
            4,
            7,
        ),
        ("asin", "asin s = s + s^3 P(s^2)", *odd_tail(mp.asin), 0, 0.25, 5, 12),
        ("atan", "atan t = t + t^3 P(t^2)", *odd_tail(mp.atan), 0, 1, 8, 20),
        (
            "erf",
            "-log(erfc a) = a + a P(a)",
            lambda a: -mp.log(mp.erfc(a)) / a - 1,
            lambda a: a * mp.erfc(a) / mp.erf(a) + erf_floor,
            0,
            erf_end,
            9,
            25,
        ),
        (
            "erfc",
            "erfc a = e^(-a^2) P(a / (a + pivot) - 1/2) / (a + pivot)",
            scaled_erfc,
            lambda q: 1 / scaled_erfc(q),
            -0.5,
            erfc_end / (erfc_end + ERFC_PIVOT) - 0.5,
            10,
            23,
        ),
    ]


def literal(x: mp.mpf, bits: int) -> str:
    digits, exponent = float(x).hex().split("p")
    return f"{digits.rstrip('0').rstrip('.')}p{exponent}{'F' if bits == 24 else ''}"


def print_constants(name: str, bits: int) -> None:
    single = bits == 24

    def show(field: str, meaning: str, values: list[mp.mpf]) -> None:
        print(f"/// {meaning}\nstatic constexpr std::array {field}{{{', '.join(literal(v, bits) for v in values)}}};")

    print(f"\ntemplate <>\nstruct Constants<{name}> {{")
    short = 12 if single else 32
    show("ln2", "In pieces. The first times any exponent is exact.", pieces(mp.ln2, bits - 11, bits))
    show("log10_2", "Likewise.", pieces(mp.log10(2), bits - 11, bits))
    show("log2_e", "The nearest number, and what it lacks.", pair(1 / mp.ln2, bits))
    show("log10_e", "Likewise.", pair(1 / mp.ln10, bits))
    show("two_thirds", "Likewise.", pair(mp.mpf(2) / 3, bits))
    show("half_pi", "Likewise.", pair(mp.pi / 2, bits))
    show("half_pi_pieces", "In three pieces.", pieces(mp.pi / 2, bits, bits, bits))
    show(
        "half_pi_short_pieces",
        f"In pieces of {short} bits, but for the last.",
        pieces(mp.pi / 2, short, short, short, bits),
    )
    print()
    for field, meaning, function, weight, low, high, *terms in polynomials(single):
        coefficients, error = fit(function, weight, mp.mpf(low), mp.mpf(high), terms[0 if single else 1], bits)
        show(field, f"{meaning}, to {error:.1e}.", coefficients)
    print("};")


def main() -> None:
    print(
        "#pragma once\n\n// Written by scripts/fit-maths.py, which says how. Polynomials are weighted minimax fits, "
        "lowest power first; each error is relative to the function's result.\n"
    )
    print("#include <array>\n#include <cstdint>\n\nnamespace anydev::lang::maths {\n")
    print(f"inline constexpr double erfc_pivot = {ERFC_PIVOT};\n")
    with mp.workprec(1400):
        words = [f"0x{int(mp.ldexp(2 / mp.pi, 64 * i)) % 2**64:016X}" for i in range(1, 20)]
    print("/// The binary fraction of 2 / pi, highest bits first.")
    print(f"inline constexpr std::array<std::uint64_t, {len(words)}> two_over_pi{{{', '.join(words)}}};\n")
    print("// NOLINTBEGIN(modernize-use-std-numbers): some numbers here are near a named one, and must not be it.\n")
    print("template <class T>\nstruct Constants;")
    print_constants("float", 24)
    print_constants("double", 53)
    print("\n// NOLINTEND(modernize-use-std-numbers)\n\n}  // namespace anydev::lang::maths")


main()
