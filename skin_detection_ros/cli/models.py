"""Fetch the networks' pretrained weights, for a robot that will be offline."""

import argparse
from pathlib import Path

from .options import add_settings, settings_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, help="a folder for model_dir (default: the cache)"
    )
    add_settings(parser)


def run(args: argparse.Namespace) -> None:
    from ..detection.weights import download_weights
    from ..io.files import cache_folder

    folder = Path(args.output or settings_of(args).model_dir or cache_folder()).expanduser()
    download_weights(folder)
    print(f"The weights are in {folder.resolve()}")
