"""The one error that is the user's to fix."""


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy, and is shown with no traceback."""
