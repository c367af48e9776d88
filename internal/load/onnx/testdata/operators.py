"""Writes operators.json.gz: small graphs, with ONNX Runtime's outputs on a few rows."""

import base64
import gzip
import io
import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn
from torch.nn import functional

Case = tuple[str, bytes, list[int]]
rng = np.random.default_rng(0)


def normal(*shape: int) -> np.ndarray:
    return rng.normal(size=shape).astype(np.float32)


def single(op: str, shape: list[int], *stored: np.ndarray | None, opset: int = 19, **attributes: object) -> Case:
    """One node, whose first input is the graph's."""
    names = ["" if a is None else f"w{i}" for i, a in enumerate(stored)]
    graph = helper.make_graph(
        [helper.make_node(op, ["x", *names], ["y"], **attributes)], op,
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(a, name) for name, a in zip(names, stored) if a is not None])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=10)
    sizes = [a.tolist() for a in stored if a is not None and a.size <= 2]
    return f"{op} {attributes} {sizes}", model.SerializeToString(), shape


def nodes() -> Iterator[Case]:
    image = [1, 2, 4, 5]
    for extra in ({"auto_pad": "SAME_UPPER"}, {"auto_pad": "SAME_LOWER"}, {"auto_pad": "VALID"}, {"output_shape": [8, 9]}, {"output_shape": [10, 12]},
                  {"output_shape": [8, 10], "auto_pad": "SAME_UPPER"}, {"output_shape": [10, 11], "output_padding": [1, 1]}):
        yield single("ConvTranspose", image, normal(2, 2, 3, 3), strides=[2, 2], **extra)
    for rule in ("half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"):
        common = {"axes": [2, 3], "coordinate_transformation_mode": rule}
        for sizes in ([7, 3], [1, 10]):
            yield single("Resize", image, None, None, np.array(sizes), mode="linear", **common)
        yield single("Resize", image, None, np.float32([1.7, 0.5]), mode="linear", **common)
        yield single("Resize", [1, 2, 4, 8], None, np.float32([2, 0.5]), **common)
    yield single("Resize", image, None, np.float32([3]), axes=[3], nearest_mode="floor", coordinate_transformation_mode="asymmetric")
    yield single("MaxPool", [1, 2, 2], kernel_shape=[3], strides=[2], ceil_mode=1)
    yield single("AveragePool", [1, 2, 2], kernel_shape=[3], strides=[2], ceil_mode=1)
    yield single("MaxPool", image, kernel_shape=[3, 2], pads=[1, 1, 1, 0])
    yield single("GlobalMaxPool", image)
    yield single("LayerNormalization", image, normal(4, 5), normal(4, 5), axis=2)
    yield single("RMSNormalization", image, normal(5), opset=23)
    yield single("InstanceNormalization", image, normal(2), normal(2))
    yield single("GroupNormalization", [1, 4, 3], normal(4), normal(4), num_groups=2, opset=21)
    for p in (1, 2):
        yield single("LpNormalization", image, p=p, axis=1)
    for op in ("Sin", "Cos", "Floor", "Ceil", "Round", "Sign", "Softmax", "LogSoftmax"):
        yield single(op, image)
    yield single("Softmax", [1, 40])
    yield single("Pow", image, np.float32(11).reshape(()))
    yield single("ScatterElements", [1, 4], np.array([[3, 3]]), normal(1, 2), axis=1, reduction="add")
    yield single("GatherElements", [1, 4], np.array([[3, -4]]), axis=1)


class Formula(nn.Module):
    def __init__(self, f: Callable[..., Tensor], *parts: nn.Module) -> None:
        super().__init__()
        self.f, self.parts = f, nn.ModuleList(parts)

    def forward(self, x: Tensor) -> Tensor:
        return self.f(x, *self.parts)


def assign(x: Tensor) -> Tensor:
    x = x.clone()
    x[:, 0] = x[:, 1] * 2
    x[:, 2:4] = torch.tanh(x[:, 3:5])
    return x


def attend(x: Tensor, project: nn.Module, norm: nn.Module, masked: float = 0) -> Tensor:
    query, key, value = project(x).split(4, -1)
    mask = torch.from_numpy(np.triu(np.full((3, 3), masked, np.float32), 1))
    return norm(x + torch.softmax(query @ key.transpose(1, 2) / 2 + mask, -1) @ value)


def modules() -> Iterator[Case]:
    torch.manual_seed(0)
    conv, image = nn.Conv2d, [1, 3, 6, 6]
    for name, module, shape in (
        ("assignment", Formula(assign), [1, 5]),
        ("gate", nn.Sequential(nn.Linear(3, 6), nn.GLU()), [1, 3]),
        ("powers", Formula(lambda x: (x + 3) ** 2 + (x * x + 1) ** 1.5 + torch.log1p(x.abs()) / torch.sqrt(x * x + 2)), [1, 3]),
        *((f"attention masked by {m}", Formula(partial(attend, masked=m), nn.Linear(4, 12), nn.LayerNorm(4)), [1, 3, 4])
          for m in (0, -1e9, -np.inf)),
        ("group norm", nn.Sequential(conv(3, 4, 3), nn.GroupNorm(2, 4)), image),
        ("residual", Formula(lambda x, a, b, c: torch.relu(c(h := torch.relu(a(x / 3 - 1))) + b(h) + h),
                             conv(3, 4, 3, padding=1), conv(4, 4, 1), conv(4, 4, 3, padding=2, dilation=2, groups=2)), image),
        ("joined", Formula(lambda x, a, b: b(functional.pad(torch.cat([torch.tanh(a(x)), x], 1), (1, 1, 1, 1), value=0.5)),
                           conv(3, 2, 3, padding=1), conv(5, 3, 3, stride=2)), image),
        ("pooled", nn.Sequential(conv(3, 4, 3, padding=1, padding_mode="reflect"), nn.ReLU(), nn.MaxPool2d(3, 1, 1), conv(4, 4, 2),
                                 nn.AvgPool2d(2, 1), conv(4, 4, 2), nn.ConvTranspose2d(4, 2, 3, 2), nn.Flatten(), nn.Linear(98, 3)), image),
    ):
        file = io.BytesIO()
        torch.onnx.export(module.eval(), (torch.zeros(shape),), file, input_names=["x"], dynamo=False)
        yield name, file.getvalue(), shape


def indexing() -> Iterator[Case]:
    yield single("SpaceToDepth", [1, 2, 4, 6], blocksize=2)
    yield single("GatherND", [1, 3, 4, 2], np.array([[[0, 2, -1], [0, 0, 1]], [[0, 1, 1], [0, -3, 2]]]))
    yield single("GatherND", [1, 2, 4, 2], np.array([[[[3], [0]], [[1], [-2]]]]), batch_dims=2)
    yield single("Trilu", [1, 3, 4])
    for upper in (0, 1):
        for diagonal in (-1, 2):
            yield single("Trilu", [1, 3, 4], np.array(diagonal), upper=upper)


def main() -> None:
    cases = []
    for name, file, shape in (*nodes(), *modules(), *indexing()):
        session, rows = onnxruntime.InferenceSession(file), [normal(*shape) for _ in range(2)]
        outputs = [session.run(None, {"x": x})[0] for x in rows]
        cases.append({"Name": name, "Model": base64.b64encode(file).decode(), "Rows": [x.ravel().tolist() for x in rows],
                      "Outputs": [[float(f"{v:.7g}") for v in y.ravel()] for y in outputs]})
    Path(__file__).with_suffix(".json.gz").write_bytes(gzip.compress(json.dumps(cases).encode(), mtime=0))


if __name__ == "__main__":
    main()
