"""The flows as the service deploys them. Their parameters are the forms in Prefect's UI."""

from causal_tasks.errors import unknown
from causal_tasks.pipeline.config import read_config
from causal_tasks.pipeline.factor_settings import FactorSettings
from causal_tasks.pipeline.settings import Settings

from .batch import batch
from .definition import our_flow
from .discover import discover
from .represent import represent


@our_flow(discover.name)
def on_demand(path: str, settings: Settings = Settings()) -> None:  # noqa: B008 - it is frozen
    """Find the causal graph of any table that the service can read.

    Args:
        path: The table's file or URL. A relative path starts where the service was started.
        settings: How to analyse it.
    """
    discover.fn(path, settings)


@our_flow(represent.name)
def factors_on_demand(
    observations: str,
    targets: str,
    settings: FactorSettings = FactorSettings(),  # noqa: B008 - it is frozen
) -> None:
    """Find the hidden factors of any sequence that the service can read.

    Args:
        observations: The file or URL of a table, or of frames in a .npy or .npz file.
        targets: The file or URL of the targets, or their columns' names parted by commas.
        settings: How to find the factors.
    """
    represent.fn(observations, targets, settings)


# The config is read at each run, so Prefect stores none of its URLs, which may hold secrets.
@our_flow(discover.name)
def configured(config: str, dataset: str) -> None:
    """Find the causal graph of one of the config's data sets.

    Args:
        config: The TOML file that names the store and the data sets.
        dataset: The data set's name in that file.
    """
    read = read_config(config)
    if (entry := read.datasets.get(dataset)) is None:
        raise unknown("data set", dataset, read.datasets)
    if entry.is_batch:
        batch.fn(config, [dataset])
    else:
        discover.fn(entry.path, entry.settings, name=dataset, store=read.store)
