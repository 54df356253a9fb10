"""Cameras, videos and images as sources."""

import contextlib
import itertools
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from ..errors import InputError
from ..geometry.frame import Frame
from .frames import Source
from .hdr import PQ, pq_to_srgb
from .pictures import check_size, read_picture

DEFAULT_RATE = 30.0


def open_pictures(paths: list[Path]) -> Source:
    stems = Counter(path.stem.casefold() for path in paths)
    names = {path.name.casefold() for path in paths}

    def play() -> Iterator[Frame | InputError]:
        for index, path in enumerate(paths):
            collides = stems[path.stem.casefold()] > 1 or path.stem.casefold() in names
            try:
                bgr = read_picture(path)
            except InputError as error:
                yield error
            else:
                yield Frame(bgr, index / DEFAULT_RATE, path.name if collides else path.stem)

    return Source(play, DEFAULT_RATE, len(paths), tuple(paths), stills=True)


def open_video(path: Path) -> Source:
    probe = cv2.VideoCapture(str(path.resolve()))
    # FFmpeg would play a text file.
    is_text = probe.get(cv2.CAP_PROP_FOURCC) == cv2.VideoWriter_fourcc(*"ansi")
    if is_text or not probe.grab():
        raise InputError(
            f"{path} is no image or video that OpenCV can read. If it is a video that was cut "
            "off, repair it, or convert it to MP4."
        )
    check_size(int(probe.get(cv2.CAP_PROP_FRAME_WIDTH)), int(probe.get(cv2.CAP_PROP_FRAME_HEIGHT)))
    rate, length = _rate(probe), max(int(probe.get(cv2.CAP_PROP_FRAME_COUNT)), 0)

    def play() -> Iterator[Frame | InputError]:
        count, stamp = 0, -1 / rate
        for bgr, own in _decoded(path):  # the frame rate may vary
            stamp = own if own > stamp else stamp + 1 / rate
            yield Frame(bgr, stamp, f"{path.stem}_{count:06d}")
            count += 1
        # Some containers only estimate their length, from that of the sound.
        least = length - 1 - min(0.1 * length, rate)
        if stamp * rate + 1 < least and _packets(path) < least:
            yield InputError(
                f"{path} ends after {count} frames, and its header promises {length}. It seems to "
                "be cut off: copy it again. If it is whole, convert it to MP4."
            )

    return Source(play, rate, length or None, (path,))


def _decoded(path: Path) -> Iterator[tuple[np.ndarray, float]]:
    """Yield each upright frame and its time. PyAV is used as OpenCV 5 overexposes HDR video."""
    import av

    with contextlib.suppress(av.FFmpegError), av.open(str(path.resolve())) as file:
        video = file.streams.video[0]
        start = float((video.start_time or 0) * (video.time_base or 0))
        for packet in file.demux(video):
            with contextlib.suppress(av.InvalidDataError):  # one damaged frame is not the end
                for frame in packet.decode():
                    bgr = frame.to_ndarray(format="bgr24")
                    if video.codec_context.color_trc == PQ:
                        bgr = pq_to_srgb(bgr)
                    bgr = np.rot90(bgr, round(frame.rotation / 90))
                    yield np.ascontiguousarray(bgr), (frame.time or 0.0) - start


def _packets(path: Path) -> int:
    """Count the packets in a file, including those that a trimmed video hides."""
    video = cv2.VideoCapture(str(path.resolve()))
    video.set(cv2.CAP_PROP_FORMAT, -1)  # do not decode
    return sum(iter(video.grab, False))


def open_device(device: int | str, size: tuple[int, int] | None) -> Source:
    capture = cv2.VideoCapture(device)
    if not capture.isOpened():
        raise InputError(f"Camera {device} can't be opened: it is missing, busy or not permitted.")
    if size:
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, size[0])
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, size[1])
    capture.set(cv2.CAP_PROP_BUFFERSIZE, 1)

    def play() -> Iterator[Frame | InputError]:
        start = time.monotonic()
        for index in itertools.count():
            works, bgr = capture.read()
            if not works:
                raise InputError(f"Camera {device} stopped giving frames. Check its cable.")
            yield Frame(bgr, time.monotonic() - start, f"camera_{index:06d}")

    return Source(play, _rate(capture), live=True)


def _rate(capture: cv2.VideoCapture) -> float:
    rate = capture.get(cv2.CAP_PROP_FPS)
    return rate if 0 < rate <= 1000 else DEFAULT_RATE
