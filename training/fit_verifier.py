"""Reproduce the verifier, after the follower: `python training/fit_verifier.py DATA/train`."""

import argparse
import math
from pathlib import Path

import cv2
import numpy as np
import photographs
import torch
from composer import Composer
from mining import mistakes
from torch import nn
from torch.nn import functional
from tqdm import trange

from skin_detection_ros.detection import verifier
from skin_detection_ros.detection.encoder import PATCH, Encoder, EncoderWeights
from skin_detection_ros.detection.follower import Follower
from skin_detection_ros.detection.landmarks import Landmarker
from skin_detection_ros.detection.weights import (
    ENCODER,
    LANDMARKS,
    PALM,
    read_weights,
    weights_folder,
)
from skin_detection_ros.io.archive import SHIPPED

KINDS = {"photograph": 34, "cut_out": 6, "puppet": 2, "mistake": 38, "beside": 6, "decoy": 2}
KINDS |= {"elsewhere": 18}
WIDE = {"photograph": 55, "cut_out": 10, "puppet": 8, "mistake": 20, "empty": 7}
SIDE = verifier.GRID * PATCH
BATCH, EPOCHS, DROPOUT = 64, 5, 0.2


def crop(composer: Composer) -> tuple[np.ndarray, float, np.ndarray]:
    """An image, whether a hand is in its middle, and the share of each pixel that is hand."""
    rng, middle = composer.rng, (SIDE - 1) / 2
    while True:
        kind = composer.choose(KINDS)
        place = rng.normal(middle, 5, 2), SIDE / verifier.CONTEXT * math.exp(rng.normal(0, 0.2))
        scene = composer.compose(SIDE, lambda place=place: place, kind, spoil=rng.random() < 0.6)
        near = [t for t in scene.targets() if np.hypot(*(t.center - middle)) < 0.2 * SIDE]
        is_hand = any(0.3 * SIDE < target.size < SIDE for target in near)
        core = scene.labels[2 * PATCH + 7 : -2 * PATCH - 7, 2 * PATCH + 7 : -2 * PATCH - 7]
        if is_hand or np.mean(core > 0) < 0.1:  # the rest are neither one nor the other
            return scene.bgr, is_hand, scene.coverage


def wide_view(composer: Composer) -> tuple[np.ndarray, float, np.ndarray]:
    """Small hands anywhere, squeezed as in a survey. It teaches only the patches."""
    rng, side = composer.rng, 140
    place = rng.uniform((25, 45), (115, 95)), math.exp(rng.uniform(math.log(18), math.log(55)))
    scene = composer.compose(side, lambda: place, composer.choose(WIDE), spoil=rng.random() < 0.6)
    margin = rng.integers(0, 31)
    bgr, coverage = (layer[margin : side - margin] for layer in (scene.bgr, scene.coverage))
    return cv2.resize(bgr, (SIDE, SIDE), interpolation=cv2.INTER_AREA), math.nan, coverage


def collect(sets: dict, follower: Follower, encoder: Encoder, count: int) -> list[np.ndarray]:
    """The tokens, whether each crop is of a hand, and the share of each patch that is hand."""
    composer, examples = Composer(sets, seed=1), []
    composer.mistakes = mistakes(composer, follower, views=count // 5)
    for index in trange(count, unit="crop", disable=None):
        bgr, is_hand, coverage = crop(composer) if index % 4 else wide_view(composer)
        *_, tokens = encoder.steps(bgr)
        patches = cv2.resize(coverage, 2 * [verifier.GRID], interpolation=cv2.INTER_AREA)
        examples.append((tokens.astype(np.float16), np.float32(is_hand), patches.ravel()))
    return [np.stack(part) for part in zip(*examples, strict=True)]


def fit(tokens: np.ndarray, is_hand: np.ndarray, patches: np.ndarray) -> dict[str, np.ndarray]:
    torch.manual_seed(0)
    layers, rings = nn.ModuleDict(), torch.from_numpy(verifier.RINGS)

    def dense(name: str, x: torch.Tensor, width: int, has_relu: bool) -> torch.Tensor:
        if name not in layers:
            layers[name] = nn.Linear(x.shape[-1], width)
        return layers[name](x).relu() if has_relu else layers[name](x)

    def loss() -> torch.Tensor:
        batch = torch.randint(len(tokens), (BATCH,)).numpy()
        x = functional.dropout1d(torch.from_numpy(tokens[batch]).float().mT, DROPOUT).mT
        each, whole = verifier.head(x, dense, lambda x: (rings @ x).mT.flatten(1))
        entropy = functional.binary_cross_entropy_with_logits
        truth = torch.from_numpy(0.01 + 0.98 * is_hand[batch])
        boxes = entropy(whole[:, 0], truth.nan_to_num(), weight=truth.isfinite().float())
        return boxes + 3 * entropy(each[:, 1:, 0], torch.from_numpy(patches[batch]))

    loss()
    steps = EPOCHS * len(tokens) // BATCH
    optimizer = torch.optim.AdamW(layers.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-3, steps)
    for _ in range(steps):
        optimizer.zero_grad()
        loss().backward()
        optimizer.step()
        schedule.step()
    return {
        name.replace(".weight", "").replace(".", "_"): values.numpy()
        for name, values in layers.state_dict().items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="the folder with hands/, boxes/ and backgrounds/")
    parser.add_argument("-o", "--output", type=Path, default=SHIPPED / "verifier.npz")
    parser.add_argument("--crops", type=int, default=30000)
    args = parser.parse_args()
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    folder = weights_folder()
    sets = photographs.load(args.train, Landmarker(read_weights(folder, LANDMARKS)))
    encoder = Encoder(EncoderWeights(folder / ENCODER), verifier.GRID)
    examples = collect(sets, Follower(read_weights(folder, PALM)), encoder, args.crops)
    np.savez_compressed(args.output, **fit(*examples))


if __name__ == "__main__":
    main()
