"""What the landmarks of the tracked hands show: each one's palm pose and gesture."""

import numpy as np

from ..geometry.frame import Frame
from ..gesture.hold import Hold, Reading
from ..gesture.model import GestureModel
from ..result import NO_GESTURE, OFFERED, STOP_SIGN, Hand, HandState
from ..tracking.track import Track
from .palms import Palm

_WORKING_SPEED = 1.1  # hand sizes per second, about 0.2 m/s
# Seconds after which a gesture is read again, if the hand's pixels have changed.
_REREAD_SECONDS = 0.1


class Gestures:
    def __init__(self) -> None:
        self._holds: dict[int, Hold] = {}
        self._palms: dict[int, Palm] = {}
        self.wanted: set[int] = set()  # the ids whose landmarks the next frame needs

    def read(
        self,
        model: GestureModel | None,
        hold_frames: int,
        frame: Frame,
        interval: float,
        hands: list[tuple[Track, Hand]],
    ) -> None:
        """Fill in each hand's palm and, given a `model`, its gesture."""
        self._palms = {hand.id: self._palms.get(hand.id) or Palm() for _, hand in hands}
        earlier, self._holds, self.wanted = self._holds, {}, set()
        for track, hand in hands:
            palm = self._palms[hand.id]
            if not (track.pose and hand.state == HandState.VERIFIED):
                palm.interrupt()
                continue
            palm.update(hand, track.pose, track.posed_at, frame, interval, hold_frames)
            if model and _can_gesture(track, frame):
                hold = self._holds[hand.id] = earlier.get(hand.id) or Hold()
                reading = None
                if track.posed_at == frame.stamp or hand.id not in earlier:
                    label, confidence = model.classify(frame.bgr, track.pose, frame.up)
                    if palm.is_up and label == STOP_SIGN:
                        label = NO_GESTURE
                    reading = Reading(label, confidence, track.pose.points)
                hand.gesture, hand.gesture_confidence = hold.advance(reading, hold_frames)
                if hold.wants_reading(hold_frames):
                    self.wanted.add(hand.id)
                if hand.offered and hand.gesture == NO_GESTURE:
                    hand.gesture, hand.gesture_confidence = OFFERED, track.pose.presence
            is_changing = track.changed_at > track.posed_at + _REREAD_SECONDS
            if is_changing and (hand.offered or hand.gesture != NO_GESTURE):
                self.wanted.add(hand.id)


def _can_gesture(track: Track, frame: Frame) -> bool:
    """Whether all five fingers are in the image, and the hand is too slow to be working."""
    assert track.pose
    points, estimate = track.pose.points[2:], track.estimate  # without the wrist and thumb base
    is_whole = np.all((points >= 0) & (points < frame.bgr.shape[1::-1]))
    return bool(is_whole) and abs(estimate.velocity) <= _WORKING_SPEED * estimate.size
