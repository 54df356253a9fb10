"""Labelled sets on disk: `images/`, and `masks/` with the same stems."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..io.listing import pictures_in
from ..io.pictures import read_mask, read_picture
from . import boxes, clips


@dataclass(frozen=True)
class Example:
    picture: Path
    mask: Path | None

    def read(self) -> tuple[np.ndarray, np.ndarray]:
        """The BGR image and its labels. With no mask, it is all background."""
        bgr = read_picture(self.picture)
        if self.mask is None:
            return bgr, np.zeros(bgr.shape[:2], np.uint8)
        labels = read_mask(self.mask)
        if labels.shape != bgr.shape[:2]:
            raise InputError(
                f"The mask {self.mask} is {labels.shape[1]}x{labels.shape[0]} but its image is "
                f"{bgr.shape[1]}x{bgr.shape[0]}. Save both at one size."
            )
        return bgr, labels


def find_labelled(
    folders: list[Path],
) -> tuple[dict[Path, list[Example]], list[clips.Clip], dict[Path, np.ndarray]]:
    """Everything in or below the folders: sets with masks, clips, and images with boxes."""
    sets, videos, boxed = {}, [], {}
    for folder in folders:
        roots = sorted(table.parent for table in folder.glob(f"**/{boxes.TABLE}"))
        masked = [r for r in _roots(folder) if r not in roots or (r / "masks").is_dir()]
        own = clips.find_clips(folder)
        if not (roots or masked or own):
            raise InputError(
                f"{folder} holds no set. A set is a folder with images/ and masks/, with images/ "
                f"and {boxes.TABLE}, or with videos and {clips.TABLE}."
            )
        videos += own
        sets.update({root: _examples(root) for root in masked})
        boxed.update({path: b for root in roots for path, b in boxes.read_boxes(root).items()})
    return sets, videos, boxed


def _roots(folder: Path) -> list[Path]:
    return sorted(images.parent for images in folder.glob("**/images") if images.is_dir())


def find_sets(folders: list[Path]) -> dict[Path, list[Example]]:
    """The examples of every set in or below the folders."""
    sets = {}
    for folder in folders:
        if not (found := _roots(folder)):
            raise InputError(f"{folder} holds no set. A set is a folder with images/ and masks/.")
        sets.update({root: _examples(root) for root in found})
    return sets


def _examples(root: Path) -> list[Example]:
    pictures = pictures_in(root / "images")
    if not pictures:
        raise InputError(f"{root / 'images'} holds no images. Add JPEG or PNG files.")
    if not (root / "masks").is_dir():
        return [Example(picture, None) for picture in pictures]
    masks: dict[str, Path] = {}
    for path in pictures_in(root / "masks"):
        if masks.setdefault(path.stem, path) != path:
            raise InputError(f"{masks[path.stem]} and {path.name} mask one image. Remove one.")
    examples = []
    for picture in pictures:
        mask = masks.get(picture.name) or masks.get(picture.stem)
        if mask is None:
            raise InputError(f"{picture} has no mask. Add {root / 'masks' / picture.stem}.png.")
        examples.append(Example(picture, mask))
    if len({example.mask for example in examples}) < len(examples):
        raise InputError(f"Two images in {root / 'images'} share a stem and mask. Rename one.")
    return examples
