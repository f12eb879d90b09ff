"""Result tables as data frames, checked against their schema on the way in and out."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pandera.pandas import Column, DataFrameSchema

from swarmlag.store.columns import read_arrow, write_arrow
from swarmlag.store.files import FORMAT_VERSION, VERSION_KEY, check_version, reading, writing

ROWS_KEY = "table_rows"  # a CSV cut at the end of a line would otherwise look whole


def write_table(path: Path, table: pd.DataFrame, schema: DataFrameSchema) -> None:
    """Write CSV or Parquet, by the ending of `path`. A CSV ends with its length and version."""
    table = schema.validate(table)[list(schema.columns)]
    if path.suffix == ".parquet":
        write_arrow(path, pa.Table.from_pandas(table, preserve_index=False, nthreads=1))
        return
    with writing(path) as partial:
        marks = {ROWS_KEY: len(table), VERSION_KEY: FORMAT_VERSION}
        table.assign(**marks).to_csv(partial, index=False)


def _swept(schema: DataFrameSchema, names: Iterable[str]) -> DataFrameSchema:
    """With a column in front for each swept setting."""
    swept = {name: Column(nullable=True) for name in names}
    return DataFrameSchema(swept | schema.columns, coerce=True, strict=True) if swept else schema


def write_stacked(
    path: Path, tables: list[pd.DataFrame], points: list[dict[str, Any]], schema: DataFrameSchema
) -> None:
    """One table for each point of a sweep, under that point's values."""
    write_table(path, stacked(tables, points), _swept(schema, points[0]))


def stacked(tables: list[pd.DataFrame], points: list[dict[str, Any]]) -> pd.DataFrame:
    values = pd.DataFrame(points)
    mixed = [name for name in values if len({type(v) for v in values[name].dropna()}) > 1]
    values = values.astype(dict.fromkeys(mixed, str))
    rows = values.loc[values.index.repeat([len(table) for table in tables])]
    filled = pd.concat([table for table in tables if len(table)], ignore_index=True)
    return pd.concat([rows.reset_index(drop=True), filled], axis="columns")


def _checked(table: pd.DataFrame, schema: DataFrameSchema) -> pd.DataFrame:
    """With the columns that were added since the table was written."""
    later = {n: c.metadata for n, c in schema.columns.items() if c.metadata and n not in table}
    table = table.assign(**{name: metadata["earlier"] for name, metadata in later.items()})
    return schema.validate(table)[list(schema.columns)]


def _read_csv(path: Path, schema: DataFrameSchema) -> pd.DataFrame:
    """Text stays as it was written, even if it is empty or says NA. Any other blank is missing."""
    text = {name: str for name, column in schema.columns.items() if "str" in str(column.dtype)}
    blanks = {name: [""] for name in (*schema.columns, ROWS_KEY, VERSION_KEY) if name not in text}
    return pd.read_csv(
        path, dtype=text, keep_default_na=False, na_values=blanks, float_precision="round_trip"
    )


def read_table(path: Path, schema: DataFrameSchema, swept: Iterable[str] = ()) -> pd.DataFrame:
    schema = _swept(schema, swept)
    with reading(path):
        if path.suffix == ".parquet":
            return _checked(read_arrow(path).to_pandas(use_threads=False), schema)
        table = _read_csv(path, schema)
        versions, lengths = table.pop(VERSION_KEY), table.pop(ROWS_KEY)
        if table.empty or versions.hasnans or (lengths != len(table)).any():
            raise ValueError("it does not have the rows that were written")
        check_version(path, {VERSION_KEY: versions.max()})
        return _checked(table, schema)


def read_tables(paths: Iterable[Path], schema: DataFrameSchema) -> pd.DataFrame:
    return pd.concat([read_table(path, schema) for path in paths], ignore_index=True)
