"""What the pipeline returns."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple

import cv2
import numpy as np

NO_GESTURE = "none"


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
    VERIFIED = 1  # the detector's last check, in the last half second, saw it
    HELD = 2  # its learnt colors are there, though the detector does not see it
    PREDICTED = 3  # it is not seen at all; this is where it should be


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


@dataclass(eq=False)
class Hand:
    id: int
    state: HandState
    roi: Roi
    mask: np.ndarray = field(repr=False)  # uint8, 0 or 255, the ROI's size
    confidence: float  # 0 to 1
    landmarks: np.ndarray | None = field(default=None, repr=False)  # (21, 2), pixels
    pixels_a_metre: float | None = None  # at the hand, if it is of average size
    gesture: str = NO_GESTURE
    gesture_confidence: float = 0.0
    range_source: RangeSource = RangeSource.UNKNOWN
    position: np.ndarray | None = None  # (3,), metres in the optical frame
    extent: np.ndarray | None = None  # (3,), the sides of a box around `position` that holds it
    velocity: np.ndarray | None = None  # (3,), metres a second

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
            "range_source": self.range_source.name.lower(),
            "landmarks": _listed(self.landmarks),
            "position": _listed(self.position),
            "extent": _listed(self.extent),
            "velocity": _listed(self.velocity),
        }

    def __eq__(self, other: object) -> bool:
        same = isinstance(other, Hand) and np.array_equal(self.mask, other.mask)
        return same and self.as_dict() == other.as_dict()  # type: ignore[attr-defined]


def _listed(array: np.ndarray | None) -> list | None:
    return None if array is None else array.round(3).tolist()


@dataclass(frozen=True)
class Result:
    mask: np.ndarray  # uint8, 0 or 255, the picture's size
    hands: list[Hand]
    sight: Verdict  # when BLIND, an empty mask means "cannot see" and not "no hand"
    unexplained_motion: bool
