"""The verifier: a small head on a frozen DINOv2 encoder, which classifies a box as hand or not."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from ..geometry.crops import Crop
from ..io.archive import SHIPPED, Arrays
from ..runtime.litert import Graph, Network, Tensor
from .encoder import WIDTH, Encoder, EncoderWeights
from .heat_map import HeatMap

GRID, STAGES = 7, 4  # patches per side, and the number of stages in which a crop is encoded
SURVEY_GRID, SURVEY_STAGES = 11, 12  # the same for the whole image
CONTEXT = 1.7  # the crop is this many times the hand's size
_PATCH_BIAS = 1.0  # a hand fills about a quarter of the middle patches, or more
_RING = np.abs(np.indices((GRID, GRID)) - GRID // 2).max(axis=0).ravel().clip(1)
# Rows that average the tokens of the middle nine patches, of the ring around those, and of the rim.
RINGS = np.array([np.r_[0, (n == _RING) / np.sum(n == _RING)] for n in (1, 2, 3)], np.float32)


class Verification(NamedTuple):
    logit: float  # log odds that the box is around a hand
    appearance: np.ndarray  # (WIDTH,), of unit length: what the middle of the box looks like


def head(tokens: Any, dense: Callable[..., Any], rings: Callable[[Any], Any] | None) -> list[Any]:
    """The logits that each token is of a hand and, given `rings`, that the box holds one.

    It is written once, for LiteRT and for training. `dense(name, x, width, has_relu)` is a layer.
    """
    features = dense("tokens", tokens, 64, True)
    outputs = [dense("patches", features, 1, False)]
    if rings:
        outputs.append(dense("box", dense("rings", rings(features), 64, True), 1, False))
    return outputs


class Verifier:
    def __init__(self, weights: EncoderWeights, path: Path = SHIPPED / "verifier.npz") -> None:
        self._encoder = Encoder(weights, GRID, STAGES)
        self._surveyor = Encoder(weights, SURVEY_GRID, SURVEY_STAGES)
        with np.load(path) as arrays:
            self._head, self._survey_head = _compile(arrays, GRID), _compile(arrays, SURVEY_GRID)

    def steps(self, bgr: np.ndarray, box: Crop) -> Iterator[Verification | None]:
        """Run in STAGES steps, which may be spread over frames. The last yields the result."""
        crop = Crop(box.x, box.y, CONTEXT * box.size).network_input(bgr, self._encoder.side)
        for stage, tokens in enumerate(self._encoder.steps(crop), 1):
            yield self._verification(tokens) if stage == STAGES else None

    def __call__(self, bgr: np.ndarray, box: Crop) -> Verification:
        return next(filter(None, self.steps(bgr, box)))

    def survey(self, bgr: np.ndarray) -> Iterator[HeatMap | None]:
        """Classify every patch of the whole image, in SURVEY_STAGES steps.

        This is coarse, but has the arm and body as context, so it finds gloves that a crop misses.
        """
        side = self._surveyor.side
        large = cv2.resize(bgr, (3 * side, 3 * side))
        small = cv2.resize(large, (side, side), interpolation=cv2.INTER_AREA)
        for stage, tokens in enumerate(self._surveyor.steps(small), 1):
            if stage < SURVEY_STAGES:
                yield None
            else:
                patches = _probability(self._survey_head(tokens)[0])[1:]
                yield HeatMap.of(patches.reshape(SURVEY_GRID, SURVEY_GRID), bgr.shape)

    def _verification(self, tokens: np.ndarray) -> Verification:
        """The patch logits are included because they generalize best to new gloves and scenes."""
        patches, whole = self._head(tokens)
        filled = np.clip(RINGS[0] @ _probability(patches), 1e-4, 1 - 1e-4)
        logit = 0.5 * whole.item() + np.log(filled / (1 - filled)) + _PATCH_BIAS
        middle = RINGS[0] @ tokens
        return Verification(float(logit), middle / np.linalg.norm(middle))


def _probability(logits: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(logits.ravel() / 2)) / 2


def _compile(arrays: Arrays, grid: int) -> Network:
    """The head gives the patches' logits, and for a crop the box's too."""
    graph = Graph(1 + grid**2, WIDTH)

    def dense(name: str, x: Tensor, width: int, has_relu: bool) -> Tensor:
        x = graph.dense(x, arrays[name], arrays[f"{name}_bias"])
        return graph.relu(x) if has_relu else x

    def rings(x: Tensor) -> Tensor:
        means = graph.dense(graph.transpose(x, 0, 2, 1), RINGS, np.zeros(len(RINGS)))
        return graph.reshape(means, 1, 1, means.shape[1] * len(RINGS))

    return graph.compile(*head(graph.input, dense, rings if grid == GRID else None))
