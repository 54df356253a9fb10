"""Model and reference files: versioned .npz archives of plain arrays, with no pickle."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from .files import write_atomically

FORMAT_VERSION = 1
MAX_BYTES = 64 << 20
SHIPPED = Path(__file__).parents[1] / "models"
Arrays = Mapping[str, np.ndarray]
_DAMAGE = (OSError, EOFError, TypeError, ValueError, MemoryError, zipfile.BadZipFile, zlib.error)


def write_archive(path: Path, arrays: Mapping[str, Any]) -> None:
    content = io.BytesIO()
    np.savez_compressed(content, format_version=FORMAT_VERSION, **arrays)
    write_atomically(path, content.getvalue())


@contextmanager
def reading(path: Path, remedy: str, noun: str = "model") -> Iterator[Arrays]:
    """Load a file's arrays. Any missing or bad array, also inside the block, raises InputError."""
    try:
        if not path.is_file():
            raise ValueError(f"there is no such file (the working folder is {Path.cwd()})")
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                raise ValueError(f"it unpacks to more than {MAX_BYTES >> 20} MB")
        with np.load(path, allow_pickle=False) as file:
            arrays = dict(file)
        if (version := int(arrays.pop("format_version"))) != FORMAT_VERSION:
            raise ValueError(
                f"its format is version {version} and this release reads {FORMAT_VERSION}, so it "
                "needs a newer skin_detection_ros"
            )
        yield arrays
    except (KeyError, *_DAMAGE) as error:
        cause = f"it has no array {error}" if isinstance(error, KeyError) else error
        raise InputError(f"The {noun} {path} won't load: {cause}. {remedy}") from error


def named(prefix: str, part: Any) -> dict[str, Any]:
    """The fields of a NamedTuple as arrays."""
    return {f"{prefix}_{name}": value for name, value in part._asdict().items()}


def checked(arrays: Arrays, prefix: str, **shapes: tuple[int | str, ...]) -> list[np.ndarray]:
    """Return the arrays `prefix_name`, checked to be finite and of these shapes.

    A letter in a shape stands for any size, which must be the same wherever it occurs.
    """
    sizes: dict[int | str, int] = {}
    shapes = {f"{prefix}_{name}" if prefix else name: shape for name, shape in shapes.items()}
    found = [arrays[name] for name in shapes]
    for (name, shape), array in zip(shapes.items(), found, strict=True):
        wanted = [
            sizes.setdefault(size, actual) if isinstance(size, str) else size
            for size, actual in zip(shape, array.shape, strict=False)
        ]
        fits = array.ndim == len(shape) and list(array.shape) == wanted and array.size
        if not (fits and np.isfinite(array).all()):
            raise ValueError(f"its array {name} is not finite numbers of shape {shape}")
    return found
