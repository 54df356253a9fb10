"""From labelled pixels to a color model and its ROC."""

import numpy as np

from ..color import mixture
from ..color.model import ColorModel
from ..color.table import BINS, bin_centers, bins_of
from ..errors import InputError


class ColorCounts:
    """Weighted histograms of skin and non-skin colors. Colors repeat, so EM runs on these."""

    def __init__(self) -> None:
        self.skin = np.zeros(BINS)
        self.nonskin = np.zeros(BINS)

    def add(self, bgr: np.ndarray, is_skin: bool, weight: float = 1.0) -> None:
        """Spread `weight` over the pixels (n, 3), so that a large image counts as a small one."""
        if len(bgr):
            counts = self.skin if is_skin else self.nonskin
            counts += np.bincount(bins_of(bgr), minlength=BINS) * (weight / len(bgr))

    def check(self) -> None:
        for kind, counts, value in (("skin", self.skin, 255), ("non-skin", self.nonskin, 0)):
            if not counts.any():
                raise InputError(f"There are no {kind} pixels. Add masks with the value {value}.")

    def fit(self, skin_start: str = "skin") -> tuple[ColorModel, dict[str, list[float]]]:
        """Both mixtures by EM from Jones and Rehg's, with each one's log-likelihood by step."""
        self.check()
        rgb = bin_centers()[:, ::-1]
        mixtures, histories = {}, {}
        for kind, start in (("skin", skin_start), ("nonskin", "nonskin")):
            counts = getattr(self, kind)
            fitted = mixture.fit(mixture.jones_rehg(start), rgb[counts > 0], counts[counts > 0])
            mixtures[kind], histories[kind] = fitted
        return ColorModel(**mixtures), histories

    def roc(self, model: ColorModel) -> tuple[np.ndarray, np.ndarray]:
        """False and true positive rates on these colors, as the threshold falls."""
        order = np.argsort(-model.table)
        false, true = (np.cumsum(c[order]) / c.sum() for c in (self.nonskin, self.skin))
        return false, true
