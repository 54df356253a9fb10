"""Write masks, overlays and hands for an image, folder, video or bag."""

import argparse
import itertools
import json
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from .options import add_settings, add_topic, settings_of

if TYPE_CHECKING:
    from ..geometry.frame import Frame
    from ..result import Result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", help="an image, folder, video or bag; a camera; or `simulated`")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, help="gets masks/, overlays/ and hands.jsonl"
    )
    parser.add_argument(
        "--frames", type=int, help="stop after this many (300 for an endless source)"
    )
    add_topic(parser)
    add_settings(parser)


def run(args: argparse.Namespace) -> None:
    from concurrent.futures import ThreadPoolExecutor

    from tqdm import tqdm

    from ..io.opening import open_source
    from ..io.output_folder import OutputFolder
    from ..io.pictures import write_picture
    from ..output.overlay import draw_overlay
    from ..pipeline import HandPipeline
    from ..result import Status, Verdict
    from ..runtime.one_core import one_core

    settings = settings_of(args)
    if args.frames is not None and args.frames < 1:
        raise InputError(f"--frames must be 1 or more, not {args.frames}.")
    source = open_source(args.input, topic=args.topic)
    output = OutputFolder(args.output, "masks/*.png", "overlays/*.jpg", "hands.jsonl")
    _refuse_to_mix(source.files, args.output / "masks", args.output / "overlays")
    limit = args.frames or (None if source.files else 300)
    pipeline = HandPipeline(settings.changed({"gesture_hold": 1}) if source.stills else settings)
    pipeline.describe_robot(source.urdf)
    pipeline.may_store = False
    done = hands = failed = 0
    doubts: Counter[Verdict] = Counter()

    def write(frame: "Frame", result: "Result") -> None:
        with output.writing(f"masks/{frame.name}.png") as path:
            write_picture(path, result.mask)
        with output.writing(f"overlays/{frame.name}.jpg") as path:
            write_picture(path, draw_overlay(frame.bgr, result, settings))
        print(json.dumps(_record(frame, result)), file=lines)

    # A second thread draws and encodes each frame while the next one is processed.
    with output.text("hands.jsonl") as lines, one_core(), ThreadPoolExecutor(1) as writer:
        written = writer.submit(lambda: None)
        frames = itertools.islice(source.play(), limit)
        for frame in tqdm(frames, total=limit or source.length, unit="frame", disable=None):
            if isinstance(frame, InputError):
                tqdm.write(str(frame), file=sys.stderr)
                failed += 1
                continue
            if source.stills:
                pipeline.reset()
            result = pipeline.process_frame(frame)
            written.result()
            written = writer.submit(write, frame, result)
            done, hands = done + 1, hands + len(result.hands)
            if result.sight.state != Status.OK:
                doubts[result.sight] += 1
        written.result()
    print(f"{done} frames and {hands} hands written to {args.output}")
    for (state, reason), count in doubts.items():
        print(f"{count} masks can't be trusted. {state.name}: {reason}.", file=sys.stderr)
    if failed:
        raise InputError(f"{failed} of the inputs could not be read and have no mask; see above.")


def _record(frame: "Frame", result: "Result") -> dict[str, Any]:
    return {
        "name": frame.name,
        "stamp": round(frame.stamp, 6),
        "sight": result.sight.state.name,
        "reason": result.sight.reason,
        "unexplained_motion": result.unexplained_motion,
        "hands": [hand.as_dict() for hand in result.hands],
        "intrusions": [intrusion.as_dict() for intrusion in result.intrusions],
        "separation": result.separation and result.separation.as_dict(),
    }


def _refuse_to_mix(inputs: tuple[Path, ...], *folders: Path) -> None:
    written = {folder.resolve() for folder in folders}
    for path in inputs:
        if written & {path.parent.resolve(), path.resolve().parent}:
            raise InputError(
                f"Writing to {folders[0].parent} could overwrite {path}. Pick another -o."
            )
