import io
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from PIL import Image

from skin_detection_ros.errors import InputError
from skin_detection_ros.io.encodings import (
    ENCODINGS,
    decode_camera,
    decode_color,
    decode_depth,
)

COLOR = (60, 130, 210)


def message(encoding, width, height, step, data, big=False):
    fields = {"width": width, "height": height, "step": step, "is_bigendian": big}
    return SimpleNamespace(encoding=encoding, data=bytearray(data), **fields)


def encode(bgr, encoding, padding, big):
    """A naive encoder, from the definitions in sensor_msgs."""
    height, width = bgr.shape[:2]
    b, g, r = bgr.astype(float).transpose(2, 0, 1)
    planes = {"b": b, "g": g, "r": r, "a": 0 * b + 77}
    y = 16 + 0.257 * r + 0.504 * g + 0.098 * b
    u, v = 128 - 0.148 * r - 0.291 * g + 0.439 * b, 128 + 0.439 * r - 0.368 * g - 0.071 * b
    if encoding.startswith("nv"):
        every = 1 if encoding == "nv24" else 2
        rows = [y, np.dstack([v, u] if encoding == "nv21" else [u, v])[::every, ::every]]
    elif "y" in encoding and "bayer" not in encoding:
        chroma = np.where(np.arange(width) % 2, v, u)
        rows = [np.dstack([chroma, y] if encoding in ("yuv422", "uyvy") else [y, chroma])]
    elif encoding.startswith("bayer"):
        rows = [np.zeros((height, width))]
        for (row, column), name in zip(np.ndindex(2, 2), encoding[6:10], strict=True):
            rows[0][row::2, column::2] = planes[name][row::2, column::2]
    else:
        rows = [np.dstack([planes[name] for name in encoding.rstrip("816")])]
    wide, data = encoding.endswith("16"), []
    for plane in rows:
        samples = (np.rint(plane) * 256 + 3 if wide else np.rint(plane)).reshape(len(plane), -1)
        extra = 2 * padding if encoding == "nv24" and plane is not y else padding
        data += [
            row.astype("><"[not big] + "u" + "12"[wide]).tobytes() + b"\xff" * extra
            for row in samples
        ]
    return message(encoding, width, height, len(data[0]), b"".join(data), big)


@pytest.mark.parametrize(("padding", "big"), [(0, False), (7, False), (32, True)])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_encoding_gives_the_picture(encoding, padding, big):
    bgr = (np.indices((12, 16)).sum(axis=0)[..., None] + COLOR).astype(np.uint8)
    bgr[:, :, 0] += np.arange(16, dtype=np.uint8)
    decoded = decode_color(encode(bgr, encoding, padding, big))
    assert decoded.dtype == np.uint8
    np.testing.assert_allclose(
        decoded, bgr.astype(int), atol=4 if "y" in encoding or "nv" in encoding else 0
    )


@settings(max_examples=2000)
@given(
    st.sampled_from([*ENCODINGS, "mono8", "", "32FC1", "jpeg"]),
    *[st.integers(0, 12) | st.sampled_from([2**15, 2**32 - 1])] * 2,
    st.integers(0, 100) | st.just(2**32 - 1),
    st.integers(0, 1500),
    st.booleans(),
)
def test_any_fields_give_a_right_picture_or_a_clear_refusal(
    encoding, width, height, step, length, big
):
    assume((width, height) != (1, 1))  # which Humble's OpenCV 4.5.4 can't convert
    try:
        bgr = decode_color(message(encoding, width, height, step, b"\x80" * length, big))
    except InputError as error:
        assert any(word in str(error) for word in ("empty", "large", "short", "needs", "encoding"))
    else:
        assert bgr.shape == (height, width, 3)
        np.testing.assert_allclose(bgr, 129, atol=2)  # 0x80 is mid gray in every encoding


@given(
    st.sampled_from(ENCODINGS),
    st.integers(2, 9),
    st.integers(2, 9),
    st.integers(0, 9),
    st.booleans(),
)
def test_any_whole_image_is_decoded_and_any_cut_one_refused(encoding, width, height, padding, big):
    image = encode(np.full((2 * height, 2 * width, 3), COLOR), encoding, padding, big)
    np.testing.assert_allclose(
        decode_color(image), np.full((2 * height, 2 * width, 3), COLOR), atol=2
    )
    del image.data[-2 * padding - 1 :]
    with pytest.raises(InputError, match="short"):
        decode_color(image)


@pytest.mark.parametrize("name", ["jpeg", "jpg", "", "rgb8; jpeg compressed bgr8", "png"])
def test_compressed_images_are_never_channel_swapped(name):
    data = cv2.imencode(".png" if name == "png" else ".jpg", np.full((16, 16, 3), COLOR, np.uint8))[
        1
    ]
    bgr = decode_color(SimpleNamespace(format=name, data=data.tobytes()))
    np.testing.assert_allclose(bgr[8, 8], COLOR, atol=3)


def test_bad_compressed_images_name_the_cause():
    bomb, noise = io.BytesIO(), np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)
    Image.new("1", (20000, 20000)).save(bomb, "png")
    jpeg, mono = (cv2.imencode(".jpg", pixels)[1].tobytes() for pixels in (noise, noise[..., 0]))
    causes = {
        b"": "decoded",
        b"text": "decoded",
        jpeg[:2000]: "decoded",
        mono: "mono",
        bomb.getvalue(): "large",
    }
    for data, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            decode_color(SimpleNamespace(format="jpeg", data=data))


@pytest.mark.parametrize(
    ("encoding", "values"),
    [("16UC1", np.array([700, 0], ">u2")), ("32FC1", np.array([0.7, 0], ">f4"))],
)
def test_depth_is_in_metres(encoding, values):
    depth = decode_depth(message(encoding, 2, 1, values.nbytes, values.tobytes(), big=True))
    np.testing.assert_allclose(depth, [[0.7, 0]], rtol=1e-6)


def test_camera_info_honors_binning_and_roi():
    roi = SimpleNamespace(x_offset=100, y_offset=40, width=400, height=200)
    info = SimpleNamespace(width=640, height=480, binning_x=2, binning_y=2, roi=roi, d=[])
    info.k, info.distortion_model = [500, 0, 320, 0, 500, 240, 0, 0, 1], ""
    camera = decode_camera(info)
    assert (camera.width, camera.height) == (200, 100)
    np.testing.assert_allclose(camera.rays(np.array([[135, 100]])), [[0.1, 0, 1]], atol=1e-9)
    info.k[0] = 0
    assert decode_camera(info) is None
