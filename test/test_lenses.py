"""What drivers say of their lenses, and depth as they compress it."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from scenes import one_hand

from skin_detection_ros.errors import InputError
from skin_detection_ros.geometry.camera import Camera
from skin_detection_ros.io.encodings import decode_camera, decode_depth
from skin_detection_ros.result import RangeSource
from skin_detection_ros.settings import Settings

MATRIX = np.array([[286.0, 0, 424], [0, 286, 400], [0, 0, 1]])
FISHEYE = np.array([-0.005, 0.04, -0.038, 0.006])


def info(model, d):
    roi = SimpleNamespace(x_offset=0, y_offset=0, width=0, height=0)
    p = np.c_[MATRIX * [[0.8], [0.8], [1]], np.zeros(3)]
    sizes = {"width": 848, "height": 800, "binning_x": 0, "binning_y": 0, "roi": roi}
    return SimpleNamespace(k=MATRIX.ravel(), p=p.ravel(), d=d, distortion_model=model, **sizes)


@pytest.mark.parametrize("is_fisheye", [True, False])
def test_rays_are_right_out_to_the_rim(is_fisheye):
    angles = np.radians(np.linspace(0, 80 if is_fisheye else 55, 30))
    rays = np.c_[np.outer(np.tan(angles), (0.8, 0.6)), np.ones(30)]
    lens = FISHEYE if is_fisheye else np.array([-0.3, 0.09, 0, 0, 0])
    project = cv2.fisheye.projectPoints if is_fisheye else cv2.projectPoints
    pixels = project(rays[:, None], np.zeros(3), np.zeros(3), MATRIX, lens)[0][:, 0]
    assert Camera(848, 800, MATRIX, lens, is_fisheye).rays(pixels) == pytest.approx(
        rays, rel=2e-3, abs=1e-3
    )


def test_a_hand_past_a_fisheyes_rim_has_no_range(pipeline):
    camera = Camera(640, 480, np.array([[200.0, 0, 40], [0, 200, 240], [0, 0, 1]]), FISHEYE, True)
    assert (
        pipeline.process(one_hand().bgr, 0, None, camera).hands[0].range_source
        == RangeSource.UNKNOWN
    )


@pytest.mark.parametrize(
    ("topic", "focal"),
    [("/a/image_rect_color", 228.8), ("/zed/rgb/rect/image", 228.8), ("/direct/image_raw", 286)],
)
def test_a_rectified_image_is_described_by_p(topic, focal):
    camera = decode_camera(info("plumb_bob", [-0.3, 0.1, 0, 0, 0]), topic)
    assert (camera.matrix[0, 0], camera.distortion.any()) == (pytest.approx(focal), focal == 286)


@pytest.mark.parametrize("d", [[1, 2, 3, 4], [1, 2, 3, 4, 0], [1, 2, 0, 0, 3, 4, 0, 0]])
def test_equidistant_coefficients_as_drivers_pad_them(d):
    assert decode_camera(info("equidistant", d)).distortion.tolist() == [1, 2, 3, 4]


def test_compressed_depth():
    def decoded(kind, levels, *quantization):
        head = bytes(4) + np.array(quantization or (0, 0), "<f4").tobytes()
        png = cv2.imencode(".png", np.array([levels], np.uint16))[1].tobytes()
        return decode_depth(
            SimpleNamespace(format=f"{kind}; compressedDepth png", data=head + png)
        )[0]

    assert decoded("16UC1", [700, 0]) == pytest.approx([0.7, 0])
    assert decoded("32FC1", [19191, 0], 10100, -1009) == pytest.approx([0.5, 0])
    with pytest.raises(InputError, match="png"):
        decode_depth(SimpleNamespace(format="16UC1; compressedDepth rvl", data=bytes(99)))


@pytest.mark.parametrize(
    "zone",
    [
        "0,0 1,0 0,1 1,1",
        "0,0 0.4,0 0.4,1 0,1 0.6,0 1,0 1,1 0.6,1",
        "0,0 0.2,0 0,0.2 0.8,0.8 1,0.8 1,1",
    ],
)
def test_a_zone_that_crosses_itself_or_lacks_its_separator_is_refused(zone):
    with pytest.raises(InputError, match="crosses itself"):
        Settings(workspace=zone)


@pytest.mark.parametrize("zone", ["0,0 1,0 1,1 0,1 0,0", "0,0 0.5,0 0.5,0 1,0 0.5,0.5 1,1 0,1"])
def test_a_closed_or_concave_zone_is_taken(zone):
    assert len(Settings(workspace=zone).polygons("workspace")) == 1
