"""Reproduce the shipped outline network: `python training/fit_outline_network.py DATA/train`."""

import argparse
from pathlib import Path

import cv2
import numpy as np
import torch
from outline_examples import Seen, collect, example
from torch import nn
from torch.nn import functional
from tqdm import trange

from skin_detection_ros.detection.outline import WEIGHTS, forward

BATCH = 32


class Trainable(nn.Module):
    """`outline.forward` with batch normalization. Layers are made as the first batch meets them."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleDict()

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        def double(x: torch.Tensor) -> torch.Tensor:
            return functional.interpolate(x, scale_factor=2, mode="bilinear")

        return forward(x.permute(0, 3, 1, 2), self._layer, double)[:, 0]

    def _layer(
        self, name: str, x: torch.Tensor, channels: int, side: int, stride: int
    ) -> torch.Tensor:
        if name not in self.layers:
            rest = () if name == "out" else (nn.BatchNorm2d(channels), nn.ReLU(inplace=True))
            convolution = nn.Conv2d(x.shape[1], channels, side, stride, side // 2)
            self.layers[name] = nn.Sequential(convolution, *rest)
        return self.layers[name](x)

    def arrays(self) -> dict[str, np.ndarray]:
        arrays = {}
        for name, layer in self.eval().layers.items():
            fused = layer[0] if name == "out" else nn.utils.fuse_conv_bn_eval(*layer[:2])
            arrays[name] = fused.weight.detach().permute(2, 3, 1, 0).contiguous().numpy()
            arrays[f"{name}_bias"] = fused.bias.detach().numpy()
        return {name: array.astype(np.float16) for name, array in arrays.items()}


def train(seen: dict[str, list[Seen]], backgrounds: list[np.ndarray], steps: int) -> Trainable:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    rng = np.random.default_rng(0)

    def batch() -> list[torch.Tensor]:
        examples = [example(seen, backgrounds, rng) for _ in range(BATCH)]
        return [torch.from_numpy(np.stack(part)) for part in zip(*examples, strict=True)]

    network = Trainable()
    network(batch()[0])
    network.to(memory_format=torch.channels_last)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.03)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 8e-3, total_steps=steps, pct_start=0.1
    )
    for _ in (progress := trange(steps, mininterval=5)):
        inputs, target, weight = batch()
        loss = functional.binary_cross_entropy_with_logits(network(inputs), target, weight)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        progress.set_postfix(loss=loss.item(), refresh=False)
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="the folder with hands/ and backgrounds/")
    parser.add_argument("-o", "--output", type=Path, default=WEIGHTS)
    parser.add_argument("--steps", type=int, default=6000)
    args = parser.parse_args()
    np.savez_compressed(args.output, **train(*collect(args.train), args.steps).arrays())


if __name__ == "__main__":
    main()
