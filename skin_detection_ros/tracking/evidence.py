"""Gathering the evidence that decides a track's next state."""

import math

import cv2
import numpy as np

from ..geometry.frame import Frame
from ..scene.change import Scene
from . import appearance
from .association import are_one_hand
from .config import TrackerConfig
from .states import Evidence
from .track import Track


def gather(
    track: Track, others: list[Track], frame: Frame, scene: Scene, config: TrackerConfig
) -> Evidence:
    """`others` are the other confirmed hands that are seen in this frame."""
    is_seen = track.seen_at == frame.stamp
    unseen_time = round(track.unseen_time, 5)
    evidence = Evidence(is_seen, unseen_time, track.belief, track.is_checked, track.was_established)
    if not track.state.is_reported:
        return evidence
    evidence = evidence._replace(is_duplicate=_is_duplicate(track, others, config))
    if is_seen and track.belief > config.unestablished_drop_belief and not evidence.is_duplicate:
        return evidence
    return evidence._replace(
        was_clear=track.was_clear,
        has_arm=_is_behind_robot(track, scene) or _has_arm(track, others, frame.bgr, scene, config),
        has_left=_has_left(track, frame.bgr, scene, config),
    )


def _is_duplicate(track: Track, others: list[Track], config: TrackerConfig) -> bool:
    """Of two tracks on one hand or its forearm, the stronger one stays, or else the older."""

    def rank(one: Track) -> tuple[int, ...]:
        return (
            not one.unseen_time,
            one.seen.score >= config.strong_score,
            round(math.log2(one.seen.box.size)),
            one.is_established,
            -one.id,
        )

    def is_on_forearm(other: Track) -> bool:
        wedge = other.seen.arm(config.forearm_length, spread=0.1).astype(np.float32)
        return cv2.pointPolygonTest(wedge, track.seen.box.center.astype(float), False) > 0

    is_weak = track.seen.score < config.strong_score
    return any(
        are_one_hand(track.predicted if track.unseen_time else track.seen, other.seen, config)
        or (is_weak and is_on_forearm(other))
        for other in others
        if rank(other) > rank(track)
    )


def _is_behind_robot(track: Track, scene: Scene) -> bool:
    """Whether the track is at the robot's outline, with an intrusion reaching behind it."""
    return bool(scene.sample(scene.occluded, track.seen.box, 8).mean() > 64)


def _has_arm(
    track: Track, others: list[Track], bgr: np.ndarray, scene: Scene, config: TrackerConfig
) -> bool:
    """Whether the track's own forearm is still visible, near where it was found."""
    box = track.seen.box
    if track.arm is None or math.dist(box[:2], track.arm.box[:2]) > config.arm_reach * box.size:
        return False
    hands = [other.seen for other in others]
    near = [seen.box._replace(size=2 * seen.box.size).corners for seen in hands]
    taken = appearance.arms(scene, hands) | scene.polygons(near)
    return appearance.arm_share(bgr, scene, box, track.arm, taken) >= config.arm_share


def _has_left(track: Track, bgr: np.ndarray, scene: Scene, config: TrackerConfig) -> bool:
    """Whether the track has crossed the image border, and its colors are gone from its last box."""
    boxes = track.seen.box, track.estimate.box
    last, expected = (box._replace(angle=0.0).visible(bgr.shape, 16).mean() for box in boxes)
    if expected >= config.inside_share or expected > last:
        return False
    assert track.palette
    return appearance.color_support(bgr, scene, track.seen, track.palette) < config.gone_support
