"""A treatment and an outcome in a table, and the estimator that suits each formula."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np

from causal_tasks.compute import Runner
from causal_tasks.data import Table
from causal_tasks.inference.dose import dose_effect
from causal_tasks.inference.doubly_robust import CONTROL, OTHER, TREATED, contrast
from causal_tasks.inference.effect_result import Case
from causal_tasks.inference.estimate import Estimate, NoEstimateError
from causal_tasks.inference.formula import Formula
from causal_tasks.inference.nuisance import thinned
from causal_tasks.inference.plug_in import discrete_effect, linear_effect, variables_of
from causal_tasks.inference.sensitivity import hidden_confounding, placebo
from causal_tasks.kernels import Floats
from causal_tasks.scm.imputation import drawn_alone, imputations

_LEAST_ROWS = 10
_PLACEBO_ROWS = 3000
# In a small table the luck of the folds matters, so several splits are averaged.
_MOST_SPLITS, _ROWS_OVER_SPLITS = 5, 10_000
_IMPUTATIONS = 5
_IMPUTED = (
    "Too few rows have every variable to adjust for, so the empty cells of those were drawn "
    f"{_IMPUTATIONS} times from a fitted model. That model is right, and whether a cell is empty "
    "does not depend on its own value."
)


@dataclass(frozen=True, eq=False)
class Study:
    """`levels` are treated and control as the table holds them; None asks for the slope.

    `scores` give a number to each state of a categorical outcome. A variable that is not in
    `table` is constant, and so needs no adjusting for.
    """

    table: Table
    treatment: str
    outcome: str
    levels: tuple[float, float] | None
    scores: Floats | None
    on_treated: bool
    seed: int

    def adjusted(self, adjustment: tuple[str, ...]) -> tuple[Case, tuple[str, ...]]:
        """The estimate that adjusts for these variables, and what more it assumes."""
        tables = self._versions([name for name in adjustment if name in self.table.names])
        table = tables[0]
        versions = [each.take_columns(range(2, len(table.names))) for each in tables]
        covariates = versions[0]
        treatment, outcome = self._numbers(table).values[:2]
        is_dose, rng = table.states[0] is None, np.random.default_rng(self.seed)
        if not is_dose and self.levels:
            treatment = np.select(
                [treatment == at for at in self.levels], [TREATED, CONTROL], OTHER
            )

        def run(
            covariates: Table, given: np.ndarray, outcome: Floats
        ) -> tuple[Estimate, np.ndarray]:
            if is_dose:
                return dose_effect(covariates, given, outcome, self.levels, rng)
            return contrast(covariates, given, outcome, on_treated=self.on_treated, rng=rng)

        is_imputed = len(versions) > 1
        splits = min(max(_ROWS_OVER_SPLITS // table.rows, 1), _MOST_SPLITS)
        estimates, fakes = zip(
            *(
                run(each, treatment, outcome)
                for each in (versions if is_imputed else versions * splits)
            ),
            strict=True,
        )
        groups = np.zeros(table.rows, dtype=np.int64) if is_dose else fakes[0]
        rows = thinned(groups, _PLACEBO_ROWS, rng)
        check = placebo(lambda: run(covariates.take_rows(rows), fakes[0][rows], outcome[rows])[0])
        values = [each.value for each in estimates]
        error = float(np.median([each.error for each in estimates]))
        if is_imputed:  # Rubin's rule
            error = float(np.sqrt(error**2 + (1 + 1 / len(values)) * np.var(values, ddof=1)))
        estimate = replace(estimates[0], value=float(np.mean(values)), error=error)
        case = replace(_case(estimate, table.rows), adjustment=adjustment, placebo=check)
        return case, (*estimate.assumptions, *[_IMPUTED] * is_imputed)

    def by_formula(self, formula: Formula) -> tuple[Case, tuple[str, ...]]:
        """The estimate from a formula that is no adjustment, and what more it assumes."""
        if self.on_treated:
            raise NoEstimateError(
                "The effect on the treated needs an adjustment set, and this graph has none. "
                "The average effect (ate) is identified."
            )
        roles = self.treatment, self.outcome
        others = sorted(variables_of(formula) - set(roles))
        if constant := [name for name in others if name not in self.table.names]:
            raise NoEstimateError(f"The formula needs {constant[0]!r}, which never varies.")
        table, rng = self._complete(others), np.random.default_rng(self.seed)
        treated, control = self.levels or (1, 0)
        if self.scores is not None and not table.continuous:
            arms = int(treated), int(control)
            estimator = partial(discrete_effect, formula, table, roles, arms, self.scores)
        else:
            estimator = partial(
                linear_effect, formula, self._numbers(table), roles, treated - control
            )
        estimate = estimator(rng)
        # These checks are made for an adjustment; here the graph already allows hidden causes.
        return replace(_case(estimate, table.rows), sensitivity=None), estimate.assumptions

    def unaffected(self) -> tuple[Case, tuple[str, ...]]:
        """The effect where no causal path leads from the treatment to the outcome."""
        return Case(0.0, (0.0, 0.0), "no causal path in the graph", self._complete([]).rows), ()

    def _versions(self, covariates: list[str]) -> list[Table]:
        """The complete rows. If the covariates' gaps would cost most rows, several imputations."""
        table = self._columns(covariates)
        gaps = np.isnan(table.values)
        usable = np.flatnonzero(~gaps[:2].any(axis=0))
        if 2 * (~gaps.any(axis=0)).sum() >= len(usable) or len(usable) < _LEAST_ROWS:
            return [self._complete(covariates)]
        # Both models see the covariates as the estimate will: with curves and products.
        others, rng = np.arange(2, len(table.names)), np.random.default_rng(self.seed)
        parents = [others, np.append(0, others), *(others[:at] for at in range(len(others)))]
        forms = ["auto", "auto", *["linear"] * len(others)]
        table = drawn_alone(table.take_rows(usable), rng)
        table = next(imputations(table, parents, forms, rng, Runner()))
        return list(islice(imputations(table, parents, forms, rng, Runner()), _IMPUTATIONS))

    def _columns(self, others: list[str]) -> Table:
        columns = map(self.table.names.index, [self.treatment, self.outcome, *others])
        return self.table.take_columns(list(columns))

    def _complete(self, others: list[str]) -> Table:
        table = self._columns(others).complete_rows()
        if table.rows < _LEAST_ROWS:
            raise NoEstimateError(f"Only {table.rows} rows are complete, which is too few.")
        return table

    def _numbers(self, table: Table) -> Table:
        """With the outcome's scores in place of its codes."""
        if self.scores is None:
            return table
        values = table.values.copy()
        values[1] = self.scores[values[1].astype(int)]
        return Table(table.names, values, (table.states[0], None, *table.states[2:]))


def _case(estimate: Estimate, rows: int) -> Case:
    return Case(
        estimate.value,
        estimate.interval,
        estimate.method,
        rows,
        overlap=estimate.overlap,
        sensitivity=hidden_confounding(estimate, rows),
    )
