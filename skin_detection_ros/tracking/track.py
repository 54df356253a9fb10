"""The state of one track. Only the tracker modifies it."""

import math
from dataclasses import dataclass

from ..color.palette import Palette
from ..detection.observation import Observation
from ..geometry.skeleton import Pose
from .appearance import Arm, Snapshot
from .kalman import Estimate
from .states import State


@dataclass(eq=False)
class Track:
    estimate: Estimate
    seen: Observation  # the latest observation
    seen_at: float  # seconds, as are all times
    proposed_at: float
    state: State = State.TENTATIVE
    id: int = 0  # given when it is confirmed
    unseen_time: float = 0.0  # without an observation, not counting blind frames

    belief: float = 0.0
    is_established: bool = False  # the belief has reached `established_belief`
    was_established: bool = False  # now or at any time
    was_clear: bool = False  # established and with a strong score when last observed
    is_reverified: bool = False  # the verifier has confirmed it since the follower lost it
    proposal_logit: float = 0.0  # log odds by which proposals are ranked for verification
    context: float = 0.0  # log odds of a hand, from the latest survey
    checked_at: float = -math.inf
    checked: Snapshot | None = None  # its pixels at the last verification
    is_checked: bool = False  # whether they are unchanged since
    changed_at: float = -math.inf  # when the follower last ran, because its pixels had changed
    last_snapshot: Snapshot | None = None  # its pixels at that time

    pose: Pose | None = None  # the latest landmarks, shifted along with the track
    posed_at: float = -math.inf  # when the landmark network last ran
    palette: Palette | None = None
    arm: Arm | None = None

    @property
    def predicted(self) -> Observation:
        """The latest observation, shifted to the predicted position."""
        return self.seen.moved_to(self.estimate.box.center)
