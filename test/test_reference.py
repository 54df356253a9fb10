"""The view judged against the reference, and the reference's life."""

import cv2
import numpy as np
import pytest
from cells import STEEL, WOOD, Cell, arm, clear_share, disc, is_clear

from skin_detection_ros.errors import InputError
from skin_detection_ros.io.archive import SHIPPED
from skin_detection_ros.pipeline import HandPipeline
from skin_detection_ros.result import Status
from skin_detection_ros.settings import Settings
from skin_detection_ros.simulation.bench import Bench
from skin_detection_ros.simulation.scenes import working_scene

FOLDS = cv2.GaussianBlur(np.random.default_rng(1).normal(0, 1, (240, 320)), (0, 0), 5)
CLOTH = np.clip(np.multiply.outer(1 + 0.15 * FOLDS / FOLDS.std(), (90, 120, 130)), 0, 255)
CLOTH = CLOTH.astype(np.uint8)


def covered(window, cover=CLOTH):
    def paint(bgr):
        bgr[window] = cover[window]
        return bgr

    return paint


def turned(degrees=0.0, zoom=1.0, shift=(0, 0)):
    matrix = cv2.getRotationMatrix2D((160, 120), degrees, zoom)
    matrix[:, 2] += shift
    return lambda bgr: cv2.warpAffine(bgr, matrix, (320, 240), borderMode=cv2.BORDER_REFLECT)


def damaged(cut):
    def paint(bgr):
        data = cv2.imencode(".jpg", bgr)[1].tobytes()
        return cv2.imdecode(np.frombuffer(cut(data), np.uint8), cv2.IMREAD_COLOR)

    return paint


def off_color(bgr):
    bgr[150:] = cv2.add(np.roll(bgr[150:], 48, axis=1), (60, 0, 0, 0))
    return bgr


FAULTS = {
    "a cloth": (covered(np.s_[:]), "covered"),
    "a cloth over two thirds": (covered(np.s_[:, :210]), "covered"),
    "a cloth over a corner": (covered(np.s_[:120, :150]), "covered"),
    "tape down one side": (covered(np.s_[:, :45], 0 * CLOTH + 20), "covered"),
    "fog": (lambda bgr: cv2.addWeighted(bgr, 0.35, bgr, 0, 120), "fogged"),
    "a smear": (lambda bgr: cv2.GaussianBlur(bgr, (0, 0), 4), "lens"),
    "a pan": (turned(shift=(25, 0)), "moved"),
    "a small pan": (turned(shift=(9, 0)), "moved"),
    "a tilt": (turned(shift=(0, 12)), "moved"),
    "a roll": (turned(degrees=12), "moved"),
    "a zoom": (turned(zoom=1.25), "capture_reference"),
    "another view": (lambda bgr: Bench([], (320, 240), seed=5).view(0).bgr, "moved"),
    "half a JPEG": (damaged(lambda data: data[: 3 * len(data) // 4] + b"\xff\xd9"), "garbled"),
    "a JPEG out of step": (off_color, "garbled"),
}


@pytest.mark.parametrize("table", [WOOD, STEEL], ids=["wood", "steel"])
@pytest.mark.parametrize(("fault", "word"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_named_for_as_long_as_it_lasts(pipeline, table, fault, word):
    cell = Cell(pipeline, table, rate=10, noise=0.0 if word == "garbled" else 1)
    cell.run(1)
    results = cell.run(6, lambda bgr, depth, t: fault(bgr))
    assert not clear_share(results)
    assert {word in r.sight.reason and r.sight.state != Status.OK for r in results[10:]} == {True}
    assert clear_share(cell.run(0.5)[1:]) == 1


@pytest.mark.parametrize("width", [120, 160, 210])
def test_a_cover_is_found_though_moving_hands_touch_it(pipeline, width):
    bench, states = working_scene((320, 240)), []
    for index in range(45):
        bgr = bench.view(index / 15).bgr
        if index >= 10:
            covered(np.s_[:, :width])(bgr)
        states.append(pipeline.process(bgr, index / 15).sight.state)
    assert set(states[:10]) == {Status.OK} and Status.OK not in states[25:]


def test_a_camera_that_sags_slowly_has_moved(pipeline):
    cell = Cell(pipeline, rate=5)
    results = cell.run(60, lambda bgr, depth, t: turned(shift=(0, t / 4))(bgr))
    assert "moved" in results[-1].sight.reason


def test_capturing_the_reference_makes_the_new_view_the_cell(pipeline):
    with pytest.raises(InputError, match="no good frame"):
        pipeline.capture_reference()
    cell = Cell(pipeline)
    cell.run(0.3)
    cell.table = turned(degrees=30)(WOOD)
    assert not is_clear(cell.run(0.3)[-1])
    pipeline.capture_reference()
    assert clear_share(cell.run(0.3)) == 1
    cell.run(0, lambda bgr, depth, t: 0 * bgr)
    with pytest.raises(InputError, match="no good frame"):
        pipeline.capture_reference()


def test_a_poor_first_frame_is_not_the_reference(pipeline):
    cell = Cell(pipeline, noise=0)
    cell.run(0.2, lambda bgr, depth, t: FAULTS["half a JPEG"][0](bgr))
    assert clear_share(cell.run(0.3)) == 1


def test_a_source_that_loops_has_not_moved(pipeline):
    views = [working_scene((320, 240)).view(index / 10) for index in range(25)]
    for index in range(75):
        result = pipeline.process(views[index % 25].bgr, index % 25 / 10, views[index % 25].depth)
        assert result.sight.state == Status.OK


@pytest.mark.parametrize("is_captured", [False, True])
def test_a_stored_reference_survives_a_restart_and_a_reset(pipeline, tmp_path, is_captured):
    settings = Settings(reference_file=tmp_path / "new folder" / "cell.ref")
    pipeline.configure(settings)
    Cell(pipeline, has_depth=True).run(0.1 if is_captured else 1)
    if is_captured:
        pipeline.capture_reference()
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["cell.ref"]

    cell = Cell(restarted := HandPipeline(settings), has_depth=True)
    assert not clear_share(cell.run(3, lambda bgr, depth, t: arm(bgr, (99, 99))))
    restarted.reset()
    assert not clear_share(cell.run(0.1, lambda bgr, depth, t: disc(depth, (99, 99), 0.6)))
    assert is_clear(cell.run(0.1)[-1])
    assert "shape" in restarted.process(WOOD[:180], 9).sight.reason


@pytest.mark.parametrize(
    "content",
    [b"", b"my notes", (SHIPPED / "gestures.npz").read_bytes()],
    ids=["empty", "text", "a model"],
)
def test_a_file_that_is_no_reference_is_refused_and_kept(pipeline, tmp_path, content):
    (path := tmp_path / "cell.npz").write_bytes(content)
    with pytest.raises(InputError, match=r"reference .* won't load"):
        pipeline.configure(Settings(reference_file=path))
    with pytest.raises(InputError, match="can't be written"):
        pipeline.configure(Settings(reference_file=path / "inside"))
    assert path.read_bytes() == content
