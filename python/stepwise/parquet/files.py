"""Where a data set keeps what."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import parquet


def read_info(root: Path) -> dict[str, Any]:
    return json.loads((root / "meta/info.json").read_text(encoding="utf-8"))


def episode_name(number: int) -> str:
    return f"episode_{number:06d}"


def tables_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*.parquet") if not path.name.startswith("."))


def read_table(path: Path, wanted: Iterable[str] | None = None) -> pa.Table:
    """All its columns, or those of the wanted ones that it has."""
    try:
        file = parquet.ParquetFile(path)
        names = file.schema_arrow.names
        return file.read(None if wanted is None else [name for name in wanted if name in names])
    except (OSError, pa.ArrowException) as error:
        raise ValueError(f"{path} cannot be read ({error}); download it again") from error


def numbers(table: pa.Table, column: str) -> NDArray[Any]:
    """A row for each of the table's, with NaN for what is missing."""
    values = table[column].combine_chunks()
    present = values.is_valid().to_numpy(zero_copy_only=False)
    while isinstance(values.type, pa.ExtensionType) or pa.types.is_nested(values.type):
        values = values.storage if isinstance(values.type, pa.ExtensionType) else values.flatten()
    flat = values.cast(pa.float64()).to_numpy(zero_copy_only=False)
    if len(flat) == len(table):
        present[:] = True
    rows = np.full((len(table), len(flat) // max(1, int(present.sum()))), np.nan)
    rows[present] = flat.reshape(-1, rows.shape[1]) if flat.size else 0
    return rows


def episodes_in(table: pa.Table) -> Iterator[tuple[int, pa.Table]]:
    """Each run of rows of one episode, with its number."""
    owners = numbers(table, "episode_index")[:, 0]
    starts = [0, *(np.flatnonzero(np.diff(owners)) + 1)] if len(table) else []
    for first, end in zip(starts, [*starts[1:], len(table)], strict=False):
        yield int(owners[first]), table.slice(first, end - first)
