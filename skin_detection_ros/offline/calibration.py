"""Fitting the color mixtures and the verifier to one cell, from footage with no labels."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..color.model import ColorModel
from ..detection.detectors import Detectors
from ..errors import InputError
from ..io.archive import Arrays, named
from ..io.pictures import HAND
from ..models.catalog import Catalog
from .color_counts import ColorCounts
from .evaluation import Finder
from .exemplars import teach
from .labellers import Labelled, evenly, median_picture
from .scores import Summary, ratio, score_picture, summarize_set

# The shipped mixtures keep these shares, so that a color which the footage did not show scores
# no lower than it did: another person's hand is still skin.
_ANY_SKIN, _ANY_BACKGROUND = 0.25, 0.1
_MIN_FRAMES, _MIN_SEPARATION = 10, 0.6
_HELD_OUT = 5  # one in this many runs of frames is held out
_MAX_TRIED = 12  # held-out frames of each kind, on which `guided` is tried


class Calibration(NamedTuple):
    arrays: Arrays
    # Whether color separates the hands from the cell, so that mixtures were fitted.
    has_colors: bool
    held_out: list[Labelled]
    held_out_empty: list[np.ndarray]


def calibrate(detectors: Detectors, frames: list[Labelled], empty: list[Labelled]) -> Calibration:
    """With `empty` footage, the hands are taken to be gloved."""
    scenery, held_out_empty = _split(empty)
    if not empty and frames:
        still = median_picture([frame.bgr for frame in frames])
        scenery = [Labelled(still, np.zeros(still.shape[:2], np.uint8))]
    fitted, held_out = _split(frames)
    exemplars, fitted = teach(detectors, fitted, scenery, is_scenery_empty=bool(empty))
    with_hands = sum((frame.labels == HAND).any() for frame in fitted)
    if with_hands < _MIN_FRAMES:
        remedy = "Work in view for half a minute" + ("." if empty else "; for gloves, add --empty.")
        raise InputError(
            f"Only {with_hands} of the {len(fitted)} frames sampled show a clear hand, and "
            f"{_MIN_FRAMES} are needed. {remedy}"
        )
    colors = _fit_colors(fitted, is_glove=bool(empty))
    held_out = teach(detectors, held_out, scenery[:1], is_scenery_empty=bool(empty))[1]
    arrays = {**colors, **named("exemplars", exemplars)}
    return Calibration(arrays, bool(colors), held_out, [frame.bgr for frame in held_out_empty])


def _split(frames: list[Labelled]) -> tuple[list[Labelled], list[Labelled]]:
    """Split into training frames and held-out frames."""
    run = max(len(frames) // (3 * _HELD_OUT), 1)
    parts: tuple[list[Labelled], list[Labelled]] = [], []
    for index, frame in enumerate(frames):
        parts[index // run % _HELD_OUT == _HELD_OUT // 2].append(frame)
    return parts


def _fit_colors(frames: list[Labelled], is_glove: bool) -> Arrays:
    """Fit the mixtures. Returns no arrays if color can't separate the hands from the cell."""
    counts = ColorCounts()
    for bgr, labels in frames:
        counts.add(_relit(bgr[labels == HAND]), is_skin=True)
        counts.add(_relit(bgr[labels == 0][::4]), is_skin=False)
    # Jones and Rehg's skin has no component near a glove's color; their non-skin covers them all.
    cell, _ = counts.fit(skin_start="nonskin" if is_glove else "skin")
    false, true = counts.roc(cell)
    if (true - false).max() < _MIN_SEPARATION:
        return {}
    shipped = Catalog().mixtures
    nonskin = cell.nonskin.joined(shipped.nonskin, _ANY_BACKGROUND)
    skin = shipped.skin if is_glove else cell.skin.joined(shipped.skin, _ANY_SKIN)
    return {**ColorModel(skin, nonskin).arrays(), **(named("glove", cell.skin) if is_glove else {})}


def count_hands(calibration: Calibration, find: Finder) -> Summary:
    """Score `guided` on held-out frames, each as a first frame."""
    found, false, empty_false = list[bool](), 0, 0
    for bgr, labels in (frames := evenly(calibration.held_out, _MAX_TRIED)):
        report = find(bgr)
        found += score_picture(report.mask, labels).found
        false += sum(not (labels[roi.window] == HAND).any() for roi in report.rois)
    for bgr in (empty := evenly(calibration.held_out_empty, _MAX_TRIED)):
        empty_false += len(find(bgr).rois)
    return {
        "hands found": ratio(sum(found), len(found)),
        "false hands a frame": ratio(false, len(frames)),
        "false hands in --empty": ratio(empty_false, len(empty)),
    }


def compare(frames: list[Labelled], masks: Iterable[np.ndarray]) -> Summary:
    """How much of the hands, and how much of the rest, the masks cover."""
    pairs = zip(masks, frames, strict=True)
    summary = summarize_set([score_picture(mask, frame.labels) for mask, frame in pairs])
    return {"hands covered": summary["recall"], "background masked": summary["false_rate"]}


def _relit(pixels: np.ndarray) -> np.ndarray:
    """Augment pixels (n, 3) with small changes of brightness."""
    gains = np.resize([1.0, 0.88, 1.0, 1.1], len(pixels))[:, None]
    return np.minimum(pixels * gains, 255).astype(np.uint8)
