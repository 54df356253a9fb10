"""The method `guided`: the tracker's tracks, reported as hands."""

from collections.abc import Iterator

import numpy as np

from ..detection.observation import Observation
from ..geometry.frame import Frame
from ..models.loading import Models
from ..output.gestures import Gestures
from ..output.hand_scale import HandScale
from ..output.hands import report
from ..result import Hand
from ..scene.cell.watch import People
from ..scene.change import Scene, grown
from ..tracking import appearance
from ..tracking.config import TrackerConfig
from ..tracking.states import State
from ..tracking.track import Track
from ..tracking.tracker import Tracker


class HandFinder:
    def __init__(self, scene: Scene, ids: Iterator[int], config: TrackerConfig) -> None:
        self.tracker = Tracker(scene, ids, config)
        self.occupied = scene.blank()  # the thumbnail's mask of where no background may be learnt
        self._scene, self._gestures = scene, Gestures()
        self._scales: dict[int, HandScale] = {}
        self._clear: dict[int, Observation] = {}  # where each hand was last clearly seen

    def find(self, frame: Frame, models: Models) -> tuple[list[Hand], People]:
        tracker, scene, settings = self.tracker, self._scene, models.settings
        tracker.update(frame, models.detectors, settings.release_time, self._gestures.wanted)
        tracks = tracker.reported
        self._scales = {track.id: self._scales.get(track.id) or HandScale() for track in tracks}
        hands = []
        for track in tracks:
            scale = self._scales[track.id].update(track, scene.shape, frame.stamp)
            hands.append(report(track, frame.bgr, scene.light, models.masks, scale, scene.is_blind))
        if settings.gestures:
            self._gestures.read(models.gestures, settings.gesture_hold, frame, tracks, hands)
        else:
            self._gestures = Gestures()
        arms = appearance.arms(scene, [track.predicted for track in tracks])
        self.occupied = grown(tracker.hands, 2) | arms & ~scene.unchanged
        return hands, People(tracker.hands, arms, self._lost(tracks))

    def _lost(self, tracks: list[Track]) -> np.ndarray:
        """The mask of the hands that were clearly seen, and now are not seen at all."""
        seen = {track.id: track for track in tracks if track.state == State.CONFIRMED}
        lost = [self._clear.pop(id_) for id_ in self._clear.keys() - seen.keys()]
        self._clear |= {id_: track.seen for id_, track in seen.items() if track.was_clear}
        return appearance.footprints(self._scene, lost)
