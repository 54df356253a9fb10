"""Depth is believed only where it fits, and paired only with its own frame."""

import cv2
import numpy as np
import pytest
from scenes import play, still

from skin_detection_ros.io.pairing import Pairing
from skin_detection_ros.result import RangeSource, Status
from skin_detection_ros.settings import Settings
from skin_detection_ros.simulation.bench import LIGHT, Actor, Bench, Pose

BENCH, RNG = Bench([still(z=0.5)]), np.random.default_rng(0)


def strays(view):
    noise = RNG.uniform(1, 10, view.depth.shape) * (RNG.random(view.depth.shape) < 0.3)
    return np.where(view.depth < 0.8, noise, view.depth)


def link(z):
    return lambda view: np.where(np.arange(480)[:, None] < 200, z, view.depth)


BAD_DEPTH = {
    "millimetres": lambda view: view.depth * 1000,
    "tenths of them": lambda view: view.depth * 10,
    "metres as millimetres": lambda view: view.depth / 1000,
    "holes and strays": strays,
    "background at the rim": lambda view: cv2.dilate(view.depth, np.ones((25, 25))),
    "only background": lambda view: np.full_like(view.depth, 1.5),
    "a link far in front": link(0.22),
    "a link just in front": link(0.38),
}


@pytest.mark.parametrize("good_frames", [0, 10])
@pytest.mark.parametrize("spoil", BAD_DEPTH.values(), ids=BAD_DEPTH)
def test_bad_depth_gives_no_wrong_measurement_and_drops_no_hand(pipeline, spoil, good_frames):
    pipeline.configure(Settings(min_depth=0.35, max_depth=0.7))
    for index in range(good_frames + 15):
        view = BENCH.view(index / 30)
        depth = view.depth if index < good_frames else spoil(view)
        (hand,) = pipeline.process(view.bgr, index / 30, depth, BENCH.camera).hands
        slack = 0.01 if hand.range_source == RangeSource.MEASURED else hand.range_uncertainty + 0.04
        assert hand.position[2] == pytest.approx(0.5, abs=slack)


@pytest.mark.parametrize("factor", [1000, 10, 0.1, 0.001])
@pytest.mark.parametrize("good_frames", [0, 5])
def test_wrong_units_are_degraded_until_they_are_right(pipeline, factor, good_frames):
    view = BENCH.view(0)
    factors = good_frames * [1] + 5 * [factor] + 5 * [1]
    results = [
        pipeline.process(view.bgr, n / 30, view.depth * f, BENCH.camera)
        for n, f in enumerate(factors)
    ]
    assert [r.sight.state == Status.OK for r in results] == [f == 1 for f in factors]
    assert "units" in results[-6].sight.reason


@pytest.mark.parametrize("gone", [None, np.zeros((480, 640), np.float32)], ids=["stops", "holes"])
def test_depth_that_ends_is_degraded_until_the_reference_is_taken_anew(pipeline, gone):
    list(play(pipeline, BENCH, 0.2, with_depth=True))
    view = BENCH.view(0)
    *_, result = (pipeline.process(view.bgr, n / 30, gone, BENCH.camera) for n in range(6, 16))
    assert (result.sight.state, "depth" in result.sight.reason) == (Status.DEGRADED, True)
    assert result.hands[0].position[2] == pytest.approx(0.5, abs=0.03)
    pipeline.capture_reference()
    assert pipeline.process(view.bgr, 0.55, gone, BENCH.camera).sight.state == Status.OK


def test_depth_follows_a_hand_that_comes_fast_at_the_camera(pipeline):
    bench = Bench([Actor(lambda t: Pose(0, 0, np.clip(0.9 - 0.8 * t, 0.4, 0.75)), LIGHT)])
    for view, result in play(pipeline, bench, 1, with_depth=True):
        assert result.hands[0].position[2] == pytest.approx(view.depth.min(), abs=0.01)


@pytest.mark.parametrize("hidden_by", ["the edge", "a part"])
def test_a_hand_that_is_partly_seen_errs_near(pipeline, hidden_by):
    bench = Bench([Actor(lambda t: Pose(0, min(0.3 * t, 0.28) * (hidden_by == "the edge")), LIGHT)])
    ranges = []
    for index in range(75):
        bgr = bench.view(index / 30).bgr
        bgr[: 200 * (hidden_by == "a part" and index > 15), 200:440] = (150, 80, 30)
        hand = pipeline.process(bgr, index / 30, None, bench.camera).hands[0]
        ranges.append(hand.position[2])
        assert hand.range_uncertainty > 0.19 * hand.position[2]
    assert 0.6 * ranges[0] < min(ranges) <= max(ranges) < 1.15 * ranges[0]


@pytest.mark.parametrize("stamps", [[0] * 9, [5] * 9, [np.nan] * 9, range(9, 0, -1)])
def test_with_no_usable_stamps_velocity_is_unknown(pipeline, stamps):
    for stamp in stamps:
        assert (
            pipeline.process(BENCH.view(0).bgr, stamp, None, BENCH.camera).hands[0].velocity is None
        )


def paired(lag, offset=0.0, every=1, rate=30):
    """Images, and depths that arrive `lag` later with stamps `offset` later, polled each ms."""
    pairing, pairs = Pairing(), []
    images = {round(1000 * n / rate) + 200: n for n in range(40)}
    depths = {at + round(1000 * lag): n for at, n in images.items() if n % every == 0}
    for tick in range(max(images) + 1):
        if tick in images:
            pairing.add_image(images[tick] / rate, images[tick], tick / 1000)
        if tick in depths:
            pairing.add_depth(depths[tick] / rate + offset, depths[tick], tick / 1000)
        while pair := pairing.take(tick / 1000):
            pairs.append(pair)
    return [pair for pair in pairs if 5 < pair.image < 30]


@pytest.mark.parametrize("rate", [15, 30, 60])
@pytest.mark.parametrize("offset", [0, 0.004, -0.007])
@pytest.mark.parametrize("lag", [-0.05, -0.005, 0.005, 0.04, 0.08])
def test_each_image_gets_its_own_depth(lag, offset, rate):
    assert [pair[:] for pair in paired(lag, offset, rate=rate)] == [
        (n, n, 0, False) for n in range(6, 30)
    ]


def test_slower_depth_is_not_lent_to_the_frames_between():
    expected = [(n, None if n % 2 else n, 0, False) for n in range(6, 30)]
    assert [pair[:] for pair in paired(0.005, every=2)] == expected


@pytest.mark.parametrize(("lag", "offset"), [(0.2, 0), (0, -1), (0, 1)])
def test_depth_that_fits_no_image_is_late(lag, offset):
    assert paired(lag, offset)[-1][1:] == (None, 0, True)
