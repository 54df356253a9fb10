"""The reference's life: learnt from the first frames or read from its file, and taken anew."""

from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ...result import Status, Verdict
from . import view
from .reference import Reference
from .watch import Change, Sighting, Watch, smoothed

_STORED_AT = 15  # frames, by when the noise has averaged out and depth has begun
_LEAST_VALID = 0.25  # of the reference's depth must be there
_MOST_SCALE = 1.15  # by which most of the depth may differ from the reference's
_NO_DEPTH = Verdict(Status.DEGRADED, "most of the depth is missing; check the depth sensor")
_WRONG_DEPTH = Verdict(
    Status.DEGRADED,
    "most of the depth is not the reference's; check its units, or call capture_reference",
)


class Stored(NamedTuple):
    path: str = ""
    reference: Reference | None = None  # None until there is a file


class Cell:
    def __init__(self) -> None:
        self._watch: Watch | None = None
        self._stored = Stored()
        self._latest: Sighting | None = None
        self._is_unstored = False

    def use(self, stored: Stored) -> None:
        """Take up a file that has just been named. If there is none yet, it gets what is known."""
        if stored is not self._stored:
            self._stored, self._is_unstored = stored, stored.reference is None
            if stored.reference:
                self._watch = Watch(stored.reference.copy(), _STORED_AT)

    def skip(self, interval: float) -> None:
        self._latest = None
        if self._watch:
            self._watch.skip(interval)

    def check_depth(self, depth: np.ndarray) -> Verdict | None:
        """A fault of the whole depth picture."""
        if not self._watch or depth.shape != self._watch.reference.depth.shape:
            return None
        now, before = depth[::5, ::5], self._watch.reference.depth[::5, ::5]
        ratios = now[both := (now > 0) & (before > 0)] / before[both]
        if len(ratios) < _LEAST_VALID * np.count_nonzero(before):
            return _NO_DEPTH
        agrees = np.count_nonzero((ratios < _MOST_SCALE) & (ratios > 1 / _MOST_SCALE))
        return _WRONG_DEPTH if agrees < _LEAST_VALID * len(ratios) else None

    def observe(self, sighting: Sighting, interval: float, is_fit: bool, adapting: bool) -> Change:
        """Only a frame that `is_fit` can become the reference, or teach it."""
        self._latest = sighting if is_fit else None
        nothing = Change([], np.zeros_like(sighting.watched), None, None)
        if self._watch and self._watch.reference.color.shape != sighting.color.shape:
            if self._stored.path:
                return nothing._replace(fault=view.OTHER_SHAPE)
            self._watch = None
        if not self._watch:
            if not is_fit:
                return nothing
            self._watch = Watch(_reference_of(sighting))
        return self._watch.observe(sighting, interval, is_fit, adapting)

    def store_once(self) -> Verdict | None:
        """Write a missing file once the reference has settled. Returns the fault if that fails."""
        if self._is_unstored and self._watch and self._watch.frames > _STORED_AT:
            try:
                self._store(self._watch.reference)
            except InputError as error:
                return Verdict(Status.DEGRADED, str(error))
        return None

    def capture(self) -> None:
        """Take the latest frame as the reference. An error changes nothing."""
        if not self._latest:
            raise InputError(
                "There is no good frame to take as the reference. Check the status and "
                "fixed_camera, and try again."
            )
        reference = _reference_of(self._latest)
        self._store(reference)
        self._watch, self._is_unstored = Watch(reference), True

    def _store(self, reference: Reference) -> None:
        if self._stored.path:
            reference.store(self._stored.path)
        self._is_unstored = False

    def forget(self) -> None:
        """A reference that has a file is kept."""
        watch, self._latest = self._watch, None
        self._watch = Watch(watch.reference, watch.frames) if watch and self._stored.path else None


def _reference_of(sighting: Sighting) -> Reference:
    reference = Reference.of(smoothed(sighting.color))
    if sighting.depth is not None:
        reference.depth[:] = sighting.depth
    if sighting.robot is not None:
        reference.known[sighting.robot > 0] = reference.depth[sighting.robot > 0] = 0
    return reference
