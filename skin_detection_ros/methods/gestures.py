"""Reading the gestures of the tracked hands."""

import math

from ..geometry.detection import Detection
from ..gesture.hold import Hold, Reading
from ..result import NO_GESTURE, Hand, HandState
from ..tracking.track import Track
from .parts import Parts
from .search import Job

_WORKING_SPEED = 2.0  # palm lengths a second, about 0.2 m/s
_WHOLE = 0.93  # of a hand must be in the picture


class Gestures:
    def __init__(self) -> None:
        self._holds: dict[int, Hold] = {}

    def read(self, parts: Parts, job: Job, tracks: list[Track], hands: list[Hand]) -> None:
        """Fill in the gesture of each track's hand."""
        earlier, self._holds = self._holds, {}
        needed = parts.settings.gesture_hold
        for track, hand in zip(tracks, hands, strict=True):
            is_steady = math.hypot(*track.velocity) < _WORKING_SPEED * track.palm
            is_clear = hand.state == HandState.VERIFIED and track.visible_share >= _WHOLE
            track.wants_check = False
            if not (parts.settings.gestures and is_clear and is_steady and track.detection):
                continue
            hold = self._holds[hand.id] = earlier.get(hand.id) or Hold()
            reading = (
                _reading(parts, job, track.detection) if track.verified_at == job.now else None
            )
            hand.gesture, hand.gesture_confidence = hold.advance(reading, needed)
            is_changing = hand.gesture != NO_GESTURE and track.staleness == 1
            track.wants_check = hold.wants_reading(needed) or is_changing


def _reading(parts: Parts, job: Job, seen: Detection) -> Reading:
    """Classifiers are fitted on what the lite network sees."""
    lite = job.detector.study(job.bgr, seen, job.skin) if seen.embedding is None else seen
    if lite is None:
        return Reading(NO_GESTURE, 0.0, seen.points)
    return Reading(*parts.gestures.classify(job.bgr, lite), lite.points)
