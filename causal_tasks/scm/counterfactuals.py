"""Abduction, action and prediction, for all rows at once."""

from collections.abc import Collection
from functools import reduce
from operator import iadd

import numpy as np

from causal_tasks.errors import InputError, listed
from causal_tasks.kernels import Floats, Ints
from causal_tasks.scm.mechanisms import Additive, Constant, Mechanism, Shifted
from causal_tasks.scm.queries import DRAWS, Mechanisms, weigh
from causal_tasks.scm.terms import Values

_LEAST_CANDIDATES = 200


def affected(changed: Mechanisms, targets: Collection[str]) -> list[str]:
    """The targets and their descendants, causes first."""
    found: dict[str, None] = {}
    for name, mechanism in changed.items():
        if name in targets or any(parent.name in found for parent in mechanism.parents):
            found[name] = None
    return list(found)


def assumptions(model: Mechanisms, changed: Mechanisms, names: Collection[str]) -> tuple[str, ...]:
    groups: dict[str, list[str]] = {}
    for name in names:
        if _keeps_noise(model[name], changed[name]):
            groups.setdefault(model[name].assumption, []).append(name)
    return (
        "The graph is right, and no two variables share a hidden cause.",
        *(text.format(listed(members)) for text, members in groups.items()),
    )


def with_gaps(seen: Values) -> set[str]:
    return {name for name, cells in seen.items() if np.isnan(cells).any()}


def drawn(
    model: Mechanisms, changed: Mechanisms, names: Collection[str], gappy: Collection[str]
) -> tuple[str, ...]:
    """The affected variables whose counterfactual values the rows may leave open."""
    found: list[str] = []
    for name in names:
        new = changed[name]
        if isinstance(new, Constant):
            continue
        unsure = any(member in found or member in gappy for member in _family(new))
        if unsure or new.variable.states or not _keeps_noise(model[name], new):
            found.append(name)
    return tuple(found)


def predict(
    model: Mechanisms,
    changed: Mechanisms,
    names: Collection[str],
    seen: Values,
    gappy: Collection[str],
    seed: int,
) -> dict[str, Floats]:
    """For each row of `seen`, one draw of what the affected `names` would have been."""
    rng = np.random.default_rng(seed)
    rows = len(next(iter(seen.values())))
    factual = _fill_gaps(model, seen, rng) if gappy else seen
    values = dict(factual)
    for name, mechanism in model.items():
        # An additive noise explains any value.
        if isinstance(mechanism, Additive) or not mechanism.has_exact_likelihood:
            continue
        if (impossible := np.isneginf(mechanism.log_likelihood(factual, factual[name]))).any():
            raise _impossible(model, seen, int(impossible.argmax()), _family(mechanism))
    shifts: dict[str, Floats] = {}
    for name in names:
        old, new = model[name], changed[name]
        causes = [parent.name for parent in old.parents if parent.name in names]
        if new is old and causes and isinstance(old, Additive) and old.line:
            # A line passes on the shifts in its causes, so its noise need not be found.
            terms = (old.line[1].get(cause, 0.0) * shifts[cause] for cause in causes)
            shifts[name] = reduce(iadd, terms)
            values[name] = factual[name] + shifts[name]
            continue
        if _keeps_noise(old, new):
            noise = old.abduce(factual, factual[name], rng)
            if np.isnan(noise).any():
                raise _impossible(model, seen, int(np.isnan(noise).nonzero()[0][0]), _family(old))
            # Rounding must not move a row whose causes are as they were.
            moved = np.full(rows, new is not old)
            for cause in causes:
                moved |= values[cause] != factual[cause]
            values[name] = np.where(moved, new.apply(values, noise), factual[name])
        else:
            values[name] = new.apply(values, new.draw(rows, rng))
        shifts[name] = values[name] - factual[name]
    return {name: values[name] for name in names}


def _keeps_noise(old: Mechanism, new: Mechanism) -> bool:
    return new is old or (isinstance(new, Shifted) and new.base is old)


def _family(mechanism: Mechanism) -> list[str]:
    return [member.name for member in (mechanism.variable, *mechanism.parents)]


def _fill_gaps(model: Mechanisms, seen: Values, rng: np.random.Generator) -> Values:
    """Draw the missing cells given the rest of their row, by importance resampling."""
    gaps = np.flatnonzero(np.any([np.isnan(cells) for cells in seen.values()], axis=0))
    filled = {name: cells.copy() for name, cells in seen.items()}
    keys = np.nan_to_num(np.column_stack([cells[gaps] for cells in seen.values()]), nan=np.inf)
    _, kinds, counts = np.unique(keys, axis=0, return_inverse=True, return_counts=True)
    groups = np.split(gaps[np.argsort(kinds, kind="stable")], counts.cumsum()[:-1])
    candidates = max(DRAWS // len(groups), _LEAST_CANDIDATES)
    while groups:
        step = max(DRAWS // candidates, 1)
        batches = [groups[start : start + step] for start in range(0, len(groups), step)]
        groups = [
            left for batch in batches for left in _resample(model, filled, batch, candidates, rng)
        ]
        if groups and candidates >= DRAWS:
            raise _impossible(model, seen, int(groups[0][0]), list(model))
        candidates = min(candidates * 30, DRAWS)
    return filled


def _resample(
    model: Mechanisms, filled: Values, groups: list[Ints], candidates: int, rng: np.random.Generator
) -> list[Ints]:
    """Fill groups of identical rows in place. Returns those that no candidate explained."""
    source = np.repeat([group[0] for group in groups], candidates)
    fixed = {name: cells[source] for name, cells in filled.items()}
    values, logs = weigh(model, fixed, len(source), rng)
    left = []
    for at, (group, own) in enumerate(zip(groups, logs.reshape(len(groups), -1), strict=True)):
        if own.max() == -np.inf:
            left.append(group)
            continue
        weights = np.exp(own - own.max())
        picks = at * candidates + rng.choice(candidates, len(group), p=weights / weights.sum())
        for name, cells in filled.items():
            cells[group] = values[name][picks]
    return left


def _impossible(model: Mechanisms, seen: Values, row: int, names: list[str]) -> InputError:
    cells = ", ".join(
        f"{name} = {model[name].variable.decode(seen[name][row : row + 1])[0]}"
        for name in names
        if not np.isnan(seen[name][row])
    )
    return InputError(f"Row {row + 1:,} is impossible in this model: it never gives {cells}.")
