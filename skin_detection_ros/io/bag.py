"""MCAP and sqlite3 bags as sources."""

import itertools
import math
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import apsw
from rosbags.highlevel import AnyReader, AnyReaderError
from rosbags.interfaces import Connection
from rosbags.rosbag2 import ReaderError
from rosbags.typesys import Stores, get_typestore

from ..errors import InputError
from ..geometry.frame import Frame
from .encodings import ENCODINGS, decode_camera, decode_color, decode_depth, seconds_of
from .frames import Source
from .joint_history import JointHistory
from .media import DEFAULT_RATE
from .pairing import MAX_WAIT, Arrival, nearest_depth
from .transforms import Transforms

_IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_JOINTS, _TRANSFORMS = "sensor_msgs/msg/JointState", "tf2_msgs/msg/TFMessage"
_LOOK_AHEAD = 0.03  # seconds for which a frame waits for the joint states and transforms after it


def open_bag(path: Path, topic: str) -> Source:
    """`topic` may be empty if the bag has one color topic. The other topics follow from it."""
    with _reading(path) as bag:
        topic = _color_topic(bag, path, topic)
        images = [c for c in bag.connections if c.topic == topic]
        times = [at for _, at, _ in itertools.islice(bag.messages(images), 30)]
        length, depth_topic, urdf = (
            bag.topics[topic].msgcount,
            _depth_topic(bag, images[0]),
            _urdf(bag),
        )
    info_topic = topic.removesuffix("/compressed").rpartition("/")[0] + "/camera_info"

    def play() -> Iterator[Frame | InputError]:
        recording = _Recording(path, topic, depth_topic, info_topic)
        with _reading(path) as bag:
            topics, kinds = (topic, depth_topic, info_topic), (_JOINTS, _TRANSFORMS)
            wanted = [c for c in bag.connections if c.topic in topics or c.msgtype in kinds]
            for connection, nanoseconds, raw in bag.messages(wanted):
                yield from recording.ready(nanoseconds / 1e9)
                recording.add(
                    connection, bag.deserialize(raw, connection.msgtype), nanoseconds / 1e9
                )
        yield from recording.ready(math.inf)

    seconds = (times[-1] - times[0]) / 1e9
    return Source(
        play, (len(times) - 1) / seconds if seconds else DEFAULT_RATE, length, (path,), urdf=urdf
    )


class _Recording:
    """Puts a bag's messages together into frames, as the node does with live ones."""

    def __init__(self, path: Path, topic: str, depth_topic: str, info_topic: str) -> None:
        self._path, self._topic, self._depth_topic, self._info_topic = (
            path,
            topic,
            depth_topic,
            info_topic,
        )
        self._joints, self._transforms, self._count = JointHistory(), Transforms(), 0
        self._images: deque[tuple[Any, float]] = deque()
        self._depths: deque[Arrival] = deque(maxlen=16)
        self._info: Any = None

    def add(self, connection: Connection, message: Any, received: float) -> None:
        if connection.topic == self._topic:
            self._images.append((message, received))
        elif connection.topic == self._depth_topic:
            self._depths.append(Arrival(seconds_of(message.header), message, received))
        elif connection.topic == self._info_topic:
            self._info = message
        elif connection.msgtype == _JOINTS:
            self._joints.add(seconds_of(message.header), message.name, message.position)
        else:
            self._transforms.add(message, connection.topic.endswith("static"))

    def ready(self, now: float) -> Iterator[Frame | InputError]:
        while self._images and now - self._images[0][1] > (
            MAX_WAIT if self._depth_topic else _LOOK_AHEAD
        ):
            self._count += 1
            try:
                yield self._frame(*self._images.popleft())
            except InputError as error:
                yield InputError(f"{self._path}, {self._topic}, frame {self._count}: {error}")

    def _frame(self, image: Any, received: float) -> Frame:
        stamp, bgr = seconds_of(image.header), decode_color(image)
        camera = decode_camera(self._info, self._topic) if self._info else None
        if camera:
            camera.check_size(bgr.shape)
        depth = nearest_depth(self._depths, stamp)
        metres = None if depth is None else decode_depth(depth)
        return Frame(
            bgr,
            stamp or received,
            f"{self._path.stem}_{self._count - 1:06d}",
            metres if metres is not None and metres.shape == bgr.shape[:2] else None,
            camera,
            self._joints.at(stamp),
            pose_in=partial(self._transforms.pose, image.header.frame_id, stamp),
            received=received,
        )


def _first(bag: AnyReader, connection: Connection) -> Any:
    return bag.deserialize(next(iter(bag.messages([connection])))[2], connection.msgtype)


def _urdf(bag: AnyReader) -> str:
    found = [c for c in bag.connections if c.topic.endswith("/robot_description") and c.msgcount]
    return str(_first(bag, found[0]).data) if found else ""


def _depth_topic(bag: AnyReader, color: Connection) -> str:
    """The depth topic with the same frame_id as the color topic, or ""."""
    frame = _first(bag, color).header.frame_id
    for connection in sorted(bag.connections, key=lambda c: ("depth" not in c.topic, c.topic)):
        if connection.msgtype in _IMAGES and connection.msgcount:
            first = _first(bag, connection)
            kind = first.format if hasattr(first, "format") else first.encoding
            is_depth = "compressedDepth" in kind or kind in ("16UC1", "32FC1")
            if (
                is_depth
                and first.header.frame_id in (frame, "")
                and "confidence" not in connection.topic
            ):
                return str(connection.topic)
    return ""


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
    first = _first(bag, connection)
    if hasattr(first, "format"):
        return not any(word in first.format for word in ("Depth", "mono", "C1"))
    return first.encoding.lower() in ENCODINGS
