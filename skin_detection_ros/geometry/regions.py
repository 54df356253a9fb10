"""The 8-connected components of a mask, run-length encoded.

This is many times faster than cv2.connectedComponentsWithStats; see benchmarks/kernels.py.
"""

import numpy as np

from ..runtime.jit import inline, kernel


class Regions:
    def __init__(self, mask: np.ndarray) -> None:
        self._shape = mask.shape
        self._runs, count = _label_runs(np.ascontiguousarray(mask))
        self.boxes, self.areas = _measure(self._runs, count)  # (n, 4) x0, y0, x1, y1 and (n,)

    def sums(self, image: np.ndarray) -> np.ndarray:
        """The sum (n,) of a uint8 image over each region."""
        return _sums(self._runs, len(self.areas), np.ascontiguousarray(image))

    def mask(self, keep: np.ndarray) -> np.ndarray:
        """A mask, 0 or 255, of the regions that the booleans (n,) pick."""
        mask = np.zeros(self._shape, np.uint8)
        _paint(self._runs, keep, mask)
        return mask

    def labels(self) -> np.ndarray:
        """An image of each pixel's region plus 1, or 0."""
        return _labels(self._runs, *self._shape)

    def cut_out(self, region: int) -> np.ndarray:
        """One region's mask, the size of its box."""
        return _cut_out(self._runs, self.boxes[region], region)


def rim(shape: tuple[int, ...]) -> np.ndarray:
    """The mask of an image's two outermost rows and columns."""
    mask = np.full(shape[:2], 255, np.uint8)
    mask[2:-2, 2:-2] = 0
    return mask


@inline
def _root(runs: np.ndarray, run: int) -> int:
    while runs[run, 3] != run:
        runs[run, 3] = runs[runs[run, 3], 3]
        run = runs[run, 3]
    return run


@kernel
def _label_runs(mask: np.ndarray) -> tuple[np.ndarray, int]:
    """Rows of (y, first x, last x + 1, region), and the number of regions."""
    height, width = mask.shape
    runs = np.empty((4 * height + width, 4), np.int32)
    edges = np.empty(width + 2, np.int32)
    changed = np.zeros((width + 8) // 8 * 8, np.uint8)
    words = changed.view(np.uint64)
    count = above = 0
    for y in range(height):
        row = mask[y]
        changed[0], changed[width] = row[0] != 0, row[width - 1] != 0
        for x in range(width - 1):
            changed[x + 1] = (row[x] != 0) != (row[x + 1] != 0)
        found = 0
        for word in range(len(words)):
            if words[word]:
                for x in range(8 * word, 8 * word + 8):
                    edges[found] = x
                    found += changed[x]
        if count + found > len(runs):
            runs = np.concatenate((runs, np.empty_like(runs)))
        first = count
        for i in range(0, found, 2):
            start, end = edges[i], edges[i + 1]
            runs[count, 0], runs[count, 1], runs[count, 2], runs[count, 3] = y, start, end, count
            while above < first and runs[above, 2] < start:
                above += 1
            for other in range(above, first):
                if runs[other, 1] > end:
                    break
                a, b = _root(runs, other), _root(runs, count)
                runs[max(a, b), 3] = min(a, b)
            count += 1
        above = first
    regions = 0
    for run in range(count):  # a parent always comes first, so it has its number already
        if runs[run, 3] == run:
            runs[run, 3] = regions
            regions += 1
        else:
            runs[run, 3] = runs[runs[run, 3], 3]
    return runs[:count], regions


@kernel
def _measure(runs: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    boxes, areas = np.zeros((count, 4), np.int64), np.zeros(count, np.int64)
    for run in range(len(runs)):
        y, start, end, region = runs[run, 0], runs[run, 1], runs[run, 2], runs[run, 3]
        if areas[region] == 0:
            boxes[region, 0], boxes[region, 1] = start, y
        boxes[region, 0] = min(boxes[region, 0], start)
        boxes[region, 2] = max(boxes[region, 2], end)
        boxes[region, 3] = y + 1
        areas[region] += end - start
    return boxes, areas


@kernel
def _sums(runs: np.ndarray, count: int, image: np.ndarray) -> np.ndarray:
    sums = np.zeros(count, np.int64)
    for run in range(len(runs)):
        row, total = image[runs[run, 0], runs[run, 1] : runs[run, 2]], 0
        for x in range(len(row)):
            total += row[x]
        sums[runs[run, 3]] += total
    return sums


@inline
def _fill(row: np.ndarray, start: int, end: int) -> None:
    for x in range(np.uint64(start), np.uint64(end)):
        row[x] = 255


@kernel
def _cut_out(runs: np.ndarray, box: np.ndarray, region: int) -> np.ndarray:
    left, top, right, bottom = box
    mask = np.zeros((bottom - top, right - left), np.uint8)
    for run in range(np.searchsorted(runs[:, 0], top), np.searchsorted(runs[:, 0], bottom)):
        if runs[run, 3] == region:
            _fill(mask[runs[run, 0] - top], runs[run, 1] - left, runs[run, 2] - left)
    return mask


@kernel
def _labels(runs: np.ndarray, height: int, width: int) -> np.ndarray:
    labels = np.zeros((height, width), np.int32)
    for y, start, end, region in runs:
        labels[y, start:end] = region + 1
    return labels


@kernel
def _paint(runs: np.ndarray, keep: np.ndarray, mask: np.ndarray) -> None:
    for run in range(len(runs)):
        if keep[runs[run, 3]]:
            _fill(mask[runs[run, 0]], runs[run, 1], runs[run, 2])
