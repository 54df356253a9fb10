"""Reproduce the shipped outline network: `python training/fit_outline_network.py DATA/train`."""

import argparse
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from outline_examples import collect, example
from torch.nn import functional

from skin_detection_ros.detection.outline import WEIGHTS, forward
from skin_detection_ros.offline.fit_network import Trainable

BATCH = 32


class Network(Trainable):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        def layer(
            name: str, x: torch.Tensor, channels: int, side: int, stride: int
        ) -> torch.Tensor:
            return self.convolution(name, x, channels, side, stride, side // 2)

        double = partial(functional.interpolate, scale_factor=2, mode="bilinear")
        return forward(x.permute(0, 3, 1, 2), layer, double)[:, 0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="the folder with hands/ and backgrounds/")
    parser.add_argument("-o", "--output", type=Path, default=WEIGHTS)
    parser.add_argument("--steps", type=int, default=6000)
    args = parser.parse_args()
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    seen, backgrounds = collect(args.train)
    network, rng = Network(), np.random.default_rng(0)

    def loss() -> torch.Tensor:
        examples = [example(seen, backgrounds, rng) for _ in range(BATCH)]
        x, target, weight = (torch.from_numpy(np.stack(a)) for a in zip(*examples, strict=True))
        return functional.binary_cross_entropy_with_logits(network(x), target, weight)

    arrays = network.fit(loss, args.steps, rate=8e-3)
    np.savez_compressed(args.output, **{name: a.astype(np.float16) for name, a in arrays.items()})


if __name__ == "__main__":
    main()
