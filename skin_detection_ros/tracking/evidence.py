"""What a hand's colors and the scene say about each pixel around its outline.

`color` is the palette's log ratio. `facts` (h, w, 4) holds, from 0 to 255, how far each pixel is
unchanged, new, moving, and taken by another hand.
"""

import numpy as np

from ..geometry.detection import SIDE
from ..runtime.jit import inline, kernel

_UNCHANGED, _NEW, _MOVING, _TAKEN = range(4)
_BACKGROUND = 3.0  # log odds against a pixel that looks as it did before the hand came


@inline
def _vote(color: np.float32, unchanged: int) -> np.float32:
    odds = color - np.float32(_BACKGROUND / 255) * np.float32(unchanged)
    return min(max(np.float32(0.5) * odds, np.float32(-1)), np.float32(1))


@kernel
def votes(color: np.ndarray, facts: np.ndarray, visible: np.ndarray, hidden: float) -> np.ndarray:
    """From -1 to 1: how well each pixel would do as a part of this hand."""
    result, flat = np.empty(color.size, np.float32), facts.reshape(-1)
    colors, seen = color.reshape(-1), visible.reshape(-1)
    for i in range(len(result)):
        own = _vote(colors[i], flat[4 * i + _UNCHANGED])
        taken = np.float32(flat[4 * i + _TAKEN]) * np.float32(1 / 255)
        result[i] = np.float32(seen[i]) * (own + (np.float32(hidden) - own) * taken)
    return result.reshape(color.shape)


@kernel
def tally(
    outline: np.ndarray,
    loose: np.ndarray,
    color: np.ndarray,
    facts: np.ndarray,
    visible: np.ndarray,
) -> tuple[int, int, int, int]:
    """The outline's pixels that are in the picture, look like the hand, are hidden, and move."""
    seen = support = hidden = stirred = 0
    for y in range(SIDE):
        for x in range(SIDE):
            stirred += loose[y, x] > -2 and facts[y, x, _MOVING] > 127
            if outline[y, x] > 0 and visible[y, x]:
                seen += 1
                if facts[y, x, _TAKEN] > 127:
                    hidden += 1
                elif _vote(color[y, x], facts[y, x, _UNCHANGED]) > -0.3:
                    support += 1
    return seen, support, hidden, stirred


@kernel
def prior(
    outline: np.ndarray,
    loose: np.ndarray,
    reaching: np.ndarray,
    facts: np.ndarray,
    staleness: float,
) -> np.ndarray:
    """The outline, given way to the scene as far as it is stale."""
    result = np.empty_like(outline)
    for y in range(SIDE):
        for x in range(SIDE):
            stale = loose[y, x] - _BACKGROUND / 255 * facts[y, x, _UNCHANGED]
            if facts[y, x, _TAKEN] > 127:
                stale = outline[y, x] - 2  # do not spread over another hand
            elif facts[y, x, _NEW] > 127:
                stale = max(stale, reaching[y, x])
            result[y, x] = outline[y, x] + staleness * (stale - outline[y, x])
    return result
