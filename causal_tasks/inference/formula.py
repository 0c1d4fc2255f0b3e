"""Formulas over the observed distribution: immutable trees that print and evaluate.

A `Sum` binds its variables. One that is also in use outside the sum is printed with a prime.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from causal_tasks.inference.factors import Factor, divide, sum_product
from causal_tasks.kernels import Floats

MOST_PRINTED_TERMS = 20_000


_LATEX_ESCAPES = str.maketrans(
    {letter: f"\\{letter}" for letter in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
)


@dataclass(frozen=True, eq=False, repr=False)
class Formula:
    """`free` holds the variables that no sum binds; `terms` counts the probabilities."""

    free: frozenset[str] = field(init=False)
    terms: int = field(init=False)
    _key: tuple[object, ...] = field(init=False)
    _hash: int = field(init=False)

    @property
    def latex(self) -> str:
        return self._written(latex=True)

    def __str__(self) -> str:
        return self._written(latex=False)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Formula) and hash(self) == hash(other) and self._key == other._key

    def __hash__(self) -> int:
        return self._hash

    def _settle(self, free: frozenset[str], terms: int, *parts: object) -> None:
        # Subtrees are shared, so a walk of the whole tree can cost far more than building it.
        key = (type(self).__name__, *parts)
        vars(self).update(free=free, terms=terms, _key=key, _hash=hash(key))

    def _written(self, *, latex: bool) -> str:
        if self.terms > MOST_PRINTED_TERMS:
            text = f"(a formula of more than {MOST_PRINTED_TERMS:,} terms)"
            return rf"\text{{{text}}}" if latex else text
        return _write(self, dict.fromkeys(self.free, 0), latex)


@dataclass(frozen=True, eq=False, repr=False)
class Probability(Formula):
    """P(variables | given)."""

    variables: tuple[str, ...]
    given: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self._settle(frozenset(self.variables + self.given), 1, self.variables, self.given)


@dataclass(frozen=True, eq=False, repr=False)
class Product(Formula):
    """With no factors it is 1."""

    factors: tuple[Formula, ...]

    def __post_init__(self) -> None:
        free = frozenset[str]().union(*(factor.free for factor in self.factors))
        self._settle(free, sum(factor.terms for factor in self.factors), self.factors)


@dataclass(frozen=True, eq=False, repr=False)
class Sum(Formula):
    over: tuple[str, ...]
    body: Formula

    def __post_init__(self) -> None:
        self._settle(self.body.free.difference(self.over), self.body.terms, self.over, self.body)


@dataclass(frozen=True, eq=False, repr=False)
class Ratio(Formula):
    numerator: Formula
    denominator: Formula

    def __post_init__(self) -> None:
        top, bottom = self.numerator, self.denominator
        self._settle(top.free | bottom.free, top.terms + bottom.terms, top, bottom)


def probability(variables: Iterable[str], given: Iterable[str] = ()) -> Probability:
    return Probability(tuple(sorted(variables)), tuple(sorted(given)))


def product(factors: Iterable[Formula]) -> Formula:
    """The flat product, in which a denominator cancels against an earlier numerator.

    Other ratios stay apart, so that each is evaluated over its own few variables.
    """
    fractions: dict[Formula, list[Formula]] = {}
    repeated: list[Formula] = []
    for factor in (part for whole in factors for part in _factors(whole)):
        top = factor.numerator if isinstance(factor, Ratio) else factor
        below = _factors(factor.denominator) if isinstance(factor, Ratio) else ()
        if top in fractions:
            repeated.append(factor)
        else:
            fractions[top] = [left for part in below for left in fractions.pop(part, [part])]
    kept = [Ratio(top, _joined(bottom)) if bottom else top for top, bottom in fractions.items()]
    return _joined(kept + repeated)


def summed(over: Iterable[str], *factors: Formula) -> Formula:
    """The sum of a product.

    >>> print(summed("z", probability("y", "xz"), probability("z")))
    Σ_{z} P(y | x, z) P(z)
    """
    names, body = tuple(sorted(over)), product(factors)
    return Sum(names, body) if names else body


def latex_name(name: str) -> str:
    is_letter = len(name) == 1 and name.isascii() and name.isalpha()
    return name if is_letter else rf"\text{{{name.translate(_LATEX_ESCAPES)}}}"


def _joined(factors: list[Formula]) -> Formula:
    return factors[0] if len(factors) == 1 else Product(tuple(factors))


def _factors(formula: Formula) -> tuple[Formula, ...]:
    return formula.factors if isinstance(formula, Product) else (formula,)


def _write(formula: Formula, primes: Mapping[str, int], latex: bool) -> str:
    def names(variables: Iterable[str]) -> str:
        return ", ".join((latex_name(v) if latex else v) + "'" * primes[v] for v in variables)

    def part(inner: Formula, *, bare: bool) -> str:
        text = _write(inner, primes, latex)
        if bare or isinstance(inner, Probability):
            return text
        return rf"\left[{text}\right]" if latex else f"[{text}]"

    match formula:
        case Probability(variables, given):
            bar = r" \mid " if latex else " | "
            return f"P({names(variables)}{bar if given else ''}{names(given)})"
        case Product(factors):
            last = len(factors) - 1
            parts = (
                part(factor, bare=place == last and isinstance(factor, Sum))
                for place, factor in enumerate(factors)
            )
            return " ".join(parts) or "1"
        case Sum(over, body):
            primes = {**primes, **{name: primes.get(name, -1) + 1 for name in over}}
            sign = r"\sum" if latex else "Σ"
            return f"{sign}_{{{names(over)}}} {part(body, bare=True)}"
        case Ratio(numerator, denominator):
            top, bottom = part(numerator, bare=latex), part(denominator, bare=latex)
            return rf"\frac{{{top}}}{{{bottom}}}" if latex else f"{top} / {bottom}"
    raise TypeError(type(formula))


def evaluate(formula: Formula, marginal: Callable[[tuple[str, ...]], Floats]) -> Factor:
    """The formula's value at every state of its free variables.

    `marginal(names)` gives the joint probabilities of those variables, an axis for each. It is
    asked only for the variables of one term, and sums are taken one variable at a time. A value
    that needs a probability given something that never happens is NaN.

    >>> joint = np.array([[0.1, 0.3], [0.3, 0.3]])
    >>> evaluate(probability("y", "x"), lambda names: joint).along("xy").round(2).tolist()
    [[0.25, 0.75], [0.5, 0.5]]
    """
    known: dict[Formula, Factor] = {}

    def value(node: Formula) -> Factor:
        if node not in known:
            known[node] = compute(node)
        return known[node]

    def compute(node: Formula) -> Factor:
        match node:
            case Probability(variables, given):
                joint = np.asarray(marginal(given + variables), dtype=float)
                total = joint.sum(tuple(range(len(given), joint.ndim)))
                return divide(Factor(given + variables, joint), Factor(given, total))
            case Product(factors):
                return sum_product(list(map(value, factors)))
            case Sum(over, body):
                return sum_product(list(map(value, _factors(body))), over)
            case Ratio(numerator, denominator):
                return divide(value(numerator), value(denominator))
        raise TypeError(type(node))

    return value(formula)
