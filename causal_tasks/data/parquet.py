"""Parquet files, folders and globs: loaded whole, or cut into pieces that workers read."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from causal_tasks.data.limits import check_shape, check_unpacked
from causal_tasks.errors import InputError

_PIECE_CELLS = 2**24
_TAIL_BYTES = 2**16
_WILDCARD = re.compile(r"[*?\[]")


def is_glob(path: str, system: Any) -> bool:
    return bool(_WILDCARD.search(path)) and not system.exists(path)


def open_parquet(path: str, system: Any) -> Any:
    """An Arrow dataset on an fsspec file system, with the columns of all its files."""
    import pyarrow.dataset

    files: str | list[str] = path
    base = None
    if is_glob(path, system):
        base = _WILDCARD.split(path)[0].rpartition("/")[0]
        matches = sorted(system.glob(path, detail=True).items())
        found = (
            file
            for match, about in matches
            for file in (system.find(match) if about["type"] == "directory" else [match])
        )
        # As in a folder, names such as _SUCCESS and .crc are no data.
        files = [file for file in dict.fromkeys(found) if not re.search("/[_.]", file[len(base) :])]
        if not files:
            raise FileNotFoundError(path)
    try:
        dataset = pyarrow.dataset.dataset(
            files, filesystem=system, partitioning="hive", partition_base_dir=base
        )
        schemas = [part.physical_schema for part in dataset.get_fragments()]
    except pa.ArrowInvalid:
        raise InputError(
            "It is neither a sound Parquet file nor a folder or glob of them."
        ) from None
    if len(schemas) < 2:
        return dataset
    # The first file alone would decide the columns, and those of later files would be lost.
    schema = pa.unify_schemas([dataset.schema, *schemas], promote_options="permissive")
    return dataset.replace_schema(schema)


def read_parquet(path: str, system: Any) -> pd.DataFrame:
    dataset = open_parquet(path, system)
    parts = [part.metadata for part in dataset.get_fragments()]
    check_shape(sum(part.num_rows for part in parts), len(dataset.schema))
    _check_size(list(dataset.get_fragments()), dataset.schema.names)
    frame: pd.DataFrame = dataset.to_table().to_pandas()
    return frame


def _check_size(fragments: Sequence[Any], names: Sequence[str]) -> None:
    """Refuse what would unpack too far: first by the files' own figures, then by their texts."""
    packed = size = cells = 0
    for fragment in fragments:
        for group in fragment.row_groups:
            chunks = [group.metadata.column(at) for at in range(group.metadata.num_columns)]
            packed += sum(chunk.total_compressed_size for chunk in chunks)
            size += sum(chunk.total_uncompressed_size for chunk in chunks)
            cells += group.num_rows * len(chunks)
    check_unpacked(size, packed, cells)
    check_unpacked(sum(_text_bytes(fragment, names) for fragment in fragments), packed, cells)


def _text_bytes(fragment: Any, names: Sequence[str]) -> int:
    """A text is stored once however many rows hold it, so count it without spelling them out."""
    from pyarrow.parquet import ParquetFile

    wanted, size = set(names), 0
    leaves = map(fragment.metadata.schema.column, range(fragment.metadata.num_columns))
    texts = [
        leaf.path for leaf in leaves if leaf.physical_type == "BYTE_ARRAY" and leaf.path in wanted
    ]
    if texts:
        with fragment.open() as stream:
            file = ParquetFile(stream, metadata=fragment.metadata, read_dictionary=texts)
            groups = [group.id for group in fragment.row_groups]
            for batch in file.iter_batches(2**20, groups, texts, use_threads=False):
                for column in batch.columns:
                    if pa.types.is_dictionary(column.type):
                        lengths = pc.binary_length(column.dictionary).take(column.indices)
                        size += pc.sum(lengths, min_count=0).as_py()
    return size


@dataclass(frozen=True, eq=False)
class Piece:
    """Consecutive row groups of one file. Nothing is opened until `frames` is called."""

    system: Any
    path: str
    signature: bytes
    schema: pa.Schema
    folder_values: Any
    groups: list[int]
    rows: int

    def frames(self, names: Sequence[str], rows: int) -> Iterator[pd.DataFrame]:
        """At most `rows` at a time, however large a row group is."""
        from pyarrow.dataset import ParquetFileFormat, ParquetFragmentScanOptions

        # A worker's disk may hold another file under the same path.
        if _signature(self.system, self.path) != self.signature:
            raise OSError("a file changed while it was being read")
        fragment = ParquetFileFormat().make_fragment(
            self.path, self.system, self.folder_values, row_groups=self.groups
        )
        _check_size([fragment], names)
        streaming = ParquetFragmentScanOptions(
            pre_buffer=False, use_buffered_stream=True, buffer_size=2**20
        )
        for batch in fragment.to_batches(
            self.schema,
            columns=list(names) if set(names) <= set(self.schema.names) else None,
            batch_size=rows,
            batch_readahead=0,
            fragment_scan_options=streaming,
            use_threads=False,
        ):
            yield batch.to_pandas(use_threads=False, split_blocks=True)


def pieces_of(dataset: Any) -> Iterator[Piece]:
    system, schema = dataset.filesystem, dataset.schema
    for part in dataset.get_fragments():
        file = (system, part.path, _signature(system, part.path), schema, part.partition_expression)
        groups, rows = [], 0
        for group in part.row_groups:
            groups.append(group.id)
            rows += group.num_rows
            if rows * len(schema) >= _PIECE_CELLS:
                yield Piece(*file, groups, rows)
                groups, rows = [], 0
        if rows:
            yield Piece(*file, groups, rows)


def _signature(system: Any, path: str) -> bytes:
    """A hash of the file's end, where its sizes and each column's statistics are."""
    with system.open_input_file(path) as file:
        file.seek(max(file.size() - _TAIL_BYTES, 0))
        return hashlib.sha256(file.read()).digest()
