"""Running any mask maker over labelled sets."""

import os
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from ..errors import InputError
from ..io.pictures import HAND, UNSCORED
from ..output.overlay import caption
from ..pipeline import HandPipeline
from ..settings import Settings
from .datasets import Example
from .scores import PictureScore, Summary, score_picture, summarize_set, summarize_sets

Masker = Callable[[np.ndarray], np.ndarray]
Sets = dict[Path, list[Example]]
Scores = dict[Path, list[PictureScore]]
_TILE, _COLUMNS, _WORST = 320, 4, 12


def still_masker(settings: Settings) -> Masker:
    pipeline = HandPipeline(settings)

    def masker(bgr: np.ndarray) -> np.ndarray:
        pipeline.reset()
        return pipeline.process(bgr, 0.0).mask

    return masker


def evaluate(sets: Sets, masker: Masker) -> Scores:
    for root, examples in sets.items():
        if examples[0].mask is None:
            raise InputError(f"{root} has no masks/. Add them; a hand-free picture's is all 0.")
    scores: Scores = {root: [] for root in sets}
    pairs = [(root, example) for root, examples in sets.items() for example in examples]
    for root, example in tqdm(pairs, unit="picture", disable=None, leave=False):
        bgr, labels = example.read()
        scores[root].append(score_picture(masker(bgr), labels))
    return scores


def summarize(scores: Scores) -> dict[str, Summary]:
    """A row a set, by its shortest unique name, and then `overall`."""
    shared = os.path.commonpath([root.resolve().parent for root in scores])
    rows = {os.path.relpath(root.resolve(), shared): summarize_set(s) for root, s in scores.items()}
    return {**rows, "overall": summarize_sets(scores.values())}


def draw_worst(sets: Sets, scores: Scores, masker: Masker) -> np.ndarray:
    """A sheet of the worst pictures."""
    ranked = sorted(
        (
            (1.0 - bool(score.false_alarm) if score.iou is None else score.iou, example)
            for root in sets
            for score, example in zip(scores[root], sets[root], strict=True)
        ),
        key=lambda item: item[0],
    )[:_WORST]
    sheet = np.zeros((-(-len(ranked) // _COLUMNS) * _TILE, _COLUMNS * _TILE, 3), np.uint8)
    for index, (iou, example) in enumerate(ranked):
        bgr, labels = example.read()
        scale = _TILE / max(labels.shape)
        size = [max(int(side * scale), 1) for side in labels.shape[::-1]]
        masks = (cv2.resize(m, size, None, 0, 0, cv2.INTER_NEAREST) for m in (masker(bgr), labels))
        tile = marked(cv2.resize(bgr, size, interpolation=cv2.INTER_AREA), *masks)
        caption(tile, f"{example.picture.parents[1].name}/{example.picture.stem} {iou:.2f}", 0, 0)
        y, x = (_TILE * n for n in divmod(index, _COLUMNS))
        sheet[y : y + size[1], x : x + size[0]] = tile
    return sheet


def marked(bgr: np.ndarray, mask: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Hits are green, misses red and extra pixels blue."""
    masked, truth = mask > 0, labels == HAND
    marks = np.dstack([masked & ~truth & (labels != UNSCORED), masked & truth, truth & ~masked])
    return bgr // 2 + marks.astype(np.uint8) * 127
