"""The skin and non-skin mixtures together, and the file that stores them."""

import io
import zipfile
import zlib
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..files import write_atomically
from .mixture import Mixture
from .table import bin_centers

SHIPPED = Path(__file__).parents[1] / "models" / "skin.npz"
FORMAT_VERSION = 1
MAX_BYTES = 16 << 20
MAX_COMPONENTS = 256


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
        """`log_ratio` at the center of each bin, for `table.look_up`."""
        chunks = np.split(bin_centers(), 64)
        return np.concatenate([self.log_ratio(chunk) for chunk in chunks]).astype(np.float32)

    def save(self, path: Path) -> None:
        arrays = {
            f"{kind}_{name}": value
            for kind, mixture in (("skin", self.skin), ("nonskin", self.nonskin))
            for name, value in vars(mixture).items()
        }
        content = io.BytesIO()
        np.savez(content, format_version=FORMAT_VERSION, **arrays)
        write_atomically(path, content.getvalue())


def load_model(name: str = "") -> ColorModel:
    """The model in a file, or the shipped one for an empty name."""
    path = Path(name).expanduser() if name else SHIPPED
    try:
        if not path.is_file():
            raise ValueError(f"there is no such file (the working folder is {Path.cwd()})")
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                raise ValueError(f"it unpacks to more than {MAX_BYTES >> 20} MB")
        with np.load(path, allow_pickle=False) as arrays:
            version = int(arrays["format_version"])
            if version != FORMAT_VERSION:
                raise ValueError(
                    f"its format is version {version} and this release reads {FORMAT_VERSION}, "
                    "so it needs a newer skin_detection_ros"
                )
            return ColorModel(_read_mixture(arrays, "skin"), _read_mixture(arrays, "nonskin"))
    except (
        OSError,
        EOFError,
        KeyError,
        TypeError,
        ValueError,
        zipfile.BadZipFile,
        zlib.error,
    ) as e:
        raise InputError(
            f"The color model {path} won't load: {e}. Name a file that `skin-detection train` "
            "wrote, or leave color_model empty for the shipped model."
        ) from e


def _read_mixture(arrays: np.lib.npyio.NpzFile, kind: str) -> Mixture:
    parts = [arrays[f"{kind}_{part.name}"].astype(float) for part in fields(Mixture)]
    k = len(parts[0])
    if [part.shape for part in parts] != [(k,), (k, 3), (k, 3, 3)] or not 0 < k <= MAX_COMPONENTS:
        raise ValueError(f"its {kind} arrays are not 1 to {MAX_COMPONENTS} RGB Gaussians")
    if not all(np.isfinite(part).all() for part in parts) or (parts[0] <= 0).any():
        raise ValueError(f"its {kind} mixture has a weight or value that is not valid")
    np.linalg.cholesky(parts[2])  # raises a ValueError unless positive definite
    return Mixture(*parts)
