"""The skin and non-skin mixtures together."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..io.archive import Arrays, named
from .mixture import Mixture
from .table import tabulate

_GATE_RATIO = 3.0  # stricter than confirm_threshold, as the patch methods aim at few false pixels


@dataclass(frozen=True)
class ColorModel:
    skin: Mixture
    nonskin: Mixture

    def log_ratio(self, bgr: np.ndarray) -> np.ndarray:
        """Colors (n, 3) to the exact log of skin density over non-skin density (n,)."""
        rgb = bgr[:, ::-1]
        return self.skin.log_density(rgb) - self.nonskin.log_density(rgb)

    @cached_property
    def table(self) -> np.ndarray:
        return tabulate(self.log_ratio)

    @cached_property
    def gate(self) -> np.ndarray:
        """A color table that is 1 for the colors that the patch methods may call skin."""
        return (self.table >= np.log(_GATE_RATIO)).astype(np.uint8)

    def arrays(self) -> Arrays:
        return named("skin", self.skin) | named("nonskin", self.nonskin)
