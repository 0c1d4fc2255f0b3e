"""How far a sample is from Gaussian: Hyvärinen's (1998) approximation of negentropy.

The kernels work in float32, with polynomials in place of `exp` and `log1p` so that LLVM
vectorises them, and sum short blocks in float64. They are right to about 1e-6, and the
difference between two like samples to far less.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from causal_tasks.kernels import (
    Floats,
    Singles,
    inner_kernel,
    inner_vector_kernel,
    kernel,
    vector_kernel,
)

_EVEN_WEIGHT, _ODD_WEIGHT, _GAUSSIAN_LOG_COSH = 79.047, 7.4129, 0.37457
_BLOCK = 1024


def _fit(function: Callable[[Floats], Floats], degree: int) -> tuple[np.float32, ...]:
    """A polynomial close to the function on [0, 1], highest power first."""
    fitted = Chebyshev.interpolate(function, degree, domain=[0, 1]).convert(kind=Polynomial)
    return tuple(np.float32(coefficient) for coefficient in fitted.coef[::-1])


_HALF_POWER = _fit(lambda x: 0.5**x, 5)
_LOG1P = _fit(np.log1p, 8)
_EVEN_RATE, _ODD_RATE = np.float32(2 / math.log(2)), np.float32(0.5 / math.log(2))
_LARGEST_POWER = np.float32(40)


@vector_kernel
def negentropy(first: Floats, a: float, second: Floats, b: float) -> float:
    """That of `a * first + b * second`, which must have mean 0 and variance 1.

    Under Gaussian noise, twice the number of rows times this is chi-squared with two degrees.
    """
    block = np.empty(_BLOCK, np.float32)
    even = odd = 0.0
    for start in range(0, len(first), _BLOCK):
        left, right = first[start : start + _BLOCK], second[start : start + _BLOCK]
        # Mixing in float64 keeps the small difference of two nearly equal columns.
        for row in range(len(left)):
            block[row] = a * left[row] + b * right[row]
        block_even, block_odd = _sums(block[: len(left)])
        even += float(block_even)
        odd += float(block_odd)
    return _combine(even / len(first) - math.log(2), odd / len(first))


@kernel
def exact_negentropy(first: Floats, a: float, second: Floats, b: float) -> float:
    """The same in float64, for near ties. Thirty times slower."""
    even = odd = 0.0
    for row in range(len(first)):
        value = a * first[row] + b * second[row]
        even += abs(value) + math.log1p(math.exp(-2 * abs(value)))
        odd += value * math.exp(-value * value / 2)
    return _combine(even / len(first) - math.log(2), odd / len(first))


@kernel
def own_negentropy(values: Floats) -> float:
    """That of one standardised sample."""
    return negentropy(values, 1.0, values, 0.0)


@kernel
def negentropies(samples: Floats) -> Floats:
    """That of each standardised row."""
    return np.array([own_negentropy(samples[row]) for row in range(len(samples))])


def looks_non_gaussian(negentropy: Floats, rows: int, alpha: float) -> np.ndarray:
    """Which samples are, with a chance of about `alpha` that any Gaussian one is among them."""
    return rows * negentropy > math.log(max(len(negentropy), 1) / alpha)


@inner_vector_kernel
def dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for row in range(len(first)):
        total += first[row] * second[row]
    return total


@inner_vector_kernel
def rescale(values: Floats) -> float:
    """Bring a centred sample to variance 1 in place, and return the deviation that it had."""
    deviation = math.sqrt(dot(values, values) / len(values))
    scale = 1 / deviation if deviation > 0 else 0.0
    for row in range(len(values)):
        values[row] *= scale
    return deviation


@inner_vector_kernel
def subtract(values: Floats, slope: float, other: Floats) -> None:
    for row in range(len(values)):
        values[row] -= slope * other[row]


@inner_kernel
def _combine(log_cosh: float, odd: float) -> float:
    return _EVEN_WEIGHT * (log_cosh - _GAUSSIAN_LOG_COSH) ** 2 + _ODD_WEIGHT * odd**2


@inner_vector_kernel
def _sums(block: Singles) -> tuple[np.float32, np.float32]:
    even = odd = np.float32(0)
    for row in range(len(block)):
        value = block[row]
        even += abs(value) + _polynomial(_LOG1P, _half_to_the(_EVEN_RATE * abs(value)))
        odd += value * _half_to_the(_ODD_RATE * value * value)
    return even, odd


@inner_vector_kernel
def _half_to_the(power: np.float32) -> np.float32:
    power = power if power < _LARGEST_POWER else _LARGEST_POWER
    whole = np.int32(power)
    exponent_bits = np.int32((np.int32(127) - whole) << np.int32(23))
    return _polynomial(_HALF_POWER, power - np.float32(whole)) * exponent_bits.view(np.float32)


@inner_vector_kernel
def _polynomial(coefficients: tuple[np.float32, ...], x: np.float32) -> np.float32:
    total = coefficients[0]
    for coefficient in coefficients[1:]:
        total = total * x + coefficient
    return total
