"""`represent`, which the Python call, the command and the Prefect flow all run."""

from contextlib import closing
from dataclasses import replace
from typing import Any

from causal_tasks.compute import Progress
from causal_tasks.data import name_source
from causal_tasks.pipeline.connection import Connection
from causal_tasks.pipeline.factor_settings import FactorSettings
from causal_tasks.pipeline.run import StageRunner, directly
from causal_tasks.pipeline.validation import validate
from causal_tasks.representation.learning import learn
from causal_tasks.representation.result import Representation
from causal_tasks.representation.sequence import Episodes, read_sequence
from causal_tasks.representation.stored import claim_folder, save
from causal_tasks.store import Location


def represent(
    observations: Episodes, targets: Episodes, *, out: Location | None = None, **settings: Any
) -> Representation:
    """Find the hidden factors behind a sequence in which they were intervened on.

    Parameters
    ----------
    observations
        A table as for `discover`, or frames: an array, or a .npy or .npz file, with the shape
        (rows, height, width) or (rows, height, width, channels). A list holds one per episode.
    targets
        A table with a column of 0 and 1 for each factor, whose row t marks what was intervened
        on in reaching row t; or a list of them; or the names of such columns of `observations`.
    out
        A folder or fsspec URL in which to store the result and its report.
        `load_representation` opens it again.
    mixing : {"auto", "linear", "nonlinear"}
        How the factors become observations. Nonlinear mixing needs the extra `neural`.
    dimensions : mapping
        The dimensions of each factor that has more than one, such as `{"position": 2}`.
    episode : str, optional
        The column, of either table, that labels the episodes; by default one named `episode`.
    restarts : int, default 2
        Networks to train, of which the best on held-out steps is kept.
    alpha, seed, scheduler, threads
        As for `discover`.

    Returns
    -------
    Representation
        Its `factors`, `graph`, held-out `evidence` and `notes`. It can `encode` new observations,
        and `change` one factor in them.

    Raises
    ------
    InputError
        For targets that never vary or always vary together, and other mistakes in the input.

    Examples
    --------
    >>> from causal_tasks.scm import sequences
    >>> dynamics = sequences.random_dynamics(["heat", "flow"], 0.5, seed=1)
    >>> factors, targets = sequences.intervened_factors(dynamics, 2000)
    >>> hidden = represent(sequences.sensor_readings(factors, layers=0), targets)
    >>> bool(hidden.factors.corrwith(factors).abs().min() > 0.99)
    True
    """
    return find_factors(observations, targets, validate(FactorSettings, settings), out)


def find_factors(
    observations: Episodes,
    targets: Episodes,
    settings: FactorSettings,
    out: Location | None,
    run_stage: StageRunner = directly,
    progress: Progress | None = None,
    name: str | None = None,
) -> Representation:
    """The stages in order: read, learn, store."""
    folder = None if out is None else claim_folder(out)
    sequence = run_stage("read", lambda: read_sequence(observations, targets, settings.episode))
    how = settings.model_dump(include={"mixing", "dimensions", "restarts", "alpha", "seed"})
    with closing(Connection(settings, progress)) as connection:
        hidden = run_stage(
            "learn", lambda: connection.lend(lambda runner: learn(sequence, runner, **how))
        )
    first: Any = observations[0] if isinstance(observations, list | tuple) else observations
    recorded = how | {"episode": settings.episode}
    hidden = replace(hidden, name=name or name_source(first), settings=recorded)
    if folder is not None:
        run_stage("store", lambda: save(hidden, folder))
    return hidden
