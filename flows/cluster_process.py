"""The process of the service's Dask cluster. It answers with the scheduler's address."""

import signal
import sys
import time
from pathlib import Path

from .children import answer, end_with_parent


def main(workers: str, key: str) -> None:
    end_with_parent()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())

    from causal_tasks.compute.local_cluster import local_cluster

    with local_cluster(int(workers) or None, Path(key)) as address:
        answer(address)
        while True:
            time.sleep(3600)


if __name__ == "__main__":
    main(*sys.argv[1:])
