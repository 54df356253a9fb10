import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scenes import BLUE, covered, iou, one_hand, still

from skin_detection_ros.errors import InputError
from skin_detection_ros.geometry import skeleton
from skin_detection_ros.io.files import cache_folder
from skin_detection_ros.offline.datasets import find_sets
from skin_detection_ros.offline.evaluation import evaluate, still_masker, summarize
from skin_detection_ros.pipeline import HandPipeline
from skin_detection_ros.result import HandState
from skin_detection_ros.settings import Settings
from skin_detection_ros.simulation.bench import BROWN, DARK, LIGHT, MEDIUM, Bench

# The wrist and fingertips that MediaPipe Hands 0.10.21 (lite) gives for `one_hand(angle=0.5)`.
MEDIAPIPE_LANDMARKS = [
    (303.6, 261.6),
    (276.6, 178.4),
    (332.1, 132.1),
    (363.1, 136.9),
    (384.2, 156.5),
    (396.7, 192.5),
]


def test_landmarks_agree_with_mediapipe(pipeline):
    (hand,) = pipeline.process(one_hand(angle=0.5).bgr, 0).hands
    errors = np.hypot(*(hand.landmarks[::4] - MEDIAPIPE_LANDMARKS).T)
    wrist, *tips = errors / skeleton.palm_length(hand.landmarks)
    assert max(tips) < 0.05
    assert wrist < 0.15  # it slides along the arm with the crop


@pytest.mark.parametrize("color", [LIGHT, MEDIUM, BROWN, DARK, BLUE])
def test_the_mask_follows_any_color_and_ends_at_the_wrist(pipeline, color):
    view = one_hand(color=color, angle=0.4)
    result = pipeline.process(view.bgr, 0)
    (hand,) = result.hands
    assert iou(result.mask, view.labels) > 0.8
    assert (hand.state, hand.landmarks.shape) == (HandState.VERIFIED, (21, 2))
    assert np.array_equal(np.unique(result.mask), [0, 255])


def test_include_forearm_grows_along_bare_skin_and_stops_at_the_sleeve(pipeline):
    pipeline.configure(Settings(include_forearm=True))
    mask = pipeline.process(one_hand(y=-0.05).bgr, 0).mask
    assert mask[290, 305:335].all()
    assert not mask[320:].any()


def test_a_held_part_is_left_out(pipeline):
    view = one_hand(z=0.5)
    view.bgr[205:245, 305:350] = (60, 150, 40)
    result = pipeline.process(view.bgr, 0)
    assert covered(result, view) > 0.7
    assert result.mask[208:242, 308:347].mean() < 25


def test_raising_a_threshold_never_grows_the_mask_or_drops_the_hand(pipeline):
    bgr = one_hand(color=MEDIUM).bgr
    last = np.full(bgr.shape[:2], 255, np.uint8)
    for confirm, pending in [
        (0.001, 0.001),
        (1.9, 0.001),
        (1.9, 0.45),
        (1.9, 40),
        (60, 40),
        (1000, 1000),
    ]:
        pipeline.configure(Settings("guided", confirm, pending))
        pipeline.reset()
        result = pipeline.process(bgr, 0)
        assert not (result.mask & ~last).any()
        assert [hand.state for hand in result.hands] == [HandState.VERIFIED]
        assert min(result.hands[0].roi[2:]) > 0
        last = result.mask


def test_six_hands_are_six(pipeline):
    rows = ((0.13, 0.0), (-0.13, np.pi))
    actors = [still(x, y, 0.75, angle) for y, angle in rows for x in (-0.27, 0, 0.27)]
    assert len(pipeline.process(Bench(actors).view(0).bgr, 0).hands) == 6


def test_touching_hands_stay_two(pipeline):
    view = Bench([still(-0.06, left=True), still(0.06)]).view(0)
    result = pipeline.process(view.bgr, 0)
    assert len(result.hands) == 2
    assert min(covered(result, view, 1), covered(result, view, 2)) > 0.8


def test_a_small_hand_in_a_large_picture_is_found(pipeline):
    bgr = Bench([], (1920, 1080), seed=3).view(0).bgr
    bgr[700:940, 1500:1820] = one_hand((320, 240), z=0.5).bgr
    (hand,) = pipeline.process(bgr, 0).hands
    assert 1500 < hand.roi.x < 1700


def test_missing_or_damaged_weights_are_an_error(pipeline, tmp_path):
    with pytest.raises(InputError, match=r"missing.*skin-detection models"):
        HandPipeline(Settings(model_dir=tmp_path))
    shutil.copytree(cache_folder(), tmp_path, dirs_exist_ok=True)
    assert HandPipeline(Settings(model_dir=tmp_path)).process(one_hand().bgr, 0).hands
    (tmp_path / "hand_landmark_lite.tflite").write_bytes(b"cut off")
    with pytest.raises(InputError, match="damaged"):
        pipeline.configure(Settings(model_dir=tmp_path))
    assert pipeline.settings == Settings()


@pytest.mark.parametrize("method", ["guided", "color"])
def test_nothing_compiles_after_warming_up(method):
    script = Path(__file__).with_name("compiles_after_warm_up.py")
    assert subprocess.check_output([sys.executable, script, method], text=True).strip() == "[]"


def test_accuracy_on_a_part_of_the_real_sets(data):
    sets = {root: examples[::4] for root, examples in find_sets([data / "test/hands"]).items()}
    overall = summarize(evaluate(sets, still_masker(Settings())))["overall"]
    assert overall["iou"] > 0.75
    assert overall["found"] > 0.88
    assert overall["false_alarms"] < 0.06
