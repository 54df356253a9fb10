"""The paper's 12-layer network, on a smaller image and with a stride of 2 in its 5x5 layer."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import cv2
import numpy as np

from ..io.archive import checked
from ..runtime.litert import Graph, Network, Tensor

SIZE = (64, 48)
_CONVOLUTIONS = ((1, 1), (5, 2), (3, 1), (3, 1), (3, 1), (3, 1))  # side and stride; 32 filters each
_POOL_AFTER = (2, 4)


def shrink(picture: np.ndarray) -> np.ndarray:
    """An edge image as the network's input (48, 64, 1)."""
    return cv2.resize(picture, SIZE, interpolation=cv2.INTER_AREA)[..., None] / np.float32(255)


def forward(
    x: Any, convolution: Callable[..., Any], pool: Callable[[Any], Any], dense: Callable[..., Any]
) -> Any:
    """The graph, written once for LiteRT and for training, which drops out before each `dense`."""
    for index, (side, stride) in enumerate(_CONVOLUTIONS):
        x = convolution(f"convolution{index}", x, 32, side, stride)
        if index in _POOL_AFTER:
            x = pool(x)
    return dense("out", dense("hidden", x))


def compile_network(arrays: Mapping[str, np.ndarray]) -> Network:
    """Convolutions are stored as (side, side, in, out), and dense layers as (in, out)."""
    graph = Graph(*SIZE[::-1], 1)

    def convolution(name: str, x: Tensor, channels: int, side: int, stride: int) -> Tensor:
        stored = {name: (side, side, x.shape[3], channels), f"{name}_bias": (channels,)}
        weights, bias = checked(arrays, "", **stored)
        return graph.relu(graph.convolve(x, weights.transpose(3, 0, 1, 2), bias, stride, pad=False))

    def dense(name: str, x: Tensor) -> Tensor:
        inputs = math.prod(x.shape)
        weights, bias = checked(arrays, "", **{name: (inputs, "n"), f"{name}_bias": ("n",)})
        x = graph.dense(graph.reshape(x, 1, inputs), weights.T, bias)
        return x if name == "out" else graph.relu(x)

    return graph.compile(forward(graph.input, convolution, graph.pool, dense))
