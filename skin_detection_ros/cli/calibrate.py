"""Fit the colors and the verifier to your cell, from half a minute of someone working in it."""

import argparse

from ..errors import InputError
from .options import add_model, add_settings, add_topic, check_output, settings_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="a camera, video, bag or folder")
    add_model(parser, "color_model")
    parser.add_argument(
        "--empty",
        metavar="SOURCE",
        help="the cell with nobody in it and the robot at work: enrols the gloves that enter",
    )
    parser.add_argument(
        "--seconds",
        type=float,
        help="how much to use, up to 300 (default: 30 of a camera, else 300)",
    )
    add_topic(parser)
    add_settings(parser)


def run(args: argparse.Namespace) -> None:
    import numpy as np
    from tqdm import tqdm

    from ..io.archive import write_archive
    from ..io.opening import open_source
    from ..io.pictures import HAND, write_picture
    from ..models.loading import Models
    from ..offline import labellers
    from ..offline.calibration import calibrate, compare, count_hands
    from ..offline.evaluation import finder_of, marked, still_masker
    from ..offline.scores import format_table
    from ..output.overlay import caption
    from ..pipeline import HandPipeline
    from ..runtime.one_core import one_core

    settings = settings_of(args)
    check_output(args.output)
    if args.seconds is not None and not 0 < args.seconds <= labellers.MAX_SECONDS:
        raise InputError(f"--seconds must be over 0 and at most {labellers.MAX_SECONDS}.")
    settings, empty = settings.changed({"method": "guided"}), []
    detectors = Models(settings.changed({"color_model": ""})).detectors
    if args.empty:
        source = open_source(args.empty, topic=args.topic)
        frames = labellers.footage(source, labellers.MAX_SECONDS if source.files else 3)
        empty = list(labellers.sampled(frames, source))
    source = open_source(args.source, topic=args.topic)
    seconds = args.seconds or (labellers.MAX_SECONDS if source.files else 30)
    if source.live:
        print(f"Recording for {seconds:g} s: work in view of the camera now.", flush=True)
    total = min(source.length or np.inf, round(seconds * source.rate))
    frames = tqdm(labellers.footage(source, seconds), total=total, unit="frame", disable=None)
    if empty:
        labelled = labellers.by_entering(labellers.sampled(frames, source), empty)
    else:
        labelled = labellers.by_detector(frames, source, settings)
    print("Fitting. This takes about a minute.", flush=True)
    with one_core():
        calibration = calibrate(
            detectors, labelled, labellers.by_entering(empty, empty) if empty else []
        )
    write_archive(args.output, calibration.arrays)

    rows, hands, strips, held_out = {}, {}, [], calibration.held_out
    shown = sorted(held_out, key=lambda frame: -np.count_nonzero(frame.labels == HAND))[:9:3]
    for name, model in (("before", settings.color_model), ("after", args.output)):
        pipeline = HandPipeline(settings.changed({"color_model": model}))
        hands[name] = count_hands(calibration, finder_of(pipeline))
        masker = still_masker(settings.changed({"method": "color", "color_model": model}))
        rows[name] = compare(held_out, (masker(frame.bgr) for frame in held_out))
        alike = [frame for frame in shown if frame.bgr.shape == shown[0].bgr.shape]
        strips.append(np.hstack([marked(bgr, masker(bgr), labels) for bgr, labels in alike]))
        caption(strips[-1], name, 0, 0)
    picture = args.output.with_name(f"{args.output.name}.png")
    write_picture(picture, np.vstack(strips))
    print("On model-labelled frames that were not fitted to:")
    print(format_table(hands, "guided"), format_table(rows, "color"), sep="\n")
    if not calibration.has_colors:
        print("The hands have the same colors as the cell, so only the verifier was taught.")
    print(f"The model is {args.output}. Before and after are in {picture}")
