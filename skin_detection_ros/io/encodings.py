"""The fields of sensor_msgs images to arrays, from a live topic or from a bag."""

import re
from typing import Any, NamedTuple

import cv2
import numpy as np

from ..errors import InputError
from ..geometry.camera import Camera
from .pictures import check_size, decode_picture


class _Layout(NamedTuple):
    channels: int
    sample: str  # a NumPy type
    to_bgr: int | None


_BAYER = {  # ROS names the first two rows; OpenCV names the pattern one pixel in
    "rggb": cv2.COLOR_BayerBG2BGR,
    "bggr": cv2.COLOR_BayerRG2BGR,
    "gbrg": cv2.COLOR_BayerGR2BGR,
    "grbg": cv2.COLOR_BayerGB2BGR,
}
_PLAIN = {
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    **{f"bayer_{pattern}": (1, code) for pattern, code in _BAYER.items()},
}
_PACKED = {
    **{
        f"{name}{bits}": _Layout(channels, f"u{bits // 8}", code)
        for name, (channels, code) in _PLAIN.items()
        for bits in (8, 16)
    },
    **dict.fromkeys(("yuv422", "uyvy"), _Layout(2, "u1", cv2.COLOR_YUV2BGR_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), _Layout(2, "u1", cv2.COLOR_YUV2BGR_YUY2)),
}
_SEMI_PLANAR = {"nv12": cv2.COLOR_YUV2BGR_NV12, "nv21": cv2.COLOR_YUV2BGR_NV21}
ENCODINGS = (*_PACKED, *_SEMI_PLANAR, "nv24")
# BT.601 in studio range, as OpenCV uses for the other YUV encodings. Columns: Y, U, V, 1.
_NV24_TO_BGR = np.array([[1.164, 2.018, 0.0], [1.164, -0.391, -0.813], [1.164, 0.0, 1.596]])
_NV24_TO_BGR = np.column_stack([_NV24_TO_BGR, -_NV24_TO_BGR @ (16, 128, 128)])
_DEPTH = {"16UC1": ("u2", 0.001), "mono16": ("u2", 0.001), "32FC1": ("f4", 1.0)}


def seconds_of(header: Any) -> float:
    return float(header.stamp.sec + header.stamp.nanosec / 1e9)


def decode_color(message: Any) -> np.ndarray:
    """An Image or CompressedImage to 8-bit BGR."""
    if hasattr(message, "format"):
        # `format` names the encoding before compression, which says nothing about the bytes.
        return decode_picture(memoryview(message.data), cv2.IMREAD_IGNORE_ORIENTATION)
    encoding, width, height = message.encoding.lower(), message.width, message.height
    check_size(width, height)
    if encoding not in ENCODINGS:
        is_mono = encoding.startswith("mono") or encoding.endswith("c1")
        raise InputError(
            f"The encoding {message.encoding!r} is "
            f"{'mono, and skin is found by color' if is_mono else 'not supported'}. "
            f"Set the camera to one of: {', '.join(ENCODINGS)}."
        )
    if encoding == "nv24":
        luma = _samples(message, (height, width, 1), "u1", message.step)
        chroma = _samples(
            message, (height, width, 2), "u1", 2 * message.step, height * message.step
        )
        return cv2.transform(cv2.merge([luma, chroma]), _NV24_TO_BGR)
    if encoding in _SEMI_PLANAR:
        _require(message, width % 2 == height % 2 == 0, "an even width and height")
        planes = _samples(message, (height * 3 // 2, width, 1), "u1", message.step)
        return cv2.cvtColor(planes, _SEMI_PLANAR[encoding])
    layout = _PACKED[encoding]
    _require(message, layout.channels != 2 or width % 2 == 0, "an even width")
    _require(message, layout.channels != 1 or min(width, height) > 2, "3x3 pixels or more")
    pixels = _samples(message, (height, width, layout.channels), layout.sample, message.step)
    if layout.sample == "u2":
        pixels = (pixels >> 8).astype(np.uint8)
    return pixels if layout.to_bgr is None else cv2.cvtColor(pixels, layout.to_bgr)


def decode_depth(message: Any) -> np.ndarray:
    """A depth image to metres (h, w). Holes stay as they came: 0, NaN or infinite."""
    if hasattr(message, "format"):
        return _decompress_depth(message)
    check_size(message.width, message.height)
    if message.encoding not in _DEPTH:
        raise InputError(f"Depth is encoded as {message.encoding!r}. Send 16UC1 or 32FC1.")
    sample, metres = _DEPTH[message.encoding]
    depth = _samples(message, (message.height, message.width, 1), sample, message.step)[..., 0]
    if metres == 1:  # usually needs no copy
        return np.require(depth, np.float32, ["C", "W"])
    return np.multiply(depth, metres, dtype=np.float32)


def _decompress_depth(message: Any) -> np.ndarray:
    """Decode compressedDepth: a 12-byte header, then a PNG of millimetres or of disparity."""
    data = np.frombuffer(memoryview(message.data), np.uint8)
    levels = cv2.imdecode(data[12:], cv2.IMREAD_UNCHANGED) if len(data) > 12 else None
    if levels is None or levels.dtype != np.uint16 or levels.ndim != 2:
        raise InputError(
            f"The compressed depth ({message.format!r}) is no 16-bit PNG. Set the driver's "
            "compressedDepth format to png."
        )
    if not message.format.startswith("32FC1"):
        return levels * np.float32(0.001)
    gain, offset = data[4:12].view("<f4")
    return np.where(levels, gain / np.maximum(levels - offset, np.float32(1e-6)), np.float32(0))


def decode_camera(info: Any, image_topic: str = "") -> Camera | None:
    """A CameraInfo, with its binning and ROI applied. None if it is uncalibrated.

    An image whose topic has `rect` as a word, as in image_rect_color, is described by P alone.
    """
    matrix, distortion = np.array(info.k, float).reshape(3, 3), np.array(info.d, float)
    if matrix[0, 0] == 0:
        return None
    fisheye = info.distortion_model == "equidistant"
    if re.search(r"(^|[/_])rect(ified)?($|[/_])", image_topic):
        projection = np.array(info.p, float).reshape(3, 4)[:, :3]
        matrix, distortion, fisheye = projection if projection[0, 0] else matrix, np.zeros(5), False
    if fisheye and len(distortion) > 4:  # Orbbec keeps the order of rational_polynomial
        is_padded = not distortion[4:].any()
        if is_padded or (len(distortion) == 8 and not distortion[[2, 3, 6, 7]].any()):
            distortion = distortion[:4] if is_padded else distortion[[0, 1, 4, 5]]
    known = info.distortion_model in ("plumb_bob", "rational_polynomial", "")
    if not distortion.any() and not fisheye:
        distortion = np.zeros(5)
    elif len(distortion) not in ((4,) if fisheye else (4, 5, 8, 12, 14) if known else ()):
        raise InputError(
            f"CameraInfo has {len(distortion)} coefficients of {info.distortion_model!r}. "
            "Give 5 of plumb_bob, 8 of rational_polynomial, or 4 of equidistant."
        )
    if not np.isfinite([*matrix.flat, *distortion]).all() or min(matrix[0, 0], matrix[1, 1]) <= 0:
        raise InputError("CameraInfo's k or d is not valid. Calibrate the camera again.")
    binning = np.maximum([info.binning_x, info.binning_y], 1)
    matrix[:2, 2] -= info.roi.x_offset, info.roi.y_offset
    matrix[:2] /= binning[:, None]
    width, height = (info.roi.width or info.width, info.roi.height or info.height) // binning
    return Camera(int(width), int(height), matrix, distortion, fisheye)


def _require(message: Any, holds: bool, need: str) -> None:
    if not holds:
        size = f"{message.width}x{message.height}"
        raise InputError(f"{message.encoding} needs {need}, not {size}. Change the camera's size.")


def _samples(
    message: Any, shape: tuple[int, int, int], sample: str, step: int, offset: int = 0
) -> np.ndarray:
    """A view of rows that lie `step` bytes apart."""
    dtype = np.dtype((">" if message.is_bigendian else "<") + sample)
    rows, columns, channels = shape
    row_bytes = columns * channels * dtype.itemsize
    needed = offset + step * (rows - 1) + row_bytes
    if step < row_bytes or len(message.data) < needed:
        raise InputError(
            f"The image is short: {message.width}x{message.height} {message.encoding} needs rows "
            f"of {row_bytes} bytes and {max(needed, offset + rows * row_bytes)} in all, but its "
            f"step is {step} and its data has {len(message.data)}. Check the camera's driver."
        )
    strides = (step, channels * dtype.itemsize, dtype.itemsize)
    return np.ndarray(shape, dtype, message.data, offset, strides)
