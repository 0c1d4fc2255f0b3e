"""Explaining the first run's long silence."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from numba.core import event

_NOTICE = "Compiling kernels. They are kept, so later runs of this method start at once."


@contextmanager
def telling_of_compiling() -> Iterator[None]:
    """Tell a terminal, once, if numba misses its cache during the block."""
    is_watched = sys.stderr.isatty()
    with event.install_listener("numba:compile", _Notice()) if is_watched else nullcontext():
        yield


class _Notice(event.Listener):
    _is_told = False

    def on_start(self, _: event.Event) -> None:
        if not self._is_told:
            from tqdm import tqdm  # which writes above a bar that is showing

            self._is_told = True
            tqdm.write(_NOTICE, file=sys.stderr)

    def on_end(self, _: event.Event) -> None:
        """The next lines of output show that it is over."""
