"""What training the package's small networks has in common. It needs PyTorch."""

from collections.abc import Callable

import numpy as np
import torch
from torch import nn
from tqdm import trange


class Trainable(nn.Module):
    """Layers are made as the first batch meets them, and are saved as `layers.convolve` wants."""

    def __init__(self) -> None:
        super().__init__()
        torch.manual_seed(0)
        self.layers = nn.ModuleDict()

    def convolution(
        self, name: str, x: torch.Tensor, channels: int, side: int, stride: int, pad: int = 0
    ) -> torch.Tensor:
        """With batch normalization and a ReLU, unless it is `out`."""
        if name not in self.layers:
            rest = () if name == "out" else (nn.BatchNorm2d(channels), nn.ReLU(inplace=True))
            first = nn.Conv2d(x.shape[1], channels, side, stride, pad)
            self.layers[name] = nn.Sequential(first, *rest)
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
