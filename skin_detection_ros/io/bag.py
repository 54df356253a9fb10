"""MCAP and sqlite3 bags as sources."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import apsw
from rosbags.highlevel import AnyReader, AnyReaderError
from rosbags.interfaces import Connection
from rosbags.rosbag2 import ReaderError
from rosbags.typesys import Stores, get_typestore

from ..errors import InputError
from ..geometry.frame import Frame
from .encodings import ENCODINGS, decode_camera, decode_color
from .frames import Source
from .media import DEFAULT_RATE

_IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")


def open_bag(path: Path, topic: str) -> Source:
    """`topic` may be empty if the bag has one color topic. CameraInfo is taken from beside it."""
    with _reading(path) as bag:
        topic = _color_topic(bag, path, topic)
        length, seconds = bag.topics[topic].msgcount, bag.duration / 1e9
    info_topic = topic.removesuffix("/compressed").rpartition("/")[0] + "/camera_info"

    def play() -> Iterator[Frame | InputError]:
        camera, index = None, 0
        with _reading(path) as bag:
            wanted = [c for c in bag.connections if c.topic in (topic, info_topic)]
            for connection, nanoseconds, raw in bag.messages(wanted):
                message: Any = bag.deserialize(raw, connection.msgtype)
                try:
                    if connection.topic == info_topic:
                        camera = decode_camera(message)
                        continue
                    name, index = f"{path.stem}_{index:06d}", index + 1
                    stamp = message.header.stamp.sec + message.header.stamp.nanosec / 1e9
                    yield Frame(
                        decode_color(message), stamp or nanoseconds / 1e9, name, None, camera
                    )
                except InputError as error:
                    yield InputError(f"{path}, {connection.topic}, frame {index}: {error}")

    rate = (length - 1) / seconds if length > 1 and seconds > 0 else DEFAULT_RATE
    return Source(play, rate, length, (path,))


@contextmanager
def _reading(path: Path) -> Iterator[AnyReader]:
    try:
        # Bags from Humble hold no message definitions.
        with AnyReader([path], default_typestore=get_typestore(Stores.ROS2_HUMBLE)) as bag:
            yield bag
    except (AnyReaderError, ReaderError, apsw.Error) as error:
        raise InputError(
            f"The bag {path} can't be read: {error} Try `ros2 bag reindex`."
        ) from error


def _color_topic(bag: AnyReader, path: Path, wanted: str) -> str:
    images = [c for c in bag.connections if c.msgtype in _IMAGES and c.msgcount]
    if wanted:
        topics = {c.topic for c in images if c.topic.lstrip("/") == wanted.lstrip("/")}
    else:
        topics = {c.topic for c in images if _is_color(bag, c)}
        topics -= {f"{topic}/compressed" for topic in topics}
    if len(topics) != 1:
        listed = ", ".join(sorted({c.topic for c in images})) or "none"
        raise InputError(
            f"The bag {path} has {len(topics)} color topics{f' named {wanted}' if wanted else ''}. "
            f"Pick one with --topic, or with `topic` for camera_node. Its image topics: {listed}."
        )
    return topics.pop()


def _is_color(bag: AnyReader, connection: Connection) -> bool:
    first: Any = bag.deserialize(next(iter(bag.messages([connection])))[2], connection.msgtype)
    if hasattr(first, "format"):
        return not any(word in first.format for word in ("Depth", "mono", "C1"))
    return first.encoding.lower() in ENCODINGS
