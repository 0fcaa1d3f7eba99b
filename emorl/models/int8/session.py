"""Running a graph."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from emorl.models.backend import core_count

_this_thread = threading.local()


def side_by_side[Item, Result](function: Callable[[Item], Result], batches: Sequence[Item]) -> Iterator[Result]:
    """`map`, with a batch on each core: sharing a batch leaves cores idle during its many small operators."""
    if 2 * len(batches) <= core_count():
        yield from map(function, batches)
        return
    with ThreadPoolExecutor(core_count(), initializer=setattr, initargs=(_this_thread, "cores", 1)) as pool:
        yield from pool.map(function, batches)


class Session:
    """Runs on every core or, under `side_by_side`, on its thread's one."""

    def __init__(self, path: Callable[[], Path]) -> None:
        self._path, self._lock = path, threading.Lock()
        self._by_cores: dict[int, Any] = {}

    def __call__(self, inputs: Mapping[str, np.ndarray]) -> list[np.ndarray]:
        """Every output. Inputs that this graph does not have are left out."""
        session = self._session()
        return session.run(None, {node.name: inputs[node.name] for node in session.get_inputs()})

    def binding(self) -> Binding:
        return Binding(self._session())

    def _session(self) -> Any:
        cores = getattr(_this_thread, "cores", core_count())
        with self._lock:
            if cores not in self._by_cores:
                options = onnxruntime.SessionOptions()
                options.intra_op_num_threads, options.log_severity_level = cores, 3
                # The graph is written as it should run, and planning memory pays only when shapes repeat.
                options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
                options.enable_mem_pattern = False
                # Idle threads would otherwise spin while another session, or torch, needs the cores.
                options.add_session_config_entry("session.force_spinning_stop", "1")
                self._by_cores[cores] = onnxruntime.InferenceSession(self._path(), options, ["CPUExecutionProvider"])
        return self._by_cores[cores]


class Binding:
    """Inputs that stay from one run to the next, and outputs that are written into the caller's arrays."""

    def __init__(self, session: Any) -> None:
        self._session, self._binding = session, session.io_binding()
        self._inputs = {node.name for node in session.get_inputs()}
        self._arrays: dict[str, np.ndarray] = {}  # the runtime holds only their addresses

    def give(self, inputs: Mapping[str, np.ndarray]) -> None:
        for name in self._inputs.intersection(inputs):
            self._arrays[name] = np.ascontiguousarray(inputs[name])
            self._binding.bind_cpu_input(name, self._arrays[name])

    def write_into(self, name: str, array: np.ndarray) -> None:
        self._arrays[name] = array
        self._binding.bind_output(name, "cpu", 0, np.float32, array.shape, array.ctypes.data)

    def run(self) -> None:
        self._session.run_with_iobinding(self._binding)
