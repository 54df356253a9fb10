"""Reproduce the shipped follower: `python training/fit_follower.py DATA/train`."""

import argparse
import math
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import photographs
import torch
from composer import Composer
from mining import mistakes
from torch import nn
from torch.nn import functional
from tqdm import trange

from skin_detection_ros.detection import follower_graph as graph
from skin_detection_ros.detection.follower import Follower
from skin_detection_ros.detection.landmarks import Landmarker
from skin_detection_ros.detection.weights import LANDMARKS, PALM, read_weights, weights_folder
from skin_detection_ros.io.archive import SHIPPED
from skin_detection_ros.io.pictures import UNSCORED
from skin_detection_ros.runtime.litert import unit_rgb

KINDS = {"photograph": 36, "cut_out": 16, "puppet": 13, "beside": 6, "decoy": 6, "empty": 7}
KINDS |= {"mistake": 28}
BATCHES = ((96, 24), (96, 24), (96, 24), (96, 24), (160, 10))  # side and count, in turn
BODY_RATE, HEAD_RATE = 7e-3, 2e-2  # as shares of each weight's scale


class _Prelu(torch.autograd.Function):
    """With fixed slopes. PyTorch's own backward pass is several times slower."""

    @staticmethod
    def forward(context: Any, x: torch.Tensor, slopes: torch.Tensor) -> torch.Tensor:
        context.save_for_backward(x, slopes)
        return functional.prelu(x, slopes.flatten())

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None]:
        x, slopes = context.saved_tensors
        return x.sign().relu_().mul_(1 - slopes).add_(slopes).mul_(gradient), None


class Trainee(nn.Module):
    """`graph.Layers`. MediaPipe's weights have batch normalization folded in, so their scales
    differ by orders of magnitude. What is trained is each one's change, in its filter's scale."""

    def __init__(self, body: list[list[np.ndarray]]) -> None:
        super().__init__()
        self._start = [[torch.from_numpy(array) for array in layer] for layer in body]
        self._scales: list[list[torch.Tensor]] = []
        self.changes, self.body_layers = nn.ModuleList(), len(body)
        self(torch.zeros(1, 32, 32, 3))
        for weights, *bias in self._start[len(body) :]:
            if bias and len(bias[0]) == 6:  # few cells hold a hand
                bias[0][graph.CENTER] = -4
                weights *= 0.1
        self.changes[: graph.FROZEN_LAYERS].requires_grad_(False)
        for (first, *_), change in zip(body, self.changes, strict=False):
            if len(first) == 1:  # depthwise filters and slopes: a third of the time, for little
                change.requires_grad_(False)

    def forward(self, rgb: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        self._index = 0
        cells, mask = graph.forward(rgb.permute(0, 3, 1, 2), self)
        return cells.permute(0, 2, 3, 1), mask[:, 0]

    def arrays(self, index: int) -> list[torch.Tensor]:
        parts = self._start[index], self._scales[index], self.changes[index]
        return [start + scale * change for start, scale, change in zip(*parts, strict=True)]

    def _next(self, *shape: int, gain: float = 0.0, biases: int = 0) -> list[torch.Tensor]:
        """The next layer's arrays. One that MediaPipe lacks is made as it is first met."""
        index, self._index = self._index, self._index + 1
        if index == len(self._start):
            weights = torch.randn(shape) * gain / math.sqrt(math.prod(shape[1:]))
            self._start.append([weights] if gain else [torch.full(shape, 0.1)])
            self._start[-1] += [torch.zeros(biases)] * bool(gain)
        if index == len(self._scales):
            first, *bias = self._start[index]
            axes = (0, 1, 2) if len(first) == 1 and first.shape[1] > 1 else (1, 2, 3)
            scale = first.square().mean(axes, keepdim=True).sqrt() if bias else torch.tensor(0.2)
            self._scales.append([scale, *[torch.tensor(0.2)] * len(bias)])
            self.changes.append(nn.ParameterList(map(torch.zeros_like, self._start[index])))
        return self.arrays(index)

    def convolve(self, x: torch.Tensor, channels: int, side: int = 1, stride: int = 1) -> Any:
        inputs = x.shape[1]
        shape, gain = (channels or 1, side, side, inputs), 0.5 if channels else inputs**0.5
        weights, bias = self._next(*shape, gain=gain, biases=channels or inputs)
        if stride == 2:  # LiteRT pads the far sides more
            x = functional.pad(x, (1, 2, 1, 2))
        weights = weights.permute(0, 3, 1, 2) if channels else weights.permute(3, 0, 1, 2)
        padding, groups = side // 2 * (stride == 1), 1 if channels else inputs
        return functional.conv2d(x, weights, bias, stride, padding, groups=groups)

    def prelu(self, x: torch.Tensor) -> torch.Tensor:
        slopes = self._next(1, 1, x.shape[1])[0].detach().view(-1, 1, 1)
        return _Prelu.apply(x, slopes)

    def add(self, a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
        return a + b

    def pool(self, x: torch.Tensor, channels: int) -> torch.Tensor:
        return functional.pad(functional.max_pool2d(x, 2), (0, 0, 0, 0, 0, channels - x.shape[1]))

    def double(self, x: torch.Tensor) -> torch.Tensor:
        return functional.interpolate(x, scale_factor=2, mode="bilinear")


def example(composer: Composer, side: int) -> tuple[np.ndarray, ...]:
    """The input, then the cells' targets and weights, then the mask's."""
    rng = composer.rng
    is_followed = side == 96 and rng.random() < 0.45  # as when a known hand is followed
    size = graph.USUAL_SIZE * math.exp(
        rng.normal(0.1, 0.2) if is_followed else rng.uniform(-0.9, 0.7)
    )

    def place() -> tuple[np.ndarray, float]:
        return (rng.normal(side / 2, 8, 2) if is_followed else rng.uniform(8, side - 8, 2)), size

    kind = composer.choose(KINDS)
    scene = composer.compose(
        side, place, kind if kind != "mistake" or composer.mistakes else "empty"
    )
    if is_mirrored := rng.random() < 0.5:
        for name in ("bgr", "labels", "coverage", "outlined"):
            setattr(scene, name, cv2.flip(getattr(scene, name), 1))
    count, targets = side // graph.CELL_STRIDE, scene.targets()

    def reduced(layer: np.ndarray, stride: int) -> np.ndarray:
        return cv2.resize(layer, None, None, 1 / stride, 1 / stride, cv2.INTER_AREA)

    scored = (scene.labels != UNSCORED).astype(np.float32)
    cells, weights = np.zeros((2, count, count, 6), np.float32)
    weights[..., graph.CENTER] = reduced(scored, graph.CELL_STRIDE) > 0.8
    middles = (np.indices((count, count))[::-1].transpose(1, 2, 0) + 0.5) * graph.CELL_STRIDE - 0.5
    for center, length, direction in targets:
        apart = np.square(center - middles).sum(axis=2)
        heat = np.exp((apart.min() - apart) / (2 * max(0.14 * length, 4.0) ** 2))
        own = heat > np.maximum(cells[..., graph.CENTER], 0.01)
        cells[own, graph.CENTER], weights[own, graph.CENTER] = heat[own], 1
        cells[own, graph.OFFSET] = (center - middles[own]) / graph.CELL_STRIDE
        cells[own, graph.SIZE] = math.log(length / graph.USUAL_SIZE)
        weights[own, 1:] = np.outer(heat[own] / heat.sum(), (0.4, 0.4, 2.0, 0, 0))
        if direction is not None:
            cells[own, graph.DIRECTION] = direction * (-1 if is_mirrored else 1, 1)
            weights[own, graph.DIRECTION] = 0.4 * heat[own, None] / heat.sum()
    mask = [
        reduced(layer, graph.MASK_STRIDE) for layer in (scene.coverage, scene.outlined * scored)
    ]
    return unit_rgb(scene.bgr), cells, weights, *mask


def losses(network: Trainee, examples: list[tuple[np.ndarray, ...]]) -> torch.Tensor:
    """Of the centers, of the other channels, and of the mask."""
    rgb, cells, weights, mask, outlined = (
        torch.from_numpy(np.stack(arrays)) for arrays in zip(*examples, strict=True)
    )
    guess, mask_guess = network(rgb)
    entropy, area = functional.binary_cross_entropy_with_logits, rgb[..., 0].numel() / 96**2
    logit, heat = guess[..., graph.CENTER], cells[..., graph.CENTER]
    focus = (heat - logit.sigmoid()).abs() ** 1.5 * weights[..., graph.CENTER]
    centers = (focus * entropy(logit, heat, reduction="none")).sum()
    errors = functional.smooth_l1_loss(guess[..., 1:], cells[..., 1:], reduction="none", beta=0.1)
    outlines = entropy(mask_guess, mask, outlined, reduction="sum") / 130
    return torch.stack([centers, (errors * weights[..., 1:]).sum(), outlines]) / area


def save(network: Trainee, path: Path) -> None:
    arrays = {
        f"{index}_{n}": array.detach().numpy().astype(np.float16)
        for index in range(graph.FROZEN_LAYERS, len(network.changes))
        for n, array in enumerate(network.arrays(index))
    }
    np.savez_compressed(path, **arrays)


def fit(sets: dict, palm_model: bytes, steps: int, output: Path) -> None:
    torch.manual_seed(0)
    network, composer = Trainee(graph.palm_layers(palm_model)), Composer(sets, seed=0)
    parts = network.changes[graph.FROZEN_LAYERS : network.body_layers]
    groups = [{"params": p.parameters()} for p in (parts, network.changes[network.body_layers :])]
    optimizer = torch.optim.AdamW(groups, weight_decay=0.02, fused=True)  # toward MediaPipe's
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, [BODY_RATE, HEAD_RATE], steps, pct_start=0.05, anneal_strategy="linear"
    )
    recent = []
    for step in trange(1, steps + 1, unit="step", disable=None):
        side, count = BATCHES[step % len(BATCHES)]
        optimizer.zero_grad()
        loss = losses(network, [example(composer, side) for _ in range(count)])
        loss.sum().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimizer.step()
        schedule.step()
        recent.append(loss.detach().numpy())
        if step % 200 == 0 or step == steps:
            print(step, np.mean(recent[-200:], axis=0).round(3), flush=True)
            save(network, output)
            found = mistakes(composer, Follower(palm_model, output), views=350)
            composer.mistakes = [*composer.mistakes, *found][-2500:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="the folder with hands/, boxes/ and backgrounds/")
    parser.add_argument("-o", "--output", type=Path, default=SHIPPED / "follower.npz")
    parser.add_argument("--steps", type=int, default=18000)
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    folder = weights_folder()
    sets = photographs.load(args.train, Landmarker(read_weights(folder, LANDMARKS)))
    fit(sets, read_weights(folder, PALM), args.steps, args.output)


if __name__ == "__main__":
    main()
