"""Write masks, overlays and hands for a picture, folder, video or bag."""

import argparse
import itertools
import json
import sys
from collections import Counter
from pathlib import Path

from ..errors import InputError
from .options import add_settings, add_topic, settings_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", help="a picture, folder, video or bag; a camera; or `simulated`")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, help="gets masks/, overlays/ and hands.jsonl"
    )
    parser.add_argument(
        "--frames", type=int, help="stop after this many (300 for an endless source)"
    )
    add_topic(parser)
    add_settings(parser)


def run(args: argparse.Namespace) -> None:
    from tqdm import tqdm

    from ..io.opening import open_source
    from ..io.pictures import write_picture
    from ..output.overlay import draw_overlay
    from ..pipeline import HandPipeline
    from ..result import Status, Verdict

    settings = settings_of(args)
    if args.frames is not None and args.frames < 1:
        raise InputError(f"--frames must be 1 or more, not {args.frames}.")
    source = open_source(args.input, topic=args.topic)
    masks, overlays, log = (args.output / name for name in ("masks", "overlays", "hands.jsonl"))
    _refuse_to_overwrite(source.files, masks, overlays)
    limit = args.frames or (None if source.files else 300)
    pipeline = HandPipeline(settings.changed({"gesture_hold": 1}) if source.stills else settings)
    pipeline.describe_robot(source.urdf)
    done = hands = failed = 0
    doubts: Counter[Verdict] = Counter()
    args.output.mkdir(parents=True, exist_ok=True)
    with log.open("w", encoding="utf-8") as lines:
        frames = itertools.islice(source.play(), limit)
        for frame in tqdm(frames, total=limit or source.length, unit="frame", disable=None):
            if isinstance(frame, InputError):
                tqdm.write(str(frame), file=sys.stderr)
                failed += 1
                continue
            if source.stills:
                pipeline.reset()
            result = pipeline.process(
                frame.bgr, frame.stamp, frame.depth, frame.camera, frame.joints, frame.camera_pose
            )
            write_picture(masks / f"{frame.name}.png", result.mask)
            write_picture(overlays / f"{frame.name}.jpg", draw_overlay(frame.bgr, result, settings))
            record = {
                "name": frame.name,
                "stamp": round(frame.stamp, 6),
                "sight": result.sight.state.name,
                "reason": result.sight.reason,
                "unexplained_motion": result.unexplained_motion,
                "hands": [hand.as_dict() for hand in result.hands],
                "intrusions": [intrusion.as_dict() for intrusion in result.intrusions],
                "separation": result.separation and result.separation.as_dict(),
            }
            print(json.dumps(record), file=lines)
            done, hands = done + 1, hands + len(result.hands)
            if result.sight.state != Status.OK:
                doubts[result.sight] += 1
    print(f"{done} frames and {hands} hands written to {args.output}")
    for (state, reason), count in doubts.items():
        print(f"{count} masks can't be trusted. {state.name}: {reason}.", file=sys.stderr)
    if failed:
        raise InputError(f"{failed} of the inputs could not be read and have no mask; see above.")


def _refuse_to_overwrite(inputs: tuple[Path, ...], masks: Path, overlays: Path) -> None:
    if masks.parent.is_file():
        raise InputError(f"{masks.parent} is a file. Give -o a folder.")
    written = {masks.resolve(), overlays.resolve()}
    for path in inputs:
        is_labelled_set = path.parent.name == "images" and masks.is_dir()
        beside = path.parent.with_name("masks").resolve() if is_labelled_set else None
        if written & {path.parent.resolve(), path.resolve().parent, beside}:
            raise InputError(
                f"Writing to {masks.parent} could overwrite {path} or its labels. Pick another -o."
            )
