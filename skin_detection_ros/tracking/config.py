"""Every number that the tracker decides by.

A *size* is the hand's own: the longer side of its box. *Scores* are the follower's, from 0 to 1.
*Belief* is log odds that a track is a hand. Costs are nominal, so results don't depend on the CPU.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class TrackerConfig:
    # The motion model.
    speed_deviation: float = 5.0  # sizes a second. More widens the search round a lost hand
    speed_memory: float = 0.35  # seconds in which a velocity fades. More coasts further
    most_widening: float = 1.4  # sizes added to the follower's window. More shrinks the hand in it
    position_noise: float = 0.06  # sizes. More smooths the velocity, and lags
    size_memory: float = 0.1  # seconds. More steadies the window, and lags a hand that nears
    weak_size_share: float = 0.25  # the weight of a weak observation's size. More lets it dwindle

    # Association.
    gate: float = 1.15  # the greatest cost of a match. More lets a track jump to a neighbor
    gate_radius: float = 0.75  # sizes of distance that cost 1, for a track whose place is certain
    most_reach: float = 2.5  # sizes that an uncertain place adds to that radius
    size_cost: float = 0.7  # for a size that is e times off
    score_cost: float = 0.8  # for a score of 0
    forearm_length: float = 1.5  # sizes behind a wrist, in which a weak track is that hand's arm
    duplicate_overlap: float = 0.5  # of the smaller outline, from which two tracks are one hand

    # What the follower's score suffices for. Raising any misses more hands.
    start_score: float = 0.3  # to propose a hand
    sure_score: float = 0.42  # to continue a track on its own
    recover_score: float = 0.55  # to take up a lost track on its own
    pair_score: float = 0.65  # for two whose outlines overlap to be two hands
    color_support: float = 0.45  # of the outline must have the hand's colors for those to count
    renewal_support: float = 0.7  # and under which a sure observation renews them at once
    empty_share: float = 0.9  # of a weak outline on the empty cell, from which it is no hand
    changed_share: float = 0.01  # of a box's pixels must differ before it is looked at again
    retry_share: float = 0.15  # and before a rejected one is tried again

    # Belief. Each check adds the verifier's log odds and these.
    score_weight: float = 1.0  # times the log odds of the score
    skin_weight: float = 2.0  # times the share of the outline that has skin's color
    check_bias: float = -1.2
    scenery_weight: float = -1.0  # times the share that looks like the known background
    heat_weight: float = 1.5  # times the log of the survey's heat over `neutral_heat`
    neutral_heat: float = 0.25
    most_context: float = 1.5  # the most that the heat says for a hand; half of it against
    pose_weight: float = 1.5  # if the landmark network finds a hand too
    belief_kept: float = 0.5  # of the old belief, at each check. More is slower to change its mind
    proposal_belief_kept: float = 0.25  # the same until it is confirmed. More confirms by attrition
    belief_memory: float = 3.0  # seconds in which the belief in an unreported track fades
    most_belief: float = 6.0  # More keeps a false track longer
    confirm_belief: float = 2.0  # More gives fewer false hands, and misses more
    rejected_belief: float = -1.0  # the most that an earlier rejection counts against a proposal
    drop_belief: float = -2.5  # for a confirmed track. More drops hands that grasp things
    doubt_belief: float = 0.0  # the same, for one that was never established
    established_belief: float = 4.0  # that a track must have had for its arm to hold it

    # Ending.
    tentative_time: float = 0.4  # seconds for which an unconfirmed proposal waits to be seen again
    most_rejected: int = 48  # places that are remembered as holding no hand
    inside_share: float = 0.85  # of an unseen hand's box in the picture, under which it has left
    gone_support: float = 0.1  # of its outline in its colors, under which nothing of it is left
    arm_credit: float = 0.25  # seconds taken off the unseen time for each with the arm there
    arm_reach: float = 2.0  # sizes from where its arm was last found, within which that holds it
    arm_share: float = 0.5  # of the way back from the wrist must show the arm, for it to be there

    # Scheduling. Following a reported hand is never put off, and is not charged.
    budget: float = 100.0  # ms a second for all else. More finds hands sooner, and costs CPU
    most_credit: float = 120.0  # ms that may be saved up
    frame_limit: float = 18.0  # ms in one frame, or half the frames' interval if that is more
    urgent_frame_limit: float = 45.0  # the same, to verify a proposal that is all but sure
    urgent_promise: float = 1.2  # log odds from which it is
    follow_cost: float = 3.0  # ms
    search_cost: float = 5.0
    verify_cost: float = 6.0  # for each of its stages
    survey_cost: float = 5.0  # for each of its stages
    pose_cost: float = 5.0
    doubt_period: float = 0.35  # seconds between checks of a track that is in doubt
    check_period: float = 0.65  # of one that is established, and plain to the follower
    pose_check_period: float = 2.0  # and of one that has landmarks too
    survey_period: float = 1.5  # seconds between surveys, while something unknown moves
    survey_priority: float = 10.0  # once one is under way
    pose_period: float = 0.4  # seconds between landmarks, and between updates of the colors
    proposal_priority: float = 3.5  # of checking a proposal whose cheap signs are neutral
    proposal_patience: float = 0.3  # seconds in which that doubles, so searching can't starve it
    search_priority: float = 12.0  # the most that a search's can be
    check_priority: float = 25.0  # the most that a proposal's can be
    resume_boost: float = 2.0  # times a check's priority once it is under way
    hopeless_promise: float = -1.5  # under which the full search does not verify a proposal
    full_search_checks: int = 4  # that may be verified, and more for as long as each is a hand
