"""No accidental commands: a gesture counts once it has held, and ends as soon as it is in doubt."""

from ..result import NO_GESTURE


class Hold:
    """One hand's gesture, from frame to frame."""

    def __init__(self) -> None:
        self._label, self._confidence = NO_GESTURE, 0.0
        self._frames = 0
        self._is_confirmed = False

    def advance(self, reading: tuple[str, float] | None, needed: int) -> tuple[str, float]:
        """Count a frame and return what to report. `reading` is None if no network looked.

        The hold must end on a reading, so a pose that the hand only passed through is not reported.
        """
        if reading:
            if reading[0] != self._label:
                self._frames, self._is_confirmed = 0, False
            self._label, self._confidence = reading
        self._frames += 1
        self._is_confirmed |= reading is not None and self._frames >= needed
        return (self._label, self._confidence) if self._is_confirmed else (NO_GESTURE, 0.0)

    def wants_reading(self, needed: int) -> bool:
        """Whether a reading in the next frame would complete the hold."""
        return self._label != NO_GESTURE and not self._is_confirmed and self._frames + 1 >= needed
