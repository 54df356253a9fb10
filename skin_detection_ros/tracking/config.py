"""The tracker thresholds.

A *size* is the longer side of the hand box. A *score* is the follower output, from 0 to 1. *Belief*
is the log odds that a track is a hand. A *check* is one run of the verifier, and the *survey* is
its pass over the whole image. Costs are nominal, so results are the same on any CPU.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class TrackerConfig:
    # The motion model.
    speed_deviation: float = 5.0  # sizes per second. Higher widens the search for a lost hand
    speed_memory: float = 0.35  # velocity decay time in seconds. Higher coasts further
    max_widening: float = 1.4  # most sizes added to the window. Higher lowers its resolution
    position_noise: float = 0.06  # sizes. Higher smooths the velocity, but lags
    size_memory: float = 0.1  # size smoothing time in seconds. Higher lags an approaching hand
    weak_size_share: float = 0.25  # weight of a weak observation's size. Higher lets a box shrink

    # Association.
    gate: float = 1.15  # highest cost of a match. Higher lets a track jump to a neighbor
    gate_radius: float = 0.75  # distance in sizes that costs 1, without position uncertainty
    max_reach: float = 2.5  # most sizes that position uncertainty adds to that radius
    size_cost: float = 0.7  # cost of a size that differs by a factor of e
    score_cost: float = 0.8  # cost of a score of 0
    forearm_length: float = 1.5  # a weak track within this many sizes behind a wrist is a duplicate
    duplicate_overlap: float = 0.5  # two tracks are duplicates above this overlap of the smaller

    # Score and color thresholds. Raising a score threshold misses more hands.
    start_score: float = 0.3  # to start a tentative track
    strong_score: float = 0.42  # to continue a track without color support
    recover_score: float = 0.55  # to recover a lost track without color support
    pair_score: float = 0.65  # for two overlapping observations to count as two hands
    color_support: float = 0.45  # share of the mask that must have the hand's colors
    renewal_support: float = 0.7  # below this share, a strong observation refits the colors
    empty_share: float = 0.9  # a weak observation is rejected if this share shows the empty cell
    changed_share: float = 0.01  # share of a box that must change for the follower to run again
    retry_share: float = 0.15  # the same, for a rejected track to be checked again

    # Belief. Each check adds the verifier's log odds and these terms.
    score_weight: float = 1.0  # times the log odds of the score
    skin_weight: float = 2.0  # times the share of the outline that has skin's color
    check_bias: float = -1.2
    background_weight: float = -1.0  # times the share that looks like the known background
    heat_weight: float = 1.5  # times the log of the survey's heat over `neutral_heat`
    neutral_heat: float = 0.25
    max_context: float = 1.5  # largest log odds from the survey; half of this if negative
    pose_weight: float = 1.5  # added if the landmark network finds a hand too
    belief_kept: float = 0.5  # share of the old belief that a check keeps. Higher reacts slower
    # The same for a tentative track. Higher confirms more false hands.
    proposal_belief_kept: float = 0.25
    belief_memory: float = 3.0  # decay time of an unreported track's belief, in seconds
    max_belief: float = 6.0  # upper limit. Higher keeps a false track longer
    # To confirm a track. Higher gives fewer false hands, and more misses.
    confirm_belief: float = 2.0
    # Lower limit of the belief that a rejected track starts again with.
    rejected_belief: float = -1.0
    drop_belief: float = -2.5  # to drop an established track. Higher drops hands that grasp things
    unestablished_drop_belief: float = 0.0  # to drop any other confirmed track
    # To be established, after which a visible arm keeps a hidden hand.
    established_belief: float = 4.0

    # Track deletion.
    tentative_time: float = 0.4  # seconds that a tentative track survives without an observation
    max_rejected: int = 48  # rejected tracks that are remembered
    inside_share: float = 0.85  # an unseen hand may have left if less of its box is in the image
    gone_support: float = 0.1  # and it has left if its color support is below this
    arm_credit: float = 0.25  # seconds taken off the unseen time per second that the arm is visible
    arm_reach: float = 2.0  # the arm counts only within this many sizes of where it was found
    arm_share: float = 0.5  # share of the strip behind the wrist that must show the arm

    # Scheduling. Reported hands are followed in every frame, outside this budget.
    budget: float = 100.0  # ms per second for all other tasks. Higher finds hands sooner
    max_credit: float = 120.0  # most ms that can be saved up
    frame_limit: float = 18.0  # ms per frame, or half the frame interval if that is more
    urgent_frame_limit: float = 45.0  # the same, when verifying a very likely proposal
    urgent_logit: float = 1.2  # log odds from which a proposal is very likely
    follow_cost: float = 3.0  # ms
    search_cost: float = 5.0
    verify_cost: float = 6.0  # per stage
    survey_cost: float = 5.0  # per stage
    pose_cost: float = 5.0
    weak_check_period: float = 0.35  # seconds between checks of an uncertain track
    check_period: float = 0.65  # the same for an established track with a strong score
    pose_check_period: float = 2.0  # the same for one that also has landmarks
    survey_period: float = 1.5  # seconds between surveys, while there is untracked motion
    survey_priority: float = 10.0  # priority of a survey in progress
    pose_period: float = 0.4  # seconds between updates of the landmarks and colors
    proposal_priority: float = 3.5  # priority of checking a proposal whose prior is neutral
    # Seconds in which that doubles, so that searches can't starve it.
    proposal_patience: float = 0.3
    search_priority: float = 12.0  # highest priority of a search
    check_priority: float = 25.0  # highest priority of a proposal's check
    resume_boost: float = 2.0  # priority factor of a check in progress
    min_proposal_logit: float = -1.5  # the full search does not verify proposals below this
    # Proposals that it verifies; more while each turns out to be a hand.
    full_search_checks: int = 4
