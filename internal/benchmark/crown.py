"""Times CROWN's radius on one thread, for a JSON list of rows on standard input.

The peer runs at its best: in float32, with all rows in one batch, and with only the
last twelve steps of its bisection timed. It needs onnx, PyTorch and auto_LiRPA.
"""

import argparse
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
import torch
from auto_LiRPA import BoundedModule, BoundedTensor, PerturbationLpNorm
from auto_LiRPA.operators.gelu import GELU
from onnx import helper, numpy_helper
from torch import Tensor, nn
from torch.nn import functional

Box = tuple[float, float]
Map = Callable[[Tensor], Tensor]

BISECTIONS = 12
ACTIVATIONS = {"Relu": nn.ReLU, "Erf": GELU, "Gelu": GELU, "Tanh": nn.Tanh, "Sigmoid": nn.Sigmoid}


def constants(graph: onnx.GraphProto) -> dict[str, Tensor]:
    stored = {t.name: t for t in graph.initializer if t.data_type != onnx.TensorProto.STRING}
    stored |= {n.output[0]: n.attribute[0].t for n in graph.node if n.op_type == "Constant"}
    return {name: torch.tensor(numpy_helper.to_array(t)) for name, t in stored.items()}


def dense(graph: onnx.GraphProto) -> nn.Sequential:
    """Rebuilds a chain of dense layers, with its scaling folded into the first."""
    known = {name: t.double() for name, t in constants(graph).items()}
    layers: list[tuple[Tensor, Tensor]] = []
    centre, factor = torch.zeros(1), torch.ones(1)
    for node, following in zip(graph.node, [*graph.node[1:], None], strict=True):
        if node.op_type in ("Gemm", "Conv"):
            bias = known[node.input[2]]
            layers.append((known[node.input[1]].reshape(len(bias), -1), bias))
        elif node.op_type == "MatMul" and following:
            layers.append((known[node.input[1]].T, known[following.input[1]].flatten()))
        elif node.op_type == "Scaler":
            centre, factor = (torch.tensor(helper.get_node_attr_value(node, name)) for name in ("offset", "scale"))
        elif node.op_type == "Sub" and not layers:
            centre = known[node.input[1]].flatten()
        elif node.op_type == "Div" and not layers:
            factor = 1 / known[node.input[1]].flatten()
    weight, bias = layers[0]
    layers[0] = weight * factor, bias - (weight * factor * centre).sum(1)
    if len(layers[-1][1]) == 1:  # a lone logit competes with 0
        weight, bias = layers[-1]
        layers[-1] = torch.cat([0 * weight, weight]), torch.cat([0 * bias, bias])

    used = {node.op_type for node in graph.node}
    activation = next(module for name, module in ACTIVATIONS.items() if name in used)
    chain = nn.Sequential()
    for weight, bias in layers:
        linear = nn.Linear(*reversed(weight.shape))
        linear.load_state_dict({"weight": weight, "bias": bias})
        chain.extend([linear, activation()])
    return chain[:-1]


def evaluate(node: onnx.NodeProto, x: Tensor, *others: Tensor) -> Tensor:
    given = {a.name: helper.get_attribute_value(a) for a in node.attribute}
    match node.op_type:
        case "Conv":
            return functional.conv2d(x, *others, stride=given["strides"], padding=given["pads"][:2])
        case "MaxPool":
            return functional.max_pool2d(x, given["kernel_shape"], given["strides"])
        case "AveragePool":
            return functional.avg_pool2d(x, given["kernel_shape"], given["strides"])
        case "Gemm":
            return functional.linear(x, others[0] if given.get("transB") else others[0].T, others[1])
        case "Flatten":
            return x.flatten(1)
    return getattr(torch, node.op_type.lower())(x, *others)


class Convolutional(nn.Module):  # type: ignore[misc]
    """Runs a graph node by node. Its normalisation is kept apart, as the peer's fast path requires."""

    def __init__(self, graph: onnx.GraphProto) -> None:
        super().__init__()
        known = constants(graph)
        self.names, self.values = list(known), nn.ParameterList(nn.Parameter(t, False) for t in known.values())
        nodes = [n for n in graph.node if n.op_type != "Constant"]
        first = next(i for i, n in enumerate(nodes) if n.op_type not in ("Sub", "Div"))
        self.normalisation, self.body = nodes[:first], nodes[first:]

    def run(self, nodes: list[onnx.NodeProto], x: Tensor) -> Tensor:
        values = dict(zip(self.names, self.values, strict=True))
        for node in nodes:
            values.setdefault(node.input[0], x)
            x = values[node.output[0]] = evaluate(node, *(values[name] for name in node.input))
        return x

    def normalise(self, x: Tensor) -> Tensor:
        return self.run(self.normalisation, x)

    def forward(self, x: Tensor) -> Tensor:
        return self.run(self.body, x)


def bisect(model: nn.Module, normalise: Map, x: Tensor, norm: float, box: Box | None) -> tuple[Tensor, float]:
    """Returns each row's radius, and the CPU seconds of the bisection."""
    scores = model(normalise(x))
    unit = torch.eye(scores.shape[1])
    margins = torch.stack([(unit[c] - unit)[unit[c] == 0] for c in scores.argmax(1)])
    bounded = BoundedModule(model, x[:1])

    def proves(radius: Tensor) -> Tensor:
        eps = radius.reshape(-1, *[1] * (x.dim() - 1))
        if box:
            region = PerturbationLpNorm(x_L=normalise((x - eps).clamp(*box)), x_U=normalise((x + eps).clamp(*box)))
        else:
            region = PerturbationLpNorm(norm=norm, eps=eps)
        inputs = (BoundedTensor(normalise(x), region),)
        return bounded.compute_bounds(inputs, C=margins, method="CROWN", bound_upper=False)[0].amin(1) > 0

    low = torch.full((len(x),), 1e-6)
    while (doubles := proves(2 * low) & (low < 1e6)).any():
        low[doubles] *= 2
    step, start = low.clone(), time.process_time()
    for _ in range(BISECTIONS):
        step /= 2
        low += step * proves(low + step)
    return low, time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--norm", type=float, default=2, help="2 or inf")
    parser.add_argument("--box", type=float, nargs=2, help="the range of every input, in the maximum norm")
    parser.add_argument("--convolutional", action="store_true", help="needs --box")
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)

    graph = onnx.load(args.model).graph
    x = torch.tensor(np.array(json.load(sys.stdin), dtype=np.float32))
    if args.convolutional:
        model = Convolutional(graph).eval()
        shape = [d.dim_value for d in graph.input[0].type.tensor_type.shape.dim[1:]]
        radii, seconds = bisect(model, model.normalise, x.reshape(-1, *shape), args.norm, args.box)
    else:
        radii, seconds = bisect(dense(graph).eval(), nn.Identity(), x, args.norm, args.box)
    print(json.dumps({"lower": radii.tolist(), "cpu_s_per_row": seconds / len(x)}))


if __name__ == "__main__":
    main()
