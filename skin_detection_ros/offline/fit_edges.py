"""Training the paper's network. It needs PyTorch."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from ..gesture.network import forward
from .fit_network import Trainable

_BATCH = 32
_KEEP = 0.75  # the paper's "dropout 0.75", read as the share that is kept


class _Network(Trainable):
    def __init__(self, classes: int) -> None:
        super().__init__()
        self._classes = classes

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return forward(x.permute(0, 3, 1, 2), self.convolution, nn.MaxPool2d(2), self._dense)

    def _dense(self, name: str, x: torch.Tensor) -> torch.Tensor:
        x = x.permute(0, 2, 3, 1).flatten(1) if x.ndim == 4 else x
        if name not in self.layers:
            size, rest = (self._classes, ()) if name == "out" else (512, (nn.ReLU(),))
            self.layers[name] = nn.Sequential(nn.Linear(x.shape[1], size), *rest)
        return self.layers[name](functional.dropout(x, 1 - _KEEP, self.training))


def fit_edges(inputs: np.ndarray, labels: np.ndarray, epochs: int) -> dict[str, np.ndarray]:
    """`inputs` (n, 48, 64, 1) come from `network.shrink`, and `labels` (n,) count from 0."""
    network, rng = _Network(int(labels.max()) + 1), np.random.default_rng(0)

    def loss() -> torch.Tensor:
        batch = rng.integers(len(inputs), size=_BATCH)
        x, y = torch.from_numpy(inputs[batch]), torch.from_numpy(labels[batch])
        return functional.cross_entropy(network(x), y)

    return network.fit(loss, max(epochs * len(inputs) // _BATCH, 100), rate=4e-3)
