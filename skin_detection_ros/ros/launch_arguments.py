"""Warnings for launch arguments that `ros2 launch` would ignore silently."""

import difflib
from collections.abc import Collection, Iterable, Iterator

from ..settings import SPECS, no_such


def argument_warnings(given: Iterable[str], known: Collection[str]) -> Iterator[str]:
    """`given` includes a parent launch file's arguments, so only likely mistakes are named."""
    for name in given:
        if name in SPECS:
            yield f"{name} is a parameter, and is ignored here. Give it in params_file."
        elif not name.endswith(tuple(known)) and difflib.get_close_matches(name, known, cutoff=0.8):
            yield f"{no_such('argument', name, known)} It is ignored."
