"""Reading the gestures of the tracked hands."""

import numpy as np

from ..geometry.frame import Frame
from ..gesture.hold import Hold, Reading
from ..gesture.model import GestureModel
from ..result import NO_GESTURE, Hand, HandState
from ..tracking.track import Track

_WORKING_SPEED = 1.1  # hand sizes a second, about 0.2 m/s
_RESTING_SECONDS = 0.1  # after which a gesture is read again, if the hand's pixels have changed


class Gestures:
    def __init__(self) -> None:
        self._holds: dict[int, Hold] = {}
        self.wanted: set[int] = set()  # the ids whose landmarks the next frame needs

    def read(
        self, model: GestureModel, needed: int, frame: Frame, tracks: list[Track], hands: list[Hand]
    ) -> None:
        """Fill in the gesture of each track's hand. It must hold for `needed` frames."""
        earlier, self._holds, self.wanted = self._holds, {}, set()
        for track, hand in zip(tracks, hands, strict=True):
            if not (track.pose and hand.state == HandState.VERIFIED):
                continue
            points, estimate = track.pose.points, track.estimate
            is_whole = np.all((points >= 0) & (points < frame.bgr.shape[1::-1]))
            if not is_whole or abs(estimate.velocity) > _WORKING_SPEED * estimate.size:
                continue
            hold = self._holds[hand.id] = earlier.get(hand.id) or Hold()
            reading = None
            if track.posed_at == frame.stamp or hand.id not in earlier:
                reading = Reading(*model.classify(frame.bgr, track.pose), points)
            hand.gesture, hand.gesture_confidence = hold.advance(reading, needed)
            is_changing = track.changed_at > track.posed_at + _RESTING_SECONDS
            if hold.wants_reading(needed) or (hand.gesture != NO_GESTURE and is_changing):
                self.wanted.add(hand.id)
