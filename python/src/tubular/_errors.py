"""The exceptions, and the category of warnings."""


class TubularWarning(UserWarning):
    """The program inferred something, or has reason to doubt that the question was the one meant."""


class TubularError(Exception):
    """A call gave no result."""


class OptionError(TubularError, ValueError):
    """An argument is missing or wrong, or does not go with another."""


class FileError(TubularError):
    """A file cannot be opened, or a model or a table cannot be used."""


class RowError(TubularError, ValueError):
    """A row does not fit the model or the options."""


class UnsupportedError(TubularError):
    """The model is valid, but computes something that cannot be analysed."""


class ExportError(TubularError):
    """scikit-learn's or PyTorch's exporter is missing, or could not write the model."""


class MismatchError(TubularError, ValueError):
    """Two results, or a run and its kept rows, do not belong together."""


class StoppedError(TubularError, TimeoutError):
    """The time ran out before the work could start."""


class InternalError(TubularError):
    """The program caught a fault of its own, or was killed."""


BY_KIND: dict[str, type[TubularError]] = {
    "option": OptionError,
    "file": FileError,
    "row": RowError,
    "unsupported": UnsupportedError,
    "mismatch": MismatchError,
    "stopped": StoppedError,
    "internal": InternalError,
}
