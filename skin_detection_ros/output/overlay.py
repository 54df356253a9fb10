"""Drawing a result over its image."""

import cv2
import numpy as np

from ..geometry import skeleton
from ..result import NO_GESTURE, HandState, Result, Status
from ..settings import Settings

STATE_COLORS = {
    HandState.VERIFIED: (60, 220, 60),
    HandState.HELD: (0, 215, 255),
    HandState.PREDICTED: (255, 0, 255),
    HandState.COLOR_ONLY: (255, 200, 0),
}
_TINTS = {state: np.c_[0.55 * np.eye(3), np.multiply(0.45, c)] for state, c in STATE_COLORS.items()}
_ROBOT_TINT = np.c_[0.7 * np.eye(3), (75, 40, 0)]
_LABELLED = 0.01  # smallest color-only box that gets a label, as a share of the image
_WHITE, _RED = (255, 255, 255), (40, 40, 255)


def draw_overlay(bgr: np.ndarray, result: Result, settings: Settings) -> np.ndarray:
    canvas = bgr.copy()
    stroke = max(round(bgr.shape[1] / 640), 1)
    for name, color in (("workspace", _WHITE), ("exclusions", _RED)):
        polygons = [
            np.multiply(p, bgr.shape[1::-1]).astype(np.int32) for p in settings.polygons(name)
        ]
        cv2.polylines(canvas, polygons, True, color, 2 * stroke)
    if result.robot_cover is not None:
        cv2.copyTo(cv2.transform(canvas, _ROBOT_TINT), result.robot_mask, canvas)
    for intrusion in result.intrusions:
        color = _WHITE if intrusion.has_hand else _RED
        mode = cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
        outlines = cv2.findContours(intrusion.mask, *mode, offset=intrusion.roi[:2])[0]
        cv2.polylines(canvas, outlines, True, color, stroke)
    for hand in result.hands:
        color, inside = STATE_COLORS[hand.state], canvas[hand.roi.window]
        cv2.copyTo(cv2.transform(inside, _TINTS[hand.state]), hand.mask, inside)
        if hand.state == HandState.COLOR_ONLY and inside.size < _LABELLED * canvas.size:
            continue  # dozens of labelled specks would hide the image
        cv2.rectangle(canvas, hand.roi, color, stroke)
        if hand.landmarks is not None:
            bones = [hand.landmarks[chain].astype(np.int32) for chain in skeleton.FINGERS]
            cv2.polylines(canvas, bones, False, _WHITE, stroke, cv2.LINE_AA)
        label = f"{hand.id} {hand.state.name.lower()}"
        if hand.gesture != NO_GESTURE:
            label += f" {hand.gesture}"
        elif hand.offered:
            label += " offered"
        if hand.position is not None:
            label += f" {hand.position[2]:.2f} m"
        caption(canvas, label, hand.roi.x, hand.roi.y, color)
    notes = ["intrusion"] * result.unexplained_motion
    if result.separation and result.separation.link:
        notes.append(f"{result.separation.distance:.2f} m from {result.separation.link}")
    if result.sight.state != Status.OK:
        notes.append(f"{result.sight.state.name}: {result.sight.reason}")
    if notes:
        caption(canvas, "; ".join(notes), 0, bgr.shape[0], _RED)
    return canvas


def caption(canvas: np.ndarray, text: str, x: int, y: int, color: tuple = _WHITE) -> None:
    """Text on a black strip whose lower left corner is at (x, y)."""
    scale = max(canvas.shape[1] / 1500, 0.35)
    (width, height), below = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, scale, 1)
    y = max(y, height + below)
    cv2.rectangle(canvas, (x, y - height - below), (x + width, y), (0, 0, 0), -1)
    cv2.putText(
        canvas, text, (x, y - below), cv2.FONT_HERSHEY_SIMPLEX, scale, color, 1, cv2.LINE_AA
    )
