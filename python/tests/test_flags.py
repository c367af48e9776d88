import math
from datetime import timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tubular import OptionError
from tubular._flags import flags


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"skip_bad_rows": True, "decide": False, "to": None, "freeze": []}, "--skip-bad-rows"),
        ({"eps": (0.1, 2), "norm": math.inf, "samples": 1e6}, "--eps=0.1,2 --norm=inf --samples=1000000"),
        ({"within": np.float32(0.1)}, "--within=0.10000000149011612"),
        ({"freeze": pd.Index(["a", "b"]), "center": np.eye(2)}, "--freeze=a,b --center=1,0,0,1"),
        ({"rows": [3, slice(20, None)]}, "--rows=3,20:"),
        ({"rows": range(1, 6, 2)}, "--rows=1,3,5"),
        ({"domain": (0, math.inf), "box": np.array([[0, 1], [2, 3]])}, "--domain=0:inf --box=0:1,2:3"),
        ({"domain": {"age": (18, 90), "hours": [0, 80]}}, "--domain=age=18:90,hours=0:80"),
        ({"switch": {"sex": 0, "job": 1.5}}, "--switch=sex:0 --switch=job:1.5"),
        ({"one_hot": ["job_*", "sex_*"]}, "--one-hot=job_* --one-hot=sex_*"),
        ({"require": [(0.1, 0.9, "sex=F"), "0.2:80%"]}, "--require=0.1:0.9:sex=F --require=0.2:80%"),
        ({"time_limit": timedelta(minutes=1)}, "--time-limit=60.000000000s"),
        ({"time_limit": "5m"}, "--time-limit=5m"),
    ],
)
def test_spelling(options: dict[str, object], expected: str, tmp_path: Path) -> None:
    assert flags(options, tmp_path) == expected.split()


def test_a_long_list_goes_to_a_file(tmp_path: Path) -> None:
    (flag,) = flags({"rows": range(5000)}, tmp_path)
    assert Path(flag.removeprefix("--rows=@")).read_text().split() == [f'"{i}"' for i in range(5000)]


@pytest.mark.parametrize("options", [{"csv": True}, {"rows": []}, {"rows": slice(0, 9, 2)}, {"by": pd.Series([0, 1])}])
def test_refusals(options: dict[str, object], tmp_path: Path) -> None:
    with pytest.raises(OptionError):
        flags(options, tmp_path)
