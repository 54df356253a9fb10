"""The follower's graph: the body of MediaPipe's palm detector, with heads of our own.

It is written once, for LiteRT and for training. Layers are numbered in the order of their use.
"""

from collections.abc import Iterator, Mapping
from typing import Any, Protocol

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from ..runtime.litert import Graph, Network, Tensor

CELL_STRIDE, MASK_STRIDE = 8, 2  # stride of each output, in input pixels
# Output channels. Offsets are in cells, and SIZE is log(hand size / USUAL_SIZE).
CENTER, OFFSET, SIZE, DIRECTION = 0, slice(1, 3), 3, slice(4, 6)
USUAL_SIZE = 44.0  # input pixels
# Convolutions and PReLUs down to stride 4, which keep MediaPipe's weights.
FROZEN_LAYERS = 23


class Layers(Protocol):
    def convolve(self, x: Any, channels: int, side: int = 1, stride: int = 1) -> Any:
        """With 0 `channels` it is depthwise."""

    def prelu(self, x: Any) -> Any: ...
    def add(self, a: Any, b: Any) -> Any: ...
    def pool(self, x: Any, channels: int) -> Any: ...
    def double(self, x: Any) -> Any: ...


def forward(x: Any, layers: Layers) -> tuple[Any, Any]:
    """Map RGB in [0, 1], with sides divisible by 32, to the detection grid and the mask logits."""

    def blocks(x: Any, channels: int, count: int, halve: bool = False, side: int = 5) -> Any:
        for index in range(count):
            stride = 2 if halve and not index else 1
            branch = layers.convolve(layers.convolve(x, 0, side, stride), channels)
            x = layers.prelu(layers.add(layers.pool(x, channels) if stride == 2 else x, branch))
        return x

    def up(x: Any, channels: int) -> Any:
        return layers.prelu(layers.double(layers.convolve(x, channels)))

    x2 = blocks(layers.prelu(layers.convolve(x, 32, 5, 2)), 32, 3)
    x4 = blocks(x2, 64, 4, halve=True)
    x8 = blocks(x4, 128, 4, halve=True)
    x16 = blocks(x8, 256, 4, halve=True)
    x32 = blocks(x16, 256, 4, halve=True)
    x16 = blocks(layers.add(x16, up(x32, 256)), 256, 2)
    x8 = blocks(layers.add(x8, up(x16, 128)), 128, 2)

    cells = layers.convolve(blocks(x8, 128, 1, side=3), 6)
    x4 = blocks(layers.add(layers.convolve(x4, 32), up(x8, 32)), 32, 2, side=3)
    x2 = layers.prelu(layers.add(layers.convolve(x2, 8), up(x4, 8)))
    return cells, layers.convolve(blocks(x2, 8, 1, side=3), 1)


def palm_layers(palm_model: bytes) -> list[list[np.ndarray]]:
    """The arrays of each layer in the body of MediaPipe's palm detector."""
    model = schema.Model.GetRootAs(palm_model)
    graph, kinds = model.Subgraphs(0), schema.BuiltinOperator
    halves, layers = {}, []
    for operator in map(graph.Operators, range(graph.OperatorsLength())):
        kind = model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode()
        if kind == kinds.DEQUANTIZE:
            tensor = graph.Tensors(operator.Inputs(0))
            values = model.Buffers(tensor.Buffer()).DataAsNumpy().view(np.float16)
            halves[operator.Outputs(0)] = values.reshape(tensor.ShapeAsNumpy())
        elif kind in (kinds.CONV_2D, kinds.DEPTHWISE_CONV_2D, kinds.PRELU):
            arrays = [halves[index].astype(np.float32) for index in operator.InputsAsNumpy()[1:]]
            if arrays[-1].shape[-1] in (32, 64, 128, 256):  # the others are its heads
                layers.append(arrays)
    return layers


class _LiteRtLayers:
    def __init__(self, graph: Graph, arrays: Iterator[list[np.ndarray]]) -> None:
        self._graph, self._arrays = graph, arrays
        self.add, self.double = graph.add, graph.double

    def convolve(self, x: Tensor, channels: int, side: int = 1, stride: int = 1) -> Tensor:
        weights, bias = next(self._arrays)
        return self._graph.convolve(x, weights, bias, stride)

    def prelu(self, x: Tensor) -> Tensor:
        return self._graph.prelu(x, next(self._arrays)[0])

    def pool(self, x: Tensor, channels: int) -> Tensor:
        x = self._graph.pool(x)
        return x if x.shape[3] == channels else self._graph.widen(x, channels)


def follower_layers(palm_model: bytes, trained: Mapping[str, np.ndarray]) -> list[list[np.ndarray]]:
    """The frozen layers, then the trained ones, whose arrays are named LAYER_0 and LAYER_1."""
    layers = palm_layers(palm_model)[:FROZEN_LAYERS]
    while names := [name for n in (0, 1) if (name := f"{len(layers)}_{n}") in trained]:
        layers.append([trained[name].astype(np.float32) for name in names])
    return layers


def compile_follower(layers: list[list[np.ndarray]], side: int) -> Network:
    graph = Graph(side, side, 3)
    return graph.compile(*forward(graph.input, _LiteRtLayers(graph, iter(layers))))
