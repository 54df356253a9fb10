"""The interface of a frame source: a camera, video, bag, folder or simulation."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..geometry.frame import Frame


@dataclass(frozen=True)
class Source:
    # Each call plays from the start. An unreadable frame is yielded as an InputError, so that
    # the remaining frames are still read.
    play: Callable[[], Iterator[Frame | InputError]]
    rate: float  # frames per second
    length: int | None = None
    files: tuple[Path, ...] = ()
    stills: bool = False  # whether the frames are unrelated images
    live: bool = False  # whether frames arrive in real time
    urdf: str = ""  # the URDF that the frames' joints belong to
    set_speed: Callable[[float], None] | None = None  # of a simulated robot, from 0 to 1
