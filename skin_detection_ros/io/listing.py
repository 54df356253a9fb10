"""Which files are images. The launch file uses this from ROS's own Python, outside any venv."""

from pathlib import Path

# HEIC can't be read. It is listed so that such photos cause an error and are not skipped.
EXTENSIONS = {
    *(".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".ppm", ".tif", ".tiff", ".webp"),
    *(".avif", ".heic", ".heif"),
}
SIMULATED, SIMULATED_ROBOT = "simulated", "simulated_robot"
SIMULATED_CAMERA_POSE = "0.48 0 1.3 1 0 0 0"  # in the simulated robot's base


def pictures_in(folder: Path) -> list[Path]:
    """A folder's images by name, without hidden and stray files."""
    return sorted(
        path
        for path in folder.iterdir()
        if path.suffix.lower() in EXTENSIONS and not path.name.startswith(".") and path.is_file()
    )


def pictures_at(path: Path) -> list[Path]:
    """The images of a folder or of a labelled set, or the one that the path names."""
    if path.is_dir():
        return pictures_in(path / "images" if (path / "images").is_dir() else path)
    return [path] if path.suffix.lower() in EXTENSIONS else []


def is_still(source: str) -> bool:
    """Whether a source is a single image, whose repeated frames are not a frozen camera."""
    return bool(source) and len(pictures_at(Path(source).expanduser())) == 1


def settings_for(source: str) -> dict[str, object]:
    """What hand_segmentation must be told about one of camera_node's sources."""
    if source == SIMULATED_ROBOT:
        return {"camera_pose": SIMULATED_CAMERA_POSE}
    if is_still(source):
        return {"freeze_timeout": 0.0}
    is_album = bool(source) and bool(pictures_at(Path(source).expanduser()))
    return {"fixed_camera": False} if is_album else {}
