"""Pipelines as people write them, with scikit-learn's own predictions as the oracle."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import TransformerMixin
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler
from sklearn.svm import LinearSVC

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


@pytest.mark.parametrize("gap", [np.nan, None])
@pytest.mark.parametrize("encoder", [OneHotEncoder(handle_unknown="ignore"), OrdinalEncoder(encoded_missing_value=-1)])
def test_a_missing_value_may_be_a_category(people: pd.DataFrame, encoder: TransformerMixin, gap: object) -> None:
    people["job"] = pd.Series([gap if job == "clerk" else job for job in people["job"]], people.index, dtype=object)
    pipeline, frame = fitted(people, (StandardScaler(), NUMBERS), (encoder, ["job"])), people.head(20)
    result = tubular.distance(pipeline, frame, switch={"job": 0.1})
    assert_flipped(pipeline, frame, result)
    assert not result.witnesses["job"].isna().equals(frame["job"].isna())


@pytest.mark.parametrize(
    ("values", "encoder"),
    [
        (["clerk", "clerk ", " clerk"], OneHotEncoder()),
        (["=a", "'=a", "-"], OneHotEncoder()),
        ([0.5, 1.0, 1.5], OrdinalEncoder()),
        ([5, np.nan, 9], make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder())),
    ],
)
def test_categories_keep_their_values(people: pd.DataFrame, values: list[object], encoder: TransformerMixin) -> None:
    people["job"] = people["job"].map(dict(zip(["nurse, senior", "=other", "clerk"], values, strict=True)))
    pipeline, frame = fitted(people, (StandardScaler(), NUMBERS), (encoder, ["job"])), people.head(20)
    assert_flipped(pipeline, frame, tubular.distance(pipeline, frame, switch={"job": 0.1}))


def test_a_support_vector_machine_with_a_feature_named_label(people: pd.DataFrame) -> None:
    frame = people[NUMBERS].set_axis(["age", "label"], axis=1)
    pipeline = make_pipeline(StandardScaler(), LinearSVC()).fit(frame, people["label"])
    assert_flipped(pipeline, frame[:20], tubular.distance(pipeline, frame[:20]))


def test_an_export_that_differs_is_noticed(people: pd.DataFrame) -> None:
    frame = people[NUMBERS] + 1e10  # float32 cannot hold the means
    pipeline = make_pipeline(StandardScaler(), LogisticRegression()).fit(frame, people["label"])
    with pytest.warns(tubular.TubularWarning, match="another class than the estimator"):
        tubular.distance(pipeline, frame[:20])


def test_named_values_follow_the_features(people: pd.DataFrame, root: Path) -> None:
    model, units = LogisticRegression().fit(people[NUMBERS], people["label"]), pd.Series([2, 3], NUMBERS[::-1])
    assert tubular.distance(model, people[:2], scale=units)["options"]["scale"] == [3, 2]
    ring = tubular.tube(model, gauss=1, eps=0.1, samples=256, center=units, scale="std", scale_from=people[units.index])
    assert ring["options"]["distribution"]["center"] == [3, 2]
    assert ring["options"]["scale"] == pytest.approx(people[NUMBERS].std().tolist(), rel=0.01)
    tables = root / "testdata/tables"
    with pytest.raises(tubular.OptionError, match="another order"):
        tubular.distance(tables / "clf.onnx", tables / "train.csv", scale=pd.Series({"hours": 1, "age": 2}))
