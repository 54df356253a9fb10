"""The follower: a small detector that gives the box and coarse mask of each hand in a window."""

import math
from pathlib import Path

import numpy as np

from ..geometry.crops import Crop, angle_of
from ..io.archive import SHIPPED
from ..runtime.jit import kernel
from ..runtime.litert import unit_rgb
from . import follower_graph as graph
from .observation import Observation

FOLLOW_SIDE, SEARCH_SIDE, FULL_SEARCH_SIDE = 96, 128, 256  # the input sizes, in pixels
CONTEXT = 1.8  # size of a tracking window, in hand sizes
MIN_SCORE = 0.2
_MAX_HANDS = 12
# Mask logits: background, the least peak, and the most that is added to reach it.
_NOTHING, _MIN_PEAK, _MAX_LIFT = -12.0, 2.0, 4.0
_RIVAL_SCORE = 0.45  # a neighboring detection above this score claims the pixels nearer to it


class Follower:
    def __init__(self, palm_model: bytes, path: Path = SHIPPED / "follower.npz") -> None:
        with np.load(path) as trained:
            layers = graph.follower_layers(palm_model, trained)
        sides = FOLLOW_SIDE, SEARCH_SIDE, FULL_SEARCH_SIDE
        self._networks = {side: graph.compile_follower(layers, side) for side in sides}

    def detect(self, bgr: np.ndarray, window: Crop, side: int) -> list[Observation]:
        """Detections, best first. Hands must be 16 to 90 pixels long at the input size `side`."""
        cells, mask = self._networks[side](unit_rgb(window.network_input(bgr, side)))
        peaks = _peaks(cells)
        scale = window.size / side
        left, top = float(window.x - window.size / 2), float(window.y - window.size / 2)
        observations = []
        for index, (score, x, y, size, dx, dy) in enumerate(peaks.tolist()):
            box = Crop(left + x * scale, top + y * scale, size * scale, angle_of((dx, dy)))
            observations.append(Observation(box, score, window, _own(mask, peaks, index)))
        return observations

    def refine(self, bgr: np.ndarray, proposal: Observation) -> list[Observation]:
        """Detect again in a window fitted to the proposal, which may give none or several hands.

        If the box grows, the proposal was only part of a hand, so this is repeated once.
        """
        box, found = proposal.box, list[Observation]()
        for _ in range(2):
            window = Crop(box.x, box.y, CONTEXT * box.size)
            seen = self.detect(bgr, window, FOLLOW_SIDE)
            found = [s for s in seen if math.dist(s.box[:2], box[:2]) < 0.6 * box.size] or found
            if not found or found[0].box.size < 1.15 * box.size:
                break
            box = found[0].box
        return found


@kernel
def _peaks(cells: np.ndarray) -> np.ndarray:
    """Rows of score, x, y, size and direction (2,), in input pixels from the window's corner.

    Cells that point to nearly one center are one hand, and are averaged by their scores.
    """
    count = len(cells)
    rows = np.empty((count * count, 6))
    used = 0
    for y in range(count):
        for x in range(count):
            logit, dx, dy, size, across, down = cells[y, x]
            if logit > math.log(MIN_SCORE / (1 - MIN_SCORE)):
                center = (x + 0.5 + dx) * graph.CELL_STRIDE, (y + 0.5 + dy) * graph.CELL_STRIDE
                length = graph.USUAL_SIZE * math.exp(min(max(size, -1.3), 1.0))
                rows[used, 0], rows[used, 3] = 1 / (1 + math.exp(-logit)), length
                rows[used, 1], rows[used, 2] = center
                rows[used, 4], rows[used, 5] = across, down
                used += 1
    peaks, found = np.zeros((_MAX_HANDS, 6)), 0
    for _ in range(min(used, _MAX_HANDS)):
        best = rows[:used, 0].argmax()
        score, total = rows[best, 0], 0.0
        if score == 0:
            break
        for row in rows[:used]:
            apart = math.hypot(row[1] - rows[best, 1], row[2] - rows[best, 2])
            if apart < 0.36 * max(rows[best, 3], row[3]):
                weight = row[0] ** 2 * (apart < 0.2 * rows[best, 3])
                for column in range(1, 6):
                    peaks[found, column] += weight * row[column]
                total, row[0] = total + weight, 0.0
        for column in range(6):
            peaks[found, column] = peaks[found, column] / total if column else score
        found += 1
    return peaks[:found]


@kernel
def _own(mask: np.ndarray, peaks: np.ndarray, index: int) -> np.ndarray:
    """One detection's mask logits, without pixels that are too far or nearer to another hand.

    Weak logits are raised, so that every detection has some pixels.
    """
    own = np.full(mask.shape[:2], _NOTHING, np.float32)
    _, cx, cy, size, _, _ = peaks[index] / graph.MASK_STRIDE
    peak = _NOTHING
    for y in range(max(int(cy - size / 2), 0), min(int(cy + size / 2) + 1, len(own))):
        for x in range(max(int(cx - size / 2), 0), min(int(cx + size / 2) + 1, len(own))):
            peak = max(peak, mask[y, x, 0])
    lift = min(max(_MIN_PEAK - peak, 0.0), _MAX_LIFT)
    for y in range(max(int(cy - size), 0), min(int(cy + size) + 1, len(own))):
        for x in range(max(int(cx - size), 0), min(int(cx + size) + 1, len(own))):
            distance, limit = math.sqrt((x + 0.5 - cx) ** 2 + (y + 0.5 - cy) ** 2) / size, 0.75
            for other in range(len(peaks)):
                if other != index and peaks[other, 0] > max(_RIVAL_SCORE, 0.8 * peaks[index, 0]):
                    dx = (x + 0.5) * graph.MASK_STRIDE - peaks[other, 1]
                    dy = (y + 0.5) * graph.MASK_STRIDE - peaks[other, 2]
                    limit = min(limit, math.sqrt(dx * dx + dy * dy) / peaks[other, 3] + 0.1)
            own[y, x] = max(min(mask[y, x, 0] + lift, 40 * (limit - distance)), _NOTHING)
    return own
