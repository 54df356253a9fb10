"""What the pipeline returns."""

import math
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

import cv2
import numpy as np

NO_GESTURE, STOP_SIGN, RESUME_SIGN, OFFERED = "none", "open_palm", "thumbs_up", "offered"


class Roi(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def window(self) -> tuple[slice, slice]:
        """For indexing: `picture[roi.window]`."""
        return slice(self.y, self.y + self.height), slice(self.x, self.x + self.width)

    @staticmethod
    def around(points: np.ndarray, shape: tuple[int, ...], margin: float = 0) -> "Roi":
        """The box around points (n, 2), inside a picture of this shape. It is never empty."""
        xs, ys = points.T.tolist()
        left, top = min(xs) - margin, min(ys) - margin
        right, bottom = max(xs) + margin, max(ys) + margin
        x, y = int(min(max(left, 0), shape[1] - 1)), int(min(max(top, 0), shape[0] - 1))
        width, height = int(min(right + 1, shape[1])) - x, int(min(bottom + 1, shape[0])) - y
        return Roi(x, y, max(width, 1), max(height, 1))

    def trim(self, mask: np.ndarray) -> "tuple[Roi, np.ndarray]":
        """The least box around this box's mask, and the mask in it. An empty mask stays whole."""
        inner = Roi(*cv2.boundingRect(mask))
        if not inner.width:
            return self, mask
        return inner._replace(x=self.x + inner.x, y=self.y + inner.y), mask[inner.window]


class HandState(IntEnum):
    COLOR_ONLY = 0  # a skin-colored region, from a method with no detector
    VERIFIED = 1  # it is seen in this frame, and has landmarks
    HELD = 2  # it is seen in this frame, by the follower or by its colors, and has no landmarks
    PREDICTED = 3  # it is hidden or lost; this is where it should be


class RangeSource(IntEnum):
    UNKNOWN = 0
    ESTIMATED = 1  # from the hand's size
    MEASURED = 2  # from depth


class Status(IntEnum):
    STARTING = 0
    OK = 1
    DEGRADED = 2
    BLIND = 3


class Verdict(NamedTuple):
    state: Status
    reason: str = ""


def worst(*verdicts: Verdict | None) -> Verdict:
    """The first of the gravest. None is no fault."""
    return max(filter(None, verdicts), key=lambda verdict: verdict.state)


@dataclass(eq=False)
class Hand:
    id: int
    state: HandState
    roi: Roi
    mask: np.ndarray = field(repr=False)  # uint8, 0 or 255, the ROI's size
    confidence: float  # 0 to 1
    landmarks: np.ndarray | None = field(default=None, repr=False)  # (21, 2), pixels
    pixels_a_metre: float | None = None  # at the hand, if it is of average size
    scale_doubt: float | None = None  # the share by which that may be off
    gesture: str = NO_GESTURE
    gesture_confidence: float = 0.0
    range_source: RangeSource = RangeSource.UNKNOWN
    position: np.ndarray | None = None  # (3,), metres in the optical frame
    extent: np.ndarray | None = None  # (3,), the sides of a box around `position` that holds it
    velocity: np.ndarray | None = None  # (3,), metres a second
    range_uncertainty: float | None = None  # metres by which it may be off along the line of sight
    range_by_size: float | None = None  # the z that its size alone gives
    points: np.ndarray | None = field(default=None, repr=False)  # (n, 3), on what is seen of it
    # (4, 4): the palm's center, with x toward the fingers and z out of the palm.
    palm_pose: np.ndarray | None = field(default=None, repr=False)
    offered: bool = False  # it is open, palm up and still

    @property
    def area(self) -> int:
        return int(np.count_nonzero(self.mask))

    def as_dict(self) -> dict[str, Any]:
        """For JSON."""
        return {
            "id": self.id,
            "state": self.state.name.lower(),
            "roi": self.roi._asdict(),
            "area": self.area,
            "confidence": round(self.confidence, 3),
            "gesture": self.gesture,
            "gesture_confidence": round(self.gesture_confidence, 3),
            "landmarks": _listed(self.landmarks),
            **_metres(self),
            "velocity": _listed(self.velocity),
            "palm_pose": _listed(self.palm_pose),
            "offered": self.offered,
        }

    def __eq__(self, other: object) -> bool:
        same = isinstance(other, Hand) and np.array_equal(self.mask, other.mask)
        return same and self.as_dict() == other.as_dict()  # type: ignore[attr-defined]


@dataclass(eq=False)
class Intrusion:
    """Something that is not the empty cell. Its fields mean what a hand's do."""

    roi: Roi
    mask: np.ndarray = field(repr=False)
    has_hand: bool = False  # a reported hand is part of it
    range_source: RangeSource = RangeSource.UNKNOWN
    position: np.ndarray | None = None
    extent: np.ndarray | None = None
    range_uncertainty: float | None = None
    points: np.ndarray | None = field(default=None, repr=False)

    @property
    def area(self) -> int:
        return int(np.count_nonzero(self.mask))

    def as_dict(self) -> dict[str, Any]:
        return {
            "roi": self.roi._asdict(),
            "area": self.area,
            "has_hand": self.has_hand,
            **_metres(self),
        }


def _metres(thing: Hand | Intrusion) -> dict[str, Any]:
    return {
        "range_source": thing.range_source.name.lower(),
        "range_uncertainty": thing.range_uncertainty and round(thing.range_uncertainty, 3),
        "position": _listed(thing.position),
        "extent": _listed(thing.extent),
    }


def _listed(array: np.ndarray | None) -> list | None:
    return None if array is None else array.round(3).tolist()


class Separation(NamedTuple):
    """From the nearest hand or intrusion to the robot. Points are in the optical frame."""

    distance: float  # metres; infinite if there is nobody
    link: str = ""
    robot_point: np.ndarray | None = None  # (3,)
    human_point: np.ndarray | None = None
    robot_speed: float = math.nan  # metres a second of the robot's fastest point; NaN if unknown
    human_speed: float = math.nan
    uncertainty: float = 0.0  # metres by which the distance may still be too large

    def as_dict(self) -> dict[str, Any]:
        """For JSON, in which what is unknown or infinite is null."""
        points = {
            "robot_point": _listed(self.robot_point),
            "human_point": _listed(self.human_point),
        }
        numbers = {k: v for k, v in self._asdict().items() if isinstance(v, float)}
        known = {k: round(v, 3) if math.isfinite(v) else None for k, v in numbers.items()}
        return {"link": self.link, **points, **known}


@dataclass(frozen=True)
class Result:
    mask: np.ndarray  # uint8, 0 or 255, the picture's size
    hands: list[Hand]
    sight: Verdict  # when BLIND, an empty mask means "cannot see" and not "no hand"
    intrusions: list[Intrusion] = field(default_factory=list)
    separation: Separation | None = None  # None with no robot, or one that can't be placed
    # Reduced: how far inside the robot's outline each pixel is, and negative outside.
    robot_cover: np.ndarray | None = field(default=None, repr=False)

    @property
    def things(self) -> list[Hand | Intrusion]:
        return [*self.hands, *self.intrusions]

    @cached_property
    def robot_mask(self) -> np.ndarray:
        """As `mask`, of the robot with its padding, less what is in front of it."""
        if self.robot_cover is None:
            return np.zeros(self.mask.shape, np.uint8)
        levels = np.clip(128 + 50 * self.robot_cover, 0, 255).astype(np.uint8)
        mask = cv2.compare(cv2.resize(levels, self.mask.shape[::-1]), 128, cv2.CMP_GE)
        for thing in self.things:
            mask[thing.roi.window] &= ~thing.mask
        return mask

    @property
    def unexplained_motion(self) -> bool:
        """Whether there is an intrusion that holds no hand, moving or still."""
        return not all(intrusion.has_hand for intrusion in self.intrusions)

    @cached_property
    def intrusion_mask(self) -> np.ndarray:
        """As `mask`, of every intrusion."""
        mask = np.zeros(self.mask.shape, np.uint8)
        for intrusion in self.intrusions:
            mask[intrusion.roi.window] |= intrusion.mask
        return mask
