"""Third-party weights: downloaded once from their publishers, checked by SHA-256, and cached."""

import hashlib
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError
from ..io.files import cache_folder, home_cache, write_atomically

PALM, LANDMARKS = "palm_detection_lite.tflite", "hand_landmark_lite.tflite"
ENCODER = "dinov2_small.safetensors"
SHA256 = {
    PALM: "e9a4aaddf90dda56a87235303cf00e4c2d3fb28725f68fd88772997dac905c18",
    LANDMARKS: "048edd3645c9bf7397d19a9f6e3a42957d6e414c9bea6598030a2e9b624156e6",
    ENCODER: "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
}
WHEEL = "mediapipe==0.10.21"
_REPOSITORY, _REVISION = "facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056"
_REMEDY = (
    "Run `skin-detection models -o DIR` on a machine that is online, copy DIR here and set "
    "model_dir to it."
)


def weights_folder(model_dir: str = "") -> Path:
    """Return `model_dir` if it is set, or else the cache, after downloading any missing file."""
    if model_dir:
        return Path(model_dir).expanduser()
    for folder in (home_cache(), cache_folder()):  # the first may be filled but read-only
        if all(os.path.isfile(folder / name) for name in SHA256):
            return folder
    download_weights(folder)
    return folder


def read_weights(folder: Path, name: str) -> bytes:
    try:
        weights = (folder / name).read_bytes()
    except OSError as error:
        raise InputError(f"The networks' weights are missing: {error}. {_REMEDY}") from error
    if hashlib.sha256(weights).hexdigest() != SHA256[name]:
        raise InputError(
            f"The weights {folder / name} are damaged (wrong SHA-256). "
            f"`skin-detection models -o {folder}` fetches them again."
        )
    return weights


def download_weights(folder: Path) -> None:
    """Download the files that are missing from the folder or damaged."""
    for names, fetch in (((PALM, LANDMARKS), _from_wheel), ((ENCODER,), _from_hub)):
        try:
            for name in names:
                read_weights(folder, name)
        except InputError:
            try:
                with tempfile.TemporaryDirectory() as scratch:
                    for name, content in zip(names, fetch(scratch), strict=True):
                        write_atomically(folder / name, content)
                        read_weights(folder, name)
            except OSError as error:
                raise InputError(f"The weights can't be fetched: {error}. {_REMEDY}") from error


def _from_wheel(scratch: str) -> Iterator[bytes]:
    print(f"Fetching MediaPipe's hand networks ({WHEEL}, 36 MB)", file=sys.stderr)
    # The wheel is only unzipped, so one platform's serves every machine.
    pip = subprocess.run(
        [
            *(sys.executable, "-m", "pip", "download", WHEEL, "--dest", scratch),
            *("--no-deps", "--only-binary=:all:", "--retries=1", "--python-version=3.11"),
            "--platform=manylinux_2_28_x86_64",
        ],
        capture_output=True,
        text=True,
        check=False,
    )
    if pip.returncode:
        raise OSError("pip says " + pip.stderr.strip().rpartition("\n")[2])
    with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
        for name in (PALM, LANDMARKS):
            yield wheel.read(f"mediapipe/modules/{name.rpartition('_')[0]}/{name}")


def _from_hub(scratch: str) -> Iterator[bytes]:
    from huggingface_hub import hf_hub_download

    print(f"Fetching the verifier's encoder ({_REPOSITORY}, 88 MB)", file=sys.stderr)
    path = hf_hub_download(_REPOSITORY, "model.safetensors", revision=_REVISION, cache_dir=scratch)
    yield Path(path).read_bytes()
