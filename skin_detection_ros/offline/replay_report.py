"""A replay as JSON, and as one HTML page that needs nothing else."""

import base64
from html import escape
from typing import Any

from .replay import FULL, SLOWED, STOPPED, Replay, Span

_COLORS = {FULL: "#2e8b57", SLOWED: "#e6a700", STOPPED: "#c62828"}
_STYLE = """
body { font: 16px system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
td, th { text-align: left; padding: .3rem 1rem .3rem 0; vertical-align: top }
img { max-width: 100% } svg { width: 100%; height: 3rem } tr + tr { border-top: 1px solid #ddd }
table { border-collapse: collapse }
"""


def summary(replay: Replay) -> dict[str, Any]:
    def record(span: Span) -> dict[str, Any]:
        times = {"start": round(span.start, 3), "end": round(span.end, 3)}
        return {**times, "pace": span.pace, "cause": span.cause}

    return {
        "frames": replay.frames,
        "seconds": replay.seconds(),
        "stops": [record(span) for span in replay.spans if span.pace == STOPPED],
        "timeline": [record(span) for span in replay.spans],
    }


def page(replay: Replay, title: str, notes: list[str], mistakes: bytes) -> str:
    """`mistakes` is a JPEG of the missed and false hands, or empty."""
    length = max(replay.spans[-1].end, 1e-6)
    totals = [
        f'<tr><th style="color:{_COLORS[pace]}">{pace}<td>{seconds:.1f} s<td>{seconds / length:.1%}'
        for pace, seconds in replay.seconds().items()
    ]
    bars = [
        f'<a href="#at{n}"><rect x="{span.start:.3f}" width="{span.end - span.start:.3f}" '
        f'height="1" fill="{_COLORS[span.pace]}">'
        f"<title>{span.start:.1f} s: {escape(span.cause)}</title></rect></a>"
        for n, span in enumerate(replay.spans)
    ]
    stops = [
        f'<tr id="at{n}"><td>{span.start:.2f}&nbsp;s<td>{span.end - span.start:.2f}&nbsp;s'
        f"<td>{escape(span.cause)}<td>{_picture(span.picture, span.cause)}"
        for n, span in enumerate(replay.spans)
        if span.pace == STOPPED
    ]
    parts = [
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{escape(title)}</title>',
        f'<meta name="viewport" content="width=device-width"><style>{_STYLE}</style>',
        f"<h1>Replay of {escape(title)}</h1><p>{replay.frames} frames. Not a safety assessment.",
        *(f"<p>{escape(note)}" for note in notes),
        *("<table>", *totals, "</table>"),
        f"<h2>Timeline, {length:.1f} s</h2>",
        f'<svg viewBox="0 0 {length} 1" preserveAspectRatio="none">',
        *(*bars, "</svg>"),
        f"<h2>{len(stops)} stops</h2><table><tr><th>At<th>For<th>Cause<th>",
        *(*stops, "</table>"),
    ]
    if mistakes:
        parts += ["<h2>Missed (red) and false (blue) hands</h2>", _picture(mistakes, "mistakes")]
    return "\n".join(parts)


def _picture(jpeg: bytes, text: str) -> str:
    data = base64.b64encode(jpeg).decode()
    return f'<img alt="{escape(text)}" src="data:image/jpeg;base64,{data}">' if jpeg else ""
