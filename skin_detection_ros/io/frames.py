"""What every source gives."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..geometry.frame import Frame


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
    urdf: str = ""  # of the robot whose joints its frames have
    set_speed: Callable[[float], None] | None = None  # of a simulated robot, from 0 to 1
