"""Labels for calibration: from the detector, or from what enters an empty cell."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

import cv2
import numpy as np

from ..errors import InputError
from ..geometry import skeleton
from ..geometry.frame import Frame
from ..geometry.regions import Regions, rim
from ..io.frames import Source
from ..io.pictures import HAND, UNSCORED
from ..pipeline import HandPipeline
from ..result import HandState, Status
from ..settings import Settings

_SIDE = 640  # frames are reduced to this
_PERIOD = 0.2  # seconds between the frames that are kept
MAX_SECONDS = 300
_DIFFERENT = 14  # least difference from the empty cell in 8-bit levels, on top of its own noise
_MAX_CHANGED = 0.5
_MAX_VIEWS = 25
_Item = TypeVar("_Item")


class Labelled(NamedTuple):
    bgr: np.ndarray
    labels: np.ndarray  # HAND, UNSCORED or 0


def evenly(items: list[_Item], most: int) -> list[_Item]:
    picks = np.linspace(0, len(items), min(most, len(items)), endpoint=False)
    return [items[int(index)] for index in picks]


def sampled(frames: Iterable[Frame], source: Source) -> Iterator[np.ndarray]:
    """A few images per second."""
    return (frame.bgr for frame in itertools.islice(frames, 0, None, _step(source)))


def _step(source: Source) -> int:
    return 1 if source.stills else max(round(_PERIOD * source.rate), 1)


def median_picture(pictures: list[np.ndarray]) -> np.ndarray:
    """The per-pixel median, which shows the static background."""
    alike = [bgr for bgr in pictures if bgr.shape == pictures[0].shape]
    return np.median(evenly(alike, _MAX_VIEWS), axis=0).astype(np.uint8)


def footage(source: Source, seconds: float) -> Iterator[Frame]:
    """The source's first seconds, reduced."""
    for frame in itertools.islice(source.play(), max(round(seconds * source.rate), 1)):
        if isinstance(frame, InputError):
            raise frame
        scale = min(_SIDE / max(frame.bgr.shape), 1.0)
        bgr = cv2.resize(frame.bgr, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        yield Frame(bgr, frame.stamp, frame.name)


def by_detector(frames: Iterable[Frame], source: Source, settings: Settings) -> list[Labelled]:
    """Label verified hands. Their borders, their arms and unverified hands are not scored."""
    plain = {"method": "guided", "include_forearm": False, "mask_margin": 0, "illuminant": "none"}
    pipeline = HandPipeline(settings.changed({**plain, "workspace": "", "exclusions": ""}))
    labelled, blind = [], ""
    for index, frame in enumerate(frames):
        if source.stills:
            pipeline.reset()
        result = pipeline.process(frame.bgr, frame.stamp)
        if result.sight.state == Status.BLIND:
            blind = result.sight.reason
        elif index % _step(source) == 0:
            hands, doubt = np.zeros_like(result.mask), result.mask.copy()
            for hand in result.hands:
                if hand.state == HandState.VERIFIED and hand.landmarks is not None:
                    hands[hand.roi.window] |= hand.mask
                    palm = skeleton.palm_length(hand.landmarks)
                    wrist, up = hand.landmarks[0], skeleton.direction(hand.landmarks)
                    ends = (
                        wrist.astype(int).tolist(),
                        (wrist - 3 * palm * up).astype(int).tolist(),
                    )
                    cv2.line(doubt, *ends, 255, round(palm))
            labelled.append(Labelled(frame.bgr, _labels(hands, doubt)))
    if blind and not labelled:
        raise InputError(f"Nothing can be seen in the footage: {blind}.")
    return labelled


def by_entering(pictures: Iterable[np.ndarray], empty: list[np.ndarray]) -> list[Labelled]:
    """Label as a glove the far end of each foreground region that touches the image border."""
    if len({view.shape for view in empty}) != 1:
        raise InputError("The --empty images differ in size. Take them all with one camera.")
    cell, views = median_picture(empty), np.array(evenly(empty, _MAX_VIEWS), np.int16)
    tolerance = _DIFFERENT + np.median(np.abs(views - cell).max(axis=3), axis=0)
    labelled, changes = [], []
    for bgr in pictures:
        if bgr.shape != cell.shape:
            raise InputError("The footage and --empty differ in shape. Take both with one camera.")
        changed, solid = _foreground(bgr, cell, tolerance)
        changes.append(changed.mean() / 255)
        labelled.append(Labelled(bgr, _labels(_far_ends(solid), changed)))
    if np.median(changes) > _MAX_CHANGED:
        raise InputError(
            "Most of the footage differs from --empty: the camera or the light has changed. Record "
            "both again with the camera fixed."
        )
    return labelled


def _labels(hands: np.ndarray, doubt: np.ndarray) -> np.ndarray:
    labels = cv2.dilate(doubt, np.ones((13, 13), np.uint8)) & UNSCORED
    labels[cv2.erode(hands, np.ones((3, 3), np.uint8)) > 0] = HAND
    return labels


def _foreground(
    bgr: np.ndarray, cell: np.ndarray, tolerance: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The foreground mask, with and without shadows."""
    ratio = (cv2.blur(bgr, (3, 3)) + np.float32(8)) / (cv2.blur(cell, (3, 3)) + np.float32(8))
    exposure = np.median(ratio[::8, ::8], axis=(0, 1))
    differs = np.abs(bgr - cell * exposure).max(axis=2) > tolerance
    least, most = (ratio / exposure).min(axis=2), (ratio / exposure).max(axis=2)
    shadow = (least > 0.5) & (most < 1) & (most < 1.12 * least)
    masks = (mask.view(np.uint8) * np.uint8(255) for mask in (differs, differs & ~shadow))
    changed, solid = (cv2.morphologyEx(m, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)) for m in masks)
    return changed, solid


def _far_ends(solid: np.ndarray) -> np.ndarray:
    """Of each region that crosses the edge, the part within about a hand's length of its end."""
    regions, edge, ends = Regions(solid), rim(solid.shape), np.zeros_like(solid)
    for region in np.flatnonzero((regions.sums(edge) > 0) & (regions.areas > 0.003 * solid.size)):
        pixels = regions.mask(np.arange(len(regions.areas)) == region)
        along = cv2.distanceTransform(~(pixels & edge), cv2.DIST_L2, 3)
        thickness = 2 * cv2.distanceTransform(pixels & ~edge, cv2.DIST_L2, 3).max()
        ends |= pixels * (along > along[pixels > 0].max() - 1.8 * thickness)
    return ends
