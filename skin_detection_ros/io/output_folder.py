"""A folder of results, in which only our own earlier output is ever replaced."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ..errors import InputError

_LEDGER = ".skin-detection-outputs"  # a line for each file written: its name and its checksum
_UNFINISHED = "unfinished"


class OutputFolder:
    def __init__(self, path: Path, *patterns: str) -> None:
        """Refuses at once if a file that matches one of the patterns is someone else's."""
        self.path, self._written = path, dict[str, str]()
        if path.is_file():
            raise InputError(f"{path} is a file. Give -o a folder.")
        if (path / _LEDGER).is_file():
            lines = (path / _LEDGER).read_text("ascii", "replace").splitlines()
            self._written = dict(json.loads(line) for line in lines if line.endswith('"]'))
        for pattern in patterns:
            for file in path.glob(pattern):
                self.check(file.relative_to(path).as_posix())

    def check(self, name: str) -> None:
        file, recorded = self.path / name, self._written.get(name)
        if file.exists() and (file.is_dir() or recorded not in (_UNFINISHED, _checksum(file))):
            raise InputError(
                f"{file} would be overwritten, and it is not as an earlier run left it. Move it, "
                "or pick another -o."
            )

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        self.check(name)
        (file := self.path / name).parent.mkdir(parents=True, exist_ok=True)
        self._record(name, _UNFINISHED)
        try:
            yield file
        finally:
            self._record(name, _checksum(file) if file.exists() else "")

    @contextmanager
    def text(self, name: str) -> Iterator[TextIO]:
        with self.writing(name) as path, path.open("w", encoding="utf-8") as file:
            yield file

    def _record(self, name: str, checksum: str) -> None:
        with (self.path / _LEDGER).open("a", encoding="ascii") as ledger:
            print(json.dumps([name, checksum]), file=ledger)


def _checksum(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()[:16]
