import bz2
import csv
import gzip
import lzma
import threading
import zipfile
from contextlib import suppress
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import causal_tasks as ct
from causal_tasks.data import (
    Choice,
    check,
    describe_source,
    fingerprint,
    limits,
    load,
    load_any_size,
)
from causal_tasks.errors import InputError, ServiceError

rng = np.random.default_rng(0)
CLEAN = pd.DataFrame(
    {
        "town": rng.choice(["São Paulo", "Zürich", "None"], 60),
        "price": rng.normal(1500, 900, 60).round(2),
        "sold": rng.integers(500, 90_000, 60),
        "change": np.where(np.arange(60) % 9 == 4, np.nan, rng.normal(size=60).round(3)),
    }
)
TEXT = CLEAN.to_csv(index=False, lineterminator="\n")
HEADER, BODY = TEXT.split("\n", 1)


def saved(frame=CLEAN, **options):
    return frame.to_csv(index=False, **options)


def spelled(spell, **options):
    return saved(CLEAN.assign(price=CLEAN.price.map(spell), sold=CLEAN.sold.map(spell)), **options)


def assert_clean(source):
    table, expected = load(source).table, load(CLEAN).table
    assert (table.names, table.states) == (expected.names, expected.states)
    np.testing.assert_array_equal(table.values, expected.values)
    assert fingerprint(table) == fingerprint(expected)


@pytest.fixture
def write(tmp_path):
    def write(content):
        path = tmp_path / "my [1] data.CSV"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


SPELLINGS = {
    "plain": TEXT,
    "tabs": saved(sep="\t"),
    "bars": saved(sep="|"),
    "decimal commas": saved(sep=";", decimal=","),
    "quoted decimal commas": saved(decimal=","),
    "runs of spaces": saved(sep="|", quoting=csv.QUOTE_NONNUMERIC).replace("|", "   "),
    "spaces after commas": saved(quoting=csv.QUOTE_ALL).replace(",", ", "),
    "old line ends": TEXT.replace("\n", "\r"),
    "title": f"Sales, by town\n\n{TEXT}",
    "padded details": f"Report,,,\nYear,2024,,\n,,,\n{TEXT}",
    "separator hint": f"sep=;\n{saved(sep=';')}",
    "groups and units": f",Money,Money,\n{HEADER}\n,EUR,pieces,%\n{BODY}",
    "empty rows": TEXT.replace("\n", "\n\n,,,\n", 5) + ",,,\n",
    "line of spaces": TEXT.replace("\n", "\n  \n", 3),
    "repeated header": TEXT + HEADER,
    "empty last column": TEXT.replace("\n", ",\n"),
    "row names": HEADER + "\n" + CLEAN.rename(index="r{}".format).to_csv(header=False),
    "saved index": CLEAN.to_csv(),
    "total and remark": f"{TEXT}Total,1,2,3\n\nSource: the shop\n",
    "bare total": f"{TEXT},{CLEAN.price.sum()},{CLEAN.sold.sum()},\n",
    "thousands commas": spelled("{:,}".format),
    "thousands points": spelled(
        lambda x: f"{x:,}".translate(str.maketrans(",.", ".,")), sep=";", decimal=","
    ),
    "thousands spaces": spelled(lambda x: f"{x:_}".replace("_", "\N{NO-BREAK SPACE}")),
    "accounts": spelled(lambda x: f"(${-x})" if x < 0 else f"${x}"),
    "units": spelled("{} kg".format),
    "typographic minus": TEXT.replace("-", "\N{MINUS SIGN}"),
    **{
        f"missing as {mark}": saved(na_rep=mark) for mark in ("NA", "?", "None", "#DIV/0!", "-9999")
    },
    **{name: TEXT.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")},
    "gzip": gzip.compress(TEXT.encode()),
    "bzip2": bz2.compress(TEXT.encode()),
    "xz": lzma.compress(TEXT.encode()),
    "zstd": pa.compress(TEXT.encode(), "zstd", asbytes=True),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_clean_table(write, spelling):
    assert_clean(write(SPELLINGS[spelling]))


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (("Größe", "Temp °C"), "cp1252"),
        (("año", "crème"), "cp1252"),
        (("São João", "ação"), "cp1252"),
        (("£", "y"), "cp1252"),
        (("æøå", "élève"), "cp1252"),
        (("Москва", "цена"), "cp1251"),
        (("身高", "体重"), "gb18030"),
        (("€", "µg/m³ 😀"), "utf-8"),
        (("東京の人口", "価格"), "cp932"),
        (("Größe", "価格"), "utf-16"),
    ],
)
def test_names_survive_their_encoding(write, chain, names, encoding):
    text = saved(chain[["a", "b"]].set_axis(names, axis=1))
    assert load(write(text.encode(encoding))).table.names == names


@pytest.mark.parametrize(
    "names",
    [
        ("7", "3", "12"),
        ("0", "1", "2"),
        ("400.5", "401", "401.5"),
        ("2019 kg", "2020 kg", "2021 kg"),
    ],
)
def test_names_may_be_numbers(write, chain, names):
    table = load(write(saved(chain.set_axis(names, axis=1)))).table
    assert (table.names, table.rows) == (names, 1000)


@pytest.mark.parametrize("columns", [CLEAN.columns, ["price", "sold"], ["town", "town"]])
def test_without_a_header_no_row_is_lost(write, columns):
    table = load(write(saved(CLEAN[columns], header=False))).table
    assert (table.names[:2], table.rows) == (("x0", "x1"), 60)


@pytest.mark.parametrize("padding", [0, 200])
def test_na_is_a_state_unless_numbers_use_it(write, padding):
    text = TEXT + BODY * padding + "NA,1.5,2,{}\n" + BODY
    assert "NA" in load(write(text.format(""))).table.states[0]
    assert "NA" not in load(write(text.format("NA"))).table.states[0]


def test_what_the_first_lines_hide_is_still_read(write):
    text = "word,x\n" + "a,1\nb,20\n" * 20_000 + 'crème,"1,234.5"\n'
    dataset = load(write(text.encode("cp1252")))
    assert (dataset.table.states[0], dataset.table.values[1, -1]) == (("a", "b", "crème"), 1234.5)
    assert "cp1252" in str(dataset.notes[0])


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_long_utf_16_may_start_in_any_script(write, encoding):
    table = load(write(("\ufeff東京の人口,b\n" + "1.5,2\n3.5,7\n" * 9000).encode(encoding))).table
    assert (table.names, table.rows) == (("東京の人口", "b"), 18_000)


def test_remarks_of_another_width_are_counted_in_a_note(write):
    dataset = load(write(f"{TEXT}# checked\n{BODY}Source: the shop\nAll rights reserved\n"))
    assert dataset.table.rows == 120
    assert "Skipped 3 row(s)" in str(dataset.notes[0])


def test_a_state_may_be_typed_carelessly(write):
    assert_clean(write(TEXT.replace("Zürich", "Zürich.", 1)))


def test_text_in_a_frame_shares_its_decimal_mark(small_limits):
    import dask.dataframe as dd

    clean = pd.concat([CLEAN[["price", "sold"]]] * 100, ignore_index=True)
    frame = pd.DataFrame(
        {"price": clean.price.map("{:,.2f}".format), "sold": clean.sold.map("{:,}".format)}
    )
    np.testing.assert_array_equal(load(frame).table.values, clean.T)
    whole = load_any_size(dd.from_pandas(frame, 3), Choice()).table.whole
    assert whole.moments.mean == pytest.approx(clean.mean().to_numpy())


def test_a_far_cell_with_only_a_format_is_no_obstacle(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx", engine="openpyxl") as book:
        CLEAN.to_excel(book, index=False)
        book.sheets["Sheet1"]["XFD9000"].number_format = "0.0"
    assert_clean(tmp_path / "book.xlsx")


def test_every_call_reads_a_file_alike(write, chain):
    clean, graph = chain.round(4).head(200), ct.Graph.parse("a -> b -> c")
    path = write(("Trial 3\n\n" + saved(clean, sep=";", decimal=",")).encode("utf-16"))
    model = ct.fit(clean, graph)

    def answers(data):
        return (
            ct.effect(data, graph, treatment="a", outcome="c").value,
            ct.fit(data, graph).sample(2).to_dict(),
            model.counterfactual(data, do={"a": 1}).to_dict(),
            ct.discover(data, method="pc").graph,
        )

    assert answers(path) == answers(clean)


def test_parquet_files_folders_and_archives(tmp_path):
    folder = tmp_path / "parts"
    folder.mkdir()
    CLEAN[:25].to_parquet(folder / "0.parquet")
    CLEAN[25:].to_parquet(folder / "1.parquet")
    (folder / "_SUCCESS").touch()
    CLEAN.to_parquet(tmp_path / "whole")
    CLEAN.to_csv(tmp_path / "table.zip", index=False)
    for source in (folder, folder.as_uri(), tmp_path / "whole", tmp_path / "table.zip"):
        assert_clean(source)


def test_a_workbook_gives_its_largest_sheet(tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["Sales"]}).to_excel(book, sheet_name="notes")
        CLEAN.to_excel(book, sheet_name="sales", index=False, startrow=2, startcol=1)
    assert_clean(path)
    assert "'sales'" in load(path).notes[0].message


def test_web_urls_are_read_and_never_quoted_with_secrets(tmp_path):
    (tmp_path / "t.csv.gz").write_bytes(SPELLINGS["gzip"])
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as web:
        threading.Thread(target=web.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://ann:secret@127.0.0.1:{web.server_port}/{{}}?token=secret"
        assert_clean(url.format("t.csv.gz"))
        with pytest.raises(InputError, match="no such file") as missing:
            load(url.format("other.csv"))
        web.shutdown()
    with pytest.raises(ServiceError) as down:
        load(url.format("t.csv.gz"))
    assert "secret" not in f"{missing.value}{down.value}"


@pytest.mark.parametrize(
    ("data", "shown"),
    [
        ("/home/ann/plant.csv", "plant.csv"),
        ("s3://key:se/c?r#et@bucket/t.csv", "s3://bucket/t.csv"),
        ("https://token@host:81/t.csv?mail=a@b.org", "https://host:81/t.csv"),
        ("https://host:81/t.csv?mail=a@b.org", "https://host:81/t.csv"),
        ("ftp://ann:p@ss@host/t.csv", "ftp://host/t.csv"),
        (CLEAN, "DataFrame"),
        (np.eye(2), "array"),
    ],
)
def test_a_source_is_described_without_secrets(data, shown):
    assert describe_source(data) == shown


FAULTS = {
    "is empty": "",
    "no rows": HEADER,
    "not a table": rng.bytes(5000),
    "damaged": SPELLINGS["gzip"][:200],
    "More than one column is named 'price'": TEXT.replace("sold", "price"),
    "Line 62 has 3 cells": f"{TEXT}Rome,1.5,2\n{BODY}",
    "row 61 of the data has 'about 5'": f"{TEXT}Rome,about 5,2,1\n",
    "'1,234' may have a decimal mark": "a;b\n1,234;1\n5,678;2\n",
    "'1.234' may have a decimal mark": "a;b\n1.234;1\n567;2\n",
    "limit is 200,000": "1," * 200_001,
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_faulty_file_gets_one_plain_message(write, message):
    with pytest.raises(InputError, match=message):
        load(write(FAULTS[message]))


def test_a_wrong_place_is_named(tmp_path, write):
    write(TEXT)
    for place, message in {
        tmp_path / "absent.csv": r"absent\.csv'\. There is no such file",
        tmp_path: "nor a folder or glob of them",
        "nonsense://table": "kind of URL",
    }.items():
        with pytest.raises(InputError, match=message):
            load(place)


def test_what_unpacks_too_far_is_refused(tmp_path, write, monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "sparse.xlsx")
    with pytest.raises(InputError, match="XFD1048576"):
        load(tmp_path / "sparse.xlsx")
    monkeypatch.setattr(limits, "FREE_EXPANSION", 2**20)
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("t.csv", "0,0\n" * 10**6)
    for path in (tmp_path / "bomb.zip", write(gzip.compress(b"0,0\n" * 10**6))):
        with pytest.raises(InputError, match="once unpacked"):
            load(path)


def test_real_messy_files(shared_data):
    cars = check(load(shared_data / "messy/auto-mpg.data"))
    assert (cars.table.rows, cars.table.categorical, cars.absent) == (398, ["x7"], ("x8",))
    assert np.isnan(cars.table.values).sum(axis=1).tolist() == [0, 0, 0, 6, 0, 0, 0, 0]
    wine = check(load(shared_data / "messy/winequality-red.csv")).table
    assert (wine.values.shape, wine.names[0]) == ((12, 1599), "fixed acidity")


PIECES = [*',;\t "\n\n\r\0#-.()é', "1", "2.5", "1,234", "a", "NA", "inf", "1e999", "Total", "\n1,2"]


@settings(max_examples=300)
@given(st.sampled_from(["", TEXT]), st.integers(0, len(TEXT)), st.lists(st.sampled_from(PIECES)))
def test_any_text_is_read_or_refused_plainly(tmp_path_factory, base, at, pieces):
    path = tmp_path_factory.getbasetemp() / "fuzzed.csv"
    path.write_text(base[:at] + "".join(pieces) + base[at:], encoding="utf-8")
    with suppress(InputError):
        dataset = load(path)
        placed = [*dataset.table.names, *dataset.isolated, *dataset.absent]
        assert sorted(placed) == sorted(dataset.columns)
        assert not np.isinf(check(dataset).table.values).any()
