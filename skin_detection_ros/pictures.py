"""Reading and writing picture files, and the size limit that every input shares."""

import io
from pathlib import Path

import cv2
import numpy as np

from .errors import InputError

MAX_PIXELS = 64_000_000
MAX_SIDE = 16_384
EXTENSIONS = {".bmp", ".jpeg", ".jpg", ".png", ".ppm", ".tif", ".tiff", ".webp"}
HAND, UNSCORED = 255, 128


def check_size(width: int, height: int) -> None:
    if width <= 0 or height <= 0:
        raise InputError(f"The image is empty ({width}x{height}). Check its source.")
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise InputError(
            f"The image is too large ({width}x{height}): the limit is {MAX_PIXELS // 10**6} "
            f"megapixels and {MAX_SIDE} a side. Scale it down."
        )


def decode_picture(content: bytes | memoryview, flags: int = 0) -> np.ndarray:
    """The bytes of a JPEG, PNG or the like to 8-bit BGR. `flags` are OpenCV's."""
    from PIL import Image  # a node with a raw camera never needs it

    undecodable = InputError(
        f"The image can't be decoded: its {len(content)} bytes are not a whole JPEG, PNG or other "
        "picture. Check its source."
    )
    try:
        # Pillow reads the header alone, so a decompression bomb is refused before it is unpacked.
        header = Image.open(stream := io.BytesIO(content))
    except Image.DecompressionBombError as error:
        raise InputError("The image is too large to decode. Scale it down.") from error
    except (OSError, ValueError) as error:
        raise undecodable from error
    check_size(*header.size)
    # OpenCV 4 paints the missing part of a cut-off JPEG gray, which would hide a hand.
    if header.format in ("JPEG", "MPO") and b"\xff\xd9" not in stream.read():
        raise undecodable
    bgr = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_ANYCOLOR | flags)
    if bgr is None:
        raise undecodable
    if bgr.ndim == 2:
        raise InputError("The image is mono, and skin is found by color. Use a color image.")
    return bgr


def read_picture(path: Path) -> np.ndarray:
    """8-bit BGR, turned upright as its EXIF tag says."""
    try:
        return decode_picture(path.read_bytes())
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def read_mask(path: Path) -> np.ndarray:
    """HAND, UNSCORED or 0 for each pixel of a mask saved as gray, 0/1, palette or color."""
    from PIL import Image

    try:
        with Image.open(path) as image:
            check_size(*image.size)
            is_plain = image.mode in ("L", "I", "F") or image.mode.startswith("I;")
            values = np.asarray(image if is_plain else image.convert("RGBA"))
            lossy = image.format == "JPEG"
    except (OSError, InputError, Image.DecompressionBombError) as error:
        raise InputError(f"The mask {path} can't be read: {error}") from error
    channels = values[..., None] if is_plain else values[..., :3] * (values[..., 3:] > 127)
    level = channels.max(axis=2)
    if lossy:
        return np.where(level > 127, HAND, 0).astype(np.uint8)
    # Gray that reaches 255 may have soft edges. Anything else is labels, where only 0 is not hand.
    is_soft = level.max() >= 255 and (channels == channels[..., :1]).all()
    mask = np.where(level > level.max() / 2 * is_soft, HAND, 0).astype(np.uint8)
    mask[(channels == UNSCORED).all(axis=2)] = UNSCORED
    return mask


def write_picture(path: Path, picture: np.ndarray) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, picture)[1].tobytes())


def pictures_in(folder: Path) -> list[Path]:
    """A folder's pictures by name, without hidden and stray files."""
    return sorted(
        path
        for path in folder.iterdir()
        if path.suffix.lower() in EXTENSIONS and not path.name.startswith(".") and path.is_file()
    )
