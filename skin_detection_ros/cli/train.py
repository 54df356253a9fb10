"""Fit the color mixtures to pictures and masks, and plot convergence and ROC."""

import argparse
from pathlib import Path

from ..errors import InputError
from .options import add_settings, settings_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folders",
        type=Path,
        nargs="+",
        metavar="DIR",
        help="holds images/ and masks/, or such sets. A set with no masks/ is all background",
    )
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="MODEL", help="a file for color_model"
    )
    add_settings(parser)


def run(args: argparse.Namespace) -> None:
    from tqdm import tqdm

    from ..color.fitting import ColorCounts
    from ..color.plots import plot_fit
    from ..labelled.datasets import find_sets
    from ..pictures import HAND

    settings = settings_of(args)
    if args.output.is_dir():
        raise InputError(f"{args.output} is a folder. Give -o a file name, such as model.npz.")
    counts = ColorCounts()
    for root, examples in find_sets(args.folders).items():
        if examples[0].mask is None:
            print(f"{root} has no masks/, so all of it counts as background.")
        for example in tqdm(examples, desc=root.name, unit="picture", disable=None):
            bgr, labels = example.read()
            counts.add(bgr[labels == HAND], is_skin=True)
            counts.add(bgr[labels == 0], is_skin=False)
    model, histories = counts.fit()
    model.save(args.output)
    plot = args.output.with_name(f"{args.output.name}.png")
    plot_fit(counts, model, histories, settings.confirm_threshold, plot)
    print(f"The model is {args.output}. Its convergence and ROC are in {plot}")
