"""Score the pipeline on labelled sets, and draw the worst cases."""

import argparse
import json
from pathlib import Path

from .options import add_sets, add_settings, settings_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_sets(parser)
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("evaluation"),
        help="gets scores.json and worst.png (default: %(default)s)",
    )
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")
    add_settings(parser)


def run(args: argparse.Namespace) -> None:
    from ..io.files import write_atomically
    from ..io.pictures import write_picture
    from ..offline.datasets import find_sets
    from ..offline.evaluation import draw_worst, evaluate, still_masker, summarize
    from ..offline.scores import format_table

    settings = settings_of(args)
    sets = find_sets(args.folders)
    masker = still_masker(settings)
    scores = evaluate(sets, masker)
    rows = summarize(scores)
    report = json.dumps(
        {"overall": rows["overall"], "sets": dict(list(rows.items())[:-1])}, indent=2
    )
    write_atomically(args.output / "scores.json", report.encode())
    write_picture(args.output / "worst.png", draw_worst(sets, scores, masker))
    table = f"{format_table(rows)}\nscores.json and worst.png are in {args.output}"
    print(report if args.json else table)
