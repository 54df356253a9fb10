"""The sparse YCrCb model's 55 x 25 x 25 cells.

The paper cuts studio range, [16, 235] x [16, 240] x [16, 240]. OpenCV's YCrCb is the same space
stretched to [0, 255], so cutting that evenly gives the same cells.
"""

import numpy as np

from ..jit import inline, kernel

SHAPE = (55, 25, 25)
CELLS = 55 * 25 * 25


@inline
def cell_of(luma: int, cr: int, cb: int) -> np.uint32:
    return np.uint32((luma * 55 >> 8) * 625 + (cr * 25 >> 8) * 25 + (cb * 25 >> 8))


@kernel
def cells_of(ycrcb: np.ndarray) -> np.ndarray:
    """The cell (h, w) of each pixel of a contiguous picture (h, w, 3)."""
    cells = np.empty(ycrcb.shape[:2], np.uint16)
    flat, out = ycrcb.reshape(-1), cells.reshape(-1)
    for i in range(out.size):
        out[i] = cell_of(flat[3 * i], flat[3 * i + 1], flat[3 * i + 2])
    return cells
