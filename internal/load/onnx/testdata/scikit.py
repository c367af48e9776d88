"""Writes scikit.json.gz: scikit-learn's heads, with ONNX Runtime's answers on a few rows."""

import base64
import gzip
import json
from pathlib import Path

import numpy as np
import onnxruntime
from skl2onnx import to_onnx
from sklearn.base import BaseEstimator
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression, RidgeClassifier, SGDClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import LinearSVC

MODELS: dict[str, BaseEstimator] = {
    "calibrated": CalibratedClassifierCV(LinearSVC(), cv=2, ensemble=False),
    "calibrated ensemble": CalibratedClassifierCV(LinearSVC(), cv=2),
    "one-vs-rest logistic": OneVsRestClassifier(LogisticRegression()),
    "one-vs-rest SVC": OneVsRestClassifier(LinearSVC()),
    "one-vs-rest MLP": OneVsRestClassifier(MLPClassifier((3,), solver="lbfgs", random_state=0)),
    "SGD logistic": SGDClassifier(loss="log_loss", alpha=0.1, random_state=0),
    "ridge": RidgeClassifier(),
}


def main() -> None:
    cases = []
    for classes in (2, 3):
        x, y = make_blobs(90, 3, centers=classes, cluster_std=1.5, center_box=(-2, 2), random_state=1)
        x = x.astype(np.float32)
        for name, model in MODELS.items():
            file = to_onnx(model.fit(x, y), x[:1]).SerializeToString()
            labels, probabilities = onnxruntime.InferenceSession(file).run(None, {"X": x[:30]})
            second = [p[1] for p in probabilities] if "SVC" not in name and name != "ridge" else None
            cases.append({"Name": f"{name} of {classes}", "Model": base64.b64encode(file).decode(),
                          "Rows": x[:30].tolist(), "Labels": labels.tolist(), "Second": second})
    Path(__file__).with_suffix(".json.gz").write_bytes(gzip.compress(json.dumps(cases).encode(), mtime=0))


if __name__ == "__main__":
    main()
