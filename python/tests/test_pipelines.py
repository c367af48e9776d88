"""Pipelines as people write them, with scikit-learn's own predictions as the oracle."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import TransformerMixin
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import tubular

pytestmark = pytest.mark.filterwarnings("ignore::tubular.TubularWarning")

NUMBERS, TEXTS = ["age", "hours-per-week"], ["job", "sex"]


@pytest.fixture
def people() -> pd.DataFrame:
    random, n = np.random.default_rng(0), 200
    frame = pd.DataFrame(
        {
            "name": [f"person {i}" for i in range(n)],
            "age": random.integers(18, 70, n),
            "job": random.choice(["clerk", "nurse, senior", "=other"], n),
            "hours-per-week": random.normal(40, 8, n),
            "sex": pd.Categorical(random.choice(["F", "M"], n)),
            "grade": random.choice([1, 2, 5], n),
        },
        index=random.permutation(n) + 1000,
    )
    score = frame["age"] / 4 + frame["hours-per-week"] + 5 * (frame["job"] == "clerk") + 6 * (frame["sex"] == "M")
    return frame.assign(label=np.where(score + frame["grade"] > 58, "high", "low"))


def fitted(frame: pd.DataFrame, *parts: tuple[TransformerMixin, object]) -> Pipeline:
    pipeline = make_pipeline(make_column_transformer(*parts), LogisticRegression())
    return pipeline.fit(frame.drop(columns="label"), frame["label"])


def assert_flipped(pipeline: Pipeline, frame: pd.DataFrame, result: tubular.DistanceResult) -> None:
    assert result.rows["class_name"].tolist() == pipeline.predict(frame).tolist()
    assert result.witnesses.index.equals(frame.index) and result.witnesses.columns.equals(frame.columns)
    assert (pipeline.predict(result.witnesses) != pipeline.predict(frame)).all()


def test_categories_are_held(people: pd.DataFrame) -> None:
    encode = make_column_transformer((StandardScaler(), NUMBERS), (OneHotEncoder(), TEXTS))
    network = MLPClassifier([6], solver="lbfgs", alpha=1, max_iter=1000, random_state=0)
    pipeline, frame = make_pipeline(encode, network).fit(people[NUMBERS + TEXTS], people["label"]), people.head(20)
    result = tubular.audit(pipeline, frame, eps=[0.1], freeze=["age"], by="sex")
    assert_flipped(pipeline, frame, result)
    pd.testing.assert_frame_equal(result.witnesses.drop(columns=NUMBERS[1]), frame.drop(columns=NUMBERS[1]))
    assert [group["value"] for group in result.summary["groups"]] == ["F", "M"]
    assert "<svg" in result.html()


def test_categories_switch(people: pd.DataFrame) -> None:
    pipeline = fitted(people, (StandardScaler(), NUMBERS), (OneHotEncoder(drop="first"), [*TEXTS, "grade"]))
    frame = people.head(20)
    options = {"switch": {"job": 0.5, "sex": 0, "grade": 1}, "integer": ["age"], "domain": {"age": (18, 70)}}
    result = tubular.distance(pipeline, frame, **options)
    assert_flipped(pipeline, frame, result)
    assert result.witnesses.dtypes.equals(frame.dtypes) and result.witnesses["age"].between(18, 70).all()
    for column in [*TEXTS, "grade"]:
        assert (result.witnesses[column] != frame[column]).any()


def test_missing_values_stay_missing(people: pd.DataFrame) -> None:
    people.iloc[::5, people.columns.get_loc("job")] = np.nan
    people["age"] = people["age"].where(np.arange(len(people)) % 3 > 0)
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    texts = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore"))
    pipeline, frame = (
        fitted(people, (numbers, make_column_selector(dtype_include="number")), (texts, TEXTS)),
        people[:20],
    )
    result = tubular.distance(pipeline, frame)
    assert_flipped(pipeline, frame, result)
    assert result.witnesses.isna().equals(frame.isna())


def test_a_regressor(points: pd.DataFrame) -> None:
    model = LinearRegression().fit(points, 3 * points["a"] + 4 * points["b"])
    model.coef_ = np.array([3.0, 4.0])
    result = tubular.distance(model, points, within=10, effort="full", time_limit=60)
    assert result.rows["lower"].tolist() == pytest.approx([2, 2, 2], rel=1e-5)
