"""A track's states, and every transition between them. docs/architecture.md draws them."""

from enum import Enum, auto
from typing import NamedTuple

from .config import TrackerConfig


class State(Enum):
    """Listed in the order in which tracks are matched to observations."""

    CONFIRMED = auto()  # a verified hand, observed in this frame
    OCCLUDED = auto()  # not observed, but its arm is
    LOST = auto()  # not observed at its predicted position
    TENTATIVE = auto()  # proposed, and not yet verified
    REJECTED = auto()  # not a hand; remembered so that it is not verified repeatedly
    REMOVED = auto()

    @property
    def is_reported(self) -> bool:
        return self in (State.CONFIRMED, State.OCCLUDED, State.LOST)


class Evidence(NamedTuple):
    is_seen: bool = False  # in this frame
    unseen_time: float = 0.0  # seconds without an observation, not counting blind frames
    belief: float = 0.0
    is_checked: bool = False  # the verifier has run since its pixels last changed
    was_established: bool = False  # its belief has reached `established_belief` at some time
    was_clear: bool = False  # it was established and had a strong score when last observed
    has_arm: bool = False  # its own forearm is still visible
    has_left: bool = False  # it crossed the image border
    is_duplicate: bool = False  # it overlaps a stronger track


def next_state(
    state: State, evidence: Evidence, release_time: float, config: TrackerConfig
) -> State:
    least = config.drop_belief if evidence.was_established else config.unestablished_drop_belief
    is_disproved = evidence.belief <= least
    if evidence.is_duplicate and (is_disproved or not evidence.was_established):
        return State.REMOVED
    if state == State.REJECTED:
        return State.REJECTED if evidence.is_checked else State.TENTATIVE
    if state == State.TENTATIVE:
        is_stale = evidence.unseen_time > config.tentative_time
        if evidence.belief >= config.confirm_belief:
            return State.CONFIRMED
        if evidence.is_checked and (evidence.belief < 0 or is_stale):
            return State.REJECTED
        return State.REMOVED if is_stale else State.TENTATIVE
    if evidence.is_seen and not (is_disproved or evidence.is_duplicate):
        return State.CONFIRMED
    if evidence.has_arm and evidence.was_established:
        return State.OCCLUDED
    if is_disproved and (evidence.is_seen or not evidence.was_clear):
        return State.REJECTED
    trust = 1 if evidence.was_clear else min(max(evidence.belief / config.established_belief, 0), 1)
    if evidence.has_left or evidence.unseen_time > trust * release_time:
        return State.REMOVED
    return State.LOST
