"""Adding a run to a data set's history: reusing, resuming, and comparing with the last."""

from contextlib import suppress
from dataclasses import dataclass, replace

from causal_tasks.data import Data
from causal_tasks.errors import InputError
from causal_tasks.notes import is_cut_short
from causal_tasks.pipeline import stages
from causal_tasks.pipeline.checkpoint import Checkpoint
from causal_tasks.pipeline.reuse import run_key
from causal_tasks.pipeline.run import Pipeline
from causal_tasks.results import Run
from causal_tasks.results.comparison import compare_runs
from causal_tasks.results.stored import REPORT, load
from causal_tasks.store import RunFolder, Store


@dataclass(frozen=True)
class Entry:
    """A run in a history. `path` is its folder inside the store."""

    run: Run
    path: str
    is_reused: bool = False


@dataclass(frozen=True)
class History:
    """The runs of the data set `name`."""

    store: Store
    name: str

    def update(self, pipeline: Pipeline, data: Data) -> Entry:
        """The last run if nothing has changed since, and otherwise a new one."""
        begun = self.begin(pipeline, data)
        if isinstance(begun, Entry):
            return begun
        inputs, key = begun
        return self.add(pipeline, self.analyse(pipeline, data, inputs, key), key)

    def begin(self, pipeline: Pipeline, data: Data) -> Entry | tuple[stages.Inputs, str | None]:
        """The run to reuse; or else the inputs of a new one, and their key."""

        def check() -> tuple[str | None, Entry | None]:
            key = run_key(data, pipeline.settings)
            if (entry := self._reusable(key)) is None:
                self.store.check_writable()
            return key, entry

        key, entry = pipeline.run_stage("check", check)
        if entry is not None:
            return entry
        inputs = pipeline.read(data)
        # A file that was rewritten meanwhile must not be remembered by its old content.
        return inputs, key if key and key == run_key(data, pipeline.settings) else None

    def analyse(
        self, pipeline: Pipeline, source: Data, inputs: stages.Inputs, key: str | None
    ) -> Run:
        """Go on from the stages that an interrupted run of the same key had finished."""
        folder = self.store.unfinished(self.name, key) if key else None
        return pipeline.complete(source, inputs, Checkpoint(folder), with_tallies=True)

    def add(self, pipeline: Pipeline, run: Run, key: str | None) -> Entry:
        """Store the run, with its changes since the one that is by now the last.

        One that was cut short keeps no key, so it is never reused: the next may get further.
        """
        path = self.store.new_path(self.name)
        key = None if is_cut_short(run.found.notes) else key

        def store() -> Entry:
            named = replace(run, name=self.name, key=key)
            for last in self.store.iter_runs(self.name):
                with suppress(InputError):  # a damaged run must not end the history
                    changes = compare_runs(load(last.location), named, since=last.id)
                    named = replace(named, changes=changes)
                    break
            stages.store(named, RunFolder(self.store.locate(path)))
            self.store.discard_unfinished(self.name)
            return Entry(named, path)

        return pipeline.run_stage("store", store)

    def _reusable(self, key: str | None) -> Entry | None:
        last = self.store.latest(self.name)
        if key and last and last.record.get("key") == key:
            with suppress(InputError):  # a damaged run is made again
                RunFolder(last.location).read([REPORT])
                return Entry(load(last.location), last.path, is_reused=True)
        return None
