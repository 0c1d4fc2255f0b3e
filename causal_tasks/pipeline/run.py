"""The one pipeline, which the Python call, the command and the Prefect flow all run."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from time import perf_counter
from typing import Any, Protocol, TypeVar

import numpy as np
import pandas as pd

from causal_tasks.compute import Progress, Runner
from causal_tasks.data import Data, describe_source
from causal_tasks.data.sources import is_dask_frame
from causal_tasks.errors import InputError
from causal_tasks.notes import is_cut_short
from causal_tasks.pipeline import stages
from causal_tasks.pipeline.analysis import Plan, add_evidence, analyse, find_clusters
from causal_tasks.pipeline.checkpoint import Checkpoint
from causal_tasks.pipeline.connection import Connection
from causal_tasks.pipeline.settings import Settings, parse_settings
from causal_tasks.results import Discovery, Resamples, Run
from causal_tasks.results.comparison import RESAMPLES
from causal_tasks.store import Location

T = TypeVar("T")


def discover(data: Data, *, out: Location | None = None, **settings: Any) -> Discovery:
    """Find the causal graph of a table.

    Parameters
    ----------
    data
        A DataFrame, a 2-D array with a column for each variable, a file's path or URL, a
        folder or glob of Parquet files, or a Dask DataFrame. It is never changed.
    out
        A folder or fsspec URL in which to store the run and its report, in place of an earlier
        run there. `load` opens it again. By default nothing is written.
    method : str, default "auto"
        `auto` picks from the data, and a note says why. The others, such as `pc` and `lingam`,
        are in `causal_tasks.methods.METHODS` with their assumptions.
    alpha : float, default 0.01
        The error rate of each test. Lower draws fewer edges.
    test : {"auto", "fisher-z", "g-squared", "mixed", "rank", "kernel"}
        The independence test of PC and FCI; `auto` picks from the column types.
    lags : int, optional
        For a time series, the longest lag to try; by default it is chosen from the data.
    knowledge : mapping, or the path or URL of a JSON or TOML file
        `tiers` are lists of names, earliest first; `required` and `forbidden` are lists of
        pairs, cause first. The graph always honours them.
    abstraction : {"auto", "cluster", "none"}
        Whether to work in clusters; `auto` does where they pay.
    groups : mapping, or the path or URL of a JSON or TOML file
        Each cluster's name, with a list of its columns. Any other column is a group of its own.
    paired : a pandas or Dask DataFrame, a path or a URL
        Rows that hold the analysed columns and abstract variables too, from which the clusters
        are learnt. If `data` is an array, it may be an array that begins with the same columns.
    bootstrap : int, default 0
        Resamples to run, which give each edge a confidence.
    time_limit : float, optional
        Seconds for the search and the bootstrap. `pc`, `fci`, `order` and the bootstrap then give
        what they have, with a note of the kind `unfinished`; other methods raise `InputError`.
    seed : int, default 0
        Fixes every random choice.
    columns, exclude : a name, or a list of names
        Analyse only these columns; leave these out.
    categorical, continuous : a name, or a list of names
        Override the type that a column is given.
    questions : list of mappings
        Questions as in a config, whose answers are stored and reported. They need `out`.
    scheduler : str, optional
        A Dask scheduler's address, in place of local threads. The result is the same.
    threads : int, optional
        Local threads to use; by default, one per core.

    Returns
    -------
    Discovery
        Its `graph`, the causal `order` where the method gives one, and `notes` on what was set
        aside and what looks doubtful. Read the notes before you trust the graph.

    Raises
    ------
    InputError
        For a mistake in the data, the settings or `out`.
    ServiceError
        If the scheduler or the disk fails. An earlier run in `out` stays intact.

    Examples
    --------
    >>> from causal_tasks.graph import Graph
    >>> from causal_tasks.scm.simulate import linear_data
    >>> data = linear_data(Graph.parse("rain -> wet <- hose"), rows=1000)
    >>> [str(edge) for edge in discover(data).graph]
    ['rain -> wet', 'hose -> wet']
    """
    rows = settings.get("paired")
    if isinstance(rows, pd.DataFrame | np.ndarray) or is_dask_frame(rows):
        settings["paired"] = describe_source(rows)
    pipeline = Pipeline(parse_settings(settings), paired=rows)
    if pipeline.settings.questions and out is None:
        raise InputError("Answers go in a stored run. Give 'out', or call effect or fit yourself.")
    return pipeline.discover(data) if out is None else pipeline.store(data, out).found


class StageRunner(Protocol):
    """Carries out one named stage: directly, or in a thread, or as a Prefect task."""

    def __call__(self, name: str, work: Callable[[], T], /) -> T: ...


def directly(name: str, work: Callable[[], T], /) -> T:
    return work()


@dataclass
class Pipeline:
    """The stages of one run, in order: read, cluster, discover, bootstrap, profile, answer, store.

    `paired` takes the place of the setting of that name, which cannot hold rows in memory.
    `is_serial` is for a run inside a batch on a worker, which spreads its work no further.
    """

    settings: Settings
    run_stage: StageRunner = directly
    progress: Progress | None = None
    paired: Data | None = None
    is_serial: bool = False
    _seconds: dict[str, float] = field(default_factory=dict, init=False)

    def discover(self, data: Data) -> Discovery:
        """Only the result, with no time spent on what a stored run needs."""
        return self._analyse(self.read(data), Checkpoint(), with_tallies=False)[0]

    def store(self, data: Data, out: Location) -> Run:
        """The whole run, stored in `out`."""
        folder = stages.claim_folder(out)
        run = self.complete(data, self.read(data))
        self._stage("store", lambda: stages.store(run, folder))
        return run

    def read(self, data: Data) -> stages.Inputs:
        paired = self.settings.paired if self.paired is None else self.paired
        read = partial(stages.read, data, self.settings, paired, self.progress)
        return self._stage("read", lambda: stages.with_graphs(read(), self.settings))

    def complete(
        self,
        source: Data,
        inputs: stages.Inputs,
        checkpoint: Checkpoint | None = None,
        *,
        with_tallies: bool = False,
    ) -> Run:
        """The stages between reading and storing. `source` only names the data."""
        found, tallies = self._analyse(inputs, checkpoint or Checkpoint(), with_tallies)
        run = self._stage("profile", lambda: stages.record(found, source, inputs, self.settings))
        if self.settings.questions:
            run = self._stage("answer", partial(stages.answer, run, inputs, self.settings))
        return replace(run, stage_seconds=dict(self._seconds), tallies=tallies)

    def _analyse(
        self, inputs: stages.Inputs, checkpoint: Checkpoint, with_tallies: bool
    ) -> tuple[Discovery, Resamples | None]:
        given = (inputs.dataset, self.settings, inputs.knowledge)
        place = Settings(threads=1) if self.is_serial else self.settings
        progress = (lambda label, done, total: None) if self.is_serial else self.progress
        with closing(Connection(place, progress, self.settings.time_limit)) as connection:

            def compute(name: str, work: Callable[[Runner], T]) -> T:
                return self._stage(name, lambda: connection.lend(work))

            plan = compute("cluster", lambda runner: find_clusters(*given, inputs.hints, runner))
            found = checkpoint.recall() or checkpoint.keep(
                compute("discover", partial(analyse, *given, plan))
            )
            if self.settings.bootstrap and found.resamples is None:
                found = compute("bootstrap", partial(add_evidence, found, *given, plan))
                checkpoint.keep(found)
            if (
                not with_tallies
                or is_cut_short(found.notes)
                or self.settings.bootstrap >= RESAMPLES
            ):
                return found, None
            return found, compute("tally", partial(self._tally, found, inputs, plan))

    def _tally(
        self, found: Discovery, inputs: stages.Inputs, plan: Plan | None, runner: Runner
    ) -> Resamples | None:
        """A small bootstrap to judge changes by, which leaves the result as it is."""
        settings = self.settings.model_copy(update={"bootstrap": RESAMPLES})
        try:
            judged = add_evidence(found, inputs.dataset, settings, inputs.knowledge, plan, runner)
        except InputError:  # a resample of very few rows can be beyond the method
            return None
        return judged.resamples

    def _stage(self, name: str, work: Callable[[], T]) -> T:
        start = perf_counter()
        result = self.run_stage(name, work)
        self._seconds[name] = round(perf_counter() - start, 4)
        return result
