"""The best rate at which this machine multiplies large matrices."""

from functools import partial

import numpy as np
import torch
from common import timed

from emorl.models.int8.graph import RUNTIME, Graph
from emorl.models.int8.session import Session

ROWS, INPUTS, OUTPUTS = 1024, 768, 3072


def _rate(multiply):
    return 2 * ROWS * INPUTS * OUTPUTS / min(timed(multiply)[1] for _ in range(20))


def _in_onnx_runtime(path, dtype, operator, weight, *scales, **attributes):
    graph = Graph()
    graph.output("y", graph(operator, graph.input("x", dtype), weight, *scales, **attributes))
    graph.save(path)
    return _rate(partial(Session(lambda: path), {"x": np.ones((ROWS, INPUTS), dtype)}))


def matmul_rates(folder):
    weight, one = np.ones((INPUTS, OUTPUTS), np.float32), np.float32(1)
    int8 = "MatMulIntegerToFloat", weight.astype(np.int8), one, one
    with_torch = _rate(
        partial(torch.mm, torch.ones(ROWS, INPUTS), torch.tensor(weight), out=torch.empty(ROWS, OUTPUTS))
    )
    path = folder / "matmul.onnx"
    rates = {"float32": max(with_torch, _in_onnx_runtime(path, np.float32, "MatMul", weight))}
    path.with_suffix(".weights").unlink()
    rates["int8"] = _in_onnx_runtime(path, np.uint8, *int8, domain=RUNTIME)
    path.with_suffix(".weights").unlink()
    return rates
