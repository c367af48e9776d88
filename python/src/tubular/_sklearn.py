"""Exports a fitted scikit-learn estimator with skl2onnx."""

import copy
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from skl2onnx import convert_sklearn
from skl2onnx.common.data_types import DataType, FloatTensorType, Int64TensorType, StringTensorType
from sklearn.base import BaseEstimator
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from ._models import ModelFile


def export_estimator(estimator: BaseEstimator, path: Path) -> ModelFile:
    """Write the estimator. If it knows its columns by name, those that it drops are no inputs."""
    check_is_fitted(estimator)
    estimator = copy.deepcopy(getattr(estimator, "best_estimator_", estimator))
    names = list(estimator.feature_names_in_) if hasattr(estimator, "feature_names_in_") else None
    first = next(steps(estimator))
    if isinstance(first, ColumnTransformer) or hasattr(first, "categories_"):
        columns = names or [f"x{j}" for j in range(first.n_features_in_)]
        encoded = prepare_categories(estimator, columns)
        inputs = [(name, encoded.get(name, FloatTensorType)([None, 1])) for name in columns]
    else:
        inputs = [("X", FloatTensorType([None, first.n_features_in_]))]
    # With a fixed name for the graph, the same estimator gives the same file.
    model, features = convert_sklearn(estimator, "model", inputs), names
    if names is not None and len(inputs) > 1:
        read = {name for node in model.graph.node for name in node.input}
        features = [name for name, given in zip(names, model.graph.input, strict=True) if given.name in read]
        for unread in [given for given in model.graph.input if given.name not in read]:
            model.graph.input.remove(unread)
    path.write_bytes(model.SerializeToString())
    return ModelFile(str(path), names, features)


def steps(estimator: BaseEstimator) -> Iterator[BaseEstimator]:
    """List what a row passes through, in order."""
    if isinstance(estimator, Pipeline):
        for _, step in estimator.steps:
            yield from steps(step)
    elif isinstance(estimator, BaseEstimator):
        yield estimator


def prepare_categories(estimator: BaseEstimator, columns: list[str]) -> dict[str, type[DataType]]:
    """Give the type of each column that is encoded as a category, and make imputers of text exportable."""
    types: dict[str, type[DataType]] = {}
    for step in steps(estimator):
        if isinstance(step, ColumnTransformer):
            for _, transformer, selection in step.transformers_:
                if chosen := selected(columns, selection):
                    types |= prepare_categories(transformer, chosen)
            break
        if hasattr(step, "categories_"):
            return {name: category_type(values) for name, values in zip(columns, step.categories_, strict=False)}
        if not isinstance(step, SimpleImputer):
            break
        if category_type(step.statistics_) is StringTensorType and not isinstance(step.missing_values, str):
            step.missing_values = ""  # ONNX's text has no NaN, and the program reads a missing cell as empty
    return types


def category_type(values: np.ndarray) -> type[DataType]:
    kind: type[DataType] = StringTensorType if any(isinstance(value, str) for value in values) else Int64TensorType
    return kind


def selected(columns: list[str], selection: str | int | slice | list[str] | np.ndarray) -> list[str]:
    """Resolve a ColumnTransformer's names, positions, mask or slice."""
    keys = [selection.start, selection.stop] if isinstance(selection, slice) else np.ravel(selection).tolist()
    table = pd.Series(columns, index=columns)
    named = any(isinstance(key, str) for key in keys)
    if isinstance(selection, slice):
        return list(table.loc[selection] if named else table.iloc[selection])
    return keys if named else list(np.array(columns, dtype=object)[keys])
