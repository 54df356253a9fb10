"""An image of a hand and its arm, drawn from shaded capsules."""

from functools import lru_cache

import cv2
import numpy as np

Color = tuple[int, int, int]  # BGR
# Metres from the middle of the palm, fingers toward -y. The back of a right hand.
LEFT, TOP, RIGHT, BOTTOM = -0.11, -0.15, 0.11, 0.75
WRIST, CUFF = 0.05, 0.13
_FINGERS = (  # knuckle, tip, radius
    ((-0.029, -0.040), (-0.048, -0.124), 0.0098),
    ((-0.008, -0.045), (-0.011, -0.138), 0.0100),
    ((0.012, -0.041), (0.024, -0.127), 0.0094),
    ((0.030, -0.031), (0.056, -0.097), 0.0084),
)
_CAPSULES = (  # two ends and their radii
    *((knuckle, tip, radius * 1.1, radius * 0.8) for knuckle, tip, radius in _FINGERS),
    *(((x * 0.4, 0.04), (x * 0.95, y + 0.006), 0.018, 0.0135) for (x, y), _, _ in _FINGERS),
    ((-0.012, 0.035), (-0.050, 0.000), 0.019, 0.0125),
    ((-0.050, 0.000), (-0.080, -0.044), 0.0125, 0.0095),
    ((0.0, 0.055), (0.0, 0.2), 0.027, 0.035),
    ((0.0, 0.2), (0.0, BOTTOM), 0.035, 0.045),
)


@lru_cache(maxsize=32)
def draw_hand(color: Color, sleeve: Color | None, pixels_per_metre: int) -> np.ndarray:
    """BGRA (h, w, 4) that spans LEFT to RIGHT and TOP to BOTTOM."""
    step = 1 / pixels_per_metre
    x, y = np.meshgrid(
        np.arange(LEFT, RIGHT, step, dtype=np.float32),
        np.arange(TOP, BOTTOM, step, dtype=np.float32),
    )
    squared = np.max([_capsule(x, y, *capsule) for capsule in _CAPSULES], axis=0)
    height = cv2.GaussianBlur(np.sqrt(np.maximum(squared, 0)), (0, 0), 0.002 * pixels_per_metre)
    slope_y, slope_x = np.gradient(np.minimum(height, 0.006 + 0.55 * height), step)
    shade = 0.45 + 0.6 * (1 + 0.2 * slope_x + 0.25 * slope_y) / np.sqrt(1 + slope_x**2 + slope_y**2)
    for knuckle, tip, radius in _FINGERS:
        for along, length, change in (
            (0.42, 0.0014, -0.13),
            (0.7, 0.001, -0.1),
            (0.97, 0.006, 0.2),
        ):
            at_x, at_y = np.add(knuckle, along * np.subtract(tip, knuckle))  # creases and a nail
            reach = ((x - at_x) / (0.6 * radius)) ** 2 + ((y - at_y) / length) ** 2
            shade *= 1 + change * np.exp(-(np.minimum(reach, 8) ** 2))
    bgr = np.where(y[..., None] > CUFF, sleeve or color, color) * shade[..., None]
    alpha = cv2.GaussianBlur((squared > 0).astype("f4"), (3, 3), 0.5)
    return np.clip(np.dstack([bgr, 255 * alpha]), 0, 255).round().astype(np.uint8)


def _capsule(x: np.ndarray, y: np.ndarray, a: tuple, b: tuple, ra: float, rb: float) -> np.ndarray:
    """The squared height of a tapered capsule, negative outside it."""
    dx, dy = b[0] - a[0], b[1] - a[1]
    along = np.clip(((x - a[0]) * dx + (y - a[1]) * dy) / (dx * dx + dy * dy), 0, 1)
    return (
        (ra + (rb - ra) * along) ** 2 - (x - a[0] - along * dx) ** 2 - (y - a[1] - along * dy) ** 2
    )
