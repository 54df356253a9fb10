"""One frame against the reference: align, compare, judge the view, find intrusions, then learn."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from ...result import Verdict
from ...runtime.jit import kernel
from ..change import grown
from . import color_change, view
from .alignment import align, detail, log_luma, shifted
from .depth_change import learn_depth, nearer
from .intrusions import Blob, Masks, find_blobs, has_settled, painted, tidied
from .reference import Reference

_DRIFT_SECONDS = 8.0  # in which the reference follows the light, away from any intrusion
_SHADE_SECONDS = 90.0  # the same under a shadow, which is likely to pass
_MOVE, _MOVE_CONTRAST = 8.0, 0.1  # levels, and a share of the level
_MOST_INTERVAL = 0.25  # seconds that one frame may count for


class People(NamedTuple):
    """What the tracker knows, as masks."""

    hands: np.ndarray
    arms: np.ndarray  # where they would be
    lost: np.ndarray  # where hands that are no longer seen were last clearly seen


class Change(NamedTuple):
    blobs: list[Blob]
    raised: np.ndarray  # the mask of where depth is in front of the cell
    fault: Verdict | None


def smoothed(small: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(small.astype(np.float32), (3, 3), 0)


class Watch:
    def __init__(self, reference: Reference, frames: int = 1) -> None:
        """`frames` is how many the reference has been learnt from."""
        self.reference, self.frames = reference, frames
        self._blobs: list[Blob] = []
        self._changed, self._held, self._suspect = np.zeros((3, *reference.depth.shape), np.uint8)
        self._settled = reference.color.copy()  # each pixel's color when it last moved
        self._farther = np.zeros_like(reference.depth)
        self._unseen_time, self._view = 0.0, view.View()

    def skip(self, interval: float) -> None:
        """A frame could not be seen, so whatever is there next may have come in meanwhile."""
        self._unseen_time += interval

    def observe(
        self,
        small: np.ndarray,
        depth: np.ndarray | None,
        people: People,
        watched: np.ndarray,
        interval: float,
        adapting: bool,
    ) -> Change:
        reference, disturbed, color = self.reference, self._changed, smoothed(small)
        gain = color_change.exposure(color, reference.color, disturbed)
        luma, luma_before = log_luma(color, gain), log_luma(reference.color)
        details = detail(luma), detail(luma_before)
        alignment = align(*details, people.hands | self._suspect, disturbed)
        color, luma = shifted(color, alignment.shift), shifted(luma, alignment.shift)
        rows = color_change.flicker(ratio := luma - luma_before, disturbed)
        classes = color_change.classify(color, reference.color, gain, rows, disturbed)
        if rim := math.ceil(np.abs(alignment.shift).max() - 0.15):  # which has moved out of view
            classes[:rim] = classes[-rim:] = classes[:, :rim] = classes[:, -rim:] = 0
        changed = color_change.without_shadows(
            classes, ratio, (detail(luma), details[1]), disturbed
        )
        raised = np.zeros_like(changed)
        if depth is not None:
            depth = shifted(depth, alignment.shift, cv2.INTER_NEAREST)
            raised = nearer(depth, reference)
        changed = tidied(changed | raised)
        fault = self._view.judge(alignment, details, bool(people.hands.any()), interval)

        moved = _relight(color, gain, rows, self._settled)
        held = (self._held | people.lost) & changed
        if self.frames == 1:
            self._suspect = grown(people.hands | people.arms, 2)
        edge = watched & ~cv2.erode(watched, np.ones((7, 7), np.uint8), borderValue=0)
        masks = Masks(edge, people.hands, held, self._suspect, raised, moved)
        seconds = min(interval, _MOST_INTERVAL) + self._unseen_time
        blobs = find_blobs(changed & watched, masks, (color, reference.color), self._blobs, seconds)
        if fault:
            self._changed = np.zeros_like(changed)
            self.skip(interval)
            return Change(blobs, raised, fault)

        settled = [b for b in blobs if (adapting or b.is_bare) and has_settled(b, blobs)]
        blobs = [blob for blob in blobs if not any(blob is other for other in settled)]
        if settled:
            changed &= ~self._absorb(settled, blobs, color, depth)
        unexplained = changed & watched & ~grown(people.hands | people.arms, 2)
        fault = self._view.judge_blocking(unexplained, blobs)
        self._changed, self._held, self._unseen_time = changed, held, 0.0
        self._blobs = self._blobs if fault is view.GARBLED else blobs
        if not fault and adapting:
            self._learn(color, gain, depth, classes, grown(changed | people.hands, 2), interval)
        self.frames += 1
        return Change(blobs, raised, fault)

    def _absorb(
        self, settled: list[Blob], others: list[Blob], color: np.ndarray, depth: np.ndarray | None
    ) -> np.ndarray:
        """Make them part of the cell, and return their mask."""
        mask = grown(painted(settled, color.shape), 2) & ~painted(others, color.shape)
        cv2.copyTo(color, mask, self.reference.color)
        self.reference.depth[mask > 0] = 0 if depth is None else depth[mask > 0]
        self._suspect &= ~mask
        return mask

    def _learn(
        self,
        color: np.ndarray,
        gain: np.ndarray,
        depth: np.ndarray | None,
        classes: np.ndarray,
        guarded: np.ndarray,
        interval: float,
    ) -> None:
        """The first frames are averaged, and later ones follow the light slowly."""
        interval = min(interval, _MOST_INTERVAL)
        rate = max(interval / _DRIFT_SECONDS, (self.frames < 8) / (self.frames + 1))
        if np.abs(np.log(gain)).max() < 0.15:  # else the bright parts may be clipped
            shaded = grown(cv2.compare(classes, color_change.SAME, cv2.CMP_NE), 3)
            cv2.accumulateWeighted(color, self.reference.color, rate, ~(guarded | shaded))
            cv2.accumulateWeighted(color, self.reference.color, interval / _SHADE_SECONDS, ~guarded)
        if np.abs(gain - 1).max() > 0.02:
            for picture in (self.reference.color, self._settled):
                cv2.transform(picture, np.diag(gain ** (interval / _DRIFT_SECONDS)), picture)
        if depth is not None:
            learn_depth(self.reference, depth, guarded, self._farther, rate, interval)


@kernel
def _relight(
    color: np.ndarray, gain: np.ndarray, rows: np.ndarray, settled: np.ndarray
) -> np.ndarray:
    """Put `color` under the reference's light, and return the mask of what has moved.

    A pixel is compared with its color when it last moved, so that no movement is too slow.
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
