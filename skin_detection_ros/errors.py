"""The exception for errors that the user can fix."""

import sys


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy, and is shown with no traceback."""


def remedy_for(error: ModuleNotFoundError) -> str:
    """What to do about a library that is not installed."""
    library = (error.name or "").partition(".")[0]
    if extra := {"sklearn": "train", "torch": "edges"}.get(library):
        return f'This needs {library}. Run `pip install ".[{extra}]"` in the package\'s folder.'
    return (
        f"{error} in {sys.executable}. Install the libraries as docs/install.md says, and activate "
        "their venv in this shell."
    )
