"""Every method's fitted model: those of the user's file, and the shipped ones for the rest."""

from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..color.baselines.adaboost import AdaBoost
from ..color.baselines.shapes import Shape
from ..color.baselines.texture import TextureSvm
from ..color.mixture import Mixture
from ..color.model import ColorModel
from ..detection.exemplars import Exemplars
from ..io.archive import SHIPPED, Arrays, reading

_READERS: dict[str, Any] = {
    **dict.fromkeys(("skin", "nonskin", "glove"), Mixture),
    **dict.fromkeys(("box", "gaussian", "ellipse", "kl_ellipse"), Shape),
    "exemplars": Exemplars,
    "adaboost": AdaBoost,
    "texture_svm": TextureSvm,
}
_REMEDY = (
    "Name a file from `skin-detection train` or `calibrate`, or leave color_model empty for the "
    "shipped models."
)


class Catalog:
    def __init__(self, name: str = "") -> None:
        self._own: dict[str, Any] = {}
        if name:
            with reading(Path(name).expanduser(), _REMEDY) as arrays:
                self._own = _parts(arrays)

    def __getitem__(self, part: str) -> Any:
        return self._own[part] if part in self._own else _shipped()[part]

    @property
    def exemplars(self) -> Exemplars:
        return self._own.get("exemplars", Exemplars())

    @cached_property
    def mixtures(self) -> ColorModel:
        return ColorModel(self["skin"], self["nonskin"]) if "skin" in self._own else _mixtures()

    @cached_property
    def hand_table(self) -> np.ndarray:
        """Log odds of this cell's hands, bare or in an enrolled glove."""
        if "glove" not in self._own:
            return self.mixtures.table
        return np.maximum(self.mixtures.table, ColorModel(self["glove"], self["nonskin"]).table)

    @cached_property
    def any_skin_table(self) -> np.ndarray:
        """`hand_table`, but never below the shipped table, so that no calibration hides a hand."""
        return np.maximum(self.hand_table, _mixtures().table)


def _parts(arrays: Arrays) -> dict[str, Any]:
    parts = {
        name: kind.read(arrays, name)
        for name, kind in _READERS.items()
        if any(key.startswith(f"{name}_") for key in arrays)
    }
    if not parts or ("skin" in parts) != ("nonskin" in parts):
        raise ValueError("it holds no color model")
    return parts


@cache
def _shipped() -> dict[str, Any]:
    with reading(SHIPPED / "color.npz", "Install the package again.") as arrays:
        return _parts(arrays)


@cache
def _mixtures() -> ColorModel:
    return ColorModel(_shipped()["skin"], _shipped()["nonskin"])
