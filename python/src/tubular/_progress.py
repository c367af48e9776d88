"""Shows how much of a run is done."""

import sys
from collections.abc import Callable
from typing import TypeAlias

from tqdm import tqdm

Progress: TypeAlias = bool | Callable[[int, int], object] | None
"""Whether to show a bar, or a function of the work done and the total. None shows it in terminals and notebooks."""

QUIET_SECONDS = 0.5  # a shorter run shows no bar


class Meter:
    """Passes progress to the caller's function, or else to a bar."""

    def __init__(self, progress: Progress) -> None:
        if progress is None:
            progress = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self._progress = progress
        self._bar: tqdm | None = None

    def move(self, done: int, total: int, unit: str) -> None:
        if callable(self._progress):
            self._progress(done, total)
        elif self._progress:
            if self._bar is None:
                self._bar = tqdm(total=total, unit=f" {unit}", delay=QUIET_SECONDS, leave=False)
            self._bar.total = total
            self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
