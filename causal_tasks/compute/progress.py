"""Telling the user how far long work has come, and how long it will take."""

import sys
from collections.abc import Callable
from time import monotonic
from typing import Any

from causal_tasks.compute.deadline import current

Progress = Callable[[str, int, int], None]
"""Called on the driver with a label, the steps done and their total; first with none done.

With a total of 0, the label is a sentence that should be shown at once: an estimate.
"""

LONG_SECONDS = 30.0  # a step that takes less needs no estimate
_QUIET_SECONDS = 1.0
_MEASURED_SECONDS, _MEASURED_STEPS = 5.0, 3
_UNITS = (("year", 365 * 86400), ("day", 86400), ("hour", 3600), ("minute", 60))


def duration(seconds: float) -> str:
    """A length of time in round words.

    >>> duration(1), duration(100), duration(7000), duration(4e5), duration(1e30)
    ('1 second', '100 seconds', '117 minutes', '5 days', '1,000 years or more')
    """
    if seconds >= 1000 * _UNITS[0][1]:
        return "1,000 years or more"
    unit, size = next((each for each in _UNITS if seconds >= 2 * each[1]), ("second", 1))
    count = f"{seconds:.2g}" if seconds < 10 else f"{seconds / size:,.0f}"
    return f"{count} {unit}{'' if count == '1' else 's'}"


class Step:
    """Reports one step. A long one is foretold, and again whenever its pace proves that wrong."""

    def __init__(self, progress: Progress, label: str, total: int, seconds: float = 0) -> None:
        self._progress, self._label, self._total = progress, label, total
        self._first: tuple[float, int] | None = None
        self._foreseen = 0.0
        if seconds >= LONG_SECONDS:
            self._foretell(seconds, seconds)

    def __call__(self, done: int) -> None:
        if self._total:
            self._progress(self._label, done, self._total)
        if not done:
            return
        # The pace is taken from the first result on, which leaves out compiling and sending data.
        start, before = self._first = self._first or (monotonic(), done)
        if done > before + _MEASURED_STEPS and (spent := monotonic() - start) > _MEASURED_SECONDS:
            each = spent / (done - before)
            whole, left = each * self._total, each * (self._total - done)
            if left >= LONG_SECONDS and not self._foreseen / 2 < whole < 2 * self._foreseen:
                self._foretell(whole, left)

    def _foretell(self, whole: float, left: float) -> None:
        self._foreseen, deadline = whole, current.get()
        sentence = f"{self._label} needs about {duration(left)}{' more' if left < whole else ''}."
        if left > deadline.seconds_left:
            allowed = max(1, round(deadline.seconds_left))
            sentence += f" The time limit will stop it in {duration(allowed)}."
        elif not deadline.is_set:
            sentence += " The option 'time_limit' would stop it sooner."
        self._progress(sentence, 0, 0)


class TerminalProgress:
    """A bar in a terminal or notebook, once the work has taken a second.

    A log gets only the estimates.
    """

    def __init__(self) -> None:
        self._quiet_until = monotonic() + _QUIET_SECONDS
        self._bar: Any = None

    def __call__(self, label: str, done: int, total: int) -> None:
        if done in (0, total):
            self.close()
        if not total:
            print(label, file=sys.stderr, flush=True)
        if done < total and monotonic() > self._quiet_until:
            if self._bar is None:
                from tqdm.auto import tqdm

                self._bar = tqdm(desc=label, total=total, initial=done, leave=False, disable=None)
            self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None
