"""One picture, and all that was measured with it."""

from dataclasses import dataclass

import numpy as np

from .camera import Camera


@dataclass(frozen=True)
class Frame:
    bgr: np.ndarray
    stamp: float  # seconds
    name: str = ""  # unique in its source, and fit for a file name
    depth: np.ndarray | None = None  # metres, aligned to `bgr`
    camera: Camera | None = None
