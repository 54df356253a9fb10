"""The tracker's thumbnail, with its frame difference and running background."""

import cv2
import numpy as np

from ..geometry.crops import Crop, resizing
from ..runtime.jit import kernel

SIDE = 128  # length of the thumbnail's longer side
_SETTLE_SECONDS = 3.0  # a change that is not a hand becomes background after this long at rest
_NOISE, _CONTRAST = 7.0, 0.09  # a change exceeds this many levels plus this share of the level
_LIGHT_STEP = 0.015
# A lower correlation between frames is a cut; a swinging camera stays above it.
_CUT_CORRELATION = 0.7


def thumbnail(bgr: np.ndarray) -> np.ndarray:
    """Average nine samples per pixel, which is far faster than cv2.INTER_AREA on a large image."""
    scale = SIDE / max(bgr.shape[:2])
    width, height = (max(round(side * scale), 1) for side in bgr.shape[1::-1])
    return _shrink(np.ascontiguousarray(bgr), height, width)


@kernel
def _shrink(bgr: np.ndarray, height: int, width: int) -> np.ndarray:
    small = np.empty((height, width, 3), np.uint8)
    ys = ((np.arange(3 * height) + 0.5) * bgr.shape[0] / (3 * height)).astype(np.uint64)
    xs = ((np.arange(3 * width) + 0.5) * bgr.shape[1] / (3 * width)).astype(np.uint64)
    starts, sums = np.uint64(3) * xs, np.empty(3 * bgr.shape[1], np.uint16)
    for y in range(height):
        a, b, c = bgr[ys[3 * y]].ravel(), bgr[ys[3 * y + 1]].ravel(), bgr[ys[3 * y + 2]].ravel()
        for i in range(len(sums)):
            sums[i] = np.uint16(a[i]) + b[i] + c[i]
        for channel in range(3):
            own = sums[channel:]
            for x in range(width):
                total = own[starts[3 * x]] + own[starts[3 * x + 1]] + own[starts[3 * x + 2]]
                small[y, x, channel] = (np.int64(total) + 4) * 7282 >> 16  # a ninth
    return small


def dilated(mask: np.ndarray, pixels: int) -> np.ndarray:
    return cv2.dilate(mask, None, iterations=pixels)


class Scene:
    """Masks here are the thumbnail's size, 0 or 255."""

    def __init__(self, small: np.ndarray, shape: tuple[int, ...], is_blind: bool = False) -> None:
        self.shape = shape[:2]
        self.scale = np.divide(shape[1::-1], small.shape[1::-1])  # image pixels per thumbnail pixel
        self.small = small
        self.light = np.ones(3)  # each channel's gain since the first frame
        self.moving = np.zeros(small.shape[:2], np.uint8)  # differs from the last frame
        self.foreground = np.zeros_like(self.moving)  # differs from the background
        self.known = np.zeros_like(self.moving)  # where the background has been seen
        self.occluded = np.zeros_like(self.moving)  # robot pixels behind which a hand may be hidden
        self.empty: np.ndarray | None = None  # where the last frame showed the empty cell
        self.is_new_view = True  # the first frame, or the first after blind frames or a cut
        self.is_blind = is_blind
        self.adapting = True  # while false, the background and known colors stay as they are
        self.background = small.astype(np.float32)
        self._unsettled = np.zeros(small.shape[:2], np.float32)  # seconds until it is background

    def observe(self, small: np.ndarray, is_blind: bool) -> None:
        """Update the motion and foreground masks. A blind frame changes nothing."""
        was_blind, self.is_blind = self.is_blind, is_blind
        if is_blind:
            self.moving = self.blank()
            return
        last, self.small = self.small, small
        gain = _median_ratio(small, self.background)
        gain = gain if np.abs(gain - 1).max() > _LIGHT_STEP else np.ones(3)
        self.moving = differs(small, last, _median_ratio(small, last))
        has_shifted = cv2.countNonZero(self.moving) > 0.5 * self.moving.size
        self.is_new_view = was_blind or (
            has_shifted and _correlation(small, last) < _CUT_CORRELATION
        )
        if has_shifted:
            self.background[:], self.known[:] = small, 0
        elif (gain != 1).any():
            self.background = cv2.transform(self.background, np.diag(gain))
            self.light = self.light * gain
        self.foreground = differs(small, self.background, np.ones(3)) & self.known

    def learn(self, hands: np.ndarray, interval: float) -> None:
        """Update the background, except under `hands`."""
        if self.is_blind:
            return
        if not self.adapting:
            hands = hands | self.known
        state = (self.background, self.known, self._unsettled)
        _learn(*state, self.small, self.moving, self.foreground, hands, interval)

    def invalidate(self, hand: np.ndarray) -> None:
        """Forget the background where it matches a verified hand, as it must contain that hand."""
        self.known &= ~hand | self.foreground

    @property
    def unchanged(self) -> np.ndarray:
        return self.known & ~self.foreground

    def blank(self) -> np.ndarray:
        return np.zeros_like(self.moving)

    def paste(self, crop: Crop, sample: np.ndarray) -> np.ndarray:
        """A mask over a crop of the image, as a mask of the thumbnail."""
        height, width = self.small.shape[:2]
        pasted = crop.paste(sample, resizing(1 / self.scale), (width, height))
        return cv2.threshold(pasted, 0, 255, cv2.THRESH_BINARY)[1]

    def sample(self, image: np.ndarray, crop: Crop, side: int) -> np.ndarray:
        """The part of a thumbnail that a crop of the image covers."""
        x, y = (crop.center + 0.5) / self.scale - 0.5
        return Crop(x, y, crop.size / self.scale[0], crop.angle).sample(image, side)

    def polygons(self, polygons: list[np.ndarray]) -> np.ndarray:
        """Convex polygons (n, 2) of the image, as a mask of the thumbnail."""
        mask = self.blank()
        for corners in polygons:
            cv2.fillConvexPoly(mask, (corners / self.scale).astype(np.int32), 255)
        return mask


def _correlation(a: np.ndarray, b: np.ndarray) -> float:
    """The correlation of two thumbnails at their best shift."""
    a, b = (cv2.resize(small, (32, 32), interpolation=cv2.INTER_AREA) for small in (a, b))
    return float(cv2.matchTemplate(a, b[4:-4, 4:-4], cv2.TM_CCOEFF_NORMED).max())


@kernel
def _median_ratio(now: np.ndarray, before: np.ndarray) -> np.ndarray:
    """The change in each channel's gain (3,). It is 1 unless most of the image agrees."""
    gain = np.ones(3)
    for channel in range(3):
        counts = np.zeros(513, np.int64)  # of ratios from 0 to 4
        for y in range(0, now.shape[0], 4):
            for x in range(0, now.shape[1], 4):
                a, b = now[y, x, channel], before[y, x, channel]
                if min(a, b) > 10 and max(a, b) < 250:
                    counts[min(int(128 * a / b + 0.5), 512)] += 1
        total = np.cumsum(counts)
        median = np.searchsorted(total, total[-1] / 2)
        agreeing = counts[int(0.93 * median) : int(1.07 * median) + 2].sum()
        if total[-1] > 20 and agreeing > 0.55 * total[-1]:
            gain[channel] = median / 128
    return gain


@kernel
def differs(now: np.ndarray, before: np.ndarray, gain: np.ndarray) -> np.ndarray:
    result = np.empty(now.shape[:2], np.uint8)
    a, b, out = now.reshape(-1), before.reshape(-1), result.reshape(-1)
    gains = np.float32(gain[0]), np.float32(gain[1]), np.float32(gain[2])
    for i in range(out.size):
        changed = False
        for channel in range(3):
            expected = min(np.float32(b[3 * i + channel]) * gains[channel], np.float32(255))
            limit = np.float32(_NOISE) + np.float32(_CONTRAST) * expected
            changed |= bool(abs(np.float32(a[3 * i + channel]) - expected) > limit)
        out[i] = 255 * changed
    return result


@kernel
def _learn(
    background: np.ndarray,
    known: np.ndarray,
    unsettled: np.ndarray,
    small: np.ndarray,
    moving: np.ndarray,
    foreground: np.ndarray,
    hands: np.ndarray,
    interval: float,
) -> None:
    drift = np.float32(min(interval / _SETTLE_SECONDS, 1.0))
    for y in range(small.shape[0]):
        for x in range(small.shape[1]):
            if hands[y, x]:
                unsettled[y, x] = _SETTLE_SECONDS
                continue
            if moving[y, x] or not foreground[y, x]:
                unsettled[y, x] = _SETTLE_SECONDS
            else:
                unsettled[y, x] -= interval
            rate = np.float32(0) if foreground[y, x] else drift
            if unsettled[y, x] <= 0 or not (known[y, x] or moving[y, x]):
                rate, known[y, x] = np.float32(1), 255
            for channel in range(3):
                background[y, x, channel] += rate * (
                    small[y, x, channel] - background[y, x, channel]
                )
