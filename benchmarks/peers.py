"""What we are compared with: two threshold rules, and MediaPipe."""

import json
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
from footage import Run

from skin_detection_ros.detection.weights import WHEEL
from skin_detection_ros.geometry import skeleton

VENV = Path(__file__).parents[1] / ".venv-mediapipe"


def ycrcb_rule(bgr: np.ndarray) -> np.ndarray:
    return cv2.inRange(cv2.cvtColor(bgr, cv2.COLOR_BGR2YCrCb), (0, 133, 77), (255, 173, 127))


def hsv_ycrcb_rule(bgr: np.ndarray) -> np.ndarray:
    hsv = cv2.inRange(cv2.cvtColor(bgr, cv2.COLOR_BGR2HSV), (0, 15, 0), (17, 170, 255))
    return hsv & cv2.inRange(cv2.cvtColor(bgr, cv2.COLOR_BGR2YCrCb), (0, 135, 85), (255, 180, 135))


RULES = {"YCrCb rule": ycrcb_rule, "HSV and YCrCb rule": hsv_ycrcb_rule}


def mediapipe(**job: object) -> Run:
    """Its landmarks and times, for `images` or for a `video`. The venv is made on first use."""
    python = VENV / "bin/python"
    if not any(VENV.glob("lib/*/site-packages/mediapipe")):
        subprocess.run([sys.executable, "-m", "venv", VENV], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", WHEEL], check=True)
    command = [python, "-E", Path(__file__).with_name("mediapipe_peer.py")]
    peer = subprocess.run(
        command, input=json.dumps(job, default=str), capture_output=True, text=True
    )
    if peer.returncode:
        raise RuntimeError(peer.stderr)
    return Run(*json.loads(peer.stdout))


def drawn(hands: list, shape: tuple[int, ...]) -> np.ndarray:
    """Landmarks as a mask: the palm's hull, and fingers a quarter of the palm's length thick."""
    mask = np.zeros(shape[:2], np.uint8)
    for points in map(np.array, hands):
        skeleton.draw(mask, points, np.linalg.norm(points[9] - points[0]) / 4)
    return mask
