"""A flow's progress, as one progress artifact and as lines in its log."""

from time import monotonic
from uuid import UUID

from prefect import get_run_logger
from prefect.artifacts import create_progress_artifact, update_progress_artifact

_EVERY_SECONDS = 2.0


class FlowProgress:
    """Shows the step that is under way. Each report is a request, so they are spaced out."""

    def __init__(self) -> None:
        self._logger = get_run_logger()
        self._artifact: UUID = create_progress_artifact(0, description="Starting")  # type: ignore[assignment]
        self._quiet_until = monotonic() + _EVERY_SECONDS

    def __call__(self, label: str, done: int, total: int) -> None:
        if not total:
            self._logger.info("%s", label)
            self._show(0, label)
        elif monotonic() >= self._quiet_until:
            words = f"{label}: {done:,} of {total:,}"
            self._logger.info("%s", words)
            self._show(100 * done / total, words)

    def finish(self) -> None:
        self._show(100, "Finished")

    def _show(self, percent: float, words: str) -> None:
        try:
            update_progress_artifact(self._artifact, percent, words)
        except Exception as error:  # a server's hiccup must not cost the analysis
            self._logger.warning("Could not report progress (%s).", type(error).__name__)
        self._quiet_until = monotonic() + _EVERY_SECONDS
