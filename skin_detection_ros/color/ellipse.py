"""The fixed skin ellipse in the CbCr plane."""

import numpy as np

CENTER_CB, CENTER_CR = 113.0, 155.6  # the paper prints Cb 133, which is not a skin color
SEMI_AXES = (23.4, 15.2)
TILT = np.radians(-43.0)  # from +Cb toward -Cr
REFERENCE_LUMA = 150.0
_LUMA = np.array([0.114, 0.587, 0.299])


def inside_ellipse(bgr: np.ndarray) -> np.ndarray:
    """Colors (n, 3) to booleans (n,)."""
    luma = bgr @ _LUMA
    cb = 0.564 * (bgr[:, 0] - luma) + 128 - CENTER_CB
    cr = 0.713 * (bgr[:, 2] - luma) + 128 - CENTER_CR
    along = np.cos(TILT) * cb + np.sin(TILT) * cr
    across = np.cos(TILT) * cr - np.sin(TILT) * cb
    return (along / SEMI_AXES[0]) ** 2 + (across / SEMI_AXES[1]) ** 2 <= 1


def at_reference_luma(bgr: np.ndarray) -> np.ndarray:
    """Colors (n, 3) scaled to one brightness.

    Cb and Cr shrink toward gray with brightness, so dark skin falls outside the ellipse unless it
    is scaled first.
    """
    return bgr * (REFERENCE_LUMA / np.maximum(bgr @ _LUMA, 1.0))[:, None]
