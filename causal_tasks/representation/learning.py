"""From a sequence to its hidden factors."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from causal_tasks.compute import Runner
from causal_tasks.data import ColumnNames
from causal_tasks.errors import InputError, listed, unknown
from causal_tasks.extras import has_neural, require_neural
from causal_tasks.kernels import Singles
from causal_tasks.notes import Note
from causal_tasks.representation.encoding import network_encoder, rough_encoder, straight_encoder
from causal_tasks.representation.findings import Findings
from causal_tasks.representation.network import Network, apply, followed_by, least_squares
from causal_tasks.representation.projection import fit_projection
from causal_tasks.representation.result import Coder, Representation
from causal_tasks.representation.sequence import Sequence
from causal_tasks.representation.steps import Steps, split
from causal_tasks.representation.targets import refuse_inseparable

_ROWS_EACH_COMPONENT = 15


def learn(
    sequence: Sequence,
    runner: Runner,
    *,
    mixing: str,
    dimensions: Mapping[str, int],
    restarts: int,
    alpha: float,
    seed: int,
) -> Representation:
    """A straight encoder is tried first, and kept if the factors come out clean."""
    names, layout = sequence.names, sequence.layout
    refuse_inseparable(names, sequence.flags[sequence.follows])
    sizes = _sizes(names, dimensions)
    if mixing == "nonlinear" or (mixing == "auto" and layout.shape):
        require_neural("Learning from frames" if layout.shape else "Nonlinear mixing")
    most = max(sum(sizes), int(sequence.follows.sum()) // _ROWS_EACH_COMPONENT)
    projection = fit_projection(sequence.rows, most, same_units=bool(layout.shape), seed=seed)
    if (rank := len(projection.spread)) < sum(sizes):
        raise InputError(
            f"The observations vary in only {rank} directions, too few for the {sum(sizes)} that "
            "the targets ask for. Add sensors, or leave out the targets that they do not show."
        )
    components = projection.components(sequence.rows)[sequence.order]
    is_seen = ~np.isnan(components[:, 0])
    reached = np.flatnonzero(sequence.follows & is_seen & np.roll(is_seen, 1))
    refuse_inseparable(names, sequence.flags[reached])
    steps = split(reached, sequence.flags, sizes, seed)

    def judged(encoder: Network) -> tuple[Network, Singles, Findings]:
        encoder = _upright(encoder, components, projection.basis * projection.spread)
        code = apply(encoder, components)
        return encoder, code, Findings(code, steps, names, alpha)

    encoder, code, findings = judged(straight_encoder(components, steps))
    if not findings.answering.all():
        _refuse_shifted(components, steps, names, alpha)
    mixing, choice = _choose(mixing, findings, has_frames=bool(layout.shape))
    if mixing == "nonlinear":
        encoder, code, findings = judged(network_encoder(components, steps, restarts, seed, runner))
    decoder = _decoder(code, components, steps, mixing, seed, runner)

    as_given, index = np.argsort(sequence.order), sequence.index
    factors, untouched = np.hsplit(code[as_given].astype(float), [sum(sizes)])
    columns = _columns(names, sizes)
    held_out = sequence.rows[sequence.order[steps.testing[:2000]]]
    decoded = projection.rows(apply(decoder, code[steps.testing[:2000]]))
    used = f"It used {len(reached):,} steps between {len(code):,} rows."
    return Representation(
        factors=pd.DataFrame(factors, index, columns),
        untouched=pd.DataFrame(untouched, index, _spare_names(untouched.shape[1], columns)),
        targets=pd.DataFrame(sequence.flags[as_given].astype(int), index, names),
        graph=findings.graph(),
        evidence=pd.DataFrame(findings.ratios, names, names).rename_axis(
            index="target", columns="factor"
        ),
        explained=projection.share_explained(held_out, decoded),
        mixing=mixing,
        notes=(Note("choice", f"{choice} {used}"), *sequence.notes, *findings.doubts()),
        coder=Coder(layout, projection, encoder, decoder),
    )


def _refuse_shifted(components: Singles, steps: Steps, names: list[str], alpha: float) -> None:
    """Other tools mark the row that an intervention leaves, so try the neighbouring rows."""

    def strength(shift: int) -> float:
        moved = replace(steps, flags=np.roll(steps.flags, shift, axis=0))
        code = apply(rough_encoder(components, moved), components)
        return Findings(code, moved, names, alpha).strength

    as_given = strength(0)
    for shift, word in ((1, "early"), (-1, "late")):
        if strength(shift) > 3 * max(as_given, 0.1):
            raise InputError(
                f"The targets come one row too {word}: row t must mark what was intervened on in "
                f"reaching row t. Use targets.shift({shift})."
            )


def _choose(mixing: str, straight: Findings, *, has_frames: bool) -> tuple[str, str]:
    if mixing != "auto":
        return mixing, f"The mixing was taken to be {mixing}, as asked."
    if has_frames:
        return "nonlinear", "A network was trained, since the observations are frames."
    if straight.needs_curves:
        require_neural("The sensors are curves of the factors, and undoing that")
        return "nonlinear", "A network was trained, since a straight map left the factors mixed."
    if not straight.answering.all() and has_neural():
        return "nonlinear", "A network was trained, since a straight map missed some factors."
    return "linear", "A straight map was used, since the factors showed no curves of each other."


def _decoder(
    code: Singles, components: Singles, steps: Steps, mixing: str, seed: int, runner: Runner
) -> Network:
    start = least_squares(code[steps.training], components[steps.training])
    if mixing == "linear":
        return start
    from causal_tasks.representation.contrast import train_decoder

    return train_decoder(code, components, steps, start, seed, runner)


def _upright(encoder: Network, components: Singles, loadings: Singles) -> Network:
    """A factor's sign is free, so each is made to rise with the sensor that it is closest to."""
    seen = components[~np.isnan(components[:, 0])]
    with_sensors = loadings @ ((seen / seen.std(axis=0)).T @ apply(encoder, seen))
    closest = np.take_along_axis(with_sensors, np.abs(with_sensors).argmax(axis=0)[None], 0)[0]
    return followed_by(encoder, np.diag(np.where(closest < 0, -1.0, 1.0)))


def _sizes(names: list[str], dimensions: Mapping[str, int]) -> tuple[int, ...]:
    sizes = dict.fromkeys(names, 1)
    for name, size in dimensions.items():
        if (target := ColumnNames(names).match(name)) is None:
            raise unknown("target", name, names)
        sizes[target] = size
    _columns(names, tuple(sizes.values()))
    return tuple(sizes.values())


def _columns(names: list[str], sizes: tuple[int, ...]) -> list[str]:
    columns = [
        name if size == 1 else f"{name}_{number + 1}"
        for name, size in zip(names, sizes, strict=True)
        for number in range(size)
    ]
    if clashes := {column for column in columns if columns.count(column) > 1}:
        raise InputError(f"A dimension would share the name of {listed(clashes)}. Rename that.")
    return columns


def _spare_names(count: int, taken: list[str]) -> list[str]:
    names = (f"untouched_{number + 1}" for number in range(count + len(taken)))
    return [name for name in names if name not in taken][:count]
