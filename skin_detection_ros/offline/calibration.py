"""Fitting the color mixtures to one cell, from footage that nobody has labelled."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from ..color.catalog import Catalog
from ..color.model import ColorModel
from ..errors import InputError
from ..io.archive import Arrays, named
from ..io.pictures import HAND
from .color_counts import ColorCounts
from .scores import Summary, score_picture, summarize_set

# The shipped mixtures keep these shares, so that a color which the footage did not show scores
# no lower than it did: another person's hand is still skin.
_ANY_SKIN, _ANY_BACKGROUND = 0.25, 0.1
_LEAST_FRAMES, _LEAST_SEPARATION = 10, 0.6
_HELD_OUT = 5  # one run of frames in this many


class Labelled(NamedTuple):
    bgr: np.ndarray
    labels: np.ndarray  # HAND, UNSCORED or 0


class Calibration(NamedTuple):
    arrays: Arrays
    held_out: list[Labelled]


def calibrate(frames: list[Labelled], is_glove: bool) -> Calibration:
    with_hands = sum((frame.labels == HAND).any() for frame in frames)
    if with_hands < _LEAST_FRAMES:
        remedy = "Work in view for half a minute" + (
            "." if is_glove else "; for gloves, add --empty."
        )
        raise InputError(
            f"Only {with_hands} of the {len(frames)} frames sampled show a clear hand, and "
            f"{_LEAST_FRAMES} are needed. {remedy}"
        )
    run = max(len(frames) // (3 * _HELD_OUT), 1)
    is_held = [index // run % _HELD_OUT == _HELD_OUT // 2 for index in range(len(frames))]
    counts = ColorCounts()
    for (bgr, labels), held in zip(frames, is_held, strict=True):
        if not held:
            counts.add(_relit(bgr[labels == HAND]), is_skin=True)
            counts.add(_relit(bgr[labels == 0][::4]), is_skin=False)
    # Jones and Rehg's skin has no component near a glove's color; their non-skin covers them all.
    cell, _ = counts.fit(skin_start="nonskin" if is_glove else "skin")
    false, true = counts.roc(cell)
    if (true - false).max() < _LEAST_SEPARATION:
        raise InputError(
            "The hands have the same colors as the cell, so color can't part them. Change the "
            "gloves, the mat or the light."
        )
    shipped = Catalog().mixtures
    nonskin = cell.nonskin.joined(shipped.nonskin, _ANY_BACKGROUND)
    skin = shipped.skin if is_glove else cell.skin.joined(shipped.skin, _ANY_SKIN)
    arrays = dict(ColorModel(skin, nonskin).arrays())
    if is_glove:
        arrays |= {**named("glove", cell.skin), "glove_palm": np.array(_palm_share(frames))}
    return Calibration(arrays, [frame for frame, held in zip(frames, is_held, strict=True) if held])


def compare(frames: list[Labelled], masks: Iterable[np.ndarray]) -> Summary:
    """How much of the hands, and how much of the rest, the masks cover."""
    pairs = zip(masks, frames, strict=True)
    summary = summarize_set([score_picture(mask, frame.labels) for mask, frame in pairs])
    return {"hands covered": summary["recall"], "background masked": summary["false_rate"]}


def _relit(pixels: np.ndarray) -> np.ndarray:
    """The pixels (n, 3) a little darker and lighter too, as the light will not stay as it was."""
    gains = np.resize([1.0, 0.88, 1.0, 1.1], len(pixels))[:, None]
    return np.minimum(pixels * gains, 255).astype(np.uint8)


def _palm_share(frames: list[Labelled]) -> float:
    def areas() -> Iterator[float]:
        for _, labels in frames:
            stats = cv2.connectedComponentsWithStats((labels == HAND).view(np.uint8))[2]
            yield from stats[1:, cv2.CC_STAT_AREA] / labels.shape[1] ** 2

    return float(np.sqrt(np.percentile(list(areas()), 75)))
