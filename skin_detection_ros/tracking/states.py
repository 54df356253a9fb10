"""A track's states, and every transition between them. docs/architecture.md draws them."""

from enum import Enum, auto
from typing import NamedTuple

from .config import TrackerConfig


class State(Enum):
    """In the order in which tracks choose their observations."""

    CONFIRMED = auto()  # a hand, seen in this frame
    OCCLUDED = auto()  # a hand that is not seen, though its arm is
    LOST = auto()  # a hand that is not seen where it should be
    TENTATIVE = auto()  # proposed, and not yet verified
    REJECTED = auto()  # no hand. It is remembered so that it is not verified over and over
    REMOVED = auto()

    @property
    def is_reported(self) -> bool:
        return self in (State.CONFIRMED, State.OCCLUDED, State.LOST)


class Evidence(NamedTuple):
    is_seen: bool = False  # in this frame
    unseen_time: float = 0.0  # seconds for which its place has been in view with no sign of it
    belief: float = 0.0
    is_checked: bool = False  # the verifier has judged it, as it now looks
    was_established: bool = False  # it has been a hand beyond doubt
    was_clear: bool = False  # it was so, and plain to the follower, when it was last seen
    has_arm: bool = False  # its arm is still there, and is no other hand's
    has_left: bool = False  # it went over the picture's edge
    is_duplicate: bool = False  # it lies on another track's hand, or under it


def next_state(
    state: State, evidence: Evidence, release_time: float, config: TrackerConfig
) -> State:
    least = config.drop_belief if evidence.was_established else config.doubt_belief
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
