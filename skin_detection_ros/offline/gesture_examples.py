"""Images of gestures on disk, and the hand in each."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..detection import search
from ..detection.detectors import Networks
from ..detection.follower import SEARCH_SIDE
from ..detection.observation import Observation
from ..errors import InputError
from ..geometry import skeleton
from ..geometry.crops import Crop
from ..geometry.skeleton import Pose
from ..io.listing import pictures_in
from ..io.tables import read_table

_CLEAR = 0.95  # the search stops at a hand with this landmark presence
_LARGE = 0.14  # a palm length, as a share of the image
_BLOCKS = 5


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
        # Neighboring files probably come from one recording.
        if len(set(groups)) < 2 or "" in groups:
            groups = [f"block {_BLOCKS * n // len(paths)}" for n in range(len(paths))]
        examples += [
            Example(path, own.name, group) for path, group in zip(paths, groups, strict=True)
        ]
    if len({example.label for example in examples}) < 2:
        raise InputError(f"{folder} needs two or more folders of images, one for each class.")
    return examples


def _folders(parent: Path) -> list[Path]:
    return sorted(p for p in parent.iterdir() if p.is_dir() and not p.name.startswith((".", "__")))


def _indexed(folder: Path) -> list[Example]:
    paths = {key: path for path in pictures_in(folder / "images") for key in (path.stem, path.name)}
    rows = read_table(folder / "index.csv", "name", "label", "group")
    if not rows:
        raise InputError(f"{folder / 'index.csv'} has no rows. Add one for each image.")
    for place, cells in rows:
        if not (cells["name"] in paths and cells["label"] and cells["group"]):
            raise InputError(
                f"{place} can't be used. Give an image in images/, a label and a group."
            )
    return [Example(paths[cells["name"]], cells["label"], cells["group"]) for _, cells in rows]


def main_hand(networks: Networks, bgr: np.ndarray) -> Pose | None:
    """The clearest large hand in an image that is known to show one."""
    height, width = bgr.shape[:2]
    whole = Crop(width / 2, height / 2, 1.2 * max(height, width))

    def prominence(pose: Pose) -> float:
        return pose.presence + 0.3 * np.log(skeleton.palm_length(pose.points) / whole.size / _LARGE)

    def poses(proposals: list[Observation]) -> list[Pose]:
        found = (networks.landmarker.find(bgr, seen.box, None, turns=4) for seen in proposals)
        return [pose for pose in found if pose]

    found = poses(networks.follower.detect(bgr, whole, SEARCH_SIDE)[:1])
    if not (found and found[0].presence > _CLEAR < prominence(found[0])):
        found += poses(search.full_search(networks.follower, bgr)[:3])
    return max(found, key=prominence, default=None)
