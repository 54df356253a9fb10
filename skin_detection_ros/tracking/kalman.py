"""The motion model: a Kalman filter with a decaying velocity (an Ornstein-Uhlenbeck process).

It is solved exactly for any interval, so two short steps equal one long one, and a long gap widens
the uncertainty without moving the hand out of the image.
"""

import math
from typing import NamedTuple

from ..geometry.crops import Crop
from .config import TrackerConfig


class Estimate(NamedTuple):
    """Points of the image are complex numbers, x + yj. Both axes have the same covariance."""

    position: complex  # pixels
    velocity: complex  # pixels per second
    variance: float  # of the position
    covariance: float
    velocity_variance: float
    size: float  # pixels

    @property
    def box(self) -> Crop:
        return Crop(self.position.real, self.position.imag, self.size)

    @property
    def deviation(self) -> float:
        """The position's standard deviation, in pixels."""
        return math.sqrt(self.variance)


def initiate(box: Crop, config: TrackerConfig) -> Estimate:
    noise, speed = config.position_noise * box.size, config.speed_deviation * box.size
    return Estimate(complex(box.x, box.y), 0j, noise**2, 0.0, speed**2, box.size)


def predict(estimate: Estimate, interval: float, config: TrackerConfig) -> Estimate:
    position, velocity, variance, covariance, velocity_variance, size = estimate
    memory, noise = config.speed_memory, (config.speed_deviation * size) ** 2
    faded = -math.expm1(-interval / memory)
    reach, kept = memory * faded, 1 - faded  # the transition matrix is [[1, reach], [0, kept]]
    drift = memory * (2 * interval - reach * (2 + faded))
    return Estimate(
        position + reach * velocity,
        kept * velocity,
        variance + reach * (2 * covariance + reach * velocity_variance) + noise * drift,
        kept * (covariance + reach * velocity_variance) + noise * reach * faded,
        kept**2 * velocity_variance + noise * (1 - kept**2),
        size,
    )


def correct(estimate: Estimate, box: Crop, elapsed: float, config: TrackerConfig) -> Estimate:
    """The Kalman update. The size is low-pass filtered, as if `elapsed` seconds had passed."""
    position, velocity, variance, covariance, velocity_variance, size = estimate
    total, surprise = variance + (config.position_noise * size) ** 2, complex(*box[:2]) - position
    gain, velocity_gain = variance / total, covariance / total
    return Estimate(
        position + gain * surprise,
        velocity + velocity_gain * surprise,
        (1 - gain) * variance,
        (1 - gain) * covariance,
        velocity_variance - velocity_gain * covariance,
        box.size * (size / box.size) ** math.exp(-elapsed / config.size_memory),
    )
