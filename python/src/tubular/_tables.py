"""Writes arrays and frames as files that the program reads exactly."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ._errors import OptionError
from ._program import path_argument

Data: TypeAlias = str | os.PathLike[str] | pd.DataFrame | ArrayLike
"""A table: the path of a file, a DataFrame, or an array or tensor with one input to a row."""

Table: TypeAlias = str | pd.DataFrame | NDArray[Any]


def as_array(value: Any) -> NDArray[Any]:  # noqa: ANN401
    """Convert anything like an array, PyTorch's tensors and SciPy's sparse matrices included."""
    if hasattr(value, "detach"):
        value = value.detach().cpu()
    try:
        return np.asarray(value.toarray() if hasattr(value, "toarray") else value)
    except (TypeError, ValueError) as error:
        raise OptionError(f"cannot make an array of this {type(value).__name__}: {error}") from error


def as_table(data: object, names: Sequence[str] | None) -> Table:
    """Reduce data to a path, a frame or an array of numbers. An array that fits the model's names gets them."""
    if isinstance(data, str | os.PathLike):
        return path_argument(data)
    if isinstance(data, pd.Series):
        return data.to_frame().T.infer_objects()
    if isinstance(data, pd.DataFrame):
        return data
    if hasattr(data, "to_pandas"):
        return pd.DataFrame(data.to_pandas())
    array = as_array(data)
    if array.ndim == 0:
        raise OptionError(f"data must be a path, a DataFrame or an array, not {type(data).__name__}")
    if names is not None and array.ndim <= 2 and array.shape[-1] == len(names):
        return pd.DataFrame(np.atleast_2d(array), columns=list(names)).infer_objects()
    if array.dtype.kind in "OSUT" and array.ndim <= 2:
        return pd.DataFrame(np.atleast_2d(array)).infer_objects()
    return array


def spell_gaps(table: Table, gaps: Mapping[str, object]) -> Table:
    """Write a missing value that is a category as the text that the exported model has for it."""
    if not isinstance(table, pd.DataFrame) or not gaps:
        return table
    table = table.copy()
    for j, name in enumerate(table.columns):
        if name in gaps:
            table.isetitem(j, table.iloc[:, j].astype(object).fillna(str(gaps[name])).array)
    return table


def write_table(table: Table, stem: Path) -> str:
    """Return the path of a file that holds the table."""
    if isinstance(table, str):
        return table
    if isinstance(table, np.ndarray):
        path = stem.with_suffix(".npy")
        np.save(path, table)
        return str(path)
    names = pd.Index([str(name) for name in table.columns])
    if names.has_duplicates:
        raise OptionError(f"the frame has several columns named {names[names.duplicated()][0]!r}")
    # Parquet holds every digit, and no row of it can be taken for a title or a total.
    path = stem.with_suffix(".parquet")
    columns = {name: plain(table.iloc[:, j]) for j, name in enumerate(names)}
    pd.DataFrame(columns).to_parquet(path, engine="pyarrow", index=False)
    return str(path)


def write_labels(labels: object, stem: Path) -> str:
    """Return the path of a file that holds the true classes, or their one-hot rows."""
    if isinstance(labels, str | os.PathLike):
        return path_argument(labels)
    array = as_array(labels)
    if array.ndim == 2 and array.shape[1] > 1:
        return write_table(array, stem)
    return write_table(pd.DataFrame({"label": array.ravel()}), stem)


def plain(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Give a column as numbers or else as text, counted from 0."""
    column = column.reset_index(drop=True)
    if isinstance(column.dtype, pd.CategoricalDtype | pd.SparseDtype):
        column = column.astype(object)
    column = column.infer_objects()
    if column.dtype.kind == "f":
        return column.astype("float64")
    return column if column.dtype.kind in "biu" else column.astype("string")
