"""The image of the empty cell, in color and in depth, and its file."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from ...errors import InputError
from ...io.archive import checked, reading, write_archive
from ...io.files import can_write


@dataclass
class Reference:
    """All are float32."""

    color: np.ndarray  # (h, w, 3), smoothed
    known: np.ndarray  # (h, w): 0 where the robot has hidden the cell so far, otherwise 1
    depth: np.ndarray  # (h, w), metres; 0 where unknown
    spread: np.ndarray  # (h, w): the depth's mean deviation

    @staticmethod
    def of(color: np.ndarray) -> "Reference":
        depth, spread = np.zeros((2, *color.shape[:2]), np.float32)
        return Reference(color.copy(), np.ones_like(depth), depth, spread)

    def copy(self) -> "Reference":
        return Reference(*(getattr(self, spec.name).copy() for spec in fields(self)))

    def store(self, path: str) -> None:
        try:
            arrays = {f"reference_{name}": array for name, array in vars(self).items()}
            write_archive(Path(path).expanduser(), arrays)
        except OSError as error:
            raise InputError(
                f"The reference can't be stored: {error}. Give reference_file another path."
            ) from error


def load_reference(name: str) -> Reference | None:
    """None if the file does not exist. An invalid file raises, so that it is never overwritten."""
    path = Path(name).expanduser()
    if name and not path.exists() and not can_write(path.parent):
        raise InputError(f"{path.parent} can't be written. Give reference_file another path.")
    if not name or not path.exists():
        return None
    plane = ("h", "w")
    with reading(path, "Delete it, or give reference_file a new path.", "reference") as arrays:
        shapes = {"color": (*plane, 3), "known": plane, "depth": plane, "spread": plane}
        return Reference(*(a.astype(np.float32) for a in checked(arrays, "reference", **shapes)))
