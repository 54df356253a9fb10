"""Accuracy and speed of both methods beside MediaPipe and the threshold rules, in one run."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from footage import CLIPS, Run, data_parser, frames, missed, timed
from peers import RULES, drawn, mediapipe

from skin_detection_ros.offline.datasets import find_sets
from skin_detection_ros.offline.evaluation import evaluate, still_masker, summarize
from skin_detection_ros.offline.scores import format_table
from skin_detection_ros.pipeline import HandPipeline
from skin_detection_ros.settings import Settings

SIZE = (640, 360)
PEERS = {"MediaPipe lite": False, "MediaPipe full": True}
METHODS = ("color", "guided")


def on_stills(data: Path) -> None:
    sets = find_sets([data / "test/hands"])
    maskers = dict(RULES)
    for name, full in PEERS.items():
        paths = [example.picture for examples in sets.values() for example in examples]
        outputs = iter(mediapipe(full=full, pictures=paths).outputs)
        maskers[name] = lambda bgr, outputs=outputs: drawn(next(outputs), bgr.shape)
    maskers.update({method: still_masker(Settings(method=method)) for method in METHODS})
    rows = {name: summarize(evaluate(sets, masker)) for name, masker in maskers.items()}
    print(format_table({name: row["overall"] for name, row in rows.items()}, "test/hands"), "\n")
    for name in ("MediaPipe full", "guided"):
        print(format_table(rows[name], name), "\n")


def ours(method: str) -> Callable[[np.ndarray, float], np.ndarray]:
    pipeline = HandPipeline(Settings(method=method))
    pipeline.warm_up()
    return lambda bgr, stamp: pipeline.process(bgr, stamp).mask


def on_clips(data: Path) -> None:
    runs: dict[str, dict[str, Run]] = {}
    for clip in CLIPS:
        stream = list(frames(data, clip, SIZE))
        here = {n: timed(lambda bgr, _, rule=rule: rule(bgr), stream) for n, rule in RULES.items()}
        for name, full in PEERS.items():
            run = mediapipe(full=full, data=data, clip=clip, size=SIZE)
            here[name] = run._replace(outputs=[drawn(hands, SIZE[::-1]) for hands in run.outputs])
        here.update({method: timed(ours(method), stream) for method in METHODS})
        here["guided, 1080p"] = timed(ours("guided"), frames(data, clip, (1920, 1080)))
        for name, run in here.items():
            runs.setdefault(name, {})[clip] = run._replace(
                outputs=[missed(data, clip, run.outputs)]
            )

    def summary(clips: list[Run]) -> dict[str, float | None]:
        wall = np.concatenate([run.wall[1:] for run in clips])
        return {
            "missed": sum(run.outputs[0] for run in clips),
            "median ms": np.median(wall),
            "99% ms": np.percentile(wall, 99),
            "CPU ms": np.concatenate([run.cpu[1:] for run in clips]).mean(),
            "first ms": np.median([run.wall[0] for run in clips]),
        }

    rows = {name: summary(list(clips.values())) for name, clips in runs.items()}
    print(format_table(rows, "all clips"), "\n")
    ratios = {}
    for name, clips in {"all clips": CLIPS, **{clip: [clip] for clip in CLIPS}}.items():
        peer, guided = (summary([runs[n][c] for c in clips]) for n in ("MediaPipe lite", "guided"))
        ratios[name] = {key: peer[key] / guided[key] for key in ("median ms", "99% ms", "CPU ms")}
    print(format_table(ratios, "lite / guided"))


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--only", choices=("stills", "clips"))
    args = parser.parse_args()
    if args.only != "clips":
        on_stills(args.data)
    if args.only != "stills":
        on_clips(args.data)


if __name__ == "__main__":
    main()
