"""The `discover` flow."""

from prefect import get_run_logger

from causal_tasks.data import name_source
from causal_tasks.pipeline.history import History
from causal_tasks.pipeline.run import Pipeline
from causal_tasks.pipeline.settings import Settings
from causal_tasks.results import Run
from causal_tasks.results.stored import REPORT
from causal_tasks.store import RunFolder, Store

from .artifacts import link_to, publish
from .definition import our_flow
from .events import announce
from .progress import FlowProgress
from .tasks import as_task, with_default_scheduler


@our_flow("discover")
def discover(
    path: str,
    settings: Settings | None = None,
    out: str | None = None,
    name: str | None = None,
    store: str | None = None,
) -> Run:
    """Find the causal graph of a table, store the run, and publish it as artifacts.

    Args:
        path: The table's file or URL.
        settings: How to analyse it.
        out: The folder or URL to store the run in; by default, it joins the history.
        name: The data set whose history the run joins; by default, the file's name.
        store: The folder or URL of the histories; by default CAUSAL_STORE, or else runs.
    """
    logger, progress = get_run_logger(), FlowProgress()
    pipeline = Pipeline(with_default_scheduler(settings or Settings()), as_task, progress)
    if out:
        run, folder, link, is_reused = pipeline.store(path, out), str(RunFolder(out)), None, False
    else:
        history = History(Store(store), name or name_source(path))
        entry = history.update(pipeline, path)
        run, is_reused = entry.run, entry.is_reused
        folder, link = f"{history.store}/{entry.path}", link_to(f"{entry.path}/{REPORT}")
        if is_reused:
            logger.info("The data, settings and code are unchanged, so the last run is reused.")
        else:
            announce(run.name, entry.path, run.changes)
    for note in run.found.notes:
        if note.kind == "unfinished":
            logger.warning("%s", note)
    as_task("publish", lambda: publish(run, folder, link, is_reused=is_reused))
    progress.finish()
    logger.info("Report: %s", link or f"{folder}/{REPORT}")
    return run
