"""What every stage of the pipeline is given for one frame."""

from typing import NamedTuple

import numpy as np

from ..geometry.frame import Frame
from ..models.loading import Models
from ..result import Verdict
from ..scene.timeline import Moment


class Step(NamedTuple):
    frame: Frame  # after any light correction
    thumbnail: np.ndarray  # of `frame`
    raw_thumbnail: np.ndarray  # before the light correction
    moment: Moment
    quality: Verdict  # of the image alone, without the reference
    models: Models
    adapting: bool  # whether colors, the background and the reference may be updated
    may_store: bool  # whether a missing `reference_file` may be written
