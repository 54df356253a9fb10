"""Online sparse refinement: learn this image's skin colors, and let them decide pending pixels.

Each round, every confirmed pixel whose 3x3 neighborhood has just become wholly confirmed adds
those nine colors to its own cell. Then every pending pixel that touches a confirmed one is
confirmed, if its cell is empty or it lies within two standard deviations of the cell's mean on
each channel. Rounds go on until one confirms nothing.
"""

import cv2
import numpy as np

from ..runtime.jit import inline, kernel
from .cells import CELLS, cell_of

VARIANCE_FLOOR = (20.0, 4.5, 4.5)  # the paper's starting variances
_PENDING = 16  # a pixel's state is this flag plus the confirmed pixels in its 3x3, 0 to 9
_index = np.uint64  # Numba tests every signed index for wrap-around
_SHIFTED, _SQUARED = (np.arange(256) ** n << np.c_[[0, 21, 42]] for n in (1, 2))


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
    ycrcb = cv2.cvtColor(bgr, cv2.COLOR_BGR2YCrCb).reshape(-1)
    _grow(ycrcb, mask.reshape(-1), pending.reshape(-1), width, variance_floor)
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
def _count_around(mask: np.ndarray, width: int) -> np.ndarray:
    """The confirmed pixels in each 3x3, but 0 for the outermost pixels."""
    rows, counts = mask.reshape(-1, width), np.zeros((mask.size // width, width), np.uint8)
    columns = np.empty(width, np.uint8)
    left, middle, right = columns[:-2], columns[1:-1], columns[2:]
    for y in range(1, len(rows) - 1):
        above, row, below, out = rows[y - 1], rows[y], rows[y + 1], counts[y, 1:-1]
        for x in range(width):
            columns[x] = (above[x] & 1) + (row[x] & 1) + (below[x] & 1)
        for x in range(width - 2):
            out[x] = left[x] + middle[x] + right[x]
    return counts.reshape(-1)


@kernel
def _learn(
    moments: np.ndarray, slots: np.ndarray, ycrcb: np.ndarray, pixels: np.ndarray, width: int
) -> None:
    """Add the 3x3 around each pixel to its cell's moments. `pixels` is overwritten."""
    count = 0
    for pixel in pixels:
        pixels[_index(count)] = pixel
        count += slots[_cell_at(ycrcb, pixel)] != 0
    last, left, middle, right = -2, (0, 0), (0, 0), (0, 0)
    for pixel in pixels[:count]:
        if pixel != last + 1:  # along a row, two of the three columns are known already
            middle, right = _column(ycrcb, pixel - 1, width), _column(ycrcb, pixel, width)
        last, left, middle, right = pixel, middle, right, _column(ycrcb, pixel + 1, width)
        totals, squares = left[0] + middle[0] + right[0], left[1] + middle[1] + right[1]
        slot = slots[_cell_at(ycrcb, pixel)]
        moments[slot, 0] += 9
        for channel in range(3):
            moments[slot, 1 + channel] += totals >> 21 * channel & 0x1FFFFF
            moments[slot, 4 + channel] += squares >> 21 * channel & 0x1FFFFF


@inline
def _column(ycrcb: np.ndarray, pixel: int, width: int) -> tuple[int, int]:
    """Sums and sums of squares over a 3-pixel column, packed into 21 bits per channel."""
    totals = squares = 0
    for dy in range(-1, 2):
        for channel in range(3):
            value = ycrcb[_index(3 * (pixel + dy * width) + channel)]
            totals += _SHIFTED[channel, value]
            squares += _SQUARED[channel, value]
    return totals, squares


@inline
def _fits(moments: np.ndarray, slot: int, ycrcb: np.ndarray, pixel: int, floor: tuple) -> bool:
    # Both sides are multiplied by count squared. That spares the divisions.
    count = float(moments[slot, 0])
    fits = True
    for channel in range(3):
        total = float(moments[slot, 1 + channel])
        variance = max(count * moments[slot, 4 + channel] - total**2, floor[channel] * count**2)
        fits &= (count * ycrcb[_index(3 * pixel + channel)] - total) ** 2 <= 4 * variance
    return fits


@kernel
def _grow(ycrcb: np.ndarray, mask: np.ndarray, flags: np.ndarray, width: int, floor: tuple) -> None:
    """Run the rounds on flattened images. `flags` is the pending mask, and is overwritten.

    Appending is branchless: write the item, then advance the count only if it belongs.
    """
    pending = _nonzero(flags)
    if len(pending) == 0:
        return
    state = _count_around(mask, width)
    for pixel in range(mask.size):
        flags[pixel] = state[pixel] == 9

    # Moments are kept only for cells that contain a pending pixel; no other is ever read.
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
    # A rejected pixel is retested only when its cell's sample count has changed.
    refused, waiting = np.empty((len(queue), 3), np.int64), 0
    while True:
        kept = added = enclosed = 0
        for i in range(waiting):
            pixel, slot, count = refused[i, 0], refused[i, 1], refused[i, 2]
            refused[_index(kept), 0], refused[_index(kept), 1] = pixel, slot
            refused[_index(kept), 2], queue[_index(queued)] = count, pixel
            is_same = moments[_index(slot), 0] == count
            kept += is_same
            queued += not is_same
        waiting = kept
        for pixel in queue[:queued]:
            slot = slots[_cell_at(ycrcb, pixel)]
            if moments[slot, 0] == 0 or _fits(moments, slot, ycrcb, pixel, floor):
                accepted[_index(added)] = pixel
                added += 1
            else:
                refused[waiting, 0], refused[waiting, 1] = pixel, slot
                refused[waiting, 2] = moments[slot, 0]
                waiting += 1
        if added == 0:
            return
        queued = 0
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
