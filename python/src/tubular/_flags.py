"""Turns keywords into flags. The program alone knows which flags there are, and checks them."""

import os
import re
from collections.abc import Iterable, Mapping
from datetime import timedelta
from numbers import Real
from pathlib import Path

import numpy as np
import pandas as pd

from ._errors import OptionError
from ._program import path_argument
from ._tables import as_array

# These flags are given once for each item, where others take a list.
REPEATED = frozenset({"expr", "one_hot", "require", "switch"})
# An item of these has parts, so that a flat sequence such as (0, 1) is one item.
COMPOUND = frozenset({"box", "domain", "require"})
# These would change what the program prints, which this package must read.
RESERVED = frozenset({"csv", "help", "json", "supervised"})

LONGEST_LIST = 2000  # characters; Windows allows 32,767 in a whole command
NEEDS_QUOTES = re.compile(r'[,;\t"]|^@')


def flags(options: Mapping[str, object], folder: Path) -> list[str]:
    """Spell each option as a flag. Long lists go to files in the folder."""
    arguments = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if name in RESERVED:
            raise OptionError(f"{name} is not an option in Python: the result holds everything that is printed")
        if isinstance(value, bool | np.bool_):
            arguments += [flag] if value else []
        elif value is not None:
            arguments += [f"{flag}={text}" for text in values(name, value, folder)]
    return arguments


def values(name: str, value: object, folder: Path) -> list[str]:
    """Give the text of each use of a flag."""
    if name == "time_limit" and isinstance(value, Real | timedelta):
        return [f"{value.total_seconds() if isinstance(value, timedelta) else float(value):.9f}s"]
    if name == "by" and isinstance(value, pd.Series):
        raise OptionError("by takes the names of columns, not their values; put the groups in the table")
    if hasattr(value, "__array__"):
        array = as_array(value)
        value = (array if name in COMPOUND else array.ravel()).tolist()
    if isinstance(value, Mapping):
        items = [f"{key}{'=' if is_list(part) else ':'}{item(part)}" for key, part in value.items()]
    elif isinstance(value, Iterable) and is_list(value):
        parts = list(value)
        whole = name in COMPOUND and parts and isinstance(parts[0], Real)
        items = [item(parts)] if whole else [item(part) for part in parts]
    else:
        return [item(value)]
    if not items and name == "rows":
        raise OptionError("rows is empty, so there is nothing to do")
    return items if name in REPEATED or not items else [joined(items, folder / f"{name}.txt")]


def is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def item(value: object) -> str:
    """Spell one value. A float keeps every digit."""
    if isinstance(value, slice):
        if value.step not in (None, 1):
            raise OptionError(f"{value} has a step; give a range or a list instead")
        return ":".join("" if end is None else str(end) for end in (value.start, value.stop))
    if isinstance(value, os.PathLike):
        return path_argument(value)
    if isinstance(value, Iterable) and is_list(value):
        return ":".join(map(item, value))
    if isinstance(value, float | np.floating):
        return repr(float(value)).removesuffix(".0")
    return str(value)


def joined(items: list[str], file: Path) -> str:
    """Make one list of the items, in the file if they are many or hold a delimiter."""
    text = ",".join(items)
    if len(text) <= LONGEST_LIST and not any(map(NEEDS_QUOTES.search, items)):
        return text
    file.write_text("".join('"' + one.replace('"', '""') + '"\n' for one in items), encoding="utf-8")
    return f"@{file}"
