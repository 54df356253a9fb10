"""The convergence and ROC plot of a fit."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ..color.mixture import jones_rehg
from ..color.model import ColorModel
from .color_counts import ColorCounts


def plot_fit(
    counts: ColorCounts,
    model: ColorModel,
    histories: dict[str, list[float]],
    threshold: float,
    path: Path,
) -> None:
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    convergence, roc = figure.subplots(1, 2)
    for kind, history in histories.items():
        convergence.plot(history, marker=".", label=kind)
    convergence.set(title="EM", xlabel="step", ylabel="log-likelihood a pixel")
    convergence.legend()
    start = ColorModel(jones_rehg("skin"), jones_rehg("nonskin"))
    for name, candidate in (("Jones and Rehg", start), ("fitted", model)):
        false, true = counts.roc(candidate)
        (line,) = roc.plot(false, true, label=f"{name}, area {np.diff(false) @ true[1:]:.3f}")
        at = max(int((candidate.table >= np.log(threshold)).sum()) - 1, 0)
        roc.plot(false[at], true[at], "o", color=line.get_color())
    roc.set(
        title="ROC on the training pixels (dot: confirm_threshold)",
        xlabel="false positive rate",
        ylabel="true positive rate",
    )
    roc.legend()
    figure.savefig(path)
