import cv2
import numpy as np
import pytest
from cells import METRE, MITTEN, STEEL, WOOD, Cell, arm, clear_share, disc, is_clear
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from scenes import play, still
from scripted import Thing, World

from skin_detection_ros.pipeline import HandPipeline
from skin_detection_ros.result import RangeSource
from skin_detection_ros.settings import Settings
from skin_detection_ros.simulation.bench import DARK, LIGHT, Actor, Bench, Pose


@pytest.fixture(scope="module")
def any_pipeline():
    return HandPipeline()


@settings(max_examples=25)
@example(color=(87, 87, 87), speed=0.01, rate=5, shape="arm", side=2, is_steel=False)
@given(
    color=st.tuples(*3 * [st.integers(0, 255)]) | st.integers(0, 255).map(lambda v: (v, v, v)),
    speed=st.floats(-2, 0.3).map(lambda exponent: 10**exponent),
    rate=st.sampled_from([5, 10, 15, 30, 60, 120]),
    shape=st.sampled_from(["arm", "disc", "head"]),
    side=st.integers(0, 3),
    is_steel=st.booleans(),
)
def test_no_frame_is_clear_while_a_shape_that_came_in_is_in_view(
    any_pipeline, color, speed, rate, shape, side, is_steel
):
    table = STEEL if is_steel else WOOD
    way = np.array([(0, -1), (1, 0), (0, 1), (-1, 0)][side])
    radius = 45 if shape == "head" else 16
    start = (160, 120) - way * ((120, 160)[side % 2] + radius)
    travel, areas = min(2 * radius + 50, METRE * speed * 150 / rate + 12), []

    def paint(bgr, depth, t):
        tip = np.rint(start + way * min(METRE * speed * t, travel)).astype(int)
        cv2.line(bgr, tip, tip - 400 * way * (shape == "arm"), color, 2 * radius)
        apart = cv2.absdiff(bgr, table).max(axis=2)
        areas.append((np.count_nonzero(apart > 35), np.count_nonzero(apart)))

    any_pipeline.reset()
    cell = Cell(any_pipeline, table, rate)
    cell.run(3 / rate)
    results = cell.run(travel / METRE / speed + 2 / rate, paint)
    cell.rate = 5
    results += cell.run(4, lambda bgr, depth, t: paint(bgr, depth, 1e3))
    assume(areas[-1][0] > 0.8 * areas[-1][1])  # it can be told from the table
    hand_sized = 0.004 * table[..., 0].size
    assert not any(
        is_clear(r) for r, (told, _) in zip(results, areas, strict=True) if told > hand_sized
    )


def test_an_intrusion_has_its_pixels_and_is_no_hand(pipeline):
    cell = Cell(pipeline)
    cell.run(0.2)
    (result,) = cell.run(0, lambda bgr, depth, t: arm(bgr, (100, 100)))
    truth = np.zeros_like(result.mask)
    arm(truth, (100, 100), 255)
    (intrusion,) = result.intrusions
    assert (result.unexplained_motion, result.mask.any()) == (True, False)
    assert result.intrusion_mask[truth > 0].mean() > 0.97 * 255
    assert intrusion.area < 1.35 * np.count_nonzero(truth)
    assert intrusion.roi == cv2.boundingRect(result.intrusion_mask)
    assert (intrusion.range_source, intrusion.position) == (RangeSource.UNKNOWN, None)


def test_depth_finds_what_has_the_tables_color_and_measures_it(pipeline):
    def head(bgr, depth, t):
        disc(depth, (220, 120), 0.5, 30)
        depth[np.random.default_rng(round(30 * t)).random(depth.shape) < 0.1] = 0

    cell = Cell(pipeline, has_depth=True)
    cell.run(0.2)
    (intrusion,) = cell.run(0.2, head)[-1].intrusions
    assert intrusion.range_source == RangeSource.MEASURED
    assert intrusion.position == pytest.approx((0.105, 0, 0.5), abs=0.01)
    assert intrusion.extent[:2] == pytest.approx(0.11, abs=0.015)


def test_the_end_of_an_arm_counts_though_it_is_flat_or_has_no_depth(pipeline):
    for tip in (0.8, 0):

        def reach(bgr, depth, t, tip=tip):
            arm(bgr, (160, 80))
            arm(depth, (160, 80), 0.7)
            disc(depth, (160, 90), tip, 30)

        cell = Cell(pipeline, has_depth=True)
        cell.run(0.2)
        (intrusion,) = cell.run(0, reach)[0].intrusions
        assert intrusion.position[1] - intrusion.extent[1] / 2 < -0.12


def test_a_hands_arm_is_an_intrusion_that_the_hand_explains_and_ranges(pipeline):
    bench = Bench([Actor(lambda t: Pose(0, max(0.5 - t, 0)), LIGHT)])
    *_, (view, result) = play(pipeline, bench, 1)
    (intrusion,), (hand,) = result.intrusions, result.hands
    assert not result.unexplained_motion
    assert result.intrusion_mask[view.depth < 0.8].mean() > 0.95 * 255
    assert intrusion.range_source == RangeSource.ESTIMATED
    assert intrusion.position[2] == pytest.approx(hand.position[2])


@pytest.mark.parametrize("table", [WOOD, STEEL], ids=["wood", "steel"])
@pytest.mark.parametrize("kind", ["light", "shadow", "flicker", "vibration", "all"])
def test_it_does_not_cry_wolf(pipeline, table, kind):
    every = dict.fromkeys(["light", "shadow", "flicker", "vibration"], 1)
    cell = Cell(pipeline, table, rate=7, noise=1, **every if kind == "all" else {kind: 1})
    assert clear_share(cell.run(30)[7:]) > 0.98


def test_a_hard_shadow_leaves_the_grain_and_a_glove_of_its_color_does_not(pipeline):
    def shade(bgr, depth, t):
        bgr[100:, 100:160] = 0.6 * bgr[100:, 100:160]

    def glove(bgr, depth, t):
        bgr[100:, 100:160] = 0.6 * np.median(bgr, axis=(0, 1))

    cell = Cell(pipeline)
    cell.run(0.3)
    assert (clear_share(cell.run(0.3, shade)), clear_share(cell.run(0.3, glove))) == (1, 0)


def bring(speed, part=True):
    def paint(bgr, depth, t):
        there = 150 / METRE / speed
        y = 110 + METRE * speed * max(there - t, t - there - 0.5, 0)
        if part:
            disc(bgr, (160, y - 25 if t < there else 85))
            disc(depth, (160, y - 25 if t < there else 85), 0.74)
        arm(bgr, (160, y))
        arm(depth, (160, y), 0.7)

    return paint, 2 * 150 / METRE / speed + 0.5


@pytest.mark.parametrize("has_depth", [False, True])
@pytest.mark.parametrize(("speed", "rate"), [(0.15, 15), (0.6, 30), (2, 30), (1, 5)])
def test_a_part_that_is_put_down_and_taken_away_is_clear_within_3_s(
    pipeline, speed, rate, has_depth
):
    cell, (paint, seconds) = Cell(pipeline, rate=rate, has_depth=has_depth), bring(speed)
    cell.run(0.4)
    cell.run(seconds, paint)
    assert is_clear(cell.run(3, lambda bgr, depth, t: paint(bgr, depth, 99))[-1])
    cell.run(seconds / 2, lambda *view: (paint(*view[:2], 99), bring(speed, False)[0](*view))[1])
    assert is_clear(cell.run(3)[-1])


def test_a_part_stays_an_intrusion_while_adaptation_is_frozen(pipeline):
    cell, (paint, seconds) = Cell(pipeline, rate=10), bring(0.6)
    cell.run(0.4)
    pipeline.adapting = False
    assert not is_clear(cell.run(seconds + 5, paint)[-1])


@pytest.mark.parametrize("has_depth", [False, True])
@pytest.mark.parametrize("width", [30, 150])
def test_someone_who_was_there_at_the_start_leaves_it_clear(pipeline, width, has_depth):
    def leave(bgr, depth, t):
        for picture, value in ((bgr, MITTEN), (depth, 0.6)):
            arm(picture, (160, 120 + 200 * max(t - 1, 0)), value, width)

    cell = Cell(pipeline, rate=15, has_depth=has_depth)
    cell.run(2, leave)
    assert clear_share(cell.run(4)[-20:]) == 1
    assert not clear_share(cell.run(1, leave))


def test_a_real_hand_that_was_there_at_the_start_leaves_it_clear(pipeline):
    bench = Bench([Actor(lambda t: Pose(0, 0.5 * max(t - 1, 0)), DARK)])
    assert is_clear(list(play(pipeline, bench, 4.5, rate=15))[-1][1])


def test_what_is_larger_than_a_part_stays_even_if_it_just_appears(pipeline):
    cell = Cell(pipeline, rate=30)
    cell.run(0.2)
    assert not clear_share(cell.run(4, lambda bgr, depth, t: disc(bgr, (160, 120), radius=45)))


@pytest.mark.parametrize("logit", [6, -6], ids=["a hand", "a part"])
def test_what_held_a_hand_stays_when_the_networks_lose_it(pipeline, logit):
    pipeline.configure(Settings(release_time=0))
    world = World(pipeline)
    world.run(0.2)
    world.things.append(hand := Thing(logit=logit))
    world.run(0.5)
    hand.score, hand.logit, hand.color = 0, -9, (200, 30, 200)
    world.run(5)
    result = pipeline.process(world._draw(), world.now + 0.03)
    assert (result.hands, result.unexplained_motion) == ([], logit > 0)


def test_an_arm_that_comes_out_of_an_exclusion_stays(pipeline):
    pipeline.configure(Settings(exclusions="0,0.55 1,0.55 1,1 0,1"))
    cell = Cell(pipeline, rate=10)
    cell.run(0.2)
    assert clear_share(cell.run(1, lambda bgr, depth, t: arm(bgr, (160, 160)))) == 1
    assert not clear_share(cell.run(5, lambda bgr, depth, t: arm(bgr, (160, 110))))


def test_a_camera_that_is_not_fixed_follows_hands_and_has_no_intrusions(pipeline):
    pipeline.configure(Settings(fixed_camera=False))
    for index in range(10):
        result = pipeline.process(Bench([still()], seed=index).view(0).bgr, index / 30)
        assert (result.sight.state.name, len(result.hands), result.intrusions) == ("OK", 1, [])
