"""Color differences from the reference, compensated for exposure, flicker and shadows."""

import cv2
import numpy as np

from ...geometry.regions import Regions
from ...runtime.jit import kernel

# Pixel classes; DARKER and LIGHTER keep the reference's hue.
SAME, DARKER, LIGHTER, HIDDEN, OTHER = 0, 1, 2, 3, 255
# Thresholds: noise in levels, and relative changes of brightness and hue.
_NOISE, _CONTRAST, _HUE = 4.0, 0.045, 0.04
_BLUR = 0.2  # share of the local gradient that is tolerated as misalignment
_SHADOW_TINT = 0.12  # tolerated change of hue in a shadow, relative to its darkening
_DEEPEST_SHADOW = 0.42
# Relative tolerance around the last gain, and the share of pixels needed.
_NEAR_GAIN, _MIN_NEAR = 0.14, 0.2
_MAX_FLICKER = 1.25
_SMOOTH = np.array([1, 2, 3, 2, 1], np.float32) / np.float32(9)  # over rows
_CLIPPED = 240
_HYSTERESIS = 0.75  # thresholds are scaled by this for a pixel that differed in the last frame
_MIN_SHADE = 6  # pixels
_SHARP = 0.62  # an edge is sharp if this share of a 6-pixel step lies in the middle 2
_CLEAR_TEXTURE = 0.015**2  # high-pass energy above that of a shadow's edge in the reference
_TEXTURE, _MIN_TEXTURE = 0.006**2, 0.003  # least high-pass energy per pixel, and per region


@kernel
def exposure(
    now: np.ndarray, before: np.ndarray, last_changed: np.ndarray, last: np.ndarray
) -> np.ndarray:
    """The median gain of each channel (3,) relative to the reference.

    Pixels near the `last` gain are preferred, so that a cover is not mistaken for new light.
    """
    gain, counts = last.copy(), np.empty((2, 3, 1025), np.int32)  # histograms of ratios from 0 to 4
    for _ in range(2):
        counts[:] = 0
        for y in range(0, now.shape[0], 4):
            for x in range(y % 3, now.shape[1], 3):
                is_near = not last_changed[y, x]
                for c in range(3):
                    is_near &= (
                        abs(now[y, x, c] - gain[c] * before[y, x, c]) < _NEAR_GAIN * now[y, x, c]
                    )
                for c in range(3):
                    a, b = now[y, x, c], before[y, x, c]
                    if min(a, b) > 6 and max(a, b) < 250:
                        ratio = min(int(256 * a / b + 0.5), 1024)
                        counts[0, c, ratio] += 1 if last_changed[y, x] else 4
                        counts[1, c, ratio] += 4 * is_near
        chosen = counts[int(counts[1].sum() > _MIN_NEAR * counts[0].sum())]
        for c in range(3):
            total = np.cumsum(chosen[c])
            if total[-1]:
                gain[c] = max(np.searchsorted(total, total[-1] / 2), 16) / 256
        if np.abs(gain / last - 1).max() < 0.02:
            break
    return gain


@kernel
def flicker(ratio: np.ndarray, last_changed: np.ndarray) -> np.ndarray:
    """The gain of each row (h,), from the log ratio of luma. Flicker bands span whole rows."""
    gains, values = np.ones(len(ratio), np.float32), np.empty(ratio.shape[1], np.float32)
    for y in range(len(ratio)):
        count = 0
        for x in range(y % 6, ratio.shape[1], 6):
            if not last_changed[y, x] and abs(ratio[y, x]) < _MAX_FLICKER - 1:
                at = count
                while at and values[at - 1] > ratio[y, x]:
                    values[at], at = values[at - 1], at - 1
                values[at], count = ratio[y, x], count + 1
        if count > 3:
            gains[y] = min(max(np.exp(1.1 * values[count // 2]), 1 / _MAX_FLICKER), _MAX_FLICKER)
    return np.convolve(np.concatenate((gains[:1].repeat(2), gains, gains[-1:].repeat(2))), _SMOOTH)[
        4:-4
    ]


@kernel
def classify(
    now: np.ndarray,
    before: np.ndarray,
    gain: np.ndarray,
    rows: np.ndarray,
    last_changed: np.ndarray,
) -> np.ndarray:
    """Classify each pixel as SAME, DARKER, LIGHTER or OTHER."""
    height, width = last_changed.shape
    classes, expected = np.zeros((height, width), np.uint8), np.empty(3, np.float32)
    slack = np.empty(3, np.float32)
    for y in range(height):
        up, down = max(y - 1, 0), min(y + 1, height - 1)
        for x in range(width):
            worst = np.float32(0)
            for c in range(3):
                expected[c] = min(before[y, x, c] * np.float32(gain[c]) * rows[y], np.float32(255))
                # Saturated in the reference, so any brighter value matches.
                if before[y, x, c] > 245:
                    expected[c] = max(expected[c], now[y, x, c])
                worst = max(worst, abs(now[y, x, c] - expected[c]))
            if worst < _NOISE:
                continue
            left, right = max(x - 1, 0), min(x + 1, width - 1)
            ease = _HYSTERESIS if last_changed[y, x] else 1.0
            level = expected[0] + expected[1] + expected[2] + 3
            shade = (now[y, x, 0] + now[y, x, 1] + now[y, x, 2] + 3) / level
            is_clipped = max(now[y, x, 0], now[y, x, 1], now[y, x, 2]) > _CLIPPED
            for c in range(3 * is_clipped):  # estimate the shading from the unsaturated channels
                if now[y, x, c] <= _CLIPPED:
                    shade = max(shade, (now[y, x, c] + 1) / (expected[c] + 1))
            is_other, total = False, 0.0
            for c in range(3):
                step = abs(before[y, right, c] - before[y, left, c])
                step += abs(before[down, x, c] - before[up, x, c])
                slack[c] = _NOISE + _BLUR * gain[c] * step
                limit = slack[c] + level / 3 * (_HUE * shade + _SHADOW_TINT * abs(1 - shade))
                limit *= 1.8 if is_clipped else 1.0
                is_other |= abs(now[y, x, c] - min(shade * expected[c], 255)) > ease * limit
                total += slack[c]
            if is_other:
                classes[y, x] = OTHER
            elif abs(1 - shade) * level > ease * (total + _CONTRAST * level):
                is_light = _DEEPEST_SHADOW < shade < 1 / _DEEPEST_SHADOW
                classes[y, x] = OTHER if not is_light else DARKER if shade < 1 else LIGHTER
    return classes


def without_shadows(
    classes: np.ndarray, ratio: np.ndarray, details: tuple, last_changed: np.ndarray
) -> np.ndarray:
    """The foreground mask without shadows.

    A gray glove on a gray table has a shadow's color, but a shadow keeps the table's texture and
    usually has a soft edge. `ratio` is the log ratio of luma, and `details` are the high-pass
    images of the frame and the reference.
    """
    things = cv2.compare(classes, OTHER, cv2.CMP_EQ)
    for kind in (DARKER, LIGHTER):
        shade = cv2.compare(classes, kind, cv2.CMP_EQ)
        if cv2.countNonZero(shade) >= _MIN_SHADE:
            regions = Regions(shade)
            count = len(regions.areas)
            is_thing = _are_objects(regions.labels(), count, classes, ratio, details, last_changed)
            things |= regions.mask(is_thing)
    return things


@kernel
def _is_sharp(a: float, b: float, c: float, d: float) -> bool:
    """Whether the values at offsets -3, -1, 1 and 3 form a sharp step."""
    return abs(c - b) > max(_SHARP * abs(d - a), 0.4 * max(abs(a), abs(d)), _CONTRAST)


@kernel
def _are_objects(
    labels: np.ndarray,
    count: int,
    classes: np.ndarray,
    ratio: np.ndarray,
    details: tuple[np.ndarray, np.ndarray],
    last_changed: np.ndarray,
) -> np.ndarray:
    (height, width), (now, before) = labels.shape, details
    sums = np.zeros((count, 8))
    for y in range(height):
        y0, y1, y2, y3 = (
            max(y - 3, 0),
            max(y - 1, 0),
            min(y + 1, height - 1),
            min(y + 3, height - 1),
        )
        for x in range(width):
            label = labels[y, x]
            if label == 0:
                continue
            x0, x1, x2, x3 = (
                max(x - 3, 0),
                max(x - 1, 0),
                min(x + 1, width - 1),
                min(x + 3, width - 1),
            )
            own = sums[label - 1]
            own[0], own[1] = own[0] + 1, own[1] + (last_changed[y, x] > 0)
            own[2] += min(classes[y1, x], classes[y2, x], classes[y, x1], classes[y, x2]) == SAME
            across = _is_sharp(ratio[y, x0], ratio[y, x1], ratio[y, x2], ratio[y, x3])
            down = _is_sharp(ratio[y0, x], ratio[y1, x], ratio[y2, x], ratio[y3, x])
            across &= (x3 - x0 == 6) & (classes[y, x0] != HIDDEN) & (classes[y, x3] != HIDDEN)
            down &= (y3 - y0 == 6) & (classes[y0, x] != HIDDEN) & (classes[y3, x] != HIDDEN)
            own[3] += across | down
            if labels[y0, x] == labels[y3, x] == labels[y, x0] == labels[y, x3] == label:
                a, b = before[y, x], now[y, x]
                own[4], own[5], own[6] = own[4] + a * a, own[5] + a * b, own[6] + b * b
                own[7] += 1
    is_thing = np.zeros(count, np.bool_)
    for n in range(count):
        area, old, outline, sharp, aa, ab, bb, inner = sums[n]
        has_texture = aa > max(_TEXTURE * inner, _MIN_TEXTURE)
        if has_texture and ab > 0.65 * max(aa, np.sqrt(aa * bb)):
            continue
        is_covered = aa > _CLEAR_TEXTURE * inner > 0.01 and ab < 0.3 * np.sqrt(aa * min(aa, bb))
        is_thing[n] = is_covered or sharp >= (0.3 if old > area / 2 else 0.6) * max(outline, 4)
    return is_thing
