"""Mapping a picture to white light by a diagonal in LMS."""

import numpy as np

from ..jit import kernel

_LEVELS = np.arange(256) / 255
TO_LINEAR = np.where(_LEVELS < 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)
TO_LINEAR = TO_LINEAR.astype(np.float32)
_STEPS = 8191
_TO_SRGB = np.rint(np.interp(np.arange(_STEPS + 1) / _STEPS, TO_LINEAR, 255 * _LEVELS)).astype(
    np.uint8
)
_TO_XYZ = np.array([[0.1805, 0.3576, 0.4124], [0.0722, 0.7152, 0.2126], [0.9505, 0.1192, 0.0193]])
_BRADFORD = np.array(
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
)
_TO_LMS = _BRADFORD @ _TO_XYZ


def whitening(light: np.ndarray) -> np.ndarray:
    """The matrix on linear BGR that turns this light white and keeps its luminance."""
    gains = _TO_LMS.sum(axis=1) * (_TO_XYZ[1] @ light) / (_TO_LMS @ light)
    return np.linalg.solve(_TO_LMS, gains[:, None] * _TO_LMS)


def apply_linear(bgr: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """A matrix on linear BGR, applied to an sRGB picture."""
    shares = np.rint(16 * _STEPS * matrix.T[:, None, :] * TO_LINEAR[:, None]).astype(np.int32)
    return _apply(bgr, np.ascontiguousarray(shares), _TO_SRGB)


@kernel
def _apply(bgr: np.ndarray, shares: np.ndarray, to_srgb: np.ndarray) -> np.ndarray:
    """`shares` (3, 256, 3) is what each level of each channel adds to each output, in 16ths."""
    result = np.empty_like(bgr)
    flat, out = bgr.reshape(-1), result.reshape(-1)
    for i in range(flat.size // 3):
        blue, green, red = flat[3 * i], flat[3 * i + 1], flat[3 * i + 2]
        for c in range(3):
            linear = shares[0, blue, c] + shares[1, green, c] + shares[2, red, c] + 8 >> 4
            out[3 * i + c] = to_srgb[np.uint64(min(max(linear, 0), _STEPS))]
    return result
