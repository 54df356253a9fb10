"""The reference's life cycle: learned from the first frames or loaded, recaptured, and stored."""

from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ...result import Status, Verdict
from . import view
from .change_detector import Change, ChangeDetector, Thumbnails, smoothed
from .reference import Reference

_STORED_AT = 15  # frames until the reference is stored, so that noise has averaged out
_MIN_VALID = 0.25  # share of the reference's depth pixels that must be valid and agree
_MAX_SCALE = 1.15  # largest depth ratio to the reference that counts as agreeing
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
        self._detector: ChangeDetector | None = None
        self._stored = Stored()
        self._latest: Thumbnails | None = None
        self._is_unstored = False

    def use(self, stored: Stored) -> None:
        """Switch to a new `reference_file`. If it does not exist yet, it is written later."""
        if stored is not self._stored:
            self._stored, self._is_unstored = stored, stored.reference is None
            if stored.reference:
                self._detector = ChangeDetector(stored.reference.copy(), _STORED_AT)

    def skip(self, interval: float) -> None:
        self._latest = None
        if self._detector:
            self._detector.skip(interval)

    def check_depth(self, depth: np.ndarray) -> Verdict | None:
        """Check the depth image as a whole against the reference."""
        if not self._detector or depth.shape != self._detector.reference.depth.shape:
            return None
        now, before = depth[::5, ::5], self._detector.reference.depth[::5, ::5]
        ratios = now[both := (now > 0) & (before > 0)] / before[both]
        if len(ratios) < _MIN_VALID * np.count_nonzero(before):
            return _NO_DEPTH
        agrees = np.count_nonzero((ratios < _MAX_SCALE) & (ratios > 1 / _MAX_SCALE))
        return _WRONG_DEPTH if agrees < _MIN_VALID * len(ratios) else None

    def observe(
        self, thumbnails: Thumbnails, interval: float, is_usable: bool, adapting: bool
    ) -> Change:
        """Compare a frame with the reference. Only a usable frame can initialize or update it."""
        self._latest = thumbnails if is_usable else None
        nothing = Change([], np.zeros_like(thumbnails.watched), None, None)
        if self._detector and self._detector.reference.color.shape != thumbnails.color.shape:
            if self._stored.path:
                return nothing._replace(fault=view.OTHER_SHAPE)
            self._detector = None
        if not self._detector:
            if not is_usable:
                return nothing
            self._detector = ChangeDetector(_reference_of(thumbnails))
        return self._detector.observe(thumbnails, interval, is_usable, adapting)

    def store_once(self) -> Verdict | None:
        """Write a missing file once the reference has settled. Returns the fault if that fails."""
        if self._is_unstored and self._detector and self._detector.frames > _STORED_AT:
            try:
                self._store(self._detector.reference)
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
        self._detector, self._is_unstored = ChangeDetector(reference), True

    def _store(self, reference: Reference) -> None:
        if self._stored.path:
            reference.store(self._stored.path)
        self._is_unstored = False

    def forget(self) -> None:
        """Reset the state. The reference is kept only if it has a file."""
        detector, self._latest = self._detector, None
        self._detector = (
            ChangeDetector(detector.reference, detector.frames)
            if detector and self._stored.path
            else None
        )


def _reference_of(thumbnails: Thumbnails) -> Reference:
    reference = Reference.of(smoothed(thumbnails.color))
    if thumbnails.depth is not None:
        reference.depth[:] = thumbnails.depth
    if thumbnails.robot is not None:
        reference.known[thumbnails.robot > 0] = reference.depth[thumbnails.robot > 0] = 0
    return reference
