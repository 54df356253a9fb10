"""How a mask is scored against its labels, and how scores are averaged."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from ..io.pictures import HAND, UNSCORED
from ..result import Roi

MIN_SHARE = 0.001  # of the image: the smallest hand that counts, and the smallest false alarm
Summary = dict[str, float | None]
COLUMNS = ("iou", "found", "false_alarms", "precision", "recall", "false_rate")


class Report(NamedTuple):
    """A detector's output for one image."""

    bgr: np.ndarray
    mask: np.ndarray
    rois: list[Roi]


class Mistakes(NamedTuple):
    counts: Counter[str]
    tiles: list[np.ndarray]  # a small image of each frame that has one


@dataclass(frozen=True)
class PictureScore:
    hits: int  # pixels
    extra: int
    missed: int
    background: int
    found: tuple[bool, ...]  # for each labelled hand, whether half of it is covered
    false_alarm: bool | None  # None on an image with hands

    @property
    def iou(self) -> float | None:
        has_hands = self.false_alarm is None
        return self.hits / (self.hits + self.extra + self.missed) if has_hands else None


def score_picture(mask: np.ndarray, labels: np.ndarray) -> PictureScore:
    truth, masked = labels == HAND, (mask > 0) & (labels != UNSCORED)
    count, regions = cv2.connectedComponents(truth.view(np.uint8))
    areas = np.bincount(regions[truth], minlength=count)[1:]
    covered = np.bincount(regions[truth & masked], minlength=count)[1:]
    hits, extra = int(covered.sum()), int((masked & ~truth).sum())
    least = MIN_SHARE * labels.size
    found = tuple((2 * covered >= areas)[areas >= least].tolist())
    false_alarm = None if count > 1 else extra > least
    return PictureScore(
        hits, extra, int(areas.sum()) - hits, int((labels == 0).sum()), found, false_alarm
    )


def summarize_set(scores: list[PictureScore]) -> Summary:
    """A score is None where the set can't give it. The last three pool the pixels."""
    pixels = [(s.hits, s.extra, s.missed, s.background) for s in scores]
    hits, extra, missed, background = np.sum(pixels, axis=0).tolist()
    return {
        "iou": _mean(s.iou for s in scores),
        "found": _mean(found for s in scores for found in s.found),
        "false_alarms": _mean(s.false_alarm for s in scores),
        "precision": hits / max(hits + extra, 1) if hits + missed else None,
        "recall": ratio(hits, hits + missed),
        "false_rate": ratio(extra, background),
    }


def summarize_sets(sets: Iterable[list[PictureScore]]) -> Summary:
    """Each set counts the same, but false alarms are a share of all hand-free images."""
    sets = list(sets)
    summaries = [summarize_set(scores) for scores in sets]
    overall = {name: _mean(summary[name] for summary in summaries) for name in COLUMNS}
    overall["false_alarms"] = _mean(s.false_alarm for scores in sets for s in scores)
    return overall


def format_table(rows: dict[str, Summary], title: str = "set") -> str:
    columns = list(next(iter(rows.values())))
    width = max(map(len, [title, *rows]))
    lines = [f"{title:<{width}}" + "".join(f"  {column:>9}" for column in columns)]
    for name, row in rows.items():
        cells = {column: "-" if value is None else f"{value:.3f}" for column, value in row.items()}
        lines.append(f"{name:<{width}}" + "".join(f"  {cells[c]:>{max(9, len(c))}}" for c in cells))
    return "\n".join(lines)


def ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if known else None
