import signal
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tubular


@pytest.fixture(autouse=True)
def interruptible() -> Iterator[None]:
    """Undo what a shell does to a job in the background, which ignores interrupts."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_progress_reaches_the_total(iris_model: Path, iris: pd.DataFrame) -> None:
    seen = []
    tubular.distance(iris_model, iris, progress=lambda done, total: seen.append((done, total)))
    assert seen == sorted(seen) and seen[-1] == (len(iris), len(iris))


def test_the_bar(
    iris_model: Path, iris: pd.DataFrame, capsys: pytest.CaptureFixture[str], monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr("tubular._progress.QUIET_SECONDS", 0)
    tubular.distance(iris_model, iris)
    assert capsys.readouterr().err == ""
    tubular.distance(iris_model, iris, progress=True)
    assert f"/{len(iris)} " in capsys.readouterr().err


@pytest.fixture
def many(iris: pd.DataFrame) -> np.ndarray:
    return np.tile(iris.drop(columns="label").to_numpy(), (2000, 1))


def test_an_interrupt_keeps_the_finished_rows(iris_model: Path, many: np.ndarray) -> None:
    finished = []

    def interrupt_once(done: int, _: int) -> None:
        if done and not finished:
            finished.append(done)
            signal.raise_signal(signal.SIGINT)

    with pytest.warns(tubular.TubularWarning):
        result = tubular.audit(iris_model, many, progress=interrupt_once, threads=1)
    assert result.partial
    assert finished[0] <= (result.rows["status"] == "exact").sum() < len(many)
    assert finished[0] <= len(result.witnesses)


def test_a_second_interrupt_gives_up(iris_model: Path, many: np.ndarray, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("tubular._program.Listener._take", lambda *_: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        tubular.distance(iris_model, many, threads=1)


def test_resume(iris_model: Path, iris: pd.DataFrame, tmp_path: Path) -> None:
    features, options = iris.drop(columns="label"), {"labels": iris["label"], "resume": tmp_path / "kept.rows"}
    first, second = (tubular.audit(iris_model, features, **options) for _ in range(2))
    pd.testing.assert_frame_equal(first.rows, second.rows)
    pd.testing.assert_frame_equal(first.witnesses, second.witnesses)
