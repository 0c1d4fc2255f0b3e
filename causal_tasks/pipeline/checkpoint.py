"""The finished stages of a run that may be interrupted, kept as plain data."""

from contextlib import suppress
from dataclasses import dataclass

from causal_tasks.errors import InputError, ServiceError
from causal_tasks.notes import is_cut_short
from causal_tasks.results import Discovery
from causal_tasks.results.stored import FILES, decode_discovery, encode_discovery
from causal_tasks.store import RunFolder


@dataclass(frozen=True)
class Checkpoint:
    """It only ever saves time, so its faults end no run. With no folder it keeps nothing."""

    folder: RunFolder | None = None

    def recall(self) -> Discovery | None:
        if self.folder is not None:
            with suppress(InputError):
                return decode_discovery(*self.folder.read(FILES))
        return None

    def keep(self, found: Discovery) -> Discovery:
        """A stage that was cut short is not finished, so it is not kept."""
        if self.folder is not None and not is_cut_short(found.notes):
            with suppress(InputError, ServiceError):
                self.folder.write(*encode_discovery(found))
        return found
