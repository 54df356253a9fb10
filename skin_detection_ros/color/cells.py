"""The sparse YCrCb model's 55 x 25 x 25 cells.

The paper cuts studio range, [16, 235] x [16, 240] x [16, 240]. OpenCV's YCrCb is the same space
stretched to [0, 255], so cutting that evenly gives the same cells.
"""

from typing import Any

import numpy as np

from ..runtime.jit import inline, kernel

SHAPE = (55, 25, 25)
CELLS = 55 * 25 * 25


@inline
def cell_of(luma: int, cr: int, cb: int) -> np.uint32:
    return np.uint32((luma * 55 >> 8) * 625 + (cr * 25 >> 8) * 25 + (cb * 25 >> 8))


@kernel
def find_cells(to_ycrcb: np.ndarray, bgr: np.ndarray, cells: np.ndarray) -> None:
    """Fill in the cell (n,) of each flattened pixel (3 n,), under a float32 affine map (3, 4)."""
    luma, cr, cb = _row(to_ycrcb, 0), _row(to_ycrcb, 1), _row(to_ycrcb, 2)
    for x in range(len(cells)):
        pixel = np.float32(bgr[3 * x]), np.float32(bgr[3 * x + 1]), np.float32(bgr[3 * x + 2])
        cells[x] = cell_of(_level(luma, pixel), _level(cr, pixel), _level(cb, pixel))


@inline
def _row(matrix: np.ndarray, n: int) -> tuple:
    return matrix[n, 0], matrix[n, 1], matrix[n, 2], matrix[n, 3] + np.float32(0.5)


@inline
def _level(row: tuple, pixel: tuple) -> Any:
    level = row[0] * pixel[0] + row[1] * pixel[1] + row[2] * pixel[2] + row[3]
    return np.uint8(np.int32(min(max(level, np.float32(0)), np.float32(255))))
