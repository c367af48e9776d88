"""Exports a fitted scikit-learn estimator with skl2onnx."""

import copy
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from skl2onnx import convert_sklearn
from skl2onnx.common.data_types import DataType, FloatTensorType, Int64TensorType, StringTensorType
from sklearn.base import BaseEstimator, is_classifier
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.svm import LinearSVC
from sklearn.utils.validation import check_is_fitted

from ._models import ModelFile


def export_estimator(estimator: BaseEstimator, path: Path) -> ModelFile:
    """Write the estimator. If it knows its columns by name, those that it drops are no inputs."""
    check_is_fitted(estimator)
    fitted = getattr(estimator, "best_estimator_", estimator)
    estimator = copy.deepcopy(fitted)
    names = list(estimator.feature_names_in_) if hasattr(estimator, "feature_names_in_") else None
    first, gaps = next(steps(estimator)), {}
    if isinstance(first, ColumnTransformer) or hasattr(first, "categories_"):
        columns = names or [f"x{j}" for j in range(first.n_features_in_)]
        encoded = prepare_categories(estimator, columns)
        inputs = [(name, input_type(encoded.get(name))([None, 1])) for name in columns]
        gaps = {name: known[-1] for name, known in encoded.items() if has_text(known) and pd.isna(known[-1])}
    else:
        inputs = [("X", FloatTensorType([None, first.n_features_in_]))]
    # With a fixed name for the graph, the same estimator gives the same file. A LinearSVC
    # must be listed among the options, or a pipeline hands it one that it refuses.
    model, features = convert_sklearn(estimator, "model", inputs, options={LinearSVC: {}}), names
    if names is not None and len(inputs) > 1:
        read = {name for node in model.graph.node for name in node.input}
        features = [name for name, given in zip(names, model.graph.input, strict=True) if given.name in read]
        for unread in [given for given in model.graph.input if given.name not in read]:
            model.graph.input.remove(unread)
    path.write_bytes(model.SerializeToString())
    return ModelFile(str(path), names, features, gaps, fitted if is_classifier(fitted) else None)


def steps(estimator: BaseEstimator) -> Iterator[BaseEstimator]:
    """List what a row passes through, in order."""
    if isinstance(estimator, Pipeline):
        for _, step in estimator.steps:
            yield from steps(step)
    elif isinstance(estimator, BaseEstimator):
        yield estimator


def prepare_categories(estimator: BaseEstimator, columns: list[str]) -> dict[str, np.ndarray]:
    """Give the values of each column that is encoded as a category, and make imputers of text exportable."""
    values: dict[str, np.ndarray] = {}
    imputed = False
    for step in steps(estimator):
        if isinstance(step, ColumnTransformer):
            for _, transformer, selection in step.transformers_:
                if chosen := selected(columns, selection):
                    values |= prepare_categories(transformer, chosen)
            break
        if hasattr(step, "categories_"):
            known = [np.append(seen, np.nan) if imputed and not has_text(seen) else seen for seen in step.categories_]
            return dict(zip(columns, known, strict=False))
        if not isinstance(step, SimpleImputer):
            break
        imputed = pd.isna(step.missing_values)
        if has_text(step.statistics_) and not isinstance(step.missing_values, str):
            step.missing_values = ""  # ONNX's text has no NaN, and the program reads a missing cell as empty
    return values


def has_text(values: np.ndarray) -> bool:
    return any(isinstance(value, str) for value in values)


def input_type(categories: np.ndarray | None) -> type[DataType]:
    """Choose a type that holds every category of a column, or any number if it has none."""
    kind: type[DataType] = FloatTensorType
    if categories is not None and has_text(categories):
        kind = StringTensorType
    elif categories is not None and (categories.astype(float) % 1 == 0).all():
        kind = Int64TensorType
    return kind


def selected(columns: list[str], selection: str | int | slice | list[str] | np.ndarray) -> list[str]:
    """Resolve a ColumnTransformer's names, positions, mask or slice."""
    keys = [selection.start, selection.stop] if isinstance(selection, slice) else np.ravel(selection).tolist()
    table = pd.Series(columns, index=columns)
    named = any(isinstance(key, str) for key in keys)
    if isinstance(selection, slice):
        return list(table.loc[selection] if named else table.iloc[selection])
    return keys if named else list(np.array(columns, dtype=object)[keys])
