"""Training the paper's network. It needs PyTorch."""

from collections.abc import Callable

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from tqdm import trange

from ..gesture.network import forward

_BATCH = 32
_KEEP = 0.75  # the paper's "dropout 0.75", read as the share that is kept


class _Network(nn.Module):
    """Layers are created lazily, during the first batch."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        torch.manual_seed(0)
        self._classes, self.layers = classes, nn.ModuleDict()

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return forward(x.permute(0, 3, 1, 2), self.convolution, nn.MaxPool2d(2), self._dense)

    def _dense(self, name: str, x: torch.Tensor) -> torch.Tensor:
        x = x.permute(0, 2, 3, 1).flatten(1) if x.ndim == 4 else x
        if name not in self.layers:
            size, rest = (self._classes, ()) if name == "out" else (512, (nn.ReLU(),))
            self.layers[name] = nn.Sequential(nn.Linear(x.shape[1], size), *rest)
        return self.layers[name](functional.dropout(x, 1 - _KEEP, self.training))

    def convolution(
        self, name: str, x: torch.Tensor, channels: int, side: int, stride: int
    ) -> torch.Tensor:
        if name not in self.layers:
            first = nn.Conv2d(x.shape[1], channels, side, stride)
            self.layers[name] = nn.Sequential(
                first, nn.BatchNorm2d(channels), nn.ReLU(inplace=True)
            )
        return self.layers[name](x)

    def fit(
        self, loss: Callable[[], torch.Tensor], steps: int, rate: float
    ) -> dict[str, np.ndarray]:
        """Minimize the `loss` of random batches, and return the weights."""
        loss()
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        optimizer = torch.optim.AdamW(self.parameters(), weight_decay=0.03)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rate, steps, pct_start=0.1)
        for _ in trange(steps, unit="step", disable=None, leave=False):
            optimizer.zero_grad()
            loss().backward()
            optimizer.step()
            schedule.step()
        arrays = {}
        for name, layer in self.eval().layers.items():
            first, *rest = layer.children()
            if rest and isinstance(rest[0], nn.BatchNorm2d):
                first = nn.utils.fuse_conv_bn_eval(first, rest[0])  # type: ignore[type-var]
            weights, bias = (values.detach().numpy() for values in first.parameters())
            axes = (2, 3, 1, 0) if weights.ndim == 4 else (1, 0)
            arrays[name], arrays[f"{name}_bias"] = (
                np.ascontiguousarray(weights.transpose(axes)),
                bias,
            )
        return arrays


def fit_edges(inputs: np.ndarray, labels: np.ndarray, epochs: int) -> dict[str, np.ndarray]:
    """`inputs` (n, 48, 64, 1) come from `network.shrink`, and `labels` (n,) count from 0."""
    network, rng = _Network(int(labels.max()) + 1), np.random.default_rng(0)

    def loss() -> torch.Tensor:
        batch = rng.integers(len(inputs), size=_BATCH)
        x, y = torch.from_numpy(inputs[batch]), torch.from_numpy(labels[batch])
        return functional.cross_entropy(network(x), y)

    return network.fit(loss, max(epochs * len(inputs) // _BATCH, 100), rate=4e-3)
