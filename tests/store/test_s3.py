"""Reading and storing through S3's protocol, against moto's server on loopback."""

import os
import sys

import fsspec
import pytest
from moto.server import ThreadedMotoServer

import causal_tasks as ct
from causal_tasks.scm.simulate import linear_data, random_dag

FRAME = linear_data(random_dag(5, 1), 6000)


@pytest.fixture(scope="module")
def s3():
    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        for name, value in {
            "ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
            "ACCESS_KEY_ID": "dummy",
            "SECRET_ACCESS_KEY": "dummy",
            "DEFAULT_REGION": "us-east-1",
            "EC2_METADATA_DISABLED": "true",
            "CONFIG_FILE": os.devnull,
            "SHARED_CREDENTIALS_FILE": os.devnull,
        }.items():
            patch.setenv(f"AWS_{name}", value)
        patch.setenv("no_proxy", "127.0.0.1")
        system = fsspec.filesystem("s3", use_listings_cache=False)
        system.mkdir("plant")
        yield system
        system.clear_instance_cache()
    server.stop()


def test_a_run_is_stored_replaced_and_loaded(s3):
    s3.pipe_file("plant/run/notes.txt", b"mine")
    for method in ("pc", "lingam"):
        found = ct.discover(FRAME, method=method, out="s3://plant/run")
        assert ct.load("s3://plant/run").found == found
    names = {path.removeprefix("plant/run/") for path in s3.find("plant/run")}
    assert {"notes.txt", "run.json", "report.html", "edges.csv"} <= names
    assert not any(name.startswith(".") for name in names)


def test_large_parquet_is_reduced_from_the_bucket(s3, small_limits):
    def weights(data):
        found = ct.discover(data, method="pc")
        return found.rows, {edge[:3]: edge.weight for edge in found.graph}

    for part in range(3):
        s3.pipe_file(f"plant/rows/{part}.parquet", FRAME[part::3].to_parquet(index=False))
    for url in ("s3://plant/rows", "s3://plant/rows/*.parquet"):
        assert weights(url) == (len(FRAME), pytest.approx(weights(FRAME)[1]))


def test_parquet_that_was_added_since_the_last_run_is_read(s3):
    for part in (1, 2):
        s3.pipe_file(f"plant/growing/{part}.parquet", FRAME.to_parquet(index=False))
        assert ct.discover("s3://plant/growing").rows == part * len(FRAME)


def test_a_missing_driver_gives_the_command_to_install_it(s3, monkeypatch):
    monkeypatch.setitem(sys.modules, "s3fs", None)
    monkeypatch.delitem(sys.modules["fsspec.registry"]._registry, "s3")
    for data, out in ((FRAME, "s3://plant/run"), ("s3://plant/rows", None)):
        with pytest.raises(ct.InputError, match=r'pip install "causal-tasks\[s3\]"'):
            ct.discover(data, out=out)
