"""The fast path on a CPU: models converted once to int8, and run by ONNX Runtime without torch.

Rounding to int8 magnifies a difference in the last bit, so every step here gives a row the same bits in any batch.
"""


class Unsupported(Exception):
    """A model or an adapter that only the float32 path can run."""
