"""Running any hand finder over labelled sets, clips and boxes."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

import numpy as np
from tqdm import tqdm

from ..errors import InputError
from ..io.pictures import HAND, UNSCORED, read_picture
from ..pipeline import HandPipeline
from ..result import Result
from ..settings import Settings
from . import sheets
from .boxes import score_boxes, summarize_boxes
from .clips import Clip, score_clip, summarize_clips
from .datasets import Example
from .scores import (
    Mistakes,
    PictureScore,
    Report,
    Summary,
    score_picture,
    summarize_set,
    summarize_sets,
)

Masker = Callable[[np.ndarray], np.ndarray]
Finder = Callable[[np.ndarray], Report]
Player = Callable[[Clip], Iterable[Report]]
Sets = dict[Path, list[Example]]
Scores = dict[Path, list[PictureScore]]
# One row per folder plus `overall`, and an image of the mistakes.
Outcome = tuple[dict[str, Summary], np.ndarray]
_WORST = 12


def report_of(bgr: np.ndarray, result: Result) -> Report:
    return Report(bgr, result.mask, [hand.roi for hand in result.hands])


def finder_of(pipeline: HandPipeline) -> Finder:
    """Each image is a first frame."""

    def find(bgr: np.ndarray) -> Report:
        pipeline.reset()
        return report_of(bgr, pipeline.process(bgr, 0.0))

    return find


def masker_of(pipeline: HandPipeline) -> Masker:
    return lambda bgr: finder_of(pipeline)(bgr).mask


def still_masker(settings: Settings) -> Masker:
    return masker_of(HandPipeline(settings))


def player_of(pipeline: HandPipeline) -> Player:
    def play(clip: Clip) -> Iterator[Report]:
        pipeline.reset()
        return (report_of(f.bgr, pipeline.process(f.bgr, f.stamp)) for f in clip.frames())

    return play


def evaluate_clips(clips: list[Clip], play: Player) -> Outcome:
    progress = tqdm(clips, unit="clip", disable=None, leave=False)
    return by_folder([(c.path.parent, score_clip(c, play(c))) for c in progress], summarize_clips)


def evaluate_boxes(boxes: dict[Path, np.ndarray], find: Finder) -> Outcome:
    scores = [
        (path.parents[1], score_boxes(path, own, find(read_picture(path))))
        for path, own in tqdm(boxes.items(), unit="picture", disable=None, leave=False)
    ]
    return by_folder(scores, summarize_boxes)


def by_folder(
    scores: list[tuple[Path, Mistakes]], summary: Callable[[list[Mistakes]], Summary]
) -> Outcome:
    folders = defaultdict(list)
    for folder, score in scores:
        folders[folder].append(score)
    rows = dict(zip(_short_names(folders), map(summary, folders.values()), strict=True))
    every = [score for _, score in scores]
    tiles = [tile for score in every for tile in score.tiles]
    return {**rows, "overall": summary(every)}, sheets.sheet(tiles)


def _short_names(roots: Collection[Path]) -> list[str]:
    shared = os.path.commonpath([root.resolve().parent for root in roots])
    return [os.path.relpath(root.resolve(), shared) for root in roots]


def evaluate(sets: Sets, masker: Masker) -> Scores:
    for root, examples in sets.items():
        if examples[0].mask is None:
            raise InputError(f"{root} has no masks/. Add them; a hand-free image's is all 0.")
    scores: Scores = {root: [] for root in sets}
    pairs = [(root, example) for root, examples in sets.items() for example in examples]
    for root, example in tqdm(pairs, unit="picture", disable=None, leave=False):
        bgr, labels = example.read()
        scores[root].append(score_picture(masker(bgr), labels))
    return scores


def summarize(scores: Scores) -> dict[str, Summary]:
    """One row per set, under its shortest unique name, and then `overall`."""
    rows = dict(zip(_short_names(scores), map(summarize_set, scores.values()), strict=True))
    return {**rows, "overall": summarize_sets(scores.values())}


def draw_worst(sets: Sets, scores: Scores, masker: Masker) -> np.ndarray:
    """A sheet of the worst images."""
    ranked = sorted(
        (
            (1.0 - bool(score.false_alarm) if score.iou is None else score.iou, example)
            for root in sets
            for score, example in zip(scores[root], sets[root], strict=True)
        ),
        key=lambda item: item[0],
    )[:_WORST]
    tiles = []
    for iou, example in ranked:
        bgr, labels = example.read()
        title = f"{example.picture.parents[1].name}/{example.picture.stem} {iou:.2f}"
        tiles.append(sheets.tile(marked(bgr, masker(bgr), labels), title))
    return sheets.sheet(tiles)


def marked(bgr: np.ndarray, mask: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Hits are green, misses red and extra pixels blue."""
    masked, truth = mask > 0, labels == HAND
    marks = np.dstack([masked & ~truth & (labels != UNSCORED), masked & truth, truth & ~masked])
    return bgr // 2 + marks.astype(np.uint8) * 127
