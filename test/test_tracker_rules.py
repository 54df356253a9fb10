"""Each rule of the tracker, with scripted networks. test_tracking.py has the real ones."""

from dataclasses import replace

import numpy as np
import pytest
from scripted import GRAY, SLEEVE, Thing, World, ids, is_predicted, seconds_reported

from skin_detection_ros.detection.follower import FOLLOW_SIDE, FULL_SEARCH_SIDE, SEARCH_SIDE
from skin_detection_ros.detection.observation import Observation
from skin_detection_ros.geometry.crops import Crop
from skin_detection_ros.result import HandState
from skin_detection_ros.settings import Settings
from skin_detection_ros.simulation.bench import LIGHT
from skin_detection_ros.tracking.association import is_part_of
from skin_detection_ros.tracking.belief import check_priority, updated
from skin_detection_ros.tracking.config import TrackerConfig
from skin_detection_ros.tracking.evidence import gather
from skin_detection_ros.tracking.states import State
from skin_detection_ros.tracking.track import Track


def moving(thing, dx=0.0, dy=0.0):
    def move():
        thing.x, thing.y = thing.x + dx, thing.y + dy

    return move


def middle(hand):
    return hand.roi.x + hand.roi.width / 2


def test_the_follower_alone_starts_no_track(pipeline):
    robot = Thing(60, color=GRAY, score=0.95, logit=-5)
    assert ids(World(pipeline, robot).run(2, moving(robot, 3))) == {()}


def test_a_weak_proposal_is_not_worth_a_check(pipeline):
    world = World(pipeline, Thing(score=0.22, color=GRAY))
    world.is_survey_neutral = False
    assert (ids(world.run(1)), world.calls["verify"]) == ({()}, 0)


@pytest.mark.parametrize(
    ("thing", "is_hand"),
    [
        (Thing(logit=1.8, score=0.6), True),
        (Thing(logit=1.8, score=0.6, color=GRAY), False),
        (Thing(logit=1.8, score=0.35), False),
        (Thing(logit=6, score=0.35, color=GRAY), True),
    ],
)
def test_skin_color_and_the_score_tip_a_doubtful_verdict(pipeline, thing, is_hand):
    assert bool(World(pipeline, thing).step()) == is_hand


@pytest.mark.parametrize(("logit", "is_hand"), [(0.65, True), (0.0, False)])
def test_fair_checks_of_a_moving_thing_add_up_and_weak_ones_never_do(pipeline, logit, is_hand):
    hand = Thing(60, logit=logit, score=0.6)
    frames = World(pipeline, hand).run(1.5, moving(hand, 4))
    assert (bool(frames[0]), bool(frames[-1])) == (False, is_hand)


@pytest.mark.parametrize(
    ("sign", "is_hand"), [({}, 0), ({"has_pose": True}, 1), ({"heat": 0.9}, 1)]
)
def test_landmarks_or_the_survey_tip_a_doubtful_verdict(pipeline, sign, is_hand):
    assert len(World(pipeline, Thing(logit=1.8, score=0.6, color=GRAY, **sign)).step()) == is_hand


@pytest.mark.parametrize("start", [0, 0.5])
def test_the_survey_proposes_a_glove_that_the_follower_does_not(pipeline, start):
    world = World(pipeline)
    world.is_survey_neutral = False
    world.run(start)
    world.things.append(Thing(size=60, color=GRAY, score=0, heat=0.9, shakes=True))
    assert any(world.run(3 if start else 0.04))


def test_a_plain_hand_is_verified_in_the_frame_in_which_it_is_found(pipeline):
    world = World(pipeline)
    world.run(0.5)
    world.things.append(Thing(score=0.9))
    assert world.step()


def test_a_track_that_never_was_sure_goes_once_it_is_unlikely(pipeline):
    world = World(pipeline, thing := Thing(logit=1.5, score=0.6, shakes=True))
    assert world.step()
    thing.logit = -1.9
    assert not world.run(1)[-1]


def test_a_weak_track_that_comes_onto_a_hands_forearm_ends(pipeline):
    world = World(pipeline, Thing(y=60, size=60), arm := Thing(240, 125, score=0.36))
    assert len(world.step()) == 2
    world.run(0.67, moving(arm, -4))
    assert ids(world.run(2)[-1:]) == {(1,)}


def test_two_clear_hands_whose_outlines_run_together_stay_two(pipeline):
    pair = (Thing(x, size=60, outline=1.6, shakes=True) for x in (145, 175))
    assert ids(World(pipeline, *pair).run(1)) == {(1, 2)}


def test_what_has_always_stood_there_needs_more_than_what_has_come(pipeline):
    fixture = Thing(logit=1.8, score=0)
    world = World(pipeline, fixture)
    world.run(0.2)
    fixture.score = 0.6
    assert ids(world.run(12)) == {()}
    assert world.calls["verify"] == 1


def test_the_sweep_finds_a_resting_hand_that_was_missed(pipeline):
    world = World(pipeline, hand := Thing(score=0))
    world.run(0.2)
    hand.score = 0.8
    assert world.run(12)[-1]


def test_a_moving_hand_is_looked_at_in_every_frame_and_a_resting_one_is_not(pipeline):
    world = World(pipeline, hand := Thing(40))
    world.step()
    world.calls.clear()
    for hands in world.run(1, moving(hand, 7)):
        assert len(hands) == 1
    assert world.calls[FOLLOW_SIDE] == 30
    assert middle(hands[0]) == pytest.approx(hand.x, abs=2)
    world.run(2)
    world.calls.clear()
    assert ids(world.run(20)) == {(1,)}
    assert world.calls[FOLLOW_SIDE] == world.calls["verify"] == world.calls["pose"] == 0
    assert world.calls[SEARCH_SIDE] < 0.15 * world.calls["frames"]


def test_the_motion_model_keeps_up_with_a_hand_that_leaps_its_own_length(pipeline):
    world, frames = World(pipeline, hand := Thing(20, size=24)), []
    for step in (0, 10, 20, 30, 36, 40, 42, 42, 42):
        hand.x += step
        frames += (hands := world.step(),)
        assert middle(hands[0]) == pytest.approx(hand.x, abs=4)
    assert ids(frames) == {(1,)}


@pytest.mark.parametrize("color", [LIGHT, GRAY])
def test_motion_draws_the_search_at_once(pipeline, color):
    world = World(pipeline)
    world.run(0.5)
    world.things.append(Thing(260, 60, color=color))
    assert world.run(0.15)[-1]


def test_a_track_that_proves_false_goes_within_a_second(pipeline):
    world = World(pipeline, thing := Thing(shakes=True))
    world.run(1.6)
    thing.logit, thing.score = -5, 0.7
    frames = world.run(3)
    assert 0.1 < seconds_reported(frames) <= 1
    assert not frames[-1]


def test_one_bad_check_does_not_drop_an_established_hand(pipeline):
    world = World(pipeline, hand := Thing(shakes=True))
    world.run(1)
    hand.logit, checks = -4, world.calls["verify"]
    while world.calls["verify"] == checks:
        assert world.step()
    hand.logit = 5
    assert ids(world.run(2)) == {(1,)}


def test_a_rejected_place_is_not_verified_again_until_it_changes(pipeline):
    world = World(pipeline, thing := Thing(color=GRAY, logit=-9))
    assert (ids(world.run(25)), world.calls["verify"]) == ({()}, 1)
    thing.color, thing.logit = LIGHT, 3
    assert world.run(0.3)[-1]


def test_a_hand_that_the_follower_loses_is_carried_by_its_colors(pipeline):
    world = World(pipeline, hand := Thing(60))
    world.run(0.3, moving(hand, 2))
    hand.score = 0
    frames = world.run(3, moving(hand, 2))
    assert {(h.id, h.state) for hands in frames for h in hands} == {(1, HandState.HELD)}
    assert middle(frames[-1][0]) == pytest.approx(hand.x, abs=5)


def test_a_track_that_color_has_left_on_something_still_ends(pipeline):
    world = World(pipeline, hand := Thing(60))
    world.run(0.3, moving(hand, 2))
    hand.score, hand.logit = 0, -1.2
    world.run(0.1, moving(hand, 2))
    assert not world.run(2.5)[-1]


def test_skin_that_moves_is_proposed_without_the_follower(pipeline):
    world = World(pipeline)
    world.run(0.3)
    world.things.append(hand := Thing(60, score=0))
    frames = world.run(1.5, moving(hand, 4))
    assert middle(frames[-1][0]) == pytest.approx(hand.x, abs=8)


@pytest.mark.parametrize(("score", "is_followed"), [(0.25, False), (0.5, True)])
def test_a_weak_observation_needs_the_hands_colors(pipeline, score, is_followed):
    world = World(pipeline, hand := Thing())
    world.run(0.2)
    hand.color, hand.score = (200, 30, 200), score
    assert is_predicted(world.step()) != is_followed


@pytest.mark.parametrize(
    ("score", "color", "is_back"), [(0.7, GRAY, True), (0.5, GRAY, False), (0.5, LIGHT, True)]
)
def test_a_lost_hand_takes_a_strong_observation_or_one_of_its_colors(
    pipeline, score, color, is_back
):
    world = World(pipeline, Thing())
    world.run(0.2)
    world.things.clear()
    assert is_predicted(world.run(0.2)[-1])
    world.things.append(Thing(170, score=score, color=color, logit=-1))
    assert is_predicted(world.step()) != is_back


def test_a_hand_that_turns_up_nearby_is_the_lost_one(pipeline):
    world = World(pipeline, Thing(100))
    world.run(0.2)
    world.things.clear()
    world.run(0.3)
    world.things.append(Thing(150, score=0.5, color=GRAY, logit=8))
    assert ids(frames := world.run(0.5)) == {(1,)}
    assert not is_predicted(frames[-1])


@pytest.mark.parametrize(("logit", "least", "most"), [(6, 0.95, 1.04), (1.5, 0.1, 0.8)])
def test_a_vanished_hand_stays_for_the_release_time_or_less_if_doubtful(
    pipeline, logit, least, most
):
    world = World(pipeline, Thing(logit=logit))
    world.step()
    world.things.clear()
    assert least < seconds_reported(world.run(2)) < most


def test_a_hand_that_only_the_verifier_sees_is_not_timed_out(pipeline):
    world = World(pipeline, hand := Thing())
    world.run(0.2)
    hand.score, hand.color = 0, GRAY
    assert ids(world.run(4)) == {(1,)}
    world.things.clear()
    assert not world.run(1.5)[-1]


def test_a_hand_that_goes_over_the_edge_ends_at_once(pipeline):
    world = World(pipeline, hand := Thing(250))
    assert seconds_reported(world.run(1, moving(hand, 10))) < 0.45


def hidden_hand(pipeline, **looks):
    """A hand with a sleeve has come in, and has slid under a part."""
    world = World(pipeline)
    world.run(0.2)
    world.things.append(hand := Thing(y=180, arm=SLEEVE, **looks))
    world.run(1, moving(hand, dy=-3))
    hand.color, hand.score, hand.logit = (200, 30, 200), 0, -6
    return world, hand


def test_a_hidden_hand_stays_for_as_long_as_its_arm(pipeline):
    world, hand = hidden_hand(pipeline)
    assert all(map(is_predicted, world.run(10)))
    hand.arm = None
    assert 0.9 < seconds_reported(world.run(2)) < 1.1


def test_a_hidden_hand_comes_out_as_itself(pipeline):
    world, hand = hidden_hand(pipeline)
    world.run(2)
    hand.color, hand.score, hand.logit = LIGHT, 0.8, 5
    assert ids(frames := world.run(0.5)) == {(1,)}
    assert not is_predicted(frames[-1])


def test_another_hands_arm_holds_no_track(pipeline):
    world, hand = hidden_hand(pipeline)
    world.run(0.5)
    world.things.append(Thing(hand.x, hand.y - 50, arm=SLEEVE))
    assert len(world.run(2)[-1]) == 1


def test_a_hand_is_reported_once(pipeline):
    fingers = Thing(160, 108, size=22, score=0.7)
    world = World(pipeline, Thing(size=70, shakes=True), fingers)
    assert ids(world.run(2)) == {(1,)}


def test_of_two_tracks_that_come_to_share_a_hand_one_ends(pipeline):
    world = World(pipeline, Thing(size=70), small := Thing(230, size=24))
    assert len(world.step()) == 2
    world.run(0.5, moving(small, -4))
    assert len(world.run(1.5)[-1]) == 1


def test_nothing_ends_while_blind_and_then_the_search_is_full(pipeline):
    world = World(pipeline, Thing(80))
    world.step()
    assert all(is_predicted(world.step(np.zeros((240, 320, 3), np.uint8))) for _ in range(90))
    world.things.append(Thing(250, size=20))
    assert [hand.id for hand in world.step()] == [1, 2]


def test_a_cut_gets_the_full_search_and_a_swing_of_the_camera_does_not(pipeline):
    world = World(pipeline)
    world.run(0.2)
    world.calls.clear()
    world.step(np.roll(world._draw(), 25, axis=1))
    assert world.calls[FULL_SEARCH_SIDE] == 0
    world.repaint(1)
    world.things += [Thing(60, size=20), Thing(250, size=20)]
    assert len(world.step()) == 2


def test_the_full_search_verifies_on_while_it_finds_hands_and_no_longer(pipeline):
    places = [(40 + 80 * (n % 4), 60 + 120 * (n // 4)) for n in range(8)]
    assert len(World(pipeline, *(Thing(*place) for place in places)).step()) == 8
    pipeline.reset()
    world = World(pipeline, *(Thing(*place, logit=-5) for place in places))
    assert (world.step(), world.calls["verify"]) == ([], 4)


def test_a_hand_among_moving_clutter_is_verified_first(pipeline):
    clutter = [
        Thing(40 + 60 * n, 190, color=GRAY, score=0.45, logit=-4, shakes=True) for n in range(5)
    ]
    world = World(pipeline, *clutter)
    world.run(2)
    world.things.append(Thing(200, 60))
    assert world.run(0.4)[-1]


def test_with_no_release_time_a_vanished_hand_goes_at_once(pipeline):
    pipeline.configure(Settings(release_time=0))
    world = World(pipeline, Thing())
    world.step()
    world.things.clear()
    assert not world.step()


def test_a_hand_that_moves_into_other_light_stays_in_the_mask(pipeline):
    world = World(pipeline, hand := Thing())
    world.run(0.1)
    hand.color = (220, 120, 220)
    assert world.step()[0].area > 900


@pytest.mark.parametrize("score", [0, 0.3])
def test_a_track_ends_on_the_empty_cell_though_that_has_its_colors(pipeline, score):
    world = World(pipeline)
    world._table[80:160, 120:200] = np.subtract(LIGHT, 6)
    world.run(0.2)
    world.things.append(hand := Thing(40))
    world.run(1, moving(hand, 4))
    assert not is_predicted(world.step())
    hand.color, hand.score, hand.logit = None, score, 0
    assert is_predicted(world.run(0.2)[-1])


def test_a_fair_proposal_comes_to_outrank_the_search():
    config = TrackerConfig()
    track = Track(None, None, 0.0, 0.0, proposal_logit=config.check_bias)
    assert check_priority(track, 0, config) < config.search_priority
    assert check_priority(track, 1, config) > config.search_priority


def test_an_arm_holds_only_a_track_near_it_and_only_its_own(pipeline):
    world, _ = hidden_hand(pipeline)
    world.run(0.3)
    tracker = pipeline._finder.tracker
    (track,) = tracker.reported

    def has_arm(*others):
        return gather(track, others, tracker._frame, tracker._scene, TrackerConfig()).has_arm

    assert has_arm()
    assert not has_arm(replace(track, seen=track.seen.moved_to(track.seen.box.center - (0, 45))))
    track.arm = track.arm._replace(box=track.arm.box.moved((100, 0)))
    assert not has_arm()


@pytest.mark.parametrize(("score", "is_part"), [(0.3, False), (0.6, True)])
def test_a_weak_track_on_a_finger_does_not_claim_the_whole_hand(pipeline, score, is_part):
    world = World(pipeline, Thing(size=60), Thing(size=24, score=score))
    hand, finger = world.detect(None, Crop(160, 120, 120), 96)
    assert is_part_of(hand, finger, TrackerConfig()) == is_part


@pytest.mark.parametrize(
    ("belief", "is_coarse", "expected"), [(6, False, 2), (-2, False, -2), (-2, True, -3)]
)
def test_belief_keeps_half_of_itself_or_all_doubt_of_what_only_color_holds(
    belief, is_coarse, expected
):
    seen = Observation(None, 0.3, None, None, is_coarse)
    track = Track(None, seen, 0.0, 0.0, State.CONFIRMED, belief=belief)
    assert updated(track, -1, TrackerConfig()) == expected


def test_the_full_search_does_not_verify_what_is_hopeless(pipeline):
    world = World(pipeline, Thing(score=0.32, color=GRAY))
    world.is_survey_neutral = False
    assert (world.step(), world.calls["verify"]) == ([], 0)


def test_no_clock_runs_and_no_network_looks_while_blind(pipeline):
    world = World(pipeline, Thing())
    world.step()
    world.things.clear()
    world.calls.clear()
    assert all(world.step(np.zeros((240, 320, 3), np.uint8)) for _ in range(45))
    assert world.calls.keys() == {"frames"}


@pytest.mark.parametrize("score", [0, 0.3])
def test_neither_color_nor_a_weak_observation_holds_a_track_on_the_empty_cell(pipeline, score):
    world = World(pipeline, hand := Thing())
    world.step()
    hand.score, pipeline._finder.scene.empty = (
        score,
        np.full_like(pipeline._finder.scene.moving, 255),
    )
    assert is_predicted(world.step())
