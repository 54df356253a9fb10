"""The paper's 12-layer network, on a smaller picture and with a stride of 2 in its 5x5 layer."""

from collections.abc import Callable, Mapping
from typing import Any

import cv2
import numpy as np

from ..runtime.layers import convolve, relu

SIZE = (64, 48)
_CONVOLUTIONS = ((1, 1), (5, 2), (3, 1), (3, 1), (3, 1), (3, 1))  # side and stride; 32 filters each
_POOL_AFTER = (2, 4)


def shrink(picture: np.ndarray) -> np.ndarray:
    """An edge picture as the network's input (48, 64, 1)."""
    return cv2.resize(picture, SIZE, interpolation=cv2.INTER_AREA)[..., None] / np.float32(255)


def forward(
    x: Any, convolution: Callable[..., Any], pool: Callable[[Any], Any], dense: Callable[..., Any]
) -> Any:
    """The graph, written once for NumPy and for training, which drops out before each `dense`."""
    for index, (side, stride) in enumerate(_CONVOLUTIONS):
        x = convolution(f"convolution{index}", x, 32, side, stride)
        if index in _POOL_AFTER:
            x = pool(x)
    return dense("out", dense("hidden", x))


def logits(arrays: Mapping[str, np.ndarray], x: np.ndarray) -> np.ndarray:
    def convolution(name: str, x: np.ndarray, channels: int, side: int, stride: int) -> np.ndarray:
        return relu(convolve(x, arrays[name], arrays[f"{name}_bias"], stride))

    def pool(x: np.ndarray) -> np.ndarray:
        return np.maximum(
            np.maximum(x[::2, ::2], x[1::2, ::2]), np.maximum(x[::2, 1::2], x[1::2, 1::2])
        )

    def dense(name: str, x: np.ndarray) -> np.ndarray:
        x = x.ravel() @ arrays[name] + arrays[f"{name}_bias"]
        return x if name == "out" else relu(x)

    return forward(x, convolution, pool, dense)
