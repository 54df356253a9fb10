"""What the launch files check of their command line."""

import sys
from collections.abc import Collection
from pathlib import Path

from ..errors import InputError
from ..settings import SPECS, no_such


def refuse_unknown_arguments(launch_file: str, known: Collection[str]) -> None:
    """`ros2 launch` ignores them. Another launch file that includes this one may have its own."""
    if not any(Path(word).name == Path(launch_file).name for word in sys.argv):
        return
    for name in (word.partition(":=")[0] for word in sys.argv if ":=" in word):
        if name in SPECS:
            raise InputError(f"{name} is a parameter. Give it in params_file, or `ros2 param set`.")
        if name not in known and not name.startswith("launch-prefix"):
            raise InputError(no_such("argument", name, known))
