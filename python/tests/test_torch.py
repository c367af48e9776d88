import numpy as np
import pandas as pd
import pytest

import tubular

torch = pytest.importorskip("torch")


def test_a_module_is_audited_as_after_eval(points: pd.DataFrame) -> None:
    module = torch.nn.Sequential(torch.nn.Dropout(), torch.nn.Linear(2, 1))
    module[1].load_state_dict({"weight": torch.tensor([[3.0, 4.0]]), "bias": torch.tensor([-5.0])})
    result = tubular.distance(module, points)
    assert result.rows["lower"].tolist() == pytest.approx([0.4, 1.2, 2], rel=1e-5)
    assert module.training and module[0].training


def test_images() -> None:
    torch.manual_seed(0)
    module = torch.nn.Sequential(torch.nn.Conv2d(1, 2, 3), torch.nn.Tanh(), torch.nn.Flatten(), torch.nn.Linear(8, 3))
    images = torch.rand(3, 1, 4, 4)
    result = tubular.distance(module, images, effort="fast")
    moved = torch.tensor(result.witnesses.to_numpy(np.float32)).reshape(images.shape)
    assert (module(moved).argmax(1) != module(images).argmax(1)).all()
    with pytest.raises(tubular.OptionError, match="example="):
        tubular.distance(module, pd.DataFrame(images.flatten(1).numpy()))
