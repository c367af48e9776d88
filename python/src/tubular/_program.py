"""Runs the program that the wheel carries."""

import contextlib
import json
import os
import queue
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, NoReturn

from ._errors import BY_KIND, InternalError, TubularError
from ._progress import Meter, Progress

PROGRAM = Path(__file__).parent / "program" / ("tubular.exe" if sys.platform == "win32" else "tubular")

POLL_SECONDS = 0.1  # Windows delivers no interrupt during a wait without end
EXIT_INTERRUPTED = 130

if sys.platform == "win32":
    OWN_GROUP = subprocess.CREATE_NEW_PROCESS_GROUP
else:
    OWN_GROUP = 0


@dataclass
class Outcome:
    """What a run printed."""

    output: str = ""
    warnings: list[str] = field(default_factory=list)
    kind: str | None = None  # of the error, if there was one
    message: str = ""


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    """Give a folder for the files of one call."""
    with tempfile.TemporaryDirectory(prefix="tubular-") as folder:
        yield Path(folder)


def path_argument(path: str | os.PathLike[str]) -> str:
    """Spell a path so that it is taken for no flag."""
    name = os.path.expanduser(path)
    return os.path.join(os.curdir, name) if name.startswith("-") else name


def run(arguments: Sequence[str], folder: Path, progress: Progress = False) -> Outcome:
    """Run one command, and raise its error unless it has a result."""
    output = folder / "output.json"
    with output.open("wb") as stdout, contextlib.closing(Meter(progress)) as meter:
        # In a group of its own, the program hears of Ctrl-C only from us.
        process = subprocess.Popen(
            [str(PROGRAM), "--supervised", "--json", *arguments],
            stdin=subprocess.PIPE,
            stdout=stdout,
            stderr=subprocess.PIPE,
            start_new_session=True,
            creationflags=OWN_GROUP,
        )
        outcome = Listener(process, folder, meter).follow()
    if process.returncode == EXIT_INTERRUPTED and outcome.kind == "stopped":
        raise KeyboardInterrupt
    if outcome.kind not in (None, "unproved"):
        raise BY_KIND.get(outcome.kind or "", TubularError)(outcome.message)
    if outcome.kind is None and process.returncode not in (0, EXIT_INTERRUPTED):
        raise InternalError(f"the program ended with status {process.returncode}\n{outcome.message}".strip())
    outcome.output = output.read_text(encoding="utf-8")
    return outcome


class Listener:
    """Follows the events of a running program."""

    def __init__(self, process: subprocess.Popen[bytes], folder: Path, meter: Meter) -> None:
        self._process, self._folder, self._meter = process, folder, meter
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._reader = threading.Thread(target=self._read, args=[process.stderr], daemon=True)
        self._outcome = Outcome()

    def follow(self) -> Outcome:
        """Wait for the end. One interrupt asks for what is finished, and a second gives up."""
        assert self._process.stdin is not None
        with self._process:
            try:
                self._reader.start()
                try:
                    self._listen()
                except KeyboardInterrupt:
                    with contextlib.suppress(OSError):  # it may have ended already
                        os.write(self._process.stdin.fileno(), b"\n")
                    self._listen()
                self._process.wait()
            finally:
                self._process.kill()
        return self._outcome

    def _read(self, stream: IO[bytes]) -> None:
        with contextlib.suppress(ValueError):  # the stream is closed when we give up
            for line in stream:
                self._lines.put(line)
        self._lines.put(b"")

    def _listen(self) -> None:
        while self._reader.is_alive() or not self._lines.empty():
            with contextlib.suppress(queue.Empty):
                if not (line := self._lines.get(timeout=POLL_SECONDS)):
                    return
                self._take(line.decode(errors="replace"))

    def _take(self, line: str) -> None:
        if not line.startswith('{"event":'):
            self._outcome.message += line  # a crash's own words
            return
        event = json.loads(line)
        message = event.get("message", "").replace(f"{self._folder}{os.sep}", "")
        match event["event"]:
            case "progress":
                self._meter.move(event["done"], event["total"], event["unit"])
            case "warning":
                self._outcome.warnings.append(message)
            case "error":
                self._outcome.kind, self._outcome.message = event["kind"], message


def main() -> NoReturn:
    """Be the command `tubular`."""
    command = [str(PROGRAM), *sys.argv[1:]]
    if sys.platform != "win32":
        os.execv(PROGRAM, command)
    process = subprocess.Popen(command)
    while True:
        with contextlib.suppress(KeyboardInterrupt):  # the program hears it too, and writes what it has
            sys.exit(process.wait())
