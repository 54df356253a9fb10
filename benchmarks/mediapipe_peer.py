"""MediaPipe Hands, run in its own venv: a job as JSON on stdin, landmarks and times on stdout."""

import json
import sys
from pathlib import Path

import cv2
import numpy as np
from footage import timed, video_frames
from mediapipe.python.solutions.hands import Hands


def main() -> None:
    job = json.load(sys.stdin)
    hands = Hands(
        static_image_mode="pictures" in job,
        max_num_hands=4,
        model_complexity=int(job["full"]),
        min_detection_confidence=0.3,
        min_tracking_confidence=0.3,
    )

    def process(bgr: np.ndarray, stamp: float) -> list:
        found = hands.process(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)).multi_hand_landmarks or []
        height, width = bgr.shape[:2]
        return [[(p.x * width - 0.5, p.y * height - 0.5) for p in hand.landmark] for hand in found]

    if "pictures" in job:
        stream = ((cv2.imread(path), 0.0) for path in job["pictures"])
    else:
        stream = list(video_frames(Path(job["video"])))
    json.dump(timed(process, stream), sys.stdout)


if __name__ == "__main__":
    main()
