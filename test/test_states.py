import itertools

import pytest

from skin_detection_ros.tracking.config import TrackerConfig
from skin_detection_ros.tracking.states import Evidence, State, next_state

CONFIRMED, OCCLUDED, LOST, TENTATIVE, REJECTED, REMOVED = State
HAND = Evidence(belief=6, was_established=True, was_clear=True)
DOUBTFUL = Evidence(belief=2.5)
TRANSITIONS = {
    "a proposal waits for its check": (TENTATIVE, Evidence(is_seen=True), TENTATIVE),
    "or for a second one": (TENTATIVE, Evidence(belief=1, is_checked=True), TENTATIVE),
    "a proposal is verified": (TENTATIVE, Evidence(belief=3, is_checked=True), CONFIRMED),
    "a proposal is refused": (TENTATIVE, Evidence(belief=-1, is_checked=True), REJECTED),
    "a doubtful one is remembered": (TENTATIVE, Evidence(False, 1, 1, True), REJECTED),
    "an unchecked one is forgotten": (TENTATIVE, Evidence(unseen_time=1), REMOVED),
    "a rejected thing stays so": (REJECTED, Evidence(True, 99, is_checked=True), REJECTED),
    "until it changes": (REJECTED, Evidence(is_seen=True), TENTATIVE),
    "a sure hand stays in doubt": (CONFIRMED, HAND._replace(is_seen=True, belief=-1), CONFIRMED),
    "one that never was sure goes": (CONFIRMED, Evidence(is_seen=True, belief=-1), REJECTED),
    "a hand is disproved": (CONFIRMED, HAND._replace(is_seen=True, belief=-4), REJECTED),
    "a hand is not seen": (CONFIRMED, HAND, LOST),
    "a hand leaves": (CONFIRMED, HAND._replace(has_left=True), REMOVED),
    "a hand goes under a part": (CONFIRMED, HAND._replace(has_arm=True), OCCLUDED),
    "only its wrist shows": (CONFIRMED, Evidence(True, 0, -4, True, True, has_arm=True), OCCLUDED),
    "a robot's arm holds nothing": (CONFIRMED, DOUBTFUL._replace(has_arm=True), LOST),
    "a hand goes under another": (CONFIRMED, HAND._replace(is_seen=True, is_duplicate=True), LOST),
    "a second track on one hand": (CONFIRMED, DOUBTFUL._replace(is_duplicate=True), REMOVED),
    "a lost hand is kept": (LOST, HAND._replace(unseen_time=1.0, belief=-4), LOST),
    "for the release time": (LOST, HAND._replace(unseen_time=1.01), REMOVED),
    "a doubtful one for less": (LOST, DOUBTFUL._replace(unseen_time=0.7), REMOVED),
    "or until it is disproved": (LOST, Evidence(belief=-4), REJECTED),
    "a lost hand is seen again": (LOST, HAND._replace(is_seen=True), CONFIRMED),
    "a lost hand's arm is seen": (LOST, HAND._replace(has_arm=True), OCCLUDED),
    "no time ends an occlusion": (OCCLUDED, HAND._replace(unseen_time=1e6, has_arm=True), OCCLUDED),
    "the arm goes": (OCCLUDED, HAND, LOST),
}


@pytest.mark.parametrize(("state", "evidence", "expected"), TRANSITIONS.values(), ids=TRANSITIONS)
def test_a_transition(state, evidence, expected):
    assert next_state(state, evidence, 1.0, TrackerConfig()) == expected


def test_only_belief_starts_a_report_and_time_never_ends_a_seen_hands():
    config = TrackerConfig()
    for flags in itertools.product([False, True], repeat=4):
        unverified = Evidence(True, 0, 1.0, *flags)
        for state in (TENTATIVE, REJECTED):
            assert not next_state(state, unverified, 1.0, config).is_reported
        assert next_state(CONFIRMED, unverified._replace(unseen_time=1e9), 0, config) == CONFIRMED
