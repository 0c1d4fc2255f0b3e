"""The answer to a question about an effect."""

from dataclasses import asdict, dataclass
from typing import Any

from causal_tasks.data import State
from causal_tasks.errors import listed
from causal_tasks.inference.estimate import Check


@dataclass(frozen=True)
class Case:
    """The effect in the graphs that share one formula."""

    value: float
    interval: tuple[float, float]
    method: str
    rows: int
    adjustment: tuple[str, ...] | None = None
    overlap: Check | None = None
    placebo: Check | None = None
    sensitivity: Check | None = None
    condition: str | None = None

    def figures(self) -> str:
        if self.interval == (0, 0):
            return "0"
        low, high = map(_number, self.interval)
        return f"{_number(self.value)} (95% interval {low} to {high})"

    def facts(self) -> dict[str, str]:
        adjusted = f", adjusting for {listed(self.adjustment)}" if self.adjustment else ""
        checks = {
            "Overlap": self.overlap,
            "Placebo": self.placebo,
            "Hidden cause": self.sensitivity,
        }
        method = f"{self.method.capitalize()}{adjusted}; {self.rows:,} rows used."
        return {"Method": method} | {name: check.verdict for name, check in checks.items() if check}


@dataclass(frozen=True, repr=False)
class Effect:
    """An average effect: one number, one for each graph of a class, or none and the `reason`.

    Attributes
    ----------
    value, interval, overlap, placebo, sensitivity
        The estimate, its 95% interval and its checks. None unless there is exactly one case.
    cases
        An estimate for each set of parents that the graph allows the treatment.
    treated, control
        Both None for the average effect per unit of a continuous treatment.
    outcome_state
        For an outcome of two states, the one whose probability changes.
    rows
        The rows used: those with no empty cell in the columns that the estimate needs, or in
        the treatment and outcome alone if the other cells were imputed.
    """

    treatment: str
    outcome: str
    estimand: str
    treated: State | None = None
    control: State | None = None
    outcome_state: State | None = None
    value: float | None = None
    interval: tuple[float, float] | None = None
    overlap: Check | None = None
    placebo: Check | None = None
    sensitivity: Check | None = None
    cases: tuple[Case, ...] = ()
    rows: int = 0
    reason: str | None = None
    formula: str | None = None
    assumptions: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def values(self) -> list[float]:
        """Every effect that the graph allows."""
        return [case.value for case in self.cases]

    def question(self) -> str:
        change = "per unit" if self.treated is None else f"{self.treated} against {self.control}"
        outcome = self.outcome
        if self.outcome_state is not None:
            outcome = f"P({outcome} = {self.outcome_state})"
        whom = ", among the treated" if self.estimand == "att" else ""
        return f"Average effect of {self.treatment} ({change}) on {outcome}{whom}"

    def headline(self) -> str:
        if not self.values:
            return f"No number. {self.reason}"
        if len(self.cases) == 1:
            return self.cases[0].figures()
        low, high = _number(min(self.values)), _number(max(self.values))
        return f"{self.reason} They run from {low} to {high}."

    def facts(self) -> dict[str, str]:
        """Labelled sentences: the method, the checks and the assumptions."""
        if not self.values:
            return {}
        facts = self.cases[0].facts() if len(self.cases) == 1 else {}
        for case in self.cases if len(self.cases) > 1 else ():
            details = [f"{name}: {text}" for name, text in case.facts().items()]
            facts[f"If {case.condition}"] = "\n".join([f"{case.figures()}.", *details])
        more = {"Formula": self.formula, "Data": " ".join(self.notes)}
        more["Assumes"] = " ".join(self.assumptions)
        return facts | {label: text for label, text in more.items() if text}

    def to_dict(self) -> dict[str, Any]:
        """The answer as plain data, ready for JSON."""
        return asdict(self) | {"values": self.values}

    def __repr__(self) -> str:
        facts = (
            f"  {label}: {text}".replace("\n", "\n    ") for label, text in self.facts().items()
        )
        return "\n".join([f"{self.question()}: {self.headline()}", *facts])


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
