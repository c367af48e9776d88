"""One function for each command."""

import os
import warnings
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd

from ._errors import OptionError, TubularWarning
from ._flags import flags
from ._models import ModelFile, write_model
from ._program import Outcome, path_argument, run, scratch
from ._progress import Progress
from ._results import AuditResult, CompareResult, DistanceResult, Result, TubeResult, VerifyResult
from ._tables import Data, Table, as_table, spell_gaps, write_labels, write_table
from ._witnesses import read_witnesses, restore_gaps

Rows = TypeVar("Rows", bound=DistanceResult)

# With any of these, a row's class need not be what the estimator predicts.
OWN_RULE = ("columns", "output", "read_as", "smallest_wins", "threshold", "within")


def audit(
    model: object,
    data: Data,
    *,
    labels: Data | None = None,
    scale_from: Data | None = None,
    witnesses: bool = True,
    example: object = None,
    progress: Progress = None,
    **options: object,
) -> AuditResult:
    """Tell how far each row is from changing class, and how much accuracy survives a change of size `eps`.

    Args:
        model: a path, an ONNX model, a fitted scikit-learn estimator or a PyTorch module.
        data: a path, a DataFrame or an array.
        labels: the true classes, in the order of the rows. `label="name"` takes them from a column instead.
        scale_from: the table whose spreads `scale="std"` or `scale="range"` uses.
        witnesses: whether to keep a nearby input of another class for each row.
        example: a batch that a PyTorch module accepts, if the data do not show its shape.
        progress: whether to show a bar, or a function of the rows done and their total.
        **options: the flags of `tubular audit --help`, such as `eps=[0.1]`, `freeze=["age"]` or `time_limit=60`.

    An interrupt returns the rows that are finished, with `partial` set.
    """
    options = {"figures": True, "labels": labels, "scale_from": scale_from} | options
    result, outcome = measure("audit", AuditResult, model, data, options, witnesses, example, progress)
    warn(outcome, unproved=True)
    return result


def distance(
    model: object,
    data: Data,
    *,
    labels: Data | None = None,
    scale_from: Data | None = None,
    witnesses: bool = True,
    example: object = None,
    progress: Progress = None,
    **options: object,
) -> DistanceResult:
    """Bracket each row's distance to the decision boundary. The arguments are as for `audit`."""
    options = {"labels": labels, "scale_from": scale_from} | options
    result, outcome = measure("distance", DistanceResult, model, data, options, witnesses, example, progress)
    warn(outcome)
    return result


def verify(
    model: object,
    property: str | os.PathLike[str],
    *,
    example: object = None,
    progress: Progress = None,
    **options: object,
) -> VerifyResult:
    """Prove a VNN-LIB property, given as a path or as its text, or find a counterexample.

    The search goes on until it has an answer, so give `time_limit`, in seconds.
    """
    with scratch() as folder:
        if isinstance(property, str) and "(declare-" in property:
            (folder / "property.vnnlib").write_text(property, encoding="utf-8")
            property = folder / "property.vnnlib"
        files = [write_model(model, folder, example).path, path_argument(property)]
        outcome = run(["verify", *files, *flags(options, folder)], folder, progress)
    warn(outcome)
    return VerifyResult(outcome.output)


def compare(
    old: DistanceResult | str | os.PathLike[str], new: DistanceResult | str | os.PathLike[str], **options: object
) -> CompareResult:
    """Tell what changed between two results of `audit` or `distance` on the same rows, or their saved files."""
    indices = [side._index for side in (new, old) if isinstance(side, DistanceResult) and side._index is not None]
    with scratch() as folder:
        files = [stored(old, folder / "old.json"), stored(new, folder / "new.json")]
        outcome = run(["compare", *files, *flags(options, folder)], folder)
    warn(outcome, unproved=True)
    return CompareResult(outcome.output, indices[0] if indices else None)


def tube(model: object = None, *, example: object = None, progress: Progress = None, **options: object) -> TubeResult:
    """Give the probability that a random point lies within `eps` of a model's boundary, or of the zeros of `expr`.

    The options are the flags of `tubular tube --help`, such as `gauss=0.5`, `center=row` and `eps=[0.01, 0.1]`.
    """
    with scratch() as folder:
        file = None if model is None else write_model(model, folder, example)
        files, features = ([], None) if file is None else ([file.path], file.features)
        options |= ordered(options, features)
        if options.get("scale_from") is not None:
            spreads = as_table(options["scale_from"], file.names if file else None)
            if isinstance(spreads, pd.DataFrame) and features and set(features) <= set(spreads.columns):
                spreads = spreads[features]
            options["scale_from"] = write_table(spreads, folder / "scale_from")
        outcome = run(["tube", *files, *flags(options, folder)], folder, progress)
    warn(outcome)
    return TubeResult(outcome.output)


def measure(
    command: str,
    kind: type[Rows],
    model: object,
    data: Data,
    options: dict[str, object],
    witnesses: bool,
    example: object,
    progress: Progress,
) -> tuple[Rows, Outcome]:
    """Run audit or distance."""
    if not isinstance(witnesses, bool):
        raise OptionError("witnesses is True or False; to keep them in a file, use result.witnesses.to_csv")
    with scratch() as folder:
        file = write_model(model, folder, example, data)
        own_rule = any(options.get(name) is not None for name in OWN_RULE)
        given = as_table(data, file.names)
        table = spell_gaps(given, file.gaps)
        frame = table if isinstance(table, pd.DataFrame) else None
        if not (isinstance(table, str) and table.lower().removesuffix(".gz").endswith((".npy", ".npz"))):
            options.setdefault("columns", file.features)
        options |= ordered(options, file.features)
        if options["labels"] is not None:
            options["labels"] = write_labels(options["labels"], folder / "labels")
        if options["scale_from"] is not None:
            spreads = spell_gaps(as_table(options["scale_from"], file.names), file.gaps)
            options["scale_from"] = write_table(spreads, folder / "scale_from")
        points = folder / "witnesses.csv"
        options["witnesses"] = points if witnesses else None
        outcome = run(
            [command, file.path, write_table(table, folder / "data"), *flags(options, folder)], folder, progress
        )
        result = kind(outcome.output, None if frame is None else frame.index)
        if misplaced := ordered(options, result["data"].get("columns")):
            raise OptionError(
                f"{next(iter(misplaced))} names the features in another order than the model's, which is "
                + ", ".join(result["data"]["columns"])
            )
        if witnesses:
            result._witnesses = read_witnesses(
                points, result["subject"]["inputs"], result["data"].get("columns"), frame
            )
            if isinstance(given, pd.DataFrame):
                restore_gaps(result._witnesses, given, file.gaps)
    if not own_rule and (rows := exported_otherwise(file, given, result)):
        outcome.warnings.append(
            f"the exported model gives {len(rows)} of the rows another class than the estimator does, first row "
            f"{rows[0]}. The proofs are about the exported model, and may not hold for the estimator"
        )
    return result, outcome


def ordered(options: dict[str, object], features: list[str] | None) -> dict[str, object]:
    """Give each Series among the options that names the features in another order, in their own."""
    found: dict[str, object] = {}
    for name, value in options.items():
        if name in ("center", "scale") and isinstance(value, pd.Series) and features:
            named = value.rename(index=str)
            if set(features) <= set(named.index) and list(named.index) != features:
                found[name] = named[features]
    return found


def exported_otherwise(file: ModelFile, table: Table, result: DistanceResult) -> list[int]:
    """List the rows to which a scikit-learn classifier gives another class than its export does."""
    classes = {row["row"]: row["class"] for row in result["rows"] or [] if row["status"] not in ("tie", "undefined")}
    if file.classifier is None or isinstance(table, str) or not classes:
        return []
    try:
        if isinstance(table, pd.DataFrame):
            inputs: Table = table.iloc[list(classes)].filter(file.names or table.columns)
        else:
            inputs = np.atleast_2d(table)[list(classes)]
        with warnings.catch_warnings(action="ignore"):
            differs = file.classifier.predict(inputs) != file.classifier.classes_[list(classes.values())]
    except (IndexError, KeyError, TypeError, ValueError):  # the program takes tables that the estimator does not
        return []
    return [row for row, other in zip(classes, differs, strict=True) if other]


def stored(result: Result | str | os.PathLike[str], path: Path) -> str:
    """Return the path of a result, saving it there if it has none."""
    if isinstance(result, Result):
        result.save(path)
        return str(path)
    return path_argument(result)


def warn(outcome: Outcome, *, unproved: bool = False) -> None:
    """Issue the run's warnings at the caller's line, and with `unproved` one for a requirement that is not met."""
    for message in outcome.warnings + ([outcome.message] if unproved and outcome.kind == "unproved" else []):
        warnings.warn(message, TubularWarning, stacklevel=3)
