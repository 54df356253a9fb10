"""What is known of one hand, or of one thing that may be a hand. Only the tracker changes it."""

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
    seen: Observation  # the latest
    seen_at: float  # seconds, as are all times
    proposed_at: float
    state: State = State.TENTATIVE
    id: int = 0  # given when it is confirmed
    unseen_time: float = 0.0  # for which its place has been in view with no sign of it

    belief: float = 0.0
    is_established: bool = False  # whether the belief leaves no doubt
    was_established: bool = False  # now or at any time
    was_clear: bool = False  # established, and plain to the follower, when it was last seen
    is_vouched_for: bool = False  # the verifier has seen it since the follower last did
    promise: float = 0.0  # log odds by which proposals are ranked for verification
    context: float = 0.0  # log odds of a hand, from the latest survey
    checked_at: float = -math.inf
    checked: Snapshot | None = None  # what the verifier last saw
    is_checked: bool = False  # whether it still looks so
    changed_at: float = -math.inf  # when its pixels last changed, so that the follower looked
    looked: Snapshot | None = None  # what it saw then

    pose: Pose | None = None  # its points move with the hand
    posed_at: float = -math.inf  # when the landmark network last looked
    palette: Palette | None = None
    arm: Arm | None = None

    @property
    def predicted(self) -> Observation:
        """The latest observation, where the motion model puts it now."""
        return self.seen.moved_to(self.estimate.box.center)
