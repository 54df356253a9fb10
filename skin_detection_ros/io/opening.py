"""Opening a frame source from its name."""

from pathlib import Path

from ..errors import InputError
from ..simulation.scenes import open_simulated, open_simulated_robot
from .frames import Source
from .listing import SIMULATED, SIMULATED_ROBOT, pictures_at
from .media import open_device, open_pictures, open_video
from .pictures import check_size


def open_source(name: str, size: tuple[int, int] | None = None, topic: str = "") -> Source:
    """A camera's number or device, `simulated`, or the path of an image, folder, video or bag.

    `size` is for a camera or the simulated bench, and `topic` for a bag.
    """
    path = Path(name).expanduser()
    if size:
        check_size(*size)
    if name == SIMULATED:
        return open_simulated(size or (640, 480))
    if name == SIMULATED_ROBOT:
        return open_simulated_robot(size or (640, 480))
    if name.isdecimal() and not path.exists():
        return open_device(int(name), size)
    if path.is_char_device():
        return open_device(str(path), size)
    if not name or not path.exists():
        raise InputError(
            f"{name!r} does not exist. Give an image, folder, video, bag, camera number or "
            f"`{SIMULATED}`."
        )
    if path.suffix.lower() in (".mcap", ".db3") or (path / "metadata.yaml").exists():
        from .bag import open_bag  # rosbags is slow to import

        return open_bag(path, topic)
    if pictures := pictures_at(path):
        return open_pictures(pictures)
    if path.is_dir():
        raise InputError(f"{path} holds no images. Give a folder of JPEG or PNG files.")
    return open_video(path)
