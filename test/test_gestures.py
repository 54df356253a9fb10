import json
import re

import cv2
import numpy as np
import pytest
from scenes import one_hand, play, still

from skin_detection_ros.cli.main import main
from skin_detection_ros.gesture import edges
from skin_detection_ros.gesture.hold import Hold, Reading
from skin_detection_ros.gesture.pose import is_thumbs_up
from skin_detection_ros.io.pictures import read_picture, write_picture
from skin_detection_ros.offline.gesture_examples import find_examples
from skin_detection_ros.settings import Settings
from skin_detection_ros.simulation.bench import LIGHT, Actor, Bench, Pose


def gestures(pipeline, actor, seconds=1, **settings):
    pipeline.configure(Settings(**{"gestures": True, **settings}))
    return [result.hands[0].gesture for _, result in play(pipeline, Bench([actor]), seconds)]


@pytest.mark.parametrize(("hold", "left"), [(1, False), (6, True), (20, False)])
def test_a_gesture_is_reported_once_it_has_held(pipeline, hold, left):
    seen = gestures(pipeline, still(left=left), gesture_hold=hold)
    assert seen == ["none"] * (hold - 1) + ["open_palm"] * (31 - hold)


def test_gestures_are_off_by_default(pipeline):
    assert set(gestures(pipeline, still(), gestures=Settings().gestures)) == {"none"}


def test_a_hand_that_moves_fast_or_is_cut_off_or_gone_gives_none(pipeline):
    assert set(gestures(pipeline, Actor(lambda t: Pose(0.6 * t - 0.3, 0), LIGHT))) == {"none"}
    pipeline.reset()
    assert set(gestures(pipeline, still(y=-0.26))) == {"none"}
    pipeline.reset()
    seen = gestures(pipeline, Actor(lambda t: Pose(0, 0) if t < 0.5 else None, LIGHT))
    assert (seen[14], set(seen[15:])) == ("open_palm", {"none"})


def test_a_stop_sign_counts_though_its_wrist_is_outside_the_image(pipeline):
    assert gestures(pipeline, still(y=0.255))[-1] == "open_palm"


def test_a_pose_that_is_only_passed_through_is_never_reported():
    points = np.random.default_rng(0).uniform(0, 200, (21, 2))
    for later in (Reading("fist", 0.9, points), Reading("victory", 0.9, points * (1, 1.2))):
        hold, readings = Hold(), [Reading("victory", 0.9, points), *[None] * 8, later, None]
        assert {hold.advance(reading, 6)[0] for reading in readings} == {"none"}


def closed_hand(thumb, roll=0):
    """Its knuckles are one above another until it is rolled in the image."""
    rows = [(0.0, 0.0, 0.0), *np.cumsum([(0.03, -0.025, 0), *thumb], axis=0)]
    for y in (-0.03, -0.01, 0.01, 0.03):
        rows += [(0.09, y, 0), (0.1, y, -0.035), (0.08, y, -0.045), (0.065, y, -0.03)]
    return np.array(rows) @ cv2.Rodrigues(np.radians([0.0, 0, roll]))[0].T


STRAIGHT = 3 * [(0.008, -0.025, 0)]
BENT_BACK = [(0.022, -0.022, 0), (0.008, -0.028, 0), (-0.018, -0.02, 0)]
TUCKED, ALONGSIDE = 3 * [(0.02, -0.005, -0.01)], 3 * [(0.03, -0.012, 0)]


@pytest.mark.parametrize(
    ("thumb", "roll", "expected"),
    [
        *((thumb, roll, True) for thumb in (STRAIGHT, BENT_BACK) for roll in (-40, 0, 30)),
        *((STRAIGHT, roll, False) for roll in (-90, 90, 180)),
        (TUCKED, 0, False),
        (ALONGSIDE, -80, False),  # a raised fist, whose thumb is upright too
    ],
)
def test_thumbs_up_from_any_side(thumb, roll, expected):
    for yaw in range(0, 360, 45):
        turn = cv2.Rodrigues(np.radians([0.0, yaw, 0]))[0]
        assert is_thumbs_up(closed_hand(thumb, roll) @ turn.T) == expected


def test_thumbs_up_follows_gravity_where_that_is_known():
    toward_the_camera = closed_hand(STRAIGHT) @ cv2.Rodrigues(np.radians([90.0, 0, 0]))[0].T
    assert is_thumbs_up(toward_the_camera, up=np.array([0, 0, -1.0]))
    assert not is_thumbs_up(toward_the_camera)
    upside_down_camera = np.array([0, 1.0, 0])
    assert is_thumbs_up(closed_hand(STRAIGHT, 180), upside_down_camera)
    assert not is_thumbs_up(closed_hand(STRAIGHT), upside_down_camera)


def test_adaptive_median_removes_impulses_and_keeps_the_rest():
    gray = np.add.outer(np.arange(30), 3 * np.arange(30)).astype(np.uint8) + 40
    noisy = gray.copy()
    noisy[5::7, 4::6] = 255
    assert np.abs(edges.adaptive_median(noisy) - gray.astype(int))[2:-2, 2:-2].max() <= 3


def test_maximum_entropy_agrees_with_a_naive_search():
    levels = np.random.default_rng(0).gamma(1.5, 15, 3000).clip(0, 255).astype(np.uint8)

    def entropy(part):
        shares = np.unique(part, return_counts=True)[1] / len(part)
        return -shares @ np.log(shares)

    cuts = np.unique(levels)[:-1]
    best = max(cuts, key=lambda t: entropy(levels[levels <= t]) + entropy(levels[levels > t]))
    assert edges.maximum_entropy_threshold(levels) == best


def test_fusion_keeps_the_skins_edges_or_else_all_of_them():
    bgr = np.full((120, 160, 3), (90, 60, 30), np.uint8)
    bgr[30:90, 100:140] = (250, 240, 200)
    plain = edges.find_edges(bgr)
    assert plain.any()
    assert np.array_equal(edges.fuse(bgr, plain), plain)
    bgr[30:90, 20:60] = (140, 170, 225)
    fused = edges.fuse(bgr, edges.find_edges(bgr))
    assert fused[40:80, 18:23].any(axis=1).all()
    assert not fused[:, 80:].any()


@pytest.mark.parametrize("features", ["pose", "edges"])
def test_train_gestures_then_use_the_model(tmp_path, capsys, features):
    if features == "edges":
        pytest.importorskip("torch")
    for label, angle in (("hand up", 0.0), ("hand down", 3.1)):
        for n in range(9):
            bench = Bench([still(0, 0, 0.5, angle + 0.05 * n)], (320, 240), seed=n)
            write_picture(tmp_path / f"set/{label}/person{n % 2}_{n}.png", bench.view(0).bgr)
    model = tmp_path / "gestures.npz"
    assert (
        main(["train-gestures", str(tmp_path / "set"), "-o", str(model), "--features", features])
        == 0
    )
    assert int(re.search(r"accuracy .* \((\d+) of 18\)", capsys.readouterr().out)[1]) >= 16
    write_picture(tmp_path / "new.png", one_hand(angle=3.2, z=0.6).bgr)
    settings = ["--set", "gestures=true", "--set", f"gesture_model={model}"]
    assert main(["segment", str(tmp_path / "new.png"), "-o", str(tmp_path / "out"), *settings]) == 0
    assert (
        json.loads((tmp_path / "out/hands.jsonl").read_text())["hands"][0]["gesture"] == "hand down"
    )


def test_the_vocabulary_on_people_it_never_saw(pipeline, data):
    pipeline.configure(Settings(gestures=True, gesture_hold=1))
    expected = {"a": "fist", "b": "open_palm", "d": "none", "i": "none"}
    examples = [e for e in find_examples(data / "test/gestures/nus2") if e.label in expected][::23]
    right = 0
    for example in examples:
        pipeline.reset()
        hands = pipeline.process(read_picture(example.picture), 0).hands
        right += any(hand.gesture == expected[example.label] for hand in hands)
    assert right >= 0.8 * len(examples)


def test_an_index_as_a_spreadsheet_saves_it(tmp_path):
    write_picture(tmp_path / "images/a.png", np.zeros((2, 2, 3), np.uint8))
    (tmp_path / "index.csv").write_bytes(
        "Group; Name; Label\r\nana; a; stop\r\n;;\r\n".encode("utf-8-sig")
    )
    assert find_examples(tmp_path) == [(tmp_path / "images/a.png", "stop", "ana")]
