"""The color-only methods: every region of skin color is a hand."""

from collections.abc import Iterator

import numpy as np

from ..color.reduction import block_side, reduce, restore
from ..color.segmenter import Segmenter
from ..geometry.regions import Regions
from ..result import Hand, HandState, Roi
from ..runtime.jit import kernel


class ColorRegions:
    def __init__(self, ids: Iterator[int]) -> None:
        self._ids = ids
        self._last_boxes, self._last_ids = np.empty((0, 4), int), np.empty(0, int)

    def find(self, bgr: np.ndarray, segmenter: Segmenter, min_area: float) -> list[Hand]:
        side = block_side(bgr.shape, min_area * segmenter.is_scale_free)
        mask, confirmed = segmenter.segment(reduce(bgr, side))
        regions = Regions(mask)
        kept = np.flatnonzero(regions.areas >= min_area * mask.size)
        kept = kept[np.argsort(-regions.areas[kept], kind="stable")]
        shares = (regions.sums(confirmed) / 255 / regions.areas)[kept].tolist()
        boxes = regions.boxes[kept]
        hands = []
        for id_, (x0, y0, x1, y1), region, share in zip(
            self._identify(side * boxes), boxes.tolist(), kept.tolist(), shares, strict=True
        ):
            blocks = Roi(x0, y0, x1 - x0, y1 - y0), regions.cut_out(region)
            pixels = restore(*blocks, side, bgr, segmenter.classes)
            hands.append(Hand(id_, HandState.COLOR_ONLY, *pixels, share))
        return hands

    def _identify(self, boxes: np.ndarray) -> list[int]:
        ids = _inherit(boxes, self._last_boxes, self._last_ids)
        ids[ids < 0] = [next(self._ids) for _ in ids[ids < 0]]
        self._last_boxes, self._last_ids = boxes, ids
        return ids.tolist()


@kernel
def _inherit(boxes: np.ndarray, last_boxes: np.ndarray, last_ids: np.ndarray) -> np.ndarray:
    """Give each box the id of the unmatched previous box that it overlaps most, or -1."""
    ids, free = np.full(len(boxes), -1), np.ones(len(last_ids), np.bool_)
    for i in range(len(boxes)):
        best, most = -1, 0
        for j in range(len(last_ids)):
            width = min(boxes[i, 2], last_boxes[j, 2]) - max(boxes[i, 0], last_boxes[j, 0])
            height = min(boxes[i, 3], last_boxes[j, 3]) - max(boxes[i, 1], last_boxes[j, 1])
            if free[j] and width > 0 and width * height > most:
                best, most = j, width * height
        if best >= 0:
            ids[i], free[best] = last_ids[best], False
    return ids
