"""Exports a PyTorch module with PyTorch's own exporter."""

from pathlib import Path

import numpy as np
import torch

from ._errors import OptionError
from ._tables import as_array


def export_module(module: torch.nn.Module, path: Path, example: object, data: object) -> None:
    """Export the module as it acts after eval(), and leave it in the mode that it had."""
    inputs = example if isinstance(example, tuple) else (blank_input(module, data) if example is None else example,)
    modes = {part: part.training for part in module.modules()}
    try:
        torch.onnx.export(module.eval(), tuple(as_input(module, x) for x in inputs), path, dynamo=True, verbose=False)
    finally:
        for part, training in modes.items():
            part.training = training


def blank_input(module: torch.nn.Module, data: object) -> torch.Tensor:
    """Make a batch of one, shaped like a row of an array, or else for a first layer that is linear."""
    if isinstance(data, np.ndarray | torch.Tensor) and data.ndim > 1:
        return torch.zeros(1, *data.shape[1:])
    first = next((part for part in module.modules() if list(part.parameters(recurse=False))), None)
    if isinstance(first, torch.nn.Linear):
        return torch.zeros(1, first.in_features)
    raise OptionError("the shape of this module's input is not known: give example=, a batch that it accepts")


def as_input(module: torch.nn.Module, value: object) -> torch.Tensor:
    """Put a batch where the module's weights are, in their precision."""
    tensor, weight = torch.tensor(as_array(value)), next(module.parameters(), torch.zeros(1))
    return tensor.to(weight.device, weight.dtype if tensor.is_floating_point() else tensor.dtype)
