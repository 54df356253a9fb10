"""Image quality checks: too dark, overexposed, featureless, half decoded or gray."""

import cv2
import numpy as np

from ..result import Status, Verdict
from ..runtime.jit import kernel

_BLIND_LEVEL, _POOR_LEVEL = 16, 32  # nearly all of the image is darker than this
_CLIPPED = 248
_BLIND_DETAIL, _POOR_DETAIL = 3, 5  # the strongest edges are weaker than this
_HIDDEN_SHARE = 0.7
_MIN_COLOR = 2  # levels; a mono or infrared camera may send gray as RGB


def judge(small: np.ndarray, needs_color: bool) -> Verdict:
    """`small` is a thumbnail, in which sensor noise has mostly averaged out."""
    gray = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
    darker = _cumulative(gray)
    if darker[_BLIND_LEVEL] > 0.995:
        return Verdict(Status.BLIND, "the image is black; check the lens cap and the light")
    if darker[_CLIPPED] < 0.02:
        return Verdict(Status.BLIND, "the image is washed out; lower the exposure")
    # A covered lens shows only smooth shading, which this band-pass removes along with noise.
    fine = cv2.GaussianBlur(gray, (3, 3), 0)
    weaker = _cumulative(cv2.absdiff(fine, cv2.blur(fine, (7, 7), borderType=cv2.BORDER_REPLICATE)))
    if weaker[_BLIND_DETAIL - 1] > 0.997:
        return Verdict(Status.BLIND, "the image has no detail; the lens may be covered")
    if _is_half_decoded(small):
        return Verdict(Status.DEGRADED, "the frame is garbled or half decoded; check the cable")
    if darker[_POOR_LEVEL] > 0.98:
        return Verdict(Status.DEGRADED, "the image is too dark to trust; add light")
    if darker[_BLIND_LEVEL] > _HIDDEN_SHARE:
        return Verdict(Status.DEGRADED, "most of the image is black; it may be partly covered")
    if darker[_CLIPPED] < 1 - _HIDDEN_SHARE:
        return Verdict(Status.DEGRADED, "most of the image is washed out; lower the exposure")
    if weaker[_POOR_DETAIL - 1] > 0.997:
        return Verdict(Status.DEGRADED, "the image has little detail; check focus and the lens")
    if needs_color and cv2.norm(small, cv2.merge([gray] * 3), cv2.NORM_INF) <= _MIN_COLOR:
        return Verdict(Status.DEGRADED, "the image has no color, and this method sees only color")
    return Verdict(Status.OK)


def _is_half_decoded(small: np.ndarray) -> bool:
    """A decoder fills missing rows with one exact color: mid gray, or YUV zero."""
    last = small[-max(len(small) // 30, 2) :]
    blue, green, red = last[0, 0].tolist()
    is_filler = blue == green == red == 128 or (blue == red == 0 and green > 100)
    return is_filler and bool((last == last[0, 0]).all())


@kernel
def _cumulative(gray: np.ndarray) -> np.ndarray:
    """The share of pixels at or below each level."""
    counts = np.zeros(256)
    for level in gray.reshape(-1):
        counts[level] += 1
    return counts.cumsum() / gray.size
