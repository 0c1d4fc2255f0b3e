import os
import subprocess
import sys

import pytest

PROGRAM = """
import numpy as np
from causal_tasks.kernels import inner_kernel, inner_vector_kernel, kernel

@inner_vector_kernel
def total(values):
    return values.sum()

@inner_kernel
def checked_total(values):
    if not len(values):
        raise ValueError("empty")
    return total(values)

@kernel
def twice(values):
    return checked_total(values) + total(values)

try:
    twice(np.empty(0))
except ValueError as error:
    print(error, twice(np.arange(4.0)), total(np.arange(4.0)), len(twice.stats.cache_hits))
"""


@pytest.mark.parametrize("has_home", [True, False])
def test_kernels_run_where_the_package_cannot_be_written_to(tmp_path, has_home):
    (tmp_path / "program.py").write_text(PROGRAM)
    (tmp_path / "__pycache__").touch()  # a file in the way stops even root
    home = tmp_path / ("home" if has_home else "__pycache__")
    environment = os.environ | {"HOME": str(home), "XDG_CACHE_HOME": str(home)}
    environment.pop("NUMBA_CACHE_DIR", None)
    command = [sys.executable, tmp_path / "program.py"]
    for hits in (0, int(has_home)):
        printed = subprocess.check_output(command, env=environment, text=True)
        assert printed.split() == ["empty", "12.0", "6.0", str(hits)]
