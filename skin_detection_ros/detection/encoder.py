"""DINOv2-small, frozen: an image in, a feature vector for each 14x14 patch and for the whole."""

from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np
from safetensors import safe_open

from ..runtime.litert import Graph, Network, Tensor

PATCH, WIDTH = 14, 384
_BLOCKS, _HEADS, _TRAINED_GRID = 12, 6, 37
_MEAN, _DEVIATION = np.array([123.675, 116.28, 103.53]), np.array([58.395, 57.12, 57.375])  # RGB
Dense = tuple[np.ndarray, np.ndarray, np.ndarray]  # int8 weights, bias, and the rows' scales


class EncoderWeights:
    """Gains, offsets and the input's normalization are folded into the matrices next to them."""

    def __init__(self, path: Path) -> None:
        with safe_open(path, "numpy") as file:
            get = file.get_tensor
            self.blocks = [_block(get, f"encoder.layer.{n}.") for n in range(_BLOCKS)]
            name = "embeddings.patch_embeddings.projection"
            weights = get(f"{name}.weight").transpose(0, 2, 3, 1) / _DEVIATION
            self.patch_bias = get(f"{name}.bias") - (weights @ _MEAN).sum(axis=(1, 2))
            self.patch_weights = weights[..., ::-1].reshape(WIDTH, -1).astype(np.float32)
            self._positions = get("embeddings.position_embeddings")[0]
            self._first = get("embeddings.cls_token")[0] + self._positions[:1]

    def offsets(self, grid: int) -> np.ndarray:
        """Position embeddings plus bias (1 + grid**2, WIDTH). The first row is the class token."""
        positions = self._positions[1:].reshape(_TRAINED_GRID, _TRAINED_GRID, WIDTH)
        planes = [
            cv2.resize(part, (grid, grid), interpolation=cv2.INTER_CUBIC)
            for part in np.dsplit(positions, WIDTH // 4)
        ]
        return np.vstack([self._first, np.dstack(planes).reshape(-1, WIDTH) + self.patch_bias])


def _block(get: Callable[[str], np.ndarray], prefix: str) -> dict[str, Dense]:
    def dense(name: str, norm: str = "", gain: np.ndarray | float = 1.0) -> Dense:
        weights, bias = get(f"{prefix}{name}.weight"), get(f"{prefix}{name}.bias")
        if norm:
            bias = bias + weights @ get(f"{prefix}{norm}.bias")
            weights *= get(f"{prefix}{norm}.weight")
        scales = np.maximum(weights.max(axis=1), -weights.min(axis=1)) / 127 + np.float32(1e-12)
        weights *= (np.sign(gain) / scales).astype(np.float32)[:, None]
        scales = (scales * np.abs(gain) + 1e-20).astype(np.float32)
        return np.rint(weights, out=weights).astype(np.int8), bias * gain, scales

    return {
        "query": dense("attention.attention.query", "norm1", (WIDTH / _HEADS) ** -0.5),
        "key": dense("attention.attention.key", "norm1"),
        "value": dense("attention.attention.value", "norm1"),
        "mix": dense("attention.output.dense", gain=get(f"{prefix}layer_scale1.lambda1")),
        "expand": dense("mlp.fc1", "norm2"),
        "reduce": dense("mlp.fc2", gain=get(f"{prefix}layer_scale2.lambda1")),
    }


def _transform(graph: Graph, x: Tensor, block: dict[str, Dense]) -> Tensor:
    def heads(name: str) -> Tensor:
        split = graph.reshape(graph.dense(normal, *block[name]), 1, tokens, _HEADS, WIDTH // _HEADS)
        return graph.transpose(split, 0, 2, 1, 3)

    normal, tokens = graph.standardize(x), x.shape[1]
    attention = graph.softmax(graph.multiply(heads("query"), heads("key"), transposed=True))
    mixed = graph.transpose(graph.multiply(attention, heads("value")), 0, 2, 1, 3)
    x = graph.add(x, graph.dense(graph.reshape(mixed, *x.shape), *block["mix"]))
    hidden = graph.gelu(graph.dense(graph.standardize(x), *block["expand"]))
    return graph.add(x, graph.dense(hidden, *block["reduce"]))


class Encoder:
    """Encodes square BGR images of `grid` x `grid` patches, in `stages` of equal cost."""

    def __init__(self, weights: EncoderWeights, grid: int, stages: int = 1) -> None:
        self.grid, self.side = grid, grid * PATCH
        self._stages = [self._stage(weights, part) for part in np.split(np.arange(_BLOCKS), stages)]

    def _stage(self, weights: EncoderWeights, blocks: np.ndarray) -> Network:
        graph = Graph(1 + self.grid**2, WIDTH if blocks[0] else 3 * PATCH**2)
        x = graph.input
        if not blocks[0]:
            x = graph.dense(x, weights.patch_weights, np.zeros(WIDTH))
            x = graph.add(x, weights.offsets(self.grid))
        for index in blocks:
            x = _transform(graph, x, weights.blocks[index])
        return graph.compile(x, graph.standardize(x))

    def steps(self, bgr: np.ndarray) -> Iterator[np.ndarray]:
        """Run one stage per iteration, and yield its normalized tokens (1 + grid**2, WIDTH)."""
        patches = bgr.reshape(self.grid, PATCH, self.grid, -1).swapaxes(1, 2)
        x = np.pad(patches.reshape(self.grid**2, -1), ((1, 0), (0, 0)))
        for stage in self._stages:
            x, tokens = stage(x)
            yield tokens
