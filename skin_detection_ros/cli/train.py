"""Fit a method's model to images and masks. For the mixtures, plot convergence and ROC."""

import argparse

from ..errors import InputError
from ..settings import METHODS
from .options import add_model, add_sets, add_settings, check_output, settings_of

DEFAULT_COST, DEFAULT_ROUNDS = 1.14, 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_sets(parser)
    add_model(parser, "color_model")
    parser.add_argument(
        "--method", choices=METHODS, help="default: the mixtures of guided and color"
    )
    parser.add_argument(
        "--cost",
        type=float,
        default=DEFAULT_COST,
        help="adaboost: a missed skin patch's cost, 1 for plain AdaBoost (default: %(default)s)",
    )
    parser.add_argument(
        "--rounds",
        type=int,
        choices=range(1, 5),
        default=DEFAULT_ROUNDS,
        help="texture_svm: boosting rounds, 1 for a single SVM (default: %(default)s)",
    )
    add_settings(parser)


def run(args: argparse.Namespace) -> None:
    from tqdm import tqdm

    from ..io.archive import write_archive
    from ..models.catalog import Catalog
    from ..offline import color_training as training
    from ..offline.datasets import find_sets

    settings = settings_of(args)
    method = args.method or settings.method
    check_output(args.output)
    if not 0.01 <= args.cost <= 100:
        raise InputError(f"--cost must be from 0.01 to 100, not {args.cost}.")
    sets = find_sets(args.folders)
    for root in (root for root, examples in sets.items() if examples[0].mask is None):
        print(f"{root} has no masks/, so all of it counts as background.")
    examples = [example for examples in sets.values() for example in examples]
    pictures = (example.read() for example in tqdm(examples, unit="picture", disable=None))
    colors = Catalog(settings.color_model).mixtures
    if method == "adaboost":
        write_archive(args.output, training.train_adaboost(pictures, colors, args.cost))
    elif method == "texture_svm":
        write_archive(args.output, training.train_texture_svm(pictures, colors, args.rounds))
    elif method not in ("guided", "color"):
        write_archive(args.output, training.train_shape(method, training.count_colors(pictures)))
    else:
        from ..offline.plots import plot_fit

        counts = training.count_colors(pictures)
        model, histories = counts.fit()
        write_archive(args.output, model.arrays())
        plot = args.output.with_name(f"{args.output.name}.png")
        plot_fit(counts, model, histories, settings.confirm_threshold, plot)
        print(f"Convergence and ROC are in {plot}")
    print(f"The model is {args.output}. Use it with color_model, and method {method}.")
