"""Foreground blobs, and the rules for absorbing them into the reference."""

from typing import NamedTuple

import cv2
import numpy as np

from ...geometry.regions import Regions
from ...runtime.jit import kernel

# Least areas as shares of the image: anywhere, and at the border.
HAND_SIZED, _MIN_AT_EDGE = 0.002, 0.0005
# A hand's area in thumbnail pixels at 1 m with a wide lens; and its greatest range.
_HAND_AT_ONE_METRE, _FARTHEST_HAND = 40, 2.5
_LARGEST_PART = 0.05
_FASTEST = 4.0  # image widths per second
_REMAINDER = 0.45  # a blob under this share of its peak area is a part that was left behind
_PART_SECONDS, _GHOST_SECONDS = 1.5, 0.8  # seconds at rest until a part, or a ghost, is absorbed
_ATTENDED = 10  # a part within this many pixels of a person is not absorbed
# A blob is a ghost if its contour is this much stronger in the reference than in the frame.
_GHOST, _SUSPECT_GHOST = 1.4, 1.1


class Masks(NamedTuple):
    """Per-pixel inputs, each 0 or 255."""

    edge: np.ndarray  # the border of the watched area
    hands: np.ndarray
    arms: np.ndarray  # the area behind each wrist
    held: np.ndarray  # foreground where a tracked hand was lost
    suspect: np.ndarray  # where the reference itself contains a hand or arm
    raised: np.ndarray  # nearer than the reference
    moved: np.ndarray  # changed since the last frame
    by_robot: np.ndarray  # on the robot, or at its outline


class Blob(NamedTuple):
    box: tuple[int, int, int, int]  # x0, y0, x1, y1
    mask: np.ndarray  # of the box's size
    area: int
    has_hand: bool
    is_arm: bool  # it lies behind a hand's wrist
    is_persistent: bool  # it is never absorbed into the reference
    peak: int  # its greatest area since it moved in; 0 if it appeared in place
    still_time: float
    drift: float  # pixels that have moved during `still_time`
    is_ghost: bool  # an object in the reference has been removed from here
    is_followed: bool  # it overlaps a blob of the last frame
    is_at_edge: bool
    is_by_robot: bool
    is_resting: bool  # persistent, away from the border, and nearly still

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
    """`colors` are the frame, corrected for light, and the reference."""
    regions, pixels = Regions(changed), changed.size
    if not len(regions.areas):
        return []
    labels, reach = regions.labels(), _FASTEST * max(changed.shape) * interval
    sums = _count_support(labels, len(regions.areas), np.array(masks), *colors, hidden).tolist()
    blobs, watched_time = [], min(interval, 0.25)  # unobserved time does not count as time at rest
    for n in np.flatnonzero(regions.areas >= _MIN_AT_EDGE * pixels).tolist():
        x0, y0, x1, y1 = box = tuple(regions.boxes[n].tolist())
        area, mask = int(regions.areas[n]), regions.cut_out(n)
        edge, hands, arms, held, suspect, raised, moved, by_robot, step, step_before = sums[n]
        near = [blob for blob in earlier if blob.gap(box) <= reach + 1]
        same = [blob for blob in near if blob.overlaps(box, mask)]
        least = HAND_SIZED * pixels / (1 + bool(same))
        # It may be small only because it is far.
        if area < least and depth is not None and raised > area / 2:
            z = float(np.median(depth[y0:y1, x0:x1][mask > 0]))
            least = _HAND_AT_ONE_METRE / min(max(z, 0.1), _FARTHEST_HAND) ** 2
        if area < least and not edge:
            continue
        drift = moved + max((blob.drift for blob in same), default=0)
        is_still = bool(same) and moved <= 0.02 * area + 1 and drift <= 0.05 * area + 3
        still_time = min(blob.still_time for blob in same) + watched_time if is_still else 0.0
        peak = max((max(b.peak, min(b.area, area) * (b.peak > 0)) for b in same or near), default=0)
        if not peak:
            to_edge = min(x0, y0, changed.shape[1] - x1, changed.shape[0] - y1)
            has_travelled = moved and any(np.abs(np.subtract(b.box, box)).max() > 1 for b in same)
            peak = area if edge or has_travelled or (not same and to_edge < reach) else 0
        is_suspect = suspect > 0.7 * area
        is_ghost = step_before > (_SUSPECT_GHOST if is_suspect else _GHOST) * step
        is_ghost &= not hands and raised < 0.1 * area
        is_persistent = edge > 0 or hands > 0 or held > 0.25 * area or area > _LARGEST_PART * pixels
        is_persistent |= area > _REMAINDER * peak > 0
        blob = Blob(
            box,
            mask,
            area,
            has_hand=hands > 0,
            is_arm=arms > 0.7 * area,
            is_persistent=is_persistent,
            peak=peak,
            still_time=np.inf if is_ghost and is_suspect else still_time,
            drift=drift if is_still else 0,
            is_ghost=is_ghost,
            is_followed=bool(same),
            is_at_edge=edge > 0,
            is_by_robot=by_robot > 0,
            is_resting=is_persistent and not edge and moved < 0.1 * area,
        )
        blobs.append(blob)
    return blobs


def can_absorb(blob: Blob, blobs: list[Blob]) -> bool:
    """Whether a blob is a ghost, or a part that has been put down and left."""
    if blob.is_ghost:
        return blob.still_time >= _GHOST_SECONDS
    if blob.is_persistent or blob.still_time < _PART_SECONDS:
        return False
    people = (other for other in blobs if other.is_persistent and not other.is_ghost)
    # The robot may hide the arm that joins the two.
    return not any(
        o.gap(blob.box) <= _ATTENDED or (o.is_by_robot and blob.is_by_robot) for o in people
    )


def blobs_mask(blobs: list[Blob], shape: tuple[int, ...]) -> np.ndarray:
    mask = np.zeros(shape[:2], np.uint8)
    for blob in blobs:
        mask[blob.window] |= blob.mask
    return mask


def denoised(changed: np.ndarray) -> np.ndarray:
    """Morphological opening and closing, to remove specks and close narrow gaps."""
    pair, block = np.ones((2, 2), np.uint8), np.ones((3, 3), np.uint8)
    opened = cv2.dilate(cv2.erode(changed, pair), pair, anchor=(0, 0))
    return cv2.morphologyEx(opened, cv2.MORPH_CLOSE, block)


@kernel
def _count_support(
    labels: np.ndarray,
    count: int,
    masks: np.ndarray,
    now: np.ndarray,
    before: np.ndarray,
    hidden: np.ndarray,
) -> np.ndarray:
    """Per region: its pixels in each mask, then its contour strength now and in the reference."""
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
                    # Normalized, so that one strong edge can't decide.
                    total = step + step_before + 10
                    sums[label - 1, -2] += step / total
                    sums[label - 1, -1] += step_before / total
    return sums
