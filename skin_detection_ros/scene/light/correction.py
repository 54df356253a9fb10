"""The `illuminant` setting: estimate the light on a thumbnail, smooth it, and correct for it."""

import math
from functools import cache

import cv2
import numpy as np

from ...geometry.stretch import stretched_row, widened
from ...io.archive import SHIPPED, reading
from ...runtime.jit import kernel
from .svr import LightRegressor, chromaticities
from .von_kries import TO_LINEAR, apply_linear, whitening

_STEADY_SECONDS = 1.5  # smoothing time, so that a passing hand does not change the colors
_WAVELET, _LEVELS = "bior3.3", 4  # of a thumbnail: the coarse band is an eighth of the image
_FLATTEN, _MAX_GAIN = 0.6, 2.0


@cache
def shipped_regressor() -> LightRegressor:
    with reading(SHIPPED / "illuminant.npz", "Install the package again.") as arrays:
        return LightRegressor.read(arrays, "illuminant")


def estimate_light(small: np.ndarray) -> np.ndarray:
    return shipped_regressor().estimate(chromaticities(cv2.LUT(small[::2, ::2], TO_LINEAR)))


def uneven_light(small: np.ndarray) -> np.ndarray:
    """The coarse wavelet band of log luminance, less its mean. The detail bands are the scene."""
    import pywt

    log_luma = np.log(cv2.cvtColor(small, cv2.COLOR_BGR2GRAY) + np.float32(8))
    bands, shapes = log_luma, []
    for _ in range(_LEVELS):
        shapes.append(bands.shape)
        bands = pywt.dwt2(bands, _WAVELET)[0]
    for height, width in reversed(shapes):
        bands = pywt.idwt2((bands, (None, None, None)), _WAVELET)[:height, :width]
    return bands - bands.mean()


class Correction:
    def __init__(self) -> None:
        self._estimates: dict[str, np.ndarray] = {}

    def apply(self, kind: str, bgr: np.ndarray, small: np.ndarray, interval: float) -> np.ndarray:
        """`small` is the image's thumbnail."""
        earlier, self._estimates = self._estimates, {}

        def steadied(name: str, estimate: np.ndarray) -> np.ndarray:
            if name in earlier and earlier[name].shape == estimate.shape:
                estimate += (earlier[name] - estimate) * math.exp(-interval / _STEADY_SECONDS)
            self._estimates[name] = estimate
            return estimate

        if kind in ("svr", "both"):
            bgr = apply_linear(bgr, whitening(steadied("light", estimate_light(small))))
        if kind in ("wavelet", "both"):
            gain = np.exp(-_FLATTEN * steadied("uneven", uneven_light(small)))
            gain = cv2.cvtColor(np.clip(gain, 1 / _MAX_GAIN, _MAX_GAIN), cv2.COLOR_GRAY2BGR)
            bgr = _amplify(bgr, widened(gain, bgr.shape[1]))
        return bgr


@kernel
def _amplify(bgr: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """`gains` is `widened` to the image."""
    result, gain = np.empty_like(bgr), np.empty_like(gains[0])
    for y in range(len(bgr)):
        stretched_row(gains, y, len(bgr), gain)
        row, out = bgr[y].reshape(-1), result[y].reshape(-1)
        for x in range(len(row)):
            out[x] = np.int32(min(np.float32(row[x]) * gain[x] + np.float32(0.5), np.float32(255)))
    return result
