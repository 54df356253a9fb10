"""Mapping an image to white light by a diagonal in LMS."""

import numpy as np

from ...runtime.jit import kernel

_LEVELS = np.arange(256) / 255
TO_LINEAR = np.where(_LEVELS < 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)
TO_LINEAR = TO_LINEAR.astype(np.float32)
# Linear levels are counted in steps from -8 to 8, so that the way back to sRGB also clips them.
_WHITE, _FIELD, _FRACTION = 1 << 13, 21, 4
_TO_SRGB = np.interp(np.arange(-8, 8, 1 / _WHITE), TO_LINEAR, 255 * _LEVELS)
_TO_SRGB = np.rint(_TO_SRGB).astype(np.uint8)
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
    """A matrix on linear BGR, applied to an sRGB image."""
    # Each of an output's three terms carries a third of the offset to 0, and of the rounding.
    terms = np.clip(matrix.T[:, None, :] * TO_LINEAR[:, None], -2.6, 2.6) + 8 / 3
    steps = np.rint((terms * _WHITE + 1 / 6) * 2**_FRACTION).astype(np.int64)
    return _apply(bgr, (steps << _FIELD * np.arange(3)).sum(axis=2), _TO_SRGB)


@kernel
def _apply(bgr: np.ndarray, shares: np.ndarray, to_srgb: np.ndarray) -> np.ndarray:
    """`shares` (3, 256) has each input level's contribution to the three outputs, in bit fields."""
    result = np.empty_like(bgr)
    flat, out = bgr.reshape(-1), result.reshape(-1)
    for i in range(flat.size // 3):
        linear = shares[0, flat[3 * i]] + shares[1, flat[3 * i + 1]] + shares[2, flat[3 * i + 2]]
        for c in range(3):
            out[3 * i + c] = to_srgb[linear >> _FIELD * c + _FRACTION & 0x1FFFF]
    return result
