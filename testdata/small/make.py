"""Write the small ONNX files of this folder. Their answers are known in closed form.

cmd/tubular/testdata/script/small.txtar holds the answers. Needs numpy and onnx.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from onnx import TensorProto, checker, helper, numpy_helper, save


class Graph:
    """A float32 graph with the input x, written node by node."""

    def __init__(self) -> None:
        self.nodes: list = []
        self.constants: list[TensorProto] = []

    def __call__(self, op: str, *args: str | float | list, **attributes: object) -> str:
        inputs = [a if isinstance(a, str) else self.constant(a) for a in args]
        domain = "ai.onnx.ml" if op == "Scaler" else ""
        self.nodes.append(helper.make_node(op, inputs, [f"n{len(self.nodes)}"], domain=domain, **attributes))
        return self.nodes[-1].output[0]

    def constant(self, value: float | list) -> str:
        self.constants.append(numpy_helper.from_array(np.array(value, np.float32), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def logits(self, margin: str) -> str:
        return self("MatMul", margin, [[0, 1]])

    def pair(self, p: str) -> str:
        return self("Concat", self("Sub", 1, p), p, axis=1)


def sigmoid(g: Graph) -> str:
    return g("Sigmoid", g("Sub", g("Mul", g("Tanh", "x"), 2), 1))


def saturated(g: Graph) -> str:
    return g.logits(g("Mul", g("Tanh", "x"), 800))


def tanh_of_sum(g: Graph, u: str) -> str:
    return g.logits(g("Tanh", g("MatMul", u, [[1], [1]])))


def erf_gelu(g: Graph) -> str:
    return g("Mul", g("Mul", "x", g("Add", g("Erf", g("Div", "x", 2**0.5)), 1)), 0.5)


def touch(g: Graph) -> str:
    both = g("Add", g("Softplus", "x"), g("Softplus", g("Neg", "x")))
    return g.logits(g("Sub", both, g("Mul", g("Softplus", g("Mul", "x", 0)), 2)))


def compared(g: Graph) -> str:
    """The second input is a category, of which the graph names only the value 1."""
    x, sex = (g("Gather", "x", g("Cast", [k], to=TensorProto.INT64), axis=1) for k in (0, 1))
    is_one = g("Equal", g("Cast", sex, to=TensorProto.INT64), g("Cast", 1, to=TensorProto.INT64))
    return g.logits(g("Sub", g("Cast", is_one, to=TensorProto.FLOAT), x))


MODELS: dict[str, Callable[[Graph], str]] = {
    "sigmoid": sigmoid,
    "sigmoid-pair": lambda g: g.pair(sigmoid(g)),
    "saturated": saturated,
    "saturated-softmax": lambda g: g("Softmax", saturated(g)),
    "softplus": lambda g: g.logits(g("Sub", g("Softplus", "x"), 1000)),
    "scaled-sub-div": lambda g: tanh_of_sum(g, g("Div", g("Sub", "x", [1, 2]), [0.5, 4])),
    "scaled-scaler": lambda g: tanh_of_sum(g, g("Scaler", "x", offset=[1.0, 2.0], scale=[2.0, 0.25])),
    "gelu": lambda g: g.logits(g("Add", g("Gelu", "x"), 0.125)),
    "gelu-erf": lambda g: g.logits(g("Add", erf_gelu(g), 0.125)),
    "gelu-tanh": lambda g: g.logits(g("Add", g("Gelu", "x", approximate="tanh"), 0.125)),
    "idle-unit": lambda g: g.logits(g("Sub", g("Add", g("Tanh", "x"), g("Sigmoid", g("Mul", "x", 0))), 0.75)),
    "constant": lambda g: g.logits(g("Add", g("Mul", g("Tanh", "x"), 0), 1)),
    "three-roots": lambda g: g.logits(g("Sub", g("Tanh", g("Mul", "x", 4)), g("Mul", g("Tanh", "x"), 2))),
    "touch": touch,
    "compared": compared,
    "three-lines": lambda g: g("Gemm", "x", [[0, 1, 4]], [0, -1, -2]),
    "hard-sigmoid": lambda g: g("HardSigmoid", "x"),
    "clipped-pair": lambda g: g("Clip", g.pair(g("Sigmoid", "x")), 1e-7, 1 - 1e-7),
    "high-sigmoids": lambda g: g("Sigmoid", g("Gemm", "x", [[0, 1]], [12, 12])),
    "least-cost": lambda g: g("Cast", g("ArgMin", g.logits("x"), axis=1), to=TensorProto.FLOAT),
}

for name, build in MODELS.items():
    graph = Graph()
    y = helper.make_tensor_value_info(build(graph), TensorProto.FLOAT, ["N", None])
    x = helper.make_tensor_value_info("x", TensorProto.FLOAT, ["N", 2 if name.startswith(("scaled", "compared")) else 1])
    opsets = [helper.make_opsetid("", 20), helper.make_opsetid("ai.onnx.ml", 1)]
    model = helper.make_model(helper.make_graph(graph.nodes, name, [x], [y], graph.constants), opset_imports=opsets, ir_version=9)
    checker.check_model(model)
    save(model, Path(__file__).with_name(f"{name}.onnx"))
