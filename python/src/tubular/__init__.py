"""How close are a model's inputs to its decision boundary? With proof.

    result = tubular.audit("model.onnx", frame, eps=[0.1], freeze=["age"])
    result.rows, result.witnesses

Each function runs the command of the same name, and each keyword is one of its flags.
"""

from importlib.metadata import version

from ._commands import audit, compare, distance, tube, verify
from ._errors import (
    ExportError,
    FileError,
    InternalError,
    MismatchError,
    OptionError,
    RowError,
    StoppedError,
    TubularError,
    TubularWarning,
    UnsupportedError,
)
from ._results import AuditResult, CompareResult, Counterexample, DistanceResult, Result, TubeResult, VerifyResult

__version__ = version("tubular")

__all__ = [
    "AuditResult",
    "CompareResult",
    "Counterexample",
    "DistanceResult",
    "ExportError",
    "FileError",
    "InternalError",
    "MismatchError",
    "OptionError",
    "Result",
    "RowError",
    "StoppedError",
    "TubeResult",
    "TubularError",
    "TubularWarning",
    "UnsupportedError",
    "VerifyResult",
    "audit",
    "compare",
    "distance",
    "tube",
    "verify",
]

# Tracebacks then show the public names.
for _error in (TubularError, *TubularError.__subclasses__()):
    _error.__module__ = __name__
