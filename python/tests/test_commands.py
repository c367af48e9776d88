import html
import json
import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import tubular


def test_rows_and_witnesses_keep_the_frame(plane: LogisticRegression, points: pd.DataFrame) -> None:
    frame = points.assign(note=["=1+1", None, "Total"], when=pd.Timestamp("2020-01-01"))[["note", "b", "when", "a"]]
    result = tubular.audit(plane, frame, eps=[1], labels=["yes", "no", "no"])
    assert result.rows.index.equals(frame.index)
    assert result.rows["lower"].tolist() == pytest.approx([0.4, 1.2, 2], rel=1e-5)
    assert result.rows["correct"].tolist() == [True, True, False]
    assert result.summary["at"][0]["proved"] == 1
    pd.testing.assert_frame_equal(result.witnesses[["note", "when"]], frame[["note", "when"]])
    assert result.witnesses.columns.equals(frame.columns)
    assert plane.predict(result.witnesses[["a", "b"]]).tolist() == ["no", "yes", "no"]


def test_a_frozen_column_keeps_its_values_and_type(plane: LogisticRegression, points: pd.DataFrame) -> None:
    result = tubular.distance(plane, points, freeze=["a"])
    assert result.rows["upper"].tolist() == pytest.approx([0.5, 1.5, 2.5], rel=1e-5)
    pd.testing.assert_series_equal(result.witnesses["a"], points["a"])
    tenths = points / 10
    assert tubular.distance(plane, tenths, freeze=["a"]).witnesses["a"].equals(tenths["a"])


def test_every_form_of_input_agrees_with_the_command_line(iris_model: Path, iris: pd.DataFrame, tmp_path: Path) -> None:
    path = tmp_path / "iris.csv"
    iris.to_csv(path, index=False)
    command = [Path(sys.executable).with_name("tubular"), "distance", iris_model, path, "--json"]
    expected = [row["lower"] for row in json.loads(subprocess.check_output(command))["rows"]]
    features = iris.drop(columns="label")
    for model, data in [
        (iris_model, path),
        (str(iris_model), iris),
        (onnx.load(iris_model), features.to_numpy()),
        (iris_model.read_bytes(), features.to_numpy().tolist()),
    ]:
        result = tubular.distance(model, data)
        assert result.rows["lower"].tolist() == expected
        assert result.witnesses.shape[0] == len(iris)


def test_odd_names_and_no_row_is_taken_for_a_total(plane: LogisticRegression) -> None:
    plane.feature_names_in_ = np.array(["=size, in m²; net", "row"], dtype=object)
    frame = pd.DataFrame([[1, 2], [3, 4], [5, 6], [9, 12]], columns=plane.feature_names_in_)
    result = tubular.distance(plane, frame, freeze=[frame.columns[0]])
    assert result.witnesses["row"].tolist() == pytest.approx([0.5, -1, -2.5, -5.5], rel=1e-2)


def test_skipped_and_chosen_rows_keep_their_labels(iris_model: Path, iris: pd.DataFrame) -> None:
    iris.iloc[1, 0] = np.nan
    with pytest.warns(tubular.TubularWarning, match="skipped row 1") as caught:
        result = tubular.distance(iris_model, iris, rows=[slice(0, 3), 7], skip_bad_rows=True)
    assert caught[0].filename == __file__
    assert list(result.rows.index) == list(result.witnesses.index) == ["flower 0", "flower 2", "flower 7"]
    assert list(result.skipped.index) == ["flower 1"]


@pytest.mark.filterwarnings("ignore::tubular.TubularWarning")
def test_no_witness(plane: LogisticRegression, points: pd.DataFrame) -> None:
    result = tubular.distance(plane, points.iloc[[0]], domain=(1, math.inf))
    assert result.rows["upper"].tolist() == [math.inf]
    assert result.witnesses.empty and result.witnesses.columns.equals(points.columns)


def test_scale_from_a_frame(plane: LogisticRegression, points: pd.DataFrame) -> None:
    result = tubular.distance(plane, points, scale="range", scale_from=pd.DataFrame({"b": [0, 2], "a": [0, 2]}))
    assert result.rows["lower"].tolist() == pytest.approx([0.2, 0.6, 1], rel=1e-5)


def test_a_requirement_that_fails_warns(plane: LogisticRegression, points: pd.DataFrame) -> None:
    assert tubular.audit(plane, points, require=(0.3, 1)).met
    with pytest.warns(tubular.TubularWarning, match="requirement not met"):
        assert not tubular.audit(plane, points, require=[(0.3, 1), (1, 0.9)]).met


def test_the_report(iris_model: Path, iris: pd.DataFrame) -> None:
    result = tubular.audit(iris_model, iris, eps=0.1)
    page = result.html()
    assert "<svg" in page and html.escape(page) in result._repr_html_()
    assert result.html(redact=True) != page
    assert "flower 3" in tubular.distance(iris_model, iris)._repr_html_()


def test_compare(plane: LogisticRegression, points: pd.DataFrame, tmp_path: Path) -> None:
    labels = ["yes", "no", "yes"]
    old = tubular.audit(plane, points, eps=[0.3], labels=labels)
    old.save(tmp_path / "old.json")
    plane.intercept_ -= 1
    new = tubular.audit(plane, points, eps=[0.3], labels=labels)
    with pytest.warns(tubular.TubularWarning, match="1 row lost"):
        result = tubular.compare(tmp_path / "old.json", new, max_lost=0)
    assert (list(result.lost), list(result.closer), list(result.farther), result.met) == ([30], [30, 10], [10], False)
    assert "<iframe" in result._repr_html_()
    with pytest.raises(tubular.MismatchError, match="norm"):
        tubular.compare(old, tubular.audit(plane, points, norm=math.inf, labels=labels))


@pytest.mark.filterwarnings("ignore:the output:tubular.TubularWarning")
def test_verify(iris_model: Path, root: Path) -> None:
    safe = tubular.verify(iris_model, root / "testdata/properties/short-petals.vnnlib", time_limit=60)
    assert safe.holds and safe.counterexample is None
    unsafe = tubular.verify(iris_model, (root / "testdata/properties/wide-petals.vnnlib").read_text(), time_limit=60)
    assert unsafe.answer == "sat" and unsafe.counterexample.outputs[1] > unsafe.counterexample.outputs[2]
    assert "<iframe" in unsafe._repr_html_()


def test_tube(plane: LogisticRegression) -> None:
    ring = tubular.tube(expr="x^2 + y^2 - 1", ball=2, eps=[0.1], samples=2000, skip=["proved", "estimate"])
    assert ring.rows.loc[0.1, "sampled.lower"] < 0.1 < ring.rows.loc[0.1, "sampled.upper"]
    slab = tubular.tube(plane, gauss=1, center=np.array([[1, 0.5]]), eps=1, samples=2000, skip=["proved", "estimate"])
    assert slab.rows.loc[1, "sampled.lower"] < math.erf(0.5**0.5) < slab.rows.loc[1, "sampled.upper"]


def test_refusals_have_types_and_the_programs_words(iris_model: Path, iris: pd.DataFrame) -> None:
    recurrent = onnx.load(iris_model)
    next(node for node in recurrent.graph.node if node.op_type == "Tanh").op_type = "LSTM"
    for error, words, model, data, options in [
        (tubular.OptionError, "unknown flag: --no-such", iris_model, iris, {"no_such": 1}),
        (tubular.OptionError, 'no column is "age"', iris_model, iris, {"freeze": ["age"]}),
        (tubular.OptionError, "several columns", iris_model, pd.concat([iris, iris], axis=1), {}),
        (tubular.OptionError, "not NoneType", iris_model, None, {}),
        (tubular.OptionError, "not dict", {}, iris, {}),
        (tubular.FileError, "^./-absent.onnx: no such file", "-absent.onnx", iris, {}),
        (tubular.FileError, "^data.parquet: ", iris_model, iris.iloc[:, :2], {}),
        (tubular.RowError, "row 0", iris_model, iris, {"domain": (0, 1)}),
        (tubular.UnsupportedError, "LSTM", recurrent, iris, {}),
        (tubular.ExportError, "not fitted", LogisticRegression(), iris, {}),
    ]:
        with pytest.raises(error, match=words):
            tubular.audit(model, data, **options)
