"""What the commands return: the program's JSON, with views of it."""

import html
import json
import math
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._errors import OptionError
from ._flags import flags
from ._program import run, scratch

JSON: TypeAlias = dict[str, Any]
Index: TypeAlias = "pd.Index[Any] | None"

FRAME_HEIGHT = "800px"  # of the report in a notebook, which scrolls within it


class Result:
    """A result. `result["summary"]` is `result.json["summary"]`."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.json: JSON = json.loads(text)
        """Everything that the command prints with --json."""

    def __getitem__(self, key: str) -> Any:  # noqa: ANN401
        return self.json[key]

    @property
    def partial(self) -> bool:
        """Whether an interrupt or the time limit stopped the run. What is there still holds."""
        return bool(self.json.get("partial"))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the JSON, which `compare` and the command line read."""
        Path(path).expanduser().write_text(self._text, encoding="utf-8")

    def html(self, *, redact: bool = False) -> str:
        """Make the report, as one self-contained page. With `redact`, it has no feature values."""
        with scratch() as folder:
            stored, page = folder / "result.json", folder / "page.html"
            self.save(stored)
            run(["report", str(stored), *flags({"html": page, "redact": redact}, folder)], folder)
            return page.read_text(encoding="utf-8")

    def _repr_html_(self) -> str:
        # The frame keeps the page's style and scripts apart from the notebook's.
        return (
            f'<iframe title="tubular {self["command"]}" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: {FRAME_HEIGHT}; border: 0" srcdoc="{html.escape(self.html())}"></iframe>'
        )

    def __repr__(self) -> str:
        return f"<tubular {self['command']}{', partial' if self.partial else ''}: {self._headline()}>"

    def _headline(self) -> str:
        return ", ".join(self.json)


class RowResult(Result):
    """A result about the rows of a table."""

    def __init__(self, text: str, index: Index = None) -> None:
        super().__init__(text)
        self._index = index

    def _labels(self, rows: list[int] | None) -> "pd.Index[Any]":
        positions = np.array(rows or [], dtype=int)
        return pd.Index(positions) if self._index is None else self._index[positions]

    def _table(self, key: str, always: list[str]) -> pd.DataFrame:
        records = self.json.get(key) or []
        # The JSON leaves out a list that is empty, and a mark that is false.
        blanks = {k: type(v) for record in records for k, v in record.items() if isinstance(v, list | bool)}
        filled = [record | {k: blank() for k, blank in blanks.items() if k not in record} for record in records]
        table = pd.DataFrame(filled) if records else pd.DataFrame(columns=always)
        return table.set_axis(self._labels([record["row"] for record in records]))


class DistanceResult(RowResult):
    """The distance from each row to the decision boundary."""

    def __init__(self, text: str, index: Index = None) -> None:
        super().__init__(text, index)
        self._witnesses: pd.DataFrame | None = None

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The JSON's rows, on the data's index. `upper` is infinite where no other class was found."""
        table = self._table("rows", ["row", "class", "class_name", "status", "lower", "upper", "nearest_class"])
        if (undefined := table["status"] == "undefined").any():  # the model gives these rows no class
            table["class"] = table["class"].astype("Int64").mask(undefined)
            table["class_name"] = table["class_name"].mask(undefined)
        return table.astype({"lower": float, "upper": float, "nearest_class": "Int64"}).fillna({"upper": math.inf})

    @cached_property
    def skipped(self) -> pd.DataFrame:
        """The rows that are not in `rows` though they were asked for, each with its `reason`."""
        return self._table("skipped", ["row", "reason"])

    @property
    def witnesses(self) -> pd.DataFrame:
        """A nearby input of another class for each row that has one, in the data's own index and columns."""
        if self._witnesses is None:
            raise OptionError("this run had witnesses=False")
        return self._witnesses

    def _repr_html_(self) -> str:
        return self.rows.to_html(max_rows=pd.get_option("display.max_rows"), notebook=True)

    def _headline(self) -> str:
        return ", ".join(f"{count} {status}" for status, count in self.rows["status"].value_counts().items())


class AuditResult(DistanceResult):
    """The distances of the rows, and what they add up to."""

    @property
    def summary(self) -> JSON:
        """The JSON's summary."""
        return dict(self["summary"])

    @property
    def met(self) -> bool:
        """Whether everything in `require` is proved. It never is in a shard, which has only some rows."""
        return "shard" not in self.json and all(need["met"] for need in self.summary.get("requirements") or [])

    def _repr_html_(self) -> str:
        return Result._repr_html_(self)

    def _headline(self) -> str:
        proved = (f"{at['proved']} proved at {at['eps']:g}" for at in self.summary["at"] or [])
        return ", ".join([f"{self.summary['total']} rows", *proved])


class CompareResult(RowResult):
    """What changed from one model to the next. The lists of rows are labels of the data's index."""

    @cached_property
    def rows(self) -> pd.DataFrame:
        """Each row that is in one of the lists, with its `old` and `new` answer."""
        return self._table("rows", ["row", "old", "new"])

    @property
    def met(self) -> bool:
        """Whether no more rows are lost than `max_lost` allows."""
        return bool(self["met"])

    @property
    def changed(self) -> "pd.Index[Any]":
        """The rows whose class differs."""
        return self._labels(self["changed"])

    @property
    def lost(self) -> "pd.Index[Any]":
        """The rows that only the old result proves."""
        return self._labels(self["lost"])

    @property
    def gained(self) -> "pd.Index[Any]":
        """The rows that only the new result proves."""
        return self._labels(self["gained"])

    @property
    def closer(self) -> "pd.Index[Any]":
        """The rows that came provably closer to the boundary."""
        return self._labels(self["closer"])

    @property
    def farther(self) -> "pd.Index[Any]":
        """The rows that moved provably farther from it."""
        return self._labels(self["farther"])

    def _headline(self) -> str:
        return f"{len(self.changed)} changed class, {len(self.lost)} lost their proof, {len(self.gained)} gained one"


@dataclass(frozen=True, eq=False)
class Counterexample:
    """An input that meets a property's conditions, and the model's outputs there. Both are flat."""

    inputs: NDArray[np.float64]
    outputs: NDArray[np.float64]


class VerifyResult(Result):
    """Whether a property holds."""

    @property
    def answer(self) -> str:
        """`unsat` if the property is proved, `sat` if it has a counterexample, or `unknown`."""
        return str(self["answer"])

    @property
    def holds(self) -> bool:
        """Whether the property is proved."""
        return self.answer == "unsat"

    @property
    def counterexample(self) -> Counterexample | None:
        """The counterexample, if the answer is `sat`."""
        if (found := self.json.get("counterexample")) is None:
            return None
        return Counterexample(np.array(found["inputs"], dtype=float), np.array(found["outputs"], dtype=float))

    def _headline(self) -> str:
        return self.answer


class TubeResult(Result):
    """The probability that a random point lies near the boundary."""

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The JSON's results, one for each `eps`, in columns such as `sampled.upper`."""
        return pd.json_normalize(self["results"]).set_index("eps")

    def _headline(self) -> str:
        return "eps " + ", ".join(f"{eps:g}" for eps in self.rows.index)
