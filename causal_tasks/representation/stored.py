"""A representation as files in open formats, and back. docs/stored-runs.md describes each."""

import io
import json
from dataclasses import asdict, fields
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd

from causal_tasks.errors import InputError
from causal_tasks.graph import Graph
from causal_tasks.representation.network import Network
from causal_tasks.representation.observations import Layout
from causal_tasks.representation.page import render_html
from causal_tasks.representation.projection import Projection
from causal_tasks.representation.result import Coder, Representation
from causal_tasks.results.cells import table_csv
from causal_tasks.results.graph_tables import edges_csv
from causal_tasks.results.stored import EDGES, GRAPH, REPORT, decode_notes
from causal_tasks.store import Location, RunFolder, encode_json

FACTORS, UNTOUCHED, MODEL = "factors.csv", "untouched.csv", "model.npz"
_KIND = "representation"
_TABLES = {"factors": np.float32, "untouched": np.float32, "targets": np.int8}


def claim_folder(location: Location) -> RunFolder:
    """Refuse a folder that could not take the result, before any time is spent."""
    folder = RunFolder(location, _KIND)
    folder.check_writable([FACTORS, UNTOUCHED, MODEL, EDGES, GRAPH, REPORT])
    return folder


def save(hidden: Representation, folder: RunFolder) -> None:
    coder = hidden.coder
    arrays = {name: getattr(hidden, name).to_numpy(dtype) for name, dtype in _TABLES.items()}
    arrays |= {"evidence": hidden.evidence.to_numpy(), **vars(coder.projection)}
    for role, network in (("encoder", coder.encoder), ("decoder", coder.decoder)):
        for number, (weights, offsets) in enumerate(network):
            arrays |= {f"{role}.{number}.weights": weights, f"{role}.{number}.offsets": offsets}
    model = io.BytesIO()
    np.savez(model, allow_pickle=False, **arrays)
    files = {
        FACTORS: table_csv(hidden.factors.astype(np.float32)),
        MODEL: model.getvalue(),
        EDGES: edges_csv(hidden.graph),
        GRAPH: encode_json(hidden.graph.to_dict()),
        REPORT: render_html(hidden).encode(),
    }
    if not hidden.untouched.empty:
        files[UNTOUCHED] = table_csv(hidden.untouched.astype(np.float32))
    record = {
        "name": hidden.name,
        "created": datetime.now(UTC).isoformat(),
        "method": "represent",
        "rows": len(hidden.factors),
        "notes": list(map(asdict, hidden.notes)),
        "settings": dict(hidden.settings),
        "mixing": hidden.mixing,
        "explained": hidden.explained,
        "layout": asdict(coder.layout),
        "columns": {name: getattr(hidden, name).columns.tolist() for name in _TABLES},
    }
    folder.write(record, files)


def load_representation(location: Location) -> Representation:
    """Open what `represent(..., out=location)` or the command stored. It needs no JAX.

    Raises
    ------
    InputError
        If no representation is there, or it is damaged, or a newer causal-tasks wrote it.
    """
    folder = RunFolder(location, _KIND)
    record, files = folder.read([MODEL, GRAPH])
    if MODEL not in files:
        raise InputError(f"{folder} holds a discovery, not a representation. Open it with load.")
    try:
        return _decode(record, files)
    except (LookupError, TypeError, ValueError, OSError) as error:
        raise InputError(f"The representation in {folder} is damaged: {error!r}.") from error


def _decode(record: dict[str, Any], files: dict[str, bytes]) -> Representation:
    arrays = dict(np.load(io.BytesIO(files[MODEL]), allow_pickle=False))

    def network(role: str) -> Network:
        layers = range(sum(name.startswith(f"{role}.") for name in arrays) // 2)
        return [(arrays[f"{role}.{at}.weights"], arrays[f"{role}.{at}.offsets"]) for at in layers]

    def table(name: str, dtype: type) -> pd.DataFrame:
        return pd.DataFrame(arrays[name], columns=record["columns"][name], dtype=dtype)

    stored, names = record["layout"], record["columns"]["targets"]
    layout = Layout(**stored | {key: tuple(stored[key]) for key in ("columns", "shape")})
    projection = Projection(*(arrays[field.name] for field in fields(Projection)))
    return Representation(
        factors=table("factors", float),
        untouched=table("untouched", float),
        targets=table("targets", int),
        graph=Graph.from_dict(json.loads(files[GRAPH])),
        evidence=pd.DataFrame(arrays["evidence"], names, names).rename_axis(
            index="target", columns="factor"
        ),
        explained=record["explained"],
        mixing=record["mixing"],
        notes=decode_notes(record["notes"]),
        coder=Coder(layout, projection, network("encoder"), network("decoder")),
        name=record["name"],
        settings=record["settings"],
    )
