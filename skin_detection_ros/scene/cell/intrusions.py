"""The regions that differ from the reference, and which of them may become part of the cell."""

from typing import NamedTuple

import cv2
import numpy as np

from ...geometry.regions import Regions
from ...runtime.jit import kernel

HAND_SIZED, _LEAST_AT_EDGE = 0.002, 0.0005  # of the picture
_HAND_AT_A_METRE, _FARTHEST_HAND = 40, 2.5  # pixels, through a wide lens; and metres
_LARGEST_PART = 0.05
_FASTEST = 4.0  # picture widths a second
_REMAINDER = 0.45  # of its greatest area, under which whatever brought a thing has left it
_PART_SECONDS, _BARE_SECONDS = 1.5, 0.8  # for which each must be still before it is the cell
_ATTENDED = 10  # pixels within which a person keeps a part from becoming the cell
_BARE, _SUSPECT_BARE = 1.4, 1.1  # the reference's edge round a region, over the frame's


class Masks(NamedTuple):
    """What is known of each pixel, 0 or 255."""

    edge: np.ndarray  # the rim of what is watched
    hands: np.ndarray
    arms: np.ndarray  # where theirs would be
    held: np.ndarray  # where a hand was last clearly seen, and something still is
    suspect: np.ndarray  # where the reference itself shows a hand or its arm
    raised: np.ndarray  # depth puts it in front of the cell
    moved: np.ndarray  # it has changed of late
    by_robot: np.ndarray  # on the robot, or at its outline


class Blob(NamedTuple):
    box: tuple[int, int, int, int]  # x0, y0, x1, y1
    mask: np.ndarray  # of the box's size
    area: int
    has_hand: bool
    is_arm: bool  # it lies where a hand's arm would
    is_lasting: bool  # it stays an intrusion until it leaves
    peak: int  # the greatest area that it has had since it came in; 0 if it just appeared
    still_time: float
    crept: float  # pixels that have changed in that time
    is_bare: bool  # its outline is the reference's: something has left this place
    is_followed: bool  # it overlaps one of the last frame
    is_at_edge: bool
    is_by_robot: bool
    is_resting: bool  # lasting, away from the edge, and hardly moving

    @property
    def window(self) -> tuple[slice, slice]:
        return slice(self.box[1], self.box[3]), slice(self.box[0], self.box[2])

    def gap(self, box: tuple[int, ...]) -> int:
        x0, y0, x1, y1 = self.box
        return max(x0 - box[2], box[0] - x1, y0 - box[3], box[1] - y1, 0)

    def overlaps(self, box: tuple[int, ...], mask: np.ndarray) -> bool:
        """Whether it shares a pixel with the mask of another box."""
        left, top, right, bottom = self.box
        x0, y0, x1, y1 = (
            max(left, box[0]),
            max(top, box[1]),
            min(right, box[2]),
            min(bottom, box[3]),
        )
        if x0 >= x1 or y0 >= y1:
            return False
        ours = self.mask[y0 - top : y1 - top, x0 - left : x1 - left]
        theirs = mask[y0 - box[1] : y1 - box[1], x0 - box[0] : x1 - box[0]]
        return bool(cv2.countNonZero(ours & theirs))


def find_blobs(
    changed: np.ndarray,
    masks: Masks,
    colors: tuple[np.ndarray, np.ndarray],
    depth: np.ndarray | None,
    hidden: np.ndarray,
    earlier: list[Blob],
    interval: float,
) -> list[Blob]:
    """`colors` are the frame's and the reference's, under one light."""
    regions, pixels = Regions(changed), changed.size
    if not len(regions.areas):
        return []
    labels, reach = regions.labels(), _FASTEST * max(changed.shape) * interval
    sums = _tally(labels, len(regions.areas), np.array(masks), *colors, hidden).tolist()
    blobs, watched_time = [], min(interval, 0.25)  # nothing is known to be still while unseen
    for n in np.flatnonzero(regions.areas >= _LEAST_AT_EDGE * pixels).tolist():
        x0, y0, x1, y1 = box = tuple(regions.boxes[n].tolist())
        area, mask = int(regions.areas[n]), regions.cut_out(n)
        edge, hands, arms, held, suspect, raised, moved, by_robot, step, step_before = sums[n]
        near = [blob for blob in earlier if blob.gap(box) <= reach + 1]
        same = [blob for blob in near if blob.overlaps(box, mask)]
        least = HAND_SIZED * pixels / (1 + bool(same))
        if area < least and depth is not None and raised > area / 2:  # it may just be far
            z = float(np.median(depth[y0:y1, x0:x1][mask > 0]))
            least = _HAND_AT_A_METRE / min(max(z, 0.1), _FARTHEST_HAND) ** 2
        if area < least and not edge:
            continue
        crept = moved + max((blob.crept for blob in same), default=0)
        is_still = bool(same) and moved <= 0.02 * area + 1 and crept <= 0.05 * area + 3
        still_time = min(blob.still_time for blob in same) + watched_time if is_still else 0.0
        peak = max((max(b.peak, min(b.area, area) * (b.peak > 0)) for b in same or near), default=0)
        if not peak:
            to_edge = min(x0, y0, changed.shape[1] - x1, changed.shape[0] - y1)
            has_travelled = moved and any(np.abs(np.subtract(b.box, box)).max() > 1 for b in same)
            peak = area if edge or has_travelled or (not same and to_edge < reach) else 0
        is_suspect = suspect > 0.7 * area
        is_bare = step_before > (_SUSPECT_BARE if is_suspect else _BARE) * step
        is_bare &= not hands and raised < 0.1 * area
        is_lasting = edge > 0 or hands > 0 or held > 0.25 * area or area > _LARGEST_PART * pixels
        is_lasting |= area > _REMAINDER * peak > 0
        blob = Blob(
            box,
            mask,
            area,
            has_hand=hands > 0,
            is_arm=arms > 0.7 * area,
            is_lasting=is_lasting,
            peak=peak,
            still_time=np.inf if is_bare and is_suspect else still_time,
            crept=crept if is_still else 0,
            is_bare=is_bare,
            is_followed=bool(same),
            is_at_edge=edge > 0,
            is_by_robot=by_robot > 0,
            is_resting=is_lasting and not edge and moved < 0.1 * area,
        )
        blobs.append(blob)
    return blobs


def has_settled(blob: Blob, blobs: list[Blob]) -> bool:
    """Whether it is a bare place, or a part that has been put down and left."""
    if blob.is_bare:
        return blob.still_time >= _BARE_SECONDS
    if blob.is_lasting or blob.still_time < _PART_SECONDS:
        return False
    people = (other for other in blobs if other.is_lasting and not other.is_bare)
    # The robot may hide the arm that joins the two.
    return not any(
        o.gap(blob.box) <= _ATTENDED or (o.is_by_robot and blob.is_by_robot) for o in people
    )


def painted(blobs: list[Blob], shape: tuple[int, ...]) -> np.ndarray:
    mask = np.zeros(shape[:2], np.uint8)
    for blob in blobs:
        mask[blob.window] |= blob.mask
    return mask


def tidied(changed: np.ndarray) -> np.ndarray:
    """Less specks and hairlines, and with narrow gaps closed."""
    pair, block = np.ones((2, 2), np.uint8), np.ones((3, 3), np.uint8)
    opened = cv2.dilate(cv2.erode(changed, pair), pair, anchor=(0, 0))
    return cv2.morphologyEx(opened, cv2.MORPH_CLOSE, block)


@kernel
def _tally(
    labels: np.ndarray,
    count: int,
    masks: np.ndarray,
    now: np.ndarray,
    before: np.ndarray,
    hidden: np.ndarray,
) -> np.ndarray:
    """Each region's pixels in each mask, and then how strong an edge its outline is in the frame
    and in the reference."""
    height, width = labels.shape
    sums = np.zeros((count, len(masks) + 2))
    for y in range(height):
        for x in range(width):
            label = labels[y, x]
            if label == 0:
                continue
            for n in range(len(masks)):
                sums[label - 1, n] += masks[n, y, x] > 0
            is_inner = 0 < y < height - 1 and 0 < x < width - 1
            if is_inner and min(
                labels[y - 1, x], labels[y + 1, x], labels[y, x - 1], labels[y, x + 1]
            ):
                continue
            for dy, dx in ((0, 1), (0, -1), (1, 0), (-1, 0)):
                oy, ox, iy, ix = y + 2 * dy, x + 2 * dx, y - dy, x - dx
                is_outside = 0 <= oy < height and 0 <= ox < width and not labels[y + dy, x + dx]
                if is_outside and not hidden[oy, ox]:
                    if not (0 <= iy < height and 0 <= ix < width and labels[iy, ix]):
                        iy, ix = y, x
                    step = step_before = 0.0
                    for c in range(3):
                        step += abs(now[iy, ix, c] - now[oy, ox, c])
                        step_before += abs(before[iy, ix, c] - before[oy, ox, c])
                    total = step + step_before + 10  # a vote, so that no one strong edge decides
                    sums[label - 1, -2] += step / total
                    sums[label - 1, -1] += step_before / total
    return sums
