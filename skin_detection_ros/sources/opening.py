"""From what a user typed to a source."""

from pathlib import Path

from ..errors import InputError
from ..pictures import EXTENSIONS, check_size, pictures_in
from .frames import Source
from .media import open_device, open_pictures, open_video
from .scenes import open_simulated

SIMULATED = "simulated"


def open_source(name: str, size: tuple[int, int] | None = None, topic: str = "") -> Source:
    """A camera's number or device, `simulated`, or the path of a picture, folder, video or bag.

    `size` is for a camera or the simulated bench, and `topic` for a bag.
    """
    path = Path(name).expanduser()
    if size:
        check_size(*size)
    if name == SIMULATED:
        return open_simulated(size or (640, 480))
    if name.isdecimal() and not path.exists():
        return open_device(int(name), size)
    if path.is_char_device():
        return open_device(str(path), size)
    if not name or not path.exists():
        raise InputError(
            f"{name!r} does not exist. Give a picture, folder, video, bag, camera number or "
            f"`{SIMULATED}`."
        )
    if path.suffix.lower() in (".mcap", ".db3") or (path / "metadata.yaml").exists():
        from .bag import open_bag  # rosbags is slow to import

        return open_bag(path, topic)
    if not path.is_dir():
        return open_pictures([path]) if path.suffix.lower() in EXTENSIONS else open_video(path)
    pictures = pictures_in(path / "images" if (path / "images").is_dir() else path)
    if not pictures:
        raise InputError(f"{path} holds no pictures ({', '.join(sorted(EXTENSIONS))}).")
    return open_pictures(pictures)


def is_still(name: str) -> bool:
    """Whether a source is one picture, whose frames are the same without being frozen."""
    path = Path(name).expanduser()
    if name and path.is_dir():
        return len(pictures_in(path)) == 1
    return path.suffix.lower() in EXTENSIONS
