"""What a real camera adds to an empty cell: drifting light, shadows, flicker, vibration, noise."""

import math

import cv2
import numpy as np


class Nuisances:
    """Each strength is from 0 for none to 1 for the most that the package should tolerate."""

    def __init__(self, shape: tuple[int, ...], seed: int = 0, **strengths: float) -> None:
        self._rng = np.random.default_rng(seed)
        kinds = ("light", "shadow", "flicker", "vibration", "noise")
        self._strengths = {kind: strengths.get(kind, float(not strengths)) for kind in kinds}
        self._size, self._phases = shape[1::-1], self._rng.uniform(0, 2 * math.pi, 8)
        self._grain = self._rng.normal(0, 3, 2 * math.prod(shape)).astype(np.float32)

    def __call__(self, bgr: np.ndarray, seconds: float) -> np.ndarray:
        light, shadow, flicker, vibration, noise = self._strengths.values()
        waves = np.sin(
            self._phases + seconds * np.array([0.05, 0.08, 0.11, 1.3, 0.03, 0.5, 0.37, 0.2])
        )
        step = 0.2 * (seconds % 23 > 15)  # of the automatic exposure
        gains = np.exp(light * (0.08 * waves[:3] + 0.15 * waves[3] + 0.2 * waves[4] - step - 0.1))
        width, height = self._size
        rows = np.sin(2 * math.pi * (3.3 * np.arange(height) / height + 10.1 * seconds))
        field = (
            self._shade(seconds, waves[5:], shadow) * (1 - flicker * 0.075 * (1 + rows))[:, None]
        )
        lit = cv2.multiply(bgr, cv2.merge([np.float32(field * g) for g in gains]), dtype=cv2.CV_32F)
        shift = vibration * self._rng.uniform(-3, 3, 2) * width / 640
        matrix = np.column_stack([np.eye(2), shift])
        lit = cv2.warpAffine(lit, matrix, self._size, borderMode=cv2.BORDER_REFLECT)
        grain = self._grain[self._rng.integers(lit.size) :][: lit.size].reshape(lit.shape)
        return np.clip(lit + np.float32(noise) * grain, 0, 255).astype(np.uint8)

    def _shade(self, seconds: float, waves: np.ndarray, strength: float) -> np.ndarray:
        """Uneven daylight, and someone's shadow, which wanders in and out."""
        shade = np.zeros((120, 160), np.float32)
        center = 80 + 130 * waves[0], 60 + 50 * waves[1]
        cv2.ellipse(shade, (center, (90, 36), 9 * seconds), 1, -1)
        shade = 0.4 * cv2.GaussianBlur(shade, (0, 0), 3.5 + 1.5 * waves[2])
        shade += np.float32(0.1 * math.sin(0.04 * seconds)) * np.linspace(-1, 1, 160, dtype="f4")
        return cv2.resize(1 - np.float32(strength) * shade, self._size)
