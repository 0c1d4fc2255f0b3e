"""Past each stated limit, input is refused by a process that has little memory and CPU time."""

import gzip
import io
import json
import re
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")

CAPPED = """
import json, re, resource, sys, time
import numpy as np, pyarrow as pa, pyarrow.dataset, python_calamine
import causal_tasks as ct
from causal_tasks.pipeline.config import read_config

pa.set_cpu_count(2)
ct.discover(np.random.default_rng(0).normal(size=(50, 3)), method="pc")
held = int(re.findall(r"VmData:\\s*(\\d+)", open("/proc/self/status").read())[0]) * 1024
resource.setrlimit(resource.RLIMIT_DATA, (held + 2**30,) * 2)
for name, call in json.loads(sys.argv[1]).items():
    resource.setrlimit(resource.RLIMIT_CPU, (int(time.process_time()) + 6, -1))
    try:
        eval(call)
    except ct.InputError as error:
        print(json.dumps([name, str(error)]), flush=True)
"""
# A call, and its refusal.
CASES = {
    "columns": ("ct.discover('wide.csv')", "200,001 columns, and the limit is 200,000"),
    "variables": ("ct.discover(np.zeros((10, 25_001)))", "at most 25,000 can be analysed"),
    "line": ("ct.discover('line.csv')", "first line is longer"),
    "rows": ("ct.discover('long.csv')", "rows, and the limit is 200,000,000"),
    "cells": ("ct.discover(np.broadcast_to(0.0, (10**8, 21)))", "cells, and the limit"),
    "states": ("ct.discover(np.arange(2e6).reshape(-1, 2), categorical='x0')", "may have 250"),
    "gzip": ("ct.discover('bomb.gz')", "once unpacked"),
    "zip": ("ct.discover('bomb.zip')", "once unpacked"),
    "packed sheet": ("ct.discover('bomb.xlsx')", "once unpacked"),
    "stray cell": ("ct.discover('stray.xlsx')", "XFD1048576, past the limit"),
    "shared text": ("ct.discover('shared.xlsx')", "once unpacked"),
    "packed parquet": ("ct.discover('packed.parquet')", "once unpacked"),
    "repeated text": ("ct.discover('repeated.parquet')", "once unpacked"),
    "config": ("read_config('huge')", "over 4 MB"),
    "knowledge": ("ct.discover('unread', knowledge='huge')", "over 32 MB"),
    "groups": ("ct.discover('unread', groups='huge')", "over 32 MB"),
    "nesting": ("ct.discover('unread', knowledge='deep.json')", "not valid JSON"),
}


def workbook(path, sheet, texts=b""):
    """A workbook whose sheet holds these rows of XML, and declares no size."""
    openpyxl.Workbook().save(plain := io.BytesIO())
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        parts = {name: old.read(name) for name in old.namelist()}
        parts["xl/worksheets/sheet1.xml"] = (
            b"<worksheet><sheetData>%b</sheetData></worksheet>" % sheet
        )
        parts["xl/sharedStrings.xml"] = b"<sst>%b</sst>" % texts
        for name, content in parts.items():
            new.writestr(name, content)


def padded(path, start, size):
    """The rest is a hole, which takes no room on disk."""
    with path.open("wb") as file:
        file.write(start)
        file.truncate(size)


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    folder, megabyte = tmp_path_factory.mktemp("limits"), b"0,0\n" * 2**18
    (folder / "wide.csv").write_bytes((b"1," * 200_000 + b"1\n") * 40)
    padded(folder / "line.csv", b"a,b,c,d,e", 2**30)
    padded(folder / "long.csv", megabyte, 2**31)
    padded(folder / "huge", b"", 2**32)
    (folder / "deep.json").write_text("[" * 10**6)
    (folder / "bomb.gz").write_bytes(gzip.compress(megabyte) * 500)
    for name, parts in (("bomb.zip", []), ("bomb.xlsx", ["[Content_Types].xml"])):
        with zipfile.ZipFile(folder / name, "w", zipfile.ZIP_DEFLATED, compresslevel=4) as archive:
            archive.writestr("sheet", megabyte * 101)
            for part in parts:
                archive.writestr(part, "")
    cell = b'<row><c r="%b"><v>1</v></c></row>'
    workbook(folder / "stray.xlsx", cell % b"A1" + cell % b"XFD1048576")
    row = b"<row>%b</row>" % (b'<c t="s"><v>0</v></c>' * 100)
    workbook(folder / "shared.xlsx", row * 1000, b"<si><t>%b</t></si>" % (b"x" * 30_000))
    text = pa.array(["x" * 2**20])
    packed = pa.table({"a": pa.chunked_array([text] * 120)})
    pq.write_table(packed, folder / "packed.parquet", compression="zstd", use_dictionary=False)
    repeated = pa.table({"a": pa.DictionaryArray.from_arrays(np.zeros(10**5, np.int32), text)})
    pq.write_table(repeated, folder / "repeated.parquet", store_schema=False)

    calls = json.dumps({name: call for name, (call, _) in CASES.items()})
    command = [sys.executable, "-c", CAPPED, calls]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return dict(map(json.loads, done.stdout.splitlines()))


@pytest.mark.parametrize("name", CASES)
def test_past_a_limit_is_refused_under_a_cap(refusals, name):
    assert re.search(CASES[name][1], refusals[name])
