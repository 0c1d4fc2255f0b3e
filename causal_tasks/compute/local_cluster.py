"""A Dask scheduler and worker processes on this machine."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dask
from distributed import LocalCluster

from causal_tasks.compute.key import security_of, write_key

# The other pages show workers' logs and tasks to anyone, with no password.
_ONLY_HEALTH = {
    "distributed.scheduler.http.routes": ["distributed.http.health"],
    "distributed.worker.http.routes": ["distributed.http.health"],
}


@contextmanager
def local_cluster(workers: int | None, key: Path) -> Iterator[str]:
    """The scheduler's address. The cores are shared among `workers`, or as Dask sees fit.

    It admits only holders of a new key, written to `key`. Workers spill to the same folder.
    """
    write_key(key)
    with (
        dask.config.set(_ONLY_HEALTH | {"temporary-directory": str(key.parent)}),
        LocalCluster(
            n_workers=workers,
            host="127.0.0.1",
            protocol="tls://",
            security=security_of(key),
            dashboard_address="127.0.0.1:0",  # by default it ignores `host`
            worker_dashboard_address=None,  # any other value serves Bokeh pages, if it is there
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.WARNING,
        ) as cluster,
    ):
        yield cluster.scheduler_address
