"""Writes spellings.json.gz: tiny models, each with ONNX Runtime's outputs.

Run it in this folder, with numpy, onnx, onnxruntime and torch installed.
"""

import base64
import gzip
import io
import json
import math
import warnings
from collections.abc import Callable, Sequence

import numpy as np
import onnx
import onnx.inliner
import onnxruntime
import torch
import torch.nn.functional as F
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

Function = Callable[[Tensor], Tensor]

rng = np.random.default_rng(0)
torch.manual_seed(0)
cases: list[dict[str, object]] = []


def record(name: str, model: onnx.ModelProto, shape: Sequence[int], layers: str | None = None, head: str = "logits") -> None:
    """Runs a model on four rows. layers lists the activations it must lower to."""
    for node in model.graph.node:
        node.ClearField("metadata_props")  # PyTorch puts stack traces there
        node.ClearField("doc_string")
    data = model.SerializeToString()
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(data, options)
    rows = (np.round(rng.normal(size=(4, *shape)) * 16) / 8).astype(np.float32)
    outputs = [session.run(None, {"x": row[None]})[0].astype(float).ravel().round(6).tolist() for row in rows]
    cases.append({"name": name, "model": base64.b64encode(data).decode(), "layers": layers, "head": head,
                  "rows": rows.reshape(4, -1).tolist(), "outputs": outputs})


class Lambda(nn.Module):
    def __init__(self, f: Function) -> None:
        super().__init__()
        self.f = f

    def forward(self, x: Tensor) -> Tensor:
        return self.f(x)


def export(*layers: nn.Module, shape: Sequence[int] = (3,), opset: int = 17) -> onnx.ModelProto:
    net = nn.Sequential(*layers)
    net(torch.randn(8, *shape))  # moves the statistics of batch normalisation
    out = io.BytesIO()
    torch.onnx.export(net.eval(), (torch.randn(2, *shape),), out, dynamo=False, opset_version=opset,
                      input_names=["x"], dynamic_axes={"x": {0: "batch"}}, do_constant_folding=False)
    return onnx.load_from_string(out.getvalue())


ROOT = math.sqrt(2 / math.pi)
ACTIVATIONS: dict[str, tuple[Function, str]] = {
    "sigmoid by exp": (lambda x: 1 / (1 + torch.exp(-x)), "sigmoid"),
    "sigmoid by exp twice": (lambda x: torch.exp(x) / (1 + torch.exp(x)), "sigmoid"),
    "sigmoid shifted": (lambda x: 3 / (2 + 5 * torch.exp(-x)), "sigmoid"),
    "tanh by exp": (lambda x: (torch.exp(x) - torch.exp(-x)) / (torch.exp(x) + torch.exp(-x)), "sigmoid"),
    "tanh by exp of 2x": (lambda x: (torch.exp(2 * x) - 1) / (torch.exp(2 * x) + 1), "sigmoid"),
    "tanhshrink": (F.tanhshrink, "tanh"),
    "softplus by log": (lambda x: torch.log(1 + torch.exp(x)), "softplus"),
    "softplus by log1p": (lambda x: torch.log1p(torch.exp(x)), "softplus"),
    "softplus stable": (lambda x: F.relu(x) + torch.log1p(torch.exp(-x.abs())), "softplus"),
    "softplus switched": (lambda x: torch.where(x < 30, F.softplus(x), x), "softplus"),
    "log cosh": (lambda x: torch.log((torch.exp(x) + torch.exp(-x)) / 2), "softplus"),
    "log of 1 - sigmoid": (lambda x: torch.log(1 - torch.sigmoid(x / 4)), "softplus"),
    "silu by division": (lambda x: x / (1 + torch.exp(-x)), "silu"),
    "silu by tanh": (lambda x: 0.5 * x * (1 + torch.tanh(x / 2)), "silu"),
    "silu mirrored": (lambda x: x * (1 - torch.sigmoid(-x)), "silu"),
    "silu with a shifted gate": (lambda x: x * torch.sigmoid(x + 1), "sigmoid silu"),
    "silu of silu": (lambda x: F.silu(F.silu(x)), "silu silu"),
    "gelu by a root": (lambda x: x * 0.5 * (1 + torch.erf(x / torch.sqrt(torch.tensor(2.0)))), "gelu"),
    "gelu by a product": (lambda x: x / 2 + x / 2 * torch.erf(x * 0.7071), "gelu"),
    "gelu by erfc": (lambda x: 0.5 * x * (1 - torch.erf(-x / math.sqrt(2))), "gelu"),
    "gelu of tanh": (lambda x: F.gelu(2 * torch.tanh(x)), "tanh gelu"),
    "gelu-tanh factored": (lambda x: 0.5 * x * (1 + torch.tanh(x * ROOT * (1 + 0.044715 * x * x))), "gelu-tanh"),
    "gelu-tanh expanded": (lambda x: 0.5 * x * (1 + torch.tanh(x * (ROOT + 0.0356774 * x * x))), "gelu-tanh"),
    "gelu-tanh by sigmoid": (lambda x: x * torch.sigmoid(2 * ROOT * (x + 0.044715 * x**3)), "gelu-tanh"),
    "mish by log": (lambda x: x * torch.tanh(torch.log(1 + torch.exp(x))), "mish"),
    "mish switched": (lambda x: x * torch.tanh(torch.where(x > 20, x, F.softplus(x))), "mish"),
    "gaussian shifted": (lambda x: torch.exp(-((x - 0.3) ** 2) / (2 * 0.7**2)), "gaussian"),
    "power of two": (lambda x: 2.0**x, "exp"),
    "erf": (torch.erf, "erf"),
    "abs": (torch.abs, "leaky-relu"),
    "relu by max": (lambda x: torch.maximum(x, torch.zeros_like(x)), "relu"),
    "relu by abs": (lambda x: (x + x.abs()) / 2, "relu"),
    "relu by mask": (lambda x: x * (x > 0).float(), "relu"),
    "relu by clamp": (lambda x: x.clamp(min=0), "relu"),
    "relu negative part": (lambda x: x.clamp(max=0.5), "relu"),
    "leaky by where": (lambda x: torch.where(x >= 0, x, 0.1 * x), "leaky-relu"),
    "leaky by max": (lambda x: torch.maximum(0.2 * x, x), "leaky-relu"),
    "softshrink": (F.softshrink, "relu"),
    "hardtanh": (F.hardtanh, "clip"),
    "relu6 by min": (lambda x: torch.minimum(F.relu(x), torch.tensor(0.6)), "clip"),
    "hardsigmoid": (F.hardsigmoid, "clip"),
    "hardswish by relu6": (lambda x: x * F.relu6(x + 3) / 6, "hardswish"),
    "hardswish by hardsigmoid": (lambda x: x * F.hardsigmoid(x), "hardswish"),
    "elu by where": (lambda x: torch.where(x > 0, x, 0.7 * (torch.exp(x) - 1)), "elu"),
    "elu turned round": (lambda x: torch.where(x <= 0, torch.exp(x) - 1, x), "elu"),
    "celu": (lambda x: F.celu(x, 0.6), "elu"),
    "softsign scaled": (lambda x: x / (2 + 3 * x.abs()), "softsign"),
    "max of tanh and sigmoid": (lambda x: torch.maximum(x.tanh(), x.sigmoid()), "sigmoid tanh relu"),
    "maxout": (lambda x: torch.maximum(x, x.flip(1)), "relu"),
    "where between two values": (lambda x: (lambda y: torch.where(x < y, x, y))(x.roll(1, 1)), "relu"),
    "split activations": (lambda x: torch.cat([x[:, :1].tanh(), x[:, 1:].sigmoid()], 1), "tanh sigmoid"),
    "centred": (lambda x: (x - x.mean(1, keepdim=True)).tanh(), "tanh"),
    "softmax of two": (lambda x: x.reshape(-1, 2, 2).softmax(2).flatten(1), "sigmoid"),
}

HEADS: dict[str, tuple[Function, str]] = {
    "softmax by exp": (lambda z: (lambda e: e / e.sum(1, keepdim=True))(z.exp()), "softmax"),
    "softmax stable": (lambda z: (lambda e: e / e.sum(1, keepdim=True))((z - z.amax(1, keepdim=True)).exp()), "softmax"),
    "exp of log-softmax": (lambda z: z.log_softmax(1).exp(), "softmax"),
    "softmax reversed": (lambda z: z.softmax(1).flip(1), "softmax"),
    "softmin": (lambda z: F.softmin(z, 1), "softmax"),
    "one of two": (lambda z: z[:, :2].softmax(1)[:, 1], "single probability"),
    "one minus sigmoid": (lambda z: 1 - z[:, 0].sigmoid(), "single probability"),
    "pair": (lambda z: (lambda p: torch.cat([p, 1 - p], 1))(z[:, :1].sigmoid()), "softmax"),
    "threshold": (lambda z: (z[:, 0].mul(4).sigmoid() > 0.3).long(), "label"),
    "threshold below": (lambda z: z[:, 0] < 0.1, "label"),
    "rounded": (lambda z: z[:, 0].sigmoid().round(), "label"),
    "two compared": (lambda z: z[:, 0] >= z[:, 1], "label"),
    "argmin": (lambda z: z.argmin(1), "label"),
    "argmax of sigmoids": (lambda z: z.sigmoid().argmax(1), "label"),
    "index of max": (lambda z: z.softmax(1).max(1)[1], "label"),
    "top one": (lambda z: z.topk(1)[1], "label"),
}


def torch_cases() -> None:
    for name, (f, layers) in ACTIVATIONS.items():
        record(name, export(nn.Linear(3, 4), Lambda(f), nn.Linear(4, 3)), (3,), layers)
    for name in ["gelu by a root", "gelu-tanh factored", "silu by division", "hardswish by relu6", "elu by where", "softsign scaled"]:
        f, layers = ACTIVATIONS[name]
        model = export(nn.Linear(3, 4), nn.BatchNorm1d(4), Lambda(f), nn.BatchNorm1d(4), nn.Linear(4, 3))
        record(name + " between batch norms", model, (3,), layers)
    for name, (f, head) in HEADS.items():
        record(name, export(nn.Linear(3, 4), nn.Tanh(), nn.Linear(4, 3), Lambda(f)), (3,), "tanh", head)
    for name, layer in {"gelu": nn.GELU(), "gelu-tanh": nn.GELU("tanh"), "hardswish": nn.Hardswish()}.items():
        model = export(nn.Linear(3, 4), layer, nn.Linear(4, 3), opset=20)
        op = next(n.op_type for n in model.graph.node if n.op_type != "Gemm")
        record(name + " by its function body", onnx.inliner.inline_selected_functions(model, [("", op)], inline_schema_functions=True), (3,), name)
    prelu = nn.PReLU(4)
    prelu.weight.data = torch.tensor([0.1, -0.5, 0.0, 2.0])
    record("prelu by channel", export(nn.Linear(3, 4), prelu, nn.Linear(4, 3)), (3,), "relu")
    normed = nn.utils.parametrizations.weight_norm(nn.Linear(3, 4))
    record("weight norm", export(normed, nn.Tanh(), nn.Linear(4, 3)), (3,), "tanh")
    image: dict[str, nn.Module] = {
        "reflect": nn.Conv2d(2, 2, 3, padding=1, padding_mode="reflect"),
        "circular": nn.Conv2d(2, 2, 3, padding=1, padding_mode="circular"),
        "replicate": nn.ReplicationPad2d((2, 0, 1, 1)),
        "same": nn.Conv2d(2, 2, 2, padding="same"),
        "adaptive": nn.AdaptiveAvgPool2d(2),
        "adaptive max": nn.AdaptiveMaxPool2d(1),
        "unshuffle": nn.Sequential(nn.PixelUnshuffle(2), nn.Conv2d(8, 4, 1), nn.PixelShuffle(2)),
        "upsample": nn.Upsample(scale_factor=2),
        "chunks": Lambda(lambda x: (lambda a, b: a - 2 * b)(*x.chunk(2, 1))),
        "repeat": Lambda(lambda x: x[:, 1:, ::2, -3:].repeat(1, 2, 1, 2)),
        "squeeze": Lambda(lambda x: x.mean((1, 2), keepdim=True).squeeze(1)),
    }
    for name, layer in image.items():
        width = layer(torch.zeros(1, 2, 4, 4)).numel()
        record("image " + name, export(layer, nn.Tanh(), nn.Flatten(), nn.Linear(width, 2), shape=(2, 4, 4)), (2, 4, 4))


def single(op: str, shape: Sequence[int], *stored: np.ndarray | None, opset: int = 19, **attrs: object) -> None:
    """Records a model whose scores are all the elements that one node computes."""
    names = ["" if w is None else f"w{i}" for i, w in enumerate(stored)]
    graph = helper.make_graph(
        [helper.make_node(op, ["x", *names], ["y"], **attrs), helper.make_node("Flatten", ["y"], ["z"])], "g",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, ["batch", *shape])],
        [helper.make_tensor_value_info("z", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(w, name) for name, w in zip(names, stored) if w is not None])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=9)
    record(f"{op}-{opset} {attrs}", model, shape)


def weights(*shape: int) -> np.ndarray:
    return (rng.integers(-8, 9, size=shape) / 8).astype(np.float32)


def ints(*values: int) -> np.ndarray:
    return np.array(values, dtype=np.int64)


def operator_cases() -> None:
    for auto in ["SAME_UPPER", "SAME_LOWER", "VALID"]:
        single("Conv", (2, 5, 4), weights(2, 2, 2, 3), auto_pad=auto, strides=[2, 1])
        single("AveragePool", (1, 5, 4), kernel_shape=[2, 3], auto_pad=auto, strides=[2, 2])
        single("MaxPool", (1, 5, 4), kernel_shape=[2, 3], auto_pad=auto, strides=[2, 2])
    single("Conv", (4, 4, 3), weights(2, 2, 2, 2), weights(2), group=2, pads=[0, 1, 2, 0], dilations=[2, 1], strides=[1, 2])
    single("Conv", (1, 3, 3, 2), weights(2, 1, 2, 2, 2), pads=[1, 0, 0, 0, 0, 1])
    single("ConvTranspose", (4, 2, 2), weights(4, 1, 2, 3), weights(2), group=2, strides=[2, 2], pads=[1, 0, 0, 1], output_padding=[1, 0])
    single("ConvTranspose", (2, 3), weights(2, 3, 2), dilations=[2], strides=[3])
    for n, kernel, stride, pads in [(6, 3, 2, [1, 1]), (5, 2, 2, [1, 1]), (5, 2, 2, [0, 0]), (7, 3, 3, [0, 1])]:
        for count in [0, 1]:
            single("AveragePool", (2, n), kernel_shape=[kernel], strides=[stride], pads=pads, ceil_mode=1, count_include_pad=count)
        single("MaxPool", (2, n), kernel_shape=[kernel], strides=[stride], pads=pads, ceil_mode=1)
    single("AveragePool", (1, 7), kernel_shape=[3], dilations=[2], pads=[1, 1])
    single("MaxPool", (1, 7), kernel_shape=[3], dilations=[2], pads=[1, 1])
    for mode in ["constant", "reflect", "edge", "wrap"]:
        single("Pad", (2, 4), ints(2, 3), np.array(0.5, np.float32), ints(-1), mode=mode)
    single("Pad", (2, 4), opset=9, pads=[0, 1, -1, 0, 0, 2], value=1.5)
    single("Slice", (3, 5), ints(-1, 1), ints(-(2**63), 2**63 - 1), ints(2, 1), ints(-2, 1))
    single("Slice", (3, 5), opset=9, starts=[1], ends=[100], axes=[2])
    single("Gather", (3, 4), ints(-1, 0, 2, 2).reshape(2, 2), axis=-1)
    single("DepthToSpace", (8, 1, 2), blocksize=2)
    single("Resize", (1, 2, 2), None, np.array([1, 1, 3, 2], np.float32))
    single("Expand", (3, 1), ints(1, 1, 2))
    single("MatMul", (2, 1, 3), weights(2, 3, 2))
    single("MatMul", (2, 3), weights(3))
    single("Einsum", (2, 3), weights(4, 3), equation="...ij,kj->...ki")
    single("Einsum", (2, 3), weights(3, 2), equation="...j,jk")
    single("Einsum", (3, 3), equation="bii->bi")
    single("ReduceSum", (2, 3, 2), ints(-1, 1), keepdims=0)
    single("ReduceMin", (2, 3), opset=13, axes=[2])
    single("Mean", (3,), weights(3), weights(1))
    single("Clip", (4,), opset=9, max=0.5)
    single("Clip", (4,), None, np.array(-0.5, np.float32))
    single("Clip", (4,), np.array(1, np.float32), np.array(-1, np.float32))
    for op in ["Elu", "Selu", "Celu", "LeakyRelu", "HardSigmoid", "Softsign"]:
        single(op, (4,))
    single("Elu", (4,), alpha=-0.5)


warnings.simplefilter("ignore")
torch_cases()
operator_cases()
with open("spellings.json.gz", "wb") as file:
    file.write(gzip.compress(json.dumps(cases).encode(), mtime=0))
