"""Which observation is of which track."""

import math
from collections.abc import Sequence

from ..detection.observation import Observation
from .config import TrackerConfig
from .kalman import Estimate


def cost(estimate: Estimate, seen: Observation, config: TrackerConfig) -> float:
    """Distance, a change of size and a weak score each count against a match."""
    box = seen.box
    size = max(estimate.size, box.size)
    reach = config.gate_radius * size + min(2 * estimate.deviation, config.most_reach * size)
    return (
        abs(complex(box.x, box.y) - estimate.position) / reach
        + config.size_cost * abs(math.log(box.size / estimate.size))
        + config.score_cost * (1 - seen.score)
    )


def match(
    estimates: Sequence[Estimate], observations: Sequence[Observation], config: TrackerConfig
) -> dict[int, int]:
    """The index of each matched estimate's observation. The cheapest pairs are taken first."""
    pairs = sorted(
        (cost(estimate, seen, config), row, column)
        for row, estimate in enumerate(estimates)
        for column, seen in enumerate(observations)
    )
    matches: dict[int, int] = {}
    for price, row, column in pairs:
        if price <= config.gate and row not in matches and column not in matches.values():
            matches[row] = column
    return matches
