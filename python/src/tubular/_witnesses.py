"""Reads witnesses back into the shape of the caller's table."""

import contextlib
import warnings
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ._tables import plain

# The program puts a quote before text that a spreadsheet would run as a formula.
SHIELDED = r"^'([ \n']*[=+\-@\t\r])"


def read_witnesses(path: Path, features: int, names: Sequence[str] | None, frame: pd.DataFrame | None) -> pd.DataFrame:
    """Give each witness as a row of the frame or, without one, as its features. The names are the features'."""
    width = len(pd.read_csv(path, nrows=0).columns)
    places = range(width - features, width)
    own = [] if frame is None or names is None else [str(name).strip() for name in frame.columns]
    sources = [own.index(name.strip()) for name in names or []] if own else []
    text: dict[Hashable, type[str]] = (
        {} if frame is None else {p: str for p, j in zip(places, sources, strict=False) if is_text(frame.iloc[:, j])}
    )
    cells = pd.read_csv(
        path,
        header=0,
        names=range(width),
        dtype=text,
        keep_default_na=False,
        na_values=[""],
        float_precision="round_trip",
        low_memory=False,
    )
    rows = cells[0].to_numpy(dtype=int)
    columns = [unshielded(cells[place]) for place in places]
    if frame is None or not sources:
        points = pd.DataFrame(dict(zip(names or range(features), columns, strict=True)))
        return points.set_axis(pd.Index(rows, name="row") if frame is None else frame.index[rows])
    witnesses: pd.DataFrame = frame.iloc[rows].copy()
    for j, column in zip(sources, columns, strict=True):
        replace(witnesses, j, restored(column, witnesses.iloc[:, j]))
    return witnesses


def replace(frame: pd.DataFrame, j: int, column: "pd.Series[Any]") -> None:
    # From a bare array of objects pandas would infer another type, and turn None into NaN.
    aligned: Any = column.set_axis(frame.index)
    frame.isetitem(j, aligned)


def restore_gaps(witnesses: pd.DataFrame, frame: pd.DataFrame, gaps: Mapping[str, object]) -> None:
    """Undo `spell_gaps` in the witnesses of the frame."""
    for j, name in enumerate(frame.columns):
        if name in gaps:
            cells = np.array(witnesses.iloc[:, j], dtype=object)
            cells[cells == str(gaps[name])] = gaps[name]
            replace(witnesses, j, retyped(pd.Series(cells, dtype=object), frame.iloc[:, j]))


def is_text(column: "pd.Series[Any]") -> bool:
    return plain(column).dtype.kind not in "biuf"


def unshielded(column: "pd.Series[Any]") -> "pd.Series[Any]":
    return column.str.replace(SHIELDED, r"\1", regex=True) if len(column.dropna()) and is_text(column) else column


def restored(moved: "pd.Series[Any]", original: "pd.Series[Any]") -> "pd.Series[Any]":
    """Give a witnesses' column the original's own values where it has not moved, and its type."""
    original = original.reset_index(drop=True)
    if is_text(original):
        same = original.isna() | plain(original).eq(moved.astype("string")).fillna(False)
        moved = original.astype(object).where(same, moved)
    else:
        moved, before = pd.to_numeric(moved.where(original.notna())), plain(original).astype("float64")
        # A float32 model cannot tell a value from its rounding, so that is no move.
        moved = moved.where(moved != before.astype("float32"), before)
    return retyped(moved, original)


def retyped(moved: "pd.Series[Any]", original: "pd.Series[Any]") -> "pd.Series[Any]":
    """Give a column the original's type, if that holds every value."""
    if isinstance(original.dtype, pd.CategoricalDtype):
        known = original.cat.categories
        new = pd.Index(moved.dropna().unique()).difference(known)
        return moved.astype(pd.CategoricalDtype(known.append(new) if len(new) else known, original.cat.ordered))
    with contextlib.suppress(TypeError, ValueError), warnings.catch_warnings(action="ignore"):
        typed = moved.astype(original.dtype)
        if (typed.eq(moved) | moved.isna()).all():
            return typed
    return moved
