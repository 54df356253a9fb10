"""Clips with a point on each hand in some frames, and scoring a tracker on them."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..geometry.frame import Frame
from ..io.media import open_video
from ..io.tables import Row, read_table
from ..result import Roi
from . import sheets
from .scores import Mistakes, Report, Summary, ratio

TABLE = "hand_points.csv"
_VIDEOS = {".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm"}
_NEAR, _GROWN = 0.01, 0.1  # of the image's width, and of an ROI's side


class Clip(NamedTuple):
    path: Path
    points: dict[int, list[tuple[float, float]]]  # by frame, as fractions of the width and height

    def frames(self) -> Iterator[Frame]:
        for frame in open_video(self.path).play():
            if isinstance(frame, InputError):
                raise frame
            yield frame


def find_clips(folder: Path) -> list[Clip]:
    """The videos in or below the folder that are covered by a hand_points.csv."""
    tables = [folder.resolve().parent / TABLE, *sorted(folder.resolve().glob(f"**/{TABLE}"))]
    clips = {clip.path: clip for table in tables if table.is_file() for clip in _read(table)}
    return [clip for path, clip in clips.items() if folder.resolve() in path.parents]


def marked_recording(path: Path, table: Path | None) -> Clip | None:
    """A recording's labels, from `table` or else from a hand_points.csv beside or above it."""
    path = path.resolve()
    nearby = [folder / TABLE for folder in path.parents[:2] if (folder / TABLE).is_file()]
    clip = Clip(path, {})
    for file in [table] if table else nearby[:1]:
        for row in read_table(file, "clip", "frame", "x", "y"):
            if _is_named(path, row.cells["clip"]):
                _mark(clip, row)
    if table and not clip.points:
        raise InputError(f"{table} has no row whose clip is {path.name!r}. Give that name.")
    return clip if clip.points else None


def _read(table: Path) -> list[Clip]:
    paths = sorted(path for path in table.parent.rglob("[!.]*") if path.suffix.lower() in _VIDEOS)
    clips = [Clip(path, {}) for path in paths]
    for row in read_table(table, "clip", "frame", "x", "y"):
        name, kind = row.cells["clip"], row.cells.get("kind")
        named = [clip for clip in clips if _is_named(clip.path, name)]
        named = [clip for clip in named if len(named) == 1 or clip.path.parent.name == kind]
        if len(named) != 1:
            raise InputError(
                f"{row.place}: {name!r} does not name one video in {table.parent}. Give its file "
                "name, with its folder if that is needed."
            )
        _mark(named[0], row)
    return clips


def _mark(clip: Clip, row: Row) -> None:
    if not row.number("frame").is_integer():
        raise InputError(f"{row.place}: the frame is not a whole number. Count frames from 0.")
    points = clip.points.setdefault(int(row.number("frame")), [])
    if row.cells["x"] or row.cells["y"]:
        points.append((row.number("x", most=1), row.number("y", most=1)))


def _is_named(path: Path, name: str) -> bool:
    return any(p.as_posix().endswith(f"/{name}") for p in (path, path.with_suffix("")))


def score_clip(clip: Clip, reports: Iterable[Report]) -> Mistakes:
    """`reports` has one for each frame."""
    counts: Counter[str] = Counter()
    tiles, shown = [], -math.inf
    for index, (bgr, mask, rois) in enumerate(reports):
        counts.update(frames=1, frames_with_hands=bool(rois))
        missed: list[Roi] = []
        false = rois if not clip.points and index > shown + 30 else []
        if index in clip.points:
            points = np.reshape(clip.points[index], (-1, 2)) * bgr.shape[1::-1]
            near = _NEAR * bgr.shape[1]
            unseen = [point for point in points if not _is_masked(mask, point, near)]
            missed = [Roi.around(point[None], bgr.shape, 2 * near) for point in unseen]
            false = _unclaimed(rois, points)
            counts.update(marked_frames=1, marked=len(points), missed=len(missed), false=len(false))
        if missed or false:
            picture, shown = sheets.mistakes(bgr, mask, missed, false), index
            tiles.append(sheets.tile(picture, f"{clip.path.stem} {index}"))
    if (last := max(clip.points, default=0)) >= counts["frames"]:
        raise InputError(
            f"{TABLE} marks frame {last} of {clip.path}, which has {counts['frames']} frames. "
            "Count them from 0."
        )
    return Mistakes(counts, tiles)


def summarize_clips(scores: Iterable[Mistakes]) -> Summary:
    total = sum((score.counts for score in scores), Counter[str]())
    return {
        "missed": ratio(total["missed"], total["marked"]),
        "false_a_frame": ratio(total["false"], total["marked_frames"]),
        "frames_with_a_hand": ratio(total["frames_with_hands"], total["frames"]),
    }


def _is_masked(mask: np.ndarray, point: np.ndarray, near: float) -> bool:
    around = Roi.around(point[None], mask.shape, near + 1)
    pixels = np.argwhere(mask[around.window])[:, ::-1] + around[:2]
    return bool((np.hypot(*(pixels - np.floor(point)).T) <= near).any())


def _unclaimed(rois: list[Roi], points: np.ndarray) -> list[Roi]:
    """Each point claims the nearest ROI that, grown a little, holds it."""
    left = list(rois)
    for point in points:
        offsets = {roi: np.abs(np.add(roi[:2], np.divide(roi[2:], 2)) - point) for roi in left}
        holding = [r for r in left if (offsets[r] <= np.multiply(r[2:], 0.5 + _GROWN)).all()]
        if holding:
            left.remove(min((math.hypot(*offsets[roi]), roi) for roi in holding)[1])
    return left
