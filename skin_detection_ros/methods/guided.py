"""The detector says which skin is a hand. Color says which pixels, and where to look next."""

from collections.abc import Iterator

import numpy as np

from ..color.table import look_up
from ..output.masks import hand_mask
from ..result import Hand, HandState
from ..scene.change import Scene
from ..scene.timeline import Moment
from ..tracking.memory import Memory
from ..tracking.track import Track
from .found import Found
from .gestures import Gestures
from .parts import Parts
from .schedule import Schedule
from .search import Job

_LONG_GAP = 0.4  # seconds between frames, from which a changed view gets the full search
_TRUST = {HandState.VERIFIED: 1.0, HandState.HELD: 0.8, HandState.PREDICTED: 0.4}


class Guided:
    def __init__(self, scene: Scene, ids: Iterator[int]) -> None:
        self._scene = scene
        self._memory = Memory(scene, ids)
        self._schedule = Schedule(scene, self._memory)
        self._gestures = Gestures()
        self._explained = scene.blank()

    def find(self, parts: Parts, bgr: np.ndarray, moment: Moment) -> Found:
        scene, memory, (now, interval) = self._scene, self._memory, moment
        if scene.is_blind:
            return self._remembered(parts, bgr, now)
        job = Job(parts.detector, parts.skin, bgr, now)
        memory.follow(bgr, now, interval)
        arms = memory.arms()
        explained = self._explained | self._explain(arms)
        if scene.is_first or (scene.is_cut and interval > _LONG_GAP):
            self._schedule.everywhere(job)
        elif scene.was_blind or (scene.is_cut and not scene.was_cut):
            self._schedule.afresh(job)
        else:
            self._schedule.step(job, explained, interval)
        if any(track.verified_at == now for track in memory.tracks):
            arms = memory.arms()
        memory.notice_entries(now)
        if glove := parts.catalog.glove:
            palm = glove.palm * bgr.shape[1]
            memory.notice_gloves(bgr, look_up(glove.table, scene.small), palm, now)
        memory.release(now, parts.settings.release_time)

        tracks = sorted(memory.tracks, key=lambda track: track.id)
        hands = [self._hand(parts, bgr, track, now) for track in tracks]
        self._gestures.read(parts, job, tracks, hands)
        self._explained = self._explain(arms)
        occupied = scene.grown(memory.hands(), 2) | arms & ~scene.known
        return Found(hands, occupied, scene.grown(explained | self._explained, 3))

    def _remembered(self, parts: Parts, bgr: np.ndarray, now: float) -> Found:
        """No track is released while blind, so each is looked for first when sight comes back."""
        self._gestures = Gestures()
        hands = []
        for track in sorted(self._memory.tracks, key=lambda track: track.id):
            track.lose_sight()
            if now - track.seen_at <= parts.settings.release_time:
                hands.append(self._hand(parts, bgr, track, now))
        return Found(hands, self._scene.blank(), self._scene.blank())

    def _explain(self, arms: np.ndarray) -> np.ndarray:
        """Fingers that stretch, what they hold and their shadow lie close around a hand."""
        return self._scene.grown(self._memory.hands(), 4) | arms

    def _hand(self, parts: Parts, bgr: np.ndarray, track: Track, now: float) -> Hand:
        light, forearm = self._scene.light, parts.settings.include_forearm
        roi, mask = hand_mask(bgr, track, light, parts.skin, parts.levels, forearm)
        state = track.state(now)
        landmarks = track.landmarks if state == HandState.VERIFIED else None
        confidence = track.confidence * _TRUST[state]
        return Hand(track.id, state, roi, mask, confidence, landmarks, track.pixels_a_metre)
