"""Change detection for one frame: align, compare, check the view, find blobs, and update."""

from typing import NamedTuple

import cv2
import numpy as np

from ...result import Verdict
from ...runtime.jit import kernel
from ..change import dilated
from . import view
from .comparison import Comparison, Texture, compare
from .depth_change import learn_depth
from .intrusions import Blob, Masks, blobs_mask, can_absorb, denoised, find_blobs
from .reference import Reference

_DRIFT_SECONDS = 8.0  # time constant of the reference's update, away from intrusions
_SHADE_SECONDS = 90.0  # the same under a shadow, which will probably pass
_LEARN_PERIOD = 0.15  # seconds
_SHADOW_REACH = 12  # the robot's shadow lies within this many pixels of it
_UNCLIPPED = 235.0
# A pixel has moved if it changed by these levels plus this share of its value.
_MOVE, _MOVE_CONTRAST = 8.0, 0.1
_MAX_INTERVAL = 0.25  # longest interval that one frame counts for, in seconds


class People(NamedTuple):
    """Thumbnail masks from the tracker."""

    hands: np.ndarray
    arms: np.ndarray  # the area behind each wrist
    lost: np.ndarray  # last clear position of hands that were just lost


class Thumbnails(NamedTuple):
    """One frame's thumbnails."""

    color: np.ndarray
    depth: np.ndarray | None
    people: People
    watched: np.ndarray  # mask of the workspace without the exclusions
    robot: np.ndarray | None = None  # the robot's mask, if its pose is known
    in_front: np.ndarray | None = None  # mask of the pixels that are nearer than the robot


class Change(NamedTuple):
    blobs: list[Blob]
    raised: np.ndarray  # mask of the pixels that are nearer than the reference
    depth: np.ndarray | None  # objects that the robot now hides keep their last depth
    fault: Verdict | None
    empty: np.ndarray | None = None  # mask of the pixels that show the empty cell


def smoothed(small: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(small.astype(np.float32), (3, 3), 0)


class ChangeDetector:
    def __init__(self, reference: Reference, frames: int = 1) -> None:
        """`frames` is how many the reference has been learned from."""
        self.reference, self.frames = reference, frames
        self._texture = Texture.of(reference)
        self._blobs: list[Blob] = []
        self._changed, self._held, self._suspect = np.zeros((3, *reference.depth.shape), np.uint8)
        self._settled = reference.color.copy()  # each pixel's color when it last moved
        self._depth: np.ndarray | None = None
        self._gain, self._unlearnt_time = np.ones(3), 0.0
        self._unknown = cv2.compare(reference.known, 0.0, cv2.CMP_EQ)
        self._watched = self._edge = self._unknown.copy()
        self._farther = np.zeros_like(reference.depth)
        self._unseen_time, self._view = 0.0, view.View()

    def skip(self, interval: float) -> None:
        """Record a frame that could not be used, during which something may have entered."""
        self._unseen_time += interval

    def observe(
        self, thumbnails: Thumbnails, interval: float, is_usable: bool, adapting: bool
    ) -> Change:
        reference, (_, depth, people, watched, robot, in_front) = self.reference, thumbnails
        hidden = by_robot = self._unknown if robot is None else self._unknown | robot
        if cv2.countNonZero(hidden):
            by_robot = dilated(hidden, 2)
        ignored = by_robot | people.hands | self._suspect
        color, texture = smoothed(thumbnails.color), self._texture
        seen = compare(color, depth, reference, texture, hidden, ignored, self._changed, self._gain)
        color, depth, raised = seen.color, seen.depth, seen.raised
        changed = denoised(seen.changed if in_front is None else seen.changed | in_front)
        raised = raised if in_front is None else raised | in_front
        fault = self._view.judge(seen.alignment, seen.details, bool(people.hands.any()), interval)

        moved = _relight(color, seen.gain, seen.rows, self._settled) & ~hidden
        held = (self._held | people.lost) & changed
        if self.frames == 1:
            self._suspect = dilated(people.hands | people.arms, 2)
        if robot is not None:
            changed, raised, depth = self._keep_covered(robot, changed, raised, depth)
        if watched is not self._watched:
            inner = cv2.erode(watched, np.ones((7, 7), np.uint8), borderValue=0)
            self._watched, self._edge = watched, watched & ~inner
        masks = Masks(
            self._edge, people.hands, people.arms, held, self._suspect, raised, moved, by_robot
        )
        seconds = min(interval, _MAX_INTERVAL) + self._unseen_time
        colors = color, reference.color
        blobs = find_blobs(changed & watched, masks, colors, depth, hidden, self._blobs, seconds)
        if robot is not None:
            blobs = [
                blob for blob in blobs if not _is_robots_light(blob, seen, raised, robot, reference)
            ]
        if fault or not is_usable:
            self._changed = np.zeros_like(changed)
            self.skip(interval)
            return Change(blobs, raised, depth, fault)

        settled = [b for b in blobs if (adapting or b.is_ghost) and can_absorb(b, blobs)]
        blobs = [blob for blob in blobs if not any(blob is other for other in settled)]
        if settled:
            changed &= ~self._absorb(settled, blobs_mask(blobs, color.shape) | hidden, color, depth)
        unexplained = changed & watched & ~dilated(people.hands | people.arms, 2)
        fault = self._view.judge_blocking(unexplained, moved, blobs, min(interval, _MAX_INTERVAL))
        self._changed, self._held, self._depth, self._unseen_time = changed, held, depth, 0.0
        self._blobs = self._blobs if fault is view.GARBLED else blobs
        if not fault:
            self._gain = seen.gain
            self._uncover(robot, blobs, color, depth)
        self._unlearnt_time += interval
        if not fault and adapting and (self._unlearnt_time > _LEARN_PERIOD or self.frames < 8):
            self._learn(seen, dilated(changed | people.hands | hidden, 2), self._unlearnt_time)
            self._unlearnt_time = 0.0
        self.frames += 1
        shown = dilated(blobs_mask(blobs, color.shape) | hidden | self._suspect, 1)
        return Change(blobs, raised, depth, fault, None if fault else watched & ~shown)

    def _keep_covered(
        self, robot: np.ndarray, changed: np.ndarray, raised: np.ndarray, depth: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        """Keep a resting blob in the masks while the robot moves over it."""
        resting = [blob for blob in self._blobs if blob.is_resting and blob.peak]
        covered = blobs_mask(resting, robot.shape) & robot & ~changed
        if resting and depth is not None and self._depth is not None:
            depth = np.where(covered, self._depth, depth)
        return changed | covered, raised | covered, depth

    def _uncover(
        self,
        robot: np.ndarray | None,
        blobs: list[Blob],
        color: np.ndarray,
        depth: np.ndarray | None,
    ) -> None:
        """Fill in the reference where the robot has uncovered it, except near intrusions."""
        if cv2.countNonZero(self._unknown):
            shown = self._unknown & ~dilated(blobs_mask(blobs, color.shape), 4)
            shown &= 255 if robot is None else ~robot
            self._take(shown, color, depth)
            self.reference.known[shown > 0] = 1
            self._unknown = self._unknown & ~shown

    def _absorb(
        self, settled: list[Blob], spared: np.ndarray, color: np.ndarray, depth: np.ndarray | None
    ) -> np.ndarray:
        """Copy these blobs into the reference, and return their mask."""
        mask = dilated(blobs_mask(settled, color.shape), 2) & ~spared
        self._take(mask, color, depth)
        self._suspect &= ~mask
        return mask

    def _take(self, mask: np.ndarray, color: np.ndarray, depth: np.ndarray | None) -> None:
        cv2.copyTo(color, mask, self.reference.color)
        self.reference.depth[mask > 0] = 0 if depth is None else depth[mask > 0]
        self._texture = Texture.of(self.reference)

    def _learn(self, seen: Comparison, guarded: np.ndarray, interval: float) -> None:
        """Update the reference: an average of the first frames, and then a slow running average."""
        interval, picture = min(interval, _MAX_INTERVAL), self.reference.color
        rate = max(interval / _DRIFT_SECONDS, (self.frames < 8) / (self.frames + 1))
        if np.abs(np.log(seen.gain)).max() < 0.15:
            free = cv2.inRange(seen.color, (0, 0, 0), tuple(_UNCLIPPED / seen.gain)) & ~guarded
            cv2.accumulateWeighted(seen.color, picture, rate, free & ~dilated(seen.differs, 3))
            cv2.accumulateWeighted(seen.color, picture, interval / _SHADE_SECONDS, free)
        if np.abs(seen.gain - 1).max() > 0.02:
            for own in (picture, self._settled):
                cv2.transform(own, np.diag(seen.gain ** (interval / _DRIFT_SECONDS)), own)
        self._texture = Texture.of(self.reference)
        if seen.depth is not None:
            learn_depth(self.reference, seen.depth, guarded, self._farther, rate, interval)


def _is_robots_light(
    blob: Blob, seen: Comparison, raised: np.ndarray, robot: np.ndarray, cell: Reference
) -> bool:
    """Whether a blob is the robot's shadow or reflection.

    With depth, it must lie on the reference surface. Without, it must keep the reference's hue, be
    small and near the robot, and not have entered from elsewhere.
    """
    window, inside = blob.window, blob.mask > 0
    is_shade = np.mean(seen.other[window][inside] > 0) < 0.15
    if np.mean(raised[window][inside] > 0) > 0.05:
        return False
    if seen.depth is not None:
        is_measured = (seen.depth[window] > 0) & (cell.depth[window] > 0)
        if is_measured[inside].mean() > 0.5:
            return bool(is_shade or not blob.is_at_edge)
    is_person = blob.is_followed or blob.area > cv2.countNonZero(robot)
    is_near = (dilated(robot, _SHADOW_REACH)[window] & blob.mask).any()
    return bool(is_shade and is_near and not (blob.is_at_edge or is_person))


@kernel
def _relight(
    color: np.ndarray, gain: np.ndarray, rows: np.ndarray, settled: np.ndarray
) -> np.ndarray:
    """Correct `color` in place for exposure and flicker, and return the mask of moved pixels.

    Each pixel is compared with its color when it last moved, so slow motion is detected too.
    """
    moved = np.zeros(color.shape[:2], np.uint8)
    for y in range(color.shape[0]):
        scales = (1 / (gain * rows[y])).astype(np.float32)
        for x in range(color.shape[1]):
            differs = False
            for c in range(3):
                color[y, x, c] *= scales[c]
                limit = np.float32(_MOVE) + np.float32(_MOVE_CONTRAST) * settled[y, x, c]
                differs |= abs(color[y, x, c] - settled[y, x, c]) > limit
            if differs:
                moved[y, x] = 255
                for c in range(3):
                    settled[y, x, c] = color[y, x, c]
    return moved
