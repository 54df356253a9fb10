"""Tone mapping of PQ (HDR10) video, which looks flat and gray if it is read as sRGB."""

import cv2
import numpy as np

PQ = 16  # FFmpeg's AVCOL_TRC_SMPTE2084
_WHITE = 203.0  # nits of diffuse white, from ITU-R BT.2408
_POWER = np.linspace(0, 1, 256) ** (32 / 2523)  # the constants are those of SMPTE ST 2084
_NITS = 1e4 * (np.maximum(_POWER - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * _POWER)) ** (
    8192 / 1305
)
_TO_LINEAR = (_NITS / _WHITE).astype(np.float32)
# BT.2020 to BT.709 primaries, from ITU-R BT.2087, in the order B, G, R.
_TO_709 = np.array(
    [[1.1187, -0.1006, -0.0182], [-0.0083, 1.1329, -0.1246], [-0.0728, -0.5876, 1.6605]]
)
_KNEE = 0.6  # linear light above this is compressed, so that highlights keep their detail


def pq_to_srgb(bgr: np.ndarray) -> np.ndarray:
    linear = np.maximum(cv2.transform(cv2.LUT(bgr, _TO_LINEAR), _TO_709), 0)
    excess = np.maximum(linear - _KNEE, 0)
    linear -= excess * excess / (excess + (1 - _KNEE))
    return cv2.convertScaleAbs(cv2.pow(linear, 1 / 2.2), alpha=255)
