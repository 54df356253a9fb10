"""What every source gives."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..geometry.camera import Camera


@dataclass(frozen=True)
class Frame:
    bgr: np.ndarray
    stamp: float  # seconds
    name: str  # unique in its source, and fit for a file name
    depth: np.ndarray | None = None  # metres, aligned to `bgr`
    camera: Camera | None = None


@dataclass(frozen=True)
class Source:
    # Each call plays from the start. A frame that can't be read comes as its error, so that one
    # bad frame does not cost the rest.
    play: Callable[[], Iterator[Frame | InputError]]
    rate: float  # frames a second
    length: int | None = None
    files: tuple[Path, ...] = ()
    stills: bool = False  # whether the frames are unrelated pictures
    live: bool = False  # whether it paces itself
