"""Score the pipeline on labelled masks, clips or boxes, and draw its mistakes."""

import argparse
import json
from pathlib import Path

from .options import add_sets, add_settings, settings_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_sets(parser, "images/ with masks/ or boxes.csv, or videos with hand_points.csv")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("evaluation"),
        help="gets scores.json, and worst.png, clips.png or boxes.png (default: %(default)s)",
    )
    parser.add_argument("--json", action="store_true", help="print JSON in place of the tables")
    add_settings(parser)


def run(args: argparse.Namespace) -> None:
    from ..io.output_folder import OutputFolder
    from ..io.pictures import write_picture
    from ..offline import evaluation
    from ..offline.datasets import find_labelled
    from ..offline.scores import format_table
    from ..pipeline import HandPipeline

    settings = settings_of(args)
    output = OutputFolder(args.output, "scores.json", "worst.png", "clips.png", "boxes.png")
    sets, clips, boxes = find_labelled(args.folders)
    pipeline = HandPipeline(settings)
    pipeline.may_store = False
    report: dict[str, object] = {}
    tables, pictures = [], {}
    if sets:
        masker = evaluation.masker_of(pipeline)
        scores = evaluation.evaluate(sets, masker)
        rows = evaluation.summarize(scores)
        report |= {"overall": rows["overall"], "sets": dict(list(rows.items())[:-1])}
        tables.append(format_table(rows))
        pictures["worst.png"] = evaluation.draw_worst(sets, scores, masker)
    if clips:
        rows, pictures["clips.png"] = evaluation.evaluate_clips(
            clips, evaluation.player_of(pipeline)
        )
        report["clips"] = rows
        tables.append(format_table(rows, "clips"))
    if boxes:
        rows, pictures["boxes.png"] = evaluation.evaluate_boxes(
            boxes, evaluation.finder_of(pipeline)
        )
        report["boxes"] = rows
        tables.append(format_table(rows, "boxes"))
    text = json.dumps(report, indent=2)
    with output.text("scores.json") as file:
        file.write(text)
    for name, picture in pictures.items():
        with output.writing(name) as path:
            write_picture(path, picture)
    written = f"scores.json and {', '.join(pictures)} are in {args.output}"
    print(text if args.json else "\n\n".join([*tables, written]))
