"""Reading and writing image files, and the size limit that every input shares."""

import io
from pathlib import Path

import cv2
import numpy as np

from ..errors import InputError

MAX_PIXELS = 64_000_000
MAX_SIDE = 16_384
HAND, UNSCORED = 255, 128


def check_size(width: int, height: int) -> None:
    if width <= 0 or height <= 0:
        raise InputError(f"The image is empty ({width}x{height}). Check its source.")
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise InputError(
            f"The image is too large ({width}x{height}): the limit is {MAX_PIXELS // 10**6} "
            f"megapixels and {MAX_SIDE} a side. Scale it down."
        )


def checked_picture(bgr: np.ndarray) -> np.ndarray:
    """Validate a caller's image, and return it contiguous and writable, as the kernels need."""
    if not isinstance(bgr, np.ndarray) or bgr.dtype != np.uint8 or bgr.shape[2:] != (3,):
        got = f"{bgr.dtype} of shape {bgr.shape}" if isinstance(bgr, np.ndarray) else type(bgr)
        raise InputError(f"The image must be BGR, uint8 of shape (height, width, 3), not {got}.")
    check_size(bgr.shape[1], bgr.shape[0])
    return bgr if bgr.flags.carray else bgr.copy()


def decode_picture(content: bytes | memoryview, flags: int = 0) -> np.ndarray:
    """The bytes of a JPEG, PNG or the like to 8-bit BGR. `flags` are OpenCV's."""
    from PIL import Image  # a node with a raw camera never needs it

    undecodable = InputError(
        f"The image can't be decoded: its {len(content)} bytes are not a whole image of a known "
        "kind. Check its source. If it is HEIC or AVIF, convert it to JPEG."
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
    from PIL import Image, ImageOps

    try:
        with Image.open(path) as file:
            check_size(*file.size)
            image, lossy = ImageOps.exif_transpose(file), file.format == "JPEG"
    except (OSError, InputError, Image.DecompressionBombError) as error:
        raise InputError(f"The mask {path} can't be read: {error}") from error
    if image.mode in ("L", "I", "F") or image.mode.startswith("I;"):
        level = lowest = np.asarray(image)
    else:
        *colors, alpha = map(np.asarray, image.convert("RGBA").split())
        level, lowest = (pick.reduce(colors) * (alpha > 127) for pick in (np.maximum, np.minimum))
    top, is_gray = level.max(), level == lowest
    if lossy and 0 < top < 64:
        raise InputError(f"The mask {path} is a JPEG of labels, which JPEG garbles. Use PNG.")
    if top == 255 and (level == 1).any() and not ((level > 1) & (level < top)).any():
        raise InputError(
            f"The mask {path} holds both 1 and 255, and either may be the hand. Save the hand as "
            f"{HAND}, and what is not to be scored as {UNSCORED}."
        )
    # Gray that reaches 255 may have soft edges. Anything else is labels, where only 0 is not hand.
    is_soft = lossy or (top >= 255 and is_gray.all())
    mask = (level > top // 2 * is_soft) * np.uint8(HAND)
    if not lossy:
        mask[is_gray & (level == UNSCORED)] = UNSCORED
    return mask


def write_picture(path: Path, picture: np.ndarray) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, picture)[1].tobytes())
