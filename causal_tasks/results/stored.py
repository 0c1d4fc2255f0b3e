"""A run as files in open formats, and back. docs/stored-runs.md describes each file."""

import io
import json
from dataclasses import asdict
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from causal_tasks.errors import InputError
from causal_tasks.graph import Graph
from causal_tasks.notes import Note
from causal_tasks.results.abstraction import Abstraction
from causal_tasks.results.answer import Answer
from causal_tasks.results.changes import Changes
from causal_tasks.results.discovery import Discovery, Resamples, SeparatingSets
from causal_tasks.results.graph_tables import edges_csv
from causal_tasks.results.run import ColumnProfile, Profile, Run
from causal_tasks.store import Location, RunFolder, encode_json

EDGES = "edges.csv"
GRAPH = "graph.json"
REPORT = "report.html"
SEPARATING_SETS = "separating-sets.parquet"
RESAMPLES = "resamples.json"
ABSTRACTION = "abstraction.json"
CHANGES = "changes.json"
TALLIES = "tallies.json"
ANSWERS = "answers.json"
FILES = (ANSWERS, EDGES, GRAPH, REPORT, SEPARATING_SETS, RESAMPLES, ABSTRACTION)

_TALLY_KEY = ("source", "target", "kind", "lag")


def save(run: Run, report: str, folder: RunFolder) -> None:
    """Store a run with its HTML report."""
    findings, files = encode_discovery(run.found)
    files |= {EDGES: edges_csv(run.found.graph), REPORT: report.encode()}
    if run.changes is not None:
        files[CHANGES] = encode_json(run.changes.to_dict())
    if run.tallies is not None:
        files[TALLIES] = _encode_resamples(run.tallies)
    if run.answers:
        files[ANSWERS] = encode_json({"answers": list(map(asdict, run.answers))})
    record = {
        "name": run.name,
        "created": run.created.isoformat(),
        "key": run.key,
        **findings,
        "settings": dict(run.settings),
        "versions": dict(run.versions),
        "stage_seconds": dict(run.stage_seconds),
        "data": asdict(run.data),
    }
    folder.write(record, files)


def encode_discovery(found: Discovery) -> tuple[dict[str, Any], dict[str, bytes]]:
    """Its part of the manifest, and its files."""
    files = {GRAPH: encode_json(found.graph.to_dict())}
    if found.separating_sets is not None:
        files[SEPARATING_SETS] = _encode_separating_sets(found.separating_sets)
    if found.resamples is not None:
        files[RESAMPLES] = _encode_resamples(found.resamples)
    if found.abstraction is not None:
        files[ABSTRACTION] = _encode_abstraction(found.abstraction)
    record = {
        "method": found.method,
        "rows": found.rows,
        "order": found.order,
        "notes": [asdict(note) for note in found.notes],
    }
    return record, files


def load(location: Location) -> Run:
    """Open a run that `discover(..., out=location)` or the command stored.

    Raises
    ------
    InputError
        If no run is there, or it is damaged, or a newer causal-tasks wrote it.
    """
    folder = RunFolder(location)
    record, files = folder.read(
        [GRAPH, SEPARATING_SETS, RESAMPLES, ABSTRACTION, CHANGES, TALLIES, ANSWERS]
    )
    if record.get("kind") == "representation":
        raise InputError(f"{folder} holds hidden factors. Open it with load_representation.")
    try:
        return _decode_run(record, files)
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"The run in {folder} is damaged: {error!r}.") from error


def decode_discovery(record: dict[str, Any], files: dict[str, bytes]) -> Discovery:
    """The inverse of `encode_discovery`."""
    sets, resamples = files.get(SEPARATING_SETS), files.get(RESAMPLES)
    return Discovery(
        graph=Graph.from_dict(json.loads(files[GRAPH])),
        method=record["method"],
        rows=record["rows"],
        order=record["order"],
        notes=decode_notes(record["notes"]),
        separating_sets=_decode_separating_sets(sets) if sets else None,
        resamples=_decode_resamples(resamples) if resamples else None,
        abstraction=_decode_abstraction(files[ABSTRACTION]) if ABSTRACTION in files else None,
    )


def decode_notes(stored: list[dict[str, Any]]) -> tuple[Note, ...]:
    return tuple(Note(**_with_tuples(note)) for note in stored)


def _decode_run(record: dict[str, Any], files: dict[str, bytes]) -> Run:
    columns = tuple(ColumnProfile(**_with_tuples(column)) for column in record["data"]["columns"])
    return Run(
        name=record["name"],
        created=datetime.fromisoformat(record["created"]),
        found=decode_discovery(record, files),
        data=Profile(**{**record["data"], "columns": columns}),
        settings=record["settings"],
        versions=record["versions"],
        stage_seconds=record["stage_seconds"],
        key=record.get("key"),
        changes=Changes.from_dict(json.loads(files[CHANGES])) if CHANGES in files else None,
        tallies=_decode_resamples(files[TALLIES]) if TALLIES in files else None,
        answers=_decode_answers(files[ANSWERS]) if ANSWERS in files else (),
    )


def _decode_answers(content: bytes) -> tuple[Answer, ...]:
    return tuple(Answer(**answer) for answer in json.loads(content)["answers"])


def _with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: _frozen(item) for key, item in fields.items()}


def _frozen(item: Any) -> Any:
    return tuple(map(_frozen, item)) if isinstance(item, list) else item


def _encode_abstraction(abstraction: Abstraction) -> bytes:
    return encode_json(vars(abstraction) | {"graph": abstraction.graph.to_dict()})


def _decode_abstraction(content: bytes) -> Abstraction:
    stored = json.loads(content)
    return Abstraction(**stored | {"graph": Graph.from_dict(stored["graph"])})


def _encode_resamples(resamples: Resamples) -> bytes:
    edges = [
        {**dict(zip(_TALLY_KEY, key, strict=True)), "count": int(count)}
        for key, count in resamples.tally.items()
    ]
    return encode_json({"count": resamples.count, "edges": edges})


def _decode_resamples(content: bytes) -> Resamples:
    stored = json.loads(content)
    tally = {tuple(edge[key] for key in _TALLY_KEY): edge["count"] for edge in stored["edges"]}
    return Resamples(stored["count"], tally)


def _encode_separating_sets(sets: SeparatingSets) -> bytes:
    """A row for each listed pair, by name. `given` is null where no set separates the pair."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    names = pa.array(sets.variables, pa.string())
    pairs = np.concatenate([sets.pairs, sets.unseparated])
    is_member = sets.given >= 0
    sizes = np.concatenate([[0], is_member.sum(axis=1), np.zeros(len(sets.unseparated), int)])
    given = pa.LargeListArray.from_arrays(
        sizes.cumsum(),
        names.take(sets.given[is_member]),
        mask=pa.array(np.arange(len(pairs)) >= len(sets.pairs)),
    )
    table = pa.table(
        {"first": names.take(pairs[:, 0]), "second": names.take(pairs[:, 1]), "given": given},
        metadata={"variables": json.dumps(sets.variables)},
    )
    content = io.BytesIO()
    pq.write_table(table, content, compression="zstd")
    return content.getvalue()


def _decode_separating_sets(content: bytes) -> SeparatingSets:
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    table = pq.ParquetFile(pa.BufferReader(content)).read()
    variables = tuple(json.loads(table.schema.metadata[b"variables"]))

    def numbers(names: Any) -> NDArray[np.int64]:
        return np.array(pc.index_in(names, pa.array(variables, pa.string())), dtype=np.int64)

    pairs = np.column_stack([numbers(table["first"]), numbers(table["second"])])
    is_separated = np.array(table["given"].is_valid(), dtype=bool)
    sizes = np.array(pc.list_value_length(table["given"].drop_null()), dtype=np.int64)
    given = np.full((len(sizes), sizes.max(initial=0)), -1)
    given[np.arange(given.shape[1]) < sizes[:, None]] = numbers(pc.list_flatten(table["given"]))
    return SeparatingSets(variables, pairs[is_separated], given, pairs[~is_separated])
