"""Train a gesture classifier on your own images, and test it on held-out groups."""

import argparse
from pathlib import Path

from .options import add_model, add_settings, check_output, settings_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        type=Path,
        metavar="DIR",
        help="holds CLASS/GROUP/picture or CLASS/GROUP_picture, where a group is a person",
    )
    add_model(parser, "gesture_model")
    parser.add_argument(
        "--features",
        choices=("pose", "edges"),
        default="pose",
        help="pose is more accurate; edges is the paper's network and needs PyTorch",
    )
    add_settings(parser)


def run(args: argparse.Namespace) -> None:
    import importlib

    from ..errors import InputError
    from ..io.archive import write_archive
    from ..offline import gesture_training as training
    from ..offline.gesture_examples import find_examples

    check_output(args.output)
    examples = find_examples(args.folder)
    importlib.import_module("torch" if args.features == "edges" else "sklearn")  # fail early
    described = training.describe_examples(examples, args.features, settings_of(args).model_dir)
    arrays = training.fit_gestures(described, args.features)
    if missing := sorted({example.label for example in examples} - {*arrays["labels"]}):
        raise InputError(f"No clear hand is in any image of {missing}. Add better images.")
    write_archive(args.output, arrays)
    print(f"The model is {args.output}. Each group, tested by a model that was not fitted to it:")
    print(training.format_confusion(training.held_out(described, args.features)))
