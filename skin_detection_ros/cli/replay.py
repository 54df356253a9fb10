"""Replay a bag or video through the pipeline and the limiter, and report each stop."""

import argparse
import json
from pathlib import Path

from ..errors import InputError
from ..settings import Settings, parse_assignment
from .options import add_settings, add_topic


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="BAG", help="a bag or a video")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, help="gets report.html and report.json"
    )
    parser.add_argument("--params-file", type=Path, help="for hand_segmentation and speed_limiter")
    parser.add_argument(
        "--points", type=Path, help="a hand_points.csv to score by (default: the one beside BAG)"
    )
    add_topic(parser)
    add_settings(parser)


def run(args: argparse.Namespace) -> None:
    from collections import deque

    import cv2
    from tqdm import tqdm

    from ..io.opening import open_source
    from ..io.output_folder import OutputFolder
    from ..offline import replay_report, sheets
    from ..offline.clips import marked_recording, score_clip
    from ..offline.replay import Replay, read_parameters
    from ..output.speed import Limits, robot_point
    from ..pipeline import HandPipeline

    values, limits = read_parameters(args.params_file) if args.params_file else ({}, {})
    settings = Settings(**values | dict(map(parse_assignment, args.set)))
    robot = robot_point(limits.pop("robot_position", None))
    output = OutputFolder(args.output, "report.html", "report.json")
    source = open_source(args.input, topic=args.topic)
    if not source.files or source.stills:
        raise InputError(f"{args.input} is no recording. Give a bag or a video.")
    clip = marked_recording(source.files[0], args.points)
    pipeline, notes = HandPipeline(settings), []
    pipeline.describe_robot(source.urdf)
    pipeline.may_store = False
    if robot is None and not pipeline.robot:
        notes.append("No robot is given, so any hand counts as a stop, and any intrusion slows.")

    replay = Replay(pipeline, Limits(**limits), robot)
    frames = tqdm(source.play(), total=source.length, unit="frame", disable=None)
    reports, mistakes, scores = replay.play(frames, source.rate), b"", {}
    if clip:
        score = score_clip(clip, reports)
        scores = {"hands": {name: score.counts[name] for name in ("marked", "missed", "false")}}
        mistakes = (
            cv2.imencode(".jpg", sheets.sheet(score.tiles))[1].tobytes() if score.tiles else b""
        )
        notes.append(
            "Of {marked} marked hands, {missed} were missed. {false} were false.".format_map(
                score.counts
            )
        )
    deque(reports, maxlen=0)
    if not replay.frames:
        raise InputError(
            f"No frame of {args.input} can be read. {replay.spans[0].cause if replay.spans else ''}"
        )
    summary = replay_report.summary(replay) | scores
    with output.text("report.json") as file:
        json.dump(summary, file, indent=2)
    with output.text("report.html") as file:
        file.write(replay_report.page(replay, source.files[0].name, notes, mistakes))
    paces = ", ".join(f"{seconds:.1f} s {pace}" for pace, seconds in replay.seconds().items())
    print(*notes, f"{paces}; {len(summary['stops'])} stops.", sep="\n")
    print(f"The report is {args.output / 'report.html'}")
