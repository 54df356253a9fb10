"""A small U-Net that gives a hand's rough outline from its crop and its skeleton.

It knows where the wrist ends and that a held part is not hand, which color can't. It was also
shown the detector's false alarms, so an empty outline is a second opinion on a sighting.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ..geometry import skeleton
from ..geometry.detection import SIDE
from ..runtime.layers import convolve, relu

WEIGHTS = Path(__file__).parents[1] / "models" / "outline.npz"


def features(sample: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The input (SIDE, SIDE, 8) for a BGR sample and the landmarks in it."""
    size = skeleton.palm_length(points)
    bones = skeleton.draw(np.zeros((SIDE, SIDE), np.uint8), points, 1)
    distance = cv2.distanceTransform(~bones, cv2.DIST_L2, 3) * np.float32(1 / size)
    color = sample.astype(np.float32)
    typical = np.median(color[bones > 0], axis=0) if bones.any() else np.zeros(3, np.float32)
    # Color relative to the hand's own makes the network blind to skin tone, glove and exposure.
    blue, green, red = cv2.split(np.log(color + 12) - np.log(typical + 12))
    luma, warm, tint = (blue + green + red) / 3, 3 * (red - blue), 3 * (red + blue - 2 * green)
    rows = np.arange(SIDE, dtype=np.float32)[:, None].repeat(SIDE, axis=1)
    past_wrist = np.clip(
        (rows - np.float32(points[skeleton.WRIST, 1])) * np.float32(3 / size), -1, 1
    )
    alike = np.exp(-2 * (warm * warm + tint * tint) - luma * luma)
    near = np.exp(-5 * distance)
    return cv2.merge(
        [1.5 * luma, warm, tint, alike, near, distance, past_wrist, bones / np.float32(255)]
    )


def forward(x: Any, layer: Callable[..., Any], double: Callable[[Any], Any]) -> Any:
    """The graph, written once for NumPy and for training.

    `layer(name, x, channels, side, stride)` is a convolution, with a ReLU unless it is `out`.
    """
    x64 = layer("down64", x, 12, 3, 1)
    x32 = layer("down32", x64, 20, 3, 2)
    x16 = layer("mix16", layer("down16", x32, 32, 3, 2), 32, 3, 1)
    x8 = layer("mix8", layer("down8", x16, 48, 3, 2), 48, 3, 1)
    x4 = layer("mix4", layer("down4", x8, 48, 3, 2), 48, 3, 1)
    x8 = layer("up8", x8 + double(x4), 32, 3, 1)
    x16 = layer("up16", x16 + double(x8), 20, 3, 1)
    x32 = layer("up32", x32 + double(x16), 12, 3, 1)
    return layer("out", layer("up64", x64 + double(x32), 8, 1, 1), 1, 1, 1)


class OutlineNetwork:
    def __init__(self, path: Path = WEIGHTS) -> None:
        with np.load(path) as arrays:
            self._arrays = {name: arrays[name].astype(np.float32) for name in arrays}

    def __call__(self, sample: np.ndarray, points: np.ndarray) -> np.ndarray:
        """The log odds (SIDE, SIDE) of hand, for a sample of `skeleton.outline_crop`."""
        x = features(sample, points)
        return forward(x, self._layer, lambda x: cv2.resize(x, None, fx=2, fy=2))[..., 0]

    def _layer(self, name: str, x: np.ndarray, channels: int, side: int, stride: int) -> np.ndarray:
        x = convolve(x, self._arrays[name], self._arrays[f"{name}_bias"], stride, side // 2)
        return x if name == "out" else relu(x)
