"""What the pipeline loads and derives from its settings. It does not change from frame to frame."""

import math
from collections.abc import Collection
from functools import cached_property

import numpy as np

from ..color.model import load_model
from ..color.segmenter import ColorSegmenter
from ..detection.detector import Detector
from ..hands.zones import Zones
from ..settings import Settings


class Parts:
    def __init__(
        self, settings: Settings, old: "Parts | None" = None, reload: Collection[str] = ()
    ) -> None:
        """Files that `old` has loaded are not read again, unless `reload` names their setting."""

        def keeps(name: str) -> bool:
            same = old is not None and getattr(old.settings, name) == getattr(settings, name)
            return same and name not in reload

        self.settings = settings
        self.zones = Zones(settings)
        confirm = math.log(settings.confirm_threshold)
        self.levels = min(math.log(settings.pending_threshold), confirm), confirm
        self.skin: np.ndarray = (
            old.skin if old and keeps("color_model") else load_model(settings.color_model).table
        )
        if old and keeps("model_dir") and "detector" in vars(old):
            self.detector = old.detector
        # Load now what the method needs, so that a bad file is refused before it is in use.
        getattr(self, "detector" if settings.method == "guided" else "segmenter")

    @cached_property
    def detector(self) -> Detector:
        return Detector(self.settings.model_dir)

    @cached_property
    def segmenter(self) -> ColorSegmenter:
        return ColorSegmenter(self.skin, *self.levels)
