"""The `represent` flow."""

from prefect import get_run_logger

from causal_tasks.data import name_source
from causal_tasks.pipeline.factor_settings import FactorSettings
from causal_tasks.pipeline.representing import find_factors
from causal_tasks.representation.result import Representation
from causal_tasks.results.stored import REPORT
from causal_tasks.store import RunFolder, Store

from .artifacts import link_to, publish_factors
from .definition import our_flow
from .progress import FlowProgress
from .tasks import as_task, with_default_scheduler


@our_flow("represent")
def represent(
    observations: str,
    targets: str,
    settings: FactorSettings | None = None,
    out: str | None = None,
    store: str | None = None,
) -> Representation:
    """Find the hidden factors of a sequence, store them, and publish them as artifacts.

    Args:
        observations: The file or URL of a table, or of frames in a .npy or .npz file.
        targets: The file or URL of the targets, or their columns' names parted by commas.
        settings: How to find the factors.
        out: The folder or URL to store them in; by default, a new folder in the store.
        store: The folder or URL of the histories; by default CAUSAL_STORE, or else runs.
    """
    progress, name, link = FlowProgress(), f"{name_source(observations)} factors", None
    if not out:
        path = Store(store).new_path(name)
        out, link = Store(store).locate(path), link_to(f"{path}/{REPORT}")
    settings = with_default_scheduler(settings or FactorSettings())
    hidden = find_factors(observations, targets, settings, out, as_task, progress, name)
    folder = str(RunFolder(out))
    as_task("publish", lambda: publish_factors(hidden, folder, link))
    progress.finish()
    get_run_logger().info("Report: %s", link or f"{folder}/{REPORT}")
    return hidden
