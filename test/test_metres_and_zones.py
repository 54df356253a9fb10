from dataclasses import replace

import cv2
import numpy as np
import pytest
from scenes import one_hand, play, still

from skin_detection_ros.errors import InputError
from skin_detection_ros.geometry.camera import Camera
from skin_detection_ros.io.pictures import read_mask, read_picture
from skin_detection_ros.result import RangeSource
from skin_detection_ros.settings import Settings
from skin_detection_ros.simulation.bench import LIGHT, Actor, Bench, Pose

CAMERA = Bench().camera


def true_position(mask, depth, camera=CAMERA):
    return camera.rays(np.argwhere(mask)[:, ::-1]).mean(axis=0) * np.median(
        depth[mask & (depth > 0)]
    )


@pytest.mark.parametrize("pose", [(0, 0, 0.45), (0.2, 0.1, 0.7, 1.0), (-0.15, -0.05, 0.6, 3.0)])
def test_position_is_within_a_centimetre_with_depth_and_a_fifth_without(pipeline, pose):
    view = Bench([still(*pose)]).view(0)
    truth = true_position(view.labels > 0, view.depth)
    (measured,) = pipeline.process(view.bgr, 0, view.depth, CAMERA).hands
    (estimated,) = pipeline.process(view.bgr, 0.03, None, CAMERA).hands
    (unknown,) = pipeline.process(view.bgr, 0.06, view.depth).hands
    assert np.linalg.norm(measured.position - truth) < 0.01
    assert 0.15 < measured.extent[:2].max() < 0.27
    assert np.linalg.norm(estimated.position - truth) < 0.22 * np.linalg.norm(truth)
    assert [h.range_source for h in (unknown, estimated, measured)] == list(RangeSource)
    assert unknown.position is None


@pytest.mark.parametrize("velocity", [(0.3, 0, 0), (0.1, -0.15, -0.15), (-0.6, 0.1, 0)])
def test_velocity_is_within_15_percent(pipeline, velocity):
    start = np.array([-0.4 * velocity[0], 0.06, 0.72])
    bench = Bench([Actor(lambda t: Pose(*(start + t * np.array(velocity))), LIGHT)])
    found = [result.hands[0].velocity for _, result in play(pipeline, bench, 0.9, with_depth=True)]
    errors = np.linalg.norm(np.array(found[7:]) - velocity, axis=1) / np.linalg.norm(velocity)
    assert found[0] is None
    assert np.percentile(errors, 90) < 0.15


@pytest.mark.parametrize("hole", [0, np.nan, np.inf])
def test_depth_holes_keep_the_hand(pipeline, hole):
    view, rng = one_hand(), np.random.default_rng(0)
    view.depth[rng.random(view.depth.shape) < 0.5] = hole
    view.depth[rng.random(view.depth.shape) < 0.03] = 0.2
    (hand,) = pipeline.process(view.bgr, 0, view.depth, CAMERA).hands
    assert hand.position[2] == pytest.approx(0.7, abs=0.01)
    (hand,) = pipeline.process(view.bgr, 0.03, np.full_like(view.depth, hole), CAMERA).hands
    assert hand.range_source == RangeSource.ESTIMATED


def test_unaligned_depth_is_refused(pipeline):
    with pytest.raises(InputError, match="not aligned"):
        pipeline.process(one_hand().bgr, 0, np.ones((240, 320)), CAMERA)


def test_distortion_is_honored(pipeline):
    view = Bench([still(0.25, 0.15)]).view(0)
    lens = replace(CAMERA, distortion=np.array([-0.35, 0.1, 0, 0, 0]))
    sources = lens.rays(np.argwhere(view.depth > 0)[:, ::-1]) @ CAMERA.matrix.T
    maps = sources[:, :2].reshape(480, 640, 2).astype(np.float32)
    bgr, depth = (cv2.remap(p, maps, None, 0, borderMode=cv2.BORDER_REPLICATE) for p in view[:2])
    (hand,) = pipeline.process(bgr, 0, depth, lens).hands
    assert np.linalg.norm(hand.position - true_position(view.labels > 0, view.depth)) < 0.01


@pytest.mark.parametrize("name", ["00000.png", "00001.png"])
def test_position_on_real_depth(pipeline, data, name):
    folder = data / "test/rgbd"
    bgr, depth = (
        read_picture(folder / "images" / name),
        cv2.imread(str(folder / "depth" / name), -1) / 1000,
    )
    camera = Camera(*bgr.shape[1::-1], np.loadtxt(folder / "cam_K.txt"))
    mask = read_mask(folder / "masks" / name) == 255
    hands = pipeline.process(bgr, 0, depth, camera).hands
    hand = max(hands, key=lambda hand: mask[hand.roi.window].sum())
    assert hand.position[2] == pytest.approx(true_position(mask, depth, camera)[2], abs=0.02)


@pytest.mark.parametrize(
    ("zone", "with_depth", "is_kept"),
    [
        ({"workspace": "0,0 0.3,0 0.3,1 0,1"}, True, False),
        ({"workspace": "0,0 0.45,0 0.45,1 0,1"}, True, True),
        ({"exclusions": "0,0 0.1,0 0,0.1; 0.2,0 0.8,0 0.8,1 0.2,1"}, True, True),
        ({"exclusions": "0,0 1,0 1,1 0,1", "workspace": "0,0 0.45,0 0.45,1 0,1"}, True, True),
        ({"max_depth": 0.5}, True, False),
        ({"max_depth": 0.69}, True, True),
        ({"max_depth": 0.5}, False, True),
        ({"min_depth": 0.9}, True, False),
        ({"min_depth": 0.9, "max_depth": 0.5}, True, True),
    ],
)
def test_zones_drop_only_a_hand_that_is_wholly_and_surely_outside(
    pipeline, zone, with_depth, is_kept
):
    view = one_hand()
    whole = pipeline.process(view.bgr, 0).mask
    pipeline.configure(Settings(**zone))
    result = pipeline.process(view.bgr, 0.03, view.depth if with_depth else None, CAMERA)
    assert len(result.hands) == is_kept
    assert result.mask.mean() == pytest.approx(whole.mean() * is_kept, rel=0.05)


@pytest.mark.parametrize(
    ("zone", "is_flagged"),
    [
        ({"workspace": "0,0 0.5,0 0.5,1 0,1"}, False),
        ({"exclusions": "0.5,0 1,0 1,1 0.5,1"}, False),
        ({"exclusions": "0,0 0.5,0 0.5,1 0,1"}, True),
    ],
)
def test_motion_is_flagged_in_the_workspace_less_the_exclusions(pipeline, zone, is_flagged):
    box = Actor(lambda t: Pose(0.3, 0.3 * t - 0.1), (200, 60, 30), is_box=True)
    pipeline.configure(Settings(**zone))
    results = [result for _, result in play(pipeline, Bench([box]), 0.5)]
    assert any(result.unexplained_motion for result in results) == is_flagged


def test_mask_margin_pads_the_mask_and_the_roi(pipeline):
    bgr = one_hand(x=-0.3).bgr
    plain = pipeline.process(bgr, 0).mask
    pipeline.configure(Settings(mask_margin=15))
    pipeline.reset()
    result = pipeline.process(bgr, 0)
    distance = cv2.distanceTransform(~plain, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    assert result.mask[distance <= 14.3].all()
    assert not result.mask[distance > 16.2].any()
    assert result.hands[0].roi == cv2.boundingRect(result.mask)
