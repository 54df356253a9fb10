"""Online sparse refinement: learn this picture's skin colors, and let them decide pending pixels.

Each round, every confirmed pixel whose 3x3 neighborhood has just become wholly confirmed adds
those nine colors to its own cell. Then every pending pixel that touches a confirmed one is
confirmed, if its cell is empty or it lies within two standard deviations of the cell's mean on
each channel. Rounds go on until one confirms nothing.
"""

import cv2
import numpy as np

from ..jit import inline, kernel
from .cells import CELLS, cell_of

VARIANCE_FLOOR = (20.0, 4.5, 4.5)  # the paper's starting variances
SQUARE = np.ones((3, 3), np.uint8)
_PENDING = 16  # a pixel's state is this flag plus the confirmed pixels in its 3x3, 0 to 9
_index = np.uint64  # Numba tests every signed index for wrap-around


def refine(
    bgr: np.ndarray,
    confirmed: np.ndarray,
    pending: np.ndarray,
    variance_floor: tuple[float, float, float] = VARIANCE_FLOOR,
) -> np.ndarray:
    """Grow the `confirmed` mask into the `pending` one. Masks are (h, w), 0 or 255."""
    height, width = confirmed.shape
    mask = confirmed.copy()
    # The outermost pixels are never pending or interior, so no loop needs a bounds check.
    pending = cv2.subtract(pending, confirmed)
    cv2.rectangle(pending, (0, 0), (width - 1, height - 1), 0)
    ycrcb = cv2.cvtColor(bgr, cv2.COLOR_BGR2YCrCb)
    _grow(ycrcb.reshape(-1), mask.reshape(-1), pending.reshape(-1), width, variance_floor)
    return mask


@inline
def _cell_at(ycrcb: np.ndarray, pixel: int) -> np.uint32:
    at = 3 * pixel
    return cell_of(ycrcb[_index(at)], ycrcb[_index(at + 1)], ycrcb[_index(at + 2)])


@kernel
def _nonzero(flags: np.ndarray) -> np.ndarray:
    """As np.flatnonzero, but it steps over eight zeros at a time."""
    found = np.empty(flags.size + 1, np.int32)
    words = flags[: flags.size // 8 * 8].view(np.uint64)
    count = 0
    for word in range(len(words)):
        if words[word]:
            for i in range(8):
                found[_index(count)] = 8 * word + i
                count += flags[_index(8 * word + i)] != 0
    for i in range(8 * len(words), flags.size):
        found[count] = i
        count += flags[i] != 0
    return found[:count]


@kernel
def _learn(
    moments: np.ndarray, slots: np.ndarray, ycrcb: np.ndarray, pixels: np.ndarray, width: int
) -> None:
    """Add the 3x3 around each pixel to its cell. `pixels` is used up."""
    count = 0
    for pixel in pixels:
        pixels[_index(count)] = pixel
        count += slots[_cell_at(ycrcb, pixel)] != 0
    for pixel in pixels[:count]:
        slot = slots[_cell_at(ycrcb, pixel)]
        moments[slot, 0] += 9
        for channel in range(3):
            total = squares = np.int64(0)
            for dy in range(-1, 2):
                for dx in range(-1, 2):
                    value = np.int64(ycrcb[_index(3 * (pixel + dy * width + dx) + channel)])
                    total += value
                    squares += value * value
            moments[slot, 1 + channel] += total
            moments[slot, 4 + channel] += squares


@inline
def _fits(moments: np.ndarray, slot: int, ycrcb: np.ndarray, pixel: int, floor: tuple) -> bool:
    # Both sides are multiplied by count squared. That spares the divisions, and an empty cell,
    # where both are 0, accepts.
    count = float(moments[slot, 0])
    fits = True
    for channel in range(3):
        total = float(moments[slot, 1 + channel])
        variance = max(count * moments[slot, 4 + channel] - total**2, floor[channel] * count**2)
        fits &= (count * ycrcb[_index(3 * pixel + channel)] - total) ** 2 <= 4 * variance
    return fits


@kernel
def _grow(ycrcb: np.ndarray, mask: np.ndarray, flags: np.ndarray, width: int, floor: tuple) -> None:
    """The rounds, on flattened pictures. `flags` comes in as the pending mask and is used up.

    Lists are appended to with no branch: write the item, then count it only if it belongs.
    """
    pending = _nonzero(flags)
    if len(pending) == 0:
        return
    state = np.zeros_like(mask)
    for pixel in range(mask.size - 2 * width - 2):
        around = 0
        for dy in range(3):
            for dx in range(3):
                around += mask[_index(pixel + dy * width + dx)] & 1
        state[_index(pixel + width + 1)] = around
    state[::width] = state[width - 1 :: width] = 0
    for pixel in range(mask.size):
        flags[pixel] = state[pixel] == 9

    # Only a cell that holds a pending pixel is ever asked, so only those get a slot and learn.
    slots, used = np.zeros(CELLS, np.uint16), 1
    queue, queued = np.empty(len(pending) + 1, np.int32), 0
    for pixel in pending:
        cell = _cell_at(ycrcb, pixel)
        if slots[cell] == 0:
            slots[cell] = used
            used += 1
        queue[_index(queued)] = pixel
        queued += state[_index(pixel)] > 0
        state[_index(pixel)] += _PENDING
    moments = np.zeros((used, 8), np.int64)  # count, three sums, three sums of squares
    _learn(moments, slots, ycrcb, _nonzero(flags), width)

    accepted, interior = np.empty_like(queue), np.empty(9 * len(queue), np.int32)
    while True:
        waiting = added = enclosed = 0
        for pixel in queue[:queued]:
            fits = _fits(moments, slots[_cell_at(ycrcb, pixel)], ycrcb, pixel, floor)
            accepted[_index(added)] = queue[_index(waiting)] = pixel
            added += fits
            waiting += not fits
        if added == 0:
            return
        queued = waiting
        for pixel in accepted[:added]:
            mask[_index(pixel)] = 255
            state[_index(pixel)] -= _PENDING
            for dy in range(-1, 2):
                for dx in range(-1, 2):
                    near = pixel + dy * width + dx
                    before = state[_index(near)]
                    state[_index(near)] = before + 1
                    queue[_index(queued)] = interior[_index(enclosed)] = near
                    queued += before == _PENDING
                    enclosed += before == 8
        _learn(moments, slots, ycrcb, interior[:enclosed], width)
