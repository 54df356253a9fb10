"""The layers that the package's own small networks run on. Pictures are float32 (h, w, c)."""

import numpy as np
from numpy.lib.stride_tricks import as_strided


def convolve(
    x: np.ndarray, weights: np.ndarray, bias: np.ndarray, stride: int = 1, pad: int = 0
) -> np.ndarray:
    """`weights` is (side, side, channels in, channels out)."""
    side, _, channels, _ = weights.shape
    padded = np.zeros((x.shape[0] + 2 * pad, x.shape[1] + 2 * pad, channels), np.float32)
    padded[pad : pad + x.shape[0], pad : pad + x.shape[1]] = x
    height, width = ((n - side) // stride + 1 for n in padded.shape[:2])
    row, pixel, value = padded.strides
    patches = as_strided(
        padded, (height, width, side, side * channels), (stride * row, stride * pixel, row, value)
    )
    out = patches.reshape(height * width, -1) @ weights.reshape(-1, len(bias))
    out += bias
    return out.reshape(height, width, -1)


def relu(x: np.ndarray) -> np.ndarray:
    return np.maximum(x, 0, out=x)
