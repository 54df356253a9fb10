"""The hands that are being followed: who is new, who is the same as before, and who has gone."""

import math
from collections.abc import Iterator

import numpy as np

from ..color.palette import Palette, learn_palette
from ..geometry import skeleton
from ..geometry.crops import Crop
from ..geometry.detection import SIDE, Detection
from ..result import HandState
from ..scene.change import Scene
from .entrants import OWN_COLOR, fingertips, gloves
from .track import Track, forearm

_EDGE_GRACE = 0.15  # seconds for which a hand that left by the edge is kept
_TRIAL_SECONDS, _STRAY_SECONDS = 5.0, 1.0
_SURE = 2.5  # log odds from which a new hand is not on trial, and its colors are remembered
_ARM_LENGTH, _ARM_SPREAD = 10.0, 0.12  # palm lengths
OPERATORS = 3  # hands whose colors are remembered


class Memory:
    def __init__(self, scene: Scene, ids: Iterator[int]) -> None:
        self.tracks: list[Track] = []
        self._scene, self._ids = scene, ids
        self._operators: list[Track] = []  # the latest first

    def follow(self, bgr: np.ndarray, now: float, interval: float) -> None:
        self.tracks.sort(key=lambda t: (t.is_lost, not t.is_sure, t.failures > 0, -t.verified_at))
        taken = self._scene.blank()
        for track in self.tracks:
            track.follow(bgr, self._scene, taken, now, interval)
            taken |= track.footprint

    def notice_entries(self, now: float) -> None:
        scene = self._scene
        if self._operators and (scene.moving & scene.foreground & scene.rim).any():
            largest_first = sorted(self._operators, key=lambda operator: -operator.palm)
            self._admit(fingertips(scene, largest_first, self._explained(), now))

    def notice_gloves(self, bgr: np.ndarray, log_odds: np.ndarray, palm: float, now: float) -> None:
        """`log_odds` is of an enrolled glove, for each pixel of the thumbnail."""
        if (self._scene.moving & self._scene.foreground).any():
            colored = ~self._explained() * (log_odds > OWN_COLOR)
            self._admit(gloves(self._scene, bgr, colored, palm, now))

    def _explained(self) -> np.ndarray:
        real = [track for track in self.tracks if track.is_sure or track.is_enrolled]
        arms = [track.arm(_ARM_LENGTH, _ARM_SPREAD) for track in real if not track.is_lost]
        return self._scene.grown(self.hands(), 3) | self._scene.polygons(arms)

    def _admit(self, entrants: Iterator[Track]) -> None:
        for new in entrants:
            lost = [
                t for t in self.tracks if t.is_lost and (t.landmarks is None or new.is_enrolled)
            ]
            near = (t for t in lost if math.dist(t.crop.center, new.crop.center) < 1.5 * new.palm)
            old = next(near, None)
            new.id = old.id if old else next(self._ids)
            self.tracks = [*(track for track in self.tracks if track is not old), new]

    def release(self, now: float, release_time: float) -> None:
        def stays(track: Track) -> bool:
            never_verified = track.landmarks is None and not track.is_enrolled
            if never_verified and track.visible_share < 0.97 and not track.is_lost:
                track.on_trial_until = now + _STRAY_SECONDS  # a hand has an arm; a box has none
            # An unsure hand under another was a second sighting of that one.
            has_left = track.visible_share < (0.97 if never_verified else 0.35) or (
                track.is_hidden and not track.is_sure
            )
            patience = min(_EDGE_GRACE, release_time) if has_left else release_time
            return now - track.seen_at <= patience + 1e-6 and now < track.on_trial_until

        self.tracks = [track for track in self.tracks if stays(track)]

    def hands(self) -> np.ndarray:
        """The thumbnail's mask of the hands that are seen."""
        mask = self._scene.blank()
        for track in self.tracks:
            mask |= track.footprint
        return mask

    def arms(self) -> np.ndarray:
        """The thumbnail's mask of where the hands' arms would be."""
        return self._scene.polygons([track.arm(_ARM_LENGTH, _ARM_SPREAD) for track in self.tracks])

    def is_near(self, crop: Crop) -> bool:
        """Whether a palm's crop is where some hand is reported already."""
        return any(math.dist(t.crop.center, crop.center) < 0.6 * t.palm for t in self.tracks)

    def is_verified(self, crop: Crop, now: float) -> bool:
        """Whether a palm's crop is of a hand that is verified already."""
        crops = [t.landmark_crop() for t in self.tracks if t.state(now) == HandState.VERIFIED]
        return any(
            math.dist(own.center, crop.center) < 0.18 * max(own.size, crop.size)
            and own.up @ crop.up > 0.7
            for own in crops
        )

    def owner(self, found: Detection, now: float) -> Track | None:
        """The track that a detection most likely belongs to."""
        palm = skeleton.palm_length(found.points)

        def distance(track: Track) -> float:
            apart = math.dist(track.crop.center, found.crop.center) / max(track.palm, palm)
            return apart + 0.3 * (1 - track.crop.up @ found.crop.up)

        def may_be(track: Track) -> bool:
            if track.landmarks is not None and skeleton.same_hand(track.landmarks, found.points):
                return True
            reach = {HandState.VERIFIED: 0.6, HandState.HELD: 1.2, HandState.PREDICTED: 2.5}
            return track.verified_at != now and distance(track) < reach[track.state(now)]

        return min(filter(may_be, self.tracks), key=distance, default=None)

    def is_a_part(self, found: Detection, track: Track) -> bool:
        """Whether a detection takes a piece of a tracked hand, like its thumb, for a whole hand."""
        if track.is_lost or found.odds >= 2 * _SURE:
            return False
        claimed = self._scene.paste(found.crop, (found.outline > 0).view(np.uint8) * np.uint8(255))
        return bool(np.count_nonzero(claimed) < 0.5 * np.count_nonzero(track.footprint))

    def accept(self, found: Detection, old: Track | None, now: float) -> None:
        """Start a track from a detection, or renew `old` from it."""
        scene, points = self._scene, found.crop.to_sample(found.points, SIDE)
        palm = skeleton.palm_length(points)
        if old and old.landmarks is not None and not scene.adapting:
            palette = old.palette
        else:
            palette = self._learn(found, forearm(points[skeleton.WRIST], palm))
        track = Track(
            old.id if old else next(self._ids),
            found.crop,
            found.outline,
            palm * found.crop.size / SIDE,
            points[skeleton.WRIST],
            seen_at=now,
            palette=palette,
            tone=found.tone,
            confidence=1 / (1 + math.exp(-found.odds)),
            landmarks=found.points,
            pixels_a_metre=skeleton.pixels_a_metre(found.points, found.shape),
            verified_at=now,
            checked_at=now,
            visible_share=float(found.visible[found.outline > 0].mean()),
        )
        track.footprint = scene.paste(track.crop, track.inside)
        if old:
            track.velocity = old.velocity
            self.tracks.remove(old)
        track.is_sure = found.odds >= _SURE or bool(old and old.is_sure)
        track.is_enrolled, track.detection = bool(old and old.is_enrolled), found
        if not (track.is_sure or track.is_enrolled):
            track.on_trial_until = now + _TRIAL_SECONDS
        self.tracks.append(track)
        scene.doubt(track.footprint)
        if scene.adapting and found.odds >= _SURE:
            others = [operator for operator in self._operators if operator.id != track.id]
            self._operators = [track, *others][:OPERATORS]

    def _learn(self, found: Detection, forearm: np.ndarray) -> Palette:
        """Only a verified hand renews its colors, so they can't drift onto the table."""
        # The forearm has the hand's colors, so it must not count as surroundings.
        teaches = found.visible & ~(forearm & (found.outline < 0))
        scene = self._scene
        own = scene.paste(found.crop, np.full((SIDE, SIDE), 255, np.uint8)) | self.hands()
        elsewhere = scene.small[::3, ::3][own[::3, ::3] == 0]
        prior = np.where(teaches, found.outline, np.float32(np.nan))
        return learn_palette(found.sample, prior, elsewhere, scene.light)
