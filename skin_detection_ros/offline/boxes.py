"""Images with a box on each hand, and scoring on them."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..io.listing import pictures_in
from ..io.tables import read_table
from ..result import Roi
from . import sheets
from .scores import Mistakes, Report, Summary, ratio

TABLE = "boxes.csv"
# Smallest box that counts, as a share of the longer side; and IoU to count as found.
_MIN_SIZE, _MIN_IOU = 0.04, 0.25


def read_boxes(root: Path) -> dict[Path, np.ndarray]:
    """Each image's boxes (n, 4): x0, y0, x1, y1 as fractions. One with no row has no hand."""
    if not (root / "images").is_dir():
        raise InputError(f"{root} has {TABLE} and no images/. Put its images there.")
    boxes: dict[Path, list[list[float]]] = {path: [] for path in pictures_in(root / "images")}
    paths = {key: path for path in boxes for key in (path.stem, path.name)}
    for row in read_table(root / TABLE, "image", "x0", "y0", "x1", "y1"):
        if (name := row.cells["image"]) not in paths:
            raise InputError(f"{row.place}: there is no {name!r} in images/. Give its file name.")
        x0, y0, x1, y1 = (row.number(column, most=1) for column in ("x0", "y0", "x1", "y1"))
        if x1 <= x0 or y1 <= y0:
            raise InputError(f"{row.place}: the box has no area. Give two corners, top left first.")
        boxes[paths[name]].append([x0, y0, x1, y1])
    return {path: np.reshape(own, (-1, 4)) for path, own in boxes.items()}


def score_boxes(path: Path, fractions: np.ndarray, report: Report) -> Mistakes:
    bgr, mask, rois = report
    boxes = fractions * (2 * bgr.shape[1::-1])
    reported = np.reshape([(x, y, x + width, y + height) for x, y, width, height in rois], (-1, 4))
    low = np.maximum(boxes[:, None, :2], reported[:, :2])
    shared = (np.minimum(boxes[:, None, 2:], reported[:, 2:]) - low).clip(0).prod(axis=2)
    sides, reported_sides = (corners[:, 2:] - corners[:, :2] for corners in (boxes, reported))
    union = sides.prod(axis=1)[:, None] + reported_sides.prod(axis=1) - shared
    overlaps = shared >= _MIN_IOU * union
    counts = sides.max(axis=1) >= _MIN_SIZE * max(bgr.shape[:2])
    missed = [Roi.around(b.reshape(2, 2), bgr.shape) for b in boxes[counts & ~overlaps.any(axis=1)]]
    false = [roi for roi, hits in zip(rois, overlaps.T, strict=True) if not hits.any()]
    title = f"{path.parents[1].name}/{path.stem}"
    tiles = (
        [sheets.tile(sheets.mistakes(bgr, mask, missed, false), title)] if missed or false else []
    )
    totals = Counter(pictures=1, hands=int(counts.sum()), missed=len(missed), false=len(false))
    return Mistakes(totals, tiles)


def summarize_boxes(scores: Iterable[Mistakes]) -> Summary:
    total = sum((score.counts for score in scores), Counter[str]())
    return {
        "found": ratio(total["hands"] - total["missed"], total["hands"]),
        "false_a_picture": ratio(total["false"], total["pictures"]),
    }
