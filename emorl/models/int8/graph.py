"""Writing an ONNX graph, one operator a call."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's own operators
Value = str | np.ndarray | np.generic  # a name in the graph, or a constant


class Graph:
    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._inputs: dict[str, Any] = {}
        self._outputs: list[Any] = []

    def input(self, name: str, dtype: Any = np.float32) -> str:
        self._inputs[name] = helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), None)
        return name

    def output(self, name: str, value: str) -> str:
        """Returns the latest operator's result from the graph, under `name`."""
        assert self._nodes[-1].output == [value]
        self._nodes[-1].output[0] = name  # an Identity would copy it
        self._outputs.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None))
        return name

    def __call__(self, kind: str, *inputs: Value, **attributes: Any) -> str:
        name = f"{kind}{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, [self._named(value) for value in inputs], [name], **attributes))
        return name

    def cast(self, value: str, dtype: Any) -> str:
        return self("Cast", value, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def reshape(self, value: str, *shape: int) -> str:
        return self("Reshape", value, np.array(shape))

    def save(self, path: Path) -> None:
        graph = helper.make_graph(self._nodes, path.stem, list(self._inputs.values()), self._outputs, self._constants)
        versions = [helper.make_opsetid("", 21), helper.make_opsetid(RUNTIME, 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=10)
        # Beside the graph, the weights are mapped into memory instead of parsed.
        onnx.save_model(model, path, save_as_external_data=True, location=f"{path.stem}.weights", size_threshold=65536)

    def _named(self, value: Value) -> str:
        if isinstance(value, str):
            return value
        self._constants.append(numpy_helper.from_array(np.asarray(value), f"constant{len(self._constants)}"))
        return self._constants[-1].name
