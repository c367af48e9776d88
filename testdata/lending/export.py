"""Make the synthetic loans of docs/lending.md, train a pipeline on them, and export it."""

import numpy as np
import pandas as pd
from skl2onnx import to_onnx
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

NUMBERS = ["age", "income", "debt", "years"]
CATEGORIES = ["job", "housing", "sex"]
JOBS = {"casual": -1.2, "clerk": 0.0, "nurse": 0.5, "trades": 0.2}
HOMES = {"family": -0.3, "own": 0.8, "rent": 0.0}


def applicants(n: int, rng: np.random.Generator) -> pd.DataFrame:
    """Draw n applicants. Income and debt are in thousands, and years are those in the job."""
    age = rng.integers(20, 66, n)
    rows = pd.DataFrame(
        {
            "age": age,
            "income": np.round(rng.lognormal(3.6, 0.35, n)),
            "debt": np.round(rng.gamma(2, 6, n)),
            "years": rng.integers(0, np.minimum(age - 18, 20)),
            "job": rng.choice(list(JOBS), n),
            "housing": rng.choice(list(HOMES), n),
            "sex": rng.choice(["female", "male"], n),
        }
    )
    score = 2.5 * np.log(rows.income / 36) - 5 * rows.debt / rows.income + 0.9 * np.log1p(rows.years)
    score += rows.job.map(JOBS) + rows.housing.map(HOMES)
    score += 0.3 * (rows.sex == "male")  # a bias for the audit to find
    rows["label"] = np.where(score + rng.normal(0, 0.5, n) > 0, "approve", "refuse")
    rows.loc[rng.random(n) < 0.05, "years"] = np.nan
    return rows.astype({name: np.float32 for name in NUMBERS})


def main() -> None:
    rng = np.random.default_rng(1)
    train, test = applicants(3000, rng), applicants(100, rng)
    features = train.drop(columns="label")
    pipeline = make_pipeline(
        make_column_transformer(
            (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), NUMBERS),
            (OneHotEncoder(handle_unknown="ignore"), CATEGORIES),
        ),
        MLPClassifier((8,), max_iter=500, random_state=1),
    ).fit(features, train.label)
    with open("loans.onnx", "wb") as file:
        file.write(to_onnx(pipeline, features[:1]).SerializeToString())
    test.to_csv("loans.csv", index=False, float_format="%g")


if __name__ == "__main__":
    main()
