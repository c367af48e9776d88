from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression


@pytest.fixture(scope="session")
def root() -> Path:
    return Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def iris_model(root: Path) -> Path:
    return root / "testdata/zoo/trained/iris-tanh-8.onnx"


@pytest.fixture
def iris(root: Path) -> pd.DataFrame:
    frame = pd.read_csv(root / "testdata/zoo/data/iris.csv", float_precision="round_trip").head(12)
    return frame.set_axis([f"flower {i}" for i in range(len(frame))])


@pytest.fixture
def points() -> pd.DataFrame:
    """Points whose distances to the plane are 0.4, 1.2 and 2."""
    return pd.DataFrame({"a": [1, 0, 2], "b": [1.0, -0.25, 2.25]}, index=[30, 10, 10])


@pytest.fixture
def plane(points: pd.DataFrame) -> LogisticRegression:
    """A classifier whose boundary is 3a + 4b = 5."""
    model = LogisticRegression().fit(points, ["yes", "no", "yes"])
    model.coef_, model.intercept_ = np.array([[3.0, 4.0]]), np.array([-5.0])
    return model
