"""Any function of color, baked into 64x64x64 bins so that a pixel costs one look-up."""

from collections.abc import Callable

import numpy as np

from ..runtime.jit import inline, kernel

BINS = 64**3


def bin_centers() -> np.ndarray:
    """The BGR color (BINS, 3) in the middle of each bin."""
    return np.indices((64, 64, 64), np.float32).reshape(3, -1).T * 4 + 1.5


def tabulate(function: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """The table (BINS,) of a function from BGR colors (n, 3) to numbers (n,)."""
    chunks = np.split(bin_centers(), 64)
    return np.concatenate([function(chunk) for chunk in chunks]).astype(np.float32)


def bins_of(bgr: np.ndarray) -> np.ndarray:
    """The bin of each color in a uint8 array (..., 3)."""
    pixels = np.ascontiguousarray(bgr).reshape(1, -1, 3)
    return look_up(np.arange(BINS, dtype=np.int32), pixels).reshape(bgr.shape[:-1])


@inline
def bin_at(row: np.ndarray, x: int) -> np.uint32:
    """The bin of a pixel in a flattened row."""
    # Numba tests every signed index for wrap-around.
    at, one = np.uint64(3) * np.uint64(x), np.uint64(1)
    blue, green, red = row[at], row[at + one], row[at + one + one]
    return np.uint32((blue & 252) << 10 | (green & 252) << 4 | red >> 2)


@kernel
def look_up_row(table: np.ndarray, row: np.ndarray, bins: np.ndarray, out: np.ndarray) -> None:
    """Write the table's values for flattened pixels (3 n,) into `out` (n,). `bins` is scratch."""
    for x in range(len(out)):  # a separate loop, so that it is vectorized
        bins[x] = bin_at(row, x)
    for x in range(len(out)):
        out[x] = table[bins[x]]


@kernel
def look_up(table: np.ndarray, bgr: np.ndarray) -> np.ndarray:
    """A table (BINS,) applied to a contiguous image (h, w, 3)."""
    values = np.empty(bgr.shape[:2], table.dtype)
    bins = np.empty(bgr.shape[1], np.uint32)
    for y in range(len(bgr)):
        look_up_row(table, bgr[y].reshape(-1), bins, values[y])
    return values
