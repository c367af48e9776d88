"""Turns each kind of model into an ONNX file."""

import os
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ._errors import ExportError, OptionError
from ._program import path_argument


@dataclass(frozen=True)
class ModelFile:
    """A model on disk. An estimator may know the names that it was fitted on, and the features among them."""

    path: str
    names: list[str] | None = None
    features: list[str] | None = None
    gaps: dict[str, object] = field(default_factory=dict)
    """The NaN or None of each column of text whose encoder has that as a category."""
    classifier: Any = None
    """The scikit-learn classifier that the file was exported from."""


def write_model(model: object, folder: Path, example: object = None, data: object = None) -> ModelFile:
    """Export the model if need be. The example, or else the data, gives a PyTorch module the shape of its input."""
    if isinstance(model, str | os.PathLike):
        return ModelFile(path_argument(model))
    path = folder / "model.onnx"
    if isinstance(model, bytes) or hasattr(model, "SerializeToString"):
        path.write_bytes(model if isinstance(model, bytes) else model.SerializeToString())
        return ModelFile(str(path))
    if hasattr(model, "model_proto"):  # what torch.onnx.export returns
        return write_model(model.model_proto, folder)
    extra = library(model)
    path = folder / f"{type(model).__name__}.onnx"
    try:
        if extra == "torch":
            from ._torch import export_module

            export_module(model, path, example, data)
            return ModelFile(str(path))
        from ._sklearn import export_estimator

        return export_estimator(model, path)
    except ImportError as error:
        raise ExportError(f"{error}: install tubular[{extra}] to export this model") from error
    except OptionError:
        raise
    except Exception as error:  # the exporters raise all kinds
        raise ExportError(f"cannot export this {type(model).__name__} to ONNX: {error}") from error


def library(model: object) -> str:
    """Name the extra that exports the model, without importing a library that the caller has not."""
    for extra, module, base in (("torch", "torch.nn", "Module"), ("sklearn", "sklearn.base", "BaseEstimator")):
        if module in sys.modules and isinstance(model, getattr(sys.modules[module], base)):
            return extra
    raise OptionError(
        "a model must be a path, an ONNX model, a fitted scikit-learn estimator or a PyTorch module, "
        f"not {type(model).__name__}"
    )
