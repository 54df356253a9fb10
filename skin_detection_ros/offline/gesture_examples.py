"""Pictures of gestures on disk, and the hand in each."""

import csv
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..detection.attention import first_views
from ..detection.detector import Detector
from ..errors import InputError
from ..geometry import skeleton
from ..geometry.detection import Detection
from ..io.listing import pictures_in

_SURE, _POSSIBLE = 3.0, -2.0  # log odds; a picture of a gesture is known to hold a hand
_LARGE = 0.14  # a palm length, as a share of the picture
_BLOCKS = 5
_COLUMNS = ("name", "label", "group")


class Example(NamedTuple):
    picture: Path
    label: str
    group: str  # a person or a session; a group is never split between fitting and testing


def find_examples(folder: Path) -> list[Example]:
    """From CLASS/GROUP/picture, CLASS/GROUP_picture, or images/ with an index.csv."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give one that holds a folder for each class.")
    if (folder / "index.csv").is_file() and (folder / "images").is_dir():
        return _indexed(folder)
    examples = []
    for own in _folders(folder):
        for group in _folders(own):
            examples += [Example(path, own.name, group.name) for path in pictures_in(group)]
        paths = pictures_in(own)
        groups = [path.stem.rpartition("_")[0] for path in paths]
        if len(set(groups)) < 2 or "" in groups:  # neighbors are likely of one sitting
            groups = [f"block {_BLOCKS * n // len(paths)}" for n in range(len(paths))]
        examples += [
            Example(path, own.name, group) for path, group in zip(paths, groups, strict=True)
        ]
    if len({example.label for example in examples}) < 2:
        raise InputError(f"{folder} needs two or more folders of pictures, one for each class.")
    return examples


def _folders(parent: Path) -> list[Path]:
    return sorted(p for p in parent.iterdir() if p.is_dir() and not p.name.startswith((".", "__")))


def _indexed(folder: Path) -> list[Example]:
    paths = {key: path for path in pictures_in(folder / "images") for key in (path.stem, path.name)}
    try:
        lines = (folder / "index.csv").read_text(encoding="utf-8-sig").strip().splitlines()
        table = csv.reader(lines, csv.Sniffer().sniff(lines[0], ",;\t"))
        header, *rows = ([cell.strip() for cell in row] for row in table if "".join(row).strip())
        name, label, group = map([title.lower() for title in header].index, _COLUMNS)
        if not (rows and all(row[label] and row[group] for row in rows)):
            raise ValueError("it has no rows, or a row has no label or group")
        return [Example(paths[row[name]], row[label], row[group]) for row in rows]
    except (LookupError, ValueError, csv.Error) as error:
        raise InputError(
            f"{folder / 'index.csv'} can't be used ({error!r}). It must be UTF-8 and start with "
            "the columns name, label and group, and each name must be a picture in images/."
        ) from error


def main_hand(detector: Detector, skin: np.ndarray, bgr: np.ndarray) -> Detection | None:
    """The surest hand in a picture. The search ends at the first view that shows a clear one."""
    found: list[Detection] = []
    for view in first_views(bgr.shape):
        for palm in detector.palms(bgr, *view):
            glance = detector.glance(bgr, palm.crop, view.tone, skin)
            if glance and (study := detector.study(bgr, glance, skin, full=True)):
                found.append(study)
        large = [h for h in found if skeleton.palm_length(h.points) > _LARGE * max(bgr.shape)]
        if any(hand.odds > _SURE for hand in large):
            break
    best = max(found, key=prominence, default=None)
    return best if best and best.odds > _POSSIBLE else None


def prominence(hand: Detection) -> float:
    return min(hand.odds, _SURE + 1) + 3 * np.log(skeleton.palm_length(hand.points))
