"""The `batch` flow."""

from prefect import get_run_logger

from causal_tasks.pipeline.batch import Batch, chosen
from causal_tasks.pipeline.config import read_config
from causal_tasks.report.index import batch_headline, news_of
from causal_tasks.results.batch import BatchFailed, BatchResult, Outcome
from causal_tasks.store import Store

from .artifacts import publish_batch
from .definition import our_flow
from .events import announce
from .progress import FlowProgress
from .tasks import as_task, with_default_scheduler


@our_flow("batch")
def batch(config: str, only: list[str] | None = None) -> BatchResult:
    """Analyse the data sets of a config, and write an index of their reports.

    If a data set fails, the others are finished and stored, and then the flow run fails.

    Args:
        config: The TOML file that names the store and the data sets.
        only: The names of the data sets to run; by default, all.
    """
    logger, progress = get_run_logger(), FlowProgress()
    read = read_config(config)
    datasets = {
        name: dataset.model_copy(update={"settings": with_default_scheduler(dataset.settings)})
        for name, dataset in chosen(read, only).items()
    }

    def tell(outcome: Outcome) -> None:
        log = logger.warning if outcome.status == "failed" else logger.info
        log("%s: %s", outcome.name, news_of(outcome))
        announce(outcome.name, outcome.path, outcome.changes)

    result = Batch(Store(read.store), as_task, progress, tell).run(datasets)
    as_task("publish", lambda: publish_batch(result))
    progress.finish()
    logger.info("%s", batch_headline(result.outcomes))
    if result.failed:
        raise BatchFailed(result)
    return result
