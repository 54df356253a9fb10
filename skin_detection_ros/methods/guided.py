"""The method `guided`: the tracker's tracks, reported as hands."""

from collections.abc import Iterator

import numpy as np

from ..detection.observation import Observation
from ..output.gestures import Gestures
from ..output.hand_scale import HandScale
from ..output.hands import report
from ..result import Hand, Status
from ..scene.cell.change_detector import People
from ..scene.change import Scene, dilated
from ..tracking import appearance
from ..tracking.config import TrackerConfig
from ..tracking.states import State
from ..tracking.track import Track
from ..tracking.tracker import Tracker
from .step import Step


class HandFinder:
    scene: Scene  # both are created at the first frame that is not blind
    tracker: Tracker

    def __init__(self, ids: Iterator[int], config: TrackerConfig) -> None:
        self._ids, self._config, self._gestures = ids, config, Gestures()
        self._has_seen = False
        self._scales: dict[int, HandScale] = {}
        self._clear: dict[int, Observation] = {}  # where each hand was last clearly seen

    def find(self, step: Step) -> tuple[list[Hand], People]:
        self._observe(step)
        frame, models = step.frame, step.models
        tracker, scene, settings = self.tracker, self.scene, models.settings
        tracker.update(frame, models.detectors, settings.release_time, self._gestures.wanted)
        tracks = tracker.reported
        self._scales = {track.id: self._scales.get(track.id) or HandScale() for track in tracks}
        hands = []
        for track in tracks:
            scale = self._scales[track.id].update(track, scene.shape, frame.stamp)
            hands.append(report(track, frame.bgr, scene.light, models.masks, scale, scene.is_blind))
        arms = appearance.arms(scene, [track.predicted for track in tracks])
        self._occupied = dilated(tracker.hands, 2) | arms & ~scene.unchanged
        return hands, People(tracker.hands, arms, self._lost(tracks))

    def read_gestures(self, step: Step, hands: list[Hand]) -> None:
        """Add palm poses and gestures to the hands from `find`, once they have their ranges."""
        settings, pairs = step.models.settings, list(zip(self.tracker.reported, hands, strict=True))
        model = step.models.gestures if settings.gestures else None
        self._gestures.read(model, settings.gesture_hold, step.frame, step.moment.interval, pairs)

    def learn(self, occluded: np.ndarray, empty: np.ndarray | None, interval: float) -> None:
        """Update the background away from hands and arms. `Scene` describes the two masks."""
        self.scene.occluded, self.scene.empty = occluded, empty
        self.scene.learn(self._occupied, interval)

    def _observe(self, step: Step) -> None:
        is_blind = step.quality.state == Status.BLIND
        if self._has_seen:
            self.scene.observe(step.thumbnail, is_blind)
        else:
            self.scene = Scene(step.thumbnail, step.frame.bgr.shape, is_blind)
            self.tracker = Tracker(self.scene, self._ids, self._config)
            self._has_seen = not is_blind
        self.scene.adapting = step.adapting

    def _lost(self, tracks: list[Track]) -> np.ndarray:
        """The mask of the hands that were clearly seen, and now are not seen at all."""
        seen = {track.id: track for track in tracks if track.state == State.CONFIRMED}
        lost = [self._clear.pop(id_) for id_ in self._clear.keys() - seen.keys()]
        self._clear |= {id_: track.seen for id_, track in seen.items() if track.was_clear}
        return appearance.footprints(self.scene, lost)
