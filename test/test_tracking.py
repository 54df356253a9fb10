import csv

import cv2
import numpy as np
import pytest
from scenes import BLUE, RATE, covered, entering, iou, play, still

from skin_detection_ros.io.opening import open_source
from skin_detection_ros.result import HandState, Status
from skin_detection_ros.settings import Settings
from skin_detection_ros.simulation.bench import CARDBOARD, DARK, LIGHT, MEDIUM, Actor, Bench, Pose
from skin_detection_ros.simulation.scenes import working_scene


def frames_late(pipeline, bench):
    """From when a third of the first hand is in view until it is reported."""
    whole, late = np.count_nonzero(bench.view(9).labels == 1), 0
    for view, result in play(pipeline, bench, 1.5):
        if np.count_nonzero(view.labels == 1) >= whole / 3:
            if covered(result, view) > 0.3:
                return late
            late += 1
    return late


@pytest.mark.parametrize("color", [LIGHT, MEDIUM, DARK])
def test_a_hand_at_two_metres_a_second_is_reported_within_three_frames(pipeline, color):
    late = []
    for side in range(4):
        pipeline.reset()
        late.append(frames_late(pipeline, Bench([entering(color, side, at=0.31)])))
    assert max(late) <= 3
    assert np.mean(late) <= 2


@pytest.mark.parametrize("side", [0, 2, 3])
def test_a_very_dark_hand_after_a_light_one_is_found_as_fast(pipeline, side):
    bench = Bench([entering(DARK, side, at=0.9), still(-0.22, 0.1, left=True)])
    assert frames_late(pipeline, bench) <= 3


def test_a_camera_at_one_frame_a_second_still_gets_new_hands_and_checks(pipeline):
    bench = Bench([entering(DARK, 0, at=2.2), still(-0.22, 0.1, left=True)])
    results = [result for _, result in play(pipeline, bench, 7, rate=1)]
    assert [len(result.hands) for result in results] == [1, 1, 1, 2, 2, 2, 2]
    assert {hand.state for hand in results[-1].hands} == {HandState.VERIFIED}


def test_a_blue_glove_that_enters_is_found(pipeline):
    assert frames_late(pipeline, Bench([entering(BLUE, 1, at=0.3)])) <= 5


@pytest.mark.parametrize(("upper", "lower", "speed"), [(LIGHT, DARK, 0.3), (MEDIUM, MEDIUM, 0.5)])
def test_ids_survive_two_hands_crossing(pipeline, upper, lower, speed):
    bench = Bench(
        [
            Actor(lambda t: Pose(min(speed * t, 0.4) - 0.2, 0.02, 0.62, 0.2), upper, left=True),
            Actor(lambda t: Pose(0.2 - min(speed * t, 0.4), 0.05, 0.72, -0.2), lower),
        ]
    )
    results = [result for _, result in play(pipeline, bench, 0.4 / speed + 0.6)]
    first, last = ([h.id for h in sorted(results[n].hands, key=lambda h: h.roi.x)] for n in (0, -1))
    assert last == first[::-1]
    assert {len(result.hands) for result in results} == {2}


def test_a_hand_that_is_still_for_five_minutes_stays(pipeline):
    for view, result in play(pipeline, Bench([still(color=MEDIUM)], (320, 240)), 300, rate=4):
        assert [hand.id for hand in result.hands] == [1]
        assert iou(result.mask, view.labels) > 0.75


def test_an_empty_wooden_bench_gives_nothing_for_five_minutes(pipeline):
    for _, result in play(pipeline, Bench([], (320, 240)), 300, rate=4):
        assert (result.hands, result.unexplained_motion, result.sight.state) == (
            [],
            False,
            Status.OK,
        )


@pytest.mark.parametrize("others", [[], [still(-0.25, 0.1, color=MEDIUM)]])
def test_a_moving_cardboard_box_is_not_verified_but_is_flagged(pipeline, others):
    box = Actor(lambda t: Pose(0.5 - 0.12 * t, -0.1, 0.7, 0.3 * t), CARDBOARD, is_box=True)
    results = [result for _, result in play(pipeline, Bench([box, *others]), 4)]
    for result in results:
        assert sum(hand.state == HandState.VERIFIED for hand in result.hands) <= len(others)
    assert len(results[-1].hands) == len(others)
    assert results[-1].unexplained_motion


def test_known_hands_and_their_arms_are_not_unexplained_motion(pipeline):
    bench = working_scene()
    list(play(pipeline, Bench(), 0.1))
    results = [result for _, result in play(pipeline, bench, 6, start=0.1)]
    assert not any(result.unexplained_motion for result in results[10:])


@pytest.mark.parametrize("gains", [(0.8, 1, 1.2), (1.2, 1, 0.8), (0.6, 0.6, 0.6)])
def test_a_step_in_the_light_loses_no_hand(pipeline, gains):
    bench = working_scene()
    for index in range(2 * RATE):
        view = bench.view(index / RATE)
        bgr = cv2.transform(view.bgr, np.diag(gains)) if index >= 23 else view.bgr
        result = pipeline.process(bgr, index / RATE)
        assert [hand.id for hand in result.hands] == [1, 2]
        assert min(covered(result, view, 1), covered(result, view, 2)) > 0.7
        assert iou(result.mask, view.labels) > 0.65


@pytest.mark.parametrize("release_time", [0.4, 1.0])
def test_a_hand_lost_in_the_middle_stays_for_the_release_time(pipeline, release_time):
    pipeline.configure(Settings(release_time=release_time))
    *_, (view, _) = play(pipeline, Bench([still()]), 0.5)
    results = [result for _, result in play(pipeline, Bench([]), 1.5, start=0.5)]
    kept = [result for result in results if result.hands]
    assert len(kept) == pytest.approx(release_time * RATE, abs=1)
    assert {hand.state for result in kept for hand in result.hands} == {HandState.PREDICTED}
    assert min(covered(result, view) for result in kept) > 0.8


def test_a_hand_that_leaves_by_the_edge_is_released_at_once(pipeline):
    bench = Bench([Actor(lambda t: Pose(0, 0.6 * t), LIGHT)])
    assert not list(play(pipeline, bench, 1.1))[-1][1].hands


def test_color_holds_a_hand_that_shows_only_its_fingers(pipeline):
    bench = Bench([Actor(lambda t: Pose(0, min(0.3 * t, 0.36)), LIGHT)])
    for view, result in play(pipeline, bench, 5):
        assert covered(result, view) > 0.6


def test_the_same_frames_give_the_same_results(pipeline):
    runs = []
    for _ in range(2):
        pipeline.reset()
        runs.append([result.hands for _, result in play(pipeline, working_scene(), 1.5)])
    assert runs[0] == runs[1]


@pytest.mark.parametrize("odd", [1e6, 5, -5, float("inf")])
def test_one_odd_stamp_does_not_end_a_lost_track(pipeline, odd):
    list(play(pipeline, Bench([still()]), 0.3))
    for index in range(9, 20):
        stamp = index / RATE + (odd if index == 12 else 0)
        assert pipeline.process(Bench([]).view(index).bgr, stamp).hands


def test_odd_stamps_and_a_change_of_size_lose_no_hand(pipeline):
    small, large = Bench([still()]), Bench([still()], (800, 450))
    for index, stamp in enumerate([5, 5, 0, 0, 1e9, 3, float("nan"), -1, 2]):
        view = (large if index > 4 else small).view(index)
        assert covered(pipeline.process(view.bgr, stamp), view) > 0.8


@pytest.mark.parametrize("cover", [(0, 0, 0), (50, 70, 120)])
@pytest.mark.parametrize("before", [None, [], [still()]], ids=["from the start", "came", "stayed"])
def test_a_hand_is_found_as_soon_as_the_lens_is_uncovered(pipeline, cover, before):
    list(play(pipeline, Bench(before or []), 0 if before is None else 0.3))
    for index in range(2 * RATE):
        result = pipeline.process(np.full((480, 640, 3), cover, np.uint8), 0.3 + index / RATE)
        assert result.sight.state == Status.BLIND
        assert index > 28 or len(result.hands) == len(before or [])
    view, result = next(play(pipeline, Bench([still()]), 1, start=2.3))
    assert covered(result, view) > 0.8


@pytest.mark.parametrize("adapting", [True, False])
def test_a_part_that_was_put_down_becomes_background_unless_frozen(pipeline, adapting):
    box = Actor(lambda t: Pose(0, 0) if t > 0.2 else None, BLUE, is_box=True)
    pipeline.adapting = adapting
    list(play(pipeline, Bench([box], (320, 240)), 4.5, rate=10))
    assert pipeline._finder.scene.foreground.any() != adapting


@pytest.mark.parametrize("clip", ["blocks.mp4", "coffee.mp4"])
def test_the_clips_marked_hands_are_found_and_give_no_command(pipeline, data, clip):
    with (data / "test/clips/hand_points.csv").open() as file:
        marks = [row for row in csv.DictReader(file) if row["clip"] == clip]
    pipeline.configure(Settings(gestures=True))
    missed = 0
    for index, frame in enumerate(open_source(str(data / "test/clips" / clip)).play()):
        result = pipeline.process(frame.bgr, frame.stamp)
        assert not {hand.gesture for hand in result.hands} & {"open_palm", "thumbs_up"}
        for mark in (mark for mark in marks if int(mark["frame"]) == index):
            distance = cv2.distanceTransform(~result.mask, cv2.DIST_L2, 3)
            missed += distance[int(float(mark["y"]) * 720), int(float(mark["x"]) * 1280)] > 12.8
    assert missed <= 1
